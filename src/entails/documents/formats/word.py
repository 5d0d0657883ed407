"""A docx document as Word shows it with every change accepted. Each paragraph counts as a line."""

import io
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from entails.documents.formats.parts import (
    BOLD_LINE,
    Cell,
    Part,
    Row,
    Sheet,
    Text,
    flattened,
    is_title,
    warn,
)
from entails.documents.inline import raised

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_UNSEEN = frozenset("del moveFrom Fallback pPr rPr sdtPr sdtEndPr rt".split())
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {"F0FC": "✓", "F0FE": "✓", "F0FB": "✗", "F0FD": "✗", "F06D": "µ", "F0B1": "±"}
_SYMBOLS |= {"F0A3": "≤", "F0B3": "≥", "F0B0": "°", "F02D": "-", "F0B4": "×"}
_EQUATION = {"den": "/", "sup": "^"}
_OFF = ("0", "false", "off")


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _setting(properties: Any, path: str) -> str | None:
    """A property's value; an empty string if it is there and has none."""
    found = None if properties is None else properties.find(_W + path.replace("/", f"/{_W}"))
    return None if found is None else str(found.get(f"{_W}val", ""))


def _is_on(value: str | None) -> bool:
    return value is not None and value not in _OFF


def _within(parent: Any, *names: str) -> Iterator[Any]:
    """The nearest elements with these names, through links, fields and other wrappers."""
    for child in parent:
        if (name := _name(child)) in names:
            yield child
        elif name not in _UNSEEN and not _is_on(_setting(child, "sdtPr/showingPlcHdr")):
            yield from _within(child, *names)


