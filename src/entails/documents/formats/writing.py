"""Parts written out as Markdown, which is then read like any other source."""

import re
from collections.abc import Iterable

from entails.documents.formats.parts import Part, Piece, Sheet, Text, some, warn
from entails.documents.formats.sheets import Table, tables
from entails.documents.inline import plain, tidy

_ESCAPES = {ord(mark): f"\\{mark}" for mark in "\\*_`~[]&"} | {ord("<"): "&lt;"}
_BARS = str.maketrans({"|": "\\|", "│": "\\|"})
_OPENS_BLOCK = re.compile(r"(?m)^(?=#+\s|>|-+ *\d+%?$)")
_DEEPEST = 10


def _is_marked_up(text: str) -> bool:
    """Whether text that is meant as it stands would be taken for Markdown."""
    return plain(text) != tidy(text)


def _literal(text: str) -> str:
    return text.translate(_ESCAPES) if _is_marked_up(text) else text


class _Writer:
    def __init__(self) -> None:
        self.written: list[str] = []
        self.size = 0
        self.places: list[tuple[int, int]] = []
        self.depth = 0

    def write(self, text: str, place: int | None = None) -> None:
        if place is not None:
            self.places.append((self.size, place))
        self.written.append(text)
        self.size += len(text)

    def text(self, part: Text) -> None:
        whole = part.text
        if not whole.strip():
            return
        depth = 0 if part.heading else min(part.item, self.depth + 1, _DEEPEST)
        marker = "  " * (depth - 1) + "- " if depth else "#" * min(part.heading, 6) + " "
        if self.size:
            self.write("\n" if depth and self.depth else "\n\n")
        self.write(marker if marker.strip() else "", part.pieces[0].place)
        self.depth, opens = depth, True
        escaped = not part.verbatim and _is_marked_up(whole)
        for text, place in part.pieces:
            if not part.verbatim:
                text = text.translate(_ESCAPES) if escaped else text
                text = _OPENS_BLOCK.sub(r"\\", text) if opens or "\n" in text else text
                text = text.replace("\n", " " if part.heading else "\n" + "  " * depth)
                opens = text.rstrip(" ").endswith("\n")
            self.write(text, place)

    def row(self, cells: list[str], place: int) -> None:
        self.write(
            "| " + " | ".join(_literal(cell).translate(_BARS) for cell in cells) + " |", place
        )

    def table(self, table: Table) -> None:
        self.write("\n\n" if self.size else "")
        self.row(table.header.cells, table.header.place)
        self.write("\n|" + "---|" * len(table.header.cells))
        for line in table.rows:
            self.write("\n")
            self.row(line.cells, line.place)
        self.depth = 0


def as_markdown(parts: Iterable[Part], name: str) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each offset in it at which a new place begins, with that place."""
    writer, shifted = _Writer(), []
    for part in parts:
        for each in tables(part, name) if isinstance(part, Sheet) else [part]:
            if isinstance(each, Text):
                writer.text(each)
                continue
            writer.table(each)
            width = len(each.header.cells)
            shifted += [str(line.place) for line in each.rows if len(line.cells) > width]
    if shifted:
        warn(
            name,
            f"line {some(shifted)} has more cells than the header, and is read without the "
            "columns' names. Put quotes around any cell that holds the separator.",
        )
    return "".join(writer.written), writer.places


def verbatim(text: str, place: int) -> Text:
    return Text([Piece(text.strip("\r\n"), place)], verbatim=True)
