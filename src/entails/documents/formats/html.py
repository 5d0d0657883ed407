"""What a browser shows of HTML. Each part's place is its offset in the markup."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from entails.documents.formats.parts import (
    BOLD_LINE,
    Cell,
    Part,
    Piece,
    Row,
    Sheet,
    Text,
    flattened,
    is_title,
)
from entails.documents.inline import raised

_UNSEEN = frozenset(
    "script style template svg noscript iframe noembed noframes datalist rp annotation "
    "annotation-xml del s strike".split()
)
_BLOCKS = frozenset(
    "p div section article header footer main nav aside blockquote pre title table ul ol menu li "
    "dl dt dd figure figcaption caption form fieldset legend hr address details summary dialog "
    "center option textarea tr td th h1 h2 h3 h4 h5 h6".split()
)
_SET_APART = frozenset("button label select input img mi mn mo".split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)} | {"title": 1}
_HIDING = re.compile(
    r"(?i)(?<![\w-])(?:visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|(?:opacity|font-size)\s*:\s*0(?:\.0+)?[a-z%]{0,3}\s*(?:[;!]|$)|color\s*:\s*transparent"
    r"|text-decoration(?:-line)?\s*:[^;:]*line-through|(?:left|top|text-indent)\s*:\s*-\d{4})"
)
_DISPLAY = re.compile(r"(?i)(?<![\w-])display\s*:\s*([\w-]+)")
_RAISING = re.compile(r"(?i)vertical-align\s*:\s*super")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SELECTOR = re.compile(r"[\w-]*(?:[.#][\w-]+){0,2}")
_CHUNK = re.compile(r"[^>]*>|[^>]+")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_SPACE = re.compile(r"\s+")
_DEEPEST = 256  # The parser looks through all the open elements for each end tag.
_MOST_TABLES = 8


def _rules(markup: str) -> dict[str, str]:
    """The page's own styles for a tag, class or id, other than those for print or small screens."""
    rules: dict[str, str] = {}
    for sheet in re.findall(r"(?is)<style\b[^<>]*>([^<]*)", markup):
        depth, selectors = 0, ""
        for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", _COMMENT.sub("", sheet)):
            if brace == "{" and not depth:
                selectors = text.rpartition(";")[2]
            elif brace == "}" and depth == 1 and not selectors.lstrip().startswith("@"):
                patterns = _HIDING, _RAISING, _DISPLAY
                effects = ";".join(found[0][:99] for p in patterns if (found := p.search(text)))
                for selector in map(str.strip, selectors.split(",")):
                    if effects and _SELECTOR.fullmatch(selector):
                        rules[selector] = effects
            depth = max(depth + {"{": 1, "}": -1}.get(brace, 0), 0)
    return rules


def _is_unseen(tag: str, attributes: Mapping[str, str], style: str) -> bool:
    if tag in ("html", "body"):  # A page that hides itself whole does so until its script has run.
        return False
    if tag in _UNSEEN or (tag == "dialog" and "open" not in attributes):
        return True
    return _is_removed(attributes, style) or bool(_HIDING.search(style))


def _is_removed(attributes: Mapping[str, str], style: str) -> bool:
    """Whether the element is not even given room."""
    displays = _DISPLAY.findall(style.lower())
    return displays[-1:] == ["none"] or attributes.get("hidden", "until-found") != "until-found"


