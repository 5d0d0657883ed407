"""Keep numpy's products on one thread while judging.

They are small, and after each, OpenBLAS's other threads spin on cores that the encoder needs.
"""

import os
import threading
from contextlib import ContextDecorator
from functools import cached_property
from typing import Any


class _OneThread(ContextDecorator):
    """The setting is the whole process's, so the last thread to leave puts it back."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._before: list[int] = []

    @cached_property
    def _libraries(self) -> list[Any]:
        if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
            return []
        from threadpoolctl import ThreadpoolController

        return list(ThreadpoolController().select(internal_api="openblas").lib_controllers)

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = [library.get_num_threads() for library in self._libraries]
                for library in self._libraries:
                    library.set_num_threads(1)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                for library, threads in zip(self._libraries, self._before, strict=True):
                    library.set_num_threads(threads)


one_blas_thread = _OneThread()
