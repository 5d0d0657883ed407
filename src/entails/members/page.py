"""A window laid out as the encoder's input, with the way from each token back to the answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from entails.claims.split import Part
from entails.encoder.tokens import PairTokenizer, Tokens
from entails.evidence.passages import joined
from entails.evidence.windows import Window
from entails.features.clues import NAMES, OF_WORDS, clues
from entails.features.foreign_clues import foreign_clues
from entails.language.arithmetic import Trace, trace
from entails.language.writing import STOPS, plain_digits

Table = NDArray[np.float32]

_RESULT = re.compile(" [=≈] .*")
_LIKELY = 0.5
"""A calculation that is trusted less than this is not shown to the user."""


@dataclass(frozen=True)
class Page:
    """The arrays have a row for each token that goes through the adapted layers."""

    tokens: Tokens
    clues: NDArray[np.float32]
    claim_of: NDArray[np.int64]
    """The claim's number in the window; -1 for a token of none."""
    spans: NDArray[np.int64]
    """Its start and end in the answer; both 0 if the layout supplied it."""
    working: tuple[tuple[str, ...], ...]
    """For each claim, the calculations behind its numbers."""


def _places(part: Part, answer: str) -> NDArray[np.int64]:
    """For each character of the part, its start and end in the answer."""
    places = np.tile([part.start, part.end], (len(part.text), 1))
    own_text = answer[part.start : part.end]
    # Words that stand for something else, as "yes" does for a tick, stand for all of it.
    if own_text and LCSseq.similarity(part.text, own_text) >= 0.9 * len(part.text):
        for step in LCSseq.opcodes(part.text, own_text):
            first = part.start + step.dest_start
            own = places[step.src_start : step.src_end]
            if step.tag == "equal":
                own[:] = np.arange(first, first + len(own))[:, None] + [0, 1]
            else:
                own[:] = min(first, part.end - 1) + np.array([0, 1])
    return places


class Written(NamedTuple):
    """A window's claims as one text. The arrays have a row for each character."""

    text: str
    owners: NDArray[np.int64]
    places: NDArray[np.int64]
    to_trace: str
    """The text, with the numbers of a list's items blanked, as they are no quantities."""


def written(window: Window) -> Written:
    parts = [(-1, Part(f"{window.lead} "))] if window.lead else []
    markers = set()
    for number, claim in enumerate(window.claims):
        closed = claim.text.rstrip("\"')").endswith(STOPS)
        if claim.marker:
            markers.add(len(parts))
            parts.append((-1, Part(f"{claim.marker} ")))
        parts += [(number, part) for part in claim.parts]
        parts.append((-1, Part(" " if closed else ": " if claim.introduces else ". ")))
    texts = [part.text for _, part in parts]
    return Written(
        "".join(texts),
        np.repeat([number for number, _ in parts], [*map(len, texts)]),
        np.concatenate([_places(part, window.answer) for _, part in parts]),
        "".join(" " * len(text) if at in markers else text for at, text in enumerate(texts)),
    )


def _with_workings(own: Written, table: Table, traces: Sequence[Trace]) -> tuple[Written, Table]:
    """Each calculation goes in brackets after its result, and counts as part of it. There its
    operands are checked against the evidence like any other words."""
    text, counts = own.text, np.ones(len(own.text), np.int64)
    worked = [found for found in traces if found.working and own.owners[found.start] >= 0]
    for found in reversed(worked):
        note = f" ({_RESULT.sub('', found.working)})"
        text = text[: found.end] + note + text[found.end :]
        counts[found.end - 1] += len(note)
    origins, ends = np.arange(len(counts)).repeat(counts), counts.cumsum()
    places, table = own.places[origins], table[origins]
    for found in worked:
        added = slice(ends[found.end - 1] - counts[found.end - 1] + 1, ends[found.end - 1])
        places[added, 0], table[added, OF_WORDS] = own.places[found.start, 0], 0
    return own._replace(text=text, owners=own.owners[origins], places=places), table


def page(window: Window, tokenizer: PairTokenizer) -> Page:
    """The evidence comes first; then the question, next to its answer."""
    own, evidence = written(window), joined(window.evidence)
    if window.language:
        table, traces = foreign_clues(own.to_trace, window)
        own, evidence = own._replace(text=plain_digits(own.text)), plain_digits(evidence)
    else:
        traces = trace(own.to_trace, [passage.text for passage in window.evidence], window.question)
        table = clues(own.text, evidence, window.question, traces)
    shown = [(own.owners[t.start], t.working) for t in traces if t.working and t.trust >= _LIKELY]
    (text, owners, places, _), table = _with_workings(own, table, traces)
    tokens, offsets = tokenizer.whole(evidence, window.question, text.rstrip())

    # A token's offsets take in the space before it, so its last character speaks for it.
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    lasts = np.maximum(ends - 1, starts)
    firsts = np.minimum(starts + np.array([text[at] == " " for at in starts], bool), lasts)
    spans = np.stack([places[firsts, 0], places[lasts, 1]], 1)
    spans[(places[firsts, 1] == 0) | (places[lasts, 1] == 0)] = 0
    known = table[lasts].reshape(-1, len(NAMES))
    control = (2, 1)  # Two control tokens come before the answer, and one after.
    return Page(
        tokens,
        np.pad(known, (control, (0, 0))),
        np.pad(owners[lasts], control, constant_values=-1),
        np.pad(spans, (control, (0, 0))),
        tuple(
            tuple(dict.fromkeys(working for owner, working in shown if owner == number))
            for number in range(len(window.claims))
        ),
    )
