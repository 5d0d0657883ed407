"""JSON records as sentences, each tied to its place in the original."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from entails.documents.inline import shortened, tidy
from entails.documents.json_tree import Node, parse
from entails.documents.rows import Saying, Table, is_long, saying
from entails.language.sentences import sentences

_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_\s]+")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NAMING_KEYS = ("name", "title", "full name", "product", "label", "id")
_GENERIC_KEYS = ("attributes", "properties", "data", "fields", "details")
_COLUMN_KEYS = ("columns", "cols", "column names", "headers", "header", "fields", "keys")
_ROW_KEYS = ("rows", "data", "values", "records", "results")
_TIME_RANGE = re.compile(r"(\d\d?):(\d\d?) ?- ?(\d\d?):(\d\d?)")
_STATE = re.compile(r"(?:in|on|good|open|out)\b.*|\w+(?:ed|able|ive)")
_PROSE = 100  # Characters in the longest string that is read as one value.
_MOST_KEYS = 8


@dataclass(frozen=True, slots=True)
class Statement:
    start: int
    end: int
    said: Saying
    record: int
    titles: tuple[str, ...] = ()
    """The owners and keys that its own owner stands under."""

    @property
    def text(self) -> str:
        return self.said.text


@dataclass(frozen=True, slots=True)
class _Place:
    """Whose a value is, and the keys that lead from that owner to it."""

    owner: str = ""
    path: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()

    def at(self, key: str) -> "_Place":
        """A key stands in for its parent if that adds nothing: "review text", in "review info"."""
        path = self.path
        if path and set(path[-1].split()) - {"info"} < set(key.split()):
            path = path[:-1]
        return _Place(self.owner, _bounded((*path, key)) if key else path, self.titles)

    def of(self, name: str) -> "_Place":
        renamed = not self.path and self.owner in name
        return _Place(name, (), self.titles if renamed else self.spelt_out)

    @property
    def spelt_out(self) -> tuple[str, ...]:
        return _bounded((*self.titles, *filter(None, (self.owner, " ".join(self.path)))))

    @property
    def kind(self) -> str:
        return self.path[-1].removesuffix(" info").removesuffix("s") if self.path else "record"

    def say(self, value: str | bool | None) -> Saying:
        split = 0 if self.owner else max(len(self.path) - 2, 0)
        owner, field = self.owner or " ".join(self.path[:split]), " ".join(self.path[split:])
        if isinstance(value, bool):
            if field.startswith("is ") or _STATE.fullmatch(field):
                rest = f"is {'' if value else 'not '}{field.removeprefix('is ')}."
            else:
                rest = f"{'has' if value else 'does not have'} {field.removeprefix('has ')}."
            text = f"{owner or 'The record'} {rest}"
            return Saying(text, f"It {rest}" if is_long(owner) else text, owner)
        value = "unknown" if value is None else _clean(value) or "empty"
        if hours := _TIME_RANGE.fullmatch(value):
            value = f"from {_clock(hours[1], hours[2])} to {_clock(hours[3], hours[4])}"
        if field and (owner in ("", value) or (field == "id" and owner.endswith(f" {value}"))):
            text = f"The {field} is {value.removesuffix('.')}."
            return Saying(text, text, owner)
        return saying(owner, field, value)


def _bounded(keys: tuple[str, ...]) -> tuple[str, ...]:
    return keys if len(keys) <= _MOST_KEYS else (*keys[:3], *keys[3 - _MOST_KEYS :])


def _clean(text: str) -> str:
    return tidy(text if text.isascii() else _SURROGATE.sub("\ufffd", text))


def _spoken(key: str) -> str:
    return _clean(_WORD_BREAK.sub(" ", key)).lower()


def _clock(hour: str, minute: str) -> str:
    return f"{(int(hour) - 1) % 12 + 1}:{int(minute):02} {'PM' if 12 <= int(hour) < 24 else 'AM'}"


def _labels(node: Node) -> dict[str, str]:
    """An object's values that are short enough to name it by."""
    return {
        _spoken(member.key): label
        for member in node.members or ()
        if isinstance(member.value, str) and len(member.value) < _PROSE
        if (label := _clean(member.value))
    }


def _names(objects: Sequence[Node], kind: str) -> list[str]:
    """What tells the objects of a list apart: one of their first values, or else their places."""
    labels = [_labels(node) for node in objects]
    first = list(labels[0])[:3]
    distinct = [
        key
        for key in first
        if len({each[key] for each in labels if len(each.get(key, "." * 99)) <= 40}) == len(labels)
    ]
    if key := next((k for k in distinct if all(each[k][0].isalpha() for each in labels)), None):
        return [each[key] for each in labels]
    if distinct[:1] == first[:1] != [] and not any("." in each[first[0]] for each in labels):
        name, values = (
            kind if first[0] == "id" else shortened(first[0]),
            (each[first[0]] for each in labels),
        )
        return [f"{name} {value}" if value.isdigit() else value for value in values]
    return [f"{kind} {number}" for number in range(1, len(labels) + 1)]


def _cell(node: Node) -> str:
    if isinstance(node.value, bool):
        return "yes" if node.value else "no"
    return "unknown" if node.value is None else _clean(node.value)


def _grid(node: Node) -> list[list[Node]]:
    """The rows of a list of lists of plain values; none for anything else."""
    rows = [row.items or [] for row in node.items or ()]
    return rows if all(row and all(cell.is_scalar for cell in row) for row in rows) else []


def _header(node: Node) -> list[str]:
    names = [
        str(item.value) if item.quoted else _labels(item).get("name") for item in node.items or ()
    ]
    return [_spoken(name or "") for name in names] if None not in names else []


