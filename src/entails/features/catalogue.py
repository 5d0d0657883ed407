"""Every feature by name, and the named sets that members are made from."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import Matrix
from entails.core.pairs import Case
from entails.features import aligned, coverage, events, paper
from entails.features.values import Finding, compare_values

_QUANTITIES = tuple(f"a value is {finding.value}" for finding in Finding)


def _quantities(case: Case) -> tuple[float, ...]:
    found = {comparison.finding for comparison in compare_values(case.text, case.hypothesis)}
    return tuple(float(finding in found) for finding in Finding)


_FAMILIES: dict[tuple[str, ...], Callable[[Case], Sequence[float]]] = {
    paper.NAMES: lambda case: list(paper.compute(case.text, case.hypothesis).values()),
    ("shared unigrams",): lambda case: [paper.shared_unigrams(case.text, case.hypothesis)],
    coverage.OVERLAP: coverage.overlap,
    coverage.EMBEDDINGS: coverage.embeddings,
    events.ENTITIES: events.entities,
    events.POLARITY: events.polarity,
    _QUANTITIES: _quantities,
    aligned.MATCHES + aligned.STRUCTURE: aligned.aligned,
}
_REMEMBERED = {family: lru_cache(512)(function) for family, function in _FAMILIES.items()}
"""Several members read the same case's features, one after another."""
SETS: dict[str, tuple[str, ...]] = {
    **paper.SETS,
    "all": paper.NAMES,
    "baseline": ("shared unigrams",),
    "overlap": coverage.OVERLAP,
    "embeddings": coverage.EMBEDDINGS,
    "entities": events.ENTITIES,
    "polarity": events.POLARITY,
    "quantities": _QUANTITIES,
    "alignment": aligned.MATCHES,
    "structure": aligned.STRUCTURE,
}


def resolve(features: str | Sequence[str]) -> tuple[str, ...]:
    """The feature names that a set's name, or a list of features and sets, stands for."""
    known: dict[str, tuple[str, ...]] = {
        name.lower(): (name,) for family in _FAMILIES for name in family
    }
    known |= {name.lower(): names for name, names in SETS.items()}
    wanted = [features] if isinstance(features, str) else features
    if unknown := [name for name in wanted if name.lower() not in known]:
        raise InputError(
            f"There is no feature or set '{unknown[0]}'. Use f1 to f17, or: {', '.join(SETS)}."
        )
    return tuple(dict.fromkeys(name for entry in wanted for name in known[entry.lower()]))


def measure(names: Sequence[str], cases: Sequence[Case]) -> Matrix:
    """A row for each case, and a column for each named feature."""
    families = [family for family in _FAMILIES if not set(names).isdisjoint(family)]
    computed = [name for family in families for name in family]
    functions = [_REMEMBERED[family] for family in families]
    rows = [[value for function in functions for value in function(case)] for case in cases]
    table = np.array(rows, np.float64).reshape(len(cases), len(computed))
    return table[:, [computed.index(name) for name in names]]
