"""Notice when a built folder has changed since it was built.

Hashing a graph takes as long as loading it. So it is hashed again only when the file system says
that a file was touched, and once a day for the damage that a file system cannot see.
"""

import hashlib
import json
import os
import uuid
from contextlib import suppress
from datetime import date
from pathlib import Path

_SEAL = "seal.json"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stamp(folder: Path, digests: dict[str, str]) -> str:
    # A program can set a file's mtime back, but not its ctime.
    stats = [(folder / name).stat() for name in digests]
    return repr([date.today(), *((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats)])


def _record(folder: Path, digests: dict[str, str], stamp: str) -> None:
    draft = folder / f".{uuid.uuid4().hex}"
    try:
        draft.write_text(json.dumps({"sha256": digests, "stamp": stamp}), "utf-8")
        draft.replace(folder / _SEAL)
    finally:
        draft.unlink(missing_ok=True)


def seal(folder: Path) -> None:
    """Put the folder's files on the disk, and record what they hold."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    for path in files:
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    digests = {path.relative_to(folder).as_posix(): _digest(path) for path in files}
    _record(folder, digests, _stamp(folder, digests))


def is_intact(folder: Path) -> bool:
    """Whether the folder was sealed, and its files still hold what they held then."""
    try:
        record = json.loads((folder / _SEAL).read_bytes())
        digests = dict(record["sha256"])
        stamp = _stamp(folder, digests)
        if stamp == record["stamp"]:
            return True
        if not digests or any(_digest(folder / name) != held for name, held in digests.items()):
            return False
    except (OSError, ValueError, LookupError, TypeError):
        return False
    with suppress(OSError):  # A read-only cache is hashed at each start.
        _record(folder, digests, stamp)
    return True
