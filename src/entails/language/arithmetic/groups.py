"""Totals and means of columns and lists, and counts of their rows and items."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from entails.language.arithmetic.copies import agree, in_unit_of, signed
from entails.language.arithmetic.derivation import Derivation, Kind, equation, error, window
from entails.language.arithmetic.mentions import PLAIN
from entails.language.arithmetic.operands import Operands, Origin, Search
from entails.language.numbers import UNITS

_LONGEST_RUN = 12
_SHOWN = 6


def counts(search: Search) -> Iterator[Derivation]:
    target, operands = search.target, search.operands
    if not target.bound and target.unit in (PLAIN, UNITS["day"]):
        equal = (operands.origins == Origin.TALLY) & (operands.values == target.value)
        for at in search.best("k", equal, _SHOWN).tolist():
            yield Derivation(Kind.COUNT, "count", "k", (at,), operands.mentions[at].text)


def _series(operands: Operands, places: list[int]) -> Iterator[tuple[str, list[int]]]:
    """The amounts of each column, row and line, and those of each dimension."""
    groups: dict[tuple[str, object, str], list[int]] = defaultdict(list)
    for at in places:
        mention, line = operands.mentions[at], operands.lines[at]
        if not mention.column:
            groups["alike", min(line, 0), mention.dimension].append(at)
        elif not mention.in_total_row:
            groups["column", mention.column, mention.dimension].append(at)
        if mention.row or line >= 0:
            groups["row", mention.row or line, mention.dimension].append(at)
    return ((name, group) for (name, *_), group in groups.items() if len(group) > 2)


def _runs(size: int) -> Iterator[tuple[int, int]]:
    yield 0, size
    if size <= _LONGEST_RUN:
        for start in range(size - 2):
            for end in range(start + 3, size + (start > 0)):
                yield start, end


def totals(search: Search) -> Iterator[Derivation]:
    target, operands = search.target, search.operands
    low, high = window(target)
    wanted = search.usable & ~operands.moments & (operands.origins < Origin.CONSTANT)
    places = [at for at in wanted.nonzero()[0].tolist() if agree(target, operands.mentions[at])]
    for name, group in _series(operands, places):
        amounts = (operands.mentions[at] for at in group)
        sums = [0, *accumulate(each.sign * in_unit_of(target, each) for each in amounts)]
        options = [("whole" if b - a == len(group) else "run", a, b) for a, b in _runs(len(group))]
        for form, start, end in (*options, ("mean", 0, len(group))):
            result = (sums[end] - sums[start]) / (len(group) if form == "mean" else 1)
            if not low <= abs(result) <= high:
                continue
            if (off := error(abs(result), target)) and form == "run":
                continue
            run = group[start:end]
            ends = (run[0], run[-1]) if form == "run" else (run[0],)
            terms = [signed(each := operands.mentions[at], each.text) for at in run]
            left = " + ".join(terms if len(run) <= _SHOWN else [*terms[:2], "…", terms[-1]])
            left = f"({left}) ÷ {len(run)}" if form == "mean" else left
            working = equation(left, result, target)
            yield Derivation(Kind.TOTAL, f"{form} of {name}", "g" * len(ends), ends, working, off)
