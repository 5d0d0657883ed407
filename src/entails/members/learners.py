"""SVM, kNN and MaxEnt: fitted with scikit-learn, kept as arrays, and applied with NumPy alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import InputError
from entails.core.labels import Label, Matrix, from_log_odds, from_two_way_odds
from entails.members.protocol import Targets

KINDS = ("svm", "knn", "maxent")
_EXACT_SVM_ROWS = 5000  # Past this, the exact solver's quadratic time gives way to landmarks.
_LANDMARKS = 300


def _squared_distances(rows: Matrix, points: Matrix) -> Matrix:
    distances: Matrix = rows @ (-2 * points.T)
    distances += (rows**2).sum(1)[:, None]
    distances += (points**2).sum(1)
    return distances


@dataclass(frozen=True, eq=False)
class Scorer:
    """A fitted yes-or-no model. It is linear unless it has ``points``."""

    mean: Matrix
    scale: Matrix
    weights: Matrix
    bias: float
    points: Matrix | None = None
    gamma: float = 0.0
    neighbours: int = 0

    def log_odds(self, features: Matrix) -> Matrix:
        rows = (features - self.mean) / self.scale
        if self.points is None:
            return np.asarray(rows @ self.weights + self.bias)
        step = max(1, 100_000 // len(self.points))
        parts = [
            self._by_points(rows[i : i + step], self.points) for i in range(0, len(rows), step)
        ]
        return np.concatenate([np.empty(0), *parts])

    def _by_points(self, rows: Matrix, points: Matrix) -> Matrix:
        distances = _squared_distances(rows, points)
        if not self.neighbours:
            return np.asarray(np.exp(-self.gamma * distances) @ self.weights + self.bias)
        # Points tied with the last neighbour all vote, so that their order does not matter.
        last = np.partition(distances, self.neighbours - 1, axis=1)[:, [self.neighbours - 1]]
        near = distances <= last + 1e-9
        yes, no = near @ np.maximum(self.weights, 0), near @ np.maximum(-self.weights, 0)
        return np.asarray(np.log((yes + 0.5) / (no + 0.5)))


@dataclass(frozen=True, eq=False)
class Model:
    """P(entailment), times P(contradiction) given no entailment.

    Every row teaches the first; only rows with three-way labels teach the second.
    """

    entailment: Scorer
    contradiction: Scorer | None = None

    def probabilities(self, features: Matrix) -> Matrix:
        first = self.entailment.log_odds(features)
        if self.contradiction is None:
            return from_two_way_odds(first)
        return from_log_odds(np.stack([first, self.contradiction.log_odds(features)], 1))


@dataclass(frozen=True)
class Learner:
    """``c`` is the inverse penalty. ``gamma`` is the SVM's kernel width per standardised
    feature; 0 makes it linear."""

    kind: str = "svm"
    c: float = 1.0
    gamma: float = 0.25
    neighbours: int = 25

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"There is no learner '{self.kind}'. Use one of: {', '.join(KINDS)}.")

    def fit(
        self, features: Matrix, targets: Targets, contradiction_features: Matrix | None = None
    ) -> Model:
        known = targets.weights > 0
        entailment = self._scorer(features[known], targets.entailed[known], targets.weights[known])
        weights = targets.contradiction_weights
        weights = targets.weights if weights is None else weights
        told = (weights > 0) & (targets.are(Label.NEUTRAL) | targets.are(Label.CONTRADICTION))
        contradicted = targets.are(Label.CONTRADICTION)[told]
        if not contradicted.any():
            return Model(entailment)
        features = features if contradiction_features is None else contradiction_features
        return Model(entailment, self._scorer(features[told], contradicted, weights[told]))

    def scale(self, features: Matrix) -> Matrix:
        """What each feature is divided by."""
        deviation = features.std(0)
        return np.where(deviation < 1e-6, 1, deviation)

    def _scorer(self, features: Matrix, yes: NDArray[np.bool_], weights: Matrix) -> Scorer:
        mean, scale = features.mean(0), self.scale(features)
        rows = (features - mean) / scale
        if yes.all() or not yes.any():
            return Scorer(
                mean, scale, mean * 0, float(np.log((yes.sum() + 1) / ((~yes).sum() + 1)))
            )
        if self.kind == "maxent":
            return Scorer(mean, scale, *_logistic(rows, yes, weights, self.c))
        if self.kind == "knn":
            votes = np.where(yes, weights, -weights)
            return Scorer(
                mean, scale, votes, 0, rows, neighbours=min(self.neighbours, len(rows) // 2)
            )

        gamma = self.gamma / rows.shape[1]
        points, coefficients, bias = self._svm(rows, yes, weights, gamma)
        margins = Scorer(mean, scale, coefficients, bias, points, gamma).log_odds(features)
        spread = margins.std() + 1e-9
        slope, shift = _logistic(margins[:, None] / spread, yes, weights, 1.0)  # Platt scaling.
        factor = float(slope[0] / spread)
        return Scorer(mean, scale, coefficients * factor, bias * factor + shift, points, gamma)

    def _svm(
        self, rows: Matrix, yes: NDArray[np.bool_], weights: Matrix, gamma: float
    ) -> tuple[Matrix | None, Matrix, float]:
        from sklearn.kernel_approximation import Nystroem
        from sklearn.svm import SVC, LinearSVC

        model: Any = LinearSVC(C=self.c, dual=False)
        if not gamma:
            model.fit(rows, yes, weights)
            return None, model.coef_[0], float(model.intercept_[0])
        if len(rows) <= _EXACT_SVM_ROWS:
            model = SVC(C=self.c, gamma=gamma).fit(rows, yes, weights)
            return model.support_vectors_, model.dual_coef_[0], float(model.intercept_[0])
        kernel = Nystroem(gamma=gamma, n_components=_LANDMARKS, random_state=0)
        model.fit(kernel.fit_transform(rows), yes, weights)
        return (
            kernel.components_,
            model.coef_[0] @ kernel.normalization_,
            float(model.intercept_[0]),
        )


def _logistic(
    rows: Matrix, yes: NDArray[np.bool_], weights: Matrix, c: float
) -> tuple[Matrix, float]:
    from sklearn.linear_model import LogisticRegression

    # Weighing the rows by c is the same as C=c, which scikit-learn 1.10 deprecates.
    model = LogisticRegression(max_iter=2000).fit(rows, yes, c * weights)
    return model.coef_[0], float(model.intercept_[0])
