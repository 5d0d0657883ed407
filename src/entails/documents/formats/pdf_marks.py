"""What a PDF page draws: runs of visible text, ruled lines and pictures, with where they are."""

import ctypes
import math
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from entails.documents.inline import raised

_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents.
_THIN = 2.5  # Points across the thickest line that is a rule.
_SPELLED = {0x02: "-", 0xFFFE: "-", 0xAD: "-", 0xF0B7: "•", 0xF0A7: "•", 0xF0FC: "✓", 0xF0D8: "•"}
_SPELLED |= dict(zip(range(0xFB00, 0xFB05), ("ff", "fi", "fl", "ffi", "ffl"), strict=True))


@dataclass(slots=True)
class Run:
    """Text on one baseline with no wide gap in it. ``y`` grows down the page, as it is read."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool


class Rules:
    """Thin lines that all run one way, by where they lie across that way."""

    def __init__(self) -> None:
        self.at: dict[int, list[tuple[float, float]]] = defaultdict(list)

    def cross(self, low: float, high: float, along: float) -> bool:
        if self.at:
            first = math.ceil(low)
            for place in range(first, min(math.floor(high) + 1, first + 200)):
                if place in self.at and any(a <= along <= b for a, b in self.at[place][:200]):
                    return True
        return False


@dataclass
class Page:
    number: int
    top: float = 0
    height: float = 1
    runs: list[Run] = field(default_factory=list)
    across: Rules = field(default_factory=Rules)
    upright: Rules = field(default_factory=Rules)
    dots: Rules = field(default_factory=Rules)
    """Bullets that are drawn, each reaching as far as its item's text may begin."""
    grounds: list[tuple[float, float, float, float]] = field(default_factory=list)
    """Pictures and filled shapes, on which white text would show."""
    pictured: float = 0
    """The share of the page that pictures cover."""


class _Style(NamedTuple):
    size: float
    bold: bool
    white: bool
    cos: float
    sin: float


def _drawings(source: Any, page: Page) -> None:
    from pypdfium2 import raw

    for item in source.get_objects(max_depth=1):
        if item.type == raw.FPDF_PAGEOBJ_TEXT:
            continue
        left, bottom, right, top = item.get_bounds()
        is_path = item.type == raw.FPDF_PAGEOBJ_PATH
        if is_path and 1.5 < top - bottom < 8 and abs(right - left - top + bottom) < 1:
            page.dots.at[round(-(top + bottom) / 2)].append((right, right + 20))
        elif is_path and top - bottom <= _THIN:
            page.across.at[round(-(top + bottom) / 2)].append((left, right))
        elif is_path and right - left <= _THIN:
            page.upright.at[round((left + right) / 2)].append((-top, -bottom))
        else:
            page.grounds.append((left, bottom, right, top))
            if not is_path:
                page.pictured += (right - left) * (top - bottom) / math.prod(source.get_size())
            elif raw.FPDFPath_CountSegments(item) <= 5:  # A cell's box.
                for x, y in ((left, top), (right, bottom)):
                    page.upright.at[round(x)].append((-top, -bottom))
                    page.across.at[round(-y)].append((left, right))
    for number in range(raw.FPDFPage_GetAnnotCount(source)):
        note = raw.FPDFPage_GetAnnot(source, number)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            quad = raw.FS_QUADPOINTSF()
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, quad)
                page.across.at[round(-(quad.y1 + quad.y3) / 2)].append((quad.x1, quad.x2))
        raw.FPDFPage_CloseAnnot(note)


def _style(text: Any, index: int) -> _Style:
    from pypdfium2 import raw

    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), ctypes.c_int())
    colour = [ctypes.c_uint() for _ in "rgba"]
    white = (
        raw.FPDFText_GetFillColor(text, index, *colour) and min(c.value for c in colour[:3]) > 250
    )
    turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) * math.pi / 2
    size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    bold = b"bold" in name.value.lower()
    return _Style(size or 1, bold, bool(white), round(math.cos(turn)), round(math.sin(turn)))


