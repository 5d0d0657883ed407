"""One queue for all clients: their claims are judged together, and each request gets its turn."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import InputError, ModelError
from entails.core.verdict import Verdict
from entails.documents.document import Document
from entails.evidence.index import Sources
from entails.pipeline.judge import Judge
from entails.pipeline.planning import Plan, Run
from entails.pipeline.scoring import ScoredClaim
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
    waiting: deque[Run]
    done: "asyncio.Future[list[ScoredClaim]]"
    scores: list[ScoredClaim] = field(default_factory=list)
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


def _plans(judge: Judge, questions: Sequence[Question], dropped: threading.Event) -> list[Plan]:
    plans: list[Plan] = []

    def planned(asked: Question) -> Plan:
        room = MOST_CLAIMS - sum(len(earlier.claims) for earlier in plans)
        sources = _WantedSources(asked.sources, dropped)
        one_text = isinstance(asked.sources, str)
        return judge.plan(
            asked.hypothesis, sources, asked.question, one_text=one_text, most_claims=room
        )

    for number, asked in enumerate(questions, 1):
        [outcome] = apart(lambda some: [*map(planned, some)], [asked])
        if isinstance(outcome, InputError):
            raise type(outcome)(f"Pair {number}: {outcome}") if len(questions) > 1 else outcome
        plans.append(outcome)
    return plans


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
            plans = await loop.run_in_executor(lane, _plans, self._judge, questions, dropped)
        finally:
            dropped.set()
        queued = time.perf_counter()
        job = _Job(deque(run for plan in plans for run in plan.runs), loop.create_future())
        if job.waiting:
            self._jobs.append(job)
            if self._task is None or self._task.done():
                self._task = loop.create_task(self._drain())
        scores = iter(await job.done if job.waiting else ())
        self._metrics.planning.observe(queued - started)
        self._metrics.waiting.observe(time.perf_counter() - queued - job.seconds)
        self._metrics.scoring.observe(job.seconds)
        return [
            self._judge.verdict(
                plan, [*islice(scores, len(plan.claims))], asked.id, explain=explain
            )
            for plan, asked in zip(plans, questions, strict=True)
        ]

    def _next_batch(self) -> list[tuple[_Job, Run]]:
        batch, total = [], 0
        while self._jobs and total < _ROUND:
            job, turn = self._jobs.popleft(), 0
            while job.waiting and turn < _TURN and not job.done.done():
                batch.append((job, job.waiting.popleft()))
                turn += batch[-1][1].size
            total += turn
        return batch

    def _score(self, runs: list[Run]) -> Sequence[list[ScoredClaim] | Exception]:
        def by_run(some: Sequence[Run]) -> list[list[ScoredClaim]]:
            scores = iter(self._judge.score(some))
            return [[*islice(scores, len(run.claims))] for run in some]

        try:
            return apart(by_run, runs)
        except ModelError as error:
            return [error] * len(runs)

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._next_batch():
            self._metrics.batches.observe(len(batch))
            started = time.perf_counter()
            outcomes = await loop.run_in_executor(self._scoring, self._score, [p for _, p in batch])
            for (job, _), outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, list):
                    job.scores += outcome
                elif not job.done.done():
                    job.done.set_exception(outcome)
            for job in {id(job): job for job, _ in batch if not job.done.done()}.values():
                job.seconds += time.perf_counter() - started
                if job.waiting:
                    self._jobs.append(job)
                else:
                    job.done.set_result(job.scores)
