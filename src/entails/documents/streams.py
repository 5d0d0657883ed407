"""Files and standard input as streams of bytes or lines, within stated limits."""

import codecs
import gzip
import io
import math
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from entails.core.errors import InputError

ROW_LIMIT = 32_000_000
"""Characters in one row."""
EXPANSION_LIMIT = 500
"""How many times its own size compressed input may grow to, once it is past ``ROW_LIMIT``."""

_CHUNK = 1 << 16
_WIDE = ["utf_16", "utf_16_le", "utf_16_be"]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")


def row_too_large(place: str) -> InputError:
    return InputError(
        f"{place}: a row is longer than the limit of {ROW_LIMIT:,} characters. "
        "Check for a missing line break or quote, or split the text into several sources."
    )


def require_modest_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ROW_LIMIT, EXPANSION_LIMIT * packed):
        raise InputError(
            f"{name} expands to more than {EXPANSION_LIMIT} times its size, which is the limit. "
            "If it is genuine, unpack it or save it as plain text first."
        )


def require_modest_zip(name: str, file: IO[bytes], largest: float = math.inf) -> None:
    """Office files are zip archives. No XML part may unpack to more than ``largest``."""
    with zipfile.ZipFile(file) as archive:
        for part in archive.infolist():
            require_modest_expansion(name, part.compress_size, part.file_size)
            if part.file_size > largest and part.filename.endswith(".xml"):
                raise InputError(f"{name} unpacks to more than {largest:,} bytes. Split it.")
    file.seek(0)


class Counted(io.RawIOBase):
    """Counts the bytes that are read from a stream."""

    def __init__(self, stream: Any, name: str, packed: "Counted | None" = None) -> None:
        self.stream, self.label, self.packed, self.count = stream, name, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size: int = self.stream.readinto1(buffer)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{self.label} is damaged or cut short: {error}") from error
        self.count += size
        if self.packed:
            require_modest_expansion(self.label, self.packed.count, self.count)
        return size


def display_name(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def opened(path: str) -> Iterator[tuple["io.BufferedReader[Any]", Counted]]:
    """The content, unpacked if gzipped; and the count of bytes taken from the file itself."""
    try:
        file = open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    with file:
        name = display_name(path)
        raw = Counted(file, name)
        stream = io.BufferedReader(raw, _CHUNK)
        if stream.peek(2)[:2] == b"\x1f\x8b":
            stream = io.BufferedReader(Counted(gzip.GzipFile(fileobj=stream), name, raw), _CHUNK)
        yield stream, raw


def encoding_of(sample: bytes, name: str, declared: str | None = None) -> str:
    """The first that fits: a guess at the likeliest is often wrong when the text is short."""
    from charset_normalizer import from_bytes

    wide = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    wide |= sample.count(0) > len(sample) // 8
    encodings = _WIDE if wide else ["utf_8", declared or "cp1252", "cp1252"]
    fits = from_bytes(
        sample, cp_isolation=encodings, threshold=math.inf, preemptive_behaviour=False
    )
    fitting = [encoding for fit in fits for encoding in fit.could_be_from_charset]
    if not fitting:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return fitting[0] if wide else min(fitting, key=encodings.index)


def decoded(content: bytes, name: str, charset: str | None = None) -> str:
    """A whole file's text. ``charset`` is what the file says of itself, as browsers take it."""
    from charset_normalizer.utils import iana_name

    declared = iana_name(charset, strict=False) if charset else None
    if declared in ("latin_1", "ascii", *_WIDE):
        declared = None
    if content.isascii() and b"\0" not in content:
        return content.decode(declared if declared == "iso2022_jp" else "ascii")
    return content.decode(encoding_of(content, name, declared)).removeprefix("\ufeff")


def _decoded(stream: io.BufferedReader, name: str) -> Iterator[str]:
    """ASCII reads the same in any encoding, so the first chunk that is not ASCII settles it."""
    decoder = None
    while chunk := stream.read1(_CHUNK):
        if decoder is None and chunk.isascii() and b"\0" not in chunk:
            yield chunk.decode()
            continue
        if decoder is None:
            chunk += stream.read(len(chunk) % 2) if b"\0" in chunk else stream.readline(ROW_LIMIT)
            decoder = codecs.getincrementaldecoder(encoding_of(chunk, name))("surrogateescape")
        try:
            yield decoder.decode(chunk)
        except UnicodeError as error:
            raise InputError(f"{name} has damaged text ({error}). Save it as UTF-8.") from error


def chunks(stream: io.BufferedReader, name: str) -> Iterator[str]:
    text = _decoded(stream, name)
    yield next(text, "").removeprefix("\ufeff")
    yield from text


def lines(text: Iterator[str], name: str) -> Iterator[str]:
    """Lines with their endings. Only CR and LF end one."""
    pending: list[str] = []
    number = size = 0
    for chunk in text:
        pending.append(chunk)
        size += len(chunk)
        end = max(chunk.rfind("\n"), chunk.rfind("\r", 0, -1)) + 1  # A last CR may be half of CRLF.
        if end:
            pending[-1] = chunk[:end]
            whole = _LINE.findall("".join(pending))
            number += len(whole)
            yield from whole
            pending, size = [chunk[end:]], len(chunk) - end
        if size > ROW_LIMIT:
            raise row_too_large(f"{name}, line {number + 1}")
    if size:
        yield "".join(pending)
