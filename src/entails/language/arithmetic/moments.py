"""Dates and times of day: copied, moved by a duration, or the gap between two."""

import calendar
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import combinations, product

import numpy as np

from entails.language.arithmetic.derivation import Derivation, Kind, equation, error, same, window
from entails.language.arithmetic.mentions import DURATION, SECONDS_A_DAY, WORKING, Mention
from entails.language.arithmetic.operands import Search
from entails.language.arithmetic.spans import MINUTES_A_DAY, MONTH, as_date, between, year_of
from entails.language.numbers import UNITS
from entails.language.quantities import CLOCK, DATE

_SHORTLIST, _ALL = 7, 1000
_SIGNS = {"+": 1, "−": -1}


def _same_day(target: tuple[int, int, int], source: tuple[int, int, int]) -> bool:
    years = not target[0] or not source[0] or target[0] == source[0]
    return years and target[1] == source[1] and target[2] in (0, source[2])


def _same_time(target: Mention, minutes: float, either: bool = False) -> bool:
    return (target.value - minutes) % (720 if either or target.step > 1 else MINUTES_A_DAY) == 0


def _hour(time: Mention) -> str:
    return time.text.lstrip("0").replace(".", ":").split(":")[0].rstrip("apmAPM ")


def _copy(form: str, at: int, source: Mention, target: Mention, alike: bool) -> Derivation:
    if alike:
        return Derivation(Kind.STATED, form, "c", (at,), "")
    return Derivation(Kind.CONVERTED, form, "c", (at,), f"{source.text} = {target.text}")


def _year_first(day: Mention) -> bool:
    return day.text[:4] == str(day.day[0])


def _copied_dates(search: Search) -> Iterator[Derivation]:
    target = search.target
    for at, source in search.having("c", DATE, _ALL):
        if _same_day(target.day, source.day):
            alike = _year_first(target) or not _year_first(source)
            yield _copy("date", at, source, target, alike)
    for at, source in search.having("c", "", _ALL):
        if source.is_ordinal and source.value == target.day[2]:
            yield Derivation(Kind.DATE, "ordinal", "c", (at,), f"the {source.text} = {target.text}")


def _copied_times(search: Search) -> Iterator[Derivation]:
    target, known = search.target, search.having("c", CLOCK, _ALL)
    # Beside "18:00", or in a table, "9:30" is in the morning.
    all_day = any(t.step == 1 and t.text[-1].isdigit() for _, t in known if not t.column)
    turn = 720 if target.step > 1 else MINUTES_A_DAY
    for at, source in known:
        late = (source.value - target.value + turn / 2) % turn - turn / 2
        if _same_time(target, source.value, source.step > 1 and not (source.column or all_day)):
            yield _copy("time", at, source, target, _hour(source) == _hour(target))
        elif target.bound and -20 * (target.bound != ">") <= late <= 20 * (target.bound != "<"):
            working = f"{source.text} ≈ {target.text}"
            yield Derivation(Kind.ROUNDED, "time", "c", (at,), working, abs(late) / 200)
    for at, source in search.having("c", "", _ALL):
        if source.value <= 24 and source.value % 1 == 0:
            if _same_time(target, 60 * source.value, source.value <= 12):
                yield Derivation(Kind.CLOCK, "hour", "c", (at,), f"{source.text} = {target.text}")


def _parts(search: Search) -> Iterator[Derivation]:
    """A bare number as a year, a day of the month or an hour: "from ten until one"."""
    target = search.target
    for at, source in search.having("c", DATE, _ALL):
        if target.value and target.value == source.day[2 if target.is_ordinal else 0]:
            yield Derivation(Kind.STATED, "part of a date", "c", (at,), "")
        elif target.value and target.value == source.day[2]:
            yield Derivation(Kind.DATE, "bare day", "c", (at,), f"{source.text} = {target.text}")
    for at, source in search.having("c", CLOCK, _ALL) if 0 < target.value <= 12 else ():
        if (source.value - 60 * target.value) % 720 == 0:
            yield Derivation(Kind.CLOCK, "bare hour", "c", (at,), f"{source.text} = {target.text}")


def copies(search: Search) -> Iterator[Derivation]:
    if find := {DATE: _copied_dates, CLOCK: _copied_times, "": _parts}.get(search.target.dimension):
        yield from find(search)


def _seconds(span: Mention) -> float:
    return span.value * span.unit.factor


def _duration(mention: Mention) -> str:
    if not mention.text[-1].isdigit():
        return mention.text
    names = ("second", "minute", "hour", "day", "week", "month", "year")
    unit = next((f" {name}s" for name in names if UNITS[name] == mention.unit), "")
    return mention.text + (" working" if mention.variety == WORKING else "") + unit


