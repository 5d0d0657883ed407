"""How verdicts are put to people."""

import re

from entails.core.labels import Label
from entails.core.verdict import Claim, Verdict

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
MARKS = {"supported": "✓", "unsupported": "?", "contradicted": "✗", "disputed": "≠"}


def standing(claim: Claim) -> str:
    if claim.disputed:
        return "disputed"
    return {Label.ENTAILMENT: "supported", Label.CONTRADICTION: "contradicted"}.get(
        claim.label, "unsupported"
    )


def one_line(text: str) -> str:
    """Text that is safe to print: on one line, with control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def summary(verdict: Verdict) -> str:
    good, total = sum(claim.entailed for claim in verdict.claims), len(verdict.claims)
    return f"{good} of {total} claim{'s' * (total != 1)} supported"


def reason(verdict: Verdict) -> str:
    """The summary, then each failing claim beside its nearest evidence."""
    lines = [f"{summary(verdict)}."]
    for claim in verdict.claims:
        if not claim.entailed:
            lines.append(f'{standing(claim)} ({claim.score:.2f}): "{one_line(claim.text)}"')
            lines += [f'    {e.place}: "{one_line(e.text)}"' for e in claim.evidence]
            lines += [] if claim.evidence else ["    Nothing in the sources is about this."]
    return "\n".join(lines)
