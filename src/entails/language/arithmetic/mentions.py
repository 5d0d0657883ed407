"""Each number, date and time of a text as it is written: its precision, unit and neighbours."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from entails.language import numbers
from entails.language.numbers import CURRENCY_SIGNS, MONEY_SCALES, Unit, any_of
from entails.language.quantities import CLOCK, DATE, DAY_OF_MONTH, LEADS, MONTH, MONTHS, YEAR

MONEY, PERCENT, DURATION, RATIO = "money", "percent", "duration", "ratio"
SECONDS_A_DAY = 86_400
WORKING = "working"


class Mention(NamedTuple):
    start: int
    end: int
    text: str
    value: float
    """Without its sign, in its own unit. For a time of day, minutes since midnight."""
    unit: Unit
    step: float = 1
    """The size of its last significant digit. For a time, 720 if it may be a.m. or p.m."""
    bound: str = ""
    """The relation that leads it, such as ``<`` for "under" or ``~`` for "about"."""
    day: tuple[int, int, int] = (0, 0, 0)
    """A date's year, month and day, with 0 for what it leaves out."""
    beside: tuple[str, ...] = ()
    """The three words or marks on each side, nearest first, as "<of" and ">each"."""
    near: frozenset[str] = frozenset()
    """Stems of the words beside it."""
    around: frozenset[str] = frozenset()
    """Stems of the words of its sentence."""
    column: str = ""
    row: str = ""
    sentence: int = 0
    sign: int = 1
    variety: str = ""
    """What its unit leaves out: the currency, or that only working days count."""

    @property
    def dimension(self) -> str:
        return self.unit.dimension

    @property
    def is_ordinal(self) -> bool:
        return (
            self.text[0].isdigit()
            and self.text[-2:] in ("st", "nd", "rd", "th")
            and not self.dimension
        )

    @property
    def is_year(self) -> bool:
        return (
            not self.dimension
            and self.text.isdigit()
            and 1900 <= self.value <= 2100
            and not self.column
        )

    @property
    def in_total_row(self) -> bool:
        return bool(_TOTAL.match(self.row))

    @property
    def is_moment(self) -> bool:
        return self.unit.dimension in (DATE, CLOCK)


PLAIN = Unit("")
_CURRENCIES = ("dollars", "euros", "sterling", "yen", "rupees")
_UNITS = {
    name: unit._replace(dimension=MONEY) if unit.dimension in _CURRENCIES else unit
    for name, unit in numbers.UNITS.items()
} | {
    **dict.fromkeys(("kr", "cad", "aud", "chf", "sek", "nok", "dkk", "nzd"), Unit(MONEY)),
    **dict.fromkeys(("p", "¢"), Unit(MONEY, 0.01)),
    **dict.fromkeys(
        ("night", "working day", "business day", "calendar day"), Unit(DURATION, SECONDS_A_DAY)
    ),
    **{
        name: Unit("data", 1024**power)
        for power, prefix in enumerate("kmgt", 1)
        for name in (f"{prefix}i", f"{prefix}ib")
        if name != "mi"
    },
    "s": Unit(DURATION),
    "percentage point": Unit(PERCENT),
    "basis point": Unit(PERCENT, 0.01),
}
_VARIETIES = {
    **{name: u.dimension for name, u in numbers.UNITS.items() if u.dimension in _CURRENCIES},
    **dict.fromkeys(("working day", "business day"), WORKING),
}
_PARTS = numbers.FRACTIONS | {"sixth": 6, "eighth": 8}
_MULTIPLES = {"twice": 2, "double": 2, "doubled": 2, "triple": 3, "tripled": 3, "quadruple": 4}
_GLYPHS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_BOUNDS = LEADS | {
    **{"some": "~", "≈": "~", "just after": ">", "shortly after": ">"},
    **{"just before": "<", "shortly before": "<", "just shy of": "<", "just short of": "<"},
}
_COMMON = """the and for are was were with that this from you your has have had its not but per
    will would can any all each than then they their there which what how who about record
    into our out does did get much many"""
