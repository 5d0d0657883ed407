"""The XML of the PASCAL RTE challenges. No entity is expanded, and no DTD is fetched."""

from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from entails.core.errors import InputError
from entails.documents.streams import ROW_LIMIT, row_too_large
from entails.tables.columns import Record

_FIELDS = {"t": "text", "h": "hypothesis"}
_DEPTH_LIMIT = 100


class _Parser:
    def __init__(self, name: str) -> None:
        self.name = name
        self.ready: list[Record] = []
        self.pair: Record | None = None
        self.parts: list[str] | None = None
        self.depth = self.since_last_pair = 0
        self.expat = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self.start
        parser.EndElementHandler = self.end
        parser.CharacterDataHandler = self.characters
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self.refuse_entity

    @property
    def place(self) -> str:
        return f"{self.name}, line {self.expat.CurrentLineNumber}"

    def refuse_entity(self, entity: str, *_: Any) -> None:
        raise InputError(
            f"{self.place}: the XML entity '{entity}' is not expanded. Write its text in its place."
        )

    def start(self, element: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > _DEPTH_LIMIT:
            raise InputError(f"{self.place}: the XML is nested more than {_DEPTH_LIMIT} deep.")
        if element.lower() == "pair":
            self.pair = Record(self.place, dict(attributes))
        elif element.lower() in _FIELDS and self.parts is None:
            self.parts = []

    def characters(self, text: str) -> None:
        if self.parts is not None:
            self.parts.append(text)

    def end(self, element: str) -> None:
        self.depth -= 1
        if self.pair is None:
            return
        if (field := _FIELDS.get(element.lower())) and self.parts is not None:
            if field in self.pair.cells:
                self.pair = self.pair._replace(error=f"the pair has more than one <{element}>.")
            self.pair.cells[field], self.parts = "".join(self.parts).strip(), None
        elif element.lower() == "pair":
            lacking = [tag for tag, field in _FIELDS.items() if field not in self.pair.cells]
            error = f"the pair is missing its <{lacking[0]}> field." if lacking else self.pair.error
            self.ready.append(self.pair._replace(error=error))
            self.pair, self.since_last_pair = None, 0

    def feed(self, chunk: str, *, last: bool = False) -> list[Record]:
        self.ready = []
        self.since_last_pair += len(chunk)
        if self.since_last_pair > ROW_LIMIT:
            raise row_too_large(self.place)
        try:
            self.expat.Parse(chunk, last)
        except expat.ExpatError as error:
            reason = expat.ErrorString(error.code)
            raise InputError(
                f"{self.name}, line {error.lineno}: the XML is broken ({reason})."
            ) from None
        except UnicodeError:
            raise InputError(f"{self.place}: the text after here is not valid UTF-8.") from None
        return self.ready


def records(text: Iterator[str], name: str) -> Iterator[Record]:
    parser = _Parser(name)
    for number, chunk in enumerate(text):
        yield from parser.feed(chunk if number else chunk.lstrip())
    yield from parser.feed("", last=True)
