"""The one reader behind predict, evaluate and train. It tells formats apart by content."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from entails.core.errors import InputError
from entails.core.pairs import Pair
from entails.documents import streams
from entails.tables import binary_tables, delimited, json_rows, rte_xml
from entails.tables.chat_logs import flattened
from entails.tables.columns import AmbiguousInputError, Layout, Record, pair_of, parse_labels

_REMARKS = re.compile(rf"\A(?:{json_rows.REMARK.pattern})+\s*")


@dataclass(frozen=True)
class Row:
    """A row of a file: its pair, or else why it has none."""

    id: str
    place: str
    cells: dict[str, Any]
    pair: Pair | None = None
    error: str | None = None


class PairFile:
    """Iterate over it once for its rows. ``gold=False`` leaves the labels unread."""

    def __init__(
        self, path: str | os.PathLike[str], layout: Layout | None = None, *, gold: bool = True
    ) -> None:
        self.path = os.fspath(path)
        self.name = streams.display_name(self.path)
        self.layout = layout or Layout()
        self.gold = gold
        self.expected_rows: int | None = None
        """An estimate that improves as the file is read; None for a pipe."""
        self._counted = self._understood = False

    def _expect(self, rows: int) -> None:
        self.expected_rows, self._counted = rows or None, True

    def _binary_records(self, stream: io.BufferedReader, direct: bool) -> Iterator[Record]:
        with open(self.path, "rb") if direct else tempfile.TemporaryFile() as file:
            if not direct:  # These formats keep their index at the end.
                shutil.copyfileobj(stream, file)
                file.seek(0)
            yield from binary_tables.records(file, self.name, self.layout, self._expect)

    def _text_records(self, stream: io.BufferedReader) -> Iterator[Record]:
        text, head = streams.chunks(stream, self.name), ""
        while (
            len(head.lstrip()) < 8
            and len(head) < 1 << 20
            and (chunk := next(text, None)) is not None
        ):
            head += chunk
        text, opening = chain([head], text), head.lstrip()
        if not opening and len(head) < 1 << 20:
            return iter(())
        if opening.startswith("<"):
            return rte_xml.records(text, self.name)
        opening = _REMARKS.sub("", opening)
        if re.match(r'\[\s*(?:[\[\]{"]|$)|\{[ \t]*[\r\n]|\{.*[\[{,]\s*\n\s+["{]', opening):
            return json_rows.document_records(text, self.name, self.layout)
        lines = streams.lines(text, self.name)
        if opening.startswith("{") or re.search(r"\.(?:jsonl?|ndjson)(?:\.gz)?$", self.path, re.I):
            return json_rows.line_records(lines, self.name, self.layout)
        return delimited.records(lines, self.name, self.layout)

    def _row(self, record: Record, number: int) -> Row:
        problem = record.error
        if (
            sum(len(cell) for cell in record.cells.values() if isinstance(cell, str))
            > streams.ROW_LIMIT
        ):
            raise streams.row_too_large(record.place)
        try:
            if not problem:
                pair = pair_of(
                    flattened(record.cells, self.layout), self.layout, number, gold=self.gold
                )
                self._understood |= pair.label is not None or not self.gold
                return Row(str(pair.id), record.place, record.cells, pair)
        except InputError as error:
            if isinstance(error, AmbiguousInputError) and not self._understood:
                raise InputError(f"{record.place}: {error}") from None
            problem = str(error)
        named = [record.cells[name] for name in self.layout.candidates("id", list(record.cells))]
        identifier = next((str(value) for value in named if value not in (None, "")), str(number))
        return Row(identifier, record.place, record.cells, error=f"{record.place}: {problem}")

    def __iter__(self) -> Iterator[Row]:
        size = os.path.getsize(self.path) if os.path.isfile(self.path) else 0
        number = 0
        with streams.opened(self.path) as (stream, raw):
            magic = stream.peek(4)[:4]
            if magic == b"\xd0\xcf\x11\xe0":
                raise InputError(
                    f"{self.name} is an old or encrypted workbook. Save it as xlsx or CSV."
                )
            binary = magic in (b"PK\x03\x04", b"PAR1")
            records = (
                self._binary_records(stream, size > 0 and stream.raw is raw)
                if binary
                else self._text_records(stream)
            )
            taken = 0
            for number, record in enumerate(records, 1):
                if size and not self._counted and raw.count > taken:
                    self.expected_rows = round(number * size / taken) if taken else None
                    taken = raw.count
                yield self._row(record, number)
        if not number:
            raise InputError(f"{self.name} holds no pairs.")
        self.expected_rows = number


def read_pairs(
    path: str | os.PathLike[str], *, labels: str | Mapping[Any, str] | None = None, **columns: str
) -> Iterator[Pair]:
    """The pairs of a file in any supported format. A bad row raises ``InputError`` in its turn.

    ``labels`` says what integer labels mean. ``text="body"``, and likewise ``hypothesis``,
    ``label``, ``id``, ``group``, ``doc``, ``question`` and ``sheet``, name unusual columns.
    """
    if isinstance(labels, Mapping):
        labels = ",".join(f"{value}={name}" for value, name in labels.items())
    for row in PairFile(path, Layout(labels=parse_labels(labels) if labels else {}, **columns)):
        if row.pair is None:
            raise InputError(row.error)
        yield row.pair
