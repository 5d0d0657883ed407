"""Tables in a PDF, which has only text that lines up."""

from collections import Counter
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

from entails.documents.formats.parts import Cell, Row
from entails.documents.formats.pdf_lines import Line
from entails.documents.formats.pdf_marks import Run
from entails.documents.formats.sheets import is_figure

Columns = list[tuple[float, float]]

_FARTHEST = 4  # Lines between two rows.


class _Row(NamedTuple):
    cells: dict[int, Cell]
    feet: dict[int, float]
    """The last baseline in each cell."""


def _follows(above: Line, line: Line) -> bool:
    same = above.page is line.page and above.column == line.column
    return same and line.y - above.y < _FARTHEST * line.size


def _columns(lines: list[Line]) -> Columns:
    """From the lines with the most cells. Empty if those do not line up."""
    counts = Counter(len(line.runs) for line in lines)
    for count in sorted((count for count in counts if count > 1), reverse=True)[:3]:
        full = [line.runs for line in lines if len(line.runs) == count]
        columns = [
            (min(run.left for run in runs), max(run.right for run in runs))
            for runs in zip(*full, strict=True)
        ]
        if all(left[1] <= right[0] for left, right in pairwise(columns)):
            return columns
    return []


def _under(run: Run, columns: Columns) -> range:
    overlaps = [min(run.right, right) - max(run.left, left) for left, right in columns]
    inside = [number for number, overlap in enumerate(overlaps) if overlap > 0]
    inside = inside or [overlaps.index(max(overlaps))]
    return range(inside[0], inside[-1] + 1)


def _overlapping(run: Run, others: list[Run]) -> int:
    return sum(other.left < run.right and run.left < other.right for other in others[:50])


def _leaves(line: Line, gap: float, fullest: list[Run], rows: int) -> bool:
    """Whether a line is no part of the table above it."""
    runs = line.runs
    straddles = any(_overlapping(run, fullest) > 1 for run in runs)
    if len(runs) == 1:
        sentence = (
            gap > 1.5 and runs[0].text.endswith((".", ":")) and runs[0].left < fullest[0].right
        )
        return straddles or sentence or runs[0].size > 1.1 * fullest[0].size
    splits = any(_overlapping(run, runs) > 1 for run in fullest)
    worded = not any(is_figure(run.text) for run in runs)
    return rows > 2 and gap > 1.5 and worded and (straddles or splits)


def extent(lines: list[Line], first: int) -> tuple[int, Columns]:
    """Where the table that may begin at this line ends, and its columns; none if it is not one."""
    end = last = first + 1
    fullest = lines[first].runs
    while end < len(lines) and _follows(lines[end - 1], line := lines[end]) and end - last < 8:
        if _leaves(line, (line.y - lines[end - 1].y) / line.size, fullest, end - first):
            break
        end += 1
        last = end if len(line.runs) > 1 else last
        fullest = max(line.runs, fullest, key=len)
    while last < end and lines[last].y - lines[last - 1].y < 1.5 * lines[last].size:
        if lines[last].runs[0].left < lines[first].runs[0].right and lines[last].text[0].isupper():
            break
        last += 1  # The rest of the last row's cells.
    return last, _columns(lines[first:last])


def is_table(lines: list[Line], columns: Columns, fewest: int) -> bool:
    """Whether enough of the lines keep to the columns."""
    split = [line for line in lines if len(line.runs) > 1]
    tidy = sum(
        len(line.runs) == len(columns) or all(len(_under(run, columns)) == 1 for run in line.runs)
        for line in split
    )
    return tidy >= max(fewest, len(split) / 2)


def is_prose(lines: list[Line], columns: Columns) -> bool:
    """Whether the columns are those of a newspaper."""
    runs = [run for line in lines for run in line.runs]
    wordy = all(
        mean([len(run.text) for run in runs if left <= run.left < right] or [0]) > 25
        for left, right in columns
    )
    ruled = lines[0].page.across.cross(lines[0].y, lines[-1].y, runs[0].left + 1)
    return wordy and not ruled and sum(run.text[0].islower() for run in runs) > len(runs) / 3


