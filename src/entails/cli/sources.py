"""The sources of a check, less what would let an answer support itself."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import TYPE_CHECKING

import entails
from entails.cli.output import say
from entails.core.errors import InputError

if TYPE_CHECKING:
    from entails.documents.document import Document
    from entails.runs.disk_index import DiskIndex

# How our pages, our JSON and our printed checks begin. Each quotes the claims that it judged.
_OUR_OUTPUT = re.compile(
    rb"(?s:<!doctype html>.{0,2000})\xb7 entails</title>"
    rb'|\s*\[?\s*\{\s*"id":.{0,300}?\s*"label":\s*"\w+",\s*"entailed":\s*\w+,\s*"score":'
    rb"|(?:\S+ set aside \(.*\n)*\S+ \w+  .*\(chance of support "
)
_MAY_BE_OURS = (".html", ".htm", ".json", ".jsonl", ".txt", ".log")


def _identity(file: str | int | Path) -> tuple[int, int] | None:
    """The same for every name of a file. A pipe or a terminal has none."""
    with suppress(OSError):
        if S_ISREG((status := os.stat(file)).st_mode):
            return status.st_dev, status.st_ino
    return None


def _is_our_output(path: Path) -> bool:
    if path.suffix.lower() not in _MAY_BE_OURS:
        return False
    with suppress(OSError), path.open("rb") as file:
        return bool(_OUR_OUTPUT.match(file.read(4096)))
    return False


def _not_sources(folder: Path, answer: tuple[int, int] | None, html: str | None) -> Iterator[str]:
    """The answer, the files that this command prints to, and what earlier ones wrote."""
    taken = {answer, _identity(sys.stdout.fileno()), _identity(sys.stderr.fileno())}
    page = _identity(html) if html else None
    for path in folder.rglob("*"):
        if (identity := _identity(path)) is None:
            continue
        if identity in taken or (identity == page and not path.stat().st_size):
            yield str(path)
        elif _is_our_output(path):
            if identity != page:
                say(f"Warning: {path} is left out of the sources, as entails wrote it.")
            yield str(path)


def index_for(paths: Sequence[str]) -> "DiskIndex | None":
    """What comes through a pipe was not on disk, and is not put there."""
    on_disk = all(path != "-" and (os.path.isdir(path) or os.path.isfile(path)) for path in paths)
    return entails.DiskIndex() if on_disk else None


def sources_for(
    answer: str, answer_file: str, paths: Sequence[str], html: str | None, index: "DiskIndex | None"
) -> "list[Document]":
    """A file that is named is always read. One that is found in a folder may be left out."""
    own = _identity(sys.stdin.fileno() if answer_file == "-" else answer_file)
    words, documents = answer.split(), []
    read = index.read if index else entails.read_sources
    for path in paths:
        if not os.path.isdir(path):
            documents += read(path)
            continue
        for found in read(path, leaving_out=[*_not_sources(Path(path), own, html)]):
            if found.text.split(maxsplit=len(words)) != words:
                documents.append(found)
            elif own:
                say(f"Warning: {found.file} has the answer's own text. If it is a copy, move it.")
                documents.append(found)
            else:  # A pipe does not say which file it came from.
                say(
                    f"Warning: {found.file} is left out of the sources, as it has the answer's "
                    "own text. If it is a source, give it a --source of its own."
                )
    if not documents:
        raise InputError(f"There is no source but the answer itself in {', '.join(paths)}.")
    return documents