class _Reader:
    def __init__(self, document: Any, name: str) -> None:
        from docx.oxml import parse_xml

        self.name, self.line = name, 0
        self.styles = {style.get(f"{_W}styleId"): style for style in document.styles.element}
        self.inherited = cache(self._inherited)
        self.related: dict[str, list[Any]] = {}
        for link in document.part.rels.values():
            kind = link.reltype.rpartition("/")[2]
            if kind in ("header", "footer", "footnotes", "endnotes") and not link.is_external:
                self.related.setdefault(kind, []).append(parse_xml(link.target_part.blob))
        self.notes = {
            (_name(note), note.get(f"{_W}id")): note
            for kind in ("footnotes", "endnotes")
            for notes in self.related.get(kind, ())
            for note in notes
        }
        self.marks = 0

    def _inherited(self, style: str | None, path: str) -> str | None:
        for _ in range(20):  # Styles may be based on each other in a ring.
            element = self.styles.get(style) if style else None
            if element is None or (value := _setting(element, path)) is not None:
                return None if element is None else value
            style = _setting(element, "basedOn")
        return None

    def setting(self, element: Any, path: str, *styles: str | None) -> str | None:
        values = (_setting(element, path), *(self.inherited(style, path) for style in styles))
        return next((value for value in values if value is not None), None)

    def run(self, run: Any, asides: list[tuple[str, Any]]) -> Iterator[str]:
        for element in _within(
            run, "t", "sym", "txbxContent", "footnoteReference", "endnoteReference", *_CHARACTERS
        ):
            name = _name(element)
            if name == "txbxContent":
                asides.append(("", element))
            elif name == "sym":
                yield _SYMBOLS.get(element.get(f"{_W}char", "").upper(), " ")
            elif name.endswith("Reference"):
                key = name.removesuffix("Reference"), element.get(f"{_W}id")
                if (note := self.notes.pop(key, None)) is not None:
                    self.marks += 1
                    asides.append((f"[{self.marks}] ", note))
                    yield f" [{self.marks}]"
            else:
                yield _CHARACTERS.get(name) or element.text or ""

    def paragraph(self, paragraph: Any) -> Iterator[Part]:
        style = _setting(paragraph, "pPr/pStyle")
        pieces, bold, above, asides = [""], True, "", list[tuple[str, Any]]()
        for run in _within(paragraph, "r", "oMath"):
            if _name(run) == "oMath":
                signs = (
                    _EQUATION.get(_name(e)) or (e.text if _name(e) == "t" else "")
                    for e in run.iter()
                )
                pieces.append(f" {''.join(filter(None, signs))} ")
                continue
            styles = _setting(run, "rPr/rStyle"), style
            if any(
                _is_on(self.setting(run, f"rPr/{p}", *styles))
                for p in ("vanish", "strike", "dstrike")
            ):
                continue
            text = "".join(self.run(run, asides))
            if self.setting(run, "rPr/vertAlign", *styles) == "superscript":
                above += text  # Word may cut one superscript into several runs.
            elif text:
                pieces += [raised(pieces[-1], above), text]
                above = ""
                bold &= not text.strip(": ") or _is_on(self.setting(run, "rPr/b", *styles))
        text = ("".join(pieces) + raised(pieces[-1], above)).strip()
        if text:
            self.line += 1
            part = Text.of(re.sub(" {2,}", " ", text), self.line, *self.rank(paragraph, style))
            if bold and not (part.heading or part.item) and is_title(text):
                part.heading = BOLD_LINE
            yield part
        for mark, aside in asides:
            line, parts = self.line, list(self.body(aside))
            if mark:
                parts, self.line = [Text.of(mark + flattened(parts), line)], line
            yield from parts

    def rank(self, paragraph: Any, style: str | None) -> tuple[int, int]:
        """Its level as a heading, and its depth in a list."""
        name = (self.inherited(style, "name") or "").lower()
        numbered = re.fullmatch(r"(heading|list \w+) (\d)", name)
        outline = self.setting(paragraph, "pPr/outlineLvl", style) or "9"
        if name == "title" or outline != "9":
            return 1 if name == "title" else int(outline) + 2, 0
        if numbered and numbered[1] == "heading":
            return int(numbered[2]) + 1, 0
        if self.setting(paragraph, "pPr/numPr/numId", style) in (None, "0"):
            return 0, 0
        depth = int(self.setting(paragraph, "pPr/numPr/ilvl", style) or 0) + 1
        return 0, max(depth, int(numbered[2]) if numbered else 1)

    def table(self, table: Any) -> Iterator[Part]:
        sheet, inner = Sheet(), list[Part]()
        tops: dict[int, tuple[list[Cell], int]] = {}
        for row in _within(table, "tr"):
            if _setting(row, "trPr/del") is not None or _is_on(_setting(row, "trPr/hidden")):
                continue
            column, line = min(int(_setting(row, "trPr/gridBefore") or 0), 63), self.line + 1
            cells, heads = [Cell("")] * column, _is_on(_setting(row, "trPr/tblHeader"))
            above, tops = tops, {}
            for cell in _within(row, "tc"):
                across = min(int(_setting(cell, "tcPr/gridSpan") or 1), 63) or 1
                if _setting(cell, "tcPr/vMerge") in ("", "continue") and column in above:
                    owner, at = tops[column] = above[column]
                    owner[at] = owner[at]._replace(down=owner[at].down + 1)
                elif _setting(cell, "tcPr/hMerge") in ("", "continue") and cells:
                    cells[-1] = cells[-1]._replace(across=cells[-1].across + across)
                else:
                    parts = list(self.body(cell))
                    inner += parts
                    tops[column] = cells, len(cells)
                    cells.append(Cell(flattened(parts), across, 1, heads))
                column += across
            self.line = line
            sheet.rows.append(Row(cells, line))
        holds_table = len(sheet.rows) == 1 and any(isinstance(part, Sheet) for part in inner)
        is_frame = holds_table or all(len(row.cells) < 2 for row in sheet.rows)
        yield from inner if is_frame else [sheet]

    def body(self, parent: Any) -> Iterator[Part]:
        for element in _within(parent, "p", "tbl", "altChunk"):
            if _name(element) == "altChunk":
                warn(self.name, "an inserted file is not read. Open it in Word and save it again.")
            else:
                yield from (self.paragraph if _name(element) == "p" else self.table)(element)

    def margins(self) -> Iterator[Part]:
        """Each page header and footer once, ahead of the text so as to be under no heading."""
        roots = (root for kind in ("header", "footer") for root in self.related.get(kind, ()))
        texts = dict.fromkeys(flattened(list(self.body(root))) for root in roots)
        self.line = 0
        return (Text.of(text, 1) for text in texts if any(map(str.isalpha, text)))


def read(content: bytes, name: str) -> Iterator[Part]:
    from docx import Document

    document = Document(io.BytesIO(content))
    reader = _Reader(document, name)
    yield from reader.margins()
    yield from reader.body(document.element.body)
