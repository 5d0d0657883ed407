"""An xlsx workbook, with each value as its cell shows it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from entails.core.errors import InputError
from entails.documents.formats.number_formats import shown
from entails.documents.formats.parts import Cell, Part, Row, Sheet, Text, some, warn
from entails.documents.formats.sheets import MOST_SPANNED

MOST_CELLS = 5_000_000
"""Cells in one sheet, counting the blank ones to the left of others."""


@dataclass
class _Layout:
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)
    uncalculated: list[str] = field(default_factory=list)


def _layout(sheet: Any) -> _Layout:
    """What openpyxl tells only if it holds the whole workbook in memory."""
    from openpyxl.utils import range_boundaries
    from openpyxl.xml.functions import iterparse

    layout, row = _Layout(), 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            tag, hidden = element.tag.rpartition("}")[2], element.get("hidden") in ("1", "true")
            if tag == "row":
                row = int(element.get("r", row + 1))
                layout.hidden_rows.update([row] * hidden)
                element.clear()
            elif tag == "col" and hidden:
                last = min(int(element.get("max")), 16384)
                layout.hidden_columns.update(range(int(element.get("min")), last + 1))
            elif tag == "mergeCell":
                layout.merged.append(range_boundaries(element.get("ref")))
            elif tag == "c" and element.find("{*}f") is not None:
                if not element.findtext("{*}v") and element.get("t") != "str":
                    layout.uncalculated.append(element.get("r", "?"))
    return layout


def _too_large(name: str, limit: int, what: str) -> InputError:
    return InputError(f"{name} has more than the limit of {limit:,} {what}. Split it.")


def _values(sheet: Any, name: str) -> dict[int, dict[int, str]]:
    values: dict[int, dict[int, str]] = {}
    count = 0
    sheet.reset_dimensions()  # Some programs write wrong ones.
    for cells in sheet.iter_rows():
        if (count := count + max(len(cells), 1)) > MOST_CELLS:
            raise _too_large(name, MOST_CELLS, "cells")
        for cell in cells:
            if cell.value is not None and not cell.font.strike:
                row = values.setdefault(cell.row, {})
                row[cell.column] = shown(cell.value, cell.number_format)
    return values


def _grid(sheet: Any, name: str, above: int) -> Sheet:
    layout, values = _layout(sheet), _values(sheet, name)
    if layout.uncalculated:
        cells = some(layout.uncalculated)
        warn(name, f"the formula in {cells} has no saved value. Open the file and save it again.")
    if any(
        n in layout.hidden_rows or layout.hidden_columns & row.keys() for n, row in values.items()
    ):
        warn(name, "its hidden rows and columns are not read. Unhide any that should be.")
    last_row, spanned = max(values, default=0), 0
    last_column = max(map(max, values.values()), default=0)
    spans: dict[tuple[int, int], Cell | None] = {}
    for left, top, right, bottom in layout.merged:
        rows, columns = (
            range(top, min(bottom, last_row) + 1),
            range(left, min(right, last_column) + 1),
        )
        if (spanned := spanned + len(rows) * len(columns)) > MOST_SPANNED:
            raise _too_large(name, MOST_SPANNED, "merged cells")
        down = [row for row in rows if row not in layout.hidden_rows]
        across = [column for column in columns if column not in layout.hidden_columns]
        if down and across and (text := values.get(top, {}).get(left)):
            spans |= {(row, column): None for row in down for column in across}
            spans[down[0], across[0]] = Cell(text, len(across), len(down))
            values.setdefault(down[0], {}).setdefault(across[0], text)
    grid = Sheet()
    for number in range(1, last_row + 1):
        if number not in layout.hidden_rows:
            row = values.get(number, {})
            found = (
                spans.get((number, column), Cell(row.get(column, "")))
                for column in range(1, max(row, default=0) + 1)
                if column not in layout.hidden_columns
            )
            grid.rows.append(Row([cell for cell in found if cell], above + number))
    return grid


def read(content: bytes, name: str) -> Iterator[Part]:
    """A row's place is its number, counting on from the sheets before."""
    from openpyxl import load_workbook

    book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    above = 0
    for sheet in book.worksheets:
        place = f"{name}, sheet {sheet.title}"
        if sheet.sheet_state != "visible":
            warn(place, "it is hidden, and is not read. Unhide it if it should be.")
            continue
        grid = _grid(sheet, place, above)
        if grid.rows:
            if len(book.worksheets) > 1 or sheet.title.rstrip("1 ") != "Sheet":
                yield Text.of(sheet.title, above + 1, heading=1)
            yield grid
            above = grid.rows[-1].place
    book.close()
