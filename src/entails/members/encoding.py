"""From cases to what an encoder makes of them, with quantities compared by value."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from entails.core.labels import Label, Matrix, log_odds, softmax
from entails.core.pairs import Case, View
from entails.encoder.outputs import Output
from entails.encoder.runner import Encoder
from entails.features.restating import Restatement, restate
from entails.members.protocol import Batch, Targets

_DOUBT = 0.002
"""The share of entailment that survives when the values do not match."""


class Encoding(NamedTuple):
    outputs: list[Output]
    """For each view that was asked for."""
    mismatch: Label | None = None
    """Set if a value of the claim does not match. The outputs are then of the corrected claim."""


def probabilities_of(outputs: Iterable[Output]) -> Matrix:
    return softmax(np.array([output.logits for output in outputs], float))


def encode(cases: Batch, encoder: Encoder, views: Sequence[View], by_value: bool) -> list[Encoding]:
    """The encoder reads only what no other member has had it read of this batch."""

    def pairs(case: Case, claim: str) -> list[tuple[str, str]]:
        return [(case.views[view], claim) for view in views if claim]

    restated = [(c, restate(c) if by_value else Restatement(c.hypothesis)) for c in cases]
    known: dict[tuple[str, str], Output] = cases.shared.setdefault(encoder, {})
    wanted = (p for case, r in restated for p in pairs(case, r.claim) + pairs(case, r.corrected))
    if missing := [pair for pair in dict.fromkeys(wanted) if pair not in known]:
        known.update(zip(missing, encoder.read(missing), strict=True))

    def encoding(case: Case, restatement: Restatement) -> Encoding:
        own = [known[pair] for pair in pairs(case, restatement.claim)]
        if restatement.mismatch:
            corrected = [known[pair] for pair in pairs(case, restatement.corrected)]
            theirs, ours = (log_odds(probabilities_of(o))[:, 0].max() for o in (corrected, own))
            # If the claim fails with the text's value, or fares worse, that value was about
            # something else.
            if theirs >= max(0, ours - 1):
                three_way = Label.CONTRADICTION in encoder.labels
                return Encoding(corrected, restatement.mismatch if three_way else Label.NEUTRAL)
        return Encoding(own)

    return [encoding(*each) for each in restated]


def overruled(probabilities: Matrix, mismatches: Iterable[Label | None]) -> Matrix:
    """Entailment moves to each mismatch's label; to neutral, if a row knows no contradiction."""
    for row, mismatch in zip(probabilities, mismatches, strict=True):
        if mismatch:
            row[2 if mismatch is Label.CONTRADICTION and row[2] else 1] += row[0] * (1 - _DOUBT)
            row[0] *= _DOUBT
    return probabilities


def discounted(targets: Targets, mismatches: Iterable[Label | None]) -> Targets:
    """Where a value did not match, the encoder read another claim than the labelled one."""
    return replace(targets, weights=targets.weights * [1e-3 if m else 1 for m in mismatches])
