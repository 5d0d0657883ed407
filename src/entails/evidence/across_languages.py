"""Evidence where the answer or a source is not English.

Within one language, passages are found by fragments of words. Across two, by meaning as well.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from entails.evidence.index import Sources
from entails.evidence.selection import Selection
from entails.language.detect import best_guess, guess
from entails.language.fragments import fragmented, fragments
from entails.language.local_numbers import with_english_numbers

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
"""A unit vector for each text, alike for translations."""

_WHOLE, _FEW = 150, 3  # Sources of so many words are one view; so many sentences need no ranking.
_WIDE = 240
_SHORTLIST = 40
_LEAST_GAIN = 0.15
_UNRELATED, _TRANSLATED = 0.15, 0.8  # Cosines.


class _Index:
    """It holds no reference to its ``Sources``, so that it is dropped with them."""

    def __init__(self, sources: Sources, expected: str) -> None:
        self._passages = sources.passages
        self.languages = [
            language or best_guess(document.text, expected)
            for language, document in zip(sources.languages, sources.documents, strict=True)
        ]

    @cached_property
    def holders(self) -> "dict[str, array[int]]":
        """For each fragment, the passages that have it."""
        found: dict[str, array[int]] = defaultdict(lambda: array("i"))
        for number, passage in enumerate(self._passages):
            text = passage.text
            if any(map(str.isnumeric, text)):
                text = with_english_numbers(text, self.languages[passage.source]).text
            for fragment in fragments(f"{passage.context} {text}"):
                found[fragment].append(number)
        return dict(found)


_INDEXES: WeakKeyDictionary[Sources, dict[str, _Index]] = WeakKeyDictionary()
_VECTORS: WeakKeyDictionary[Sources, Vectors] = WeakKeyDictionary()


@dataclass(frozen=True)
class ForeignSearch:
    language: str
    """The answer's."""
    embed: Embed

    def _index(self, sources: Sources) -> _Index:
        known = _INDEXES.setdefault(sources, {})
        if self.language not in known:
            known[self.language] = _Index(sources, self.language)
        return known[self.language]

    def languages(self, sources: Sources) -> list[str]:
        """Each source's."""
        return self._index(sources).languages

    def _shared(self, sources: Sources, text: str) -> Vectors:
        """By fragment and passage: the share of the text that the fragment is, if it is there."""
        holders, count = self._index(sources).holders, len(sources.passages)
        weights: dict[str, float] = {}
        for word in fragmented(with_english_numbers(text, guess(text) or self.language).text):
            for fragment in word.fragments:
                rarity = np.log(1 + count / len(holders.get(fragment, "?")))
                weights[fragment] = (word.weight + 0.1) * rarity / len(word.fragments)
        held = [fragment for fragment in weights if fragment in holders]
        table = np.zeros((len(held), count), np.float32)
        for row, fragment in zip(table, held, strict=True):
            row[np.asarray(holders[fragment])] = weights[fragment]
        return table / np.float32(sum(weights.values()) or 1)

    def _likeness(self, sources: Sources, text: str) -> Vectors:
        """From 0 to 1 for each passage; all 0 if everything is in the text's own language."""
        language = guess(text) or self.language
        if set(self.languages(sources)) == {language}:
            return np.zeros(len(sources.passages), np.float32)
        if sources not in _VECTORS:
            _VECTORS[sources] = self.embed([passage.text for passage in sources.passages])
        cosines = _VECTORS[sources] @ self.embed([text])[0]
        return np.asarray(np.clip((cosines - _UNRELATED) / (_TRANSLATED - _UNRELATED), 0, 1))

    def _merits(self, sources: Sources, text: str) -> tuple[Vectors, Vectors, list[int]]:
        """What is shared, each passage's merit, and those with any, best first."""
        shared = self._shared(sources, text)
        merits = np.round(shared.sum(0) + self._likeness(sources, text), 4)
        return shared, merits, np.argsort(-merits, kind="stable")[:_SHORTLIST].tolist()

    def select(self, sources: Sources, claim: str, *, narrow: bool = True) -> Selection:
        """As ``selection.select``."""
        count, passages = len(sources.passages), sources.passages
        if not count:
            return Selection(((),), (), relevance=0)
        whole = tuple(range(count)) if count <= _WHOLE and sum(sources.sizes) <= _WHOLE else None
        if whole and (count == 1 or (count <= _FEW and not narrow and not sources.documents[1:])):
            return Selection((whole,), whole)
        shared, merits, ranked = self._merits(sources, claim)
        cover = ranked[:1]
        while len(cover) < 4:
            gains = shared[:, ranked][~shared[:, cover].any(1)].sum(0)
            if gains.max() < _LEAST_GAIN:
                break
            cover.append(ranked[int(gains.argmax())])
        best = float(merits[cover[0]])
        others = [i for i in ranked if i not in cover and merits[i] >= max(0.6 * best, 0.15)]
        beside = [
            j
            for i in cover
            for j in (i - 1, i + 1)
            if 0 <= j < count and passages[j].source == passages[i].source
        ]
        wide, room = [], _WIDE
        for i in dict.fromkeys(cover + others[:2] + beside + others):
            if sources.sizes[i] <= room or i in cover:
                wide.append(i)
                room -= sources.sizes[i]
        views = (whole,) if whole else (tuple(cover[:1]), tuple(cover), tuple(wide))
        spare = tuple(i for i in others if i in views[-1])
        return Selection(views, tuple(cover), spare, min(best, 1))

    def related(self, sources: Sources, text: str) -> list[int]:
        """The passages that bear on the text, likeliest first."""
        _, merits, ranked = self._merits(sources, text)
        return [i for i in ranked if merits[i] > 0]
