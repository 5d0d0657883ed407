"""Results out: JSON Lines, CSV, xlsx, Parquet, and the RTE challenge's run file."""

import csv
import io
import json
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields as fields_of
from datetime import datetime
from importlib.util import find_spec
from itertools import islice
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from entails.core.errors import InputError, MissingExtraError
from entails.core.labels import Label
from entails.core.verdict import Verdict
from entails.core.weakest import weakest


class Result(NamedTuple):
    """A row's verdict as JSON, or its id and error; and the user's own cells."""

    fields: dict[str, Any]
    cells: dict[str, Any]


Results = Callable[[], Iterable[Result]]
"""Tables go through the results twice: for the columns, then for the rows."""

_SUFFIXES = {".ndjson": "jsonl", ".txt": "run", ".tab": "tsv", ".pq": "parquet"}
_UNWRITTEN = (
    "html htm xml md pdf doc docx xls xlsm xlsb ods yaml yml toml arrow feather avro orc h5 npy "
    "npz pkl pickle db sqlite zip tar tgz bz2 xz zst 7z"
).split()
"""Extensions that promise a format which is not written here."""
OURS = frozenset(
    [field.name for field in fields_of(Verdict)]
    + [f"p_{label}" for label in Label]
    + ["error", "weakest_claim", "evidence", "marks", "miscited"]
)
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f]")
FORMULA = re.compile(r"[\t\r]|\s*[=@＝＠]|\s*[-+－＋](?![\d.,]*$)")
_XLSX_CELL, _XLSX_ROWS = 32_767, 1_048_576


def _own(result: Result) -> dict[str, Any]:
    """The user's cells. One named like a field of ours gets "input_" in front."""
    own = {}
    for name, value in result.cells.items():
        if name.lower() == "id" and str(value) == result.fields["id"]:
            continue
        while name.lower() in OURS or name in own:
            name = f"input_{name}"
        own[name] = value
    return own


