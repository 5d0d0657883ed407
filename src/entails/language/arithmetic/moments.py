"""Dates and times of day: copied, moved by a duration, or the gap between two."""

import calendar
import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, pairwise, permutations, product

import numpy as np

from entails.language.arithmetic.derivation import (
    Derivation,
    Kind,
    Operand,
    equation,
    fit,
    inherited,
    luck,
    same,
    window,
)
from entails.language.arithmetic.mentions import DURATION, SECONDS_A_DAY, Mention
from entails.language.numbers import UNITS
from entails.language.quantities import CLOCK, DATE

_SHORTLIST = 8
_MONTH = UNITS["month"].factor
_MINUTES_A_DAY = 1440


def _having(operands: Sequence[Operand], dimension: str) -> list[Operand]:
    return [operand for operand in operands if operand.mention.dimension == dimension]


def _same_day(target: tuple[int, int, int], source: tuple[int, int, int]) -> bool:
    years = not target[0] or not source[0] or target[0] == source[0]
    return years and target[1] == source[1] and target[2] in (0, source[2])


def _same_time(target: Mention, minutes: float, either: bool = False) -> bool:
    return (target.value - minutes) % (720 if either or target.step > 1 else _MINUTES_A_DAY) == 0


def _as_date(mention: Mention, year: int) -> date:
    own, month, day = mention.day
    return date(own or year, month, 1) + timedelta(max(day - 1, 0))


def _year(mentions: Sequence[Mention]) -> int:
    """The year to assume for a date that has none."""
    return next((mention.day[0] for mention in mentions if mention.day[0]), 2001)


def _moved(start: date, by: Mention, sign: int) -> date:
    seconds = by.value * by.unit.factor
    if by.unit.factor >= _MONTH:
        year, month = divmod(start.year * 12 + start.month - 1 + sign * round(seconds / _MONTH), 12)
        return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))
    if "working" in by.text or "business" in by.text:
        roll = np.busday_offset(start, sign * int(by.value), roll="backward")
        return date.fromisoformat(str(roll))
    return start + timedelta(sign * round(seconds / SECONDS_A_DAY))


def _crowding(candidates: int, slots: int) -> float:
    return 1 - math.exp(-candidates / slots)


def dates(target: Mention, operands: Sequence[Operand]) -> Iterator[Derivation]:
    known, slots = _having(operands, DATE), 60 if target.day[2] else 12
    for operand in known:
        source = operand.mention
        if _same_day(target.day, source.day):
            chance = inherited(_crowding(len(known), slots), [operand])
            if source.text[:4].isdigit() and not target.text[:4].isdigit():
                working = f"{source.text} = {target.text}"
                yield Derivation(Kind.CONVERTED, working, chance, operand.affinity)
            else:
                yield Derivation(Kind.STATED, "", chance, operand.affinity)
            break
    for operand in _having(operands, ""):
        if operand.mention.is_ordinal and operand.mention.value == target.day[2]:
            working = f"the {operand.mention.text} = {target.text}"
            yield Derivation(Kind.CONVERTED, working, 0.2, operand.affinity / 2, 1)
    spans = [
        operand
        for operand in _having(operands, DURATION)
        if 1 <= operand.mention.value * operand.mention.unit.factor / SECONDS_A_DAY < 40_000
    ][:_SHORTLIST]
    year = _year([target, *(operand.mention for operand in known)])
    for start, span, sign in product(known[:_SHORTLIST], spans, (1, -1)):
        if target.day[2] and not start.mention.day[2]:
            continue
        end = _moved(_as_date(start.mention, year), span.mention, sign)
        shift = f"{start.mention.text} {'+' if sign > 0 else '−'} {_duration(span.mention)}"
        for last, note, cost in ((end, "", 1), (end - timedelta(sign), ", counting both ends", 2)):
            if _same_day(target.day, (start.mention.day[0] and last.year, last.month, last.day)):
                tries = cost * len(known[:_SHORTLIST]) * len(spans)
                chance = inherited(_crowding(tries, slots), [start, span])
                working = f"{shift} = {target.text}{note}"
                yield Derivation(Kind.DATE, working, chance, fit([start, span]) / cost**0.5, cost)
                break


def _duration(mention: Mention) -> str:
    if not mention.text[-1].isdigit():
        return mention.text
    names = ("second", "minute", "hour", "day", "week", "month", "year")
    unit = next((f" {name}s" for name in names if UNITS[name] == mention.unit), "")
    return mention.text + unit


