"""What each line of Markdown is, and where its words begin, as markdown-it finds them."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import TYPE_CHECKING

from entails.documents.inline import COLOUR

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.parser_block import RuleFuncBlockType as Rule
    from markdown_it.rules_block import StateBlock


class Role(Enum):
    TEXT = auto()
    HEADING = auto()
    ITEM = auto()
    CODE = auto()
    FENCE = auto()


@dataclass(slots=True)
class Line:
    margin: int
    """Where the line begins."""
    start: int
    """Where its words begin, after any markers."""
    end: int
    role: Role = Role.TEXT
    level: int = 0
    """A heading's."""


_DEEPEST = 40  # markdown-it drops what is nested past its limit, so nesting stops short of that.
_BREAKS = str.maketrans("\r\f\v\u2028\u2029\ufeff", "\n\n\n\n\n ")
_LINE = re.compile(r"^.*$", re.MULTILINE)
_LIST_START = re.compile(r"[-*+]|\d{1,2}[.)][ \t]+\S")
_QUOTE = re.compile(r">(?!=| *[$€£]?\d++(?![.)] ))")  # "> 5 mg" is a comparison.
_UNDERLINED = re.compile(r".{1,120}(?<![.!|] )(?<![.!|])\n[ \t]*(?:={3}|-{3})")
_FENCE = re.compile(r"(?:`{3,}|~{3,}) ?[\w+#.-]{0,20}\s*")
_BULLET = re.compile(r"(?:[-*+–—]|\(?\d{1,2}[.)])\s+(?=\S)|[•·▪◦‣●○■]\s*")
_HASHES = re.compile(r"(#{1,6})[ \t]+")
_BOLD = re.compile(r"(\*\*|__)[^*_]{1,80}(?<![.!?])\1:?")
_NUMBER = re.compile(r"\d{4,}[.)]|\d+[.)]\s*$")


def _first(state: "StateBlock", line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _noting(rule: "Rule", role: Role) -> "Rule":
    """Tokens have no offsets, so they are taken from the parser as the rule is applied."""

    def noted(state: "StateBlock", first: int, last: int, silent: bool) -> bool:
        if not rule(state, first, last, silent):
            return False
        for number in () if silent else range(first, state.line):
            line = state.env["lines"][number]
            line.start, line.role = _first(state, number), role
        return True

    return noted


@cache
def _parser() -> "MarkdownIt":
    """CommonMark, less the rules that would hide plain text or take its numbers for markers."""
    from markdown_it import MarkdownIt, rules_block

    def listing(state: "StateBlock", first: int, last: int, silent: bool) -> bool:
        if state.level > _DEEPEST or not _LIST_START.match(state.src, _first(state, first)):
            return False
        return rules_block.list_block(state, first, last, silent)

    def quote(state: "StateBlock", first: int, last: int, silent: bool) -> bool:
        if state.level > _DEEPEST or not _QUOTE.match(state.src, _first(state, first)):
            return False
        end = first + 1
        while not silent and end < last and _QUOTE.match(state.src, _first(state, end)):
            end += 1
        return rules_block.blockquote(state, first, end, silent)

    def underlined(state: "StateBlock", first: int, last: int, silent: bool) -> bool:
        if not _UNDERLINED.match(state.src, _first(state, first)):
            return False
        return rules_block.lheading(state, first, min(first + 2, last), silent)

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * _DEEPEST})
    parser.disable(["code", "reference", "html_block"])
    ruler = parser.block.ruler
    ruler.at("list", listing, {"alt": ["paragraph", "blockquote"]})
    for name, rule in (("blockquote", quote), ("fence", _noting(rules_block.fence, Role.CODE))):
        ruler.at(name, rule, {"alt": ["paragraph", "blockquote", "list"]})
    heading = _noting(rules_block.heading, Role.HEADING)
    ruler.at("heading", heading, {"alt": ["paragraph", "blockquote"]})
    ruler.at("lheading", _noting(underlined, Role.HEADING))
    ruler.at("paragraph", _noting(rules_block.paragraph, Role.TEXT))
    return parser


def _settle(text: str, line: Line) -> None:
    """Trim the line, and find the markers that people use and CommonMark does not know."""
    if line.role is Role.ITEM and (number := _NUMBER.search(text, line.margin, line.start)):
        if number[0][:4].isdigit() or line.start >= line.end:  # A year, or a number on its own.
            line.start, line.role = number.start(), Role.TEXT
    words = text[line.start : line.end]
    line.end = line.start + len(words.rstrip())
    line.start = min(line.end, line.start + len(words) - len(words.lstrip()))
    if line.role is Role.CODE:
        if _FENCE.fullmatch(text, line.start, line.end):
            line.role = Role.FENCE
    elif hashes := _HASHES.match(text, line.start, line.end):
        line.start, line.role, line.level = hashes.end(), Role.HEADING, len(hashes[1])
        unclosed = text[line.start : line.end].rstrip("#")
        if unclosed.endswith(" "):
            line.end = line.start + len(unclosed.rstrip())
    elif line.role is Role.TEXT:
        if bullet := _BULLET.match(text, line.start, line.end):
            line.start, line.role = bullet.end(), Role.ITEM
        elif _BOLD.fullmatch(text, line.start, line.end):
            line.role, line.level = Role.HEADING, 7


def lines(text: str) -> list[Line]:
    """Every line of the text, blank ones too."""
    text = COLOUR.sub(lambda code: " " * len(code[0]), text)
    text = text.replace("\r\n", " \n").translate(_BREAKS)
    found = [Line(match.start(), *match.span()) for match in _LINE.finditer(text)]
    parser = _parser()
    for token in parser.block.parse(text, parser, {"lines": found}, []) or ():
        if token.type == "list_item_open" and token.map:
            if (line := found[token.map[0]]).role is Role.TEXT and line.start > line.margin:
                line.role = Role.ITEM
        elif token.type == "heading_open" and token.map:
            found[token.map[0]].level = int(token.tag[1])
    for line in found:
        _settle(text, line)
    return found
