"""Amounts, ranges, dates and times in a text, each as an interval of values."""

import calendar
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, lru_cache

from entails.language import numbers
from entails.language.numbers import CURRENCY_SIGNS, FRACTIONS, MONEY_SCALES, UNITS, Unit, any_of

COUNT, DATE, DAY, CLOCK = "count", "date", "day of year", "time of day"
MOMENTS = (DATE, DAY, CLOCK)


@dataclass(frozen=True, slots=True)
class Quantity:
    """Any value from ``low`` to ``high``, both included, in the dimension's base unit."""

    start: int
    end: int
    dimension: str
    low: float
    high: float
    stated: tuple[float, ...] = ()
    """The values as written, in the base unit, before any bound."""
    factor: float = 1
    """The size of the unit it was written in."""
    bound: str = ""
    """One of above, below, about, between and range, or empty."""

    def within(self, other: "Quantity") -> bool:
        return _at_most(other.low, self.low) and _at_most(self.high, other.high)

    def overlaps(self, other: "Quantity") -> bool:
        return _at_most(self.low, other.high) and _at_most(other.low, self.high)


def _at_most(a: float, b: float) -> bool:
    return a <= b or math.isclose(a, b, rel_tol=1e-13)


def _phrases(table: dict[str, str]) -> dict[str, str]:
    return {phrase: meaning for meaning, row in table.items() for phrase in row.split(",")}


LEADS = _phrases(
    {
        ">": "more than,over,above,greater than,higher than,longer than,larger than,heavier than,"
        "taller than,older than,in excess of,exceeding,just over,well over,>",
        ">=": "at least,no less than,no fewer than,not less than,not fewer than,a minimum of,"
        "upwards of,>=,≥",
        "<": "less than,fewer than,under,below,lower than,shorter than,smaller than,lighter than,"
        "younger than,just under,well under,<",
        "<=": "at most,up to,no more than,not more than,a maximum of,<=,≤",
        "~": "about,around,roughly,approximately,an estimated,close to,circa,~",
        "~<": "nearly,almost",
        "=": "exactly,precisely",
    }
)
_TRAILS = _phrases({">=": "or more,or over,or above,or older", "<=": "or less,or fewer,or under"})
_MOMENT_LEADS = _phrases({"<": "before,prior to,earlier than", ">": "after,later than"})

_MONTH_NAMES = """january february march april may june july august september october november
    december"""
MONTHS = {name[:3]: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
MONTH = rf"(?:{any_of(_MONTH_NAMES.split())}\b|{any_of([*MONTHS, 'sept'])}\b\.?)"
DAY_OF_MONTH = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?\b"
YEAR = r"(?:1\d|20)\d\d(?![.,]?\d)"
_MERIDIEM = r"[ap]\.m\.|[ap]m\b"
_PLURAL = re.compile(
    r" (?!(?:was|is|has|as|its|his|this)\b)(?:[a-z]+s|people|men|women|children|staff)\b"
)
_DATE_CUE = re.compile(r"(?i)\b(?:in|since|until|the|of) $")
_AMOUNT_CUE = re.compile(r"(?i)\b(?:than|least|most|over|under|above|below|nearly|almost) $")

_QUANTITY_WORDS = {
    *numbers.SMALL_NUMBERS,
    *numbers.SCALES,
    *FRACTIONS,
    "noon",
    "midday",
    "midnight",
}
_HAS_QUANTITY = re.compile(rf"\d|\b{any_of(_QUANTITY_WORDS)}", re.IGNORECASE)
_EDGE = r"(?<![\w.])(?<!\d[,:/])(?<![a-z_][-–])"


@cache
def _moment_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"""{_EDGE}(?:(?P<lead>{any_of(list(_MOMENT_LEADS))})\ )?(?:
          (?P<y1>{YEAR})[-/](?P<m1>\d\d?)[-/](?P<d1>\d\d?)(?!\d)
        | (?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y2>{YEAR})
        | (?P<d3>{DAY_OF_MONTH})\ (?:of\ )?(?P<m3>{MONTH})(?:\ ?,?\ (?P<y3>{YEAR}))?
        | (?P<m4>{MONTH})\ (?P<d4>{DAY_OF_MONTH})(?![.,:]\d)(?:\ ?,?\ (?P<y4>{YEAR}))?
        | (?P<m5>{MONTH}),?\ (?:of\ )?(?P<y5>{YEAR})
        | (?P<hour>\d\d?)(?:[:.](?P<minute>[0-5]\d))?\ ?(?P<half>{_MERIDIEM})
        | (?P<hour24>[01]?\d|2[0-4]):(?P<minute24>[0-5]\d|0)(?::\d\d)?(?!\d)
        | (?P<named>noon|midday|midnight)\b
        | (?:the\ )?(?P<decade>(?:1\d|20)\d0)['’]?s\b
        | (?:the\ )?(?P<century>[12]?\d)(?:st|nd|rd|th)[ -]century\b
        | between\ (?P<from>{YEAR})\ and\ (?P<to>{YEAR})
        | (?<![$€£])(?P<year>{YEAR})(?![\w%])
        )""",
        re.VERBOSE | re.IGNORECASE,
    )


