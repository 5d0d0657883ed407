"""A judge: plan, score, assemble."""

import os
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

from entails.core.blas import one_blas_thread
from entails.core.errors import InputError
from entails.core.pairs import PairLike
from entails.core.verdict import Claim, Verdict
from entails.encoder.runner import Runtime
from entails.ensemble.panel import Combiner
from entails.evidence.index import Sources
from entails.members.neural import OnEncoder
from entails.members.protocol import Member
from entails.members.reader import Calibration, Reader
from entails.pipeline.assembly import Assembler
from entails.pipeline.batches import Planned, batches, planned
from entails.pipeline.planning import MOST_CLAIMS, Plan, Planner, Run, SourcesLike, indexed
from entails.pipeline.routing import Router
from entails.pipeline.saving import save
from entails.pipeline.scoring import Ensemble, ScoredClaim
from entails.pipeline.streaming import Stream


@dataclass(frozen=True, eq=False)
class Judge:
    """Get one from ``entails.load`` or ``entails.train``. It is safe to share between threads,
    and cheap to send to another process: encoders load there on first use."""

    name: str
    members: tuple[Member, ...] = field(repr=False)
    combiner: Combiner = field(repr=False)
    document_combiner: Combiner | None = field(default=None, repr=False)
    """Takes over where the evidence was selected from a long source."""
    two_way: bool = False
    threshold: float = 0.5
    reader: Reader | None = field(default=None, repr=False)
    """Judges answers, and leaves plain pairs to the members."""
    citations: bool = field(default=True, metadata={"saved": False})
    """Whether a claim must be backed by the sources that it cites."""
    hands_over: bool = False
    """Whether what is not English goes to the ``multilingual`` preset."""
    multilingual: Callable[[], Ensemble] | None = field(
        default=None, repr=False, metadata={"saved": False}
    )
    """Opens that preset's parts."""

    def __post_init__(self) -> None:
        if not 0 < self.threshold < 1:
            raise InputError(f"The threshold must be between 0 and 1, not {self.threshold}.")

    def judge(
        self,
        text: SourcesLike,
        hypothesis: str,
        *,
        question: str | None = None,
        explain: bool = False,
    ) -> Verdict:
        """Does the text entail the hypothesis? ``explain`` adds each member's say to each claim."""
        plan = self.plan(hypothesis, indexed(text), question, one_text=isinstance(text, str))
        return self.verdict(plan, self.score(plan.runs), explain=explain)

    def check(
        self,
        answer: str,
        sources: SourcesLike,
        *,
        question: str | None = None,
        explain: bool = False,
    ) -> Verdict:
        """Do the sources support every claim of the answer, given in reply to ``question``?"""
        return self.judge(indexed(sources), answer, question=question, explain=explain)

    @one_blas_thread
    def plan(
        self,
        hypothesis: str,
        sources: Sources,
        question: str | None = None,
        *,
        one_text: bool = False,
        most_claims: int = MOST_CLAIMS,
    ) -> Plan:
        """Split the answer, choose who judges it, and select each claim's evidence."""
        planner = Planner(hypothesis, sources, question, citations=self.citations)
        return self._router.plan(planner, planner.split(most_claims), one_text=one_text)

    @one_blas_thread
    def score(self, runs: Sequence[Run]) -> list[ScoredClaim]:
        """Each claim of each run. No run's scores depend on the others."""
        return self._router.score(runs)

    def verdict(
        self,
        plan: Plan,
        scores: Sequence[ScoredClaim],
        identifier: str | None = None,
        *,
        explain: bool = False,
    ) -> Verdict:
        """Calibrate the scores, and add labels, evidence, marks and citations."""
        reader = self._router.ensemble(foreign=bool(plan.language)).reader
        calibration = reader.calibration if reader else Calibration()
        assembler = Assembler(plan, calibration, self.threshold, self.two_way, explain)
        return assembler.verdict(scores, identifier)

    def judge_many(self, pairs: Iterable[PairLike], *, explain: bool = False) -> Iterator[Verdict]:
        """Verdicts in order, in bounded memory. A pair that cannot be judged raises in its turn."""
        for number, outcome in enumerate(self.try_many(pairs, explain=explain), 1):
            if isinstance(outcome, InputError):
                raise InputError(f"Pair {number}: {outcome}") from outcome
            yield outcome

    def try_many(
        self, pairs: Iterable[PairLike], *, explain: bool = False
    ) -> Iterator[Verdict | InputError]:
        """Like ``judge_many``, but a pair that cannot be judged yields its error in its place."""
        for batch in batches(self.plans(pairs)):
            runs = [run for plan, _ in batch if isinstance(plan, Plan) for run in plan.runs]
            scores = iter(self.score(runs))
            for plan, name in batch:
                if isinstance(plan, InputError):
                    yield plan
                else:
                    own = list(islice(scores, len(plan.claims)))
                    yield self.verdict(plan, own, name, explain=explain)

    def plans(self, pairs: Iterable[PairLike]) -> Iterator[Planned]:
        return planned(pairs, self.plan)

    def _stream(self, sources: SourcesLike, question: str | None, explain: bool) -> Stream:
        def judged(plan: Plan) -> Verdict:
            return self.verdict(plan, self.score(plan.runs), explain=explain)

        planner = partial(Planner, question=question, citations=self.citations, questions={})
        return Stream(partial(planner, sources=indexed(sources)), self._router, judged)

    def check_stream(
        self,
        chunks: Iterable[str],
        sources: SourcesLike,
        *,
        question: str | None = None,
        explain: bool = False,
    ) -> Iterator[Claim]:
        """Each claim of an answer as soon as it is complete. Offsets slice the joined chunks."""
        stream = self._stream(sources, question, explain)
        for chunk in chunks:
            yield from stream.feed(chunk)
        yield from stream.finish()

    async def acheck_stream(
        self,
        chunks: AsyncIterable[str],
        sources: SourcesLike,
        *,
        question: str | None = None,
        explain: bool = False,
    ) -> AsyncIterator[Claim]:
        """``check_stream`` over an async iterator. The work is done off the event loop."""
        from asyncio import to_thread

        stream = await to_thread(self._stream, sources, question, explain)
        async for chunk in chunks:
            claims = stream.feed(chunk)
            while claim := await to_thread(next, claims, None):
                yield claim
        claims = stream.finish()
        while claim := await to_thread(next, claims, None):
            yield claim

    @property
    def ensemble(self) -> Ensemble:
        return Ensemble(self.members, self.combiner, self.document_combiner, self.reader)

    @property
    def _router(self) -> Router:
        return Router(self.name, self.ensemble, self.multilingual if self.hands_over else None)

    @property
    def neural(self) -> list[OnEncoder | Reader]:
        """The parts that run an encoder."""
        return self.ensemble.neural

    def with_neural(self, change: Callable[[Any], Any]) -> "Judge":
        """The same judge with each of those parts changed."""
        return replace(self, **vars(self.ensemble.with_neural(change)))

    def running_on(self, runtime: Runtime) -> "Judge":
        """The same judge with other threads, precision or device."""
        return self.with_neural(partial(replace, runtime=runtime))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the judge as JSON and safetensors. Only an earlier judge is ever replaced."""
        save(self, folder)
