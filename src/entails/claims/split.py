"""An answer cut into claims by its layout alone: sentences, items, table rows and fields."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from entails.claims.citations import CitationMark, NamedSource, find_marks, footer_spans
from entails.core.verdict import Aside
from entails.documents.blocks import Block, Kind, blocks, cells
from entails.documents.inline import plain, shortened, tidy
from entails.documents.records import statements
from entails.documents.rows import Table, in_words
from entails.language.sentences import Span, sentences

_MAY_CITE = re.compile(r"[\[(【<:¹²³⁰-⁹]")
_GAP_BEFORE_STOP = re.compile(r"(?<=\S)(?:,? {3,})+(?=[.,;:!?)]|$)")
_NUMBERED = re.compile(r"\d{1,3}[.)]\s+$")
_ROW_WORDS = 60


class Part(NamedTuple):
    """Words of a claim, and the stretch of the answer that they stand for: none, if the layout
    supplied them."""

    text: str
    start: int = 0
    end: int = 0


@dataclass(frozen=True)
class WrittenClaim:
    """A claim as the answer has it, before it has evidence. The offsets slice the answer."""

    start: int
    end: int
    parts: tuple[Part, ...]
    titles: tuple[str, ...] = ()
    """The headings and lead-ins that it stands under, outermost first."""
    introduces: bool = False
    """Whether it is itself such a title of later claims."""
    marker: str = ""
    """An item's number or bullet."""
    citations: tuple[CitationMark, ...] = ()

    @property
    def text(self) -> str:
        """As written, less markup and citation marks. A row or a field is put into words."""
        return "".join(part.text for part in self.parts)

    @property
    def titled(self) -> str:
        return ": ".join([*self.titles[-2:], self.text])


class Split(NamedTuple):
    claims: list[WrittenClaim]
    """All that may be a claim."""
    asides: list[Aside]
    """The table headers and references, which cannot be."""


def _blanked(text: str, spans: Sequence[Span]) -> str:
    letters = list(text)
    for start, end in spans:
        letters[start:end] = " " * (end - start)
    return "".join(letters)


def _placed(text: str, *places: tuple[str, Span]) -> list[Part]:
    """``text`` in parts, with each of the given words tied to its place, from the right."""
    parts = []
    for words, span in places:
        if words and (at := text.rfind(words)) >= 0:
            parts += [Part(text[at + len(words) :]), Part(words, *span)]
            text = text[:at]
    return [part for part in reversed([*parts, Part(text)]) if part.text]


def _row(text: str, row: Block, table: Table) -> Iterator[WrittenClaim]:
    values = cells(text, row)
    parts: list[Part] = []
    start, size = row.start, 0
    for number, said in table.sayings(values):
        if size > _ROW_WORDS:
            yield WrittenClaim(start, row.cells[number - 1][1], tuple(parts))
            parts, start, size = [], row.cells[number][0], 0
        # Answers put the things that they compare in columns as often as in rows.
        value, named = in_words(values[number]), table.columns[number] if said.owner else ""
        words = f"{said.owner}, {named}: {value.rstrip('.')}." if named else said.text
        owner = [(values[0], row.cells[0])] if start == row.start else []
        parts += _placed(" " * bool(parts) + words, (value.rstrip("."), row.cells[number]), *owner)
        size += len(words.split())
    if parts:
        yield WrittenClaim(start, row.end, tuple(parts))
    if not parts or values[0] != shortened(values[0]):
        yield from _sentences(text, *row.cells[0])


def _sentences(text: str, start: int, end: int, *, code: bool = False) -> Iterator[WrittenClaim]:
    for first, last in sentences(text, start, end, piece=40):
        written = _GAP_BEFORE_STOP.sub("", text[first:last])
        words = (tidy(written) if code else plain(written)) or tidy(written)
        yield WrittenClaim(first, last, (Part(words, first, last),))


def _fields(text: str, start: int, end: int) -> list[WrittenClaim]:
    return [
        WrittenClaim(
            field.start, field.end, (Part(field.text, field.start, field.end),), field.titles
        )
        for field in statements(text, start, end) or ()
    ]


def _in_block(text: str, block: Block) -> list[WrittenClaim]:
    if block.kind is Kind.RECORD and (fields := _fields(text, block.start, block.end)):
        return fields
    if block.kind is Kind.ROW and block.table:
        return sorted(_row(text, block, block.table), key=lambda claim: claim.start)
    found = list(_sentences(text, block.start, block.end, code=block.kind is Kind.CODE))
    if found and block.kind is Kind.ITEM:
        number = _NUMBERED.search(text, max(block.start - 6, 0), block.start)
        found[0] = replace(found[0], marker=number[0].strip() if number else "-")
    return found


def _cite(answer: str, claims: list[WrittenClaim], marks: Sequence[CitationMark]) -> list[Span]:
    """Give each mark to the claim that it follows, or opens. Returns those that stand apart."""
    starts, apart = [claim.start for claim in claims], []
    for mark in marks:
        at = bisect_right(starts, mark.start) - 1
        alone = at < 0 or "\n" in answer[claims[at].end : mark.start]
        opens = alone and at + 1 < len(claims) and "\n" not in answer[mark.end : starts[at + 1]]
        claim = claims[at := max(at + opens, 0)]
        if alone and not opens:
            apart.append((mark.start, mark.end))
        else:
            claim = replace(claim, start=min(claim.start, mark.start), end=max(claim.end, mark.end))
        claims[at] = replace(claim, citations=(*claim.citations, mark))
    return apart


def split_claims(answer: str, sources: Sequence[NamedSource] = ()) -> Split:
    if fields := _fields(answer, 0, len(answer)):
        return Split(fields, [])
    may_cite = _MAY_CITE.search(answer)
    marks = find_marks(answer, sources) if may_cite else []
    references = footer_spans(answer, sources) if may_cite else []
    cited = [*references, *((mark.start, mark.end) for mark in marks)]
    text = _blanked(answer, cited) if cited else answer

    layout = blocks(answer)
    parents = {block.under for block in layout}
    titles: dict[Block | None, tuple[str, ...]] = {None: ()}
    claims: list[WrittenClaim] = []
    headers = []
    for block, following in zip(layout, [*layout[1:], None], strict=False):
        above = titles[block] = titles[block.under]
        if block.kind is Kind.TABLE_HEADER and following and following.table is block.table:
            headers.append((block.start, block.end))  # Each row is read with its columns' names.
            continue
        found = _in_block(text, block)
        if above:
            found = [replace(claim, titles=above + claim.titles) for claim in found]
        if found and block in parents:
            title = found[-1].text
            is_title = block.kind is Kind.HEADING or title.endswith(":")
            if is_title or (following and following.kind is not Kind.PROSE):
                titles[block] = (*above, shortened(title, 160).rstrip(":"))[-3:]
            found[-1] = replace(found[-1], introduces=is_title and len(title) <= 160)
        claims += found

    references += _cite(answer, claims, marks) if claims else [(m.start, m.end) for m in marks]
    asides = [Aside(answer[a:b], a, b, "heading") for a, b in headers]
    asides += [Aside(answer[a:b], a, b, "citation") for a, b in references]
    if not claims and not asides:  # Such as an empty fence: whatever is there is judged.
        start, end = len(answer) - len(answer.lstrip()), len(answer.rstrip())
        claims = [WrittenClaim(start, end, (Part(tidy(answer), start, end),))]
    return Split(claims, sorted(asides, key=lambda aside: aside.start))
