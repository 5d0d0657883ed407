"""How good a list of answers is. Everything is two-way unless its name says otherwise."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import THREE_WAY, TWO_WAY, Label, Matrix

Mask = NDArray[np.bool_]
_Z = 1.959964


@dataclass(frozen=True)
class Bin:
    score: float
    """The mean score of the pairs in the bin."""
    entailed: float
    """The share of them that are entailed."""
    pairs: int


@dataclass(frozen=True)
class Scores:
    """A measure that needs both classes is None if there is only one."""

    pairs: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    balanced_accuracy: float | None
    f1: float | None
    roc_auc: float | None
    average_precision: float | None
    calibration_error: float
    log_loss: float
    three_way_accuracy: float | None
    confusion: dict[str, dict[str, int]]
    """Gold label, then the label given."""


def interval(right: Mask, docs: NDArray[np.int64]) -> tuple[float, float]:
    """Wilson's 95% interval. Pairs of one doc err together, so they count for fewer."""
    p, size = float(right.mean()), float(len(right))
    variance = float((np.bincount(docs, right - p) ** 2).sum()) / size**2
    if variance > 0:
        size = min(size, p * (1 - p) / variance)
    return wilson(p, size)


def wilson(p: float, size: float) -> tuple[float, float]:
    """The 95% interval of a share ``p`` of ``size`` independent trials."""
    centre = p + _Z**2 / (2 * size)
    spread = _Z * math.sqrt(p * (1 - p) / size + _Z**2 / (4 * size**2))
    low, high = ((centre + sign * spread) / (1 + _Z**2 / size) for sign in (-1, 1))
    return min(max(low, 0.0), p), max(min(high, 1.0), p)


def reliability(gold: Mask, scores: Matrix) -> list[Bin]:
    """Ten bins of equal width, less the empty ones."""
    which = np.minimum((scores * 10).astype(int), 9)
    masks = [which == number for number in np.unique(which)]
    return [Bin(float(scores[m].mean()), float(gold[m].mean()), int(m.sum())) for m in masks]


def calibration_error(gold: Mask, scores: Matrix) -> float:
    return sum(b.pairs * abs(b.score - b.entailed) for b in reliability(gold, scores)) / len(gold)


def roc_points(gold: Mask, scores: Matrix) -> list[tuple[float, float]]:
    from sklearn.metrics import roc_curve

    if gold.all() or not gold.any():
        return []
    rates = np.round(roc_curve(gold, scores)[:2], 3).T.tolist()
    return list(dict.fromkeys((false, true) for false, true in rates))


def entailed(labels: Sequence[Label]) -> Mask:
    return np.array([label is Label.ENTAILMENT for label in labels], bool)


def score(
    gold: Sequence[Label], said: Sequence[Label], scores: Matrix, docs: NDArray[np.int64]
) -> Scores:
    from sklearn.metrics import average_precision_score, roc_auc_score

    truth, answers = entailed(gold), entailed(said)
    right = truth == answers
    both = bool(truth.any() and not truth.all())
    three_way = Label.NOT_ENTAILMENT not in {*gold, *said} and Label.CONTRADICTION in gold
    if not three_way:
        gold, said = ([TWO_WAY[not yes] for yes in side.tolist()] for side in (truth, answers))
    counts = Counter(zip(gold, said, strict=True))
    labels = THREE_WAY if three_way else TWO_WAY
    positives = int(truth.sum() + answers.sum())
    return Scores(
        pairs=len(truth),
        accuracy=float(right.mean()),
        accuracy_interval=interval(right, docs),
        balanced_accuracy=float(right[truth].mean() + right[~truth].mean()) / 2 if both else None,
        f1=2 * int((truth & answers).sum()) / positives if positives else None,
        roc_auc=float(roc_auc_score(truth, scores)) if both else None,
        average_precision=float(average_precision_score(truth, scores)) if both else None,
        calibration_error=calibration_error(truth, scores),
        log_loss=float(-np.log(np.maximum(np.where(truth, scores, 1 - scores), 1e-6)).mean()),
        three_way_accuracy=sum(counts[x, x] for x in labels) / len(truth) if three_way else None,
        confusion={g.value: {s.value: counts[g, s] for s in labels} for g in labels},
    )