def json_line(value: Any) -> bytes:
    """Control characters, and lone surrogates, which UTF-8 cannot hold, come out as escapes."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    text = _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="backslashreplace") + b"\n"


def _joined(parts: Iterable[dict[str, Any]]) -> str:
    return " … ".join(part["text"] for part in parts)


def _flat(result: Result) -> dict[str, Any]:
    fields = result.fields
    row = {"id": fields["id"], **_own(result)}
    if "error" in fields:
        return row | {"error": fields["error"]}
    claims = fields["claims"]
    scores = [claim["score"] for claim in claims]
    worst: dict[str, Any] = claims[weakest(scores)] if claims else {"text": "", "evidence": []}
    row |= {name: fields[name] for name in ("label", "entailed", "score")}
    row |= {f"p_{label}": value for label, value in fields["probabilities"].items()}
    row["weakest_claim"] = worst["text"]
    row["evidence"] = _joined(worst["evidence"])
    row["marks"] = _joined(mark for claim in claims for mark in claim["marks"])
    row["miscited"] = _joined(claim for claim in claims if claim["miscited"])
    return row | {name: v for name, v in fields.items() if not isinstance(v, list | dict)}


def _text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="backslashreplace").decode()


def _text_for(file: IO[bytes]) -> Callable[[Any], str]:
    """A file gets text as it is. A pipe may end at a terminal, so it gets no control character."""
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            return _text
    return lambda value: _CONTROL.sub(lambda match: ascii(match[0])[1:-1], _text(value))


class _Column:
    def __init__(self) -> None:
        self.types: set[type] = set()
        self.longest = 1

    def see(self, value: Any) -> None:
        if value is not None:
            strings = isinstance(value, list) and all(isinstance(item, str) for item in value)
            exact = isinstance(value, bool | float) or (
                isinstance(value, int) and abs(value) < 2**53
            )
            self.types.add(type(value) if exact or strings else str)
            self.longest = max(self.longest, 1 if exact else len(_text(value)))


def _columns(results: Results) -> dict[str, _Column]:
    columns = {"id": _Column()}
    for result in results():
        for name, value in _flat(result).items():
            (columns.get(name) or columns.setdefault(name, _Column())).see(value)
    columns.setdefault("error", _Column())
    return dict(
        sorted(columns.items(), key=lambda c: (c[0] != "id", c[0] in OURS, c[0] == "error"))
    )


def _rows(results: Results, columns: Iterable[str]) -> Iterator[list[Any]]:
    return ([row.get(name) for name in columns] for row in map(_flat, results()))


def _jsonl(results: Results, file: IO[bytes]) -> None:
    for result in results():
        file.write(json_line(result.fields | _own(result)))


def _json(results: Results, file: IO[bytes]) -> None:
    file.write(b"[")
    for number, result in enumerate(results()):
        file.write((b"," if number else b"") + json_line(result.fields | _own(result)))
    file.write(b"]\n")


def _delimited(results: Results, file: IO[bytes], separator: str = ",") -> None:
    spell = _text_for(file)

    def inert(value: Any) -> str:
        text = "" if value is None else spell(value)
        return f"'{text}" if isinstance(value, str) and FORMULA.match(text) else text

    columns = _columns(results)
    stream = io.TextIOWrapper(file, "utf-8", newline="")
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow(map(inert, columns))
    writer.writerows(map(inert, row) for row in _rows(results, columns))
    stream.detach()


def _xlsx(results: Results, file: IO[bytes]) -> None:
    """What is too long for a cell goes on in the next column, and for a sheet in the next."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxFileError

    columns = _columns(results)
    spans = [range(0, column.longest, _XLSX_CELL) for column in columns.values()]
    header = [
        _text(name) + " (continued)" * bool(at)
        for name, span in zip(columns, spans, strict=True)
        for at in span
    ]
    book = Workbook(file, {"constant_memory": True, "use_zip64": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # The same bytes on every run.
    for number, row in enumerate(_rows(results, columns)):
        line = number % (_XLSX_ROWS - 1) + 1
        if line == 1:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for place, name in enumerate(header):
                sheet.write_string(0, place, name)
        pieces = ((value, at) for value, span in zip(row, spans, strict=True) for at in span)
        for place, (value, at) in enumerate(pieces):
            if isinstance(value, int | float) and abs(value) < 1e15:
                if not at:
                    sheet.write(line, place, value)
            elif value is not None and (piece := _text(value)[at : at + _XLSX_CELL]):
                if piece.startswith("<r>") and piece.endswith("</r>"):  # Else taken as raw XML.
                    sheet.write_rich_string(line, place, piece[0], piece[1], piece[2:])
                else:
                    sheet.write_string(line, place, piece)
    try:
        book.close()
    except XlsxFileError as error:
        raise OSError(str(error)) from error


def _parquet(results: Results, file: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    def arrow_type(column: _Column) -> Any:
        known = {
            bool: pa.bool_(),
            int: pa.int64(),
            float: pa.float64(),
            list: pa.list_(pa.string()),
        }
        types = {float} if column.types == {int, float} else column.types
        return known.get(next(iter(types)), pa.string()) if len(types) == 1 else pa.string()

    def converted(value: Any, kind: Any) -> Any:
        if value is not None and kind == pa.string():
            return _text(value)
        return list(map(_text, value)) if isinstance(value, list) else value

    columns = _columns(results)
    schema = pa.schema([(_text(name), arrow_type(column)) for name, column in columns.items()])
    rows = _rows(results, columns)
    size = max(1, min(20_000, 100_000_000 // sum(column.longest for column in columns.values())))
    with ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, size)):
            values = zip(zip(*batch, strict=True), schema.types, strict=True)
            arrays = [
                pa.array([converted(v, kind) for v in column], kind) for column, kind in values
            ]
            writer.write_table(pa.Table.from_arrays(arrays, schema=schema))


def _run(results: Results, file: IO[bytes]) -> None:
    """Surest entailment first. The format has no place for a row that could not be judged."""
    judged = [(-f["score"], f["id"], f["entailed"]) for f, _ in results() if "error" not in f]
    spell = _text_for(file)
    file.write(b"ranked: yes\n")
    for _, identifier, entailed in sorted(judged, key=lambda row: row[0]):
        file.write(
            f"{spell('_'.join(_text(identifier).split()))} {'YES' if entailed else 'NO'}\n".encode()
        )


WRITERS: dict[str, Callable[[Results, IO[bytes]], None]] = {
    "jsonl": _jsonl,
    "json": _json,
    "csv": _delimited,
    "tsv": lambda results, file: _delimited(results, file, "\t"),
    "xlsx": _xlsx,
    "parquet": _parquet,
    "run": _run,
}


def format_of(output: str | None, chosen: str | None) -> str:
    """The chosen format, or else the one that the extension names, or else JSON Lines."""
    suffix = PurePath((output or "").lower().removesuffix(".gz")).suffix
    implied = _SUFFIXES.get(suffix, suffix[1:])
    if not chosen and implied in _UNWRITTEN:
        raise InputError(
            f"Results are not written as {suffix}. End the name in .jsonl, .json, .csv, .tsv, "
            ".xlsx or .parquet, or choose with --format."
            + " For a page, use 'entails audit' with --html."
            * implied.startswith("htm")
        )
    kind = chosen.lower() if chosen else implied if implied in WRITERS else "jsonl"
    if kind not in WRITERS:
        raise InputError(f"There is no format '{chosen}'. Use one of: {', '.join(WRITERS)}.")
    if kind == "parquet" and not find_spec("pyarrow"):
        raise MissingExtraError("Parquet", "parquet")
    return kind