_COMMON_WORDS = frozenset(_COMMON.split())
_WORD = re.compile(r"[^\W\d_]{3,}")
_TOKEN = re.compile(r"\w+|[^\w\s*]")
_SENTENCE_END = re.compile(r"[.!?](?=\s+[^a-z\d])|\n")
FIELD = re.compile(r"The ([^.\n]{1,60}?) of ([^\n]{1,80}?) is ")
_OWNERLESS = re.compile(r"The ([^.\n]{1,60}?) is (?=[\d.,]+\.$)")
_TOTAL = re.compile(r"(?i)\W*(?:grand |sub-?)?totals?\W*$")
_KEY = re.compile(r"\b([a-z]\w*)(?:: |=)$")
_NOT_QUANTITIES = re.compile(
    r"\[\^?\d{1,3}(?: ?[,–-] ?\d{1,3}){0,9}\]|【[^【】\n]{0,80}】|https?://[^\s)]+"
    r"|^[ #*]{0,8}\d\d?[.)] "
    r"|[\[(](?:source|doc|document|passage)s?:? ?\d[\d, and]{0,20}[\])]|\b(?:passage|step) \d\d?\b"
    r"|\b(?:the|this|that|no|which|any|each|every|new|other|another) one\b(?!-)"
    r"|\bone(?= of\b|-off)|(?:(?-i:A)|(?<=and )a|(?<=while )a) third(?= (?!of\b)[a-z])",
    re.IGNORECASE | re.MULTILINE,
)
_MINUS = re.compile(r"(?:[^\d\s] |[(,:=|*\t])-$|(?<![\d\s])\s*−$")
_PER = re.compile(r"[ _]per[ _]|/")
_PADDING = "\0"


@cache
def _pattern() -> re.Pattern[str]:
    unit, time = any_of(list(_UNITS)), any_of([n for n, u in _UNITS.items() if u[0] == DURATION])
    half, to = r"[ap]\.m\b\.?|[ap]m\b", r"(?:\ ?[–-]\ ?|\ to\ |\ and\ |\ or\ )"
    first = any_of({*numbers.SMALL_NUMBERS, *MONTHS, *_MULTIPLES, "half", "quarter", "noon", "mid"})
    small = any_of({*numbers.SMALL_NUMBERS, "twenty-five"})
    return re.compile(
        rf"""(?:(?<![\w.])(?<!\d[,:])(?<![a-z_]-)|(?<=\dT)|(?<=[ap]m-)|(?=[$€£]))
        (?=[\d$€£¥₹.½¼¾]|an?\ |us|eur|gbp|jpy|inr|{first})(?:
          (?P<y1>{YEAR})[-/](?P<m1>\d\d)(?:[-/](?P<d1>\d\d))?(?![\d-])
        | (?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y2>{YEAR})
        | (?P<d3>{DAY_OF_MONTH})(?={to}{DAY_OF_MONTH}\ (?P<m3>{MONTH})(?:,?\ (?P<y3>{YEAR}))?)
        | (?P<d4>{DAY_OF_MONTH})\ (?:of\ )?(?!(?-i:may))(?P<m4>{MONTH})(?:,?\ (?P<y4>{YEAR}))?
        | (?P<d7>{DAY_OF_MONTH})-(?P<m7>{MONTH})-(?P<y7>{YEAR})
        | (?P<m5>{MONTH})\ (?P<d5>{DAY_OF_MONTH})(?![.,:]\d)(?:,?\ (?P<y5>{YEAR}))?
        | (?P<m6>{MONTH}),?\ (?P<y6>{YEAR})
        | (?P<hour>[01]?\d)(?:[:.](?P<minute>[0-5]\d)(?::\d\d)?)?
          (?:\ ?(?P<half>{half})|(?={to}\d\d?(?:[:.]\d\d)?\ ?(?:{half}))|\ o'clock)
        | (?P<hour24>[01]?\d|2[0-4]):(?P<minute24>[0-5]\d|0)(?::\d\d(?:\.\d+)?)?(?!\d)
        | (?P<laps>\d\d):(?P<seconds>[0-5]\d)(?![\d:])
        | (?:a\ )?(?P<offset>half|quarter|five|ten|twenty|twenty-five)
          \ (?P<way>past|(?<=quarter\ )to|(?<=\bat\ ten\ )to|(?<=\bat\ five\ )to)
          \ (?P<oclock>{small}|\d\d?)\b
        | (?P<oclock2>{small})(?:\ o['’]clock|\ (?P<half2>{half}))
        | (?P<some>{small}|\d)\ (?:in|out\ of)\ (?:every\ )?(?P<every>three|four|five|ten|10)\b
          (?=\ (?:of|are|were|ha[dv]e?|[a-z]+(?:s|ed))\b|[.,])(?!\ {time}|.\d)
        | (?P<mantissa>\d(?:\.\d{{1,9}})?e[+-]?\d\d?)\b
        | (?P<named>noon|midday|midnight)\b
        | (?P<multiple>{any_of(list(_MULTIPLES))})\b
        | (?:(?P<parts>a|one|two|three|four)[ -](?P<whole>{any_of(list(_PARTS))})s?|half)\b
          (?:\ (?:of\ )?an?\ (?:(?P<many>dozen|million|billion)|(?P<of>{unit}))\b|(?!-))
        | an?\ (?P<single>(?!second|s\b|h\b){time})\b(?P<more>\ and\ a\ half)?
        | (?:(?P<sign>{any_of(CURRENCY_SIGNS)})\ ?)?
          (?:(?P<number>(?-x:{numbers.NUMBER}))(?P<glyph>[½¼¾])?|(?P<lone>[½¼¾]))
          (?(sign)(?P<scale>mm|[kmbt])?|(?P<kilo>k\b|(?-i:M)\b)?)
          (?(sign)(?<!half))(?:(?P<times>x|×|\ times|-?fold)|st|nd|rd|th
            |(?(sign)(?!))(?:\ (?:more|extra|full|further|whole))?[ -]?(?!has\b)(?P<unit>{unit})s?
             (?P<bit>\ and\ a\ half)?
             (?:,?\ ?(?:and\ )?(?P<rest>\d\d?)
               \ ?(?P<small>minute|min|m|second|sec|s|hour|oz|month)s?)?
          )?(?!\w|[.,]\d)
        )""",
        re.VERBOSE | re.IGNORECASE,
    )