def _span(value: str | None, most: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", value or "")
    return min(int(digits[1]), most) if digits else 1


@dataclass(slots=True)
class _Table:
    for_layout: bool
    rows: list[list[tuple[Cell, list[Part]]]] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    group: int = 0
    """The first row of the current ``thead`` or ``tbody``, within which a cell's span ends."""

    def end_group(self) -> None:
        for number in range(self.group, len(self.rows)):
            left = len(self.rows) - number
            self.rows[number] = [
                (cell._replace(down=min(cell.down or left, left)), parts)
                for cell, parts in self.rows[number]
            ]
        self.group = len(self.rows)

    def parts(self) -> list[Part]:
        self.end_group()
        cells = [cell for row in self.rows for cell in row]
        inner = [part for _, parts in cells for part in parts]
        holds_page = any(isinstance(p, Sheet) or 0 < p.heading < BOLD_LINE for p in inner)
        narrow = all(len(row) < 2 for row in self.rows)
        lone = len(self.rows) == 1 and len(inner) > len(cells)
        if self.for_layout or narrow or lone or (holds_page and not any(c.heads for c, _ in cells)):
            return inner
        rows = ([cell._replace(text=flattened(parts)) for cell, parts in row] for row in self.rows)
        return [Sheet(list(map(Row, rows, self.places)))]


@dataclass(slots=True)
class _Element:
    """An open element, with what holds for the text in it."""

    tag: str
    parts: list[Part]
    unseen: bool = False
    heading: int = 0
    lists: int = 0
    in_item: bool = False
    bold: bool = False
    raised: bool = False
    verbatim: bool = False
    in_head: bool = False
    table: _Table | None = None
    tables: int = 0
    display: str = "inline"
    apart: bool = False
    """Whether it is a box of its own, so that its text does not run into its neighbours'."""


class _Page:
    """Takes the parser's events."""

    def __init__(self, markup: str) -> None:
        self.markup, self.rules = markup, _rules(markup)
        self.open = [_Element("", [])]
        self.pieces: list[Piece] = []
        self.all_bold, self.fed, self.at = True, 0, 0

    def style(self, tag: str, attributes: Mapping[str, str]) -> str:
        """The element's styles, the one that counts most coming last."""
        found = []
        if self.rules:
            classes = [f".{name}" for name in attributes.get("class", "").split()[:12]]
            names = [
                *classes,
                *(a + b for a in classes for b in classes),
                f"#{attributes.get('id')}",
            ]
            found = [self.rules.get(s, "") for n in ("", *names) for s in (n, tag + n)]
        return ";".join([*found, attributes.get("style", "")])

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        outer, self.at = self.open[-1], self.fed
        style = self.style(tag, attributes)
        unseen = _is_unseen(tag, attributes, style)
        if tag in _BLOCKS and not (outer.unseen or unseen):
            self.flush()
        element = _Element(
            tag,
            outer.parts,
            outer.unseen or unseen,
            _HEADINGS.get(tag, outer.heading),
            outer.lists + (tag in ("ul", "ol", "menu", "dl")),
            outer.in_item or tag in ("li", "dd"),
            outer.bold or tag in ("b", "strong", "summary"),
            outer.raised or tag == "sup" or bool(_RAISING.search(style)),
            outer.verbatim or tag == "pre",
            tag == "thead" or (outer.in_head and tag != "table"),
            outer.table,
            outer.tables + (tag == "table"),
        )
        element.display = (["inline", *_DISPLAY.findall(style.lower())])[-1]
        boxed = element.display != "inline" or outer.display.endswith(("flex", "grid"))
        element.apart = tag in _SET_APART or (boxed and tag not in _BLOCKS)
        self.open.append(element)
        if element.unseen:
            if tag == "td" and not (outer.unseen or _is_removed(attributes, style)):
                self.in_table(element, attributes)  # It keeps its place in the row.
        elif tag == "br":
            self.pieces.append(Piece("\n", self.at))
        elif element.apart and tag not in ("thead", "tbody", "tfoot"):
            self.set_apart(attributes.get("alt", "") if outer.table else "")
        else:
            self.in_table(element, attributes)

    def in_table(self, element: _Element, attributes: Mapping[str, str]) -> None:
        tag, table = element.tag, element.table
        if tag == "table":
            layout = attributes.get("role") in ("presentation", "none")
            element.table = _Table(layout) if element.tables <= _MOST_TABLES else None
        elif table and tag in ("thead", "tbody", "tfoot"):
            table.end_group()
        elif table and tag in ("tr", "td", "th"):
            if tag == "tr" or not table.rows:
                table.rows.append([])
                table.places.append(self.at)
            if tag != "tr":
                across = _span(attributes.get("colspan"), 1000) or 1
                down = _span(attributes.get("rowspan"), 65534)
                element.parts, element.lists, element.in_item = [], 0, False
                cell = Cell("", across, down, tag == "th" or element.in_head)
                table.rows[-1].append((cell, element.parts))

    def end(self, tag: str) -> None:
        element, self.at = self.open[-1], self.fed
        if tag in _BLOCKS and not element.unseen:
            self.flush()
        self.open.pop()
        if tag == "table" and element.table and not element.unseen:
            element.parts += element.table.parts()
        elif element.apart and not element.unseen:
            self.set_apart("")

    def set_apart(self, text: str) -> None:
        self.add(f" {text} ", self.at)

    def add(self, text: str, place: int) -> None:
        text = _SPACE.sub(" ", text)
        if not self.pieces or self.pieces[-1].text[-1].isspace():
            text = text.lstrip()
        if text:
            self.pieces.append(Piece(text, place))

    def data(self, text: str) -> None:
        element = self.open[-1]
        if element.unseen:
            return
        self.all_bold &= element.bold or not text.strip(": \n\xa0")
        if element.raised:
            text = raised("".join(piece.text[-4:] for piece in self.pieces[-2:]), text)
        for line in _LINE.findall(text):
            if element.verbatim:
                self.pieces.append(Piece(line, self.at))
            else:
                self.add(line, self.at)
            # An entity is longer in the markup than in the text.
            ends = self.markup.find("\n", self.at, self.fed) if line[-1] == "\n" else -1
            self.at = ends + 1 if ends >= 0 else self.at + len(line)

    def comment(self, text: str) -> None:
        self.at = self.fed

    def flush(self) -> None:
        element, pieces = self.open[-1], self.pieces
        while pieces and not pieces[-1].text.strip():
            pieces.pop()
        if pieces:
            pieces[-1] = Piece(pieces[-1].text.rstrip(), pieces[-1].place)
            item = max(element.lists, 1) if element.in_item else 0
            part = Text(pieces, element.heading, item, element.verbatim)
            if element.verbatim:
                part.pieces = [Piece("```\n", pieces[0].place), *pieces, Piece("\n```", self.at)]
            elif self.all_bold and not (item or part.heading) and is_title(part.text):
                part.heading = BOLD_LINE
            element.parts.append(part)
        self.pieces, self.all_bold = [], True

    def close(self) -> list[Part]:
        self.flush()
        return self.open[0].parts


def read(markup: str) -> list[Part]:
    from lxml import etree

    page = _Page(markup)
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")
    parser.feed(b"<html>")
    for chunk in _CHUNK.finditer(markup):  # A tag at a time, which tells where each one is.
        page.fed, depth = chunk.end(), len(page.open)
        parser.feed(chunk[0].replace("\0", "").encode(errors="replace"))
        if len(page.open) > max(depth, _DEEPEST):
            outer, inner = page.open[-2:]
            if inner.unseen == outer.unseen and inner.tag not in ("script", "style"):
                parser.feed(f"</{inner.tag}>".encode())
    parts: list[Part] = parser.close()
    return parts
