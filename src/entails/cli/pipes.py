"""Standard streams whose reader may leave early, as ``head`` does, without changing the status."""

import errno
import io
import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_CLOSED = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


class _Pipe(io.FileIO):
    unread = False

    def write(self, content: "ReadableBuffer", /) -> int:
        if not self.unread:
            try:
                return super().write(content)
            except OSError as error:
                self.unread = True  # Any other error is raised once, and not again at exit.
                if error.errno not in _CLOSED:
                    raise
        return memoryview(content).nbytes


def forgiving(stream: TextIO, *, by_line: bool = False) -> TextIO:
    """The same stream, but what is written once its reader has left is dropped."""
    if stream is None or stream not in (sys.__stdout__, sys.__stderr__) or stream.isatty():
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False)),
        stream.encoding,
        stream.errors,
        line_buffering=by_line or getattr(stream, "write_through", False),
    )


def reader_has_left() -> bool:
    """Whether standard output goes unread."""
    pipe = getattr(sys.stdout.buffer, "raw", None)
    return isinstance(pipe, _Pipe) and pipe.unread
