"""Tell what kind of file some bytes are, and have that kind's reader make a document of them."""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from pathlib import PurePath
from typing import Any

from entails.core.errors import EntailsError, InputError, MissingExtraError
from entails.documents import json_tree, streams
from entails.documents.document import Document, line_starts
from entails.documents.formats.parts import Part, warn
from entails.documents.formats.writing import as_markdown

SIZE_LIMIT = 200_000_000
"""Bytes in one source file."""

_PACKED = ".pdf .docx .xlsx .xlsm .pptx".split()
_HTML = ".html .htm .xhtml".split()
_JSON = ".json .jsonl .ndjson".split()
SUFFIXES = [
    *".txt .text .md .markdown .rst .log".split(),
    *_HTML,
    *_JSON,
    *".csv .tsv .eml .srt .vtt".split(),
    *_PACKED,
]

_OFFICE = {"word/": "word", "xl/": "workbook", "ppt/": "slides"}
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old Office file, or one with a password. Save it as docx, xlsx, pptx "
    "or eml, with no password",
    b"{\\rtf": "Rich Text. Save it as docx",
}
_IS_HTML = re.compile(r"(?i)\s*+(?:<\?xml[^<>]*>\s*+)?<(?:!doctype html|html)")
_CHARSET = re.compile(rb"""(?i)<(?:meta|\?xml)\s[^<>]*?(?:charset|encoding)\s*=\s*["']?([\w-]+)""")
_MOST_ENCLOSED = 5


def _suffix(name: str) -> str:
    return PurePath(name.lower().removesuffix(".gz")).suffix


def is_read(name: str) -> bool:
    return _suffix(name) in SUFFIXES


def _read(kind: str, *arguments: Any) -> Iterable[Part]:
    """Each kind's module is loaded on first use."""
    parts: Iterable[Part] = import_module(f"entails.documents.formats.{kind}").read(*arguments)
    return parts


def _starts(places: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    """The offset at which each line or page begins."""
    starts: list[int] = []
    for offset, place in places:
        starts += [offset] * (place - len(starts))
    return tuple(starts)


def _lined(parts: Iterable[Part], name: str) -> Document:
    text, places = as_markdown(parts, name)
    return Document(text, name, line_starts=_starts(places) or (len(text),))


def _paged(parts: Iterable[Part], name: str) -> Document:
    text, places = as_markdown(parts, name)
    return Document(text, name, _starts(places))


def _office(content: bytes, name: str) -> Document:
    file = io.BytesIO(content)
    streams.require_modest_zip(name, file, SIZE_LIMIT)
    with zipfile.ZipFile(file) as archive:
        inside = archive.namelist()
    for folder, kind in _OFFICE.items():
        if any(part.startswith(folder) for part in inside):
            return (_paged if kind == "slides" else _lined)(_read(kind, content, name), name)
    raise InputError(
        f"{name} is an archive of a kind not read here. Save it as docx, xlsx or pptx."
    )


def _attached(depth: int, content: bytes, name: str) -> str:
    if not is_read(name) or depth > _MOST_ENCLOSED:
        warn(name, "it is of a kind not read here.")
        return ""
    try:
        return parse_document(content, name, depth).text
    except InputError as error:
        warn(name, f"it is not read. {error}")
        return ""


def _page(markup: str, name: str) -> Document:
    markup = re.sub(r"\r\n?", "\n", markup)
    text, places = as_markdown(_read("html", markup), name)
    lines = line_starts(markup)
    return Document(
        text, name, line_starts=_starts((at, bisect_right(lines, place)) for at, place in places)
    )


def _textual(content: bytes, name: str) -> Document:
    suffix = _suffix(name)
    is_page = suffix in _HTML or _IS_HTML.match(content[:200].decode("latin-1"))
    declared = _CHARSET.search(content, 0, 8192) if is_page else None
    text = streams.decoded(content, name, declared[1].decode() if declared else None)
    if text.count("\0") > 1 + len(text) // 200 or (suffix in _PACKED and text):
        raise InputError(f"{name} is damaged, or is not one of these kinds: {' '.join(SUFFIXES)}")
    if is_page or _IS_HTML.match(text):
        return _page(text, name)
    if suffix in (".csv", ".tsv"):
        return _lined(_read("separated", text), name)
    is_captions = suffix in (".srt", ".vtt") or re.match(r"WEBVTT|1\r?\n\d\d:", text)
    if is_captions and "-->" in text:
        return _lined(_read("subtitles", text), name)
    if suffix in _JSON and text.strip() and not json_tree.parse(text):
        warn(name, "it is not a valid JSON object or list, and is read as plain text.")
    return Document(text, name)


def parse_document(content: bytes, name: str, depth: int = 0) -> Document:
    """``depth`` is how many messages the file is enclosed in."""
    for signature, kind in _NOT_READ.items():
        if content.startswith(signature):
            raise InputError(f"{name} is {kind}.")
    try:
        if content.startswith(b"%PDF-") or (_suffix(name) == ".pdf" and b"%PDF-" in content[:1024]):
            document = _paged(_read("pdf", content, name), name)
        elif content.startswith(b"PK\x03\x04"):
            document = _office(content, name)
        elif _suffix(name) == ".eml":
            document = _lined(_read("mail", content, name, partial(_attached, depth + 1)), name)
        else:
            document = _textual(content, name)
    except (EntailsError, Warning):
        raise
    except ImportError as error:
        raise MissingExtraError(f"Reading {name}", "documents") from error
    except Exception as error:  # Each library has errors of its own.
        raise InputError(
            f"{name} is damaged, locked, or of a kind not read here ({error})."
        ) from error
    if not document.text.strip():
        raise InputError(f"{name} is empty: it has no text to read.")
    return document
