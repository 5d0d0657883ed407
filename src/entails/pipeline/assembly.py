"""From each claim's scores to a verdict: calibration, disputes, citations, evidence and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from entails.claims.citations import MISSING, UNRESOLVED
from entails.core.labels import THREE_WAY, TWO_WAY, Label, Matrix, decide, log_odds, with_score
from entails.core.pairs import View
from entails.core.verdict import Aside, Citation, Claim, Evidence, Mark, Opinion, Verdict
from entails.core.weakest import deciding, weakest
from entails.features.disputes import same_matter
from entails.language.detect import ENGLISH
from entails.members.neural import encoder_members
from entails.members.reader import Calibration
from entails.pipeline.marks import marks
from entails.pipeline.planning import Plan
from entails.pipeline.scoring import ScoredClaim

_DECISIVE = 0.8
_DIGITS = 6  # Later digits depend on how the linear algebra library splits a batch.
_CLEARLY_WORSE = 1.0  # In log-odds. A claim that barely passes is not miscited if it barely fails.


def _deciding_view(scored: ScoredClaim, label: Label) -> View:
    """The narrowest view on which an encoder reaches the claim's label by itself."""
    features = {say.member.name: say.features for say in scored.says}
    encoders = encoder_members(say.member for say in scored.says)
    if not encoders or label not in (Label.ENTAILMENT, Label.CONTRADICTION):
        return View.COVERING
    by_view, column = encoders[0].by_view(features[encoders[0].name]), THREE_WAY.index(label)
    return next((view for view, row in by_view.items() if row[column] >= _DECISIVE), View.WIDE)


