"""Each quantity of an answer, traced to its most plausible origin."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from entails.language.arithmetic import amounts, groups, moments, rows
from entails.language.arithmetic.derivation import Derivation, Kind, Operand, figure
from entails.language.arithmetic.mentions import (
    DURATION,
    MONEY,
    PERCENT,
    PLAIN,
    RATIO,
    Mention,
    mentions,
    stems,
)
from entails.language.numbers import SCALES, UNITS, Unit
from entails.language.quantities import CLOCK, DATE


@dataclass(frozen=True, slots=True)
class Trace:
    """How the quantity at ``answer[start:end]`` follows from the evidence and the question."""

    start: int
    end: int
    kind: Kind
    working: str = ""
    """Such as "84 + 91 = 175". Empty if it is absent, or stated and not also worked out."""
    chance: float = 1
    """How likely any number of this size and precision was to be reached as simply."""
    affinity: float = 0
    """From 0 to 1: how well the operands' units and neighbouring words fit the quantity's."""


class _Evidence(NamedTuple):
    mentions: list[Mention]
    series: list[list[Mention]]
    tallies: list[groups.Tally]
    timestamps: list[tuple[Mention, Mention]]
    words: frozenset[str]


_MINOR_UNITS = re.compile(r"(?i)\b(?:in|is) (?:cents|pence|öre|minor)")
_SCALE = re.compile(
    r"(?i)(?:\b(?:in|usd|eur|gbp) |[($€£] ?)(thousand|million|billion)s?\b(?! of [^dpe])"
)
_NEXT_DAY = stems("yesterday tomorrow overnight")
_CONSTANTS = (
    (12, "12 months", stems("year yearly annual annum"), stems("month")),
    (4, "4 quarters", stems("year yearly annual annum"), stems("quarter")),
    (52, "52 weeks", stems("year yearly annual annum"), stems("week weekly")),
    (7, "7 days", stems("week weekly"), stems("day daily")),
)
"""Numbers that go without saying, where both of their periods are spoken of."""
_ONE_STEP = (Kind.STATED, Kind.CONVERTED)
_ANSWER_OPERANDS = 40
_LENIENCE = 0.25
"""A calculation whose chance passes its affinity by more than this is a coincidence."""


@lru_cache(4096)
def _parse(text: str) -> tuple[tuple[Mention, ...], list[tuple[Mention, Mention]]]:
    found = mentions(text)
    return found, moments.timestamps(found)


@lru_cache(64)
def _read(texts: tuple[str, ...]) -> _Evidence:
    lines = list(rows.worded(texts))
    parsed, whole = [_parse(line) for line in lines], "\n".join(lines)
    found = [mention for each, _ in parsed for mention in each]
    if _MINOR_UNITS.search(whole):
        cents = Unit(MONEY, 0.01)
        found += [m._replace(unit=cents) for m in found if m.unit == PLAIN and m.value >= 100]
    found += [
        m._replace(text=f"{figure(100 * m.value)}%", value=100 * m.value, unit=Unit(PERCENT))
        for m in found
        if m.unit == PLAIN and m.column and 0 < m.value < 1
    ]
    if scale := _SCALE.search(whole):
        name = scale[1].lower()
        found += [
            m._replace(text=f"{m.text} {name}", value=m.value * SCALES[name], column=f"{m.column} ")
            for m in found
            if m.column and m.dimension in ("", MONEY)
        ]
    stamps = [stamp for _, each in parsed for stamp in each]
    return _Evidence(found, groups.series(found), groups.tallies(whole), stamps, stems(whole))


def _key(mention: Mention) -> object:
    """Equal for two spellings of one value."""
    if mention.dimension == DATE:
        return mention.day[1:]
    scale = mention.unit.factor if mention.dimension == MONEY else 1
    return mention.dimension in (CLOCK, PERCENT), round(mention.value * scale, 6)


class _Tracer:
    def __init__(self, answer: str, evidence: Sequence[str], question: str) -> None:
        self.targets = mentions(answer)
        self.evidence = _read(tuple(evidence))
        self.given = _parse(question)[0]
        self.asked, self.said = stems(question), stems(answer)
        self.words = self.asked | self.said | self.evidence.words
        self.lengths = [Operand(m, 0.65) for m in moments.lengths(self.given)]
        self.keys = [_key(mention) for mention in self.evidence.mentions]
        self.found: dict[int, Derivation] = {}

    def operands(self, target: Mention) -> list[Operand]:
        """The numbers of the evidence and the question, by their affinity with the target."""
        own = _key(target)
        named = {_key(mention) for mention in (*self.targets, *self.given)} - {own}
        found = [
            Operand(mention, self.affinity(target, mention, key in named), key in named)
            for mention, key in zip(self.evidence.mentions, self.keys, strict=True)
        ]
        found += [Operand(m, max(0.7, self.affinity(target, m, True)), True) for m in self.given]
        return sorted(found, key=lambda operand: -operand.affinity)

    def affinity(self, target: Mention, source: Mention, named: bool) -> float:
        close = len(source.near & target.near) + len(source.near & (target.around | self.asked))
        loose = len(source.around & (target.around | self.asked)) + len(source.near & self.said)
        unrelated: float = 0.85 * 0.8 ** min(close, 4) * 0.9 ** min(loose, 5)
        return 1 - unrelated * (0.5 if named else 1)

    def neighbours(self, number: int) -> Iterator[Operand]:
        """The answer's other quantities that have been traced."""
        target = self.targets[number]
        for other in range(max(0, number - _ANSWER_OPERANDS), number + _ANSWER_OPERANDS):
            if (how := self.found.get(other)) and other != number:
                mention = self.targets[other]
                if _is_article(mention):
                    continue
                if _key(mention) == _key(target) and how.kind in _ONE_STEP:
                    continue
                affinity = 0.5 + 0.4 * 0.8 ** (abs(other - number) - 1)
                if how.kind in _ONE_STEP:
                    yield Operand(mention, affinity, True)
                else:
                    yield Operand(mention, min(affinity, how.affinity + 0.1), True, how.chance)

    def pool(self, number: int, operands: Sequence[Operand]) -> list[Operand]:
        """Each value once, or twice if one text has it twice, so that 5 + 5 needs two fives."""
        target, pool = self.targets[number], []
        seen: dict[object, int] = {}
        spoken = target.near | self.asked
        constants = [
            Operand(Mention(0, 0, text, value, Unit(RATIO)), 0.5 if spoken & (a | b) else 0.25)
            for value, text, a, b in _CONSTANTS
            if a & self.words and b & self.words
        ]
        if target.dimension == DATE and _NEXT_DAY & self.words:
            constants.append(Operand(Mention(0, 0, "1 day", 1, UNITS["day"]), 0.4))
        elif target.dimension == PERCENT:
            constants.append(Operand(Mention(0, 0, "100%", 100, Unit(PERCENT)), 0.5))
        elif target.dimension != DURATION:
            constants += self.lengths
        origins = [(o, 0) for o in self.neighbours(number)] + [(o, 2) for o in constants]
        origins += [(o, 1 + 2 * (o.mention in self.given)) for o in operands[:80]]
        for operand, origin in sorted(origins, key=lambda pair: -pair[0].affinity):
            key = _key(operand.mention), operand.mention.dimension
            if key not in seen or (seen[key] == origin and operand.mention.column):
                seen[key] = -1 if key in seen else origin
                pool.append(operand)
        return pool

    def copy(self, target: Mention, operands: Sequence[Operand]) -> Iterator[Derivation]:
        if target.is_moment:
            yield from self.moment(target, [o for o in operands if o.mention.is_moment])
            return
        yield from amounts.copies(target, [o for o in operands if not o.mention.is_moment])
        if not target.dimension:
            for operand in operands:
                if (
                    target.value
                    and target.value == operand.mention.day[2 if target.is_ordinal else 0]
                ):
                    yield Derivation(Kind.STATED, "", 0.1, operand.affinity)
            yield from moments.hours(target, operands)

    def moment(self, target: Mention, operands: Sequence[Operand]) -> Iterator[Derivation]:
        return (moments.dates if target.dimension == DATE else moments.times)(target, operands)

    def work_out(self, number: int, pool: Sequence[Operand]) -> Iterator[Derivation]:
        target = self.targets[number]
        if target.is_moment:
            yield from self.moment(target, pool)
            return
        numbers = [operand for operand in pool if not operand.mention.is_moment]
        yield from amounts.calculations(target, numbers, 3 if number in self.found else 4)
        yield from moments.gaps(target, pool, self.evidence.timestamps)
        listed = [operand.mention for operand in self.neighbours(number)]
        yield from groups.totals(target, groups.series(listed), self.asked, named=True)
        if number not in self.found:
            yield from amounts.copies(target, [operand for operand in numbers if operand.doubt])
            yield from groups.totals(target, self.evidence.series, self.asked)
            yield from groups.counts(target, self.evidence.tallies, self.asked)

    def run(self) -> dict[int, Derivation]:
        operands = [self.operands(target) for target in self.targets]
        copies = [list(self.copy(t, o)) for t, o in zip(self.targets, operands, strict=True)]
        for number, each in enumerate(copies):
            exact = [how for how in each if not how.cost]
            if best := _best(how for how in exact if how.kind is Kind.STATED) or _best(exact):
                self.found[number] = best
        stated = [number for number, how in self.found.items() if how.kind is Kind.STATED]
        sizes: dict[int, int] = {}
        for number in [*range(len(self.targets))] * 2:
            if number not in self.found and sizes.get(number) != len(self.found):
                sizes[number] = len(self.found)
                ways = self.work_out(number, self.pool(number, operands[number]))
                ways = (how for how in ways if how.chance < how.affinity + _LENIENCE)
                best = _best([*copies[number], *ways])
                if best and best.kind is Kind.STATED:
                    best = self.repeat(number)
                if best:
                    self.found[number] = best
        for number in stated:
            named = [o for o in self.pool(number, operands[number]) if o.named and not o.doubt]
            own = _key(self.targets[number])
            named = [operand for operand in named if _key(operand.mention) != own][:6]
            ways = self.work_out(number, named) if len(named) > 1 else iter(())
            if best := _best(how for how in ways if how.chance < 0.25 and "≈" not in how.working):
                self.found[number] = self.found[number]._replace(working=best.working)
        return self.found

    def repeat(self, number: int) -> Derivation | None:
        """The derivation of the same value elsewhere in the answer."""
        own = _key(self.targets[number])
        return _best(how for n, how in self.found.items() if _key(self.targets[n]) == own)


def _is_article(mention: Mention) -> bool:
    """A bare "one" is more often an article ("one reviewer said") than a count."""
    return mention.text.lower() == "one"


def _best(derivations: Iterable[Derivation]) -> Derivation | None:
    return max(derivations, key=lambda how: how.plausibility, default=None)


def trace(answer: str, evidence: Sequence[str], question: str | None = None) -> list[Trace]:
    """One trace for each quantity of the answer, in reading order.

    A bare "one" that leads nowhere gets none. Each line of evidence is parsed once and cached.
    """
    tracer = _Tracer(answer, evidence, question or "")
    found = tracer.run()
    return [
        Trace(target.start, target.end, how.kind, how.working, how.chance, how.affinity)
        if (how := found.get(number))
        else Trace(target.start, target.end, Kind.ABSENT)
        for number, target in enumerate(tracer.targets)
        if number in found or not _is_article(target)
    ]
