"""Markdown as runs of visible text, each knowing its place in the original.

Links are shown with their address and are never live, and images and HTML are shown as written.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token

LONGEST = 300_000
"""Characters. A longer text is shown as written."""

_MARKUP = re.compile(r"[\s*_`~#>|:=+\-\[\\]{0,2000}")
_HAS_MARKUP = re.compile(r"[*_`~#>|\\&]|\]\(|^[ \t]*(?:[-+=]|\d+[.)]\s)", re.MULTILINE)
_JSON = re.compile(r'\s*(```\w*\s*)?(?:\{\s*"|\[\s*[{\["])')
_WRAPPED = re.compile(r"(?<=.{59}[\w,;])\r?\n[ \t]*[a-z\d$€£(]")  # A long line, in mid-sentence.
_COMPARISON = re.compile(r"^[ \t]*>[ \t]*[=$€£\d]", re.MULTILINE)  # "> 5 mg" is no quotation.


class Run(NamedTuple):
    start: int
    end: int
    text: str
    """``original[start:end]``, but for an escape, an entity or white space."""
    before: str = ""
    """The HTML that closes and opens blocks between the last run and this one."""
    tags: tuple[str, ...] = ()
    cell: tuple[str, str] | None = None
    """In a table's body: its row's first cell, unless it is that, and its column's name."""


class Layout(NamedTuple):
    runs: list[Run]
    after: str


class _LostTextError(Exception):
    """Markdown would hide something, such as a row's extra cell."""


def _link_with_address(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not link(state, silent):
        return False
    if not silent:
        label_end = state.md.helpers.parseLinkLabel(state, start, True)
        state.tokens[-1].content = state.src[label_end + 1 : state.pos]
    return True


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.at("link", _link_with_address)
    return parser.disable(["autolink", "code", "image", "reference", "text_join"])


class _Placer:
    """The parser gives no offsets within a line, so each token is found after the one before."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.runs: list[Run] = []
        self.html: list[str] = []
        self.tags: list[str] = []
        self.columns: list[str] = []
        self.row: list[str] = []
        self.cell: tuple[str, str] | None = None

    def markup_end(self) -> int:
        match = _MARKUP.match(self.text, self.at)
        return match.end() if match else self.at

    def find(self, written: str) -> int:
        return self.text.find(written, self.at, self.markup_end() + len(written))

    def skip(self, written: str) -> None:
        if (start := self.find(written)) < 0:
            raise _LostTextError
        self.at = start + len(written)

    def emit(self, start: int, shown: str) -> None:
        self.runs.append(Run(start, self.at, shown, "".join(self.html), (*self.tags,), self.cell))
        self.html.clear()

    def show(self, written: str, shown: str | None = None) -> None:
        if shown is None and self.find(written) < 0 and len(written) > 1:
            for piece in re.findall(r"\w+|\W", written):  # An indent or an escape was taken out.
                if piece.isspace():
                    self.emit(self.at, piece)
                else:
                    self.show(piece, piece)
        elif written:
            self.skip(written)
            self.emit(self.at - len(written), shown or written)

    def show_as(self, tag: str, written: str) -> None:
        self.tags.append(tag)
        self.show(written)
        self.tags.pop()

    def inline(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if token.type == "text":
                self.show(token.content)
            elif token.type == "text_special":
                self.show(token.markup, token.content)
            elif token.type == "code_inline":
                self.show_as("code", token.content)
            elif token.type == "link_close":
                self.skip("]")
                self.emit(self.at, " ")
                self.show_as("small", token.content)
            elif token.tag == "br":
                wrapped = token.type == "softbreak" and _WRAPPED.match(self.text, self.at)
                self.html.append(" " if wrapped else "<br>")
            elif token.tag != "a":
                self.emphasis(token)

    def emphasis(self, token: Token) -> None:
        end = self.at + len(token.markup)
        if self.text[self.at - 1 : self.at].isdigit() and self.text[end : end + 1].isdigit():
            self.show(token.markup)  # 2*3*4 must not read as 234.
        else:
            self.skip(token.markup)
        if token.nesting > 0:
            self.tags.append(token.tag)
        else:
            self.tags.pop()

    def block(self, token: Token) -> None:
        if token.type == "inline":
            first = len(self.runs)
            self.inline(token.children or [])
            self.row.append("".join(run.text for run in self.runs[first:]))
        elif token.type == "fence":
            self.skip(token.markup)
            self.skip(token.info.strip())
            self.html.append("<pre>")
            self.show(token.content.strip("\n"))
            self.html.append("</pre>")
        elif token.type == "list_item_open":
            self.skip(token.info + token.markup)
            self.html.append(f'<li value="{int(token.info)}">' if token.info else "<li>")
        elif token.type.startswith("heading"):  # Not the page's own outline.
            self.html.append('<p class="heading">' if token.nesting > 0 else "</p>")
        else:
            self.table(token)
            self.html.append(" " if token.hidden else f"<{'/' * (token.nesting < 0)}{token.tag}>")

    def table(self, token: Token) -> None:
        self.cell = None
        if token.type == "tr_open":
            self.row = []
        elif token.type == "thead_close":
            self.columns = self.row
        elif token.type == "td_open":
            self.cell = (self.row[0] if self.row else "", self.columns[len(self.row)])


def is_record(text: str) -> bool:
    """Whether it is JSON, fenced or not."""
    return bool(_JSON.match(text))


def as_written(text: str) -> Layout:
    style = "text record" if is_record(text) else "text"
    return Layout([Run(0, len(text), text, f'<div class="{style}">')], "</div>")


def layout(text: str) -> Layout:
    """Everything but Markdown's own punctuation is shown, or else the text is shown as written."""
    bare_record = (record := _JSON.match(text)) and not record[1]
    if len(text) > LONGEST or bare_record or not _HAS_MARKUP.search(text):
        return as_written(text)
    if _COMPARISON.search(text):
        return as_written(text)
    placer = _Placer(text)
    try:
        for token in _parser().parse(text):
            placer.block(token)
    except _LostTextError:
        return as_written(text)
    if not placer.runs or placer.markup_end() < len(text):
        return as_written(text)
    return Layout(placer.runs, "".join(placer.html))
