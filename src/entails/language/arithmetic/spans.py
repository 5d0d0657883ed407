"""The time between two dates, or two times of day."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import permutations
from typing import NamedTuple

import numpy as np

from entails.language.arithmetic.mentions import SECONDS_A_DAY, Mention
from entails.language.numbers import UNITS
from entails.language.quantities import CLOCK, DATE

MONTH = UNITS["month"].factor
MINUTES_A_DAY = 1440


class Span(NamedTuple):
    form: str
    text: str
    length: float


def as_date(mention: Mention, year: int) -> date:
    own, month, day = mention.day
    return date(own or year, month, 1) + timedelta(max(day - 1, 0))


def year_of(mentions: Sequence[Mention]) -> int:
    """The year to assume for a date that has none."""
    return next((mention.day[0] for mention in mentions if mention.day[0]), 2001)


def _of_dates(a: Mention, b: Mention, unit: float, working: bool) -> Iterator[Span]:
    first, last = as_date(a, year := year_of((a, b))), as_date(b, year)
    if last < first and not b.day[0] and first.month - last.month > 6:
        last = as_date(b, year + 1)
    text, days = f"{a.text} to {b.text}", (last - first).days
    if days > 0 and unit >= MONTH:
        months = 12 * (last.year - first.year) + last.month - first.month
        yield Span("months", text, (months + (last.day - first.day) / 30) * MONTH / unit)
        yield Span("age", text, (months - (last.day < first.day)) // round(unit / MONTH))
    elif days > 0 and a.day[2] and b.day[2] and unit >= 3600:
        both, day = days + 1, timedelta(1)
        if working:
            days, both = (int(np.busday_count(start, last + day)) for start in (first + day, first))
        yield Span("days", text, days * SECONDS_A_DAY / unit)
        yield Span("both ends", f"{text}, counting both ends", both * SECONDS_A_DAY / unit)


def between(
    a: Mention, b: Mention, unit: float, days: Mapping[Mention, Mention], working: bool = False
) -> Iterator[Span]:
    """In a unit of so many seconds. ``days`` has the dates of those times that have one. With
    ``working``, weekends do not count, if a year tells which days those are."""
    if a.dimension == b.dimension == DATE:
        yield from _of_dates(a, b, unit, working and bool(a.day[0] or b.day[0]))
    elif a.dimension == b.dimension == CLOCK:
        minutes, text = b.value - a.value, f"{a.text} to {b.text}"
        if a in days and b in days:
            if apart := (date(*days[b].day) - date(*days[a].day)).days:
                text = f"{days[a].text} {a.text} to {days[b].text} {b.text}"
            yield Span("timestamps", text, (minutes + apart * MINUTES_A_DAY) * 60 / unit)
        elif unit < SECONDS_A_DAY:
            turn = 720 if b.step > 1 else MINUTES_A_DAY
            yield Span("minutes" if minutes > 0 else "overnight", text, minutes % turn * 60 / unit)


def lengths(given: Sequence[Mention]) -> Iterator[Mention]:
    """What a rate may be multiplied by: the question's span of time, and its minutes as hours."""
    for a, b in permutations([mention for mention in given if mention.is_moment][:2], 2):
        unit = UNITS["day" if a.dimension == DATE else "hour"]
        for form, text, length in between(a, b, unit.factor, {}):
            if form != "overnight" or a.start < b.start:
                yield Mention(0, 0, f"({text})", length, unit, beside=(form,))
    for mention in given:
        if mention.unit == UNITS["minute"] and mention.value >= 30:
            yield Mention(0, 0, f"({mention.text} ÷ 60)", mention.value / 60, UNITS["hour"])
