"""HTML in a source that is given as a string, or as Markdown, whose offsets have to hold."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from entails.documents.blocks import Block, Kind
from entails.documents.formats import html
from entails.documents.formats.writing import as_markdown
from entails.language.sentences import Span

_CONTAINER = re.compile(r"(?i)<(/?)(?:table|ul|ol|dl)\b[^<>]*>")
_PAGE = re.compile(r"(?i)<(?:!doctype html|html|body)\b")
_FRAGMENT = re.compile(r"(?i)<(?:div|p|h[1-6]|section|article|main|table|ul|ol|dl)\b")
_PROBE = 16


def _closings(text: str) -> dict[int, int]:
    """Where each table or list that opens is closed."""
    ends, opened = {}, []
    for tag in _CONTAINER.finditer(text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            ends[opened.pop()] = tag.end()
    return ends


def with_html_whole(text: str, layout: list[Block]) -> list[Block]:
    """The blocks, with one of the kind ``HTML`` in place of those that make up a page or table."""
    if not layout or "<" not in text:
        return layout
    first = layout[0]
    tagged = all(text[block.start] == "<" for block in layout) and _FRAGMENT.match(
        text, first.start
    )
    if first.kind is Kind.PROSE and (tagged or _PAGE.match(text, first.start)):
        return [Block(Kind.HTML, first.start, len(text.rstrip()), 0)]
    kept = []
    ends, whole, taken = _closings(text), None, set[Block]()
    for block in layout:
        while block.under in taken and block.under:
            block.under = block.under.under
        if whole and block.start < whole.end:
            whole.end = max(whole.end, block.end)
            taken.add(block)
            continue
        if block.kind is Kind.PROSE and block.start in ends:
            whole, block.kind, block.end = block, Kind.HTML, max(ends[block.start], block.end)
        kept.append(block)
    return kept


@dataclass
class Rendering:
    """Some HTML as Markdown, with the way back."""

    markup: str
    text: str
    places: list[tuple[int, int]]

    @classmethod
    def of(cls, markup: str) -> "Rendering":
        return cls(markup, *as_markdown(html.read(markup), "A source"))

    def _stretch(self, offset: int) -> Span:
        number = bisect_right(self.places, offset, key=lambda place: place[0])
        start = self.places[max(number - 1, 0)][1]
        later = (place for _, place in self.places[number : number + 4] if place > start)
        return start, next(later, len(self.markup))

    def span(self, start: int, end: int) -> Span:
        """The markup that a stretch of the text came from."""
        words = self.text[start:end]
        (first, stop), (since, last) = self._stretch(start), self._stretch(end - 1)
        head = self.markup.find(words[:_PROBE], first, min(stop, first + 4000))
        first = first if head < 0 else head
        since = max(since, first + len(words) - _PROBE * 2, first)
        tail = self.markup.find(words[-_PROBE:], since, min(last, since + 4000))
        last = last if tail < 0 else tail + len(words[-_PROBE:])
        return min(first, len(self.markup) - 1), min(max(last, first + 1), len(self.markup))
