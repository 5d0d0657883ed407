"""From the doubts of a claim's tokens to the stretches of the answer that are marked."""

import re

import numpy as np

from entails.core.labels import sigmoid
from entails.core.verdict import Mark
from entails.language.writing import IDEOGRAPHS, JOINED, RUN_ON
from entails.members.reader import Reading

_UNSPACED = re.compile(f"[{IDEOGRAPHS}{RUN_ON}]")
_LETTER = rf"(?:[^\W{IDEOGRAPHS}{RUN_ON}]|[{JOINED}])"
_WORD = re.compile(rf"{_UNSPACED.pattern}[{JOINED}]*|[$€£¥₹]?{_LETTER}+(?:[.,:'’٫٬]{_LETTER}+)*%?")
_NEAR_THE_WORST = 1.0
_GAP = 12  # Characters between two doubted words that are marked with them.


def marks(answer: str, start: int, end: int, reading: Reading, least: float) -> tuple[Mark, ...]:
    """Whole words of ``answer[start:end]`` with a doubt of ``least`` or more, or else its worst."""
    placed = reading.token_spans[:, 1] > 0
    spans, doubts = reading.token_spans[placed], reading.token_doubts[placed]
    words = [match.span() for match in _WORD.finditer(answer, start, end)]
    # A tick in a table's cell is no word, and can be wrong.
    words += [
        (a, b)
        for a, b in spans.tolist()
        if not (answer[a:b].isascii() or _WORD.search(answer, a, b))
    ]
    doubted = [
        (first, last, float(doubts[inside].max()))
        for first, last in sorted(set(words))
        if (inside := (spans[:, 0] < last) & (spans[:, 1] > first)).any()
    ]
    least = min(least, max((doubt for *_, doubt in doubted), default=0) - _NEAR_THE_WORST)
    stretches: list[tuple[int, int, float]] = []
    for first, last, doubt in doubted:
        if doubt >= least:
            gap = answer[stretches[-1][1] : first] if stretches else "|"
            if "|" not in gap and len(_UNSPACED.sub("....", gap)) <= _GAP:
                first, _, earlier = stretches.pop()
                doubt = max(doubt, earlier)
            stretches.append((first, last, doubt))
    return tuple(
        Mark(first, last, answer[first:last], round(float(sigmoid(np.array(-doubt))), 4))
        for first, last, doubt in stretches
    )
