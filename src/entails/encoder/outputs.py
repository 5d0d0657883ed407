"""What is kept of one run of an encoder, whichever backend ran it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Output(NamedTuple):
    logits: NDArray[np.float32]
    vector: NDArray[np.float32]
    """The classifier's pooled vector, then the mean state of the hypothesis's tokens three
    quarters of the way up, which knows more about what the text leaves out."""
    states: NDArray[np.float16]
    """A row for each token of the hypothesis: the sum of its states in the late layers."""

    @classmethod
    def of(
        cls,
        logits: NDArray[np.float32],
        pooled: NDArray[np.float32],
        layers: Sequence[NDArray[np.float32]],
    ) -> "Output":
        """``layers`` holds the hypothesis's states in each of ``late_layers``."""
        vector = np.concatenate([pooled, layers[0].mean(0)])
        return cls(logits, vector, np.sum(layers, 0).astype(np.float16))


def late_layers(depth: int) -> list[int]:
    """Layer 0 is the embeddings."""
    return [depth * twelfths // 12 for twelfths in (9, 10, 11)]
