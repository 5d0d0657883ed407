"""Labelled pairs as training cases: planned, measured once, and dealt into folds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import InputError
from entails.core.labels import Label, Matrix, decide
from entails.core.pairs import Case, Pair
from entails.core.weakest import deciding, weakest
from entails.ensemble.folds import Folds, Measurements, draw_folds
from entails.ensemble.vote import Vote
from entails.evidence.windows import Window
from entails.features import catalogue
from entails.members.protocol import BATCH_CASES, Batch, Member, Rows, Targets
from entails.pipeline.judge import Judge
from entails.pipeline.planning import Plan

Progress = Callable[[int, int], None]
"""Called with the work done so far, and its total."""


def measure_in_batches(
    members: Sequence[Member], cases: Sequence[Case], progress: Progress | None = None
) -> Iterator[tuple[Member, Matrix]]:
    for start in range(0, len(cases), BATCH_CASES):
        batch = Batch(cases[start : start + BATCH_CASES])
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


class Example(NamedTuple):
    """What training keeps of a pair's plan: cases for the members, or windows for the reader."""

    pair: Pair
    cases: list[Case]
    marked: list[bool]
    """Whether each case's claim holds one of the pair's unsupported spans."""
    windows: list[Window]

    @classmethod
    def of(cls, pair: Pair, plan: Plan | InputError, number: int) -> "Example":
        if isinstance(plan, InputError):
            raise InputError(f"Pair {pair.id or number}: {plan}")
        windows = [run.window for run in plan.runs if run.window]
        claims = [] if windows else plan.claims
        marked = [
            any(start < claim.written.end and end > claim.written.start for start, end in spans)
            for claim in claims
            for spans in [pair.spans or ()]
        ]
        return cls(pair, [claim.case for claim in claims], marked, windows)


def for_members(pairs: Sequence[Pair], members: Sequence[Member] = ()) -> list[Example]:
    """The ``members`` that will learn from the pairs decide which languages they may be in."""
    plans = Judge("", (*members,), Vote(()), citations=False).plans(pairs)
    return [Example.of(pairs[at], plan, at + 1) for at, (plan, _) in enumerate(plans)]


@dataclass(frozen=True)
class Dataset:
    """A pair has one case for each of its claims."""

    cases: list[Case]
    pair_of: NDArray[np.int64]
    marked: NDArray[np.bool_]
    gold: Targets
    """By pair."""
    pair_folds: Folds

    @classmethod
    def of(
        cls, pairs: Iterable[Pair], folds: int, seed: int = 0, members: Sequence[Member] = ()
    ) -> "Dataset":
        labelled = [pair for pair in pairs if pair.label is not None]
        return cls.of_examples(for_members(labelled, members), folds, seed)

    @classmethod
    def of_examples(cls, examples: Sequence[Example], folds: int, seed: int = 0) -> "Dataset":
        gold = gold_labels([example.pair for example in examples], folds)
        for number, example in enumerate(examples, 1):
            if not example.cases:
                raise InputError(f"Pair {example.pair.id or number} has no claim.")
        groups = [example.pair.doc or str(example.pair.text) for example in examples]
        return cls(
            [case for example in examples for case in example.cases],
            np.arange(len(examples)).repeat([len(example.cases) for example in examples]),
            np.array([marked for example in examples for marked in example.marked]),
            gold,
            draw_folds(gold.entailed, groups, folds, seed),
        )

    @property
    def folds(self) -> Folds:
        return self.pair_folds[self.pair_of]

    @property
    def selected(self) -> Rows:
        return np.array([case.selected for case in self.cases])

    @property
    def three_way(self) -> bool:
        return bool(self.gold.are(Label.CONTRADICTION).any())

    def _one_of_each(self, choose: Callable[[slice], int]) -> NDArray[np.int64]:
        """A case for each pair. ``choose`` is asked where there are several."""
        bounds = np.searchsorted(self.pair_of, np.arange(len(self.pair_folds) + 1)).tolist()
        return np.array([a + (b - a > 1 and choose(slice(a, b))) for a, b in pairwise(bounds)])

    def targets(self, scores: Matrix | None = None) -> Targets:
        """Every claim of an entailed pair is entailed. Of any other, the claims that hold its spans
        are wrong and the rest entailed; with no spans, only the weakest claim is known to be wrong:
        by ``scores``, or else by its words. Each pair has the same weight in all."""

        def lowest(own: slice) -> int:
            if scores is None:
                return weakest(catalogue.measure(["words covered"], self.cases[own])[:, 0])
            return weakest(scores[own])

        told = self.gold.entailed | (np.bincount(self.pair_of, self.marked) > 0)
        weights = (told / np.bincount(self.pair_of))[self.pair_of]
        weights[self._one_of_each(lowest)[~told]] = 1
        sound = told[self.pair_of] & ~self.marked
        return Targets(np.where(sound, 0, self.gold.classes[self.pair_of]), weights)

    def said(self, probabilities: Matrix) -> NDArray[np.int64]:
        """Each pair's label, as an index into ``THREE_WAY``."""
        labels = decide(probabilities)
        return labels[self._one_of_each(lambda own: deciding(probabilities[own], labels[own] == 2))]

    def right(self, probabilities: Matrix) -> NDArray[np.bool_]:
        """Whether each pair gets its gold label: three-way where the data is."""
        said, gold = self.said(probabilities), self.gold
        exact = self.three_way & ~gold.are(Label.NOT_ENTAILMENT)
        return np.asarray(np.where(exact, said == gold.classes, (said == 0) == gold.entailed))


def gold_labels(pairs: Sequence[Pair], folds: int) -> Targets:
    """Too few of either class for the folds is an error."""
    if folds < 2:
        raise InputError(f"Cross-validation needs 2 folds or more, not {folds}.")
    gold = Targets.of(pair.label for pair in pairs if pair.label)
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
    return gold