def times(target: Mention, operands: Sequence[Operand]) -> Iterator[Derivation]:
    known = _having(operands, CLOCK)
    # Beside "18:00", or in a table, "9:30" is in the morning.
    prose = (operand.mention for operand in known if not operand.mention.column)
    all_day = any(time.step == 1 and time.text[-1].isdigit() for time in prose)
    slots = 24 if target.value % 30 == 0 else 72 if target.value % 5 == 0 else 240
    for operand in known:
        source = operand.mention
        if _same_time(target, source.value, source.step > 1 and not (source.column or all_day)):
            chance = inherited(_crowding(len({o.mention.value for o in known}), slots), [operand])
            if _hour(source) == _hour(target):
                yield Derivation(Kind.STATED, "", chance, operand.affinity)
            else:
                working = f"{source.text} = {target.text}"
                yield Derivation(Kind.CONVERTED, working, chance, operand.affinity)
            break
    for operand in known if target.bound else ():
        turn = 720 if target.step > 1 else _MINUTES_A_DAY
        late = (operand.mention.value - target.value + turn / 2) % turn - turn / 2
        if late and -20 * (target.bound != ">") <= late <= 20 * (target.bound != "<"):
            working = f"{operand.mention.text} ≈ {target.text}"
            yield Derivation(Kind.ROUNDED, working, _crowding(len(known), 24), operand.affinity, 1)
    spans = [
        (operand, minutes)
        for operand in _having(operands, DURATION)
        if 1 <= (minutes := operand.mention.value * operand.mention.unit.factor / 60) < 1440
    ][:_SHORTLIST]
    moves = [[span] for span in spans] + [list(pair) for pair in combinations(spans[:4], 2)]
    for start, move, sign in product(known[:_SHORTLIST], moves, (1, -1)):
        if _same_time(target, start.mention.value + sign * sum(minutes for _, minutes in move)):
            used = [start, *(span for span, _ in move)]
            terms = [start.mention.text, *(_duration(span.mention) for span, _ in move)]
            tries = len(known[:_SHORTLIST]) * len(spans if len(move) == 1 else moves)
            working = f"{(' + ' if sign > 0 else ' − ').join(terms)} = {target.text}"
            chance = inherited(_crowding(tries, slots), used)
            yield Derivation(Kind.CLOCK, working, chance, fit(used), len(move))


def hours(target: Mention, operands: Sequence[Operand]) -> Iterator[Derivation]:
    """A bare number as a time of day: "from ten until one"."""
    if target.after in ("at", "by", "from", "until", "till", "to", "before", "after"):
        for operand in _having(operands, CLOCK):
            if 0 < target.value <= 12 and (operand.mention.value - 60 * target.value) % 720 == 0:
                working = f"{operand.mention.text} = {target.text}"
                yield Derivation(Kind.CONVERTED, working, 0.2, operand.affinity, 0.3)


def lengths(given: Sequence[Mention]) -> Iterator[Mention]:
    """What a rate may be multiplied by: the question's span of time, and its minutes as hours."""
    ends = [Operand(mention, 0) for mention in given if mention.is_moment]
    for unit, kind in ((UNITS["hour"], Kind.CLOCK), (UNITS["day"], Kind.DATE)):
        for found, text, length, _, cost in _gaps(ends[:2], (), unit.factor):
            if found is kind and cost == 1:
                yield Mention(0, 0, f"({text})", length, unit)
    for mention in given:
        if mention.unit == UNITS["minute"] and mention.value >= 30:
            yield Mention(0, 0, f"({mention.text} ÷ 60)", mention.value / 60, UNITS["hour"])


def _hour(time: Mention) -> str:
    return time.text.lstrip("0").replace(".", ":").split(":")[0].rstrip("apmAPM ")


def timestamps(found: Sequence[Mention]) -> list[tuple[Mention, Mention]]:
    """Each full date with the time that is written straight after it."""
    return [
        (day, time)
        for day, time in pairwise(found)
        if all(day.day) and time.dimension == CLOCK and time.start - day.end <= 4
    ]


def _gaps(
    operands: Sequence[Operand], stamps: Sequence[tuple[Mention, Mention]], unit: float
) -> Iterator[tuple[Kind, str, float, list[Operand], float]]:
    """Each gap's kind, wording, length in the unit, ends and cost."""
    days = _having(operands, DATE)[:_SHORTLIST] if unit >= 3600 else []
    year = _year([operand.mention for operand in days])
    for a, b in permutations(days, 2):
        first, last = _as_date(a.mention, year), _as_date(b.mention, year)
        text, length = f"{a.mention.text} to {b.mention.text}", (last - first).days
        if length > 0 and unit >= _MONTH:
            months = 12 * (last.year - first.year) + last.month - first.month
            months_long = months + (last.day - first.day) / 30
            yield Kind.DATE, text, months_long * _MONTH / unit, [a, b], 1
        elif length > 0 and a.mention.day[2] and b.mention.day[2]:
            yield Kind.DATE, text, length * SECONDS_A_DAY / unit, [a, b], 1
            if unit == SECONDS_A_DAY:
                yield Kind.DATE, f"{text}, counting both ends", length + 1, [a, b], 1.8
    clocks = _having(operands, CLOCK)[:_SHORTLIST]
    day_of = {time: day for day, time in stamps}
    for a, b in permutations(clocks, 2):
        minutes, text = b.mention.value - a.mention.value, f"{a.mention.text} to {b.mention.text}"
        if a.mention in day_of and b.mention in day_of:
            start, end = day_of[a.mention], day_of[b.mention]
            if apart := (date(*end.day) - date(*start.day)).days:
                text = f"{start.text} {a.mention.text} to {end.text} {b.mention.text}"
            yield Kind.CLOCK, text, (minutes + apart * _MINUTES_A_DAY) * 60 / unit, [a, b], 1
        elif unit < SECONDS_A_DAY:
            turn = 720 if b.mention.step > 1 else _MINUTES_A_DAY
            yield Kind.CLOCK, text, minutes % turn * 60 / unit, [a, b], 1 if minutes > 0 else 1.5


def gaps(
    target: Mention, operands: Sequence[Operand], stamps: Sequence[tuple[Mention, Mention]]
) -> Iterator[Derivation]:
    if target.dimension != DURATION:
        return
    found, (low, high) = list(_gaps(operands, stamps, target.unit.factor)), window(target)
    results = np.array([gap[2] for gap in found], dtype=float)
    for kind, text, length, ends, cost in found:
        if low <= length <= high:
            exact = same(length, target.value)
            chance = inherited(luck(target, results, exact), ends)
            working = equation(text, length, target)
            yield Derivation(kind, working, chance, fit(ends), cost + 0.5 * (not exact))
