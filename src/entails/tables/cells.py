"""Cells that hold more than text: lists of sources, and ranges of the hypothesis."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from entails.core.errors import InputError
from entails.documents.document import Document

_PASSAGE_KEYS = ("page_content", "text", "content")
_NAME_KEYS = ("id", "source", "url", "name", "title")
_GENERATED_ID = re.compile(r"[0-9a-f-]{24,}", re.IGNORECASE)


def text_of(value: Any, what: str) -> str:
    if value is None or isinstance(value, list | dict):
        raise InputError(
            f"the {what} is {'empty' if not value else 'a list or an object, not text'}."
        )
    return str(value)


def unpacked(value: Any) -> Any:
    """The list that a table's cell spells, as JSON or as Python prints it; else the cell."""
    if isinstance(value, str) and re.match(r"""\s*\[\s*[\]\[({"']""", value):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                if isinstance(parsed := parse(value.strip()), list):
                    return parsed
    return value


def _record(value: dict[Any, Any]) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError) as error:
        raise InputError(f"the text is a record that JSON cannot hold ({error}).") from error


def _name(passage: dict[Any, Any]) -> str | None:
    """What an answer is likeliest to cite it by. A store's own UUID or hash comes last."""
    holders = [held for held in (passage, passage.get("metadata")) if isinstance(held, dict)]
    values = (holder.get(key) for key in _NAME_KEYS for holder in holders)
    names = [name for value in values if type(value) in (str, int) and (name := str(value).strip())]
    return min(names, key=lambda name: bool(_GENERATED_ID.fullmatch(name)), default=None)


def source_of(value: Any) -> str | Document:
    """One item of a list of sources."""
    if not isinstance(value, dict):
        return text_of(value, "text")
    passage = next(filter(None, map(value.get, _PASSAGE_KEYS)), None)
    text = passage if isinstance(passage, str) else _record(value)
    return Document(text, file=name) if (name := _name(value)) else text


def sources_of(value: Any) -> Any:
    """A text, a record, or a list of texts, records and retrieved passages with their metadata."""
    if isinstance(value, list):
        return [source_of(item) for item in value]
    return _record(value) if isinstance(value, dict) else text_of(value, "text")


def ranges_of(value: Any, column: str, hypothesis: str) -> tuple[tuple[int, int], ...] | None:
    """None for an empty cell: the ranges are not known."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return None
    listed, ranges = unpacked(value), []
    for entry in listed if isinstance(listed, list) else [None]:
        match entry:
            case [int(start), int(end)] | {"start": int(start), "end": int(end)}:
                if not 0 <= start <= end <= len(hypothesis):
                    raise InputError(
                        f"'{column}' has [{start}, {end}], which is not within the hypothesis of "
                        f"{len(hypothesis):,} characters. Count characters from 0, and leave the "
                        "end out."
                    )
                ranges.append((start, end))
            case _:
                raise InputError(
                    f"'{column}' must be a list of character ranges like [[0, 5], [12, 20]], "
                    f"not {str(value)[:40]}."
                )
    return tuple(ranges)
