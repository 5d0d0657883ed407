"""Sentence boundaries, as offsets. Text with no punctuation is cut into pieces."""

import re
from collections.abc import Iterator

import sentencex

from entails.language.readable import ALPHANUMERIC

Span = tuple[int, int]

LONGEST = 100
"""Words in the longest sentence that stays whole."""

_STRIDE = 2000  # sentencex takes quadratic time in the length of a paragraph.
_INNER_STOP = re.compile(r"[.!?…。！？]")
_WORD = re.compile(r"\S{1,40}")
_ONE_LINE = str.maketrans("\r\n\f\u2028\u2029", "     ")
_ENDS_CLEANLY = re.compile(r"[.!?…][\"'”’)\]*_]*(?:\[\d+\])*\s+$|[。！？]\s*$|[a-z]{2}[.!?]$")
_SPACED_DECIMAL = re.compile(
    r"(?<!\d{3})\d\. \d+(?:[.,%]| [a-z])"
)  # Tokenised text: "1. 3 billion".
_CITATION = re.compile(r"(?:\s*\[\^?\d{1,3}(?:, ?\d{1,3})*\])+|[*_]+(?=\s)")


def _starts(text: str, start: int, end: int) -> Iterator[int]:
    """Where each sentence after the first begins."""
    if not _INNER_STOP.search(text, start, end - 1):
        return
    while True:
        stop = min(start + _STRIDE, end)
        stretch = text[start:stop].translate(_ONE_LINE)
        found = []
        for boundary in sentencex.get_sentence_boundaries("en", stretch)[:-1]:
            at = boundary["end_index"]
            glued = not stretch[at - 1].isspace()  # "end.Next" splits; "example.com" does not.
            capitalised = stretch[at : at + 2].istitle() or not stretch[at : at + 1].isascii()
            in_number = _SPACED_DECIMAL.match(stretch, max(at - 3, 0))
            if (
                _ENDS_CLEANLY.search(boundary["text"][-24:])
                and (capitalised or not glued)
                and not in_number
            ):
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
        last = next((i for i in choices if text[found[i][1] - 1] in ",;:"), choices[0])
        yield found[first][0], found[last][1]
        first = last + 1
    yield found[first][0], found[-1][1]


def sentences(text: str, start: int = 0, end: int | None = None, piece: int = 14) -> Iterator[Span]:
    """The sentences of ``text[start:end]``, trimmed. Together they hold all its words.

    One longer than ``LONGEST`` words comes in pieces of about ``piece`` words.
    """
    end = len(text) if end is None else end
    for stop in [*_starts(text, start, end), end]:
        if ALPHANUMERIC.search(text, start, stop):
            sentence = text[start:stop]
            if len(sentence) < 8 * LONGEST and len(sentence.split()) <= LONGEST:
                yield stop - len(sentence.lstrip()), start + len(sentence.rstrip())
            else:
                yield from _pieces(text, start, stop, piece)
        start = stop
