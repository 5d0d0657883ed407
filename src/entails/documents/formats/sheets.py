"""Find the tables in a grid of cells, so that each value stands under its own column's name."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from entails.core.errors import InputError
from entails.documents.formats.parts import Sheet, Text
from entails.documents.inline import shortened

MOST_SPANNED = 2_000_000
"""Places in one table that merged cells may fill."""

_FIGURE = re.compile(
    r"[-+−(~<>≈]?\s?[$€£¥₹]?\s?[-−]?\.?\d[\d\s.,'/:-]*[%)$€£]?(?: ?[a-zA-Z]{1,3})?"
)
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d+ ?[-–] ?\d+")
_LOOK_AHEAD = 50
_MOST_HEADER_ROWS = 4


class Line(NamedTuple):
    """A row with its merged cells written out, and no blank cells at its end."""

    cells: list[str]
    place: int
    own: int = 0
    """How many cells with text begin in it."""
    heads: bool = False
    groups: bool = False
    """Whether one of its cells spans several columns."""


class Table(NamedTuple):
    header: Line
    rows: list[Line]


def _written_out(sheet: Sheet, name: str) -> Iterator[Line]:
    hanging: dict[int, tuple[str, int]] = {}
    spanned = 0
    for number, row in enumerate(sheet.rows):
        hanging = {column: span for column, span in hanging.items() if span[1] > number}
        placed, column = {column: text for column, (text, _) in hanging.items()}, 0
        for cell in row.cells:
            while column in placed:
                column += 1
            text = " ".join(cell.text.split())
            if cell.across > 1 or cell.down > 1:
                span, copy = range(column, column + cell.across), shortened(text, 160)
                placed |= dict.fromkeys(span, copy)
                hanging |= dict.fromkeys(span, (copy, number + cell.down))
            placed[column] = text
        width = max((column + 1 for column, text in placed.items() if text), default=0)
        if (spanned := spanned + max(len(placed), width) - len(row.cells)) > MOST_SPANNED:
            raise InputError(
                f"{name} has a table whose merged cells fill more than the limit of "
                f"{MOST_SPANNED:,} places. Unmerge them, or split the table."
            )
        filled = [cell for cell in row.cells if cell.text.strip()]
        yield Line(
            [placed.get(column, "") for column in range(width)],
            row.place,
            len(filled),
            bool(filled) and all(cell.heads for cell in filled),
            any(cell.across > 1 for cell in filled),
        )


def is_figure(cell: str) -> bool:
    return len(cell) < 40 and bool(_FIGURE.fullmatch(cell))


def _has_values(line: Line) -> bool:
    """Whether it holds numbers, other than those that name a year, a day or a range."""
    return any(is_figure(cell) and not _PERIOD.fullmatch(cell) for cell in line.cells[1:])


def _is_alone(line: Line) -> bool:
    return line.own == 1 and len(set(line.cells) - {""}) == 1


def _side_by_side(lines: list[Line]) -> Iterator[list[Line]]:
    """Blank columns are margins, or part two tables that each have names and numbers."""
    used = sorted({column for line in lines for column, cell in enumerate(line.cells) if cell})
    body = [line for line in lines if _has_values(line)][:_LOOK_AHEAD]
    edges = used[:1]
    for left, right in pairwise(used):
        if right > left + 1 and len(edges) < 20:
            rows = [line.cells[right : right + 9] for line in body]
            before = any(is_figure(c) for line in body for c in line.cells[left : left + 1])
            named = not any(is_figure(row[0]) for row in rows if row)
            if before and named and any(is_figure(cell) for row in rows for cell in row):
                edges.append(right)
    if edges == [0]:
        yield lines
        return
    for first, last in zip_longest(edges, edges[1:]):
        part = []
        for line in lines:
            cells = line.cells[first:last]
            while cells and not cells[-1]:
                cells.pop()
            part.append(line._replace(cells=cells, own=min(line.own, sum(map(bool, cells)))))
        yield part


def _is_grouping(above: Line, line: Line) -> bool:
    """Whether "2023, , 2024" stands over "Q1, Q2, Q1, Q2", as merged cells do when exported."""
    names = [cell for cell in line.cells if cell]
    repeats = len(set(names)) < len(names) and not _has_values(line)
    return repeats and above.own > 1 and "" in above.cells


def _titles(lines: list[Line]) -> int:
    """How many lines stand above the header."""
    widths = Counter(len(line.cells) for line in lines[:_LOOK_AHEAD] if not _is_alone(line))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    for number, line in enumerate(lines[:_LOOK_AHEAD]):
        if _is_alone(line) and (line.cells[0] or len(line.cells) < usual):
            continue
        later = lines[number + 1 : number + 10]
        wide = next((other for other in later if len(other.cells) >= usual), None)
        narrow = len(line.cells) < usual and not line.heads
        if later and _is_grouping(line, later[0]):
            return number
        if not (narrow and wide and wide.cells[0] and not _has_values(wide)):
            return number
    return min(len(lines), _LOOK_AHEAD)


def _continues_header(above: Line, line: Line) -> bool:
    if _is_alone(line) and line.cells[0]:
        return False
    if line.heads or above.heads:
        return line.heads
    if _has_values(line):
        return False
    gaps = any(cell and not top for top, cell in list(zip_longest(above.cells, line.cells))[1:])
    return above.groups or _is_grouping(above, line) or (gaps and not line.cells[0])


def _looks_like_header(top: Line, body: list[Line], headed: bool) -> bool:
    if _has_values(top):  # "Size, 1, 2, 3" is a header all the same; "Leeds, 4, 90" is not.
        numbers = [int(cell) for cell in top.cells[1:] if cell.isdecimal() and len(cell) < 9]
        counts_up = len(numbers) > 2 and all(b == a + 1 for a, b in pairwise(numbers))
        return counts_up or any(
            above and not is_figure(above) and is_figure(below)
            for above, below in zip(top.cells, body[0].cells, strict=False)
        )
    # Two columns are keys and values, unless a word stands over a column of numbers.
    pairs = max(len(line.cells) for line in (top, *body)) == 2
    return headed or not pairs or 4 * sum(map(_has_values, body)) >= 3 * len(body)


def _header(lines: list[Line], headed: bool) -> list[Line]:
    top, body = lines[0], [line for line in lines[1:_LOOK_AHEAD] if not _is_alone(line)]
    if not body or (_is_alone(top) and top.cells[0]):
        return []
    if not top.heads and not _looks_like_header(top, body, headed):
        return []
    size = 1
    while size < min(len(lines) - 1, _MOST_HEADER_ROWS):
        if not _continues_header(lines[size - 1], lines[size]):
            break
        size += 1
    return lines[:size]


def _names(header: list[Line]) -> list[str]:
    """Each column's name, after the names of the groups that it is in."""
    names, groups = [], [""] * len(header)
    merged = any(line.groups for line in header)
    for column in zip_longest(*(line.cells for line in header), fillvalue=""):
        for level, cell in enumerate(column):
            if cell or merged:
                groups[level:] = [cell] + [""] * (len(groups) - level - 1)
        outer = [shortened(group) for group in groups[:-1]] if column[-1] else column[:-1]
        names.append(" ".join(dict.fromkeys(filter(None, (*outer, column[-1])))))
    return names


