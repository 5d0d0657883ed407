"""Evidence where the answer or a source is not English.

Within one language, passages are found by fragments of words. Across two, by meaning as well.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from entails.core.pairs import Views
from entails.evidence.index import Sources
from entails.evidence.postings import Postings, postings
from entails.evidence.selection import Selection, all_within, unranked
from entails.language.detect import best_guess, guess
from entails.language.fragments import fragmented, fragments
from entails.language.local_numbers import with_english_numbers

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]
"""A unit vector for each text, alike for translations."""

_WHOLE = 150  # Sources of up to this many words are read whole.
_WIDE = 240
_SHORTLIST = 40
_MANY = 1000
"""Of more passages than this in a text's own language, only a shortlist is compared by meaning."""
_LEAST_GAIN = 0.15
_UNRELATED, _TRANSLATED = 0.15, 0.8  # Cosines.


class _Index:
    """It holds no reference to its ``Sources``, so that it is dropped with them."""

    def __init__(self, sources: Sources, expected: str) -> None:
        self.languages = [
            language or best_guess(document.text, expected)
            for language, document in zip(sources.languages, sources.documents, strict=True)
        ]
        self._fragments: tuple[dict[str, int], Postings] | None = None
        self._groups: dict[str, NDArray[np.int64]] = {}

    def fragments(self, sources: Sources) -> tuple[dict[str, int], Postings]:
        """Each fragment's row, and the passages that have it."""

        def of_each() -> Iterator[set[str]]:
            for passage in sources.passages:
                text = passage.text
                if any(map(str.isnumeric, text)):
                    text = with_english_numbers(text, self.languages[passage.source]).text
                yield fragments(f"{passage.context} {text}")

        if not self._fragments:
            name = f"fragments in {self.languages}"
            held = Postings(*sources.kept(name, lambda: postings(of_each())))
            self._fragments = {key: row for row, key in enumerate(held.keys)}, held
        return self._fragments

    def groups(self, sources: Sources) -> dict[str, NDArray[np.int64]]:
        """The numbers of the passages in each language."""
        if not self._groups:
            [owners] = sources.kept("owners", lambda: [[p.source for p in sources.passages]])
            written_in = np.array(self.languages)[owners]
            self._groups = {x: np.flatnonzero(written_in == x) for x in set(self.languages)}
        return self._groups


_INDEXES: WeakKeyDictionary[Sources, dict[str, _Index]] = WeakKeyDictionary()
_VECTORS: WeakKeyDictionary[Sources, dict[str, Vectors]] = WeakKeyDictionary()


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
        (rows, held), count = self._index(sources).fragments(sources), len(sources.passages)
        weights: dict[str, float] = {}
        for word in fragmented(with_english_numbers(text, guess(text) or self.language).text):
            for fragment in word.fragments:
                holders = len(held.of(rows[fragment])) if fragment in rows else 1
                rarity = np.log(1 + count / holders)
                weights[fragment] = (word.weight + 0.1) * rarity / len(word.fragments)
        found = [fragment for fragment in weights if fragment in rows]
        table = np.zeros((len(found), count), np.float32)
        for row, fragment in zip(table, found, strict=True):
            row[held.of(rows[fragment])] = weights[fragment]
        return table / np.float32(sum(weights.values()) or 1)

    def _embedded(self, sources: Sources, numbers: NDArray[np.int64]) -> Vectors:
        return self.embed([sources.passages[i].text for i in numbers.tolist()])

    def _vectors(self, sources: Sources, language: str) -> Vectors:
        """Of all the passages in that language."""
        index, known = self._index(sources), _VECTORS.setdefault(sources, {})
        name = f"vectors of {[n for n, own in enumerate(index.languages) if own == language]}"
        if name not in known:
            numbers = index.groups(sources)[language]
            [known[name]] = sources.kept(name, lambda: [self._embedded(sources, numbers)])
        return known[name]

    def _likeness(self, sources: Sources, text: str, shares: Vectors) -> Vectors:
        """From 0 to 1 for each passage; all 0 if everything is in the text's own language."""
        own, cosines = guess(text) or self.language, np.zeros(len(sources.passages), np.float32)
        if set(self.languages(sources)) == {own}:
            return cosines
        [sought] = self.embed([text])
        for language, numbers in self._index(sources).groups(sources).items():
            if language == own and len(numbers) > _MANY:
                best = numbers[np.argsort(-shares[numbers], kind="stable")[:_SHORTLIST]]
                cosines[best] = self._embedded(sources, best) @ sought
            else:
                cosines[numbers] = self._vectors(sources, language) @ sought
        return np.asarray(np.clip((cosines - _UNRELATED) / (_TRANSLATED - _UNRELATED), 0, 1))

    def _merits(self, sources: Sources, text: str) -> tuple[Vectors, Vectors, list[int]]:
        """What is shared, each passage's merit, and those with any, best first."""
        shared = self._shared(sources, text)
        shares = shared.sum(0)
        merits = np.round(shares + self._likeness(sources, text, shares), 4)
        return shared, merits, np.argsort(-merits, kind="stable")[:_SHORTLIST].tolist()

    def select(self, sources: Sources, claim: str, *, narrow: bool = True) -> Selection:
        """As ``selection.select``."""
        if selection := unranked(sources, _WHOLE, narrow=narrow):
            return selection
        passages = sources.passages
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
            if 0 <= j < len(passages) and passages[j].source == passages[i].source
        ]
        wide, room = [], _WIDE
        for i in dict.fromkeys(cover + others[:2] + beside + others):
            if sources.sizes[i] <= room or i in cover:
                wide.append(i)
                room -= sources.sizes[i]
        whole = all_within(sources, _WHOLE)
        views = Views(tuple(cover[:1]), tuple(cover), whole or tuple(wide))
        spare = tuple(i for i in others if i in views.wide)
        return Selection(views, tuple(cover), whole, spare, min(best, 1))

    def related(self, sources: Sources, text: str) -> list[int]:
        """The passages that bear on the text, likeliest first."""
        _, merits, ranked = self._merits(sources, text)
        return [i for i in ranked if merits[i] > 0]
