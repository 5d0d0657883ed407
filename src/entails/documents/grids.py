"""Tables written out in text: with bars, with separators, or in aligned columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from entails.documents.markdown import Line, Role
from entails.language.sentences import Span

_RULE = re.compile(r"(?=[^-=─]*[-=─])(?=[^|+┼┬┴]*[|+┼┬┴])[-=:|+\s─-╋]+")
_BAR = re.compile(r"(?<!\\)[|│]")
_CELL = {s: re.compile(rf' *"((?:[^"]|"")*+)" *(?={s}|\Z)|([^{s}]*)') for s in "\t,;"}
_NAME = re.compile(r"(?=.*[^\W\d_])(?!.*[.!?:;{(=]$)[^\s=][^=]{0,59}|\d{4}|#|")
_HEADING = re.compile(r"(?!.*(?:[.!?;{]$|: |=))(?:[^\W\d_].{0,39}|[%#].{0,20}|(?:19|20)\d\d|)")
_SPACED = re.compile(r"\S+(?: \S+)*")
_DIGIT, _YEAR = re.compile(r"\d"), re.compile(r"\d{4}")


class Grid(NamedTuple):
    rows: list[tuple[Line, tuple[Span, ...]]]
    """The header, then the others, each with its cells."""
    following: int
    """The number of the line after the table."""


def _trimmed(text: str, start: int, end: int) -> Span:
    cell = text[start:end]
    start += len(cell) - len(cell.lstrip())
    return start, start + len(cell.strip())


def _between_bars(text: str, line: Line, framed: bool) -> tuple[Span, ...]:
    bars = [bar.start() for bar in _BAR.finditer(text, line.start, line.end)]
    edges = zip([line.start, *(bar + 1 for bar in bars)], [*bars, line.end], strict=True)
    cells = [_trimmed(text, *edge) for edge in edges]
    first = int(framed and bars[0] == line.start)
    return tuple(cells[first : -1 if bars[-1] == line.end - 1 else None])


def _barred(text: str, lines: Sequence[Line], first: int) -> Grid | None:
    header, second = lines[first : first + 2]
    if not _BAR.search(text, header.start, header.end):
        return None
    framed = text[header.start] in "|│"
    ruled = _RULE.fullmatch(text, second.margin, second.end) or _RULE.fullmatch(
        text, second.start, second.end
    )
    if _RULE.fullmatch(text, header.start, header.end) or not ruled:
        return None
    rows, number = [], first
    while number < len(lines) and (number <= first + 1 or lines[number].role is not Role.HEADING):
        line = lines[number]
        if number != first + 1 and not _RULE.fullmatch(text, line.start, line.end):
            if not _BAR.search(text, line.start, line.end):
                break
            # In a shell's table, a bar at the margin follows an empty first cell.
            rows.append((line, _between_bars(text, line, framed or text[line.margin] == "|")))
        number += 1
    return Grid(rows, number)


def _separated(text: str, line: Line, separator: str) -> tuple[Span, ...]:
    cells, at, end = [], line.margin, line.end
    while text[end : end + 1] == "\t":
        end += 1
    while at <= end and (cell := _CELL[separator].match(text, at, end)):
        cells.append(_trimmed(text, *cell.span(cell.lastindex or 0)))
        at = cell.end() + 1
    return tuple(cells)


def _delimited(text: str, lines: Sequence[Line], first: int) -> Grid | None:
    """A line of names, over lines that each have as many cells."""
    header = lines[first]
    top = text[header.start : header.end]
    separator = max("\t,;", key=top.count)
    if separator not in top or f"{separator} " in top or header.role not in (Role.TEXT, Role.CODE):
        return None
    cells = _separated(text, header, separator)
    names = [text[start:end] for start, end in cells]
    if len(names) < 2 or len(set(names)) < len(names) or not all(map(_NAME.fullmatch, names)):
        return None
    rows, number = [(header, cells)], first + 1
    while number < len(lines) and (line := lines[number]).start < line.end:
        row = _separated(text, line, separator)
        if len(row) != len(names) and (len(rows) < 3 or len(row) < 2):
            break
        rows.append((Line(line.margin, min(line.start, row[0][0]), line.end), row))
        number += 1
    return Grid(rows, number) if len(rows) > 2 or (len(rows) == 2 and len(names) > 2) else None


def _between_gaps(text: str, line: Line) -> tuple[Span, ...]:
    return tuple(cell.span() for cell in _SPACED.finditer(text, line.start, line.end))


def _unruled(text: str, lines: Sequence[Line], first: int) -> Grid | None:
    """Bars or wide gaps, with no rule. The first line is a header if figures stand under a name."""
    header = lines[first]
    barred = _BAR.search(text, header.start, header.end)

    def split(line: Line) -> tuple[Span, ...]:
        if not barred:
            return _between_gaps(text, line)
        has_bars = _BAR.search(text, line.start, line.end)
        return _between_bars(text, line, text[header.start] in "|│") if has_bars else ()

    if header.role not in (Role.TEXT, Role.CODE) or len(cells := split(header)) < 3 - bool(barred):
        return None
    names = [text[start:end] for start, end in cells]
    if len(set(names)) < len(names) or not all(map(_HEADING.fullmatch, names)):
        return None
    rows, number = [(header, cells)], first + 1
    while number < len(lines) and len(row := split(lines[number])) == len(names):
        rows.append((lines[number], row))
        number += 1
        if len(rows) == 3:  # So a long run of lines that is no table is not walked from each one.
            figures = (
                all(_DIGIT.search(text, *row[column]) for _, row in rows[1:])
                for column, name in enumerate(names)
                if (name and not _DIGIT.search(name)) or _YEAR.fullmatch(name)
            )
            if not any(figures):
                return None
    return Grid(rows, number) if len(rows) > 2 else None


def grid_at(text: str, lines: Sequence[Line], first: int) -> Grid | None:
    """The table whose header is the line numbered ``first``, if there is one."""
    if first + 1 >= len(lines):
        return None
    readings = (read(text, lines, first) for read in (_barred, _delimited, _unruled))
    return next(filter(None, readings), None)
