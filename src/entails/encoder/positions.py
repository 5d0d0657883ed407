"""DeBERTa's relative positions: which row of its table each pair of tokens uses."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Buckets = NDArray[np.int32]

EVIDENCE_OFFSET = 64
"""In a reader's upper layers, all the evidence is this far behind each word of the answer."""


class Positions(NamedTuple):
    buckets: int
    reach: int

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Positions":
        reach = config.get("max_relative_positions", 0)
        return cls(
            config["position_buckets"], reach if reach > 0 else config["max_position_embeddings"]
        )

    def bucket(self, offsets: NDArray[np.int64]) -> Buckets:
        """Near offsets keep their own position; far ones share, on a log scale."""
        near = self.buckets // 2
        distance = np.maximum(np.abs(offsets), near).astype(np.float32)
        scale = np.log(np.float32((self.reach - 1) / near))
        far = np.ceil(np.log(distance / near) / scale * (near - 1)) + near
        bucket = np.where(np.abs(offsets) <= near, offsets, far * np.sign(offsets))
        return np.asarray(np.clip(bucket + self.buckets, 0, 2 * self.buckets - 1), np.int32)

    def in_a_row(self, length: int) -> Buckets:
        """By the token that attends, and the one that it attends to."""
        falling = self.bucket(np.arange(length - 1, -length, -1))
        return np.lib.stride_tricks.sliding_window_view(falling, length)[::-1]

    @property
    def of_evidence(self) -> int:
        return int(self.bucket(np.array(EVIDENCE_OFFSET)))

    def after_evidence(self, evidence: int, length: int) -> Buckets:
        far = np.full((length, evidence), self.of_evidence, np.int32)
        return np.hstack([far, self.in_a_row(length)])


def as_inputs(buckets: Buckets, batch: int = 1) -> dict[str, NDArray[Any]]:
    """For a graph, which cuts its table down to the rows that are used."""
    lowest, highest = int(buckets.min()), int(buckets.max()) + 1
    return {
        "buckets": np.repeat([buckets - lowest], batch, 0),
        "lowest": np.array([lowest], np.int64),
        "highest": np.array([highest], np.int64),
    }


def position_table(
    weights: Callable[[str], NDArray[np.float32]], epsilon: float
) -> NDArray[np.float32]:
    table = weights("deberta.encoder.rel_embeddings.weight")
    table = table - table.mean(1, keepdims=True)
    table /= np.sqrt(table.var(1, keepdims=True) + epsilon)
    gain, shift = (weights(f"deberta.encoder.LayerNorm.{part}") for part in ("weight", "bias"))
    return np.asarray(table * gain + shift)
