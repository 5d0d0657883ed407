"""What can be computed of each word of an answer: whether the evidence has it, or leads to it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from entails.language.arithmetic import Trace
from entails.language.matching import Vocabulary, weight
from entails.language.terms import WORD, term, terms, words

NAMES = (
    *("in the evidence", "unmatched", "rare and unmatched", "only in the question", "pair found"),
    *("value stated", "value converted", "value rounded", "value derived", "value absent"),
    *("working trusted", "value trusted", "no evidence"),
)
OF_WORDS = slice(NAMES.index("value stated"))

_COLUMN = {name: at for at, name in enumerate(NAMES)}


def clues(text: str, evidence: str, question: str, traces: Sequence[Trace]) -> NDArray[np.float32]:
    """A row for each character of the text, and a column for each of ``NAMES``."""
    table = np.zeros((len(text), len(NAMES)), np.float32)
    offered, asked = dict.fromkeys(terms(evidence)), set(terms(question))
    stems = list(dict.fromkeys(terms(text)))
    matched = Vocabulary(list(offered)).matches(stems).max(1, initial=0)
    lacking = dict(zip(stems, (1 - matched).tolist(), strict=True))
    pairs, last = set(pairwise(words(evidence))), ""
    for match in WORD.finditer(text):
        rows, word = table[match.start() : match.end()], match[0].lower()
        if (stem := term(word)) in lacking:
            missing = lacking[stem] * (stem not in asked)
            only_asked = stem in asked and stem not in offered
            rows[:, :4] = stem in offered, missing, missing * weight(stem) / 8, only_asked
        rows[:, 4], last = (last, word) in pairs, word
    return with_values(table, traces, evidence)


def with_values(
    table: NDArray[np.float32], traces: Sequence[Trace], evidence: str
) -> NDArray[np.float32]:
    """Fill in the clues that are the same in every language."""
    for trace in traces:
        rows = table[trace.start : trace.end]
        rows[:, _COLUMN.get(f"value {trace.kind}", _COLUMN["value derived"])] = 1
        rows[:, _COLUMN["working trusted"]] = trace.trust * bool(trace.working)
        rows[:, _COLUMN["value trusted"]] = 2 * trace.trust - 1
    table[:, _COLUMN["no evidence"]] = not evidence
    return table
