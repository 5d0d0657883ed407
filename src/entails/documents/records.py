"""JSON records as sentences, each tied to its place in the original."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from entails.language.sentences import sentences

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,:\[\]{}"]+')
_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_\s]+")
_NAMING_KEYS = ("name", "title", "full name", "product", "label", "id")
_TIME_RANGE = re.compile(r"(\d\d?):(\d\d?) ?- ?(\d\d?):(\d\d?)")
_STATE = re.compile(r"(?:in|on|good|open|out)\b.*|\w+(?:ed|able|ive)")


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    text: str
    record: int


class _Object(list[tuple[str, Any]]):
    """An object's members in order, repeated keys included."""


def _parse(text: str) -> list[Any] | None:
    """The values of a JSON document or of JSON Lines; None for any other text."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_Object, strict=False, parse_float=str, parse_int=str
    )
    gap = re.compile(r"[\s\ufeff]*+")
    values, at = [], 0
    try:
        while (space := gap.match(text, at)) and space.end() < len(text):
            if text[space.end()] not in "[{":
                return None
            value, at = decoder.raw_decode(text, space.end())
            values.append(value)
    except ValueError:
        return None
    return values


def _spoken(key: str) -> str:
    return _WORD_BREAK.sub(" ", key).strip().lower()


def _field(path: tuple[str, ...]) -> str:
    """A key with its parent's, unless that adds nothing: "review text", under "review info"."""
    repeats = len(path) > 1 and set(path[-2].split()) - {"info"} <= set(path[-1].split())
    return " ".join(path[-1 if repeats else -2 :])


def _clock(hour: str, minute: str) -> str:
    return f"{(int(hour) - 1) % 12 + 1}:{int(minute):02} {'PM' if 12 <= int(hour) < 24 else 'AM'}"


def _say(owner: str, field: str, value: Any) -> str:
    if value is None:
        return f"The {field} of {owner} is unknown."
    if isinstance(value, str) and value.lower() in ("yes", "no", "true", "false"):
        value = value.lower() in ("yes", "true")
    if isinstance(value, bool):
        if field.startswith("is ") or _STATE.fullmatch(field):
            return f"{owner} is {'' if value else 'not '}{field.removeprefix('is ')}."
        return f"{owner} {'has' if value else 'does not have'} {field.removeprefix('has ')}."
    if hours := _TIME_RANGE.fullmatch(str(value)):
        value = f"from {_clock(hours[1], hours[2])} to {_clock(hours[3], hours[4])}"
    if not field:
        return f"{value}"
    return f"The {field} is {value}." if value == owner else f"The {field} of {owner} is {value}."


class _Reader:
    """Walks the parsed values and the text's scalar tokens in step."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _TOKEN.finditer(text, int(text.startswith("\ufeff")))
        self.records = 0

    def walk(
        self, value: Any, owner: str, path: tuple[str, ...], start: int | None
    ) -> Iterator[Statement]:
        if isinstance(value, _Object):
            fields = {_spoken(k): v for k, v in value if isinstance(v, str) and 0 < len(v) < 100}
            if key := next((key for key in _NAMING_KEYS if key in fields), None):
                kind = path[-1].removesuffix("s") if path else "record"
                name = f"{kind} {fields[key]}" if key == "id" else fields[key]
                if path and start is not None:  # "author": {"name": ...}
                    yield from self.members(value, name, (), (owner, path[-1], key))
                    return
                owner, path = name, ()
            self.records += start is None
            yield from self.members(value, owner, path)
        elif isinstance(value, list):
            for item in value:
                yield from self.walk(item, owner, path, None)
        else:
            yield from self.scalar(value, owner, _field(path), start)

    def members(
        self,
        value: _Object,
        owner: str,
        path: tuple[str, ...],
        role: tuple[str, str, str] | None = None,
    ) -> Iterator[Statement]:
        for key, item in value:
            start, field = next(self.tokens).start(), _spoken(key)
            if role and field == role[2]:
                yield from self.walk(item, role[0], (role[1],), start)
            else:
                generic = field in ("attributes", "properties", "data", "fields", "details")
                inner = path if generic and isinstance(item, _Object) else (*path, field)
                yield from self.walk(item, owner, inner, start)

    def scalar(self, value: Any, owner: str, field: str, start: int | None) -> Iterator[Statement]:
        token = next(self.tokens)
        if not (isinstance(value, str) and len(value) > 100 and token[0][0] == '"'):
            start = token.start() if start is None else start
            yield Statement(start, token.end(), _say(owner, field, value), self.records)
            return
        # Prose in a string. Escapes become blanks of the same length, so that offsets hold.
        raw = token[0][1:-1]
        blanked = re.sub(
            r"\\u....|\\.", lambda m: (" " if m[0][1] in "nrt" else "_") * len(m[0]), raw
        )
        for n, (first, last) in enumerate(sentences(blanked)):
            try:
                sentence = " ".join(json.loads(f'"{raw[first:last]}"', strict=False).split())
            except ValueError:  # A piece of unbroken text may end inside an escape.
                sentence = raw[first:last]
            at = token.start() + 1
            said = f"{field}: {sentence}" if field and not n else sentence
            yield Statement(at + first, at + last, said, self.records)


def statements(text: str) -> list[Statement] | None:
    """What a JSON text says, field by field; None if the text is not JSON."""
    try:
        values = _parse(text)
        return list(_Reader(text).walk(values, "the record", (), None)) if values else None
    except RecursionError:  # Too deep to be a record; it is read as plain text instead.
        return None
