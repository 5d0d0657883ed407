"""The visible text of HTML, as simple Markdown, with the way back to the file's lines."""

import re
from html.parser import HTMLParser

_HIDDEN = {"script", "style", "template", "svg"}
_BLOCKS = set(
    "p div section article header footer main nav aside blockquote pre title table ul ol dl dt dd "
    "figure figcaption caption form hr address details summary h1 h2 h3 h4 h5 h6".split()
)


class Extractor(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self._parts: list[str] = []
        self._size = self._hidden = self._rows = self._cells = 0
        self._in_cell = False
        self._pending = ""
        """Breaks and markers, written only once text follows them."""
        self.line_starts = [0]
        self.feed(markup.replace("\r\n", "\n"))
        self.close()
        self.text = "".join(self._parts)

    def _write(self, text: str) -> None:
        self._parts.append(text)
        self._size += len(text)

    def _break(self, gap: str, marker: str = "") -> None:
        if self._in_cell:
            self._pending = "" if self._parts[-1].endswith(" ") else " "
        elif marker or not self._pending.strip():
            self._pending = max(gap, self._pending.partition("-")[0].rstrip("# "), key=len) + marker

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDDEN:
            self._hidden += 1
        elif tag == "tr":
            if self._rows == 1 and self._cells > 1:
                self._write("\n|" + "---|" * self._cells)
            self._rows, self._cells, self._in_cell, self._pending = self._rows + 1, 0, False, ""
            self._write("\n" if self._rows > 1 else "\n\n")
        elif tag in ("td", "th"):
            self._write(" | " if self._cells else "| ")
            self._cells, self._in_cell, self._pending = self._cells + 1, True, ""
        elif tag == "table":
            self._rows, self._in_cell = 0, False
        elif tag in ("li", "br"):
            self._break("\n", "- " if tag == "li" else "")
        elif tag in _BLOCKS:
            self._break("\n\n", "#" * int(tag[1]) + " " if re.fullmatch(r"h\d", tag) else "")

    def handle_endtag(self, tag: str) -> None:
        if tag in _HIDDEN:
            self._hidden = max(self._hidden - 1, 0)
        elif tag in _BLOCKS:
            self._in_cell &= tag != "table"
            self._break("\n\n")

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        for line, piece in enumerate(data.split("\n"), self.getpos()[0]):
            if line > self.getpos()[0] or piece[:1].isspace():
                self._pending = self._pending or " "
            if piece.strip():
                self._write(self._pending if self._size else self._pending.lstrip())
                self.line_starts += [self._size] * (line - len(self.line_starts))
                self._write(" ".join(piece.split()).replace("|", "\\|" if self._in_cell else "|"))
                self._pending = " " if piece[-1].isspace() else ""
