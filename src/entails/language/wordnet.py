"""WordNet 3.0 from a compact index: lemmas, relations, and path and Lin similarity."""

import math
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from entails.core.resources import DATA

NOUN, VERB, ADJECTIVE, ADVERB = "nvar"

Ancestry = dict[int, tuple[int, float]]
"""For each synset at or above a word's senses: the fewest steps up to it, and the least
information content of a sense below it. Both measures' best sense pair follows from these."""

_ENDINGS = {
    NOUN: "s: ses:s ves:f xes:x zes:z ches:ch shes:sh men:man ies:y",
    VERB: "s: ies:y es:e es: ed:e ed: ing:e ing:",
    ADJECTIVE: "er: est: er:e est:e",
    ADVERB: "",
}
_RULES = {pos: [rule.split(":") for rule in rules.split()] for pos, rules in _ENDINGS.items()}
_ANY_ENDING = {pos: tuple(end for end, _ in rules) for pos, rules in _RULES.items()}
_VERB_ROOT = -1
"""Verbs have many hierarchies. For paths they hang from one imagined root, as in NLTK."""


class _Ragged:
    def __init__(self, arrays: dict[str, Any], name: str) -> None:
        # A memoryview is several times quicker than an array to take a few items from.
        starts = np.concatenate([[0], np.cumsum(arrays[f"{name}_sizes"], dtype=np.int64)])
        self._values, self._starts = memoryview(arrays[name]), starts.data

    def __getitem__(self, row: int) -> list[int]:
        return self._values[self._starts[row] : self._starts[row + 1]].tolist()


class WordNet:
    """Single words only, in lower case. Get the one instance from ``wordnet()``."""

    def __init__(self) -> None:
        with np.load(DATA / "wordnet.npz") as archive:
            self._arrays = arrays = dict(archive)
        self._rows = {
            pos: {lemma: row for row, lemma in enumerate(self._lines(f"{pos}_lemmas"))}
            for pos in _RULES
        }
        self._irregular = {pos: self._table(f"{pos}_irregular") for pos in _RULES}
        self._senses = {pos: _Ragged(arrays, f"{pos}_senses") for pos in _RULES}
        self._parents = _Ragged(arrays, "parents")
        self.lemma = lru_cache(1 << 16)(self._lemma)
        self.stem = lru_cache(1 << 17)(self._stem)
        self.ancestry = lru_cache(1 << 14)(self._ancestry)
        self._steps_up = lru_cache(1 << 15)(self._climb)

    def _lines(self, name: str) -> list[str]:
        return bytes(self._arrays[name]).decode().split("\n")

    def _table(self, name: str) -> dict[str, str]:
        return dict(line.split(" ", 1) for line in self._lines(name))

    @cached_property
    def _antonyms(self) -> dict[str, str]:
        return self._table("antonyms")

    @cached_property
    def _derived(self) -> dict[str, str]:
        return self._table("derived")

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self._lines("names"))

    def antonyms(self, lemma: str) -> list[str]:
        return self._antonyms.get(lemma, "").split()

    def derived(self, lemma: str) -> list[str]:
        """Words of the same root in other parts of speech: "invent" and "inventor"."""
        return self._derived.get(lemma, "").split()

    def is_common_word(self, lemma: str) -> bool:
        """Whether WordNet has the word other than as a name."""
        return lemma not in self._names and any(lemma in rows for rows in self._rows.values())

    def senses(self, lemma: str, pos: str) -> list[int]:
        """The lemma's synsets, commonest first."""
        row = self._rows[pos].get(lemma)
        return [] if row is None else self._senses[pos][row]

    def uses(self, lemma: str, pos: str) -> int:
        """How often the lemma occurs in WordNet's sense-tagged texts."""
        row = self._rows[pos].get(lemma)
        return 0 if row is None else int(self._arrays[f"{pos}_uses"][row])

    def _lemma(self, word: str, pos: str, inflected: bool = False) -> str | None:
        """The word's dictionary form, or None if WordNet lacks it as this part of speech."""
        rows = self._rows[pos]
        if word in rows and not inflected:
            return word
        if irregular := self._irregular[pos].get(word):
            forms = irregular.split()
        elif word.endswith("ss") or not word.endswith(_ANY_ENDING[pos]):
            forms = []
        else:
            forms = [word[: -len(end)] + new for end, new in _RULES[pos] if word.endswith(end)]
        known = [form for form in forms if form in rows]
        if len(known) > 1:
            return max(known, key=lambda form: self.uses(form, pos))
        return known[0] if known else word if word in rows else None

    def _stem(self, word: str) -> str:
        """One form for all inflections of a word, when its part of speech is unknown."""
        if len(word) < 3:
            return word
        verb = self._lemma(word, VERB, True)
        if verb and verb != word:
            return verb
        noun = self._lemma(word, NOUN, True) or word
        return (noun.endswith("ing") and self._lemma(noun, VERB, True)) or noun

    def _climb(self, synset: int) -> dict[int, int]:
        steps: dict[int, int] = {}
        level, height = {synset}, 0
        while level:
            steps.update(dict.fromkeys(level, height))
            level = {p for s in level for p in self._parents[s] if p not in steps}
            height += 1
        return steps

    def hypernyms(self, synset: int) -> dict[int, int]:
        """The synset and all above it, each with the steps up to it."""
        return self._steps_up(synset)

    def just_above(self, synsets: list[int], reach: int) -> list[int]:
        """The hypernyms within ``reach`` steps of the synsets."""
        found = []
        for _ in range(reach):
            synsets = [parent for synset in synsets for parent in self._parents[synset]]
            found += synsets
        return found

    def counts(self, synset: int, pos: str) -> tuple[int, int]:
        """Smoothed uses of the synset and all below it, and of the whole part of speech."""
        return int(self._arrays["counts"][synset]), int(self._arrays["totals"][int(pos == VERB)])

    @cached_property
    def _log_counts(self) -> list[float]:
        values: list[float] = np.log(self._arrays["counts"].astype(np.float64)).tolist()
        return values

    def _log_total(self, pos: str) -> float:
        return float(np.log(np.float64(self._arrays["totals"][int(pos == VERB)])))

    def _ancestry(self, lemma: str, pos: str) -> Ancestry:
        merged: Ancestry = {}
        for sense in self.senses(lemma, pos):
            content = self._log_total(pos) - self._log_counts[sense]
            steps = self._steps_up(sense)
            if pos == VERB:
                steps = steps | {_VERB_ROOT: max(steps.values()) + 1}
            for synset, height in steps.items():
                known = merged.get(synset, (height, content))
                merged[synset] = (min(height, known[0]), min(content, known[1]))
        return merged

    def similarity(self, lemma: str, others: Iterable[str], pos: str) -> tuple[float, float]:
        """The best Lin and the best path similarity to any of ``others``, over all senses."""
        mine = self.ancestry(lemma, pos)
        log_total, log_counts = self._log_total(pos), self._log_counts
        lin, distance = 0.0, math.inf
        for other in others:
            theirs = self.ancestry(other, pos)
            for synset in mine.keys() & theirs.keys():
                (up, content), (down, other_content) = mine[synset], theirs[synset]
                if up + down < distance:
                    distance = up + down
                if synset != _VERB_ROOT:
                    shared = 2 * (log_total - log_counts[synset])
                    if shared > lin * (content + other_content):
                        lin = shared / (content + other_content)
        return lin, 1 / (distance + 1)


@cache
def wordnet() -> WordNet:
    return WordNet()
