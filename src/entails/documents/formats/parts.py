"""What every format is read into: runs of text and grids of cells, each with its place."""

import warnings
from dataclasses import dataclass, field
from typing import NamedTuple

BOLD_LINE = 6
"""The level of a heading that is only a short line in bold."""


class SkippedInputWarning(UserWarning):
    """Part of the sources could not be used."""


def warn(name: str, message: str) -> None:
    warnings.warn(f"{name}: {message}", SkippedInputWarning, stacklevel=2)


def some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10:,} more" if names[10:] else "")


class Piece(NamedTuple):
    text: str
    place: int
    """The line or page that it is on."""


@dataclass(slots=True)
class Text:
    """A paragraph. Its pieces are put together as they are, and may hold line breaks."""

    pieces: list[Piece]
    heading: int = 0
    item: int = 0
    """How deep in a list it is, from 1."""
    verbatim: bool = False
    """Whether it is laid out already, as plain text or Markdown."""

    @classmethod
    def of(cls, text: str, place: int, heading: int = 0, item: int = 0) -> "Text":
        return cls([Piece(text, place)], heading, item)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Cell(NamedTuple):
    text: str
    across: int = 1
    down: int = 1
    heads: bool = False
    """Whether the file marks it as a header."""


class Row(NamedTuple):
    cells: list[Cell]
    """Without those that another cell spans."""
    place: int


@dataclass(slots=True)
class Sheet:
    """A grid of cells, which may hold titles, notes and several tables."""

    rows: list[Row] = field(default_factory=list)
    headed: bool = False
    """Whether the format has a header by custom."""


Part = Text | Sheet


def is_title(text: str) -> bool:
    text = text.strip()
    return 0 < len(text) <= 80 and not text.endswith((".", "!", ",", ";"))


def flattened(parts: list[Part]) -> str:
    """The parts on one line, to stand in a cell."""
    lines = [
        ": ".join(filter(None, (cell.text.strip() for cell in row.cells)))
        for part in parts
        for row in (part.rows if isinstance(part, Sheet) else [Row([Cell(part.text)], 0)])
    ]
    *first, last = [line for line in lines if line] or [""]
    return " ".join([*(x if x[-1] in ".,:;!?" else f"{x};" for x in first), last])
