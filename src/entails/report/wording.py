"""How verdicts are put to people: one wording for the terminal, the pages and the integrations."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from entails.core.labels import Label
from entails.core.verdict import Claim, Evidence, Verdict

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FRAGMENT = re.compile(r'\S+(?: \S+){0,2}$|"[^"]*" ?:|.*\|')  # A few words, a field or a row.


class Term(NamedTuple):
    symbol: str
    meaning: str


TERMS = {
    "supported": Term("✓", "The sources say this."),
    "unsupported": Term("?", "The sources do not say this, or not all of it."),
    "contradicted": Term("✗", "The sources say otherwise."),
    "disputed": Term("≠", "One source says this, and another says otherwise."),
    "miscited": Term("§", "The sources say this, but what it cites does not."),
    "abstained": Term("–", "The answer makes no claim, so there is nothing to check."),
}
NO_EVIDENCE = "Nothing in the sources is about this."


def plain_label(label: str) -> str:
    words: dict[str, str] = {Label.ENTAILMENT: "supported", Label.CONTRADICTION: "contradicted"}
    return words.get(label, "unsupported")


def standing(judged: Claim | Verdict) -> str:
    """One of ``TERMS``."""
    if isinstance(judged, Verdict):
        return "abstained" if judged.abstained else plain_label(judged.label)
    if judged.disputed:
        return "disputed"
    return "miscited" if judged.miscited else plain_label(judged.label)


def one_line(text: str) -> str:
    """Text that is safe to print: on one line, with control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def share(value: float) -> str:
    """A percentage that is 0% or 100% only if it is exactly that."""
    if 0 < value < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


def chance(score: float) -> str:
    """A score, named so that it cannot be read as confidence in the word beside it."""
    return f"chance of support {share(min(max(score, 0.001), 0.999))}"


def summary(verdict: Verdict) -> str:
    if verdict.abstained:
        return TERMS["abstained"].meaning.removesuffix(".")
    counts = Counter(map(standing, verdict.claims))
    good = f"{counts.pop('supported', 0):,} of {counted(len(verdict.claims), 'claim')} supported"
    return ", ".join([good, *(f"{count:,} {word}" for word, count in counts.most_common())])


def finding(verdict: Verdict) -> str:
    if verdict.abstained:
        return "The answer makes no claim"
    if verdict.entailed:
        return "The sources support this answer"
    partly = any(claim.entailed or claim.miscited for claim in verdict.claims)
    return f"The sources do not support {'all of ' * partly}this answer"


def doubted(claim: Claim) -> str:
    """The marked words, quoted; empty if they are the whole claim."""
    whole = (claim.text, claim.text.rstrip(".!?"))
    return ", ".join(f'"{one_line(mark.text)}"' for mark in claim.marks if mark.text not in whole)


def reading(claim: Claim, *, always: bool = False) -> str:
    """The claim with its context put in, where it says too little alone."""
    text, read = one_line(claim.text), one_line(claim.judged_as)
    return read if (always or _FRAGMENT.match(text)) and read.lower() not in text.lower() else ""


def place(evidence: Evidence) -> str:
    stance = "agrees" if evidence.stance is Label.ENTAILMENT else "disagrees"
    return evidence.place + (f" ({stance})" if evidence.stance else "")


def citation_notes(claim: Claim, files: Sequence[str | None] = ()) -> list[str]:
    """What became of each citation. ``files`` are the sources' names, if they are known."""
    notes = []
    for citation in claim.citations:
        start, end = citation.start - claim.start, citation.end - claim.start
        within = start >= 0 and end <= len(claim.text)
        mark = f"The citation {one_line(claim.text[start:end])}" if within else "A citation"
        if citation.supports is None:
            notes.append(f"{mark} could not be checked.")
        elif citation.source is None:
            notes.append(f"{mark} names a source that is not there.")
        else:
            file = files[citation.source] if files else None
            name = one_line(file or f"source {citation.source + 1}")
            does = "supports" if citation.supports else "does not support"
            notes.append(f"{mark} names {name}, which {does} this.")
    return list(dict.fromkeys(notes))


def reason(verdict: Verdict) -> str:
    """The summary, then each failing claim with its doubted words and its nearest evidence."""
    lines = [f"{summary(verdict)}."]
    for claim in verdict.claims:
        if not claim.entailed:
            details = [
                *([f"in doubt: {words}"] if (words := doubted(claim)) else []),
                *(citation_notes(claim) if claim.miscited else []),
                *([f'{place(e)}: "{one_line(e.text)}"' for e in claim.evidence] or [NO_EVIDENCE]),
            ]
            lines.append(f'{standing(claim)} ({chance(claim.score)}): "{one_line(claim.text)}"')
            lines += [f"    {detail}" for detail in details]
    return "\n".join(lines)
