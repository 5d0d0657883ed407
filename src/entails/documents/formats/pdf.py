"""A PDF's lines as headings, paragraphs, list items and tables. A part's place is its page."""

import re
from collections import Counter, deque
from collections.abc import Iterator

from entails.core.errors import InputError
from entails.documents.formats import pdf_lines, pdf_marks, pdf_tables
from entails.documents.formats.parts import (
    BOLD_LINE,
    Part,
    Piece,
    Sheet,
    Text,
    is_title,
    some,
    warn,
)
from entails.documents.formats.pdf_lines import MARKER, Line
from entails.language.wordnet import wordnet

_STOPS = (".", "!", "?", ":", '."', ".”", ".)")
_SCANNED, _CAPTION = 0.3, 200  # A page so much a picture, with so few characters, is a scan.


class _Flow:
    def __init__(self, lines: list[Line]) -> None:
        self.usual = pdf_lines.body_size(lines)
        sizes = {round(line.size) for line in lines if line.size > 1.12 * self.usual}
        self.levels = {size: min(n, 5) for n, size in enumerate(sorted(sizes, reverse=True), 1)}
        self.all_bold = sum(line.runs[0].bold for line in lines) > 0.7 * len(lines)
        self.words = {word for line in lines for word in re.findall(r"[\w-]+", line.text.lower())}
        self.margins: dict[tuple[int, int], float] = {}
        self.parts: list[Part] = []
        self.last: Line | None = None
        self.indents: list[float] = []
        self.measure(lines)

    def heading(self, line: Line) -> int:
        if len(line.text) > 120 or line.aside:
            return 0
        if line.size > 1.12 * self.usual:
            return self.levels.get(round(line.size), 5)
        bold = all(run.bold for run in line.runs) and not self.all_bold
        return BOLD_LINE if bold and is_title(line.text) else 0

    def continues(self, last: Line, line: Line) -> bool:
        text, first = last.text, line.text.partition(" ")[0]
        if abs(last.size - line.size) > 0.1 * line.size:
            return False
        if MARKER.fullmatch(first) and (first[-1] != "." or text.endswith(_STOPS) or self.indents):
            return False
        if len(last.runs) > 1 and not first[0].islower():
            return False
        moved = last.page is not line.page or last.column != line.column
        runs_on = not text.endswith(_STOPS) and (
            first[0].islower() or text.endswith(("-", "–", ","))
        )
        if not moved and line.y - last.y > (2.6 if runs_on else 1.75) * line.size:
            return False
        left, right = last.runs[0].left, last.runs[-1].right
        room = self.margins[last.page.number, last.column] - right
        full = room < (len(first) + 2) * 0.6 * line.size and right - left > 12 * line.size
        if self.heading(last) != self.heading(line) and not (runs_on and full):
            return False
        if runs_on:  # Unless these are short lines of a list with no bullets.
            ends_sentence = text[0].isupper() and line.text.endswith(_STOPS)
            return full or moved or len(text) > 30 or text[-1] in "-–," or ends_sentence
        return full and not (moved and text.endswith(_STOPS))

    def join(self, text: str, following: str) -> str:
        """The end of a line, made ready for the next."""
        if not (broken := re.search(r"(\w{1,40})[-–]$", text[-41:])):
            return f"{text} "
        first, rest = broken[1].lower(), re.match(r"[^\W\d_]*", following)
        second = rest[0] if rest else ""
        if not (first.isalpha() and second.islower() and text[-1] == "-"):
            return text
        if f"{first}-{second}" in self.words:
            return text
        whole = first + second in self.words or _is_word(first + second)
        return text if not whole and _is_word(first) and _is_word(second) else text[:-1]

    def depth(self, line: Line) -> int:
        left = line.runs[0].left
        self.indents = [indent for indent in self.indents if indent < left - 3] + [left]
        return len(self.indents)

    def text(self, line: Line) -> None:
        part, text, page = self.parts[-1] if self.parts else None, line.text, line.page.number
        if self.last and isinstance(part, Text) and self.continues(self.last, line):
            end = part.pieces[-1]
            part.pieces[-1:] = [Piece(self.join(end.text, text), end.place), Piece(text, page)]
            part.heading = part.heading and self.heading(line)
        else:
            marker, _, rest = text.partition(" ")
            heading = self.heading(line)
            if rest and not heading and MARKER.fullmatch(marker):
                text = text if marker[-1] == ")" and not marker[-2].isdigit() else rest
                self.parts.append(Text.of(text, page, item=self.depth(line)))
            else:
                self.parts.append(Text.of(text, page, heading))
                self.indents = []
        self.last = line

    def table(self, lines: list[Line], columns: pdf_tables.Columns) -> None:
        rows, part = pdf_tables.rows(lines, columns), self.parts[-1] if self.parts else None
        if isinstance(part, Sheet) and part.rows[-1].place < rows[0].place:
            if sum(cell.across for cell in part.rows[-1].cells) == len(columns):
                part.rows += [
                    rows[0]._replace(cells=[]),
                    *rows,
                ]  # It may run on from the last page.
                return
        self.parts.append(Sheet(rows))

    def read(self, lines: list[Line]) -> list[Part]:
        number = 0
        while number < len(lines):
            end, columns = number + 1, pdf_tables.Columns()
            if len(lines[number].runs) > 1:
                end, columns = pdf_tables.extent(lines, number)
            group = lines[number:end]
            after_table = bool(self.parts) and isinstance(self.parts[-1], Sheet)
            if columns and pdf_tables.is_prose(group, columns):
                group, columns = pdf_tables.by_column(group, columns), []
                self.measure(group)
            if columns and pdf_tables.is_table(group, columns, 1 if after_table else 2):
                self.table(group, columns)
            else:
                for line in group:
                    self.text(line)
            number = end
        return self.parts

    def measure(self, lines: list[Line]) -> None:
        for line in lines:
            key = line.page.number, line.column
            self.margins[key] = max(self.margins.get(key, -1e9), line.runs[-1].right)


