"""Ask the reader, or the members and their combiner, about each planned claim."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from entails.core.labels import Matrix, from_log_odds, log_odds
from entails.core.pairs import Case
from entails.ensemble.panel import Panel
from entails.members.protocol import Member
from entails.members.reader import Reader, Reading
from entails.pipeline.planning import PlannedClaim, Run

_WORTH_CITING = 0.05  # A claim with a lower score fails whatever it cites.
_UNSUPPORTED = np.array([0.0, 1, 0])

Say = tuple[Member, Matrix, Matrix]
"""A member, its answer and its features."""


@dataclass(frozen=True)
class Scored:
    claim: PlannedClaim
    probabilities: Matrix
    reading: Reading | None = None
    says: tuple[Say, ...] = ()
    by_source: tuple["Scored", ...] = ()
    """For each of ``claim.by_source``."""
    cited_alone: "Scored | None" = None


def _together(read: Scored, judged: Scored) -> Scored:
    """The mean of the reader's log-odds and the members'."""
    odds = log_odds(np.array([read.probabilities, judged.probabilities])).mean(0, keepdims=True)
    return replace(read, probabilities=from_log_odds(odds)[0], says=judged.says)


@dataclass(frozen=True)
class Scorer:
    members: Sequence[Member]
    combine: Callable[[Panel, Sequence[Case]], Matrix]
    reader: Reader | None

    def _by_members(self, asked: Sequence[tuple[PlannedClaim, Case]]) -> list[Scored]:
        cases = [case for _, case in asked]
        panel = Panel(self.members, cases)
        probabilities = self.combine(panel, cases)
        return [
            Scored(claim, probabilities[row], says=panel.said(row))
            for row, (claim, _) in enumerate(asked)
        ]

    def _first_scores(self, runs: Sequence[Run]) -> list[Scored]:
        windows = [run.window for run in runs if run.window]
        readings = (r for each in (self.reader.read(windows) if self.reader else ()) for r in each)
        scores: list[Scored] = []
        for_members = []
        for run in runs:
            for claim in run.claims:
                reading = next(readings) if run.window else None
                # The members cannot follow arithmetic.
                joins = run.with_members and not (reading and reading.working)
                if run.sources.documents and (joins or not reading):
                    for_members.append(len(scores))
                read = reading.probabilities if reading and run.sources.documents else _UNSUPPORTED
                scores.append(Scored(claim, read, reading))
        judged = self._by_members([(scores[at].claim, scores[at].claim.case) for at in for_members])
        for at, own in zip(for_members, judged, strict=True):
            scores[at] = _together(scores[at], own) if scores[at].reading else own
        return scores

    def score(self, runs: Sequence[Run]) -> list[Scored]:
        """Each claim against all the sources; then against some, for disputes and citations."""
        scores = self._first_scores(runs)
        apart = iter(
            self._by_members(
                [(s.claim, case) for s in scores for case in s.claim.by_source.values()]
            )
        )
        cited = {
            at: each.claim.cited_alone
            for at, each in enumerate(scores)
            if each.claim.cited_alone and each.probabilities[0] >= _WORTH_CITING
        }
        alone = (
            dict(zip(cited, self._first_scores([*cited.values()]), strict=True)) if cited else {}
        )
        return [
            replace(
                each,
                by_source=tuple(next(apart) for _ in each.claim.by_source),
                cited_alone=alone.get(at),
            )
            if each.claim.by_source or at in alone
            else each
            for at, each in enumerate(scores)
        ]
