"""A run's results so far, kept beside its output until it is whole."""

import gzip
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, cast

from filelock import FileLock, Timeout

from entails.core.errors import InputError
from entails.runs.replacing import replacing
from entails.tables.pair_files import Row
from entails.tables.results import WRITERS, Result, json_line


def write_results(results: Any, file: IO[bytes], kind: str, *, zipped: bool) -> None:
    with ExitStack() as stack:
        if zipped:
            file = cast("IO[bytes]", stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        WRITERS[kind](results, file)


def file_digest(path: str) -> str | None:
    """None for a pipe, which can be checked only row by row."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Journal(ExitStack):
    """OUT.partial: a line of settings, then a line for each row. OUT appears only at the end."""

    def __init__(self, output: Path, settings: dict[str, Any], *, restart: bool) -> None:
        super().__init__()
        self.output = output
        self.path = output.with_name(f"{output.name}.partial")
        self.rows = self.errors = 0
        with ExitStack() as setup:
            lock = output.with_name(f".{output.name}.lock")
            try:
                setup.enter_context(FileLock(lock, timeout=0))
            except Timeout:
                raise InputError(
                    f"Another run is writing {output}. Wait for it, or stop it."
                ) from None
            setup.callback(self._unlink, lock)
            self._file = setup.enter_context(self.path.open("a+b", buffering=0))
            self._open({"entails": "unfinished"} | settings, restart)
            setup.callback(self._drop_if_empty)
            self.push(setup.pop_all())

    @staticmethod
    def _unlink(path: Path) -> None:
        with suppress(OSError):  # Windows keeps an open file.
            path.unlink()

    def _drop_if_empty(self) -> None:
        if not self.rows:
            self._unlink(self.path)

    def _refuse(self, what: str) -> InputError:
        return InputError(
            f"{self.path} holds an unfinished run, and the {what} has changed since. "
            "Put it back to resume, or pass --restart to begin again."
        )

    def _entries(self) -> Iterator[tuple[Any, int]]:
        """Each whole line's value, with the offset of its end."""
        end = 0
        with self.path.open("rb") as file, suppress(ValueError):
            for line in file:
                if line.endswith(b"\n"):
                    yield json.loads(line), (end := end + len(line))

    def _open(self, settings: dict[str, Any], restart: bool) -> None:
        entries = self._entries()
        header, end = next(entries, (dict[str, Any](), 0))
        with self.path.open("rb") as file:
            if not json_line(settings)[:24].startswith(file.read(24)):
                raise InputError(f"{self.path} is in the way, and is not from entails. Move it.")
        if header and not restart:
            for (fields, _), end in entries:  # noqa: B007
                self.rows += 1
                self.errors += "error" in fields
        if self.rows and (
            changed := [name for name in settings if settings[name] != header.get(name)]
        ):
            raise self._refuse(changed[0])
        self._file.truncate(end if self.rows else 0)
        if not self.rows:
            self._write(json_line(settings))

    def _write(self, content: bytes) -> None:
        remaining = memoryview(content)
        while remaining:
            remaining = remaining[self._file.write(remaining) :]
        os.fsync(self._file.fileno())

    def results(self) -> Iterator[Result]:
        return (Result(*entry) for entry, _ in self._entries() if isinstance(entry, list))

    def skip_done(self, rows: Iterator[Row]) -> None:
        """Take from ``rows`` those that are already judged, checking that they are the same."""
        for result in self.results():
            row = next(rows, None)
            if row is None or json.loads(json_line(row.cells)) != result.cells:
                raise self._refuse("input")

    def add(self, results: Iterable[Result]) -> None:
        lines = [json_line(result) for result in results]
        self._write(b"".join(lines))
        self.rows += len(lines)

    def finish(self, kind: str) -> None:
        with replacing(self.output) as file:
            write_results(self.results, file, kind, zipped=self.output.suffix.lower() == ".gz")
        self._file.close()
        self.path.unlink()
