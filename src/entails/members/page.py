"""A window laid out as the encoder's input, with the way from each token back to the answer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from entails.claims.split import Part
from entails.encoder.tokens import PairTokenizer, Tokens
from entails.evidence.passages import joined
from entails.evidence.windows import Window
from entails.features.clues import NAMES, clues
from entails.features.foreign_clues import foreign_clues
from entails.language.arithmetic import Kind, Trace, trace
from entails.language.writing import STOPS, plain_digits

_LIKELY_CHANCE = 0.4
"""A calculation that so many other numbers would have found too is not shown to the user."""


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
    written = answer[part.start : part.end]
    # Words that stand for something else, as "yes" does for a tick, stand for all of it.
    if written and LCSseq.similarity(part.text, written) >= 0.9 * len(part.text):
        for step in LCSseq.opcodes(part.text, written):
            first = part.start + step.dest_start
            own = places[step.src_start : step.src_end]
            if step.tag == "equal":
                own[:] = np.arange(first, first + len(own))[:, None] + [0, 1]
            else:
                own[:] = min(first, part.end - 1) + np.array([0, 1])
    return places


def _is_shown(found: Trace) -> bool:
    return bool(found.working) and found.kind is not Kind.STATED and found.chance < _LIKELY_CHANCE


def page(window: Window, tokenizer: PairTokenizer) -> Page:
    """The evidence and the arithmetic come first; then the question, next to its answer."""
    parts = [(-1, Part(f"{window.lead} "))] if window.lead else []
    for number, claim in enumerate(window.claims):
        closed = claim.text.rstrip("\"')").endswith(STOPS)
        parts += [(-1, Part(f"{claim.marker} "))] if claim.marker else []
        parts += [(number, part) for part in claim.parts]
        parts.append((-1, Part(" " if closed else ": " if claim.introduces else ". ")))
    text = "".join(part.text for _, part in parts)
    owners = np.repeat([number for number, _ in parts], [len(part.text) for _, part in parts])
    places = np.concatenate([_places(part, window.answer) for _, part in parts])

    evidence = joined(window.evidence)
    if window.language:
        table, traces = foreign_clues(text, window)
        text, evidence = plain_digits(text), plain_digits(evidence)
    else:
        traces = trace(text, [passage.text for passage in window.evidence], window.question)
        table = clues(text, evidence, window.question, traces)
    sums = "".join(f" {each}." for each in dict.fromkeys(t.working for t in traces if t.working))
    tokens, offsets = tokenizer.whole(f"{evidence}{sums}", window.question, text.rstrip())

    # A token's offsets take in the space before it, so its last character speaks for it.
    starts, ends = np.array(offsets, np.int64).reshape(-1, 2).T
    lasts = np.maximum(ends - 1, starts)
    firsts = np.minimum(starts + np.array([text[at] == " " for at in starts], bool), lasts)
    spans = np.stack([places[firsts, 0], places[lasts, 1]], 1)
    spans[(places[firsts, 1] == 0) | (places[lasts, 1] == 0)] = 0
    known = table[lasts].reshape(-1, len(NAMES))
    shown = [found for found in traces if _is_shown(found)]
    control = (2, 1)  # Two control tokens come before the answer, and one after.
    return Page(
        tokens,
        np.pad(known, (control, (0, 0))),
        np.pad(owners[lasts], control, constant_values=-1),
        np.pad(spans, (control, (0, 0))),
        tuple(
            tuple(dict.fromkeys(found.working for found in shown if owners[found.start] == number))
            for number in range(len(window.claims))
        ),
    )
