"""A process's peak memory, and for how long its encoder has run, in a file that others can read.

``python -m speed.meter ARGUMENTS`` is the entails command with the meter on.
"""

import atexit
import os
import struct
import threading
import time
from pathlib import Path
from typing import Any

VARIABLE = "ENTAILS_BENCH_METER"
_RECORD = struct.Struct("dd")


def read(path: Path) -> tuple[float, float]:
    """Seconds in which some graph was running, and MB."""
    return _RECORD.unpack(path.read_bytes() or bytes(_RECORD.size))


class Meter:
    def __init__(self) -> None:
        self._file = os.open(os.environ[VARIABLE], os.O_WRONLY)
        self._lock = threading.Lock()
        self._running, self._since, self._seconds = 0, 0.0, 0.0

    def record(self) -> None:
        # getrusage would count the parent's peak too.
        kilobytes = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
        os.pwrite(self._file, _RECORD.pack(self._seconds, int(kilobytes) / 1024), 0)

    def _step(self, change: int) -> None:
        with self._lock:
            now = time.perf_counter()
            self._seconds += now - self._since if self._running else 0
            self._running, self._since = self._running + change, now
            if not self._running:
                self.record()

    def watch(self) -> None:
        """Only the runtime's ``run`` counts: not loading a graph, tokenising or laying out."""
        from entails.encoder.onnx_backend import Graph

        load = Graph._load

        def metered(graph: Graph, threads: int) -> Any:
            session = load(graph, threads)
            run = session.run

            def timed(*arguments: Any) -> Any:
                self._step(1)
                try:
                    return run(*arguments)
                finally:
                    self._step(-1)

            session.run = timed
            return session

        Graph._load = metered


if __name__ == "__main__":
    import sys

    from entails.cli.main import main

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As main does, before numpy loads.
    meter = Meter()
    atexit.register(meter.record)
    if {"small", "base", "large"} & set(sys.argv):
        meter.watch()
    main()
