"""Totals and means of columns and lists, and counts of their rows and items."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from entails.language.arithmetic.amounts import agreement, in_unit_of
from entails.language.arithmetic.derivation import Derivation, Kind, equation, luck, same, window
from entails.language.arithmetic.mentions import FIELD, PLAIN, Mention, stems
from entails.language.numbers import UNITS

_LONGEST_RUN = 12
_SHOWN = 6
_VALUE = re.compile(r"[^\n]{1,80}?(?=\.(?:\s|$)|\n|$)")
_WEEKDAY = re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_LIST = re.compile(r"(?:, [^,.:;\n]{1,40}){1,20}?,? (?:and|or) [^,.:;\n]{1,30}")


class Tally(NamedTuple):
    size: int
    what: str
    words: frozenset[str]


def tallies(text: str) -> list[Tally]:
    """How many rows have each field, and each value of it; how many items each list has."""
    counts: Counter[str] = Counter()
    for field in FIELD.finditer(text):
        counts[f"entries for {field[1]}"] += 1
        if value := _VALUE.match(text, field.end()):
            counts[f"entries with {field[1]} {value[0]}"] += 1
    found = [Tally(count, what, stems(what[8:])) for what, count in counts.items() if count > 1]
    for items in _LIST.finditer(text):
        count = items[0].count(",") + 2 - bool(re.search(r", (?:and|or) ", items[0]))
        before = text[max(0, items.start() - 60) : items.start()].rpartition(". ")[2]
        what = f"items in “… {before.rpartition(' ')[2]}{items[0]}”"
        found.append(Tally(count, what, stems(before + items[0])))
    if len(days := set(_WEEKDAY.findall(text))) > 1:
        found.append(Tally(len(days), "days of the week are listed", stems("days week open")))
    return found


def counts(target: Mention, found: Sequence[Tally], asked: frozenset[str]) -> Iterator[Derivation]:
    if target.bound or target.unit not in (PLAIN, UNITS["day"]):
        return
    for tally in found:
        if tally.size == target.value and (target.unit == PLAIN or "day" in tally.words):
            shared = len(tally.words & target.near) + len(tally.words & (target.around | asked))
            chance = luck(target, np.array([float(other.size) for other in found]), True)
            working = f"{tally.size} {tally.what}"
            yield Derivation(Kind.COUNT, working, chance, min(0.9, 0.25 + 0.2 * shared), 1)


def series(found: Sequence[Mention]) -> list[list[Mention]]:
    """The amounts of each column and row, and those of each dimension."""
    groups = defaultdict(list)
    for mention in found:
        if not mention.is_moment:
            groups["column", mention.column, mention.dimension].append(mention)
            if mention.row:
                groups["row", mention.row, mention.dimension].append(mention)
    return [group for group in groups.values() if len(group) > 2]


def _runs(group: Sequence[Mention]) -> Iterator[tuple[int, int]]:
    yield 0, len(group)
    if len(group) <= _LONGEST_RUN:
        for start in range(len(group) - 2):
            for end in range(start + 3, len(group) + (start > 0)):
                yield start, end


def totals(
    target: Mention, groups: Sequence[Sequence[Mention]], asked: frozenset[str], named: bool = False
) -> Iterator[Derivation]:
    (low, high), results, matches = window(target), [], []
    for group in groups:
        if not agreement(target.dimension, group[0].dimension):
            continue
        sums = [0.0]
        for mention in group:
            sums.append(sums[-1] + in_unit_of(target, mention))
        for start, end in _runs(group):
            whole = end - start == len(group)
            for divisor in (1, len(group)) if whole and group[0].column else (1,):
                results.append(result := (sums[end] - sums[start]) / divisor)
                loose = whole and (target.bound or divisor > 1)
                if low <= result <= high and (loose or same(result, target.value)):
                    matches.append((group[start:end], whole, divisor, result))
    for run, whole, divisor, result in matches[:_SHOWN]:
        exact = same(result, target.value)
        terms = " + ".join(mention.text for mention in run)
        if len(run) > _SHOWN:
            terms = f"{run[0].text} + {run[1].text} + … + {run[-1].text}"
        words = stems(run[0].column) if run[0].column else run[0].near | run[-1].near
        shared = min(2, len(words & (target.around | asked)))
        affinity = 0.3 + 0.15 * shared + 0.25 * (named or (whole and bool(run[0].column)))
        yield Derivation(
            Kind.TOTAL,
            equation(terms if divisor == 1 else f"({terms}) ÷ {divisor}", result, target),
            luck(target, np.array(results, dtype=float), exact),
            (affinity + 0.1 * whole) * agreement(target.dimension, run[0].dimension),
            1 + 0.5 * (not whole) + 0.4 * (divisor > 1) + 0.4 * (not exact),
        )
