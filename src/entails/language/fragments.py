"""Words of any language as overlapping fragments, which match across inflections and compounds
with no dictionary."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from entails.language.terms import term
from entails.language.writing import HANGUL, IDEOGRAPHS, JOINED, RUN_ON

_WORD = re.compile(
    rf"\d+(?:[.,]\d+)*|(?P<ideographs>[{IDEOGRAPHS}]+)|(?P<run_on>[{RUN_ON}]+)"
    rf"|(?:[^\W\d_{IDEOGRAPHS}{RUN_ON}]|[{JOINED}])+"
)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0640\u200c\u200d]")
_GRAMMAR = re.compile("[\u3041-\u309f]+")  # Japanese endings and particles.
_SYLLABLES = re.compile(f"[{HANGUL}]")


class Word(NamedTuple):
    start: int
    end: int
    fragments: tuple[str, ...]
    weight: float
    """From 0 to 1: how much it tells, by its length. Short words are taken for grammar."""


@lru_cache(1 << 16)
def _cut(word: str) -> tuple[tuple[str, ...], float]:
    if word[0].isdigit():
        return (str(term(word)),), min(0.4 + 0.15 * len(word), 1)
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word.casefold()))
    bare = unicodedata.normalize("NFC", bare)
    # Scripts that leave vowels out, or write syllables, say as much in fewer letters.
    size = 2 if _SYLLABLES.match(bare) else 4 if bare < "\u0590" else 3
    weight = min(len(bare) / size / 2.5, 1) if len(bare) >= size else 0
    if len(bare) > 1 and word.isupper():
        weight = max(weight, 0.5)
    bare = bare if size == 2 else f" {bare}"
    return tuple(bare[at : at + size] for at in range(max(len(bare) - size + 1, 1))), weight


def fragmented(text: str) -> Iterator[Word]:
    """Where no space shows the words, every few adjacent characters stand for one."""
    for match in _WORD.finditer(text):
        start, end = match.span()
        if not match.lastgroup:
            yield Word(start, end, *_cut(match[0]))
            continue
        size = 2 if match.lastgroup == "ideographs" else 4
        for at in range(start, max(end - size, start) + 1):
            fragment = text[at : min(at + size, end)]
            yield Word(at, at + len(fragment), (fragment,), 0 if _GRAMMAR.search(fragment) else 0.6)


def fragments(text: str) -> set[str]:
    return {fragment for word in fragmented(text) for fragment in word.fragments}
