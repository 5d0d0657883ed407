"""From each case's probabilities to a verdict: labels, evidence and disputes."""

from collections.abc import Sequence
from dataclasses import dataclass

from entails.core.labels import THREE_WAY, TWO_WAY, Label, Matrix, from_log_odds
from entails.core.verdict import Aside, Claim, Evidence, Opinion, Verdict
from entails.ensemble.panel import Panel
from entails.members.neural import EncoderMember
from entails.pipeline.planning import Plan, PlannedClaim, same_matter

_DECISIVE = 0.8
_DIGITS = 6  # Later digits depend on how the linear algebra library splits a batch.


@dataclass(frozen=True)
class Assembler:
    panel: Panel
    probabilities: Matrix
    threshold: float
    two_way: bool
    explain: bool

    def label(self, row: Sequence[float], threshold: float) -> Label:
        if round(row[0], _DIGITS) >= threshold:
            return Label.ENTAILMENT
        if self.two_way:
            return Label.NOT_ENTAILMENT
        return Label.CONTRADICTION if row[2] > row[1] else Label.NEUTRAL

    def named(self, row: Sequence[float]) -> dict[str, float]:
        labels, values = (TWO_WAY, (row[0], 1 - row[0])) if self.two_way else (THREE_WAY, row)
        return {x.value: round(value, _DIGITS) for x, value in zip(labels, values, strict=True)}

    def opinions(self, row: int) -> tuple[Opinion, ...]:
        opinions = []
        for name, (answer, features) in self.panel.heard(row).items():
            values = zip(
                self.panel.members[name].feature_names, features.round(4).tolist(), strict=True
            )
            label = self.label(answer.tolist(), 0.5)
            if label is Label.NEUTRAL and answer[2] < 1e-9:  # It has no notion of contradiction.
                label = Label.NOT_ENTAILMENT
            opinions.append(Opinion(name, label, round(float(answer[0]), _DIGITS), dict(values)))
        return tuple(opinions)

    def deciding_view(self, row: int, label: Label) -> int:
        """The narrowest view on which an encoder reaches the verdict's label by itself."""
        if label in (Label.ENTAILMENT, Label.CONTRADICTION):
            for name, (_, features) in self.panel.heard(row).items():
                if isinstance(member := self.panel.members[name], EncoderMember):
                    sure = from_log_odds(features.reshape(-1, 2))[:, THREE_WAY.index(label)]
                    return next(
                        (v for v, p in zip(member.views, sure, strict=True) if p >= _DECISIVE), 2
                    )
        return 1

    def evidence(
        self, plan: Plan, claim: PlannedClaim, row: int, label: Label
    ) -> tuple[Evidence, ...]:
        selection = claim.selection
        if not selection.relevance and label not in (Label.ENTAILMENT, Label.CONTRADICTION):
            return ()
        picks = selection.cover
        if claim.case.narrower:
            view = self.deciding_view(row, label)
            picks = selection.views[0] if view == 0 else picks
            picks += selection.others[:2] if view == 2 else ()
        return tuple(plan.sources.evidence(i) for i in sorted(set(picks)))

    def dispute(
        self, plan: Plan, claim: PlannedClaim, row: int
    ) -> tuple[int, list[Evidence]] | None:
        """If one source supports the claim and another contradicts it: the latter's row,
        and the evidence of both sides."""
        against, stances, evidence = None, set(), []
        for at, (picks, case) in enumerate(claim.rivals.items(), row + 1):
            own = self.probabilities[at].tolist()
            stance = self.label(own, self.threshold)
            if stance is Label.CONTRADICTION and own[2] >= 0.5 and same_matter(case):
                against = against or at
            elif stance is not Label.ENTAILMENT:
                continue
            stances.add(stance)
            evidence += [plan.sources.evidence(i, stance) for i in sorted(picks)]
        return (against, evidence) if against and len(stances) == 2 else None

    def claim(self, plan: Plan, claim: PlannedClaim, row: int) -> Claim:
        dispute = self.dispute(plan, claim, row)
        row = dispute[0] if dispute else row
        own = self.probabilities[row].tolist()
        label = self.label(own, self.threshold)
        return Claim(
            text=plan.hypothesis[claim.start : claim.end],
            start=claim.start,
            end=claim.end,
            label=label,
            score=round(own[0], _DIGITS),
            probabilities=self.named(own),
            evidence=tuple(dispute[1]) if dispute else self.evidence(plan, claim, row, label),
            judged_as=claim.case.hypothesis,
            disputed=bool(dispute),
            members=self.opinions(row) if self.explain else (),
        )

    def verdict(self, plan: Plan, first_row: int, identifier: str | None) -> Verdict:
        claims, row = [], first_row
        for planned in plan.claims:
            claims.append(self.claim(plan, planned, row))
            row += 1 + len(planned.rivals)
        return summarise(claims, plan.asides, identifier)


def summarise(claims: Sequence[Claim], asides: Sequence[Aside], identifier: str | None) -> Verdict:
    """A hypothesis is as good as its weakest claim, and one contradicted claim contradicts it."""
    weakest = speaker = min(claims, key=lambda claim: claim.score)
    probabilities = dict(weakest.probabilities)
    contradicted = [claim for claim in claims if claim.label is Label.CONTRADICTION]
    if contradicted and weakest.label is not Label.CONTRADICTION:
        # The score stays the weakest claim's; the rest is shared out as the contradicted one's.
        speaker = max(contradicted, key=lambda claim: claim.probabilities[Label.CONTRADICTION])
        factor = (1 - weakest.score) / (1 - speaker.score)
        for label in THREE_WAY[1:]:
            probabilities[label] = round(speaker.probabilities[label] * factor, _DIGITS)
    return Verdict(
        speaker.label,
        speaker.entailed,
        weakest.score,
        probabilities,
        tuple(claims),
        tuple(asides),
        identifier,
    )
