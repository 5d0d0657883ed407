"""Whether two judges err differently, and whether one is better."""

import math

import numpy as np
from numpy.typing import NDArray

Answers = NDArray[np.bool_]


def kappa(first: Answers, second: Answers) -> float:
    """Cohen's kappa between two lists of yes-or-no answers. Low values are worth combining."""
    a, b = np.mean(first), np.mean(second)
    chance = a * b + (1 - a) * (1 - b)
    agreement = np.mean(np.asarray(first) == np.asarray(second))
    return 1.0 if chance == 1 else float((agreement - chance) / (1 - chance))


def oracle(gold: Answers, *answers: Answers) -> float:
    """The accuracy of always believing a judge that is right, if there is one."""
    return float((np.array(answers) == gold).any(0).mean())


def z_test(first: float, second: float, size: int) -> tuple[float, float]:
    """The paper's test of two accuracies on ``size`` pairs each: z, and its two-sided p."""
    pooled = (first + second) / 2
    error = math.sqrt(2 * pooled * (1 - pooled) / size)
    z = (first - second) / error if error else 0.0
    return z, math.erfc(abs(z) / math.sqrt(2))


def mcnemar(gold: Answers, first: Answers, second: Answers) -> float:
    """The exact two-sided p that two judges are equally accurate on the same pairs."""
    from scipy.stats import binomtest

    differ = np.asarray(first) != np.asarray(second)
    wins = int((differ & (np.asarray(first) == gold)).sum())
    return float(binomtest(wins, int(differ.sum())).pvalue) if differ.any() else 1.0
