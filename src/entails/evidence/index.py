"""Sources, indexed once: for each word, the passages that hold it."""

from array import array
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Label
from entails.core.verdict import Evidence
from entails.documents.document import Document
from entails.evidence.passages import Passage, passages
from entails.language.detect import prevailing
from entails.language.matching import Vocabulary
from entails.language.readable import require_text
from entails.language.terms import term, words
from entails.language.writing import size_in_words

_WEAKEST_MATCH = 0.15
_SAMPLES, _SAMPLE = 24, 300  # So many stretches of so many characters tell a source's language.


class Sources:
    """Any number of sources. Pass the same object to ``check`` again to index them only once."""

    def __init__(self, sources: str | Document | Sequence[str | Document]) -> None:
        if (
            isinstance(sources, bytes | dict)
            or not hasattr(sources, "__iter__")
            or isinstance(sources, str)
        ):
            sources = [sources]  # type: ignore[list-item]
        self.documents = [s if isinstance(s, Document) else Document(s) for s in sources]
        self.passages: list[Passage] = []
        for number, document in enumerate(self.documents):
            require_text(document.text, self.name(number))
            nothing = Passage(number, 0, len(document.text), "(no text)", 0, 0)
            self.passages += list(passages(number, document.text)) or [nothing]
        self.sizes = [size_in_words(passage.text) for passage in self.passages]
        """Each passage's length in words."""
        self._subsets: dict[tuple[int, ...], Sources] = {}

    def name(self, number: int) -> str:
        """Of a source, to open a message."""
        alone = len(self.documents) == 1
        return self.documents[number].file or ("The text" if alone else f"Source {number + 1}")

    @cached_property
    def languages(self) -> list[str | None]:
        """Each source's, from samples spread over it; None where they do not tell."""
        samples: list[list[str]] = [[] for _ in self.documents]
        due = [0] * len(samples)
        for source, start, _, reading, *_ in self.passages:
            if start >= due[source]:
                text = self.documents[source].text
                # Tables and records are put into English words, so they are sampled as written.
                written = text[start : start + _SAMPLE]
                samples[source].append(reading[:_SAMPLE] if "\\u" in written else written)
                due[source] = start + max(_SAMPLE, len(text) // _SAMPLES)
        return [*map(prevailing, samples)]

    def only(self, numbers: tuple[int, ...]) -> "Sources":
        """An index of some of the sources. The last few are kept."""
        if (subset := self._subsets.get(numbers)) is None:
            subset = Sources([self.documents[number] for number in numbers])
            self._subsets = dict([*self._subsets.items()][-15:]) | {numbers: subset}
        return subset

    @cached_property
    def _postings(self) -> tuple[Vocabulary, NDArray[np.int32], NDArray[np.int64]]:
        rows: dict[str | None, int] = {None: 0}
        by_word: dict[str, int] = {}
        found, counts = array("i"), []
        for passage in self.passages:
            distinct = dict.fromkeys(words(passage.text))
            for word in distinct:
                if word not in by_word:
                    by_word[word] = rows.setdefault(term(word), len(rows))
            found.extend(map(by_word.__getitem__, distinct))
            counts.append(len(distinct))
        stems = np.asarray(found, np.int32)
        holders = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        ends = np.cumsum(np.bincount(stems, minlength=len(rows)))
        vocabulary = Vocabulary([stem for stem in rows if stem is not None])
        return vocabulary, holders[np.argsort(stems, kind="stable")], ends

    def coverage(self, stems: Sequence[str]) -> NDArray[np.float32]:
        """From 0 to 1: how well each passage (column) covers each stem (row)."""
        vocabulary, holders, ends = self._postings
        result = np.zeros((len(stems), len(self.passages)), np.float32)
        for row, strengths in zip(result, vocabulary.matches(stems), strict=True):
            matching = np.flatnonzero(strengths >= _WEAKEST_MATCH)
            for word in matching[np.argsort(strengths[matching], kind="stable")]:
                row[holders[ends[word] : ends[word + 1]]] = strengths[word]
        return result

    @cached_property
    def source_of(self) -> NDArray[np.int64]:
        return np.array([passage.source for passage in self.passages], np.int64)

    def evidence(self, passage: int, stance: Label | None = None) -> Evidence:
        source, start, end, *_ = self.passages[passage]
        return self.documents[source].evidence(source, start, end, stance)
