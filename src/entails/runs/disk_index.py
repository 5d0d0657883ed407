"""Large sources, read and indexed once for many runs.

A record's key is a hash of the content that it was made from and of the code that made it. Sources
are read and hashed on every run, so no record can be stale.
"""

import hashlib
import math
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from json import loads
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import InputError
from entails.documents.document import Document
from entails.documents.files import content_of, gathered, parse_noting_skips, read_document
from entails.documents.formats.parts import SkippedInputWarning
from entails.documents.rows import Saying
from entails.encoder.cache import cache_root
from entails.evidence.index import Sources, as_documents
from entails.evidence.passages import Passage
from entails.runs.shelf import USER, Record, Shelf, as_json
from entails.runs.version import exact_version

MEGABYTES = 1000
LEAST = 100_000
"""Fewer bytes of files, or characters of text, are quick to read and leave nothing on disk."""


@cache
def _code() -> bytes:
    """Our own, Python's, and that of every library: its folder is named with its version."""
    libraries = []
    for folder in sys.path:
        with suppress(OSError):
            libraries += sorted(x for x in os.listdir(folder) if x.endswith("-info"))
    return hashlib.sha256(as_json([exact_version(), sys.version, libraries])).digest()


def _key(parts: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256(_code())
    for part in parts:
        content = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(b"%d:" % len(content))
        digest.update(content)
    return digest.hexdigest()


class _Passages(Sequence[Passage]):
    """Each is decoded when it is first wanted, as a check wants few of them."""

    def __init__(self, content: NDArray[np.uint8], starts: NDArray[np.int64]) -> None:
        self._content, self._starts = content, starts
        self._decoded: list[Passage | None] = [None] * (len(starts) - 1)

    def __len__(self) -> int:
        return len(self._decoded)

    @overload
    def __getitem__(self, at: int) -> Passage: ...
    @overload
    def __getitem__(self, at: slice) -> list[Passage]: ...
    def __getitem__(self, at: int | slice) -> Passage | list[Passage]:
        if isinstance(at, slice):
            return [self[number] for number in range(len(self))[at]]
        if (passage := self._decoded[at]) is None:
            start, end = self._starts[at % len(self) :][:2]
            plain = Passage(*loads(self._content[start:end].tobytes()))
            said = plain.said and Saying(*plain.said)
            self._decoded[at] = passage = plain._replace(titles=tuple(plain.titles), said=said)
        return passage


class _KeptSources(Sources):
    def __init__(self, documents: Sequence[Document], shelf: Shelf) -> None:
        self._shelf, self._texts = shelf, _key(document.text for document in documents)
        super().__init__(documents)

    def _cut(self) -> tuple[Sequence[Passage], list[int]]:
        if record := self._shelf.get(key := _key([self._texts, "passages"])):
            return _Passages(*record[:2]), record[2].tolist()
        passages, sizes = super()._cut()
        encoded = [*map(as_json, passages)]
        content, starts = np.frombuffer(b"".join(encoded), "u1"), np.cumsum([0, *map(len, encoded)])
        self._shelf.put(key, [content, starts, np.array(sizes, np.int32)])
        return passages, sizes

    def kept(self, name: str, work: Callable[[], Sequence[Any]]) -> Record:
        if (record := self._shelf.get(key := _key([self._texts, name]))) is None:
            self._shelf.put(key, record := work())
        return record


def _limit() -> int:
    given = os.environ.get("ENTAILS_INDEX_MB") or MEGABYTES
    with suppress(ValueError):
        if 0 <= (size := float(given) * 1e6) < math.inf:
            return int(size)
    raise InputError(f"ENTAILS_INDEX_MB is a number of megabytes, or 0 for none; not '{given}'.")


class DiskIndex:
    """Keeps the text and the index of large sources in the user's cache folder.

    ``judge.check(answer, index.sources(index.read("docs")))`` gives the same verdict as
    ``judge.check(answer, read_sources("docs"))``, and much sooner from the second run on.
    """

    def __init__(self) -> None:
        self.folder = cache_root() / f"index-{USER}"
        self.limit = _limit()
        """In bytes."""
        self._shelf = Shelf(self.folder, self.limit)

    def _documents(self, files: list[str]) -> Iterator[Document]:
        regular = self.limit and "-" not in files and all(map(os.path.isfile, files))
        if not regular or sum(map(os.path.getsize, files)) < LEAST:
            yield from map(read_document, files)
            return
        for name in files:
            content = content_of(name)
            if record := self._shelf.get(key := _key(["document", name, content])):
                text, pages, lines, skipped = record
                document = Document(text, name, tuple(pages), tuple(lines))
            else:
                document, skipped = parse_noting_skips(content, name)
                places = document.page_starts, document.line_starts
                self._shelf.put(key, [document.text, *places, skipped])
            for message in skipped:
                warnings.warn(message, SkippedInputWarning, stacklevel=4)
            yield document

    def read(
        self, *paths: str | os.PathLike[str], leaving_out: Iterable[str] = ()
    ) -> list[Document]:
        """As ``read_sources``. A file that was parsed before is not parsed again."""
        return gathered(paths, leaving_out, self._documents)

    def sources(self, documents: str | Document | Sequence[str | Document]) -> Sources:
        """As ``Sources``. The same texts in the same order are not indexed again."""
        listed = as_documents(documents)
        texts = [document.text for document in listed]
        if self.limit and all(isinstance(x, str) for x in texts) and sum(map(len, texts)) >= LEAST:
            # A program that lives on may drop what these sources used, to make room for others.
            shelf, self._shelf = self._shelf, Shelf(self.folder, self.limit)
            return _KeptSources(listed, shelf)
        return Sources(listed)

    def size(self) -> int:
        """The bytes that it takes up."""
        return self._shelf.size()

    def clear(self) -> None:
        self._shelf.clear()
