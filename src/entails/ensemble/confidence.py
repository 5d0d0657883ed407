"""How sure an answer is: by its entropy, or by the distance to the training prototypes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Matrix


def entropy(scores: Matrix) -> Matrix:
    """In bits, of the choice between entailment and the rest: 0 is sure, and 1 is a toss-up."""
    p = np.clip(scores, 1e-12, 1 - 1e-12)
    return np.asarray(-(p * np.log2(p) + (1 - p) * np.log2(1 - p)))


@dataclass(frozen=True, eq=False)
class Prototypes:
    """The mean entailed and the mean other training example, in standardised features."""

    entailed: Matrix
    other: Matrix
    scale: Matrix

    @classmethod
    def fit(cls, features: Matrix, entailed: NDArray[np.bool_]) -> "Prototypes":
        scale = np.maximum(features.std(0), 1e-6)
        return cls(features[entailed].mean(0), features[~entailed].mean(0), scale)

    def confidence(self, features: Matrix, says_entailed: NDArray[np.bool_]) -> Matrix:
        """1 on the prototype of the answer given, 0 on the other one, and 0.5 midway."""
        to_yes, to_no = (
            np.linalg.norm((features - prototype) / self.scale, axis=1) + 1e-12
            for prototype in (self.entailed, self.other)
        )
        return np.asarray(np.where(says_entailed, to_no, to_yes) / (to_yes + to_no))
