"""Lines of separated values as rows of cells, whether or not their quotes are in order."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from entails.documents.streams import ROW_LIMIT


def split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


class Rows:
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
            return (raw if len(raw) == self.width else split(self.ahead[0], self.separator)), 1
        taken = list(islice(self.ahead, reader.line_num))
        if len(taken) > 1 and len(cells) != self.width and len(raw) == self.width:
            return raw, 1
        if self.quotes_are_text and all(len(self.raw(line)) == self.width for line in taken):
            if len(taken) > 1 or not any('""' in cell for cell in raw):
                return raw, 1
        return cells, len(taken)

    def rows(self, number: int) -> Iterator[tuple[int, list[str]]]:
        while self.ahead or self.fetch() is not None:
            cells, size = self.row()
            yield number, cells
            number += size
            for _ in range(size):
                self.ahead.popleft()
