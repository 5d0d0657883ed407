"""Word alignment: for each content word of a claim, the word of a text that stands for it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel

from entails.language.matching import broader_senses, common_senses
from entails.language.tagger import Word, tag
from entails.language.terms import term
from entails.language.vectors import vectors
from entails.language.wordnet import wordnet

_DERIVED, _SYNONYM, _NARROWER = 0.9, 0.8, 0.7
_RESPELLED_NAME, _RESPELLED, _INITIALS = 0.85, 0.6, 0.8
_NEIGHBOUR, _NEAR, _CLOSE = 0.69, 0.3, 0.85
"""The most that a neighbour by vector counts, and the cosines between which it gets there."""
_LINKED = 0.4
"""A weaker match counts towards coverage, but is too unsure to have a place."""
_KINDS = {"VB": "verb", "JJ": "modifier", "RB": "modifier", "CD": "number"}


class Token(NamedTuple):
    """A content word. ``at`` is its index among all the tagged words."""

    at: int
    stem: str
    kind: str


class Side(NamedTuple):
    words: Sequence[Word]
    tokens: list[Token]


class Alignment(NamedTuple):
    text: Side
    claim: Side
    strengths: list[float]
    """For each token of the claim: 1 for the same word, 0 for no match, between for a kindred."""
    places: dict[int, int]
    """From tokens of the claim to tokens of the text, in the claim's order."""

    def unsure(self, number: int) -> bool:
        """Whether nothing better than a vector or a like spelling matches a token of the claim."""
        return self.strengths[number] < _NARROWER


@lru_cache(1 << 16)
def _stem_and_kind(word: str, tag: str) -> tuple[str, str] | None:
    if not word[0].isalnum() or word.lower() in ("n't", "n’t"):
        return None
    stem = term(word.lower().replace(".", "") if word[0].isalpha() else word.lower())
    kind = "name" if tag.startswith("NNP") else _KINDS.get(tag[:2], "noun")
    return (stem, kind) if stem else None


def _side(text: str) -> Side:
    words = tag(text)
    tokens = [
        Token(at, *found)
        for at, (word, _, word_tag, _) in enumerate(words)
        if (found := _stem_and_kind(word, word_tag))
    ]
    # "It was not so" has only function words, so they have to do.
    return Side(words, tokens or [Token(at, w.lemma, "noun") for at, w in enumerate(words)])


@lru_cache(1 << 16)
def _family(stem: str) -> tuple[str, ...]:
    return stem, *map(wordnet().stem, wordnet().derived(stem))


@lru_cache(1 << 16)
def _covered(stem: str) -> tuple[str | int, ...]:
    """All the roots and synsets that a word of the text can stand for."""
    return *_family(stem), *common_senses(stem), *broader_senses(stem)


def _kinship(wanted: str, offered: str) -> float:
    if set(_family(wanted)).intersection(_family(offered)):
        return _DERIVED
    return _NARROWER if set(common_senses(wanted)).isdisjoint(common_senses(offered)) else _SYNONYM


def _stand_in(
    token: Token, offered: Sequence[str], cosines: Sequence[float], taken: set[str]
) -> tuple[float, str]:
    """The best match for a word that the text lacks. One that the claim also uses counts half."""
    stem = token.stem
    options = [
        (_NEIGHBOUR * min((cosine - _NEAR) / (_CLOSE - _NEAR), 1), other)
        for other, cosine in zip(offered, cosines, strict=True)
        if cosine > _NEAR
    ]
    unrelated = frozenset([*_family(stem), *common_senses(stem)]).isdisjoint
    options += [
        (_kinship(stem, other), other) for other in offered if not unrelated(_covered(other))
    ]
    if len(stem) > 3:
        alike = process.extract(stem, offered, scorer=Indel.normalized_similarity, score_cutoff=0.8)
        spellings = [other for other, _, _ in alike]
        spellings += [other for other in offered if len(stem) > 4 and other.startswith(stem[:5])]
        strength = _RESPELLED_NAME if token.kind == "name" else _RESPELLED
        options += [(strength, other) for other in spellings]
    opposites = set(map(wordnet().stem, wordnet().antonyms(stem)))
    return max(
        ((s / (1 + (other in taken)), other) for s, other in options if other not in opposites),
        default=(0.0, ""),
    )


def _abbreviated(short: Side, long: Side) -> dict[int, range]:
    """Each token of one side that is the initials of adjacent names on the other, with those."""
    acronyms = {
        number: word.replace(".", "").lower()
        for number, token in enumerate(short.tokens)
        if 1 < len(word := short.words[token.at].text) < 12 and word.isupper()
    }
    if not acronyms:
        return {}
    firsts = (long.words[token.at].text[0] for token in long.tokens)
    initials = "".join(first.lower()[0] if first.isupper() else " " for first in firsts)
    return {
        number: range(start, start + len(letters))
        for number, letters in acronyms.items()
        if len(letters) > 1 and (start := initials.find(letters)) >= 0
    }


class _Path(NamedTuple):
    cost: float
    place: int
    before: "_Path | None"


def _closest_together(options: Sequence[Sequence[int]]) -> list[int]:
    """One place from each sorted list, so that the jumps between them are few, short and forward.

    This is Viterbi's search. A place follows one of the four nearest only, to keep it linear.
    """
    if not options:
        return []
    paths = [_Path(0, place, None) for place in options[0]]
    for earlier, places in pairwise(options):
        longer = []
        for place in places:
            middle = bisect_left(earlier, place)
            steps = (
                _Path(path.cost + math.log(abs(place - path.place - 0.6) + 0.6), place, path)
                for path in paths[max(middle - 2, 0) : middle + 2]
            )
            longer.append(min(steps, key=lambda path: path.cost))
        paths = longer
    chosen = []
    last: _Path | None = min(paths, key=lambda path: path.cost)
    while last:
        chosen.append(last.place)
        last = last.before
    return chosen[::-1]


def align(text: str, claim: str) -> Alignment:
    """Words match by stem, by WordNet, by vector, by spelling or as initials. Where the text has
    a word more than once, the match is the one that keeps the claim's words closest together."""
    offered, wanted = _side(text), _side(claim)
    places: dict[str, list[int]] = {}
    for number, token in enumerate(offered.tokens):
        places.setdefault(token.stem, []).append(number)
    matches = [(1.0, places.get(token.stem, [])) for token in wanted.tokens]
    if lacking := [number for number, (_, found) in enumerate(matches) if not found]:
        stems, taken = list(places), {token.stem for token in wanted.tokens}
        spelled = {n: list(span[:1]) for n, span in _abbreviated(wanted, offered).items()}
        spelled |= {n: [at] for at, span in _abbreviated(offered, wanted).items() for n in span}
        own = vectors().of([wanted.tokens[number].stem for number in lacking])
        for number, cosines in zip(lacking, (own @ vectors().of(stems).T).round(4), strict=True):
            token = wanted.tokens[number]
            if token.kind == "number":
                matches[number] = (0.0, [])
            elif number in spelled:
                matches[number] = (_INITIALS, spelled[number])
            else:
                strength, stem = _stand_in(token, stems, cosines.tolist(), taken)
                matches[number] = (strength, places[stem] if strength >= _LINKED else [])
    linked = {number: found for number, (_, found) in enumerate(matches) if found}
    chosen = dict(zip(linked, _closest_together(list(linked.values())), strict=True))
    return Alignment(offered, wanted, [strength for strength, _ in matches], chosen)
