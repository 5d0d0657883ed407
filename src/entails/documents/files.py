"""Source files as documents: text, Markdown, HTML, JSON, CSV, PDF and docx, or folders of them."""

import csv
import io
import os
import re
import warnings
from collections.abc import Iterable
from itertools import accumulate
from pathlib import Path, PurePath

from entails.core.errors import EntailsError, InputError, MissingExtraError
from entails.documents import streams
from entails.documents.document import Document
from entails.documents.html_text import Extractor

SIZE_LIMIT = 200_000_000
"""Bytes in one source file."""
SUFFIXES = ".txt .text .md .markdown .rst .log .html .htm .json .jsonl .csv .tsv .pdf .docx".split()


class SkippedInputWarning(UserWarning):
    """Part of the sources could not be used."""


def _pdf(content: bytes, name: str) -> Document:
    import pypdfium2

    pages, scanned = [], []
    with pypdfium2.PdfDocument(content) as pdf:
        for number, page in enumerate(pdf, 1):
            text = page.get_textpage().get_text_bounded().replace("\r\n", "\n")
            pages.append(re.sub("[\x02\ufffe]\n?", "", text) + "\n")  # A hyphen at a line's end.
            if not text.strip() and next(page.get_objects(), None):
                scanned.append(str(number))
    if not "".join(pages).strip():
        raise InputError(f"{name} has no text: it is a scan, or is empty. Run OCR on it first.")
    if scanned:
        message = f"{name}: no text on page {', '.join(scanned)}. If that is a scan, run OCR on it."
        warnings.warn(message, SkippedInputWarning, stacklevel=2)
    return Document("".join(pages), name, tuple(accumulate(map(len, pages[:-1]), initial=0)))


def _docx(content: bytes, name: str) -> Document:
    import mammoth

    file = io.BytesIO(content)
    streams.require_modest_zip(name, file, SIZE_LIMIT)
    markup = mammoth.convert_to_html(file, convert_image=lambda _: []).value
    # A docx has no lines, so each paragraph, list item and table row counts as one.
    return _html(re.sub(r"(</(?:h\d|li|tr)>|</p>(?!</t[dh]>|</li>))", "\\1\n", markup), name)


def _html(markup: str, name: str) -> Document:
    extracted = Extractor(markup)
    return Document(extracted.text, name, line_starts=tuple(extracted.line_starts))


def _table(text: str, name: str) -> Document:
    """As a Markdown table, so that each cell is read with its column's name."""
    separator = max("\t,;", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows: list[str] = []
    starts: list[int] = []
    size = 0
    for cells in reader:
        starts += [size] * (reader.line_num - len(starts))
        if any(cells):
            row = " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells)
            rows.append(f"| {row} |\n" + ("" if rows else "|" + "---|" * len(cells) + "\n"))
            size += len(rows[-1])
    return Document("".join(rows), name, line_starts=tuple(starts))


def _decode(content: bytes, name: str) -> str:
    return "".join(streams.chunks(io.BufferedReader(io.BytesIO(content)), name))


def parse_document(content: bytes, name: str) -> Document:
    suffix = PurePath(name.lower().removesuffix(".gz")).suffix
    try:
        if content.startswith(b"%PDF-"):
            document = _pdf(content, name)
        elif content.startswith(b"PK\x03\x04"):
            document = _docx(content, name)
        else:
            text = _decode(content, name)
            if text.count("\0") > 1 + len(text) // 200 or (suffix in (".pdf", ".docx") and text):
                raise InputError(f"{name} is damaged, or is not text, HTML, JSON, PDF or docx.")
            if suffix in (".html", ".htm") or re.match(r"(?i)\s*<(?:!doctype html|html)", text):
                document = _html(text, name)
            else:
                document = (
                    _table(text, name) if suffix in (".csv", ".tsv") else Document(text, name)
                )
    except EntailsError:
        raise
    except ImportError as error:
        raise MissingExtraError(f"Reading {name}", "documents") from error
    except Exception as error:  # Each reader has errors of its own.
        raise InputError(
            f"{name} is damaged, locked, or of a kind not read here ({error})."
        ) from error
    if not document.text.strip():
        raise InputError(f"{name} is empty: it has no text to read.")
    return document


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
    return _decode(_content(path), streams.display_name(path))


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
    if others := [str(path) for path in files if path.suffix.lower() not in SUFFIXES]:
        shown = ", ".join(others[:10]) + (f" and {len(others) - 10} more" if others[10:] else "")
        message = (
            f"Not read, for their kind: {shown}. To read one as text, give it as a source itself."
        )
        warnings.warn(message, SkippedInputWarning, stacklevel=3)
    if len(others) == len(files):
        raise InputError(
            f"{folder} is empty of sources. These kinds are read: {' '.join(SUFFIXES)}"
        )
    return [path for path in files if path.suffix.lower() in SUFFIXES]


def read_sources(*paths: str | os.PathLike[str], leaving_out: Iterable[str] = ()) -> list[Document]:
    """A document for each file, and for each file within each folder, to pass to ``check``.

    ``leaving_out`` names files that are not sources even if a folder holds them, such as the
    answer itself, which would support its every claim.
    """
    others = {Path(path).resolve() for path in leaving_out}
    documents: list[Document] = []
    for path in paths:
        documents += map(
            read_document, _files_in(Path(path), others) if os.path.isdir(path) else [path]
        )
    return documents
