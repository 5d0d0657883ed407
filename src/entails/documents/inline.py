"""The words of a line as a person sees them, without the marks that style them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = re.compile(r"[*`\\]|\]\(|<[/a-zA-Z!]|&#?\w+;|~~|(?<![^\W_])_")
_ARITHMETIC = re.compile(r"(?<=[^\W_])\*(?=[^\W_])|(?<=\d)\*\*(?=\d)")
_UNPAIRED = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)|`+")
COLOUR = re.compile(r"\x1b\[[\d;]*m")
_CONTROL = re.compile(rf"{COLOUR.pattern}|\x00")
_TYPOGRAPHY = str.maketrans("‘’“”–‑", "''\"\"--", "\u00ad\u200b\ufeff")
_SUPERSCRIPT = re.compile(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+")
_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_BASE = re.compile(r"(?:(?<![\d.,])(?:10|2)|(?<![^\W\d])(?:[a-zA-Z]|[cdkm]m|ft|yd|mi))$")
_TAG = re.compile(r"</?(\w+)")
_STYLING = frozenset("a b big code em font i ins kbd mark small span strong sub u".split())
_BREAKING = frozenset(
    "blockquote body br center dd details div dl dt h1 h2 h3 h4 h5 h6 hr html img li ol p pre "
    "section summary table tbody td th thead tr ul".split()
)
_UNSEEN = re.compile(
    r"(?<![~\\])~~(?=[^\s~])(?:(?!\n\s*\n)[^~|])++(?<=\S)~~|<!--(?:(?!<!--|-->).)*+-->"
    r"|<((?:del|s|strike|script|style)(?=[\s>])"
    r"|(?:div|p|span|li)(?=\s(?:[^<>]*\s)?hidden[\s=>]|\s[^<>]*display: ?none))"
    r"[^<>]*>(?:(?!</?\1\b).)*+</\1>",
    re.DOTALL | re.IGNORECASE,
)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("text_join")


def raised(before: str, text: str) -> str:
    """A superscript, kept apart from what is before it: a power, or else a note's mark."""
    text = text.strip()
    if not any(map(str.isdigit, text)):
        return text
    return f"^{text}" if _BASE.search(before[-4:]) else f" [{text.strip('[]')}]"


def without_unseen(text: str) -> str:
    """The text with blanks in place of what is struck out or commented out."""
    if "~~" not in text and "<" not in text:
        return text
    return _UNSEEN.sub(lambda match: re.sub(r"\S", " ", match[0]), text)


def _pieces(text: str) -> Iterator[str]:
    escaped = _ARITHMETIC.sub(lambda match: "&#42;" * len(match[0]), text)
    last, is_raised = "", False
    for token in _parser().parseInline(escaped)[0].children or ():
        piece = token.content
        if token.type == "html_inline" and (tag := _TAG.match(piece)):
            if (name := tag[1].lower()) == "sup":
                is_raised = not piece.startswith("</")
            if name in _STYLING or name in _BREAKING or name == "sup":
                yield " " * (name in _BREAKING)
                continue
        elif token.type == "code_inline":
            piece = piece.replace("&#42;", "*")
        elif token.type.endswith("break"):
            piece = " "
        elif token.type != "text_special":  # A sentence may hold only one end of a bold stretch.
            piece = _UNPAIRED.sub("", piece)
        yield raised(last, piece) if is_raised else piece
        last = piece or last


def tidy(text: str) -> str:
    """The text on one line, without colour codes or typographic variants."""
    if not text.isprintable():
        text = _CONTROL.sub("", text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
        # A tokenizer folds "120³" into 1203, and "1½" into 11/2.
        text = _SUPERSCRIPT.sub(
            lambda m: raised(
                m.string[max(m.start() - 4, 0) : m.start()], unicodedata.normalize("NFKC", m[0])
            ),
            _FRACTION.sub(" ", text),
        )
    return " ".join(text.split())


def plain(text: str) -> str:
    """The text on one line, without inline Markdown, HTML tags or what is struck out."""
    if _MARKUP.search(text):
        text = "".join(_pieces(without_unseen(_CONTROL.sub("", text))))
    return tidy(text)


def shortened(text: str, most: int = 80) -> str:
    """A name that is repeated beside many values, cut in the middle if it is long."""
    if len(text) <= most:
        return text
    head, tail = text[: most // 2], text[-most // 2 :]
    return f"{head.rpartition(' ')[0] or head} … {tail.partition(' ')[2] or tail}"
