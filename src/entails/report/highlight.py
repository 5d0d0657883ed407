"""A text as HTML, whole or in part, with stretches of the original highlighted."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from markupsafe import Markup, escape

from entails.report.markdown import Layout, Run


class Span(NamedTuple):
    start: int
    end: int
    style: str
    """CSS classes. ``doubt`` and ``evidence`` make a ``<mark>``."""
    claim: int | None = None
    symbol: str = ""
    """Shown after its last character."""


def _within(layout: Layout, start: int, end: int) -> list[Run]:
    first = bisect_right(layout.runs, start, key=lambda run: run.end)
    return layout.runs[first : bisect_left(layout.runs, end, key=lambda run: run.start)]


class _Painter:
    """Cuts runs wherever a span begins or ends. It takes them in order."""

    def __init__(self, layout: Layout, spans: Iterable[Span]) -> None:
        self.opening: dict[int, list[Span]] = defaultdict(list)
        self.symbols: dict[int, dict[str, str]] = defaultdict(dict)
        cuts = set()
        for span in spans:
            if runs := _within(layout, span.start, span.end):
                end = min(span.end, runs[-1].end)
                self.opening[span.start].append(span)
                cuts |= {span.start, end}
                if span.symbol:
                    self.symbols[end][span.symbol] = span.style
        self.cuts, self.passed = sorted(cuts), 0
        self.open: list[Span] = []

    def _piece(self, start: int, end: int, text: str) -> str:
        while self.passed < len(self.cuts) and self.cuts[self.passed] < max(end, start + 1):
            self.open += self.opening.get(self.cuts[self.passed], [])
            self.passed += 1
        self.open = [span for span in self.open if span.end > start]
        html = str(escape(text))
        if self.open:
            styles = {style for span in self.open for style in span.style.split()}
            numbers = sorted({span.claim for span in self.open if span.claim is not None})
            claims = f' data-claims="{" ".join(map(str, numbers))}"' if numbers else ""
            tag = "mark" if styles & {"doubt", "evidence"} else "span"
            place = f' data-end="{end}"' if "evidence" in styles else ""
            html = f'<{tag} class="{" ".join(sorted(styles))}"{claims}{place}>{html}</{tag}>'
        for symbol, style in self.symbols.pop(end, {}).items():
            html += f'<span class="pin {style.split()[-1]}" data-symbol="{symbol}"></span>'
        return html

    def paint(self, run: Run, start: int, end: int) -> Iterator[str]:
        yield from (f"<{tag}>" for tag in run.tags)
        if len(run.text) != run.end - run.start:
            yield self._piece(run.start, run.end, run.text)
        else:
            start, end = max(start, run.start), min(end, run.end)
            for cut in [
                *self.cuts[bisect_right(self.cuts, start) : bisect_left(self.cuts, end)],
                end,
            ]:
                yield self._piece(start, cut, run.text[start - run.start : cut - run.start])
                start = cut
        yield from (f"</{tag}>" for tag in reversed(run.tags))


def whole(layout: Layout, spans: Iterable[Span]) -> Markup:
    painter, html = _Painter(layout, spans), []
    for run in layout.runs:
        html += [run.before, *painter.paint(run, run.start, run.end)]
    return Markup("".join(html) + layout.after)


def excerpt(layout: Layout, start: int, end: int, spans: Iterable[Span]) -> Markup:
    """A stretch as running text. A table's cell comes with the names of its row and column."""
    painter, html = _Painter(layout, spans), []
    for number, run in enumerate(_within(layout, start, end)):
        if run.cell and (run.before or not number):
            row, column = run.cell
            names = ", ".join(filter(None, [column] if number else [row, column]))
            html.append(f'<span class="hint">{" · " * bool(number)}{escape(names)}: </span>')
        elif run.before and number:
            html.append(" ")
        html += painter.paint(run, start, end)
    return Markup("".join(html))
