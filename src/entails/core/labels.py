"""The labels, and the one order in which probabilities are held."""

import re
import unicodedata
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


class Label(StrEnum):
    """A verdict's or a labelled pair's class. Members compare equal to their strings."""

    ENTAILMENT = "entailment"
    NEUTRAL = "neutral"
    CONTRADICTION = "contradiction"
    NOT_ENTAILMENT = "not_entailment"


THREE_WAY = (Label.ENTAILMENT, Label.NEUTRAL, Label.CONTRADICTION)
TWO_WAY = (Label.ENTAILMENT, Label.NOT_ENTAILMENT)

_SPELLINGS = {
    Label.ENTAILMENT: (
        "entailment entails entailed entail e yes y true supported supports abstention abstained"
    ),
    Label.NEUTRAL: "neutral n unknown not_enough_info nei",
    Label.CONTRADICTION: "contradiction contradicts contradicted contradictory c refutes refuted",
    Label.NOT_ENTAILMENT: (
        "not_entailment non_entailment no_entailment not_entailed not_entails no false "
        "unsupported not_supported"
    ),
}
_BY_SPELLING = {word: label for label, words in _SPELLINGS.items() for word in words.split()}


def label_named(name: str) -> Label | None:
    """The label that a usual word stands for, in any letter case; None for any other word."""
    return _BY_SPELLING.get(
        "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower()))
    )


def softmax(logits: Matrix) -> Matrix:
    weights = np.exp(logits - logits.max(-1, keepdims=True))
    probabilities: Matrix = weights / weights.sum(-1, keepdims=True)
    return probabilities


def log_odds(probabilities: Matrix) -> Matrix:
    """Two columns: entailment against the rest, and contradiction against neutral.

    The second is 0 for an answer that has no notion of contradiction.
    """
    entailment, neutral, contradiction = np.maximum(probabilities, 1e-6).T
    odds = np.stack([entailment / (neutral + contradiction), contradiction / neutral], 1)
    odds[probabilities[:, 2] == 0, 1] = 1
    return np.asarray(np.log(odds))


def decide(probabilities: Matrix, threshold: float = 0.5) -> NDArray[np.int64]:
    """Each row's index into ``THREE_WAY``: entailment if it reaches the threshold."""
    other = np.where(probabilities[:, 2] > probabilities[:, 1], 2, 1)
    return np.where(probabilities[:, 0] >= threshold, 0, other)


def sigmoid(odds: Matrix) -> Matrix:
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -30, 30))))


def with_score(probabilities: Matrix, scores: Matrix | float) -> Matrix:
    """Entailment gets the new score, and the other two share the rest as they did."""
    score, rest = np.asarray(scores)[..., None], probabilities[..., 1:] + [1e-12, 0]
    return np.concatenate([score, (1 - score) * rest / rest.sum(-1, keepdims=True)], -1)


def from_two_way_odds(odds: Matrix) -> Matrix:
    """Three probabilities from the log-odds of entailment, with no notion of contradiction."""
    score = sigmoid(odds)
    return np.stack([score, 1 - score, np.zeros_like(score)], 1)


def from_log_odds(odds: Matrix) -> Matrix:
    """The inverse of ``log_odds``."""
    entailment, contradiction = sigmoid(odds).T
    rest = 1 - entailment
    return np.stack([entailment, rest * (1 - contradiction), rest * contradiction], 1)
