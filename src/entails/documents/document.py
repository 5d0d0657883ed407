"""A source's text, with the way back to its file's pages and lines."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from entails.core.labels import Label
from entails.core.verdict import Evidence


def line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]


@dataclass(frozen=True)
class Document:
    """A source's text, with where it came from. Evidence offsets slice ``text``."""

    text: str
    file: str | None = None
    page_starts: tuple[int, ...] = ()
    """The offset of each page, for a source that has pages."""
    line_starts: tuple[int, ...] = ()
    """The offset of each of the file's lines, where ``text`` was extracted from markup."""
    listed: bool = True
    """Whether a citation can mean it by its place among the sources; not so in a folder."""

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return self.line_starts or line_starts(self.text)

    def evidence(self, source: int, start: int, end: int, stance: Label | None = None) -> Evidence:
        page = bisect_right(self.page_starts, start) or None
        line = (bisect_right(self._line_starts, start) or None) if self.file and not page else None
        return Evidence(source, start, end, self.text[start:end], self.file, line, page, stance)
