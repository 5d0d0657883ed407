"""What the speed benchmarks share. Run them on an otherwise idle Linux machine."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

COMMAND = [sys.executable, "-m", "entails"]
T = TypeVar("T")

# A child's peak memory starts from its parent's, so a small process does the starting.
_LAUNCHER = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, "
    "code)"
)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def command(*arguments: object, repeats: int = 1) -> tuple[float, float]:
    """The median run of an entails command: seconds, and the peak MB of its largest process."""
    line = [sys.executable, "-c", _LAUNCHER, *COMMAND, *map(str, arguments)]
    runs = sorted(tuple(map(float, subprocess.check_output(line).split())) for _ in range(repeats))
    seconds, kilobytes, code = runs[repeats // 2]
    if code > 1:
        raise SystemExit(f"entails {arguments[0]} failed")
    return seconds, kilobytes / 1024


def keep_to_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
