"""Evaluate judges on labelled pairs, and compare them."""

import hashlib
import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations, product, tee
from typing import Any

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import Label
from entails.core.pairs import Pair, PairLike, as_pair
from entails.core.verdict import Verdict
from entails.core.version import VERSION
from entails.ensemble.complementarity import kappa, mcnemar, oracle
from entails.evaluation import scores as measures
from entails.evaluation import thresholds
from entails.evaluation.scores import Bin, Scores
from entails.evaluation.spans import Detection, detection, overlap
from entails.evaluation.thresholds import Choice, Kind, Point
from entails.pipeline.judge import Judge
from entails.store.storage import fingerprint

_MISTAKES = 20


@dataclass(frozen=True)
class Mistake:
    id: str | None
    gold: Label
    label: Label
    score: float
    claim: str
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class ModelScores(Scores):
    model: str
    signature: str
    """Enough to tell whether two figures are comparable."""
    groups: dict[str, Scores]
    reliability: list[Bin]
    roc: list[tuple[float, float]]
    mistakes: list[Mistake]
    """The surest wrong answers, worst first."""
    unsupported: Detection
    """Of finding the answers that are not entailed."""
    spans: Detection | None
    """Of marking their characters, on the pairs whose spans are known."""
    at_threshold: Point
    """False alarms and misses at the judge's own threshold."""
    thresholds: list[Point]
    choices: list[Choice]
    """The thresholds for the wanted rates, or else for some usual ones."""


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    difference: float
    p_value: float
    test: str
    kappa: float
    oracle: float


@dataclass(frozen=True)
class Evaluation:
    models: list[ModelScores]
    comparisons: list[Comparison]
    oracle: float
    unlabelled: int = 0
    errors: int = 0

    def to_dict(self) -> dict[str, Any]:
        """As JSON, less the ROC curve and mistakes. The first model's figures also stand on top."""
        whole = asdict(self)
        for model in whole["models"]:
            del model["roc"], model["mistakes"]
        return dict(whole["models"][0] | whole)


