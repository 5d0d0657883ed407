"""A member that looks for the one word of a claim that its evidence does not back."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Matrix, from_two_way_odds, sigmoid
from entails.members.encoding import discounted, overruled
from entails.members.learned import fitted
from entails.members.neural import OnEncoder, States, mismatches
from entails.members.protocol import Batch, Targets

_STEPS = 30


def soft_maxima(doubts: Matrix, lengths: NDArray[np.int64]) -> tuple[Matrix, Matrix]:
    """The log-sum-exp of each claim's tokens, and each token's share of it."""
    starts = np.cumsum(lengths) - lengths
    peaks = np.maximum.reduceat(doubts, starts)
    powers = np.exp(doubts - peaks.repeat(lengths))
    totals = np.add.reduceat(powers, starts)
    return peaks + np.log(totals), powers / totals.repeat(lengths)


@dataclass(frozen=True, eq=False)
class ProbeMember(OnEncoder):
    """A linear probe gives each token of the claim a doubt, and the largest doubts decide.

    An encoder's own answer forgives one unsupported detail in a long claim, though the state of
    that detail's tokens shows it. The probe learns which tokens to doubt from whole claims' labels.
    It reads the last of its ``views``.
    """

    c: float = 0.0005
    """The inverse penalty."""
    weights: Matrix | None = None
    bias: float = 0.0

    @property
    def feature_names(self) -> tuple[str, ...]:
        return ()

    def measure(self, cases: Batch) -> NDArray[Any]:
        return np.array([[States(e.outputs[-1].states, e.mismatch)] for e in self.encode(cases)])

    def answer(self, measurements: NDArray[Any]) -> Matrix:
        weights = fitted(self.weights, self.name)
        doubts = [states.values @ weights for states in measurements[:, 0]]
        worst, _ = soft_maxima(np.concatenate(doubts), np.array(list(map(len, doubts))))
        return overruled(from_two_way_odds(self.bias - worst), mismatches(measurements))

    def fit(self, measurements: NDArray[Any], targets: Targets) -> "ProbeMember":
        from scipy.optimize import minimize

        known = targets.weights > 0
        states = [each.values for each in measurements[known, 0]]
        tokens, lengths = np.concatenate(states, dtype=np.float32), np.array(list(map(len, states)))
        yes = targets.entailed[known]
        weights = discounted(targets, mismatches(measurements)).weights[known]
        sample = tokens[:: 1 + len(tokens) // 20_000]
        mean, scale = sample.mean(0), sample.std(0) + 1e-6
        tokens -= mean
        # The bias and the weights are given like curvature, so that few steps are needed.
        unit = 0.1 / scale

        def loss(point: Matrix) -> tuple[float, Matrix]:
            doubts = tokens @ (point[1:] * unit).astype(np.float32)
            worst, shares = soft_maxima(doubts.astype(float), lengths)
            odds = point[0] - worst
            errors = weights * (sigmoid(odds) - yes)
            slope = (errors.repeat(lengths) * shares).astype(np.float32) @ tokens
            penalty = 0.01 / self.c * point[1:]
            value = weights @ np.logaddexp(0, np.where(yes, -odds, odds)) + penalty @ point[1:] / 2
            return value, np.concatenate([[errors.sum()], penalty - slope * unit])

        start = np.concatenate([[np.log(lengths).mean()], np.zeros(len(mean))])
        best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
        return replace(self, weights=best[1:] * unit, bias=float(best[0] + best[1:] * unit @ mean))
