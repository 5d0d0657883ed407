"""A claim in the text's own wording of each value.

An encoder is poor at arithmetic but good at telling whether two phrases play the same part. If it
finds the restated claim entailed, the values were about the same thing, and they decide.
"""

from collections.abc import Container
from typing import NamedTuple

from entails.core.labels import Label
from entails.core.pairs import Case
from entails.features.values import Finding, compare_values

_MISMATCHES = {Finding.CONFLICTING: Label.CONTRADICTION, Finding.TOO_SPECIFIC: Label.NEUTRAL}


class Restatement(NamedTuple):
    claim: str
    """With the values that the text supports reworded."""
    corrected: str = ""
    """With the text's values in place of those that do not match, too."""
    mismatch: Label | None = None
    """What the claim is, if the corrected one is entailed."""


def _reworded(case: Case, findings: Container[Finding]) -> str:
    claim = case.hypothesis
    for each in reversed(compare_values(case.text, case.hypothesis)):
        if each.stated and each.finding in findings:
            wording = case.text[each.stated.start : each.stated.end]
            claim = claim[: each.claimed.start] + wording + claim[each.claimed.end :]
    return claim


def restate(case: Case) -> Restatement:
    claim = _reworded(case, [Finding.SUPPORTED])
    found = {each.finding for each in compare_values(case.text, case.hypothesis)}
    for finding, label in _MISMATCHES.items():
        if finding in found:
            return Restatement(claim, _reworded(case, found), label)
    return Restatement(claim)
