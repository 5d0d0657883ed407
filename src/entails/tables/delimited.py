"""CSV and TSV, with any usual separator, and the rows of any table under its header."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from entails.core.errors import InputError
from entails.core.labels import label_named
from entails.documents.streams import ROW_LIMIT
from entails.tables.columns import Layout, Record

HEADER_SEARCH = 50
"""The header may have this many rows above it."""

Row = tuple[int, Sequence[Any]]


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _distinct(header: Sequence[Any]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = f"column {number}" if is_blank(cell) else str(cell).strip()
        while name in names:
            name += "_"
        names.append(name)
    return names


def under_header(header: Sequence[Any], rows: Iterable[Row], place: str) -> Iterator[Record]:
    names = _distinct(header)
    unnamed = [name for name, cell in zip(names, header, strict=True) if is_blank(cell)]
    for number, cells in rows:
        # Blank rows, a repeated header and the end of a Markdown fence hold no pair.
        if all(map(is_blank, cells)) or list(cells) in (list(header), ["```"]):
            continue
        row = dict(zip(names, chain(cells, [None] * len(names)), strict=False))
        for name in unnamed:
            if is_blank(row[name]):
                del row[name]
        error = None
        if not all(map(is_blank, cells[len(names) :])):
            row["extra cells"] = list(cells[len(names) :])
            error = (
                f"the row has {len(cells)} cells, and the header has {len(names)}. "
                "Put quotes around any cell that holds the separator."
            )
        yield Record(f"{place} {number}", row, error)


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


class _Rows:
    """Reads each row with quoting if that gives a proper row, and as it stands if not.

    So a stray quote, of which GLUE's files have many, never swallows the rows after it.
    """

    def __init__(
        self, lines: Iterator[str], separator: str, width: int, quoted_header: bool
    ) -> None:
        self.lines, self.separator, self.width = lines, separator, width
        self.quotes_are_text = separator == "\t" and not quoted_header
        self.ahead: deque[str] = deque()

    def peek(self) -> Iterator[str]:
        size = 0
        for line in chain(list(self.ahead), iter(self.fetch, None)):
            if (size := size + len(line)) > ROW_LIMIT:
                return
            yield line

    def fetch(self) -> str | None:
        if (line := next(self.lines, None)) is not None:
            self.ahead.append(line)
        return line

    def raw(self, line: str) -> list[str]:
        cells = line.rstrip("\r\n").split(self.separator)
        return cells if self.separator == "\t" else [cell.lstrip(" ") for cell in cells]

    def row(self) -> tuple[list[str], int]:
        """The next row's cells, and how many lines it takes."""
        raw = self.raw(self.ahead[0])
        if '"' not in self.ahead[0]:
            return raw, 1
        reader = csv.reader(
            self.peek(),
            delimiter=self.separator,
            strict=True,
            skipinitialspace=self.separator != "\t",
        )
        try:
            cells = next(reader)
        except (csv.Error, StopIteration):
            return (raw if len(raw) == self.width else _split(self.ahead[0], self.separator)), 1
        taken = list(islice(self.ahead, reader.line_num))
        if len(taken) > 1 and len(cells) != self.width and len(raw) == self.width:
            return raw, 1
        if self.quotes_are_text and all(len(self.raw(line)) == self.width for line in taken):
            if len(taken) > 1 or not any('""' in cell for cell in raw):
                return raw, 1
        return cells, len(taken)

    def rows(self, number: int) -> Iterator[Row]:
        while self.ahead or self.fetch() is not None:
            cells, size = self.row()
            yield number, cells
            number += size
            for _ in range(size):
                self.ahead.popleft()


def records(lines: Iterator[str], name: str, layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))
    seen: list[list[str]] = [[]]
    for number, line in enumerate(islice(lines, HEADER_SEARCH), 1):
        for separator in "\t,;|":
            header = _split(line, separator)
            seen.append(header)
            bare = line.rstrip("\r\n").split(separator)
            if layout.is_header(header):
                rows = _Rows(lines, separator, len(header), line.startswith('"')).rows(number + 1)
            elif separator == "\t" and len(bare) == 3 and label_named(bare[2]) and " " in bare[0]:
                header = ["premise", "hypothesis", "label"]  # SciTail has no header.
                rows = _Rows(chain([line], lines), separator, 3, False).rows(number)
            else:
                continue
            yield from under_header(header, rows, f"{name}, line")
            return
    raise InputError(f"{name}: {layout.missing(max(seen[:9], key=len))}")