class Tally:
    """Takes verdicts as they come, and keeps a few numbers of each."""

    def __init__(
        self,
        judges: Sequence[Judge],
        false_alarms: float | None = None,
        misses: float | None = None,
    ) -> None:
        self.judges = judges
        given: dict[Kind, float | None] = {"false_alarms": false_alarms, "misses": misses}
        self._wanted = [(kind, rate) for kind, rate in given.items() if rate is not None]
        for kind, rate in self._wanted:
            thresholds.require_rate(rate, f"The rate of {kind.replace('_', ' ')}")
        self._wanted = self._wanted or list(product(given, thresholds.USUAL_RATES))
        self._overlaps = np.zeros((len(judges), 4), np.int64)
        self.unlabelled = self.errors = 0
        self._gold: list[Label] = []
        self._said: list[list[Label]] = [[] for _ in judges]
        self._scores: list[list[float]] = [[] for _ in judges]
        self._worst: list[list[tuple[float, int, Mistake]]] = [[] for _ in judges]
        self._groups: dict[str, list[int]] = defaultdict(list)
        self._first_row_of: dict[str, int] = {}
        self._docs: list[int] = []
        self._digest = hashlib.sha256()

    def scoreable(self, pair: Pair) -> bool:
        self.unlabelled += pair.label is None
        return pair.label is not None

    def add(self, pair: Pair, verdicts: Sequence[Verdict]) -> None:
        row, gold = len(self._gold), Label(str(pair.label))
        self._gold.append(gold)
        self._docs.append(self._first_row_of.setdefault(pair.doc, row) if pair.doc else row)
        if pair.group:
            self._groups[pair.group].append(row)
        self._digest.update(ascii((pair.text, pair.hypothesis, gold.value)).encode())
        self._overlaps += [overlap(pair, verdict) for verdict in verdicts]
        for said, scores, worst, verdict in zip(
            self._said, self._scores, self._worst, verdicts, strict=True
        ):
            said.append(verdict.label)
            scores.append(verdict.score)
            if verdict.entailed != (gold is Label.ENTAILMENT):
                claim = verdict.weakest
                text = claim.text if claim else pair.hypothesis
                shown = tuple(evidence.text for evidence in claim.evidence) if claim else ()
                mistake = Mistake(pair.id, gold, verdict.label, verdict.score, text, shown)
                push = heapq.heappush if len(worst) < _MISTAKES else heapq.heappushpop
                push(worst, (abs(verdict.score - 0.5), -row, mistake))

    def _model(self, number: int) -> ModelScores:
        judge, said = self.judges[number], self._said[number]
        scores, docs = np.array(self._scores[number]), np.array(self._docs)

        def within(rows: list[int]) -> Scores:
            return measures.score(
                [self._gold[i] for i in rows], [said[i] for i in rows], scores[rows], docs[rows]
            )

        truth, flagged = measures.entailed(self._gold), ~measures.entailed(said)
        found = (int(mask.sum()) for mask in (flagged & ~truth, flagged, ~truth))
        characters = detection(*self._overlaps[number].tolist())
        return ModelScores(
            **vars(measures.score(self._gold, said, scores, docs)),
            model=judge.name,
            signature=(
                f"model:{fingerprint(judge)}|data:{self._digest.hexdigest()[:12]}"
                f"|threshold:{judge.threshold}|version:{VERSION}"
            ),
            groups={name: within(rows) for name, rows in sorted(self._groups.items())},
            reliability=measures.reliability(truth, scores),
            roc=measures.roc_points(truth, scores),
            mistakes=[mistake for *_, mistake in sorted(self._worst[number], reverse=True)],
            unsupported=detection(len(truth), *found),
            spans=characters if characters.pairs else None,
            at_threshold=thresholds.points(truth, scores, np.array([judge.threshold]))[0],
            thresholds=thresholds.curve(truth, scores),
            choices=[thresholds.choose(truth, scores, *wanted) for wanted in self._wanted],
        )

    def _compare(self, first: int, second: int) -> Comparison:
        truth, a, b = map(measures.entailed, (self._gold, self._said[first], self._said[second]))
        lead = (a == truth) * 1.0 - (b == truth)
        if len(set(self._docs)) == len(truth):
            test, p = "McNemar, exact", mcnemar(truth, a, b)
        else:
            by_doc = np.bincount(self._docs, lead)
            z = by_doc.sum() / max(math.sqrt((by_doc**2).sum()), 1e-9)
            test, p = "McNemar, clustered by doc", math.erfc(abs(z) / math.sqrt(2))
        names = self.judges[first].name, self.judges[second].name
        return Comparison(*names, float(lead.mean()), p, test, kappa(a, b), oracle(truth, a, b))

    def result(self) -> Evaluation:
        if not self._gold:
            raise InputError(
                "No pair with a gold label could be judged, so there is nothing to score. "
                "If the labels are in an unusual column, name it with --label-column."
            )
        numbers = range(len(self.judges))
        return Evaluation(
            [self._model(number) for number in numbers],
            [self._compare(*two) for two in combinations(numbers, 2)],
            oracle(*map(measures.entailed, (self._gold, *self._said))),
            self.unlabelled,
            self.errors,
        )


def evaluate(
    judges: Judge | Sequence[Judge],
    pairs: Iterable[PairLike],
    *,
    false_alarms: float | None = None,
    misses: float | None = None,
    skip_errors: bool = False,
    on_pair: Callable[[Pair, Sequence[Verdict]], None] | None = None,
) -> Evaluation:
    """Score one judge, or compare several. Pairs with no label are counted and left out.

    Give the most ``false_alarms`` or ``misses`` that you can bear, as a share, and each model's
    ``choices`` names the threshold for it. With ``skip_errors``, a pair that cannot be judged is
    counted in ``errors`` and does not raise. ``on_pair`` is shown each pair with its verdicts.
    """
    tally = Tally([judges] if isinstance(judges, Judge) else judges, false_alarms, misses)
    labelled, *copies = tee(filter(tally.scoreable, map(as_pair, pairs)), len(tally.judges) + 1)
    judging = Judge.try_many if skip_errors else Judge.judge_many
    streams = [judging(judge, copy) for judge, copy in zip(tally.judges, copies, strict=True)]
    for pair, outcomes in zip(labelled, zip(*streams, strict=True), strict=True):
        verdicts = [outcome for outcome in outcomes if isinstance(outcome, Verdict)]
        if len(verdicts) < len(outcomes):
            tally.errors += 1
            continue
        tally.add(pair, verdicts)
        if on_pair:
            on_pair(pair, verdicts)
    return tally.result()
