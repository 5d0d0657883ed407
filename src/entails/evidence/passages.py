"""A source cut into passages: its sentences, table rows and record fields."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from entails.documents.blocks import Kind, blocks, plain, row_statements
from entails.documents.records import statements
from entails.language.sentences import sentences


class Passage(NamedTuple):
    source: int
    start: int
    end: int
    text: str
    """What the members read: no markup, and rows and fields as sentences."""
    paragraph: int
    block: int
    heading: int | None = None
    """How many passages back its heading, or the line that opens its list, is."""


def passages(source: int, text: str) -> Iterator[Passage]:
    if record := statements(text):
        for number, field in enumerate(record):
            yield Passage(source, field.start, field.end, field.text, field.record, number)
        return
    count, heading, lead_in = 0, None, None
    for number, block in enumerate(blocks(text)):
        spans = list(sentences(text, block.start, block.end))
        readings = [plain(text[start:end]) for start, end in spans]
        if block.kind is Kind.ROW and block.end - block.start < 600:
            spans = [(block.start, block.end)]
            readings = [" ".join(row_statements(text[block.start : block.end], block.columns))]
        if block.kind is not Kind.ITEM:
            lead_in = None
        if block.kind is Kind.HEADING:
            heading = None
        above = heading if lead_in is None else lead_in
        for (start, end), reading in zip(spans, readings, strict=True):
            back = None if above is None else count - above
            yield Passage(source, start, end, reading, block.paragraph, number, back)
            count += 1
        if block.kind is Kind.HEADING:
            heading = count - 1
        elif block.kind is Kind.PROSE and readings[-1].endswith(":"):
            lead_in = count - 1


def joined(selected: Sequence[Passage]) -> str:
    """The passages as one text, with a full stop wherever one would run into another."""
    parts = []
    for passage, following in pairwise(selected):
        runs_on = (passage.source, passage.block) == (following.source, following.block) and (
            following.start - passage.end < 4
        )
        closed = passage.text.rstrip("\"'”’)").endswith((".", "!", "?", ":", ";", ","))
        parts.append(passage.text if runs_on or closed else f"{passage.text}.")
    return " ".join([*parts, selected[-1].text])
