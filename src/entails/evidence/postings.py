"""For each key, such as a word, the passages that hold it."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Postings(NamedTuple):
    keys: list[str]
    holders: NDArray[np.int32]
    starts: NDArray[np.int64]

    def of(self, row: int) -> NDArray[np.int32]:
        """The passages that hold the key in that row of ``keys``."""
        return self.holders[self.starts[row + 1] : self.starts[row + 2]]


def postings(passages: Iterable[Iterable[str]], key: Callable[[str], Any] = str) -> Postings:
    """From each passage's words. A word whose ``key`` is None is left out."""
    rows: dict[Any, int] = {None: 0}
    by_word: dict[str, int] = {}
    found, counts = array("i"), []
    for words in passages:
        distinct = dict.fromkeys(words)
        for word in distinct:
            if word not in by_word:
                by_word[word] = rows.setdefault(key(word), len(rows))
        found.extend(map(by_word.__getitem__, distinct))
        counts.append(len(distinct))
    keys = np.asarray(found, np.int32)
    holders = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    starts = np.cumsum(np.bincount(keys + 1, minlength=len(rows) + 1))
    return Postings([*rows][1:], holders[np.argsort(keys, kind="stable")], starts)