def _moved(start: date, by: Mention, times: int) -> date:
    if same(months := _seconds(by) / MONTH, round(months)):
        year, month = divmod(start.year * 12 + start.month - 1 + times * round(months), 12)
        return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))
    if by.variety == WORKING:
        end = np.busday_offset(start, times * int(by.value), "backward" if times > 0 else "forward")
        return date.fromisoformat(str(end))
    return start + timedelta(round(times * _seconds(by) / SECONDS_A_DAY))


Move = list[tuple[int, Mention, int]]
"""Durations, each with its place and how many times it is added."""


def _moves(search: Search, least: float, most: float) -> Iterator[tuple[str, str, Move, list[int]]]:
    """Each with its form, its wording and its operands: by one duration, two, or a multiple."""
    spans = [x for x in search.having("l", DURATION, 30) if least <= _seconds(x[1]) < most]
    counts = [
        (at, int(n.value), n.text) for at, n in search.having("n", "", 5) if 1 < n.value <= 24
    ]
    for sign, way in _SIGNS.items():
        for at, span in spans[:_SHORTLIST]:
            yield sign, f"{sign} {_duration(span)}", [(at, span, way)], [at]
        for (i, a), (j, b) in combinations(spans[:5], 2):
            text = f"{sign} {_duration(a)} {sign} {_duration(b)}"
            yield 2 * sign, text, [(i, a, way), (j, b, way)], [i, j]
    for (at, span), (of, count, text) in product(spans[:3], counts[:3]):
        yield "×", f"+ {text} × {_duration(span)}", [(at, span, count)], [at, of]
        yield "×−", f"+ ({text} − 1) × {_duration(span)}", [(at, span, count - 1)], [at, of]


def _shift(kind: Kind, form: str, operands: list[int], working: str) -> Derivation:
    roles = "aln" if "×" in form else "all"[: len(operands)]
    return Derivation(kind, f"{kind} {form}", roles, tuple(operands), working)


def _later_dates(search: Search) -> Iterator[Derivation]:
    target, known = search.target, search.having("a", DATE, _SHORTLIST)
    wanted = (int(target.value), 0, 0) if target.is_year else target.day
    year = year_of([target, *(start for _, start in known)])
    moves = list(_moves(search, SECONDS_A_DAY, 100 * 12 * MONTH))
    for rank, (at, start) in enumerate(known):
        first = as_date(start, year)
        for form, text, move, used in moves if start.day[2] or not wanted[2] else ():
            if len(used) > 1 and rank > 2:
                continue
            try:
                end = first
                for _, span, times in move:
                    end = _moved(end, span, times)
            except (ValueError, OverflowError):  # Past the calendar's ends.
                continue
            working, sign = f"{start.text} {text} = {target.text}", _SIGNS.get(form, 0)
            if target.is_year:
                if start.day[0] and start.day[0] != end.year == wanted[0]:
                    yield _shift(Kind.DATE, f"{form} year", [at, *used], working)
            elif _same_day(wanted, (start.day[0] and end.year, end.month, end.day)):
                yield _shift(Kind.DATE, form, [at, *used], working)
            elif sign and wanted[1:] == ((last := end - timedelta(sign)).month, last.day):
                if _same_day(wanted, (start.day[0] and last.year, *wanted[1:])):
                    working += ", counting both ends"
                    yield _shift(Kind.DATE, f"{form} both ends", [at, *used], working)


def _later_times(search: Search) -> Iterator[Derivation]:
    target, known = search.target, search.having("a", CLOCK, _SHORTLIST)
    for form, text, move, used in _moves(search, 60, 3 * SECONDS_A_DAY):
        minutes = sum(_seconds(span) * times for _, span, times in move) / 60
        for at, start in known if minutes % MINUTES_A_DAY else ():
            if _same_time(target, start.value + minutes):
                yield _shift(Kind.CLOCK, form, [at, *used], f"{start.text} {text} = {target.text}")


def _gaps(search: Search) -> Iterator[Derivation]:
    target, (low, high) = search.target, window(search.target)
    bare = ((DATE, UNITS["year"]), (DATE, UNITS["day"]), (CLOCK, UNITS["hour"]))
    working_days = target.variety == WORKING
    for dimension, unit in (
        ((DATE, target.unit), (CLOCK, target.unit)) if target.dimension else bare
    ):
        kind = Kind.DATE if dimension == DATE else Kind.CLOCK
        starts, ends = (search.having(role, dimension, _SHORTLIST) for role in "ae")
        for (i, a), (j, b) in product(starts, ends):
            for form, text, length in between(
                a, b, unit.factor, search.operands.days, working_days
            ):
                if length and low <= length <= high:
                    working = equation(text, length, target)
                    yield Derivation(kind, form, "ae", (i, j), working, error(length, target))


def calculations(search: Search) -> Iterator[Derivation]:
    dimension = DATE if search.target.is_year else search.target.dimension
    if find := {DATE: _later_dates, CLOCK: _later_times, DURATION: _gaps, "": _gaps}.get(dimension):
        yield from find(search)
