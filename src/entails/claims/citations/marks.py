"""Citation marks in an answer, told apart from code, intervals, powers and links."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from entails.claims.citations.code import BLANK, without_code
from entails.claims.citations.footers import FROM_SUPERSCRIPT, SUPERSCRIPTS, read_footer
from entails.claims.citations.keys import is_cued, keys_of
from entails.claims.citations.names import FILE, ID, NOUN, URL, Catalogue, NamedSource, catalogue
from entails.language.numbers import UNITS


@dataclass(frozen=True, slots=True)
class CitationMark:
    """``answer[start:end]`` is the whole mark, and holds no word of the claim."""

    start: int
    end: int
    keys: tuple[str, ...]
    """What it cites: numbers as digits ("2" for "[doc2]"), and names as written."""
    name: str | None = None
    """The address or file name given beside a single key, as in "[1](https://…)"."""
    from_zero: bool = False
    """Whether its style always counts from 0, as "【4:0†source】" does."""


class _Reading(Enum):
    MARK = auto()
    MAYBE = auto()
    """A mark if the answer has others that are beyond doubt."""
    OTHER = auto()


_CANDIDATE = re.compile(
    rf"""(?P<open>\((?:(?:see|{NOUN}):?\ )?)?
         \[(?P<text>\[[^\[\]\n]{{1,20}}\]|[^\[\]\n]{{1,300}})\]
         (?P<target>\((?P<url>(?:[^\s()]|\([^\s()]{{0,100}}\)){{1,2000}})(?:\ "[^"\n]{{0,200}}")?\))
         (?(open)(?P<close>\))?)
      | \[\[(?P<double>[^\[\]\n]{{1,300}})\]\]
      | \\?[\[［](?P<square>[^\[\]［］\n]{{1,300}}?)\\?[\]］]
      | [(（](?P<round>(?:[^()（）\[\n]|\[[\w ]{{1,12}}\](?!\()){{1,300}})[)）]
      | 【(?P<lenticular>[^【】\n]{{1,300}})】
      | <sup>(?P<sup>(?:[^<\n]|</?a\b){{1,300}})</sup>
      | (?P<raised>[{SUPERSCRIPTS}]{{1,3}}(?:[,˒⁻][{SUPERSCRIPTS}]{{1,3}}){{0,9}})""",
    re.VERBOSE | re.IGNORECASE,
)
_DAGGER = re.compile(r"(?:([0-9]{1,4}):)?([0-9]{1,4})†(.*)")
_PLACEHOLDER = re.compile(rf"(?i){NOUN}|link|L\d+(?:-L\d+)?|[\w-]+(?:\.[\w-]+)*\.[a-z]{{2,}}")
_IMAGE = re.compile(r"(?<!\S)!\Z")
_LAST_TOKEN = re.compile(r"[\w.]*\Z")
_IDENTIFIER = re.compile(r"^(?:[a-z]|arr|args|argv)$|\w_\w|[a-z]{2}\.[a-z]{2}|^[a-z]{2,}[A-Z]")
_BEFORE_A_VALUE = re.compile(
    r"(?:[=∈\[]|\": ?|\w\(\)|\b(?i:index|shape|array|up to|at least|at most|than)) ?\Z"
)
_BEFORE_A_LIST = re.compile(
    r"(?<!ed )(?<!wn )(?<!nd )(?<!according )\b(?:in|to|of|on|over|from|within|between|is|are|be"
    r"|as|range|scale|interval|list|vector|returns|gives|prints|becomes):? \Z",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"(?:\[[^\[\]\n]{1,20}\]){0,20}[*_]{0,3}(?:[.,;:!?](?!\w)|[)。，、；！？]| ?\||\s*?(?:\n|\Z))"
)
_PUNCTUATION = tuple('.,;:!?"”’*。')
_CONTEXT = 40


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _CONTEXT) : match.start()]


def _last_token(text: str) -> str:
    token = _LAST_TOKEN.search(text)
    return token[0] if token else ""


def _is_amount(key: str, closes_clause: bool, sources: Catalogue) -> bool:
    """Whether a number too great to be a source's is better read as part of the claim."""
    count = len(sources.texts)
    if not key.isdecimal() or int(key) <= max(9, count) or sources.has_number(int(key)):
        return False
    if sources.joined and key in sources.label_numbers:
        return False
    return not closes_clause or count == 1 or key in sources.figures


def _bare_numbers(match: re.Match[str], keys: tuple[str, ...], sources: Catalogue) -> _Reading:
    """Digits in square brackets, which may instead be an amount, index, list or interval."""
    before, token = _before(match), _last_token(_before(match))
    if _BEFORE_A_VALUE.search(before) or (len(keys) > 1 and _BEFORE_A_LIST.search(before)):
        return _Reading.OTHER
    closes = _CLAUSE_END.match(match.string, match.end())
    if len(keys) == 1 and _is_amount(keys[0], bool(closes), sources):
        return _Reading.OTHER
    if not token or token.endswith("."):
        return _Reading.MARK
    if _IDENTIFIER.search(token):
        return _Reading.OTHER
    return _Reading.MARK if closes and keys != ("0",) else _Reading.MAYBE


def _raised(match: re.Match[str], keys: tuple[str, ...]) -> _Reading:
    """Raised digits, which may instead be a power or an isotope."""
    before, word = _before(match), _last_token(_before(match))
    if before.endswith(_PUNCTUATION):
        return _Reading.MARK
    if match["raised"] and match.string[match.end() : match.end() + 1].isalpha():
        return _Reading.OTHER
    if not word:
        return _Reading.MARK if match["sup"] and not before.endswith(")") else _Reading.OTHER
    unit = word.lower() in UNITS or word.lower().removesuffix("s") in UNITS
    power = keys in (("2",), ("3",))
    if len(word) < 3 or not word.isalpha() or (unit and power):
        return _Reading.OTHER
    return _Reading.MAYBE if power and match["raised"] else _Reading.MARK


def _link(match: re.Match[str], sources: Catalogue) -> CitationMark | None:
    """A link's words stay in the claim unless they only number or name the source."""
    if _IMAGE.search(_before(match)):
        return None
    text, url = match["text"].strip("[]^ "), match["url"]
    start = match.start() if match["close"] or not match["open"] else match.end("open")
    keys, address = keys_of(text, sources), None if url.startswith("#") else url
    if keys and all(key.isdigit() for key in keys):
        return CitationMark(start, match.end(), keys, address if len(keys) == 1 else None)
    apart = match["close"] or (
        _before(match).rstrip(" ").endswith((".", "!", "?"))
        and _CLAUSE_END.match(match.string, match.end())
    )
    if apart and len(keys) == 1:
        return CitationMark(start, match.end(), keys, address)
    if _PLACEHOLDER.fullmatch(text) and (apart or is_cued(text)) and address:
        return CitationMark(start, match.end(), (url,))
    return CitationMark(*match.span("target"), (url,)) if sources.knows(url) else None


def _lenticular(match: re.Match[str], sources: Catalogue) -> CitationMark | None:
    if dagger := _DAGGER.fullmatch(match["lenticular"]):
        message, number, name = dagger.groups()
        named = sources.knows(name) or FILE.fullmatch(name.replace(" ", "_")) or URL.fullmatch(name)
        if named or not name or _PLACEHOLDER.fullmatch(name):
            return CitationMark(
                *match.span(), (str(int(number)),), name if named else None, bool(message)
            )
    keys = keys_of(match["lenticular"].removesuffix("†source"), sources)
    return CitationMark(*match.span(), keys) if keys else None


def _read(match: re.Match[str], sources: Catalogue) -> tuple[CitationMark | None, _Reading]:
    if match["url"]:
        return _link(match, sources), _Reading.MARK
    if match["lenticular"]:
        return _lenticular(match, sources), _Reading.MARK
    inside = re.sub(r"</?a\b[^<>]*>|[\[\]]", "", match[match.lastgroup or 0])
    keys = keys_of(inside.translate(FROM_SUPERSCRIPT), sources)
    if not keys and match["square"] and re.fullmatch(r"\^[\w-]{1,30}", inside):
        keys = (inside[1:],)
    if not keys:
        return None, _Reading.OTHER
    mark, reading = CitationMark(*match.span(), keys), _Reading.MARK
    if match["round"]:
        handles = all(
            sources.knows(key) and any(kind.fullmatch(key) for kind in (URL, FILE, ID))
            for key in keys
        )
        linked = _before(match).endswith("]")
        cites = is_cued(inside) or "[" in match["round"] or (handles and not linked)
        reading = _Reading.MARK if cites else _Reading.OTHER
    elif match["raised"] or (match["sup"] and not re.search(r"[\[<]", match["sup"])):
        reading = _raised(match, keys)
    elif not match["sup"] and not is_cued(inside) and not inside.startswith("^"):
        reading = _bare_numbers(match, keys, sources)
    return mark, reading


def _candidates(text: str, sources: Catalogue) -> Iterator[tuple[CitationMark, _Reading]]:
    at, last_end, last = 0, -3, _Reading.OTHER
    while match := _CANDIDATE.search(text, at):
        mark, reading = _read(match, sources)
        follows = match.start() - last_end <= 2 and text[last_end : match.start()] in (
            "",
            ",",
            ", ",
        )
        if mark and follows and (match["square"] or match["sup"]) and not is_cued(match[0][1:]):
            reading = last  # "m[1][2]" is all code, and "free[1][2]" all marks.
        if mark:
            last_end, last = mark.end, reading
            if reading is not _Reading.OTHER:
                yield mark, reading
        holds_more = (match["round"] or match["square"]) and reading is _Reading.OTHER
        at = match.start() + 1 if holds_more else match.end()


def find_marks(answer: str, sources: Sequence[NamedSource] = ()) -> list[CitationMark]:
    """In reading order, leaving out those inside ``footer_spans``.

    A bracketed name or a link is a mark only if it names one of ``sources``. Where a link's
    words belong to the sentence, the mark is just its "(address)".
    """
    known, text = catalogue(sources), list(without_code(answer))
    for start, end in read_footer(answer, known).spans:
        text[start:end] = BLANK * (end - start)
    found = list(_candidates("".join(text), known))
    cites = any(reading is _Reading.MARK for _, reading in found)
    return [mark for mark, _ in found] if cites else []
