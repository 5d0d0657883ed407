"""A member from a plain function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from entails.core.errors import ModelError
from entails.core.labels import Matrix
from entails.core.pairs import Case
from entails.members.protocol import Targets


@dataclass(frozen=True)
class FunctionMember:
    """``function(text, hypothesis)`` returns the probability of entailment, or those of
    entailment, neutral and contradiction."""

    name: str
    function: Callable[[str, str], float | Sequence[float]]
    feature_names: tuple[str, ...] = ()

    def _row(self, case: Case) -> Matrix:
        result = self.function(case.text, case.hypothesis)
        row = np.ravel(np.asarray(result, float))
        if len(row) == 1:
            row = np.array([row[0], 1 - row[0], 0])
        if len(row) != 3 or not (row >= 0).all() or abs(row.sum() - 1) > 1e-3:
            raise ModelError(
                f"The member '{self.name}' returned {result!r}. It must return a probability "
                "from 0 to 1, or three that add up to 1."
            )
        return row

    def measure(self, cases: Sequence[Case]) -> Matrix:
        return np.array([self._row(case) for case in cases])

    def answer(self, measurements: Matrix) -> Matrix:
        return measurements

    def fit(self, measurements: Matrix, targets: Targets) -> "FunctionMember":
        return self
