"""The one view of a checked answer: what the try page, the report and the audit all show."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from markupsafe import Markup

from entails.core.verdict import Claim, Evidence, Verdict
from entails.documents.document import Document
from entails.report import markdown, wording
from entails.report.highlight import Span, excerpt, whole
from entails.report.markdown import Layout

_NOT_MARKDOWN = {".log", ".rst"}
_CONTEXT = 140
"""Characters that are shown on each side of a failing claim's evidence."""
_BLOCK_EDGE = re.compile(r'\n(?=[ \t\r]*(?:[-\n*+#|>"{}\]]|\d+[.)]\s))')


class Quote(NamedTuple):
    evidence: Evidence
    html: Markup


class Card(NamedTuple):
    """A claim with its evidence."""

    number: int
    claim: Claim
    html: Markup
    reading: str
    quotes: list[Quote]
    citations: list[str]


class Source(NamedTuple):
    file: str | None
    html: Markup


class View(NamedTuple):
    verdict: Verdict
    question: str | None
    answer: Markup
    failing: list[Card]
    passing: list[Card]
    sources: list[Source]


def _layout(document: Document) -> Layout:
    if PurePath(document.file or "").suffix.lower() in _NOT_MARKDOWN:
        return markdown.as_written(document.text)
    return markdown.layout(document.text)


def _context(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a stretch in its paragraph, item or row."""
    low, high = max(start - _CONTEXT, 0), end + _CONTEXT
    edges = [edge.start() for edge in _BLOCK_EDGE.finditer(text, low, high)]
    low = max([low, *(edge + 1 for edge in edges if edge < start)])
    high = min([high, *(edge for edge in edges if edge >= end)])
    return text[low:start], text[end:high]


def _quote(evidence: Evidence, text: str, layout: Layout, *, in_context: bool) -> Quote:
    start, end = evidence.start, evidence.end
    before, after = _context(text, start, end)
    if not in_context or not re.search(r"[^\W\d]", before + after):
        return Quote(evidence, excerpt(layout, start, end, []))
    lead = trail = ""
    if len(before) == _CONTEXT:
        before, lead = re.sub(r"^\S*", "", before), "…"
    if len(after) == _CONTEXT:
        after, trail = after.rpartition(" ")[0], " …"
    low, high = start - len(before), end + len(after)
    spans = [Span(low, high, "hint"), Span(start, end, "quoted")]
    return Quote(evidence, lead + excerpt(layout, low, high, spans) + trail)


def _doubts(claim: Claim) -> list[Span]:
    return [Span(mark.start, mark.end, f"doubt {wording.standing(claim)}") for mark in claim.marks]


def view_of(
    verdict: Verdict, answer: str, documents: Sequence[Document], question: str | None
) -> View:
    written, layouts = markdown.layout(answer), list(map(_layout, documents))
    files = [document.file for document in documents]
    spans = [Span(aside.start, aside.end, "aside") for aside in verdict.set_aside]
    cited: list[list[Span]] = [[] for _ in documents]
    cards = []
    for number, claim in enumerate(verdict.claims):
        word, doubts = wording.standing(claim), _doubts(claim)
        symbol = wording.TERMS[word].symbol
        spans += [Span(claim.start, claim.end, f"claim {word}", number, symbol), *doubts]
        quotes = []
        for evidence in claim.evidence:
            text, layout = documents[evidence.source].text, layouts[evidence.source]
            cited[evidence.source].append(Span(evidence.start, evidence.end, "evidence", number))
            in_context = not claim.entailed and len(claim.evidence) <= 2
            quotes.append(_quote(evidence, text, layout, in_context=in_context))
        html = excerpt(written, claim.start, claim.end, doubts)
        reading = wording.reading(claim) if markdown.is_record(answer) else ""
        notes = wording.citation_notes(claim, files)
        cards.append(Card(number, claim, html, reading, quotes, notes))
    return View(
        verdict,
        question,
        whole(written, spans),
        [card for card in cards if not card.claim.entailed],
        [card for card in cards if card.claim.entailed],
        list(map(Source, files, map(whole, layouts, cited))),
    )
