"""What is kept of one run of an encoder, whichever backend ran it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from entails.encoder.tokens import Tokens


class Output(NamedTuple):
    logits: NDArray[np.float32]
    vector: NDArray[np.float32]
    """The classifier's pooled vector, then the mean state of the hypothesis's tokens three
    quarters of the way up, which knows more about what the text leaves out."""
    states: NDArray[np.float16]
    """A row for each token of the hypothesis: the sum of its states in the late layers."""


def outputs_of(
    batch: "Sequence[Tokens]",
    logits: NDArray[np.float32],
    pooled: NDArray[np.float32],
    layers: Sequence[NDArray[np.float32]],
) -> list[Output]:
    """``layers`` holds the states in each of ``late_layers``, by input and token."""
    outputs = []
    for i, tokens in enumerate(batch):
        claim = [states[i, tokens.hypothesis_start :] for states in layers]
        vector = np.concatenate([pooled[i], claim[0].mean(0)])
        outputs.append(Output(logits[i], vector, np.sum(claim, 0).astype(np.float16)))
    return outputs


def late_layers(depth: int) -> list[int]:
    """Layer 0 is the embeddings."""
    return [depth * twelfths // 12 for twelfths in (9, 10, 11)]


def lower_depth(depth: int) -> int:
    """How many layers a reader's evidence goes through. Saved readers depend on it."""
    return depth * 3 // 4 if depth > 12 else depth * 2 // 3