@cache
def _lead_pattern() -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({any_of(list(_BOUNDS))})[ *]*$")


@cache
def _range_pattern() -> re.Pattern[str]:
    return re.compile(r" ?[–-] ?| to | and | or ")


def _date(found: dict[str, str]) -> tuple[int, int, int]:
    parts = {name[0]: value for name, value in found.items()}
    if "a" in parts:
        day, month = (parts["b"], parts["a"]) if int(parts["b"]) > 12 else (parts["a"], parts["b"])
        parts |= {"d": day, "m": month}
    number = MONTHS.get(parts["m"][:3]) or int(parts["m"])
    result = int(parts.get("y", 0)), number, int(parts.get("d", "0").rstrip("stndrh"))
    date(result[0] or 2000, number, result[2] or 1)
    return result


def _clock(found: dict[str, str]) -> tuple[float, float]:
    if "named" in found:
        return (0 if found["named"] == "midnight" else 720), 1
    if word := found.get("oclock") or found.get("oclock2"):
        offset = {"half": 30, "quarter": 15}.get(found.get("offset", ""))
        past = offset or numbers.value_of(found.get("offset", "0"))
        minutes = numbers.value_of(word) % 12 * 60 + (-past if found.get("way") == "to" else past)
        if "half2" in found:
            return minutes + 720 * (found["half2"][0] == "p"), 1
        return minutes % 720, 720
    written = found.get("hour") or found["hour24"]
    hour = int(written) % 12 + 12 * (found["half"][0] == "p") if "half" in found else int(written)
    either = "half" not in found and 0 < hour <= 12 and written[0] != "0"
    minute = int(found.get("minute") or found.get("minute24") or 0)
    return hour % 24 * 60 + minute, 720 if either else 1


def step_of(number: str, value: float) -> float:
    if digits := re.match(r"([\d,]*\.(\d+))", number):
        written = float(digits[1].replace(",", ""))
        return 10.0 ** -len(digits[2]) * (value / written if written else 1)
    if value % 1:
        return 0.25 if value % 0.5 else 0.5
    whole = str(int(value))
    return 10.0 ** (len(whole) - len(whole.rstrip("0"))) if value else 1


def _amount(found: dict[str, str]) -> tuple[float, Unit, float]:
    if "multiple" in found:
        return _MULTIPLES[found["multiple"]], Unit(RATIO), 1
    if "laps" in found:
        return 60 * int(found["laps"]) + int(found["seconds"]), Unit(DURATION), 1
    if "mantissa" in found:
        return (value := float(found["mantissa"])), PLAIN, step_of("", value)
    if "some" in found:
        value = 100 * numbers.value_of(found["some"]) / numbers.value_of(found["every"])
        return value, Unit(PERCENT), 5
    if "single" in found:
        return (
            (1.5, _UNITS[found["single"]], 0.5)
            if "more" in found
            else (1, _UNITS[found["single"]], 1)
        )
    if "number" not in found and "lone" not in found:
        share = numbers.SMALL_NUMBERS.get(found.get("parts", ""), 1)
        value = share / _PARTS[found.get("whole", "half")]
        if "many" in found:
            value *= numbers.SCALES[found["many"]]
            return value, PLAIN, step_of("", value)
        return (
            (value, _UNITS[found["of"]], 0.25) if "of" in found else (100 * value, Unit(PERCENT), 5)
        )
    number = found.get("number", "0")
    value = numbers.value_of(number) + _GLYPHS.get(found.get("glyph") or found.get("lone", ""), 0)
    value *= MONEY_SCALES.get(found.get("scale") or found.get("kilo", ""), 1)
    value += 0.5 * ("bit" in found)
    unit = _UNITS.get(found.get("sign") or found.get("unit", ""), PLAIN)
    if "rest" in found:
        small = _UNITS["min" if found["small"] == "m" else found["small"]]
        if small.dimension == unit.dimension and small.factor < unit.factor:
            return round(value * unit.factor / small.factor) + int(found["rest"]), small, 1
    return value, Unit(RATIO) if "times" in found else unit, step_of(number, value)


