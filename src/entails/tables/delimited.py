"""CSV and TSV, with any usual separator, and the rows of any table under its header."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from entails.core.errors import InputError
from entails.core.labels import label_named
from entails.documents.quoting import Rows, split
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


def records(lines: Iterator[str], name: str, layout: Layout) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_LIMIT))
    seen: list[list[str]] = [[]]
    for number, line in enumerate(islice(lines, HEADER_SEARCH), 1):
        for separator in "\t,;|":
            header = split(line, separator)
            seen.append(header)
            bare = line.rstrip("\r\n").split(separator)
            if layout.is_header(header):
                rows = Rows(lines, separator, len(header), line.startswith('"')).rows(number + 1)
            elif separator == "\t" and len(bare) == 3 and label_named(bare[2]) and " " in bare[0]:
                header = ["premise", "hypothesis", "label"]  # SciTail has no header.
                rows = Rows(chain([line], lines), separator, 3, False).rows(number)
            else:
                continue
            yield from under_header(header, rows, f"{name}, line")
            return
    raise InputError(f"{name}: {layout.missing(max(seen[:9], key=len))}")