@dataclass(frozen=True)
class Assembler:
    plan: Plan
    calibration: Calibration
    threshold: float
    two_way: bool
    explain: bool

    def label(self, row: Matrix, threshold: float | None = None) -> Label:
        shown = np.array([[round(float(row[0]), _DIGITS), *row[1:]]])
        label = THREE_WAY[decide(shown, threshold or self.threshold)[0]]
        return Label.NOT_ENTAILMENT if self.two_way and label is not Label.ENTAILMENT else label

    def named(self, row: Matrix) -> dict[str, float]:
        labels, values = (TWO_WAY, (row[0], 1 - row[0])) if self.two_way else (THREE_WAY, row)
        return {x.value: round(float(p), _DIGITS) for x, p in zip(labels, values, strict=True)}

    def opinion(self, member: str, answer: Matrix, features: dict[str, float]) -> Opinion:
        label = self.label(answer, 0.5)
        if label is Label.NEUTRAL and answer[2] < 1e-9:  # It has no notion of contradiction.
            label = Label.NOT_ENTAILMENT
        rounded = {name: round(float(value), 4) for name, value in features.items()}
        return Opinion(member, label, round(float(answer[0]), _DIGITS), rounded)

    def opinions(self, scored: ScoredClaim) -> tuple[Opinion, ...]:
        opinions = [
            self.opinion(member.name, answer, dict(zip(member.feature_names, values, strict=True)))
            for member, answer, values in scored.says
        ]
        if reading := scored.reading:
            features = {"doubt": reading.doubt, "asserts nothing": reading.aside}
            opinions.append(self.opinion("reader", reading.probabilities, features))
        return tuple(opinions)

    def evidence(self, scored: ScoredClaim) -> tuple[Evidence, ...]:
        selection, label = scored.claim.selection, self.label(scored.probabilities)
        if not selection.relevance and label not in (Label.ENTAILMENT, Label.CONTRADICTION):
            return ()
        picks = selection.cover
        if scored.reading:  # What conflicts with a claim may share fewer of its words.
            picks += selection.others[: label is not Label.ENTAILMENT]
        elif scored.claim.case.selected:
            view = _deciding_view(scored, label)
            picks = selection.views.best if view is View.BEST else picks
            picks += selection.others[:2] if view is View.WIDE else ()
        return tuple(self.plan.sources.evidence(i) for i in sorted(set(picks)))

    def dispute(self, scored: ScoredClaim) -> tuple[ScoredClaim, tuple[Evidence, ...]] | None:
        """If one source supports the claim and another contradicts it: the latter's scores,
        and the evidence of both sides."""
        against, stances, evidence = None, set(), list[Evidence]()
        for (picks, case), own in zip(
            scored.claim.by_source.items(), scored.by_source, strict=True
        ):
            stance = self.label(own.probabilities)
            if stance is Label.CONTRADICTION and own.probabilities[2] >= 0.5 and same_matter(case):
                against = against or own
            elif stance is not Label.ENTAILMENT:
                continue
            stances.add(stance)
            evidence += [self.plan.sources.evidence(i, stance) for i in sorted(picks)]
        return (against, tuple(evidence)) if against and len(stances) == 2 else None

    def score_as_cited(self, scored: ScoredClaim) -> float | None:
        """The score of a claim that the sources support, if those that it cites do not."""
        if self.label(scored.probabilities) is not Label.ENTAILMENT:
            return None
        if any(source is MISSING for _, source in scored.claim.cited):
            return 0.0
        alone = scored.cited_alone
        if not alone or self.label(alone.probabilities) is Label.ENTAILMENT:
            return None
        with_all, as_cited = log_odds(np.array([scored.probabilities, alone.probabilities]))[:, 0]
        return float(alone.probabilities[0]) if as_cited < with_all - _CLEARLY_WORSE else None

    def citations(self, scored: ScoredClaim, backed: bool) -> tuple[Citation, ...]:
        """Of several sources that back a claim together, those with a part in it support it."""
        selection, passages = scored.claim.selection, self.plan.sources.passages
        cited = {source for _, source in scored.claim.cited}
        near = (*selection.cover, *selection.others, *(i for p in selection.by_source for i in p))
        involved = cited & {passages[i].source for i in near} or cited
        return tuple(
            Citation(mark.start, mark.end, source, backed and source in involved)
            if isinstance(source, int)
            else Citation(mark.start, mark.end, None, None if source is UNRESOLVED else False)
            for mark, source in scored.claim.cited
        )

    def marks(self, scored: ScoredClaim, score: float, miscited: bool) -> tuple[Mark, ...]:
        answer, claim = self.plan.answer, scored.claim.written
        spans = [(claim.start, claim.end)]
        if miscited:
            missing = [mark for mark, source in scored.claim.cited if source is MISSING]
            spans = [(mark.start, mark.end) for mark in dict.fromkeys(missing or claim.citations)]
        elif scored.reading and self.plan.sources.documents:
            if found := marks(answer, *spans[0], scored.reading, self.calibration.word):
                return found
        return tuple(Mark(start, end, answer[start:end], score) for start, end in spans)

    def claim(self, scored: ScoredClaim) -> Claim:
        written, dispute = scored.claim.written, self.dispute(scored)
        decisive = dispute[0] if dispute else scored
        as_cited = None if dispute else self.score_as_cited(scored)
        own = decisive.probabilities if as_cited is None else np.array([as_cited, 1 - as_cited, 0])
        label, score = self.label(own), round(float(own[0]), _DIGITS)
        passes = label is Label.ENTAILMENT
        only_missing = as_cited is not None and any(s is MISSING for _, s in scored.claim.cited)
        return Claim(
            text=self.plan.answer[written.start : written.end],
            start=written.start,
            end=written.end,
            label=label,
            score=score,
            probabilities=self.named(own),
            evidence=dispute[1] if dispute else self.evidence(scored),
            judged_as=scored.claim.case.hypothesis,
            disputed=bool(dispute),
            members=self.opinions(decisive) if self.explain else (),
            marks=() if passes else self.marks(scored, score, as_cited is not None),
            citations=self.citations(scored, passes or only_missing) if scored.claim.cited else (),
            miscited=as_cited is not None,
            working=scored.reading.working if self.explain and scored.reading else (),
        )

    def calibrated(self, scores: Sequence[ScoredClaim]) -> list[ScoredClaim]:
        """The most doubted claim takes the whole answer's score, and no claim has less. So the
        answer passes exactly when every claim does, at any threshold."""
        doubts = [each.reading.doubt for each in scores if each.reading and not each.says]
        if not (doubts and self.plan.sources.documents):
            return list(scores)
        calibration = self.calibration.unfinished() if self.plan.unfinished else self.calibration
        whole, worst = calibration.of_answer(doubts), int(np.argmax(doubts))
        return [
            replace(each, probabilities=with_score(each.probabilities, whole))
            if at == worst or each.probabilities[0] < whole
            else each
            for at, each in enumerate(scores)
        ]

    def verdict(self, scores: Sequence[ScoredClaim], identifier: str | None = None) -> Verdict:
        asides, asserting = list(self.plan.asides), []
        for each in scores:
            if each.reading and each.reading.asserts_nothing:
                start, end = each.claim.written.start, each.claim.written.end
                asides.append(Aside(self.plan.answer[start:end], start, end, "asserts nothing"))
            else:
                asserting.append(each)
        aside = tuple(sorted(asides, key=lambda each: each.start))
        claims = tuple(map(self.claim, self.calibrated(asserting)))
        label, row = Label.ENTAILMENT, np.array([1.0, 0, 0])
        if claims:
            rows = np.array([[c.probabilities.get(x, 0) for x in THREE_WAY] for c in claims])
            lowest = weakest(rows[:, 0])
            chosen = deciding(rows, [claim.label is Label.CONTRADICTION for claim in claims])
            label = claims[chosen].label
            row = rows[lowest] if chosen == lowest else with_score(rows[chosen], rows[lowest, 0])
        return Verdict(
            label=label,
            entailed=label is Label.ENTAILMENT,
            score=float(row[0]),
            probabilities=self.named(row),
            claims=claims,
            set_aside=aside,
            id=identifier,
            abstained=not claims,
            language=self.plan.language or ENGLISH,
        )
