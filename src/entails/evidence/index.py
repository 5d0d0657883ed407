"""Sources, indexed once: for each word, the passages that hold it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Label
from entails.core.verdict import Evidence
from entails.documents.document import Document
from entails.evidence.passages import Passage, passages
from entails.evidence.postings import Postings, postings
from entails.language.detect import prevailing
from entails.language.matching import Vocabulary, within
from entails.language.readable import require_text
from entails.language.terms import term, words
from entails.language.writing import size_in_words

_WEAKEST_MATCH = 0.15
_SAMPLES, _SAMPLE = 24, 300  # So many stretches of so many characters tell a source's language.


def as_documents(sources: Any) -> list[Document]:
    if isinstance(sources, str | bytes | dict) or not hasattr(sources, "__iter__"):
        sources = [sources]
    return [s if isinstance(s, Document) else Document(s) for s in sources]


class Sources:
    """Any number of sources. Pass the same object to ``check`` again to index them only once."""

    def __init__(self, sources: str | Document | Sequence[str | Document]) -> None:
        self.documents = as_documents(sources)
        self.passages, self.sizes = self._cut()
        self._subsets: dict[tuple[int, ...], Sources] = {}

    def _cut(self) -> tuple[Sequence[Passage], list[int]]:
        """The passages, and the length of each in words."""
        found: list[Passage] = []
        for number, document in enumerate(self.documents):
            require_text(document.text, self.name(number))
            nothing = Passage(number, 0, len(document.text), "(no text)", 0, 0)
            found += list(passages(number, document.text)) or [nothing]
        return found, [size_in_words(passage.text) for passage in found]

    def kept(self, name: str, work: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        """Arrays and JSON values that follow from the texts and the name alone, so that an index
        on disk may have them already."""
        return work()

    def name(self, number: int) -> str:
        """Of a source, to open a message."""
        alone = len(self.documents) == 1
        return self.documents[number].file or ("The text" if alone else f"Source {number + 1}")

    @cached_property
    def languages(self) -> list[str | None]:
        """Each source's, from samples spread over it; None where they do not tell."""
        return list(self.kept("languages", self._sampled_languages))

    def _sampled_languages(self) -> list[str | None]:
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
    def _postings(self) -> tuple[Vocabulary, Postings]:
        texts = (words(passage.text) for passage in self.passages)
        held = Postings(*self.kept("postings", lambda: postings(texts, term)))
        vocabulary = Vocabulary(held.keys)
        vocabulary.senses = self.kept("senses", lambda: vocabulary.senses)
        return vocabulary, held

    def coverage(self, stems: Sequence[str]) -> NDArray[np.float32]:
        """From 0 to 1: how well each passage (column) covers each stem (row)."""
        vocabulary, held = self._postings
        result = np.zeros((len(stems), len(self.passages)), np.float32)
        strengths = vocabulary.matches(stems)
        rows, columns = np.nonzero(strengths >= _WEAKEST_MATCH)
        places, owners = within(held.starts[columns + 1], held.starts[columns + 2])
        cells = rows[owners] * len(self.passages) + held.holders[places]
        np.maximum.at(result.reshape(-1), cells, strengths[rows, columns][owners])
        return result

    def evidence(self, passage: int, stance: Label | None = None) -> Evidence:
        source, start, end, *_ = self.passages[passage]
        return self.documents[source].evidence(source, start, end, stance)
