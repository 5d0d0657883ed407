"""Time a command; or several ways of doing the same work, each in a process of its own."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from speed import meter

COMMAND = [sys.executable, "-m", "speed.meter"]

Work = Callable[[list[Any]], Any]
Way = Callable[[], Work | AbstractContextManager[Work]]
"""Gets ready, and gives the function that does some items. It must pickle. A way that starts a
command is a context manager, and the figures are then that command's."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    encoder: float = 0.0
    megabytes: float = 0.0
    results: list[Any] = field(default_factory=list, repr=False)

    def each_of(self, count: int) -> "Timing":
        return Timing(self.seconds / count, self.encoder / count, self.megabytes, self.results)


def timed(work: Callable[[], Any]) -> Timing:
    started = time.perf_counter()
    result = work()
    return Timing(time.perf_counter() - started, results=[result])


@contextmanager
def new_meter() -> Iterator[Path]:
    with tempfile.NamedTemporaryFile() as file:
        yield Path(file.name)


def command(*arguments: object, repeats: int = 1, **environment: object) -> Timing:
    """The median run of an entails command, from the start of its process to its end."""

    def once() -> Timing:
        with new_meter() as path:
            more = {name: str(x) for name, x in {**environment, meter.VARIABLE: path}.items()}
            started = time.perf_counter()
            done = subprocess.run(
                [*COMMAND, *map(str, arguments)], env=os.environ | more, capture_output=True
            )
            seconds = time.perf_counter() - started
            if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
                raise RuntimeError(f"entails {arguments[0]} failed: {done.stderr.decode()}")
            return Timing(seconds, *meter.read(path), [done.stdout])

    return sorted((once() for _ in range(repeats)), key=lambda run: run.seconds)[repeats // 2]


class _Runner:
    """Lives in a way's process."""

    stack = ExitStack()
    work: Work
    own: meter.Meter | None = None

    @classmethod
    def start(cls, way: Way, path: Path) -> None:
        os.environ[meter.VARIABLE] = str(path)
        if isinstance(work := way(), AbstractContextManager):
            work = cls.stack.enter_context(work)
        else:
            cls.own = meter.Meter()
            cls.own.watch()
        cls.work = work

    @classmethod
    def run(cls, items: list[Any]) -> Timing:
        timing = timed(lambda: cls.work(items))
        if cls.own:
            cls.own.record()
        return timing

    @classmethod
    def stop(cls) -> None:
        cls.stack.close()


def race(
    ways: Mapping[str, Way], warm_up: list[Any], turns: Sequence[list[Any]]
) -> dict[str, Timing]:
    """Each way's time for one item. They take turns, so a change in the machine's speed touches
    all of them."""
    with ExitStack() as stack:
        meters = {name: stack.enter_context(new_meter()) for name in ways}
        pools, starting = {}, []
        for name, way in ways.items():
            context = multiprocessing.get_context("spawn")
            pools[name] = pool = stack.enter_context(ProcessPoolExecutor(1, context))
            stack.callback(pool.submit, _Runner.stop)
            starting += [
                pool.submit(_Runner.start, way, meters[name]),
                pool.submit(_Runner.run, warm_up),
            ]
        for step in starting:
            step.result()
        before = {name: meter.read(path)[0] for name, path in meters.items()}
        runs = [
            {name: pool.submit(_Runner.run, turn).result() for name, pool in pools.items()}
            for turn in turns
        ]
        found = {}
        for name, path in meters.items():
            encoder, megabytes = meter.read(path)
            seconds = sum(run[name].seconds for run in runs)
            results = [each for run in runs for each in run[name].results[0] or ()]
            timing = Timing(seconds, encoder - before[name], megabytes, results)
            found[name] = timing.each_of(sum(map(len, turns)))
        return found


def in_turns(items: list[Any], size: int) -> list[list[Any]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
