"""What each threshold costs in false alarms and misses, and the one for a wanted rate of either."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import Matrix
from entails.evaluation.scores import Mask

Kind = Literal["false_alarms", "misses"]
USUAL_RATES = (0.05, 0.1, 0.2)

_STEPS = 1_000_000  # Scores have six decimals, so no other threshold behaves differently.


@dataclass(frozen=True)
class Point:
    """A rate is None if no row has the gold label that it needs."""

    threshold: float
    false_alarms: float | None
    """The share of the entailed rows that fail."""
    misses: float | None
    """The share of the other rows that pass."""


@dataclass(frozen=True)
class Choice:
    """The threshold that keeps one rate at or under ``wanted``, with the least of the other."""

    kind: Kind
    wanted: float
    point: Point | None
    """None if no threshold does."""


def _rates(gold: Mask, scores: Matrix, thresholds: Matrix) -> dict[Kind, Matrix | None]:
    good, bad = np.sort(scores[gold]), np.sort(scores[~gold])
    failed, caught = np.searchsorted(good, thresholds), np.searchsorted(bad, thresholds)
    return {
        "false_alarms": failed / len(good) if len(good) else None,
        "misses": (len(bad) - caught) / len(bad) if len(bad) else None,
    }


def points(gold: Mask, scores: Matrix, thresholds: Matrix) -> list[Point]:
    columns = [
        [None] * len(thresholds) if rates is None else rates.tolist()
        for rates in _rates(gold, scores, thresholds).values()
    ]
    return [Point(*row) for row in zip(thresholds.tolist(), *columns, strict=True)]


def curve(gold: Mask, scores: Matrix) -> list[Point]:
    """Both rates at 0.01, 0.02 and so on to 0.99."""
    return points(gold, scores, np.arange(1, 100) / 100)


def require_rate(rate: float, name: str) -> None:
    if not 0 <= rate <= 1:
        hint = f" For {rate:g}%, write {rate / 100:g}." if 1 < rate <= 100 else ""
        raise InputError(f"{name} is a share from 0 to 1, not {rate:g}.{hint}")


def choose(gold: Mask, scores: Matrix, kind: Kind, wanted: float) -> Choice:
    """Of the thresholds that do equally well, it takes the one with the fewest digits."""
    steps = np.round(scores * _STEPS)
    starts = np.unique(np.clip(np.append(steps + 1, 1), 1, _STEPS - 1))
    rates = _rates(gold, scores, starts / _STEPS)
    own, other = rates[kind], rates["misses" if kind == "false_alarms" else "false_alarms"]
    if own is None or not (allowed := np.flatnonzero(own <= wanted)).size:
        return Choice(kind, wanted, None)
    if other is None:
        best = allowed[-1 if kind == "false_alarms" else 0]
    else:
        best = allowed[np.lexsort((own[allowed], other[allowed]))[0]]
    low, high = int(starts[best]), int(np.append(starts, _STEPS)[best + 1]) - 1
    rounded = (round((low + high) // 2, digits) for digits in range(-5, 1))
    threshold = next(value for value in rounded if low <= value <= high) / _STEPS
    return Choice(kind, wanted, points(gold, scores, np.array([threshold]))[0])
