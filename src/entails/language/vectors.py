"""Static word vectors, and how rare each word is in English."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from entails.core.resources import DATA

_UNSEEN_RARITY = 15.0


class Vectors:
    """Keyed by stem. Get the one instance from ``vectors()``."""

    def __init__(self) -> None:
        with np.load(DATA / "vectors.npz") as archive:
            words = bytes(archive["words"]).decode().split("\n")
            self._rarity: list[float] = archive["rarity"].tolist()
            table = archive["vectors"].astype(np.float32)
        self._rows = {word: row for row, word in enumerate(words)}
        self._none = len(table)
        table /= np.linalg.norm(table, axis=1, keepdims=True)
        self._table: NDArray[np.float32] = np.vstack([table, np.zeros_like(table[0])])

    def rarity(self, stem: str) -> float:
        """Negative log probability: about 6 for "time", 12 for "noticeboard" and its like."""
        row = self._rows.get(stem)
        return _UNSEEN_RARITY if row is None else self._rarity[row]

    def of(self, stems: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each stem; zeros for names, numbers and unknown words."""
        rows = [self._rows.get(stem, self._none) for stem in stems]
        return self._table.take(rows, axis=0, mode="clip")  # Names are past the last row, of zeros.


@cache
def vectors() -> Vectors:
    return Vectors()