def _is_word(word: str) -> bool:
    return wordnet().is_common_word(wordnet().stem(word))


def _first_page(part: Part) -> int:
    return part.rows[0].place if isinstance(part, Sheet) else part.pieces[0].place


def _interleaved(body: list[Part], notes: list[Part]) -> Iterator[Part]:
    """What was set aside comes after its page's text, where it parts no list from its lead-in."""
    waiting = deque(notes)
    leads = False
    for part in body:
        if isinstance(part, Text) and not part.item and not leads:
            while waiting and _first_page(waiting[0]) < _first_page(part):
                yield waiting.popleft()
        leads = isinstance(part, Text) and not part.item and is_title(part.text)
        yield part
    yield from waiting


def read(content: bytes, name: str) -> Iterator[Part]:
    pages = pdf_marks.pages(content)
    lines = pdf_lines.read(pages)
    written: Counter[int] = Counter()
    for line in lines:
        written[line.page.number] += 0 if line.aside else len(line.text)
    scanned = [
        str(page.number)
        for page in pages
        if (page.pictured > _SCANNED and written[page.number] < _CAPTION)
        or (page.grounds and not written[page.number])
    ]
    if not any(page.runs for page in pages):
        raise InputError(f"{name} has no text: it is a scan, or is empty. Run OCR on it first.")
    if scanned:
        warn(name, f"little or no text on page {some(scanned)}. If that is a scan, run OCR on it.")
    if not lines:
        raise InputError(f"{name} has no text but page numbers. If it is a scan, run OCR on it.")
    body = [line for line in lines if not line.aside]
    asides = [line for line in lines if line.aside]
    notes = _Flow(asides).read(asides)
    yield from _interleaved(_Flow(body).read(body), notes)