@cache
def _amount_pattern() -> re.Pattern[str]:
    def amount(n: int) -> str:
        return (
            rf"(?P<minus{n}>(?<![^\s(])[-−](?=[\d$€£])|minus )?"
            rf"(?:(?P<sign{n}>{any_of(CURRENCY_SIGNS)}) ?)?(?P<number{n}>{numbers.NUMBER})"
            rf"(?(sign{n})(?P<scale{n}>mm|[kmbt])?|(?P<kilo{n}>(?-i:k)\b)?)"
            rf"(?:(?: - |[ -])?(?P<unit{n}>{any_of(list(UNITS))})s?)?(?![\w/]|[.,:]\d)"
        )

    parts = any_of(list(FRACTIONS))
    return re.compile(
        rf"{_EDGE}(?:(?P<lead>{any_of(list(LEADS))}) ?)?(?P<between>between )?(?:"
        rf"(?:(?P<parts>a|one|two|three|four)[ -](?P<whole>{parts})s?|half)"
        rf"(?: (?:of )?an? (?P<of>{any_of(list(UNITS))})\b|(?= of (?!an? )| the ))"
        rf"|{amount(1)}(?:(?(between) and |(?: to | ?[–-] ?)){amount(2)})?)"
        rf"(?: (?P<trail>{any_of(list(_TRAILS))})\b)?",
        re.IGNORECASE,
    )


def _bounded(quantity: Quantity, relation: str, step: float) -> Quantity:
    if not relation:
        return quantity
    low, high = quantity.low, quantity.high
    slack = abs(low) * 0.1
    changes = {
        ">": (high + step, math.inf, "above"),
        ">=": (low, math.inf, "above"),
        "<": (-math.inf, low - step, "below"),
        "<=": (-math.inf, high, "below"),
        "~": (low - slack, high + slack, "about"),
        "~<": (low - slack, high, "about"),
    }
    low, high, bound = changes.get(relation, (low, high, quantity.bound))
    return replace(quantity, low=low, high=high, bound=bound)


def _days(year: int, month: int | None = None, day: int | None = None) -> tuple[int, int]:
    last = day or calendar.monthrange(year, month or 12)[1]
    return date(year, month or 1, day or 1).toordinal(), date(year, month or 12, last).toordinal()


def _moment_spans(found: dict[str, str]) -> list[tuple[str, int, int]]:
    """A full date is also a day of the year, so that it can support "on 3 March"."""
    if "named" in found:
        minutes = 0 if found["named"] == "midnight" else 720
        return [(CLOCK, minutes, minutes)]
    if "hour" in found or "hour24" in found:
        hour = int(found.get("hour") or found["hour24"])
        hour = hour % 12 + 12 * (found["half"][0] == "p") if "half" in found else hour % 24
        minutes = 60 * hour + int(found.get("minute") or found.get("minute24") or 0)
        return [(CLOCK, minutes, minutes)]
    if "decade" in found or "century" in found or "from" in found:
        first = int(found.get("decade") or found.get("from") or 100 * int(found["century"]) - 100)
        last = int(found.get("to") or first + (9 if "decade" in found else 100))
        return [(DATE, _days(first)[0], _days(last)[1])]
    field = {name[0]: value for name, value in found.items() if name != "lead"}
    if "a" in field:
        small, large = sorted((int(field["a"]), int(field["b"])))
        if small != large and large <= 12:  # Day and month could be either way round.
            return [(DATE, *_days(int(field["y"])))]
        field |= {"m": str(small), "d": str(large)}
    month = (MONTHS.get(field["m"][:3]) or int(field["m"])) if "m" in field else None
    day = int(field["d"].rstrip("stndrh")) if "d" in field else None
    spans = [(DATE, *_days(int(field["y"]), month, day))] if "y" in field else []
    return spans + ([(DAY, *_days(2000, month, day))] if day else [])


