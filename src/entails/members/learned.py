"""Members that learn from named features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from entails.core.errors import ModelError
from entails.core.labels import Matrix
from entails.core.pairs import Case
from entails.features import catalogue
from entails.members.learners import Learner, Model
from entails.members.protocol import Targets

T = TypeVar("T")


def fitted(model: T | None, name: str) -> T:
    if model is None:
        raise ModelError(f"'{name}' has not been fitted. Pass it to entails.train first.")
    return model


@dataclass(frozen=True, eq=False)
class FeatureMember:
    """A learner over some features of the catalogue, such as the paper's SVM over Lex."""

    name: str
    feature_names: tuple[str, ...]
    learner: Learner = Learner()  # noqa: RUF009
    model: Model | None = None

    def measure(self, cases: Sequence[Case]) -> Matrix:
        return catalogue.measure(self.feature_names, cases)

    def answer(self, measurements: Matrix) -> Matrix:
        return fitted(self.model, self.name).probabilities(measurements)

    def fit(self, measurements: Matrix, targets: Targets) -> "FeatureMember":
        return replace(self, model=self.learner.fit(measurements, targets))
