"""What a member is, and what it learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Label, Matrix
from entails.core.pairs import Case

Rows = NDArray[Any]
"""Row numbers, or a mask."""

CLASSES = tuple(Label)


@dataclass(frozen=True)
class Targets:
    """Gold labels, as indexes into ``CLASSES``. Two-way and three-way labels may be mixed."""

    classes: NDArray[np.int64]
    weights: Matrix

    @classmethod
    def of(cls, labels: Iterable[Label], weights: Sequence[float] | None = None) -> "Targets":
        classes = np.array([CLASSES.index(label) for label in labels], np.int64)
        return cls(classes, np.ones(len(classes)) if weights is None else np.array(weights, float))

    def __getitem__(self, rows: Rows) -> "Targets":
        return Targets(self.classes[rows], self.weights[rows])

    @property
    def entailed(self) -> NDArray[np.bool_]:
        return np.asarray(self.classes == 0)

    def accuracy(self, probabilities: Matrix) -> float:
        """Two-way, at a threshold of 0.5."""
        return float(
            np.average((probabilities[:, 0] >= 0.5) == self.entailed, weights=self.weights)
        )


@runtime_checkable
class Member(Protocol):
    """Anything that scores a claim against its evidence.

    Measuring, which is slow and learns nothing, is kept apart from answering, so that
    cross-validation measures each case once. No case's result may depend on the others.
    """

    @property
    def name(self) -> str: ...

    @property
    def feature_names(self) -> tuple[str, ...]:
        """Names for the leading columns of ``measure``: those that explanations and stacks see."""

    def measure(self, cases: Sequence[Case]) -> Matrix:
        """A row of numbers for each case."""

    def answer(self, measurements: Matrix) -> Matrix:
        """For each row, the probabilities of entailment, neutral and contradiction."""

    def fit(self, measurements: Matrix, targets: Targets) -> "Member":
        """A fitted copy; or the member itself, if it has nothing to learn."""