def _note(line: Line) -> Text:
    return Text.of(", ".join(cell for cell, _ in groupby(line.cells) if cell), line.place)


def _table(lines: list[Line], headed: bool) -> Iterator[Text | Table]:
    titles = _titles(lines)
    yield from map(_note, lines[:titles])
    lines = lines[titles:]
    if len(lines) < 2 and not any(map(_has_values, lines)):
        yield from map(_note, lines)
        return
    header = _header(lines, headed)
    width = max(len(line.cells) for line in lines)
    names = _names(header) if header else [""] * width
    if not headed:  # Where cells have places, one past the header has not shifted the others.
        names += [""] * (width - len(names))
    rows = [
        line._replace(cells=line.cells[:1]) if _is_alone(line) and line.cells[0] else line
        for line in lines[len(header) :]
        if all(line.cells != top.cells for top in header)
    ]
    yield Table(Line(names, lines[0].place), rows)


def _opens_table(group: list[Line], earlier: list[Line]) -> bool:
    """Whether the rows after a gap have a header of their own, or the earlier ones were notes."""
    first = next((line for line in group[:_LOOK_AHEAD] if not _is_alone(line)), None)
    last = next((line for line in earlier[:-_LOOK_AHEAD:-1] if not _is_alone(line)), None)
    if not first or not last:
        return False
    if first.heads or _has_values(first):
        return first.heads
    below = next((line for line in group[1:_LOOK_AHEAD] if _has_values(line)), None)
    if len(first.cells) != len(last.cells):
        return len(group) > 1 and (bool(below) or len(first.cells) > len(earlier[0].cells))
    return _has_values(last) and bool(below)


def tables(sheet: Sheet, name: str) -> Iterator[Text | Table]:
    for lines in _side_by_side(list(_written_out(sheet, name))):
        table: list[Line] = []
        for filled, run in groupby(lines, lambda line: bool(line.cells)):
            group = list(run) if filled else []
            if _opens_table(group, table):
                yield from _table(table, sheet.headed)
                table = []
            table += group
        yield from _table(table, sheet.headed)
