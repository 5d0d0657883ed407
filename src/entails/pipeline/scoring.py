"""Ask the reader, or the members and their combiner, about each planned claim."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from entails.core.labels import Matrix, from_log_odds, log_odds
from entails.core.pairs import Case
from entails.ensemble.panel import Combiner, Panel, Say
from entails.members.neural import OnEncoder
from entails.members.protocol import BATCH_CASES, Member
from entails.members.reader import Reader, Reading
from entails.pipeline.planning import PlannedClaim, Run

_WORTH_CITING = 0.05  # A claim with a lower score fails whatever it cites.
_UNSUPPORTED = np.array([0.0, 1, 0])


@dataclass(frozen=True)
class ScoredClaim:
    claim: PlannedClaim
    probabilities: Matrix
    reading: Reading | None = None
    says: tuple[Say, ...] = ()
    by_source: tuple["ScoredClaim", ...] = ()
    """For each of ``claim.by_source``."""
    cited_alone: "ScoredClaim | None" = None


def _together(read: ScoredClaim, judged: ScoredClaim) -> ScoredClaim:
    """The mean of the reader's log-odds and the members'."""
    odds = log_odds(np.array([read.probabilities, judged.probabilities])).mean(0, keepdims=True)
    return replace(read, probabilities=from_log_odds(odds)[0], says=judged.says)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The parts of a judge that score."""

    members: tuple[Member, ...]
    combiner: Combiner
    document_combiner: Combiner | None = None
    reader: Reader | None = None

    @property
    def neural(self) -> list[OnEncoder | Reader]:
        """The parts that run an encoder."""
        return [p for p in (*self.members, self.reader) if isinstance(p, OnEncoder | Reader)]

    def with_neural(self, change: Callable[[Any], Any]) -> "Ensemble":
        """The same, with each of those parts changed."""
        changed = {id(part): change(part) for part in self.neural}
        members = tuple(changed.get(id(member), member) for member in self.members)
        return replace(self, members=members, reader=changed.get(id(self.reader)))

    def combine(self, panel: Panel, cases: Sequence[Case]) -> Matrix:
        """Three probabilities for each of the panel's cases."""
        result, selected = np.zeros((len(cases), 3)), np.array([case.selected for case in cases])
        routes = (self.combiner, ~selected), (self.document_combiner or self.combiner, selected)
        for combiner, rows in routes:
            if rows.any():
                result[rows] = combiner.combine(panel[rows])
        return result

    def _by_members(self, asked: Sequence[tuple[PlannedClaim, Case]]) -> Iterator[ScoredClaim]:
        for start in range(0, len(asked), BATCH_CASES):
            claims, cases = zip(*asked[start : start + BATCH_CASES], strict=True)
            panel = Panel(self.members, cases)
            for row, probabilities in enumerate(self.combine(panel, cases)):
                yield ScoredClaim(claims[row], probabilities, says=panel.said(row))

    def _against_all(self, runs: Sequence[Run]) -> list[ScoredClaim]:
        windows = [run.window for run in runs if run.window]
        readings = (r for each in (self.reader.read(windows) if self.reader else ()) for r in each)
        scores: list[ScoredClaim] = []
        for_members = []
        for run in runs:
            for claim in run.claims:
                reading = next(readings) if run.window else None
                # The members cannot follow arithmetic.
                joins = run.with_members and not (reading and reading.working)
                if run.sources.documents and (joins or not reading):
                    for_members.append(len(scores))
                read = reading.probabilities if reading and run.sources.documents else _UNSUPPORTED
                scores.append(ScoredClaim(claim, read, reading))
        judged = self._by_members([(scores[at].claim, scores[at].claim.case) for at in for_members])
        for at, own in zip(for_members, judged, strict=True):
            scores[at] = _together(scores[at], own) if scores[at].reading else own
        return scores

    def score(self, runs: Sequence[Run]) -> list[ScoredClaim]:
        """Each claim against all the sources; then against some, for disputes and citations."""
        scores = self._against_all(runs)
        apart = self._by_members([(s.claim, c) for s in scores for c in s.claim.by_source.values()])
        for at, each in enumerate(scores):
            if each.claim.by_source:
                scores[at] = replace(
                    each, by_source=(*(next(apart) for _ in each.claim.by_source),)
                )
        cited = {
            at: each.claim.cited_alone
            for at, each in enumerate(scores)
            if each.claim.cited_alone and each.probabilities[0] >= _WORTH_CITING
        }
        alone = self._against_all([*cited.values()]) if cited else []
        for at, own in zip(cited, alone, strict=True):
            scores[at] = replace(scores[at], cited_alone=own)
        return scores
