"""The layout of plain text or Markdown: prose, headings, list items, table rows and code."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from entails.language.readable import ALPHANUMERIC
from entails.language.terms import STOP_WORDS


class Kind(Enum):
    PROSE = auto()
    HEADING = auto()
    ITEM = auto()
    TABLE_HEADER = auto()
    ROW = auto()
    CODE = auto()


@dataclass(slots=True)
class Block:
    """``start`` and ``end`` leave out markers such as "# " and "- "."""

    kind: Kind
    start: int
    end: int
    paragraph: int
    depth: int = 0
    """A heading's level, or an item's indentation."""
    columns: tuple[str, ...] = ()


_LINE = re.compile(r"([^\n\r\f\u2028\u2029]*)(?:\r\n|[\n\r\f\u2028\u2029]|\Z)")
_MARKER = re.compile(
    r"(?P<indent>[\s\ufeff]*)(?:> ?(?!\s*\d)){0,8}"
    r"(?:(?P<hashes>#{1,6})\s+|(?P<bullet>[-*+–—]\s+(?:\[[ xX]\]\s+)?|[•·▪◦‣●]\s*"
    r"|\(?\d{1,2}[.)]\s+))?"
)
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:|\s]+")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{1,80}(?<![.!?])\1:?")
_TYPOGRAPHY = str.maketrans("‘’“”–‑", "''\"\"--", "\u00ad\u200b\ufeff")
_INLINE = re.compile(
    r"!?\[([^\[\]]{1,300})\]\([^()\s]{0,2000}\)|\*\*|`+|\x1b\[[\d;]*m|\x00"
    r"|(?<![\w*])\*(?=\w)([^*]{1,300})(?<=\S)\*(?![\w*])|(?<!\w)_{1,2}([^_]{1,300})_{1,2}(?!\w)"
)


def plain(text: str) -> str:
    """The text on one line, without inline Markdown, colour codes or typographic variants."""
    text = _INLINE.sub(lambda m: m[1] or m[2] or m[3] or "", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    return " ".join(text.split())


def cells(row: str) -> list[str]:
    row = row.strip().removeprefix("|").removesuffix("|")
    return [plain(cell).replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row)]


def row_statements(row: str, columns: tuple[str, ...]) -> list[str]:
    """A table row as sentences, one for each cell after the first."""
    first, *rest = cells(row)
    names = [*columns[1:], *[""] * len(rest)]
    if len(rest) == 1 and names[0].lower() in ("value", "details", "detail", "description"):
        names = [""]
    statements = [
        f"The {name} of {first} is {value}." if name and first else f"{first or name}: {value}."
        for name, value in zip(names, rest, strict=False)
        if ALPHANUMERIC.search(value) or value in ("✓", "✔", "✅", "✗", "✘", "❌")
    ]
    marks = dict.fromkeys(map(ord, "✓✔✅"), "yes") | dict.fromkeys(map(ord, "✗✘❌"), "no")
    return [statement.translate(marks) for statement in statements] or [first]


def _wraps(line: str, following: str) -> bool:
    """Whether a line break is only where an editor or a PDF wrapped the text."""
    if line.endswith((".", "!", "?", ":")) and not following[0].islower():
        return False
    last, first = line.rsplit(None, 1)[-1], following.split(None, 1)[0]
    if line.endswith(",") or (last in STOP_WORDS and len(line) > 25):
        return True
    if following[0].islower():
        return len(line) > 40 or following.endswith((".", ",")) or ". " in following
    return (
        60 <= len(line) <= 130
        and first.lower() not in STOP_WORDS
        and first[-1] != ":"
        and first[0] != "("
    )


def blocks(text: str) -> Iterator[Block]:
    """Every line that has a letter or a digit is in one block, except code fences."""
    last: Block | None = None
    last_line, paragraph, in_code = "", 0, False
    columns: tuple[str, ...] = ()
    for match in _LINE.finditer(text):
        line = match[1].strip()
        if line.startswith(("```", "~~~")) and re.fullmatch(r"[`~]+ ?[\w+-]{0,20}", line):
            in_code, line = not in_code, ""
        if not ALPHANUMERIC.search(line):
            if last and last.kind is Kind.PROSE and last.paragraph == paragraph:
                if "|" in last_line and _TABLE_RULE.fullmatch(line):
                    columns = tuple(cells(last_line))
                    header_start = last.end - len(last_line)
                    if header_start > last.start:
                        end = last.start + len(text[last.start : header_start].rstrip())
                        yield Block(Kind.PROSE, last.start, end, paragraph)
                    last = Block(
                        Kind.TABLE_HEADER, max(header_start, last.start), last.end, paragraph
                    )
                    continue
                if _UNDERLINE.fullmatch(line) and not last_line.endswith("."):
                    last.kind, last.depth = Kind.HEADING, 1
            paragraph, columns = paragraph + 1, ()
            continue

        marker = _MARKER.match(match[1])
        assert marker is not None  # Every part of the pattern is optional.
        start, end = match.start() + marker.end(), match.start() + len(match[1].rstrip())
        if not ALPHANUMERIC.search(text, start, end) or in_code:
            start = end - len(line)
        if in_code:
            block = Block(Kind.CODE, start, end, paragraph)
        elif columns and "|" in line:
            block = Block(Kind.ROW, start, end, paragraph, columns=columns)
        elif marker["hashes"] or _BOLD_LINE.fullmatch(line):
            block = Block(Kind.HEADING, start, end, paragraph, len(marker["hashes"] or "#" * 7))
        elif marker["bullet"]:
            block = Block(Kind.ITEM, start, end, paragraph, len(marker["indent"].expandtabs(4)))
        else:
            block = Block(Kind.PROSE, start, end, paragraph)

        if (
            last
            and last.paragraph == paragraph
            and (
                last.kind is block.kind is Kind.CODE
                or (
                    block.kind is Kind.PROSE
                    and last.kind in (Kind.PROSE, Kind.ITEM)
                    and _wraps(last_line, line)
                )
            )
        ):
            last.end = end
        else:
            if last:
                yield last
            last = block
        last_line = line
    if last:
        yield last
