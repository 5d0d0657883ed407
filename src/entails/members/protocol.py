"""What a member is, and what it learns from."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Label, Matrix
from entails.core.pairs import Case

Rows = NDArray[Any]
"""Row numbers, or a mask."""

CLASSES = tuple(Label)
BATCH_CASES = 256


class Batch(list[Case]):
    """Cases that members measure in turn. In ``shared``, a member leaves what others will need of
    the same cases, such as an encoder's outputs. That is dropped with the batch."""

    def __init__(self, cases: Iterable[Case], shared: dict[Hashable, Any] | None = None) -> None:
        super().__init__(cases)
        self.shared = {} if shared is None else shared


@dataclass(frozen=True)
class Targets:
    """Gold labels, as indexes into ``CLASSES``. Two-way and three-way labels may be mixed."""

    classes: NDArray[np.int64]
    weights: Matrix
    contradiction_weights: Matrix | None = None
    """For telling contradiction from neutral, if they differ from ``weights``."""

    @classmethod
    def of(cls, labels: Iterable[Label]) -> "Targets":
        classes = np.array([CLASSES.index(label) for label in labels], np.int64)
        return cls(classes, np.ones(len(classes)))

    def __getitem__(self, rows: Rows) -> "Targets":
        own = self.contradiction_weights
        return Targets(self.classes[rows], self.weights[rows], None if own is None else own[rows])

    def are(self, label: Label) -> NDArray[np.bool_]:
        return np.asarray(self.classes == CLASSES.index(label))

    @property
    def entailed(self) -> NDArray[np.bool_]:
        return self.are(Label.ENTAILMENT)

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

    def measure(self, cases: Batch) -> Matrix:
        """A row of numbers for each case."""

    def answer(self, measurements: Matrix) -> Matrix:
        """For each row, the probabilities of entailment, neutral and contradiction."""

    def fit(self, measurements: Matrix, targets: Targets) -> "Member":
        """A fitted copy; or the member itself, if it has nothing to learn."""