def _side_by_side(members: Sequence[Node]) -> list[list[Node]]:
    """The rows of an object that holds a list of names, and lists of as many numbers."""
    columns = [member.items or [] for member in members]
    if len(columns) < 2 or len(columns[0]) < 2 or len(set(map(len, columns))) > 1:
        return []
    named = len({cell.value for cell in columns[0] if cell.quoted}) == len(columns[0])
    counted = any(not any(cell.quoted for cell in column) for column in columns)
    flat = all(cell.is_scalar for column in columns for cell in column)
    return list(map(list, zip(*columns, strict=True))) if named and counted and flat else []


class _Reader:
    def __init__(self, text: str) -> None:
        self.text, self.records = text, 0

    def statement(self, node: Node, place: _Place, value: str | bool | None) -> Statement:
        return Statement(node.start, node.end, place.say(value), self.records, place.titles)

    def walk(self, node: Node, place: _Place, name: str = "") -> Iterator[Statement]:
        if node.members:
            yield from self.object(node, place, name)
        elif node.items:
            rows = _grid(node)
            if rows[1:] and all(c.quoted for c in rows[0]) and not all(c.quoted for c in rows[1]):
                yield from self.table(_header(node.items[0]), rows[1:], place)
            else:
                yield from self.sequence(node.items, place)
        elif isinstance(node.value, str) and node.quoted and len(node.value) > _PROSE:
            yield from self.prose(node, place)
        elif node.is_scalar or place.path:
            yield self.statement(node, place, node.value if node.is_scalar else "")

    def sequence(self, items: Sequence[Node], place: _Place) -> Iterator[Statement]:
        objects = [item for item in items if item.members]
        names = iter(_names(objects, place.kind) if objects[1:] else ())
        for item in items:
            self.records += not item.is_scalar
            if item.items and all(cell.is_scalar for cell in item.items) and len(item.items) < 20:
                yield self.statement(item, place, ", ".join(map(_cell, item.items)))
            else:
                yield from self.walk(item, place, next(names, "") if item.members else "")

    def table(
        self, header: list[str], rows: list[list[Node]], place: _Place
    ) -> Iterator[Statement]:
        values = [list(map(_cell, row)) for row in rows]
        table = Table.of(header, values)
        titles = place.spelt_out
        for row, cells in zip(rows, values, strict=True):
            self.records += 1
            yield self.statement(row[0], _Place("", table.columns[:1], titles), cells[0])
            for number, said in table.sayings(cells):
                if len(cells[number]) > _PROSE and row[number].quoted:
                    column = table.columns[number : number + 1]
                    yield from self.prose(row[number], _Place(said.owner, column, titles))
                else:
                    yield Statement(row[number].at, row[number].end, said, self.records, titles)

    def object(self, node: Node, place: _Place, name: str) -> Iterator[Statement]:
        members = node.members or []
        keyed, labels = {_spoken(member.key): member for member in members}, _labels(node)
        if rows := _side_by_side(members):
            yield from self.table([_spoken(member.key) for member in members], rows, place)
            return
        naming = next((key for key in (*_NAMING_KEYS, "key") if key in labels), None)
        if len(members) == 2 and "value" in keyed and (naming or "name" in keyed):
            value = replace(keyed["value"], start=members[0].start)
            titles = _bounded((*place.titles, " ".join(place.path))) if place.path else place.titles
            named = _Place(place.owner, (labels[naming],), titles) if naming else place
            yield from self.walk(value, named)
            return
        outer = place
        if naming == "id":
            name = name or ("" if place.owner else f"{place.kind} {labels[naming]}")
        elif naming and naming != "key":
            name = labels[naming]
        if name:
            place = place.of(name)
        header = next((keyed[k] for k in _COLUMN_KEYS if k in keyed and _header(keyed[k])), None)
        body = next((keyed[k] for k in _ROW_KEYS if k in keyed and _grid(keyed[k])), None)
        for member in members:
            key = _spoken(member.key)
            if (short := shortened(key)) != key:
                yield Statement(member.start, member.at, saying("", "", key), self.records)
            if header and member is body:
                yield from self.table(_header(header), _grid(member), place)
            elif body and member is header:
                yield self.statement(member, place.at(short), ", ".join(_header(member)))
            elif name and labels.get(key) == name and node.key and outer.path:
                said = outer.say(name)  # "author": {"name": ...}
                yield Statement(member.start, member.end, said, self.records, place.titles)
            else:
                generic = key in _GENERIC_KEYS and member.members
                yield from self.walk(member, place if generic else place.at(short))

    def prose(self, node: Node, place: _Place) -> Iterator[Statement]:
        """Escapes become blanks of the same length, so that offsets hold."""
        at = node.at + 1
        raw = self.text[at : node.end - 1]
        blanked = re.sub(
            r"\\u....|\\.", lambda m: (" " if m[0][1] in "nrt" else "_") * len(m[0]), raw
        )
        titles = place.spelt_out
        for first, last in sentences(blanked):
            try:
                sentence = _clean(json.loads(f'"{raw[first:last]}"', strict=False))
            except ValueError:  # A piece of unbroken text may end inside an escape.
                sentence = raw[first:last]
            said = Saying(sentence, sentence)
            yield Statement(at + first, at + last, said, self.records, titles)


def statements(text: str, start: int = 0, end: int | None = None) -> list[Statement] | None:
    """What the JSON in ``text[start:end]`` says, field by field; None if that is not JSON."""
    nodes = parse(text, start, end)
    return list(_Reader(text).sequence(nodes, _Place())) if nodes else None
