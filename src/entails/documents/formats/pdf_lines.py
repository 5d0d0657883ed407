"""A PDF's runs of text as lines in reading order, with page headers and footers set apart."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from entails.documents.formats.pdf_marks import Page, Run

MARKER = re.compile(r"[•·▪◦‣●○■*–-]|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]")
_PAGE_NUMBER = re.compile(
    r"(?i)[-–\s]*(?:page|p\.)?\s*(?:\d{1,4}|[ivx]{1,5})(?:\s*(?:of|/)\s*\d+)?[-–\s]*"
)
_NEW_COLUMN = 7  # Lines that the text must go back up by.


@dataclass(slots=True)
class Line:
    runs: list[Run]
    page: Page
    column: int
    """Which stretch of the page, read from the top down, it is in."""
    aside: bool = False

    @property
    def text(self) -> str:
        return " ".join(run.text for run in self.runs)

    @property
    def y(self) -> float:
        return self.runs[0].y

    @property
    def size(self) -> float:
        return max(self.runs, key=lambda run: len(run.text)).size

    @property
    def depth(self) -> float:
        """From 0 at the top of the page to 1 at its foot."""
        return (self.y - self.page.top) / self.page.height


def _unjustified(runs: list[Run]) -> list[Run]:
    """Words that are spread evenly to fill a line are one run."""
    joined = []
    for _, group in groupby(runs, lambda run: round(run.y)):
        words = list(group)
        gaps = [(b.left - a.right) / a.size for a, b in pairwise(words)]
        single = all(" " not in run.text for run in words)
        even = len(gaps) > 1 and 0 < max(gaps) < (min(min(gaps) + 0.2, 3) if single else 0.9)
        if even and sum(run.text[0].islower() for run in words) > 1:
            text = " ".join(run.text for run in words)
            words = [replace(words[0], text=text, right=words[-1].right)]
        joined += words
    return joined


def _opens_column(page: Page, before: list[Run], run: Run) -> bool:
    last = before[-1]
    rise = (last.y - run.y) / (1.2 * run.size)
    prose = len(before[0].text) > 30 < len(run.text) and run.left > before[0].right
    ruled = rise > 0.8 and page.upright.cross(before[0].right, run.left, run.y)
    return rise > _NEW_COLUMN or (rise > 0.8 and prose and not ruled)


def _columns(page: Page) -> list[list[Run]]:
    columns: list[list[Run]] = []
    for run in _unjustified(page.runs):
        if not columns or _opens_column(page, columns[-1][-2:], run):
            columns.append([])
        columns[-1].append(run)
    merged: list[list[Run]] = []
    levels: set[int] = set()
    for column in columns:  # A table may be drawn a column at a time, or a form before its values.
        beside = sum(round(run.y / 3) in levels for run in column) > 0.7 * len(column)
        if beside and median(len(run.text) for run in column) < 20:
            merged[-1] += column
        else:
            merged.append(column)
            levels = {round(run.y / 3) + near for run in column for near in (-1, 0, 1)}
    return merged


def _lines(page: Page) -> list[Line]:
    lines: list[Line] = []
    for number, column in enumerate(_columns(page)):
        first = len(lines)
        for run in sorted(column, key=lambda run: run.y):
            if len(lines) == first or run.y - lines[-1].y > 0.45 * run.size:
                lines.append(Line([], page, number))
            lines[-1].runs.append(run)
    for line in lines:
        line.runs.sort(key=lambda run: run.left)
        if len(line.runs) == 2 and MARKER.fullmatch((marker := line.runs[0]).text):
            line.runs[1].text, line.runs[1].left = line.text, marker.left
            del line.runs[0]
        elif page.dots.cross(line.y - 0.7 * line.size, line.y, line.runs[0].left):
            line.runs[0].text = f"• {line.runs[0].text}"
    return lines


def _lines_up(line: Line, other: Line) -> bool:
    pairs = zip(line.runs, other.runs, strict=False)
    overlap = all(a.left < b.right and b.left < a.right for a, b in pairs)
    return 1 < len(line.runs) == len(other.runs) and overlap


def _margins(lines: list[Line]) -> list[Line]:
    """The lines at the page's head and foot that a gap parts from the rest."""
    found = []
    down = sorted(lines, key=lambda line: line.y)
    for ordered in (down, down[::-1]):
        for count, line in enumerate(ordered[:3], 1):
            if 0.13 < line.depth < 0.87:
                break
            following = ordered[count] if count < len(ordered) else None
            gap = abs(following.y - line.y) / line.size if following else 99
            in_table = following and gap < 3.5 and _lines_up(line, following)
            if not in_table and (
                gap > 1.7 or (following and abs(following.size - line.size) > 0.5)
            ):
                found.append(ordered[:count])
    return list({id(line): line for group in found for line in group}.values())


def body_size(lines: list[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=1)


def _has_cells(line: Line) -> bool:
    return len(line.runs) > 1 and line.depth < 0.94 and not line.runs[0].text.isdigit()


def _without_page_numbers(margins: list[Line]) -> None:
    """A bare number is the page's if it keeps step with the pages."""

    def step(run: Run, line: Line) -> int | None:
        return int(run.text) - line.page.number if re.fullmatch(r"\d{1,4}", run.text) else None

    steps = Counter(step(run, line) for line in margins for run in line.runs)
    for line in margins:
        kept = [
            run
            for run in line.runs
            if not _PAGE_NUMBER.fullmatch(run.text)
            or (step(run, line) and steps[step(run, line)] < 2)
        ]
        line.aside |= len(kept) < len(line.runs)
        line.runs = kept


def read(pages: list[Page]) -> list[Line]:
    """Page numbers are left out, and a header or footer that repeats is kept once."""
    by_page = [_lines(page) for page in pages]
    usual = body_size([line for lines in by_page for line in lines])
    margins = [line for lines in by_page for line in _margins(lines)]
    for lines in by_page:
        for line in sorted(lines, key=lambda line: -line.y):  # Footnotes.
            if line.depth < 0.7 or line.size > 0.9 * usual or _has_cells(line):
                break
            line.aside = True
    alike: dict[tuple[str, int], list[Line]] = defaultdict(list)
    for line in margins:
        alike[re.sub(r"\d+", "0", line.text), round(line.depth * 50)].append(line)
    for group in alike.values():
        for line in group:
            common = len(group) > 0.4 * len(pages) or line.size < 1.05 * usual
            line.aside |= (len(group) > 1 and common) or line.depth > 0.94
    _without_page_numbers(margins)
    seen, kept = {""}, []
    for line in (line for lines in by_page for line in lines):
        if line.aside:
            if (text := re.sub(r"(?i)\bpage \d+", "", line.text)) in seen:
                continue
            seen.add(text)
        kept.append(line)
    return kept
