"""How well a judge finds what is unsupported: whole answers, and characters within them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from entails.core.pairs import Pair
from entails.core.verdict import Verdict
from entails.evaluation.scores import Mask


@dataclass(frozen=True)
class Detection:
    """Being unsupported is the positive class. A measure that would be 0 / 0 is None."""

    pairs: int
    precision: float | None
    recall: float | None
    f1: float | None


def detection(pairs: int, both: int, flagged: int, gold: int) -> Detection:
    return Detection(
        pairs,
        both / flagged if flagged else None,
        both / gold if gold else None,
        2 * both / (flagged + gold) if flagged + gold else None,
    )


def _covered(length: int, spans: Iterable[tuple[int, int]]) -> Mask:
    mask = np.zeros(length, bool)
    for start, end in spans:
        mask[start:end] = True
    return mask


def overlap(pair: Pair, verdict: Verdict) -> tuple[int, int, int, int]:
    """The arguments of ``detection`` for one pair, in characters. They add up over pairs."""
    if pair.spans is None:
        return 0, 0, 0, 0
    marks = ((mark.start, mark.end) for claim in verdict.claims for mark in claim.marks)
    gold, marked = (_covered(len(pair.hypothesis), spans) for spans in (pair.spans, marks))
    return 1, int((gold & marked).sum()), int(marked.sum()), int(gold.sum())
