"""Judge a stream of rows in order, a few seconds of work at a time, here or elsewhere."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any, Protocol

from entails.core.errors import InputError
from entails.core.pairs import Pair
from entails.core.verdict import Verdict
from entails.pipeline.judge import Judge
from entails.runs.faults import PairFaultError, apart, warm_up
from entails.tables.pair_files import Row

Judged = tuple[list[Verdict | InputError], float]
"""A chunk's outcomes, and the seconds that they took."""

_SECONDS = 3.0
"""A chunk's work: what a killed run loses. Shorter ones hold few equally long inputs to batch."""
_MOST_ROWS, _MOST_CHARACTERS = 512, 4_000_000
_FEWEST_CHARACTERS = 2000  # A chunk that had to load the model must not shrink the next ones.
_WORTH_PROCESSES = 2000
_MOST_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more.


class Pending(Protocol):
    def done(self) -> bool: ...

    def result(self) -> Judged: ...


class Workers(Protocol):
    def capacity(self) -> int:
        """How many chunks may be in flight."""

    def submit(self, pairs: list[Pair]) -> Pending: ...


def judge_chunk(judge: Judge, pairs: list[Pair], explain: bool) -> Judged:
    started = time.perf_counter()
    outcomes = apart(lambda some: list(judge.try_many(some, explain=explain)), pairs)
    if any(isinstance(outcome, PairFaultError) for outcome in outcomes):
        warm_up(judge)  # If this fails too, the fault is not the rows', and it ends the run.
    return outcomes, time.perf_counter() - started


def _start_process() -> None:
    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()


class LocalWorkers(ExitStack):
    """An encoder has threads of its own. Any other judge gets processes, once a run proves long."""

    def __init__(self, judge: Judge, cores: int, explain: bool = False) -> None:
        super().__init__()
        self._judge, self._explain = judge, explain
        cores = min(cores, _MOST_ON_WINDOWS) if sys.platform == "win32" else cores
        self._processes = 1 if judge.neural else cores
        self._pool: ProcessPoolExecutor | None = None
        self._submitted = 0

    def capacity(self) -> int:
        return 2 * self._processes if self._pool else 1

    def submit(self, pairs: list[Pair]) -> Pending:
        self._submitted += len(pairs)
        if self._pool is None and self._processes > 1 and self._submitted > _WORTH_PROCESSES:
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(self._processes, context, _start_process)
            self.callback(self._pool.shutdown, cancel_futures=True)
        if self._pool:
            return self._pool.submit(judge_chunk, self._judge, pairs, self._explain)
        future: Future[Judged] = Future()
        future.set_result(judge_chunk(self._judge, pairs, self._explain))
        return future


def _size(row: Row) -> int:
    """The text that a row brings, which its cost roughly follows."""
    if row.pair is None:
        return 100
    texts: Any = [row.pair.text] if isinstance(row.pair.text, str) else row.pair.text
    return sum(len(getattr(text, "text", text)) for text in texts) + 4 * len(row.pair.hypothesis)


class _Upcoming:
    """Rows that are read ahead, so that the last chunks can shrink and workers end together."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._source: Iterator[Row] | None = iter(rows)
        self._rows: deque[tuple[Row, int]] = deque()
        self._size = 0
        self.fault: InputError | None = None

    @property
    def finished(self) -> bool:
        return self._source is None and not self._rows

    def _read(self, characters: float, count: int) -> None:
        while self._source and self._size < characters and len(self._rows) < count:
            try:
                row = next(self._source)
            except StopIteration:
                self._source = None
            except InputError as error:  # The rows before a break in the file still count.
                self._source, self.fault = None, error
            else:
                self._rows.append((row, size := _size(row)))
                self._size += size

    def take(self, budget: float, ahead: int) -> tuple[list[Row], int]:
        """A chunk and its size. It has no more than its share of the next ``ahead`` chunks."""
        ahead = max(ahead, 1)
        self._read(ahead * budget, ahead * _MOST_ROWS)
        budget = min(budget, max(self._size / ahead, _FEWEST_CHARACTERS))
        chunk, taken = list[Row](), 0
        while self._rows and taken < budget and len(chunk) < _MOST_ROWS:
            row, size = self._rows.popleft()
            chunk.append(row)
            taken += size
        self._size -= taken
        return chunk, taken


def judge_rows(rows: Iterable[Row], workers: Workers) -> Iterator[list[tuple[Row, Verdict | str]]]:
    """Chunks of rows in order, each row with its verdict or the message of its error."""
    flying: deque[tuple[list[Row], int, Pending]] = deque()
    budget = float(_FEWEST_CHARACTERS)

    def land() -> list[tuple[Row, Verdict | str]]:
        nonlocal budget
        chunk, size, pending = flying.popleft()
        outcomes, seconds = pending.result()
        fitting = max(size * _SECONDS / max(seconds, 1e-3), _FEWEST_CHARACTERS)
        budget = min(2 * budget, fitting, _MOST_CHARACTERS)
        remaining = iter(outcomes)
        judged = [(row, next(remaining) if row.pair else str(row.error)) for row in chunk]
        return [(row, f"{row.place}: {o}" if isinstance(o, InputError) else o) for row, o in judged]

    upcoming = _Upcoming(rows)
    while not upcoming.finished:
        chunk, size = upcoming.take(budget, workers.capacity() // 2)
        if chunk:
            flying.append((chunk, size, workers.submit([row.pair for row in chunk if row.pair])))
        while flying and (
            upcoming.finished or flying[0][2].done() or len(flying) >= workers.capacity()
        ):
            yield land()
    if upcoming.fault:
        raise upcoming.fault
