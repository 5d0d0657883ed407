"""Judge every row of a file, to a stream or to a file whose run can be resumed."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from entails.core.errors import EntailsError, InputError
from entails.runs.journal import Journal, file_digest, write_results
from entails.runs.replacing import is_device
from entails.runs.version import exact_version
from entails.runs.workers import Workers, judge_rows
from entails.tables.pair_files import PairFile, Row
from entails.tables.results import WRITERS, Result


def require_distinct(output: str | os.PathLike[str], *inputs: str | os.PathLike[str]) -> None:
    """Raise if writing ``output`` would overwrite an input, under any name."""
    if not os.path.isfile(output):
        return
    for path in inputs:
        if path == "-" or os.path.exists(path):
            status = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
            if os.path.samestat(status, os.stat(output)):
                raise InputError(
                    f"{output} is also an input, and would be overwritten. Choose another name."
                )


@dataclass
class Run:
    source: PairFile
    workers: Workers
    kind: str
    report: Callable[["Run", list[str]], None]
    """Called after each chunk, with the messages of its bad rows."""
    rows: int = 0
    errors: int = 0
    resumed: int = 0

    def _chunks(self, rows: Iterator[Row]) -> Iterator[list[Result]]:
        for chunk in judge_rows(rows, self.workers):
            yield [
                Result({"id": row.id, "error": o} if isinstance(o, str) else o.to_dict(), row.cells)
                for row, o in chunk
            ]
            messages = [outcome for _, outcome in chunk if isinstance(outcome, str)]
            self.rows += len(chunk)
            self.errors += len(messages)
            self.report(self, messages)

    def to_stream(self, stream: IO[bytes]) -> None:
        if self.kind in ("xlsx", "parquet") and stream.isatty():
            raise InputError(f"A terminal cannot show {self.kind}. Name a file with --output.")
        if self.kind == "jsonl":
            for results in self._chunks(iter(self.source)):
                WRITERS[self.kind](results.__iter__, stream)
                stream.flush()
            return
        with (
            tempfile.TemporaryDirectory() as folder,
            Journal(Path(folder, "out"), {}, restart=True) as journal,
        ):
            for results in self._chunks(iter(self.source)):
                journal.add(results)
            write_results(journal.results, stream, self.kind, zipped=False)
            stream.flush()

    def to_file(self, output: str, settings: dict[str, Any], *, restart: bool) -> None:
        """``settings`` holds all that decides the results; a run resumes only if it is the same."""
        require_distinct(output, self.source.path)
        if is_device(output):
            with open(output, "wb") as device:
                self.to_stream(device)
            return
        settings = {"version of entails": exact_version()} | settings
        settings["input"] = file_digest(self.source.path)
        with Journal(Path(output).resolve(), settings, restart=restart) as journal:
            rows = iter(self.source)
            journal.skip_done(rows)
            self.rows, self.resumed, self.errors = journal.rows, journal.rows, journal.errors
            self.report(self, [])
            try:
                for results in self._chunks(rows):
                    journal.add(results)
                journal.finish(self.kind)
            except OSError as error:
                raise EntailsError(
                    f"{output} could not be written: {error.strerror or error}. The "
                    f"{journal.rows:,} "
                    "rows done are kept; run the same command to go on."
                ) from error