def _scan(text: str) -> Iterator[Mention]:
    masked = _NOT_QUANTITIES.sub(lambda match: _PADDING * len(match[0]), text)
    for match in _pattern().finditer(masked):
        found = {name: value.casefold() for name, value in match.groupdict().items() if value}
        written = (*match.span(), match[0])
        before = text[max(0, match.start() - 30) : match.start()].lower()
        lead = _lead_pattern().search(before)
        bound = _BOUNDS[lead[1]] if lead else ""
        try:
            if "a" in found or any(f"m{n}" in found for n in "134567"):
                yield Mention(*written, 0, Unit(DATE), day=_date(found))
            elif found.keys() & {"hour", "hour24", "named", "oclock", "oclock2"}:
                minutes, step = _clock(found)
                yield Mention(*written, minutes, Unit(CLOCK), step, bound)
            else:
                if "single" in found and "more" not in found and _is_rate(before):
                    continue
                sign = -1 if _MINUS.search(before) else 1
                variety = _VARIETIES.get(found.get("sign") or found.get("unit", ""), "")
                yield Mention(*written, *_amount(found), bound, sign=sign, variety=variety)
        except (ValueError, KeyError):  # 31 February, or a letter that only folds to a unit's.
            continue


def _is_rate(before: str) -> bool:
    """Whether "a day" after this means "per day"."""
    return bool(
        re.search(
            r"(?:\d[\w%*]*|\b(?:once|twice|times|two|three|four|five|six|seven|eight|nine|ten))"
            r"(?: [a-z]+){0,2} $",
            before,
        )
    )


def stems(text: str) -> frozenset[str]:
    return frozenset(_stem(w) for w in _WORD.findall(text.lower()) if w not in _COMMON_WORDS)


def _stem(word: str) -> str:
    return word.removesuffix("s")[:5]


def _field_unit(name: str) -> Unit:
    """The unit that a field's name gives: "price cents", "Amount (£)"."""
    for word in reversed(re.findall(r"(?<!#)[a-z]+|[$€£%]", _PER.split(name.lower())[0])):
        if word != "min" or name.lower() != word:
            if unit := _UNITS.get(word) or (len(word) > 3 and _UNITS.get(word.removesuffix("s"))):
                return unit
    return PLAIN


def _beside(text: str, mention: Mention) -> tuple[str, ...]:
    before = _TOKEN.findall(text[max(0, mention.start - 40) : mention.start].lower())
    after = _TOKEN.findall(text[mention.end : mention.end + 40].lower())
    return tuple(
        side + ("0" if word.isdigit() else word[:5])
        for pair in zip_longest(before[:-4:-1], after[:3], fillvalue="")
        for side, word in zip("<>", pair, strict=True)
    )


def mentions(text: str) -> tuple[Mention, ...]:
    """In reading order. Citation marks, list numbers and digits in names are left out."""
    found = list(_scan(text))
    if not found:
        return ()
    ends = [0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]
    words = [w for w in _WORD.finditer(text) if w[0].lower() not in _COMMON_WORDS]
    starts, stemmed = [w.start() for w in words], [_stem(w[0].lower()) for w in words]
    fields = {match.end(): match for match in FIELD.finditer(text)}
    for n in reversed(range(len(found))):
        mention = found[n]
        sentence = bisect_right(ends, mention.start)
        first, last = (bisect_left(starts, at) for at in ends[sentence - 1 : sentence + 1])
        here, unit, column, row = bisect_left(starts, mention.start), mention.unit, "", ""
        near = frozenset(stemmed[max(first, here - 3) : min(last, here + 3)])
        line = text[max(ends[sentence - 1], mention.start - 300) : mention.start]
        if field := fields.get(mention.start) or fields.get(mention.start - 1):
            column, row = field.groups()
            near |= stems(column)
            unit = _field_unit(column) if unit == PLAIN else unit
        elif unit == PLAIN and (field := _OWNERLESS.match(text)) and field.end() == mention.start:
            unit = _field_unit(field[1])
        elif unit == PLAIN and line[:1].islower() and (keyed := _KEY.search(line[-40:])):
            column, unit = keyed[1], _field_unit(keyed[1])
        elif cell := line.count("|"):
            column = f"#{cell}"
        elif unit == PLAIN and n + 1 < len(found) and not found[n + 1].is_moment:
            if _range_pattern().fullmatch(text, mention.end, found[n + 1].start):
                unit, mention = found[n + 1].unit, mention._replace(variety=found[n + 1].variety)
        around = frozenset(stemmed[max(first, here - 20) : min(last, here + 20)])
        found[n] = mention._replace(
            unit=unit,
            beside=_beside(text, mention),
            near=near,
            around=around,
            column=column,
            row=row,
            sentence=sentence,
        )
    return tuple(found)
