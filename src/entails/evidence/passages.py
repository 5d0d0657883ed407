"""A source cut into passages: its sentences, table rows and record fields."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entails.documents.blocks import Block, Kind, blocks, cells
from entails.documents.embedded import Rendering, with_html_whole
from entails.documents.inline import plain, shortened, tidy, without_unseen
from entails.documents.records import statements
from entails.documents.rows import Saying, Table, in_a_row
from entails.language.sentences import sentences
from entails.language.writing import STOPS

_TITLE = 160  # Characters in one heading or lead-in, as it is repeated.
_CONTEXT = 320  # And in all of those above one passage.
_CELL = 200  # A longer cell is read as prose.
_ROW = 500  # A row that says more is read in parts.
_COMPOUND = (Kind.RECORD, Kind.HTML)
_LITERAL = (Kind.RECORD, Kind.CODE)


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
    titles: tuple[str, ...] = ()
    """The headings, lead-ins and keys that it stands under, outermost first."""
    title: str = ""
    """What it adds to the titles of the passages that stand under it."""
    said: Saying | None = None
    """For a field: whose it is, and a briefer wording."""

    @property
    def context(self) -> str:
        return _as_one(self.titles).removesuffix(":")


class _Piece(NamedTuple):
    start: int
    end: int
    text: str
    titles: tuple[str, ...] = ()
    said: Saying | None = None
    record: int = 0
    title: str = ""


def _as_one(titles: Sequence[str]) -> str:
    return " ".join(title if title.endswith(STOPS) else f"{title}:" for title in titles)


def _bounded(titles: tuple[str, ...]) -> tuple[str, ...]:
    """The nearest titles say most, and then the first."""
    while len(titles) > 1 and sum(map(len, titles)) > _CONTEXT:
        titles = (titles[0], *titles[2:]) if titles[2:] else titles[1:]
    return titles


def _prose(text: str, start: int, end: int, titles: tuple[str, ...] = ()) -> Iterator[_Piece]:
    for first, last in sentences(text, start, end):
        if reading := plain(text[first:last]):
            yield _Piece(first, last, reading, titles)


def _row(text: str, row: Block, table: Table) -> Iterator[_Piece]:
    values = cells(text, row)
    sayings = list(table.sayings(values))
    if not sayings or len(values[0]) > 80:
        yield from _prose(text, *row.cells[0])
    start, size, pending = row.start, 0, list[Saying]()
    for number, said in sayings:
        first, last = row.cells[number]
        is_prose = len(values[number]) > _CELL
        if pending and (is_prose or size > _ROW):
            yield _Piece(start, row.cells[number - 1][1], " ".join(in_a_row(pending)))
            start, size, pending = first, 0, []
        if is_prose:
            name = table.columns[number] if said.owner else ""
            titles = tuple(filter(None, (said.owner or table.owner(values[:1]), name)))
            yield from _prose(text, first, last, titles)
            start = row.cells[min(number + 1, len(values) - 1)][0]
        else:
            pending.append(said)
            size += len(said.brief)
    if pending:
        yield _Piece(start, row.end, " ".join(in_a_row(pending)))


def _fields(text: str, start: int, end: int) -> list[_Piece]:
    return [
        _Piece(field.start, field.end, field.text, field.titles, field.said, field.record)
        for field in statements(text, start, end) or ()
    ]


def _rendered(text: str, start: int, end: int) -> Iterator[_Piece]:
    page = Rendering.of(text[start:end])
    for passage in _laid_out(0, page.text, blocks(page.text)):
        first, last = (start + at for at in page.span(passage.start, passage.end))
        yield _Piece(
            first,
            last,
            passage.text,
            passage.titles,
            passage.said,
            passage.paragraph,
            passage.title,
        )


def _pieces(text: str, block: Block) -> list[_Piece]:
    start, end = block.start, block.end
    if block.kind is Kind.HTML:
        return list(_rendered(text, start, end))
    if block.kind is Kind.RECORD and (fields := _fields(text, start, end)):
        return fields
    if block.kind is Kind.ROW and block.table:
        return list(_row(text, block, block.table))
    if block.kind is Kind.TABLE_HEADER and end - start <= _ROW:
        return [_Piece(start, end, ", ".join(filter(None, cells(text, block))))]
    if block.kind is Kind.CODE:
        return [_Piece(a, b, tidy(text[a:b])) for a, b in sentences(text, start, end)]
    if (seen := without_unseen(raw := text[start:end])) != raw:  # It may span sentences.
        pieces = _prose(seen, 0, len(seen))
        return [_Piece(start + piece.start, start + piece.end, piece.text) for piece in pieces]
    return list(_prose(text, start, end))


def _laid_out(source: int, text: str, layout: list[Block]) -> Iterator[Passage]:
    parents = {block.under for block in layout}
    opened: dict[Block | None, tuple[int | None, tuple[str, ...]]] = {None: (None, ())}
    count = number = records = 0
    for block in layout:
        above, outer = opened[block.under]
        pieces, title = _pieces(text, block), ""
        if block in parents:
            opened[block] = above, outer
            if pieces:
                naming = pieces[-1:] if block.kind is not Kind.HEADING else pieces
                title = shortened(" ".join(piece.text for piece in naming), _TITLE).rstrip(":")
                opened[block] = count + len(pieces) - 1, _bounded((*outer, title))
        for piece in pieces:
            yield Passage(
                source,
                *piece[:3],
                block.paragraph + records + piece.record,
                number,
                None if above is None else count - above,
                _bounded(outer + piece.titles) if piece.titles else outer,
                title if piece is pieces[-1] else piece.title,
                piece.said,
            )
            count += 1
            number += block.kind in _COMPOUND
        number += block.kind not in _COMPOUND
        records += pieces[-1].record if pieces else 0


def passages(source: int, text: str) -> Iterator[Passage]:
    if fields := _fields(text, 0, len(text)):
        for number, (start, end, reading, titles, said, record, _) in enumerate(fields):
            titles = _bounded(titles)
            yield Passage(source, start, end, reading, record, number, None, titles, "", said)
        return
    layout = with_html_whole(text, blocks(text))
    # What is struck or commented out may span blocks. In code, those marks are text.
    if layout[1:] and not any(block.kind in _LITERAL for block in layout):
        if (seen := without_unseen(text)) != text:
            text, layout = seen, with_html_whole(seen, blocks(seen))
    yield from _laid_out(source, text, layout)


def _unstated(passage: Passage, last: Passage | None) -> tuple[str, ...]:
    """The passage's titles, less those that the text before it leaves in force."""
    titles = passage.titles
    if not titles or not last or last.source != passage.source:
        return titles
    in_force = _bounded((*last.titles, last.title)) if last.title else last.titles
    shared = next(
        (n for n, (a, b) in enumerate(zip(titles, in_force, strict=False)) if a != b),
        min(len(titles), len(in_force)),
    )
    if shared == len(titles) < len(last.titles):  # It has left an inner list or section.
        return () if passage.title or passage.block - last.block <= 1 else titles[-1:]
    named = last.said and titles[shared : shared + 1] == (last.said.owner,)
    return titles[shared + bool(named) :]


def joined(selected: Sequence[Passage]) -> str:
    """The passages as one text, each after its context, and none running into the next."""
    parts: list[str] = []
    last = None
    for passage in selected:
        unstated, text = _unstated(passage, last), passage.text
        if last:
            same = last.source == passage.source
            runs_on = same and last.block == passage.block and passage.start - last.end < 4
            if not runs_on and not parts[-1].rstrip("\"'”’)").endswith(STOPS):
                parts[-1] += ":" if same and last.title and last.title in passage.titles else "."
            if same and passage.said and last.said and not unstated:
                text = passage.said.brief if passage.said.owner == last.said.owner else text
        parts.append(f"{_as_one(unstated)} {text}" if unstated else text)
        last = passage
    return " ".join(parts)
