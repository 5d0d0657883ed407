"""The layout of a text: prose, headings, list items, table rows, code and JSON records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from entails.documents import markdown
from entails.documents.grids import Grid, grid_at
from entails.documents.inline import plain
from entails.documents.json_tree import Finder
from entails.documents.markdown import Line, Role
from entails.documents.rows import Table
from entails.language.readable import ALPHANUMERIC
from entails.language.sentences import Span
from entails.language.terms import STOP_WORDS

__all__ = ["Block", "Kind", "blocks", "cells", "plain"]


class Kind(Enum):
    PROSE = auto()
    HEADING = auto()
    ITEM = auto()
    TABLE_HEADER = auto()
    ROW = auto()
    CODE = auto()
    RECORD = auto()
    """A JSON value, which ``records.statements`` puts into words."""
    HTML = auto()
    """A page, table or list in HTML. Only ``embedded`` gives these, for sources."""


@dataclass(slots=True, eq=False)
class Block:
    """``start`` and ``end`` leave out markers such as "# " and "- "."""

    kind: Kind
    start: int
    end: int
    paragraph: int
    depth: int = 0
    """A heading's level, or how many items an item is nested in."""
    under: "Block | None" = field(default=None, repr=False)
    """The nearest heading, lead-in or outer item above it, which may stand under another."""
    table: Table | None = None
    cells: tuple[Span, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return self.table.columns if self.table else ()

    @property
    def above(self) -> list["Block"]:
        """All that it stands under, outermost first."""
        chain, block = [], self.under
        while block:
            chain.append(block)
            block = block.under
        return chain[::-1]


_ONE_LINE = re.compile(r"(?!\d+[.)]\s)[^\W_][^\n\r\f\v\u2028\u2029{\[]*")
_TITLE = re.compile(r"(?!.*: )[^\n]{0,89}[^\n.!,;。\"”]")
_COLON = re.compile(r"[:：][*_]{0,2}$")
_CAPITALS = re.compile(r"(?=.*[A-Z]{4})[^a-z:]+")
_DEEPEST = 12
_KINDS = {
    Role.TEXT: Kind.PROSE,
    Role.HEADING: Kind.HEADING,
    Role.ITEM: Kind.ITEM,
    Role.CODE: Kind.CODE,
}


def _cell(text: str, start: int, end: int) -> str:
    cell = text[start:end]
    return plain(cell.replace('""', '"') if text[start - 1 : start] == '"' else cell)


def cells(text: str, row: Block) -> list[str]:
    return [_cell(text, *span) for span in row.cells]


def _wraps(line: str, following: str) -> bool:
    """Whether a line break is only where an editor wrapped the text."""
    if line.endswith((".", "!", "?", ":")) and not following[0].islower():
        return False
    last, first = line.rsplit(None, 1)[-1], following.split(None, 1)[0]
    if line.endswith(",") or (last in STOP_WORDS and len(line) > 25):
        return True
    if following[0].islower():
        return len(line) > 40 or following.endswith((".", ",")) or ". " in following
    return (
        60 <= len(line) <= 130
        and first.lower() not in STOP_WORDS
        and first[-1] != ":"
        and first[0] != "("
    )


class _Outline:
    """The headings, lead-in and items that are open at a point in the text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.headings: list[tuple[int, Block]] = []
        self.items: list[tuple[float, Block]] = []
        self.lead_in: Block | None = None
        self.last: Block | None = None
        self.last_opens_paragraph = False
        self.labels = 0
        """How many paragraphs in a row have each been a few words."""

    def head(self, level: int, block: Block) -> None:
        self.headings = [heading for heading in self.headings if heading[0] < level]
        block.under = self.headings[-1][1] if self.headings else None
        self.headings.append((level, block))
        self.items, self.lead_in = [], None

    def is_bare(self, block: Block) -> bool:
        """Whether it is a few words with no stop: a title, or an item with no bullet."""
        return block.kind is Kind.PROSE and bool(
            _TITLE.fullmatch(self.text, block.start, block.end)
        )

    def follow(self, last: Block, block: Block) -> None:
        """Settle what the block before this one introduces, and what has ended."""
        labels, self.labels = self.labels, 0
        if self.items:
            return
        is_prose, moved_on = last.kind is Kind.PROSE, last.paragraph != block.paragraph
        colon = is_prose and _COLON.search(self.text, max(last.start, last.end - 3), last.end)
        bare = not colon and self.last_opens_paragraph and self.is_bare(last)
        if bare and moved_on:
            self.labels = labels + 1
            if labels and (self.text[last.start].islower() or self.is_bare(block)):
                self.lead_in = self.lead_in if self.is_bare(block) else None
            elif labels > 1:  # It may be the last of a list, or the next title.
                self.lead_in = last
            else:
                self.head(8 if _CAPITALS.fullmatch(self.text, last.start, last.end) else 9, last)
        elif bare and _CAPITALS.fullmatch(self.text, last.start, last.end):
            self.head(8, last)
        elif colon or bare:
            last.under, self.lead_in = self.headings[-1][1] if self.headings else None, last
            self.labels = 2 * moved_on
        elif is_prose and block.kind is Kind.ITEM:
            self.lead_in = last
        elif moved_on:
            self.lead_in = None

    def indent(self, block: Block, line: Line) -> float:
        margin = self.text[line.margin : line.start].expandtabs(4)
        indent: float = len(margin) - len(margin.lstrip(" >\ufeff"))
        numbered = any(map(str.isdigit, margin))
        # Bullets straight after a numbered item belong to it, even if they are not indented.
        return indent + 0.5 * (block.kind is Kind.ITEM and not numbered)

    def place(self, block: Block, line: Line) -> Block:
        last = self.last
        if last:
            self.follow(last, block)
        if block.kind is Kind.HEADING:
            self.head(block.depth, block)
        else:
            indent, in_list = self.indent(block, line), bool(self.items)
            while self.items and (self.items[-1][0] >= indent or len(self.items) > _DEEPEST):
                self.items.pop()
            if in_list and not self.items and block.kind is not Kind.ITEM:
                self.lead_in = None
            outer = self.lead_in or (self.headings[-1][1] if self.headings else None)
            block.under = self.items[-1][1] if self.items else outer
            if block.kind is Kind.ITEM:
                block.depth = len(self.items)
                self.items.append((indent, block))
        self.last_opens_paragraph = not last or last.paragraph != block.paragraph
        self.last = block
        return block


def _rows(text: str, grid: Grid, header: Block) -> Iterator[Block]:
    (_, header.cells), *body = grid.rows
    firsts = [[_cell(text, *span) for span in spans[:2]] for _, spans in body]
    header.table = table = Table.of(cells(text, header), firsts)
    if ALPHANUMERIC.search(text, header.start, header.end):
        yield header
    section = None
    for line, spans in body:
        if ALPHANUMERIC.search(text, line.start, line.end):
            row = Block(Kind.ROW, line.start, line.end, header.paragraph, 0, None, table, spans)
            alone = not ALPHANUMERIC.search(text, spans[0][1], line.end)
            bold = text.startswith("**", spans[0][0]) and text[spans[0][1] : line.end].isascii()
            heads = alone and len(table.columns) > 1 and (len(spans) == 1 or bold)
            row.under = header.under if heads else section or header.under
            section = row if heads else section
            yield row


def _layout(text: str) -> Iterator[Block]:
    lines, outline, finder = markdown.lines(text), _Outline(text), Finder(text)
    number = paragraph = 0
    last_words = ""
    while number < len(lines):
        line, last = lines[number], outline.last
        if grid := grid_at(text, lines, number):
            header = outline.place(Block(Kind.TABLE_HEADER, line.start, line.end, paragraph), line)
            yield from _rows(text, grid, header)
            number, paragraph = grid.following, paragraph + 1
            continue
        number += 1
        if line.role is not Role.HEADING and (record := finder.opening_in(line.start, line.end)):
            start, end = record
            if ALPHANUMERIC.search(text, line.start, start):
                before = line.start + len(text[line.start : start].rstrip())
                yield outline.place(Block(_KINDS[line.role], line.start, before, paragraph), line)
            if last and last.kind is Kind.RECORD and not text[last.end : start].strip():
                last.end = end  # JSON Lines.
            else:
                yield outline.place(Block(Kind.RECORD, start, end, paragraph), line)
            while number < len(lines) and lines[number].margin < end:
                number += 1
            continue
        if line.role is Role.FENCE or not ALPHANUMERIC.search(text, line.start, line.end):
            paragraph += 1
            continue
        kind, words = _KINDS[line.role], text[line.start : line.end]
        if last and last.paragraph == paragraph:
            wrapped = kind is Kind.PROSE and last.kind in (Kind.PROSE, Kind.ITEM)
            hangs = last.kind is Kind.ITEM and line.start > line.margin and words[0].islower()
            if last.kind is kind is Kind.CODE or (wrapped and (hangs or _wraps(last_words, words))):
                last.end, last_words = line.end, words
                continue
        yield outline.place(Block(kind, line.start, line.end, paragraph, line.level), line)
        last_words = words


def blocks(text: str) -> list[Block]:
    """Every letter and digit is in one block, but for list numbers and a fence's language."""
    if _ONE_LINE.fullmatch(text):
        return [Block(Kind.PROSE, 0, len(text.rstrip()), 0)]
    return list(_layout(text))
