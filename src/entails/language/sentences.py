"""Sentence boundaries, as offsets. Text with no punctuation is cut into pieces."""

import re
from collections.abc import Iterator

import sentencex

from entails.language.detect import guess, is_foreign
from entails.language.readable import ALPHANUMERIC
from entails.language.writing import ENDS, HANGUL, IDEOGRAPHS, JOINED, PAUSES, RUN_ON, beyond_ascii

Span = tuple[int, int]

LONGEST = 100
"""Words in the longest sentence that stays whole."""

_STRIDE = 2000  # sentencex takes quadratic time in the length of a paragraph.
_SAMPLE = 300  # Characters that its language is told by.
_INNER_STOP = re.compile(f"[.!?…{ENDS}]")
_WORD = re.compile(
    rf"[^\s{IDEOGRAPHS}{RUN_ON}]{{1,40}}|(?:[{IDEOGRAPHS}]{{1,2}}|\S{{1,2}}[{JOINED}]*)[{PAUSES}]?"
)
_ONE_LINE = str.maketrans("\r\n\f\u2028\u2029", "     ")
_ENDS_CLEANLY = re.compile(
    rf"[.!?…][\"'”’)\]*_]*(?:\[\d+\])*\s+$|[{ENDS}][”）*]*\s*$|[a-z]{{2}}[.!?]$"
)
_ENDS_A_QUOTATION = re.compile(r"[.!?…] ?[»«“]\s+$")
# Ends that sentencex passes over: Thai marks one with a space, and Chinese needs no capital.
_OTHER_END = re.compile("(?<=[\u0e01-\u0e4e]{30}) +(?=[\u0e01-\u0e4e])|[。！？](?=[a-z])")
_SHORT_FORM = re.compile(rf"(?<!\S)[^\W\d{HANGUL}][{JOINED}]?\.\s+$")
_GOES_ON = re.compile(r"\. [a-zß-ÿα-ωа-я]")
_ORDINAL = re.compile(r"(?<!\S)\d\d?\.\s+$")
_DOTTED_ORDINALS = frozenset("bs cs da de et fi hr hu is lv no pl sk sl sr tr".split())
_SPACED_DECIMAL = re.compile(
    r"(?<!\d{3})\d\. \d+(?:[.,%]| [a-z])"
)  # Tokenised text: "1. 3 billion".
_CITATION = re.compile(r"(?:\s*\[\^?\d{1,3}(?:, ?\d{1,3})*\])+|[*_]+(?=\s)")


def _abroad(stretch: str, language: str) -> set[int]:
    """Where a sentence may end by the language's own abbreviations and ordinals."""
    return {
        at
        for boundary in sentencex.get_sentence_boundaries(language, stretch)
        if not _GOES_ON.match(stretch, max((at := boundary["end_index"]) - 2, 0))
        and not _SHORT_FORM.search(ending := boundary["text"][-24:])
        and not (language in _DOTTED_ORDINALS and _ORDINAL.search(ending))
    }


def _boundaries(stretch: str) -> list[int]:
    found = sentencex.get_sentence_boundaries("en", stretch)[:-1]
    endings = {boundary["end_index"]: boundary["text"][-24:] for boundary in found}
    if not (found and is_foreign(language := guess(stretch[:_SAMPLE]))):
        return [at for at, ending in endings.items() if _ENDS_CLEANLY.search(ending)]
    allowed = _abroad(stretch, str(language))
    return [
        at
        for at, ending in endings.items()
        if at in allowed and (_ENDS_CLEANLY.search(ending) or _ENDS_A_QUOTATION.search(ending))
    ]


def _starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where each sentence after the first begins."""
    if not _INNER_STOP.search(text, start, end - 1):
        return
    while True:
        stop = min(start + _STRIDE, end)
        stretch = text[start:stop].translate(_ONE_LINE)
        found = []
        for at in _boundaries(stretch):
            glued = stretch[at - 1] in ".!?"  # "end.Next" splits; "example.com" does not.
            capitalised = stretch[at : at + 2].istitle() or not stretch[at : at + 1].isascii()
            in_number = _SPACED_DECIMAL.match(stretch, max(at - 3, 0))
            if (capitalised or not glued) and not in_number:
                marks = _CITATION.match(stretch, at)
                found.append(start + (marks.end() if marks else at))
        if stop < end:  # The last boundaries were judged without what follows them.
            found = [at for at in found if at < stop - 100]
        yield from found
        if stop == end:
            return
        start = found[-1] if found else stop - 200


def _pieces(text: str, start: int, end: int, piece: int) -> Iterator[Span]:
    found = [word.span() for word in _WORD.finditer(text, start, end)]
    first = 0
    while len(found) > LONGEST and len(found) - first > piece * 3 // 2:
        choices = range(first + piece, first + piece // 2, -1)
        last = next((i for i in choices if text[found[i][1] - 1] in f",;:{PAUSES}"), choices[0])
        yield found[first][0], found[last][1]
        first = last + 1
    yield found[first][0], found[-1][1]


def sentences(text: str, start: int = 0, end: int | None = None, piece: int = 14) -> Iterator[Span]:
    """The sentences of ``text[start:end]``, trimmed. Together they hold all its words.

    One longer than ``LONGEST`` words comes in pieces of about ``piece`` words.
    """
    end = len(text) if end is None else end
    gaps = () if text.isascii() else (gap.end() for gap in _OTHER_END.finditer(text, start, end))
    for stop in [*sorted({*_starts(text, start, end), *gaps}), end]:
        if ALPHANUMERIC.search(text, start, stop):
            sentence = text[start:stop]
            size = max(len(sentence.split()), beyond_ascii(sentence))
            if len(sentence) < 8 * LONGEST and size <= LONGEST:
                yield stop - len(sentence.lstrip()), start + len(sentence.rstrip())
            else:
                yield from _pieces(text, start, stop, piece)
        start = stop
