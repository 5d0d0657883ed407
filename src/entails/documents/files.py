"""Source files, and folders of them, as documents."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from entails.core.errors import InputError
from entails.documents import streams
from entails.documents.document import Document
from entails.documents.formats.kinds import SIZE_LIMIT, SUFFIXES, is_read, parse_document
from entails.documents.formats.parts import SkippedInputWarning, some

__all__ = ["SkippedInputWarning", "parse_document", "read_document", "read_sources", "read_text"]


def _content(path: str) -> bytes:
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
    return streams.decoded(_content(path), streams.display_name(path))


def read_document(path: str | os.PathLike[str]) -> Document:
    return parse_document(_content(os.fspath(path)), streams.display_name(os.fspath(path)))


def _files_in(folder: Path, leaving_out: set[Path]) -> list[Path]:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and path.resolve() not in leaving_out
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    if others := [str(path) for path in files if not is_read(path.name)]:
        shown = some(others)
        message = (
            f"Not read, for their kind: {shown}. To read one as text, give it as a source itself."
        )
        warnings.warn(message, SkippedInputWarning, stacklevel=3)
    if len(others) == len(files):
        raise InputError(
            f"{folder} is empty of sources. These kinds are read: {' '.join(SUFFIXES)}"
        )
    return [path for path in files if is_read(path.name)]


def read_sources(*paths: str | os.PathLike[str], leaving_out: Iterable[str] = ()) -> list[Document]:
    """A document for each file, and for each file within each folder, to pass to ``check``.

    ``leaving_out`` names files that are not sources even if a folder holds them, such as the
    answer itself, which would support its every claim.
    """
    others = {Path(path).resolve() for path in leaving_out}
    documents: list[Document] = []
    for path in paths:
        if os.path.isdir(path):
            found = map(read_document, _files_in(Path(path), others))
            documents += (replace(document, listed=False) for document in found)
        else:
            documents.append(read_document(path))
    return documents
