"""Source files, and folders of them, as documents."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from entails.core.errors import InputError
from entails.documents import streams
from entails.documents.document import Document
from entails.documents.formats.kinds import SIZE_LIMIT, SUFFIXES, is_read, parse_document
from entails.documents.formats.parts import SkippedInputWarning, some

__all__ = ["SkippedInputWarning", "parse_document", "read_document", "read_sources", "read_text"]


def content_of(path: str) -> bytes:
    name = streams.display_name(path)
    with streams.opened(path) as (stream, _):
        content = bytearray()
        while chunk := stream.read1(1 << 20):
            content += chunk
            if len(content) > SIZE_LIMIT:
                raise InputError(
                    f"{name} is larger than the limit of {SIZE_LIMIT:,} bytes. Split it."
                )
    return bytes(content)


def read_text(path: str) -> str:
    return streams.decoded(content_of(path), streams.display_name(path))


def read_document(path: str | os.PathLike[str]) -> Document:
    return parse_document(content_of(os.fspath(path)), streams.display_name(os.fspath(path)))


def parse_noting_skips(content: bytes, name: str) -> tuple[Document, list[str]]:
    """The document, and its warnings in place of raising them. Warnings are the whole process's,
    so this must run for one file at a time."""
    with warnings.catch_warnings(record=True, action="always", category=SkippedInputWarning) as met:
        document = parse_document(content, name)
    return document, [str(w.message) for w in met if issubclass(w.category, SkippedInputWarning)]


def _files_in(folder: Path, leaving_out: set[Path]) -> list[str]:
    depth = len(folder.parts)
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not (leaving_out and path.resolve() in leaving_out)
        and not any(part.startswith((".", "~$")) for part in path.parts[depth:])
    ]
    if others := [str(path) for path in files if not is_read(path.name)]:
        shown = some(others)
        message = (
            f"Not read, for their kind: {shown}. To read one as text, give it as a source itself."
        )
        warnings.warn(message, SkippedInputWarning, stacklevel=4)
    if len(others) == len(files):
        raise InputError(
            f"{folder} is empty of sources. These kinds are read: {' '.join(SUFFIXES)}"
        )
    return [str(path) for path in files if is_read(path.name)]


def gathered(
    paths: Iterable[str | os.PathLike[str]],
    leaving_out: Iterable[str],
    read: Callable[[list[str]], Iterable[Document]],
) -> list[Document]:
    """What ``read`` makes of each named file, and of the files within each folder."""
    others = {Path(path).resolve() for path in leaving_out}
    documents: list[Document] = []
    for path in paths:
        if os.path.isdir(path):
            found = read(_files_in(Path(path), others))
            documents += (replace(document, listed=False) for document in found)
        else:
            documents += read([os.fspath(path)])
    return documents


def read_sources(*paths: str | os.PathLike[str], leaving_out: Iterable[str] = ()) -> list[Document]:
    """A document for each file, and for each file within each folder, to pass to ``check``.

    ``leaving_out`` names files that are not sources even if a folder holds them, such as the
    answer itself, which would support its every claim.
    """
    return gathered(paths, leaving_out, lambda files: map(read_document, files))
