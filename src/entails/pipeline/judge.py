"""A judge: plan, score, assemble."""

import os
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from entails.claims.split import Assertion
from entails.core.errors import InputError, LanguageError
from entails.core.labels import Matrix
from entails.core.pairs import Case, PairLike, as_pair
from entails.core.verdict import Claim, Verdict
from entails.encoder.runner import Runtime
from entails.ensemble.panel import Combiner, Panel
from entails.evidence.index import Sources
from entails.members.neural import OnEncoder
from entails.members.protocol import Member, Rows
from entails.members.reader import Calibration, Reader
from entails.pipeline.assembly import Assembler
from entails.pipeline.planning import MOST_CLAIMS, Plan, Planner, Run, SourcesLike, indexed
from entails.pipeline.routing import abroad, foreign_part, require_known_letters
from entails.pipeline.saving import save
from entails.pipeline.scoring import Scored, Scorer
from entails.pipeline.streaming import Stream

BATCH_CASES = 256
_BATCH_CHARACTERS = 5_000_000

Planned = tuple[Plan | InputError, str | None]
"""A pair's plan, or why it has none, and its id."""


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
    multilingual: "Callable[[], Judge] | None" = field(
        default=None, repr=False, metadata={"saved": False}
    )
    """Opens that preset."""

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

    def plan(
        self,
        hypothesis: str,
        sources: Sources,
        question: str | None = None,
        *,
        one_text: bool = False,
        most_claims: int = MOST_CLAIMS,
    ) -> Plan:
        """A plain pair is one sentence against ``one_text``, a string, with no question."""
        planner = Planner(hypothesis, sources, question, False, self.citations)
        claims, asides = planner.split(most_claims)
        judge, planner = self._routed(planner, claims)
        if not judge.reader:
            return planner.plan(claims, asides)
        lone = not (question or asides or claims[1:] or claims[0].citations)
        if lone and one_text:
            plan = planner.plan(claims, asides)
            if judge.document_combiner or not plan.claims[0].case.narrower:
                return plan
        plan = replace(planner, read=True).plan(claims, asides)
        if lone and judge.document_combiner and sources.documents:
            return replace(plan, runs=[replace(run, with_members=True) for run in plan.runs])
        return plan

    def _for_foreign(self) -> "Judge":
        if self.hands_over and self.multilingual and self.neural:
            return self.multilingual().running_on(self.neural[0].runtime)
        return self

    def _routed(self, planner: Planner, claims: Sequence[Assertion]) -> tuple["Judge", Planner]:
        """The judge that reads the pair's languages, and a planner for them."""
        if not (part := foreign_part(planner, claims)):
            if self.reader and self.reader.encoder.multilingual:  # It reads all languages alike.
                planner = abroad(planner, claims, None, self.reader.runtime)
            return self, planner
        judge = self._for_foreign()
        encoders = [each.encoder for each in judge.neural]
        if not (encoders and all(encoder.multilingual for encoder in encoders)):
            raise LanguageError(
                f"{part}, and {f'the judge {self.name!r}' if self.name else 'this judge'} reads "
                "English only. Use the 'multilingual' model, or translate it first."
            )
        # This loads the model, so a failed download is this pair's error and not its batch's.
        require_known_letters(claims, encoders[0].backend.tokenizer)
        return judge, abroad(planner, claims, part, encoders[0].runtime)

    def score(self, runs: Sequence[Run]) -> list[Scored]:
        """Each claim of each run. No run's scores depend on the others."""
        scores = {}
        for foreign in {run.foreign for run in runs}:
            judge = self._for_foreign() if foreign else self
            own = [run for run in runs if run.foreign == foreign]
            scores[foreign] = iter(Scorer(judge.members, judge.combine, judge.reader).score(own))
        return [next(scores[run.foreign]) for run in runs for _ in run.claims]

    def verdict(
        self,
        plan: Plan,
        scores: Sequence[Scored],
        identifier: str | None = None,
        *,
        explain: bool = False,
    ) -> Verdict:
        reader = (self._for_foreign() if plan.language else self).reader
        calibration = reader.calibration if reader else Calibration()
        assembler = Assembler(plan, calibration, self.threshold, self.two_way, explain)
        verdict = assembler.verdict(scores, identifier)
        return replace(verdict, language=plan.language) if plan.language else verdict

    def combine(self, panel: Panel, cases: Sequence[Case]) -> Matrix:
        """Three probabilities for each of the panel's cases."""
        result, selected = np.zeros((len(panel), 3)), is_selected(cases)
        routes = (self.combiner, ~selected), (self.document_combiner or self.combiner, selected)
        for combiner, mask in routes:
            rows = np.flatnonzero(mask)
            for start in range(0, len(rows), BATCH_CASES):
                part = rows[start : start + BATCH_CASES]
                result[part] = combiner.combine(panel[part])
        return result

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
        batch: list[Planned] = []
        cases = characters = 0
        for entry in self.plans(pairs):
            batch.append(entry)
            if isinstance(planned := entry[0], Plan):
                cases += max(len(planned.claims) - 1, 0)
                characters += sum(len(document.text) for document in planned.sources.documents)
            if cases + len(batch) >= BATCH_CASES or characters >= _BATCH_CHARACTERS:
                yield from self._outcomes(batch, explain)
                batch, cases, characters = [], 0, 0
        yield from self._outcomes(batch, explain)

    def plans(self, pairs: Iterable[PairLike]) -> Iterator[Planned]:
        """A run of pairs with one text indexes it once."""
        text: object = None
        sources = None
        for value in pairs:
            identifier = None
            outcome: Plan | InputError
            try:
                pair = as_pair(value)
                identifier = None if pair.id is None else str(pair.id)
                one_text = isinstance(pair.text, str)
                own = pair.text if one_text or not isinstance(pair.text, Iterable) else [*pair.text]
                if sources is None or own != text:
                    sources, text = indexed(own), own
                outcome = self.plan(pair.hypothesis, sources, pair.question, one_text=one_text)
            except InputError as error:
                outcome = error
            yield outcome, identifier

    def _outcomes(self, batch: Sequence[Planned], explain: bool) -> Iterator[Verdict | InputError]:
        runs = [run for plan, _ in batch if isinstance(plan, Plan) for run in plan.runs]
        scores = iter(self.score(runs) if runs else ())
        for plan, name in batch:
            if isinstance(plan, Plan):
                yield self.verdict(plan, [*islice(scores, len(plan.claims))], name, explain=explain)
            else:
                yield plan

    def _stream(self, sources: SourcesLike, question: str | None, explain: bool) -> Stream:
        def routed(planner: Planner, claims: Sequence[Assertion]) -> Planner:
            judge, planner = self._routed(planner, claims)
            return replace(planner, read=bool(judge.reader))

        reader = self.reader
        lenient = reader and replace(reader, calibration=reader.calibration.unfinished())
        judge = replace(self, reader=lenient)
        return Stream(
            partial(Planner, sources=indexed(sources), question=question, citations=self.citations),
            routed,
            lambda plan: judge.verdict(plan, self.score(plan.runs), explain=explain),
        )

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
    def neural(self) -> list[OnEncoder | Reader]:
        """The parts that run an encoder."""
        return [
            part for part in (*self.members, self.reader) if isinstance(part, OnEncoder | Reader)
        ]

    def with_neural(self, change: Callable[[Any], Any]) -> "Judge":
        """The same judge with each of those parts changed."""
        members = tuple(change(m) if isinstance(m, OnEncoder) else m for m in self.members)
        return replace(self, members=members, reader=self.reader and change(self.reader))

    def running_on(self, runtime: Runtime) -> "Judge":
        """The same judge with other threads, precision or device."""
        return self.with_neural(partial(replace, runtime=runtime))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the judge as JSON and safetensors. Only an earlier judge is ever replaced."""
        save(self, folder)


def is_selected(cases: Sequence[Case]) -> Rows:
    return np.array([bool(case.narrower) for case in cases], bool)
