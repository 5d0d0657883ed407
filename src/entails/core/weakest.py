"""An answer is as good as its weakest claim, and one contradicted claim contradicts it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Matrix


def weakest(scores: Sequence[float] | Matrix) -> int:
    """The claim that gives the answer its score."""
    return int(np.argmin(scores))


def deciding(probabilities: Matrix, contradicted: Sequence[bool] | NDArray[np.bool_]) -> int:
    """The claim that gives the answer its label."""
    lowest = weakest(probabilities[:, 0])
    if contradicted[lowest] or not any(contradicted):
        return lowest
    return int(np.where(contradicted, probabilities[:, 2], -1).argmax())