def _moments(text: str) -> Iterator[Quantity]:
    for match in _moment_pattern().finditer(text):
        found = {name: value.lower() for name, value in match.groupdict().items() if value}
        if "year" in found:
            amount = _amount_pattern().match(text, match.start("year"))
            before = text[max(0, match.start() - 20) : match.start()]
            dated = "lead" in found or _DATE_CUE.search(before)
            counted = _PLURAL.match(text, match.end()) or _AMOUNT_CUE.search(before)
            if (counted and not dated) or (amount and amount["unit1"]):
                continue
            if not dated:  # "The hall seats 1200" may support a count, too.
                value = int(found["year"])
                yield Quantity(*match.span(), COUNT, value, value, (value,))
        try:
            spans = _moment_spans(found)
        except ValueError:  # Such as 31 February: not a date.
            continue
        for dimension, low, high in spans:
            moment = Quantity(*match.span(), dimension, low, high, (low,))
            yield _bounded(moment, _MOMENT_LEADS.get(found.get("lead", ""), ""), 1)


def _amount(match: re.Match[str]) -> Quantity:
    found = {name: value.lower() for name, value in match.groupdict().items() if value}
    if "number1" in found:
        ends = [n for n in "12" if f"number{n}" in found]
        names = [found.get(f"sign{n}") or found.get(f"unit{n}") for n in ends]
        units = [UNITS.get(name or names[0] or names[-1] or "", Unit(COUNT)) for name in names]
        values = [
            numbers.value_of(found[f"number{n}"])
            * MONEY_SCALES.get(found.get(f"scale{n}") or found.get(f"kilo{n}", ""), 1)
            * (-1 if f"minus{n}" in found else 1)
            for n in ends
        ]
        if len(values) == 2 and values[0] > 0 and not found["number2"][-1].isdigit():
            scale = 1000 ** int(math.log10(max(abs(values[1]), 1)) // 3)  # "3 to 5 million"
            values[0] *= scale if values[0] * scale <= values[1] else 1
    else:
        share = numbers.SMALL_NUMBERS.get(found.get("parts", ""), 1)
        values = [share / FRACTIONS[found.get("whole", "half")]]
        units = [UNITS.get(found.get("of", ""), Unit("percent", 100))]
    stated = tuple(v * unit.factor + unit.offset for v, unit in zip(values, units, strict=True))
    unit = units[-1]
    quantity = Quantity(
        *match.span(), unit.dimension, min(stated), max(stated), stated, unit.factor
    )
    if len(stated) == 2:
        return replace(quantity, bound="between" if "between" in found else "range")
    whole = unit.dimension == COUNT and stated[0] % 1 == 0
    relation = _TRAILS.get(found.get("trail", "")) or LEADS.get(found.get("lead", ""), "")
    return _bounded(quantity, relation, 1 if whole else 1e-9 * max(abs(stated[0]), 1e-3))


def _find(text: str) -> tuple[Quantity, ...]:
    if not _HAS_QUANTITY.search(text):
        return ()
    found = list(_moments(text))
    rest = list(text)
    for moment in found:
        rest[moment.start : moment.end] = "_" * (moment.end - moment.start)
    found += map(_amount, _amount_pattern().finditer("".join(rest)))
    return tuple(sorted(found, key=lambda quantity: quantity.start))


_find_short = lru_cache(2048)(_find)


def quantities(text: str) -> tuple[Quantity, ...]:
    """In reading order. Ordinals and names with digits (A380, v2.1) are not quantities."""
    return _find_short(text) if len(text) < 2000 else _find(text)
