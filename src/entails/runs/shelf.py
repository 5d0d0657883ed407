"""Results kept on disk between runs: for one user's eyes, within a size, and checked when read.

Nothing here is ever needed. A record that is absent, damaged or cannot be written is worked out
again, so runs can share the folder without a lock.
"""

import hashlib
import json
import logging
import os
import re
import stat
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

Record = Sequence[Any]
"""Arrays and JSON values."""

DAYS = 30
"""A record that has not been used for so long is removed."""
USER = os.getuid() if hasattr(os, "getuid") else 0  # As the file system gives it on Windows.

_OURS = re.compile(r"[0-9a-f]{64}(?:\.\w+\.partial)?")
_BLOCK = 4096
_DIGEST = 32


def as_json(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass")


def _packed(record: Record) -> bytes:
    arrays = {str(at): x for at, x in enumerate(record) if isinstance(x, np.ndarray)}
    rest = as_json([None if str(at) in arrays else x for at, x in enumerate(record)])
    return bytes(safetensors.numpy.save(arrays | {"rest": np.frombuffer(rest, np.uint8)}))


def _unpacked(content: bytes) -> Record:
    arrays = safetensors.numpy.load(content)
    return [arrays.get(str(at), x) for at, x in enumerate(json.loads(arrays["rest"].tobytes()))]


def _checksum(key: str, content: bytes) -> bytes:
    digest = hashlib.sha256(key.encode())
    digest.update(content)
    return digest.digest()


def _on_disk(size: int) -> int:
    return size + -size % _BLOCK


class Shelf:
    """Records by key, which is a SHA-256 in hex."""

    def __init__(self, folder: Path, limit: int) -> None:
        self.folder, self.limit = folder, limit
        self._in_use: set[str] = set()
        self._size = 0
        self._warned = False

    def _warn(self, reason: object) -> None:
        if not self._warned:
            self._warned = True
            logging.getLogger("entails").warning(
                "The index of sources is not kept, or not all of it: %s.", reason
            )

    def _require_own(self) -> None:
        status = self.folder.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != USER:
            raise OSError(f"{self.folder} is not a folder of your own")

    @cached_property
    def _ready(self) -> bool:
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self._require_own()
            self.folder.chmod(0o700)
            self._make_room(0)
        except OSError as error:
            self._warn(f"{error}. Set ENTAILS_CACHE to a folder that you can write to")
            return False
        return True

    def _files(self) -> list[tuple[float, int, str]]:
        """When each was last used, its size and its name; the longest unused first."""
        found = []
        with os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):  # Another run removed it.
                    if _OURS.fullmatch(entry.name) and entry.is_file(follow_symlinks=False):
                        status = entry.stat()
                        found.append((status.st_mtime, _on_disk(status.st_size), entry.name))
        return sorted(found)

    def _make_room(self, needed: int) -> None:
        """What this run uses stays. Or sources too large for the limit would push out, each time,
        the record that is wanted next."""
        files, oldest = self._files(), time.time() - DAYS * 86_400
        self._size = sum(size for _, size, _ in files)
        for used, size, name in files:
            if name not in self._in_use and (used < oldest or self._size + needed > self.limit):
                (self.folder / name).unlink(missing_ok=True)
                self._size -= size

    def get(self, key: str) -> Record | None:
        if not self._ready:
            return None
        with suppress(OSError), open(path := self.folder / key, "rb") as file:
            checksum, content = file.read(_DIGEST), file.read()
            if os.fstat(file.fileno()).st_uid == USER and checksum == _checksum(key, content):
                self._in_use.add(key)
                with suppress(OSError):
                    os.utime(path)
                return _unpacked(content)
        return None

    def put(self, key: str, record: Record) -> None:
        if not self._ready:
            return
        content = _packed(record)
        size = _on_disk(_DIGEST + len(content))
        try:
            if size <= self.limit < self._size + size and not self._warned:
                self._make_room(size + self.limit // 10)
            if self._size + size > self.limit:
                self._warn(f"it is past {self.limit / 1e6:g} MB. Raise ENTAILS_INDEX_MB")
                return
            handle, draft = tempfile.mkstemp(".partial", f"{key}.", self.folder)  # Mode 0600.
            try:
                with open(handle, "wb") as file:
                    file.writelines([_checksum(key, content), content])
                os.replace(draft, self.folder / key)
            finally:
                Path(draft).unlink(missing_ok=True)
        except FileNotFoundError:  # It was cleared meanwhile.
            return
        except OSError as error:
            self._warn(f"{self.folder} cannot be written to ({error.strerror})")
            return
        self._in_use.add(key)
        self._size += size

    def size(self) -> int:
        """In bytes."""
        return sum(size for _, size, _ in self._files()) if self.folder.is_dir() else 0

    def clear(self) -> None:
        if self.folder.exists():
            self._require_own()
            for _, _, name in self._files():
                (self.folder / name).unlink(missing_ok=True)
        self._size = 0
