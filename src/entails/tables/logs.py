"""A log of answers: any file of pairs, in which a row may bring its verdict with it."""

import json
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from entails.core.errors import InputError
from entails.core.pairs import Pair, PairLike, as_pair
from entails.core.verdict import Verdict
from entails.documents.document import Document
from entails.tables import stored_verdicts as stored
from entails.tables.columns import Layout, Record
from entails.tables.pair_files import PairFile, Row

LogLike = str | os.PathLike[str] | Iterable[PairLike]
NO_VALUE = "(none)"

_LONGEST_VALUE = 200


@dataclass(frozen=True)
class StoredRow(Row):
    """A row that predict wrote. It has a verdict or an error, and a pair if its texts are found."""

    verdict: Verdict | None = None


def documents_of(pair: Pair | None) -> list[Document]:
    texts: Any = () if pair is None else [pair.text] if isinstance(pair.text, str) else pair.text
    return [text if isinstance(text, Document) else Document(text) for text in texts]


def _plain(value: Any) -> Any:
    if isinstance(value, Document):
        return {"text": value.text, "name": value.file}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _cells(value: PairLike) -> dict[str, Any]:
    given = value if isinstance(value, Mapping) else vars(as_pair(value))
    return {str(name): _plain([x] if isinstance(x, Document) else x) for name, x in given.items()}


class Log(PairFile):
    """A file, or rows in memory. With ``rejudge``, the verdicts that it holds are passed over."""

    def __init__(self, log: LogLike, layout: Layout, *, rejudge: bool = False) -> None:
        super().__init__(log if isinstance(log, str | os.PathLike) else "", layout, gold=False)
        self._given = None if isinstance(log, str | os.PathLike) else log
        self.name = self.name or "the log"
        self.rejudge = rejudge
        self._among_verdicts = False

    def __iter__(self) -> Iterator[Row]:
        if self._given is None:
            yield from super().__iter__()
            return
        number = 0
        for number, value in enumerate(self._given, 1):
            yield self._row(Record(f"{self.name}, row {number}", _cells(value)), number)
        if not number:
            raise InputError("The log holds no pairs.")

    def _row(self, record: Record, number: int) -> Row:
        cells = stored.unguarded(record.cells)
        judged = stored.has_verdict(cells)
        self._among_verdicts = judged or stored.has_error(cells, self._among_verdicts)
        if record.error or not self._among_verdicts:
            return super()._row(record, number)
        try:
            row = super()._row(record._replace(cells=stored.own_cells(cells)), number)
        except InputError:  # Which columns hold the texts matters little to a finished verdict.
            if self.rejudge:
                raise
            row = Row(str(cells.get("id", number)), record.place, stored.own_cells(cells))
        if self.rejudge:
            return row
        known = row.id, row.place, cells | row.cells
        if not judged:
            return StoredRow(*known, error=cells["error"])
        texts = row.pair.hypothesis if row.pair else "", [d.text for d in documents_of(row.pair)]
        try:
            verdict = stored.verdict_of(cells, *texts)
        except InputError as error:
            return StoredRow(*known, error=f"{row.place}: {error}")
        return StoredRow(*known, row.pair if stored.fits(verdict, *texts) else None, None, verdict)


class Unjudged(Log):
    """A log that is about to be judged whole, which must not replace a verdict unasked."""

    def _row(self, record: Record, number: int) -> Row:
        if isinstance(row := super()._row(record, number), StoredRow):
            raise InputError(
                f"{row.place}: the log holds verdicts already. Leave --output out to take them, "
                "or pass --rejudge."
            )
        return row


def cell(row: Row, column: str) -> Any:
    """The value under a name in any letter case, or a path like metadata.model. Else KeyError."""

    def within(value: Any, path: str) -> Any:
        if isinstance(value, str) and value.startswith("{"):  # An object in a table's cell.
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                raise KeyError(column) from None
        names = {str(name).lower(): name for name in value} if isinstance(value, dict) else {}
        if path.lower() in names:
            return value[path if path in value else names[path.lower()]]
        first, _, rest = path.partition(".")
        if first.lower() in names:
            return within(value[names[first.lower()]], rest)
        raise KeyError(column)

    if column in row.cells:
        return row.cells[column]
    if column == "question" and row.pair and row.pair.question:
        return row.pair.question
    return within(row.cells, column)


def group_name(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    text = "" if value is None else unicodedata.normalize("NFKC", text).strip()
    return text[:_LONGEST_VALUE] + "…" * (len(text) > _LONGEST_VALUE) or NO_VALUE
