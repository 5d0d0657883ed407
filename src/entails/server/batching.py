"""One queue for all clients: their claims are judged together, and each request gets its turn."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from entails.core.errors import InputError
from entails.core.verdict import Claim, Verdict
from entails.pipeline.assembly import summarise
from entails.pipeline.judge import Judge
from entails.pipeline.planning import Plan, SourcesLike, plan

MOST_CLAIMS = 1000
_SMALL = 20_000  # Characters. Larger requests are indexed in a lane of their own.
_TURN, _ROUND = 1200, 12_000  # Characters of evidence: for one request, and for one batch.


@dataclass(frozen=True)
class Question:
    sources: SourcesLike
    hypothesis: str
    question: str | None = None
    id: str | None = None


@dataclass
class _Job:
    waiting: deque[Plan]
    """A plan for each claim."""
    done: "asyncio.Future[list[Claim]]"
    claims: list[Claim] = field(default_factory=list)


def _plans(questions: Sequence[Question]) -> list[Plan]:
    plans: list[Plan] = []
    room = MOST_CLAIMS
    for number, asked in enumerate(questions, 1):
        try:
            plans.append(plan(asked.hypothesis, asked.sources, asked.question, most_claims=room))
        except InputError as error:
            raise InputError(f"Pair {number}: {error}" if len(questions) > 1 else error) from None
        room -= len(plans[-1].claims)
    return plans


def _cost(part: Plan) -> int:
    return sum(len(view) + len(case.hypothesis) for case in part.cases for view in set(case.views))


class Batcher:
    def __init__(self, judge: Judge, on_batch: Callable[[int], None]) -> None:
        self._judge, self._on_batch = judge, on_batch
        self._jobs: deque[_Job] = deque()
        self._small, self._large, self._scoring = (ThreadPoolExecutor(1) for _ in range(3))
        self._task: asyncio.Task[None] | None = None

    async def judge(
        self, questions: Sequence[Question], size: int, *, explain: bool = False
    ) -> list[Verdict]:
        """``size`` is the number of characters in the questions."""
        loop = asyncio.get_running_loop()
        plans = await loop.run_in_executor(
            self._small if size < _SMALL else self._large, _plans, questions
        )
        parts = deque(replace(p, claims=[claim]) for p in plans for claim in p.claims)
        job = _Job(parts, loop.create_future())
        self._jobs.append(job)
        if self._task is None or self._task.done():
            self._task = loop.create_task(self._drain())
        claims = (claim if explain else replace(claim, members=()) for claim in await job.done)
        return [
            summarise([next(claims) for _ in planned.claims], planned.asides, asked.id)
            for planned, asked in zip(plans, questions, strict=True)
        ]

    def _next_batch(self) -> list[tuple[_Job, Plan]]:
        batch, total = [], 0
        while self._jobs and total < _ROUND:
            job, turn = self._jobs.popleft(), 0
            while job.waiting and turn < _TURN and not job.done.done():
                batch.append((job, job.waiting.popleft()))
                turn += _cost(batch[-1][1])
            total += turn
        return batch

    def _score(self, parts: list[Plan]) -> list[Verdict]:
        return self._judge.verdicts([(part, None) for part in parts], explain=True)

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while batch := self._next_batch():
            self._on_batch(len(batch))
            jobs = list({id(job): job for job, _ in batch}.values())
            try:
                verdicts = await loop.run_in_executor(
                    self._scoring, self._score, [p for _, p in batch]
                )
            except (
                Exception
            ) as error:  # It reaches every request of the batch, and the queue goes on.
                for job in jobs:
                    if not job.done.done():
                        job.done.set_exception(error)
                continue
            for (job, _), verdict in zip(batch, verdicts, strict=True):
                job.claims += verdict.claims
            for job in jobs:
                if job.waiting:
                    self._jobs.append(job)
                elif not job.done.done():
                    job.done.set_result(job.claims)
