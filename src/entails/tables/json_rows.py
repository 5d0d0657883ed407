"""JSON Lines and JSON arrays, a row at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from entails.core.errors import InputError
from entails.documents.streams import ROW_LIMIT, row_too_large
from entails.tables.chat_logs import is_chat
from entails.tables.columns import Layout, Record

NESTING_LIMIT = 100

_TOO_DEEP = f"the JSON is nested more than {NESTING_LIMIT} deep, which is the limit."
REMARK = re.compile(r"\s*(?:```|//|#)[^\r\n]*+")
"""A Markdown fence or a comment, which JSON pasted from a chat or edited by hand has."""
_GAP = re.compile(r"[\s,]*")
# NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(NESTING_LIMIT + 1):
        nested = [item for item in level if isinstance(item, list | dict)]
        if not nested:
            return False
        level = [x for item in nested for x in (item.values() if isinstance(item, dict) else item)]
    return True


def _rows(value: Any, place: str, layout: Layout) -> Iterator[Record]:
    """One row; or the many in {"data": [...]}, or in an object of equally long columns."""
    if _too_deep(value):
        yield Record(place, {}, _TOO_DEEP)
        return
    if not isinstance(value, dict):
        yield Record(place, {}, 'a row must be an object, like {"text": ..., "hypothesis": ...}.')
        return
    lists = [item for item in value.values() if isinstance(item, list) and item]
    rows = [value]
    in_columns = len(lists) == len(value) > 1 and len({len(column) for column in lists}) == 1
    if in_columns and not is_chat(value):
        rows = [dict(zip(value, cells, strict=True)) for cells in zip(*lists, strict=True)]
    elif len(lists) == 1 and isinstance(lists[0][0], dict) and not layout.is_header(list(value)):
        if layout.is_header(list(lists[0][0])):
            for number, item in enumerate(lists[0], 1):
                yield from _rows(item, f"{place}, item {number}", layout)
            return
    for row in rows:
        yield Record(place, row)


def _broken(error: ValueError) -> str:
    reason = (
        f"{error.msg}, at column {error.colno}"
        if isinstance(error, json.JSONDecodeError)
        else error
    )
    return f"the JSON is broken ({reason})."


def line_records(lines: Iterator[str], name: str, layout: Layout) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        if (content := line.strip().removeprefix("\ufeff")) and not REMARK.match(content):
            try:
                value = _DECODER.decode(content.removesuffix(","))
            except RecursionError:
                yield Record(place, {}, _TOO_DEEP)
            except ValueError as error:
                yield Record(place, {}, _broken(error))
            else:
                yield from _rows(value, place, layout)


def document_records(text: Iterator[str], name: str, layout: Layout) -> Iterator[Record]:
    """An array of rows, or objects that span lines. Nothing after a break can be trusted."""
    buffer, at, line, in_array = "", 0, 1, False

    def read_more() -> bool:
        """Double what is left, so that a long row is parsed only a few times."""
        nonlocal buffer, at
        parts, size = [buffer[at:]], 0
        if len(parts[0]) > ROW_LIMIT:
            raise row_too_large(f"{name}, line {line}")
        while (
            size <= min(len(parts[0]), ROW_LIMIT // 8) and (chunk := next(text, None)) is not None
        ):
            parts.append(chunk)
            size += len(chunk)
        buffer, at = "".join(parts), 0
        return size > 0

    while at < len(buffer) or read_more():
        gap = _GAP.match(buffer, at)
        end = gap.end() if gap else at
        if end == at and buffer[at] == "[]"[in_array]:
            in_array, end = not in_array, at + 1
        elif end == at and (remark := REMARK.match(buffer, at)):
            end = remark.end()
            if end == len(buffer):
                if read_more():
                    continue
                break
        elif end == at:
            try:
                value, end = _DECODER.raw_decode(buffer, at)
            except RecursionError:
                raise InputError(f"{name}, line {line}: {_TOO_DEEP}") from None
            except ValueError as error:
                fault = getattr(error, "pos", at)
                where = line + buffer.count("\n", at, fault)
                cut_short = fault > len(buffer) - 12 or "Unterminated" in str(error)
                if cut_short and read_more():
                    continue
                reason = getattr(error, "msg", error)
                raise InputError(f"{name}, line {where}: the JSON is broken ({reason}).") from None
            yield from _rows(value, f"{name}, line {line}", layout)
        line, at = line + buffer.count("\n", at, end), end
    if in_array:
        raise InputError(f"{name}, line {line}: the JSON is broken (the array is never closed).")
