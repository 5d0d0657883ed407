"""One queue for all clients: their claims are judged together, and each request gets its turn."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import InputError, ModelError
from entails.core.verdict import Verdict
from entails.documents.document import Document
from entails.evidence.index import Sources
from entails.pipeline.assembly import summarise
from entails.pipeline.judge import Judge
from entails.pipeline.planning import Plan, plan
from entails.runs.faults import apart
from entails.server.metrics import Metrics

MOST_CLAIMS = 1000
_SMALL = 20_000  # Characters. Larger requests are indexed in a lane of their own.
_TURN, _ROUND = 1200, 12_000  # Characters of evidence: for one request, and for one batch.


@dataclass(frozen=True)
class Question:
    sources: str | Sequence[Document]
    hypothesis: str
    question: str | None = None
    id: str | None = None


@dataclass
class _Job:
    waiting: deque[Plan]
    """The parts that are still to be judged."""
    done: "asyncio.Future[list[Verdict]]"
    verdicts: list[Verdict] = field(default_factory=list)
    seconds: float = 0.0


def _stop_if(dropped: threading.Event) -> None:
    if dropped.is_set():
        raise InputError("The client has left.")


class _WantedSources(Sources):
    """A thread cannot be cancelled. So planning stops itself, at its next search for evidence."""

    def __init__(self, sources: str | Sequence[Document], dropped: threading.Event) -> None:
        _stop_if(dropped)
        super().__init__(sources)
        self._dropped = dropped
        _stop_if(dropped)

    def coverage(self, stems: Sequence[str]) -> NDArray[np.float32]:
        _stop_if(self._dropped)
        return super().coverage(stems)


def _plans(questions: Sequence[Question], dropped: threading.Event) -> list[Plan]:
    plans: list[Plan] = []

    def planned(asked: Question) -> Plan:
        room = MOST_CLAIMS - sum(len(earlier.claims) for earlier in plans)
        sources = _WantedSources(asked.sources, dropped)
        return plan(asked.hypothesis, sources, asked.question, most_claims=room)

    for number, asked in enumerate(questions, 1):
        [outcome] = apart(lambda some: [*map(planned, some)], [asked])
        if isinstance(outcome, InputError):
            raise type(outcome)(f"Pair {number}: {outcome}") if len(questions) > 1 else outcome
        plans.append(outcome)
    return plans


def _parts(whole: Plan) -> list[Plan]:
    """The least pieces that can be judged apart with no change to the verdict; at least one."""
    return [replace(whole, claims=[claim]) for claim in whole.claims] or [whole]


def _joined(whole: Plan, verdicts: Sequence[Verdict]) -> Verdict:
    """The verdict of a plan, from those of its parts."""
    if len(verdicts) == 1:
        return verdicts[0]
    return summarise([c for verdict in verdicts for c in verdict.claims], whole.asides, None)


def _cost(part: Plan) -> int:
    return sum(len(view) + len(case.hypothesis) for case in part.cases for view in set(case.views))


class Batcher:
    def __init__(self, judge: Judge, metrics: Metrics) -> None:
        self._judge, self._metrics = judge, metrics
        self._jobs: deque[_Job] = deque()
        self._small, self._large, self._scoring = (ThreadPoolExecutor(1) for _ in range(3))
        self._task: asyncio.Task[None] | None = None

    async def judge(
        self, questions: Sequence[Question], size: int, *, explain: bool = False
    ) -> list[Verdict]:
        """``size`` is the number of characters in the questions."""
        loop, dropped = asyncio.get_running_loop(), threading.Event()
        lane, started = self._small if size < _SMALL else self._large, time.perf_counter()
        try:
            plans = await loop.run_in_executor(lane, _plans, questions, dropped)
        finally:
            dropped.set()
        parts, queued = [*map(_parts, plans)], time.perf_counter()
        job = _Job(deque(part for own in parts for part in own), loop.create_future())
        self._jobs.append(job)
        if self._task is None or self._task.done():
            self._task = loop.create_task(self._drain())
        judged = iter(await job.done)
        self._metrics.planning.observe(queued - started)
        self._metrics.waiting.observe(time.perf_counter() - queued - job.seconds)
        self._metrics.scoring.observe(job.seconds)
        verdicts = [
            replace(_joined(whole, [*islice(judged, len(own))]), id=asked.id)
            for whole, own, asked in zip(plans, parts, questions, strict=True)
        ]
        return verdicts if explain else [verdict.unexplained() for verdict in verdicts]

    def _next_batch(self) -> list[tuple[_Job, Plan]]:
        batch, total = [], 0
        while self._jobs and total < _ROUND:
            job, turn = self._jobs.popleft(), 0
            while job.waiting and turn < _TURN and not job.done.done():
                batch.append((job, job.waiting.popleft()))
                turn += _cost(batch[-1][1])
            total += turn
        return batch

    def _score(self, parts: list[Plan]) -> Sequence[Verdict | Exception]:
        def verdicts(some: Sequence[Plan]) -> list[Verdict]:
            return self._judge.verdicts([(part, None) for part in some], explain=True)

        try:
            return apart(verdicts, parts)
        except ModelError as error:
            return [error] * len(parts)

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._next_batch():
            self._metrics.batches.observe(len(batch))
            started = time.perf_counter()
            outcomes = await loop.run_in_executor(self._scoring, self._score, [p for _, p in batch])
            for (job, _), outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, Verdict):
                    job.verdicts.append(outcome)
                elif not job.done.done():
                    job.done.set_exception(outcome)
            for job in {id(job): job for job, _ in batch if not job.done.done()}.values():
                job.seconds += time.perf_counter() - started
                if job.waiting:
                    self._jobs.append(job)
                else:
                    job.done.set_result(job.verdicts)