def _letters(source: Any, page: Page) -> Iterator[tuple[Run, str]]:
    """Each visible letter, with the spaces before it."""
    from pypdfium2 import raw

    text = source.get_textpage()
    handle, (west, south, east, north) = text.raw, source.get_bbox()
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    to_box, to_x, to_y = map(ctypes.pointer, (box, x, y))
    styles: dict[bytes, _Style] = {}
    spaces = ""
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        letter = _SPELLED.get(code) or chr(code if 0 < code < 0x110000 else 0xFFFD)
        if letter.isspace():
            spaces += "\n" if raw.FPDFText_IsGenerated(handle, index) else " "
            continue
        owner = bytes(raw.FPDFText_GetTextObject(handle, index))  # Its address.
        if not (style := styles.get(owner)):
            style = styles[owner] = _style(handle, index)
        raw.FPDFText_GetLooseCharBox(handle, index, to_box)
        raw.FPDFText_GetCharOrigin(handle, index, to_x, to_y)
        left, right, top, bottom, up = box.left, box.right, box.top, box.bottom, y.value
        middle, level = (left + right) / 2, (top + bottom) / 2
        if not (west <= middle <= east and south <= level <= north) or style.size < 1:
            continue
        if style.white and not any(
            a <= middle <= c and b <= level <= d for a, b, c, d in page.grounds[:2000]
        ):
            continue
        size, bold, _, cos, sin = style
        if cos == 1 and page.across.cross(-up - 0.45 * size, -up - 0.18 * size, middle):
            letter = ""  # It is struck out, but leaves no gap.
        if page.height == 1:
            page.top, foot = sorted((sin * west - cos * south, sin * east - cos * north))
            page.height = foot - page.top
        left, right = cos * left + sin * bottom, cos * right + sin * top
        if right < left:
            left, right = right, left
        yield Run(letter, left, right, sin * x.value - cos * up, size, bold), spaces
        spaces = ""
    text.close()


def _spelt(letters: list[tuple[Run, str]]) -> Run:
    """The letters as one run, with its spaces, and its superscripts set apart."""
    main = max([letter for letter, _ in letters], key=attrgetter("size"))
    pieces: list[str] = []
    right = letters[0][0].left

    def is_raised(each: tuple[Run, str]) -> bool:
        return main.y - each[0].y > 0.2 * main.size and each[0].size < 0.9 * main.size

    for above, group in groupby(letters, is_raised):
        text = []
        for letter, spaces in group:
            if " " in spaces or (letter.left - right) / main.size > (0.12 if spaces else 0.3):
                text.append(" ")
            text.append(letter.text)
            if letter.right > right:
                right = letter.right
        pieces.append(raised("".join(pieces[-1:]), "".join(text)) if above else "".join(text))
    whole = "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    bold = all(letter.bold for letter, _ in letters)
    return Run(" ".join(whole.split()), letters[0][0].left, right, main.y, main.size, bold)


def _runs(source: Any, page: Page) -> list[Run]:
    groups: list[list[tuple[Run, str]]] = []
    for letter, spaces in _letters(source, page):
        last = groups[-1][-1][0] if groups else letter
        size = last.size if last.size > letter.size else letter.size
        gap = (letter.left - last.right) / size
        parted = gap > 0.15 and page.upright.cross(last.right - 1, letter.left + 1, letter.y)
        if not groups or parted or abs(last.y - letter.y) > 0.6 * size or not -1.5 < gap < 0.7:
            groups.append([])
        groups[-1].append((letter, spaces))
    return [run for run in map(_spelt, groups) if run.text]


def pages(content: bytes) -> list[Page]:
    import pypdfium2
    from pypdfium2 import raw

    found = []
    with _LOCK, pypdfium2.PdfDocument(content) as pdf:
        pdf.init_forms()
        for index in range(len(pdf)):
            source = pdf[index]
            if pdf.formenv:  # What is filled in becomes part of the page.
                raw.FPDFPage_Flatten(source, raw.FLAT_NORMALDISPLAY)
                source.close()
                source = pdf[index]
            found.append(page := Page(index + 1))
            _drawings(source, page)
            page.runs = _runs(source, page)
            source.close()
    return found
