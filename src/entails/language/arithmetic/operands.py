"""All the numbers that an answer's quantities might be worked out from."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.language.arithmetic import rows
from entails.language.arithmetic.derivation import figure
from entails.language.arithmetic.mentions import (
    MONEY,
    PERCENT,
    PLAIN,
    RATIO,
    Mention,
    mentions,
    stems,
)
from entails.language.arithmetic.spans import lengths
from entails.language.numbers import SCALES, UNITS, Unit
from entails.language.quantities import CLOCK, DATE


class Origin(IntEnum):
    EVIDENCE = 0
    QUESTION = 1
    ANSWER = 2
    CONSTANT = 3
    TALLY = 4
    TOTAL = 5


_MINOR_UNITS = re.compile(r"(?i)\b(?:in|is) (?:cents|pence|öre|minor)")
_SCALE = re.compile(
    r"(?i)(?:\b(?:in|usd|eur|gbp) |[($€£] ?)(thousand|million|billion)s?\b(?! of [^dpe])"
)


def _constant(
    text: str, value: float, unit: Unit, *needs: str
) -> tuple[Mention, list[frozenset[str]]]:
    words = stems(" ".join(needs))
    return Mention(0, 0, text, value, unit, beside=(text,), near=words, around=words), [
        *map(stems, needs)
    ]


_YEAR, _WEEK, _DAY = "year yearly annual annum", "week weekly", "day daily"
_CONSTANTS = (
    _constant("2", 2, Unit(RATIO), "pair both couple return round partner wife husband"),
    _constant("12 months", 12, Unit(RATIO), _YEAR, "month"),
    _constant("4 quarters", 4, Unit(RATIO), _YEAR, "quarterly"),
    _constant("52 weeks", 52, Unit(RATIO), _YEAR, _WEEK),
    _constant("7 days", 7, Unit(RATIO), _WEEK, _DAY),
    _constant("24 hours", 24, Unit(RATIO), _DAY, "hour hourly"),
    _constant("100%", 100, Unit(PERCENT)),
    _constant("1 day", 1, UNITS["day"], "yesterday tomorrow overnight next before"),
)
"""Numbers that go without saying, where a word of each of their lists is spoken."""


class _Evidence(NamedTuple):
    mentions: list[Mention]
    lines: list[int]
    tallies: list[Mention]
    totals: list[Mention]
    days: dict[Mention, Mention]
    words: frozenset[str]


@lru_cache(4096)
def _parse(text: str) -> tuple[Mention, ...]:
    return mentions(text)


def _other_readings(mention: Mention, minor: bool, scale: str) -> Iterator[Mention]:
    """What a bare number may mean, given what the evidence says elsewhere."""
    text, value, plain = mention.text, mention.value, mention.unit == PLAIN
    if minor and plain and value >= 100:
        yield mention._replace(unit=Unit(MONEY, 0.01))
    if plain and mention.column and 0 < value < 1:
        yield mention._replace(
            text=f"{figure(100 * value)}%", value=100 * value, unit=Unit(PERCENT)
        )
    if scale and (mention.column or value < 1000) and mention.dimension in ("", MONEY):
        column = mention.column and f"{mention.column} "
        yield mention._replace(text=f"{text} {scale}", value=value * SCALES[scale], column=column)


@lru_cache(64)
def _read(texts: tuple[str, ...]) -> _Evidence:
    lines = list(rows.worded(texts))
    whole = "\n".join(lines)
    found = [(mention, number) for number, line in enumerate(lines) for mention in _parse(line)]
    days = {
        time: day
        for (day, line), (time, same) in pairwise(found)
        if all(day.day) and time.dimension == CLOCK and line == same and time.start - day.end <= 4
    }
    minor, scale = bool(_MINOR_UNITS.search(whole)), _SCALE.search(whole)
    name = scale[1].lower() if scale else ""
    counted = rows.tallies(whole), rows.column_sums([mention for mention, _ in found])
    found += [(other, line) for m, line in found for other in _other_readings(m, minor, name)]
    return _Evidence(
        [m for m, _ in found], [line for _, line in found], *counted, days, stems(whole)
    )


def key(mention: Mention) -> object:
    """Equal for two spellings of one value."""
    if mention.dimension == DATE:
        return mention.day[1:]
    scale = mention.unit.factor if mention.dimension == MONEY else 1
    return mention.dimension in (CLOCK, PERCENT), round(mention.value * scale, 6)


def numbered(names: Sequence[object]) -> NDArray[np.intp]:
    """A number for each name, equal for equal ones."""
    known: dict[object, int] = {}
    return np.array([known.setdefault(name, len(known)) for name in names], np.intp)


class Operands:
    """The answer's own quantities come first. Each array has an entry for each operand."""

    def __init__(
        self, targets: Sequence[Mention], answer: str, evidence: Sequence[str], question: str
    ) -> None:
        self.targets, self.asked, self.said = targets, stems(question), stems(answer)
        known, given = _read(tuple(evidence)), _parse(question)
        words = self.asked | self.said | known.words
        parts = {
            Origin.ANSWER: self.targets,
            Origin.EVIDENCE: known.mentions,
            Origin.QUESTION: (*given, *lengths(given)),
            Origin.CONSTANT: [m for m, needs in _CONSTANTS if all(each & words for each in needs)],
            Origin.TALLY: known.tallies,
            Origin.TOTAL: known.totals,
        }
        self.mentions = [mention for part in parts.values() for mention in part]
        self.origins = np.repeat(list(parts), [len(part) for part in parts.values()])
        self.days = known.days
        """The date that is written just before a time."""
        self.lines = -1 - self.origins
        self.lines[self.origins == Origin.EVIDENCE] = known.lines
        self.values = np.array([mention.value for mention in self.mentions], float)
        self.signs = np.array([mention.sign for mention in self.mentions])
        self.factors = np.array([mention.unit.factor for mention in self.mentions], float)
        self.keys = numbered([*map(key, self.mentions)])
        self.dimensions = np.array([mention.dimension for mention in self.mentions])
        self.given = np.isin(self.origins, (Origin.EVIDENCE, Origin.QUESTION))
        self.moments = np.isin(self.dimensions, (DATE, CLOCK))
        self.amounts = ~self.moments & (self.origins != Origin.TALLY) & (self.values > 0)
        self.labels = np.array([m.is_year or m.is_ordinal for m in self.mentions])
        """Years and days of the month, which can only be added and subtracted."""


class Search(NamedTuple):
    """For the ways to reach one quantity."""

    target: Mention
    operands: Operands
    relevance: dict[str, NDArray[np.float32]]
    """For each role, the log-probability that each operand plays it."""
    usable: NDArray[np.bool_]

    def best(self, role: str, among: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
        places = (among & self.usable).nonzero()[0]
        return places[(-self.relevance[role][places]).argsort(kind="stable")[:count]]

    def having(self, role: str, dimension: str, count: int) -> list[tuple[int, Mention]]:
        places = self.best(role, self.operands.dimensions == dimension, count).tolist()
        return [(at, self.operands.mentions[at]) for at in places]
