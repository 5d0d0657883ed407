"""Turn a reader's doubts into probabilities, on answers that it has not learned from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Matrix
from entails.encoder.onnx_backend import spread
from entails.members.learners import Learner
from entails.members.protocol import Targets
from entails.members.reader import DOUBT, Calibration, Reader, soft_maximum
from entails.training.reader.lessons import Lesson, LowerStates


def claim_doubts(lesson: Lesson, tokens: Matrix) -> list[float]:
    return [soft_maximum(tokens[own]) for own in lesson.belongs]


class Seen(NamedTuple):
    """A lesson, with what the heads see of each of its tokens."""

    lesson: Lesson
    features: NDArray[Any]

    def doubts(self, heads: Matrix) -> Matrix:
        """Of each token."""
        return np.asarray(self.features @ heads[:, DOUBT].astype(np.float32), float)


def see(reader: Reader, lessons: Sequence[Lesson], states: LowerStates) -> list[Seen]:
    def one(lesson: Lesson, threads: int) -> Seen:
        parts = [reader.features(p, states.of(p.tokens, threads), threads) for p in lesson.pages]
        return Seen(lesson, np.concatenate(parts, dtype=np.float16))

    _ = reader.layers  # Its graphs are built once, before the threads need them.
    return spread(one, lessons, reader.runtime.cores)


def _logistic(columns: Sequence[Sequence[float]], wrong: Sequence[bool]) -> list[float]:
    """The slopes, then the bias."""
    targets = Targets(np.where(wrong, 0, 3), np.ones(len(wrong)))
    scorer = Learner("maxent", c=10).fit(np.array(columns, float), targets).entailment
    slopes = scorer.weights / scorer.scale
    return [*slopes.tolist(), float(scorer.bias - slopes @ scorer.mean)]


def calibration(lessons: Sequence[Lesson], token_doubts: Sequence[Matrix]) -> Calibration:
    """The word threshold is the one with the best F1 over the tokens of doubted claims."""
    answers, claims, words, wrong = [], [], [], []
    failing: list[bool] = []
    for lesson, tokens in zip(lessons, token_doubts, strict=True):
        doubts = np.array(claim_doubts(lesson, tokens))
        answers.append((soft_maximum(doubts), np.log(len(doubts))))
        if (known := lesson.wrong) is not None:
            belongs = lesson.belongs
            claims += doubts.tolist()
            failing += [bool((own & known).any()) for own in belongs]
            words += np.where(belongs[doubts > 0].any(0), tokens, -np.inf).tolist()
            wrong += known.tolist()
    slope, length, bias = _logistic(answers, [not lesson.entailed for lesson in lessons])
    claim_slope, claim_bias = _logistic([[doubt] for doubt in claims], failing)
    options = np.arange(-3, 1.1, 0.25)
    marked = np.array(words) >= options[:, None]
    word = options[np.argmax((marked & wrong).sum(1) / (marked.sum(1) + sum(wrong) + 1e-9))]
    return Calibration((claim_slope, claim_bias), (slope, bias), length, float(word))
