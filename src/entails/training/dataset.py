"""Labelled pairs as training cases: planned, measured once, and dealt into folds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import InputError
from entails.core.labels import Label, Matrix, decide
from entails.core.pairs import Case, Pair
from entails.ensemble.folds import Folds, Measurements, draw_folds
from entails.ensemble.vote import Vote
from entails.members.protocol import CLASSES, Member, Rows, Targets
from entails.pipeline.judge import BATCH_CASES, Judge, is_selected
from entails.pipeline.planning import Plan

_NO_READER = Judge("", (), Vote(()), citations=False)

Progress = Callable[[int, int], None]
"""Called with the work done so far, and its total."""


def measure_in_batches(
    members: Sequence[Member], cases: Sequence[Case], progress: Progress | None = None
) -> Iterator[tuple[Member, Matrix]]:
    """The members take turns on each batch, so those that share an encoder share its work."""
    for start in range(0, len(cases), BATCH_CASES):
        batch = cases[start : start + BATCH_CASES]
        for member in members:
            yield member, member.measure(batch)
        if progress:
            progress(start + len(batch), len(cases))


def measure_all(
    members: Sequence[Member], cases: Sequence[Case], progress: Progress | None = None
) -> Measurements:
    parts: dict[str, list[Matrix]] = {member.name: [] for member in members}
    for member, measured in measure_in_batches(members, cases, progress):
        parts[member.name].append(measured)
    return {name: np.vstack(matrices) for name, matrices in parts.items()}


def plans(judge: Judge, pairs: Iterable[Pair]) -> Iterator[Plan]:
    for number, (planned, identifier) in enumerate(judge.plans(pairs), 1):
        if isinstance(planned, InputError):
            raise InputError(f"Pair {identifier or number}: {planned}")
        yield planned


@dataclass(frozen=True)
class Dataset:
    """A pair has one case for each of its claims."""

    cases: list[Case]
    pair_of: NDArray[np.int64]
    gold: Targets
    """By pair."""
    pair_folds: Folds

    @classmethod
    def of(
        cls, pairs: Iterable[Pair], folds: int, seed: int = 0, members: Sequence[Member] = ()
    ) -> "Dataset":
        """The ``members`` that will learn from it decide which languages it may hold."""
        labelled = [pair for pair in pairs if pair.label is not None]
        gold = Targets.of(pair.label for pair in labelled if pair.label)
        require_enough(gold, folds)
        cases: list[Case] = []
        pair_of: list[int] = []
        for number, planned in enumerate(plans(replace(_NO_READER, members=(*members,)), labelled)):
            if not planned.claims:
                raise InputError(f"Pair {labelled[number].id or number + 1} has no claim.")
            cases += [claim.case for claim in planned.claims]
            pair_of += [number] * len(planned.claims)
        groups = [pair.doc or str(pair.text) for pair in labelled]
        return cls(cases, np.array(pair_of), gold, draw_folds(gold.entailed, groups, folds, seed))

    @property
    def folds(self) -> Folds:
        return self.pair_folds[self.pair_of]

    @property
    def selected(self) -> Rows:
        return is_selected(self.cases)

    @property
    def three_way(self) -> bool:
        return bool((self.gold.classes == CLASSES.index(Label.CONTRADICTION)).any())

    def weakest(self, scores: Matrix) -> NDArray[np.int64]:
        """For each pair, its case with the lowest score."""
        order = np.lexsort((scores, self.pair_of))
        return order[np.searchsorted(self.pair_of[order], np.arange(len(self.pair_folds)))]

    def targets(self, scores: Matrix) -> Targets:
        """Every claim of an entailed pair is entailed. Of any other pair, only the weakest claim
        by ``scores`` is known to be wrong. Each pair has the same weight in all."""
        weights = (self.gold.entailed / np.bincount(self.pair_of))[self.pair_of]
        weights[self.weakest(scores)[~self.gold.entailed]] = 1
        return Targets(self.gold.classes[self.pair_of], weights)

    def right(self, probabilities: Matrix, threshold: float = 0.5) -> NDArray[np.bool_]:
        """Whether each pair gets its gold label: three-way where the data is."""
        labels = decide(probabilities, threshold)
        said = np.zeros(len(self.pair_folds), np.int64)
        np.maximum.at(said, self.pair_of, labels)
        gold = self.gold.classes
        exact = self.three_way & (gold != CLASSES.index(Label.NOT_ENTAILMENT))
        return np.asarray(np.where(exact, said == gold, (said == 0) == (gold == 0)))


def require_enough(gold: Targets, folds: int) -> None:
    if folds < 2:
        raise InputError(f"Cross-validation needs 2 folds or more, not {folds}.")
    yes, no = int(gold.entailed.sum()), int((~gold.entailed).sum())
    if not yes + no:
        raise InputError("No pair has a label. Training needs labelled pairs.")
    if not yes or not no:
        raise InputError(
            f"There is only one class: {'all' if yes else 'none'} of the {yes + no} pairs are "
            "labelled entailment. Training needs pairs that are and pairs that are not."
        )
    if min(yes, no) < folds:
        raise InputError(
            f"There are too few rows for {folds} folds: {yes} entailed and {no} not. "
            f"Give at least {folds} of each, or lower --folds."
        )
