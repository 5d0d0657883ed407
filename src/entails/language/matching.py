"""How well the words of a text stand in for the words of a claim, literally or by meaning."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.language.vectors import vectors
from entails.language.wordnet import ADJECTIVE, NOUN, VERB, wordnet

_SENSES = 3  # Rare senses make false synonyms.
_SYNONYM, _DERIVED, _NARROWER, _ANTONYM = 0.7, 0.8, 0.55, 0.6
_BY_CODE = np.array([_SYNONYM, _NARROWER], np.float32)
_NEAR, _CLOSE = 0.4, 0.85
"""Cosines at which a neighbour starts to count, and at which it counts most."""


@lru_cache(1 << 16)
def weight(stem: str) -> float:
    """How much a word tells, by its rarity in English. The source has no part in it, so that
    adding unrelated text to a source cannot change which passages are picked."""
    if stem[0].isdigit():
        return 3.0 + min(len(stem), 4)
    return min(max(vectors().rarity(stem) - 5, 1.0), 8.0)


@lru_cache(1 << 16)
def common_senses(stem: str) -> tuple[int, ...]:
    senses = wordnet().senses
    return tuple([s for pos in (NOUN, VERB, ADJECTIVE) for s in senses(stem, pos)[:_SENSES]])


@lru_cache(1 << 16)
def broader_senses(stem: str) -> tuple[int, ...]:
    """What the word's first sense is a kind of."""
    lexicon = wordnet()
    return (
        *lexicon.just_above(lexicon.senses(stem, NOUN)[:1], reach=3),
        *lexicon.just_above(lexicon.senses(stem, VERB)[:1], reach=1),
    )


@lru_cache(1 << 16)
def _sense_codes(stem: str) -> tuple[int, ...]:
    """Twice each of its common senses; and one more than twice each broader one."""
    return (*(2 * s for s in common_senses(stem)), *(2 * s + 1 for s in broader_senses(stem)))


@lru_cache(1 << 16)
def _relatives(stem: str) -> tuple[tuple[str, float], ...]:
    lexicon = wordnet()
    return (
        (stem, 1.0),
        *((lexicon.stem(word), _DERIVED) for word in lexicon.derived(stem)),
        *((lexicon.stem(word), _ANTONYM) for word in lexicon.antonyms(stem)),
    )


def _flattened(lists: Sequence[Sequence[int]]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """All the numbers, and which list each is from."""
    numbers = np.fromiter(chain.from_iterable(lists), np.int32)
    return numbers, np.arange(len(lists)).repeat(np.fromiter(map(len, lists), np.int64))


def within(starts: NDArray[Any], ends: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Every number of some ranges, and which range each is in."""
    counts = ends - starts
    owners = np.arange(len(counts)).repeat(counts)
    return np.arange(len(owners)) + (ends - counts.cumsum())[owners], owners


class Vocabulary:
    """The distinct stems of a text."""

    def __init__(self, stems: Sequence[str]) -> None:
        self.stems = stems
        self.rows = {stem: row for row, stem in enumerate(stems)}
        table = vectors().of(stems)
        self._known = np.flatnonzero(table.any(1))
        self._vectors = table[self._known]

    @cached_property
    def senses(self) -> Sequence[NDArray[Any]]:
        """Its words' sense codes in order, and the row of the word that has each."""
        codes, owners = _flattened([_sense_codes(self.stems[row]) for row in self._known.tolist()])
        order = np.argsort(codes)
        return codes[order], self._known[owners[order]]

    def cosines(self, stems: Sequence[str]) -> NDArray[np.float32]:
        """Each stem's cosine with each word of the vocabulary; zero where a vector is missing."""
        result = np.zeros((len(stems), len(self.stems)), np.float32)
        result[:, self._known] = np.round(vectors().of(stems) @ self._vectors.T, 4)
        return result

    def matches(self, stems: Sequence[str]) -> NDArray[np.float32]:
        """From 0 to 1: how far each word of the vocabulary speaks to each stem."""
        strengths = np.clip((self.cosines(stems) - _NEAR) / (_CLOSE - _NEAR), 0, 1) * np.float32(
            0.8
        )
        for row, stem in zip(strengths, stems, strict=True):
            for word, strength in _relatives(stem):
                if (column := self.rows.get(word)) is not None:
                    row[column] = max(row[column], strength)
        codes, columns = self.senses
        sought, rows = _flattened([*map(common_senses, stems)])
        found, owners = within(codes.searchsorted(2 * sought), codes.searchsorted(2 * sought + 2))
        cells = rows[owners] * len(self.stems) + columns[found]
        np.maximum.at(strengths.reshape(-1), cells, _BY_CODE[codes[found] % 2])
        return np.asarray(strengths)
