"""A judge: members, and a way to combine them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import Matrix
from entails.core.pairs import Case, PairLike, as_pair
from entails.core.verdict import Verdict
from entails.encoder.runner import Runtime
from entails.ensemble.panel import Combiner, Panel
from entails.evidence.index import Sources
from entails.members.neural import OnEncoder
from entails.members.protocol import Member, Rows
from entails.pipeline.assembly import Assembler
from entails.pipeline.planning import Plan, SourcesLike, plan

BATCH_CASES = 256
_BATCH_CHARACTERS = 5_000_000


def plan_pairs(pairs: Iterable[PairLike]) -> Iterator[tuple[Plan | InputError, str | None]]:
    """Each pair's plan, or why it has none, and its id. A run of one text is indexed once."""
    text: object = None
    sources = None
    for value in pairs:
        identifier = None
        outcome: Plan | InputError
        try:
            pair = as_pair(value)
            identifier = None if pair.id is None else str(pair.id)
            own = (
                pair.text
                if isinstance(pair.text, str) or not isinstance(pair.text, Iterable)
                else list(pair.text)
            )
            if sources is None or own != text:
                sources, text = Sources(pair.text), own
            outcome = plan(pair.hypothesis, sources, pair.question)
        except InputError as error:
            outcome = error
        yield outcome, identifier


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
    citations: bool = field(default=True, metadata={"saved": False})
    """Whether a claim must be backed by the sources that it cites."""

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
        return self.verdicts([(plan(hypothesis, text, question), None)], explain=explain)[0]

    def check(
        self,
        answer: str,
        sources: SourcesLike,
        *,
        question: str | None = None,
        explain: bool = False,
    ) -> Verdict:
        """Do the sources support every claim of the answer, given in reply to ``question``?"""
        return self.judge(sources, answer, question=question, explain=explain)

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
        batch: list[tuple[Plan | InputError, str | None]] = []
        cases = characters = 0
        for entry in plan_pairs(pairs):
            batch.append(entry)
            if isinstance(planned := entry[0], Plan):
                cases += len(planned.claims) - 1
                characters += sum(len(document.text) for document in planned.sources.documents)
            if cases + len(batch) >= BATCH_CASES or characters >= _BATCH_CHARACTERS:
                yield from self._outcomes(batch, explain)
                batch, cases, characters = [], 0, 0
        yield from self._outcomes(batch, explain)

    def _outcomes(
        self, batch: Sequence[tuple[Plan | InputError, str | None]], explain: bool
    ) -> Iterator[Verdict | InputError]:
        plans = [(planned, name) for planned, name in batch if isinstance(planned, Plan)]
        verdicts = iter(self.verdicts(plans, explain=explain))
        return (next(verdicts) if isinstance(planned, Plan) else planned for planned, _ in batch)

    def verdicts(
        self, plans: Sequence[tuple[Plan, str | None]], *, explain: bool = False
    ) -> list[Verdict]:
        cases = [case for planned, _ in plans for case in planned.cases]
        panel = Panel(self.members, cases)
        probabilities = self.combine(panel, is_selected(cases))
        assembler = Assembler(panel, probabilities, self.threshold, self.two_way, explain)
        verdicts, row = [], 0
        for planned, identifier in plans:
            verdicts.append(assembler.verdict(planned, row, identifier))
            row += len(planned.cases)
        return verdicts

    def combine(self, panel: Panel, selected: Rows) -> Matrix:
        """Three probabilities for each of the panel's cases."""
        result = np.zeros((len(panel), 3))
        routes = (self.combiner, ~selected), (self.document_combiner or self.combiner, selected)
        for combiner, mask in routes:
            rows = np.flatnonzero(mask)
            for start in range(0, len(rows), BATCH_CASES):
                part = rows[start : start + BATCH_CASES]
                result[part] = combiner.combine(panel[part])
        return result

    def running_on(self, runtime: Runtime) -> "Judge":
        """The same judge with other threads, precision or device."""
        members = (
            replace(m, runtime=runtime) if isinstance(m, OnEncoder) else m for m in self.members
        )
        return replace(self, members=tuple(members))

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the judge as JSON and safetensors. Only an earlier judge is ever replaced."""
        from entails.store.storage import save

        save(self, folder)


def is_selected(cases: Sequence[Case]) -> Rows:
    return np.array([bool(case.narrower) for case in cases], bool)