def by_column(lines: list[Line], columns: Columns) -> list[Line]:
    placed = [(_under(run, columns)[0], run, line) for line in lines for run in line.runs]
    placed.sort(key=lambda each: each[0])
    return [Line([run], line.page, -1 - column) for column, run, line in placed]


def _continues(row: _Row, cells: dict[int, Cell], line: Line, boxed: bool) -> bool:
    """Whether a line holds more of the cells above it."""
    shared = row.cells.keys() & cells.keys()
    gap = (line.y - max(row.feet[column] for column in shared or row.cells)) / line.size
    if gap > 1.5 or any(is_figure(row.cells[c].text) and is_figure(cells[c].text) for c in shared):
        return False
    if boxed or not shared:
        return True
    if 0 not in cells:  # Or else the first cell spans both rows.
        return len(cells) == 1 or any(cell.text[0].islower() for cell in cells.values())
    lower = [each[0].text[0].islower() if 0 in each else False for each in (row.cells, cells)]
    return lower[1] and (len(cells) < len(row.cells) or not lower[0])


def _groups(line: Line, columns: Columns) -> dict[int, Cell]:
    """Names that are centred over groups of columns: each column takes the nearest."""
    runs = [run for run in line.runs if run.right > columns[1][0]]
    cells = {} if line.runs[0] is runs[0] else {0: Cell(line.runs[0].text)}
    for column, (left, right) in enumerate(columns[1:], 1):
        nearest = min(runs, key=lambda run: abs(run.left + run.right - left - right))
        cells[column] = Cell(nearest.text)
    return cells


def _cells(line: Line, columns: Columns) -> dict[int, Cell]:
    if len(line.runs) == len(columns):
        return {column: Cell(run.text) for column, run in enumerate(line.runs)}
    cells: dict[int, Cell] = {}
    for run in line.runs:
        span = _under(run, columns)
        earlier = f"{cells[span[0]].text} " if span[0] in cells else ""
        cells[span[0]] = Cell(earlier + run.text, len(span))
    return cells


def _has_groups(lines: list[Line], columns: Columns) -> bool:
    names = [run for run in lines[0].runs if run.right > columns[1][0]]
    below = next((line for line in lines[1:3] if len(line.runs) >= len(columns) - 1), None)
    centred = all(abs(run.left - columns[_under(run, columns)[0]][0]) > 2 for run in names)
    few = 1 < len(names) <= min((len(columns) - 1) / 2, 50)
    return bool(few and centred and below and not any(is_figure(r.text) for r in below.runs))


def rows(lines: list[Line], columns: Columns) -> list[Row]:
    page = lines[0].page
    ruled = [
        page.across.cross(above.y, line.y - 0.6 * line.size, line.runs[-1].left + 1)
        for above, line in pairwise(lines)
    ]
    boxed, grouped = sum(ruled) > max(1, len(lines) // 8), _has_groups(lines, columns)
    found: list[_Row] = []
    for line, parted in zip(lines, [True, *ruled], strict=True):
        cells = _groups(line, columns) if grouped and not found else _cells(line, columns)
        under_groups = grouped and len(found) == 1 and len(cells) > 1
        if parted or under_groups or not _continues(found[-1], cells, line, boxed):
            found.append(_Row({}, {}))
        for column, cell in cells.items():
            above = found[-1].cells.get(column, Cell("")).text
            space = " " if above.endswith(" -") or (above and not above.endswith("-")) else ""
            found[-1].cells[column] = cell._replace(text=above + space + cell.text)
            found[-1].feet[column] = line.y
    heads = 2 * grouped
    return [
        Row(
            [cell._replace(heads=number < heads) for cell in _in_order(row.cells, len(columns))],
            page.number,
        )
        for number, row in enumerate(found)
    ]


def _in_order(cells: dict[int, Cell], width: int) -> list[Cell]:
    ordered, column = [], 0
    while column < width:
        cell = cells.get(column, Cell(""))
        following = range(column + 1, column + cell.across)
        across = next((taken - column for taken in following if taken in cells), cell.across)
        ordered.append(cell._replace(across=across))
        column += across
    return ordered
