"""Cross-validation. Folds are drawn once and shared by every member and combiner."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Matrix
from entails.ensemble.panel import Combiner, Panel
from entails.members.protocol import Member, Targets

Folds = NDArray[np.int64]
"""Each row's fold."""
Measurements = Mapping[str, Matrix]
Mask = NDArray[np.bool_]


def draw_folds(
    entailed: Mask, groups: Sequence[Hashable] | None = None, count: int = 10, seed: int = 0
) -> Folds:
    """Stratified folds that keep each group whole, if there are enough groups for that."""
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(key, len(numbers)) for key in groups or ()], np.int64)
    if len(numbers) < count:
        group = np.arange(len(entailed))
    share = np.bincount(group, entailed) / np.bincount(group)
    order = np.lexsort((np.random.default_rng(seed).random(len(share)), share))
    return np.asarray(np.argsort(order)[group] % count)


def splits(folds: Folds) -> Iterator[tuple[Mask, Mask]]:
    """The training rows and the held-out rows of each fold."""
    for fold in np.unique(folds):
        yield folds != fold, folds == fold


def take(measurements: Measurements, rows: Mask) -> Measurements:
    return {name: matrix[rows] for name, matrix in measurements.items()}


def fit_members(
    members: Sequence[Member], measurements: Measurements, targets: Targets
) -> list[Member]:
    return [member.fit(measurements[member.name], targets) for member in members]


def member_out_of_fold(member: Member, measured: Matrix, targets: Targets, folds: Folds) -> Matrix:
    """Each row's answer from a copy of the member that was fitted without that row's fold."""
    answers = np.zeros((len(folds), 3))
    for seen, held_out in splits(folds):
        answers[held_out] = member.fit(measured[seen], targets[seen]).answer(measured[held_out])
    return answers


def out_of_fold(
    members: Sequence[Member], measurements: Measurements, targets: Targets, folds: Folds
) -> Panel:
    answers = {m.name: member_out_of_fold(m, measurements[m.name], targets, folds) for m in members}
    return Panel.recorded(members, measurements, answers)


def combiner_out_of_fold(
    combiner: Combiner, panel: Panel, targets: Targets, folds: Folds
) -> Matrix:
    result = np.zeros((len(folds), 3))
    for seen, held_out in splits(folds):
        result[held_out] = combiner.fit(panel[seen], targets[seen]).combine(panel[held_out])
    return result


def nested(
    members: Sequence[Member],
    combiners: Mapping[str, Combiner],
    measurements: Measurements,
    targets: Targets,
    folds: Folds,
) -> dict[str, Matrix]:
    """Each combiner's answers on rows that neither it nor any member saw, at any remove."""
    results = {name: np.zeros((len(folds), 3)) for name in combiners}
    for seen, held_out in splits(folds):
        training = take(measurements, seen)
        inner = out_of_fold(members, training, targets[seen], folds[seen])
        outer = Panel.recorded(
            fit_members(members, training, targets[seen]), take(measurements, held_out)
        )
        for name, combiner in combiners.items():
            results[name][held_out] = combiner.fit(inner, targets[seen]).combine(outer)
    return results
