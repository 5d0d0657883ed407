"""Labelled answers as a reader learns from them: pages, with what is known of each token."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Label
from entails.core.pairs import Pair
from entails.encoder.onnx_backend import spread
from entails.encoder.runner import Encoder
from entails.encoder.tokens import Tokens
from entails.evidence.index import Sources
from entails.evidence.windows import Window
from entails.members.page import Page, page
from entails.members.reader import Reader
from entails.pipeline.languages import for_its_language, foreign_part
from entails.pipeline.planning import Planner

Flags = NDArray[np.bool_]

TOKEN_SHARE, CLAIM_SHARE = 1 / 25, 0.5
"""What each token and each claim count for in the loss."""
_SURE = -12.0


@dataclass(frozen=True)
class Lesson:
    """One answer. The arrays run over the tokens of all its pages."""

    pair: Pair
    pages: tuple[Page, ...]
    claim_of: NDArray[np.int64]
    """-1 for a token of no claim."""
    wrong: Flags | None
    """None if the answer is known to be wrong, but not where."""
    aside: Flags | None
    weight: float = 1.0
    taught: NDArray[np.float32] | None = None
    """A better reader's doubts. With these, an answer needs no label."""

    @property
    def entailed(self) -> bool:
        return self.pair.label is Label.ENTAILMENT

    @property
    def belongs(self) -> Flags:
        """By claim and token."""
        return np.asarray(self.claim_of == np.unique(self.claim_of[self.claim_of >= 0])[:, None])

    @property
    def spans(self) -> NDArray[np.int64]:
        return np.concatenate([each.spans for each in self.pages])

    @property
    def placed(self) -> Flags:
        """The tokens that stand for words of a claim in the answer itself."""
        return (self.spans[:, 1] > 0) & (self.claim_of >= 0)

    @property
    def contradicted(self) -> bool | None:
        """Of the claims that are wrong, if the label says."""
        told = self.pair.label in (Label.CONTRADICTION, Label.NEUTRAL)
        return self.pair.label is Label.CONTRADICTION if told else None


def _within(spans: NDArray[np.int64], stretches: Sequence[tuple[int, int]]) -> Flags:
    found = np.zeros(len(spans), bool)
    for start, end in stretches:
        found |= (spans[:, 0] < end) & (spans[:, 1] > start)
    return found


def windows_of(pair: Pair, encoder: Encoder) -> list[Window]:
    planner = Planner(pair.hypothesis, Sources(pair.text), pair.question, True, citations=False)
    claims, asides = planner.split()
    if encoder.multilingual:
        planner = for_its_language(planner, claims, foreign_part(planner, claims), encoder.runtime)
    return [run.window for run in planner.plan(claims, asides).runs if run.window]


def lesson(
    pair: Pair, encoder: Encoder, weight: float = 1.0, windows: Sequence[Window] = ()
) -> Lesson | None:
    """None if the answer has nothing that could be a claim. ``windows`` saves planning it."""
    windows = windows or windows_of(pair, encoder)
    pages = tuple(page(window, encoder.backend.tokenizer) for window in windows)
    if not pages:
        return None
    firsts = np.cumsum([0, *(len(window.claims) for window in windows)])
    claim_of = np.concatenate(
        [np.where(p.claim_of < 0, -1, p.claim_of + n) for p, n in zip(pages, firsts, strict=False)]
    )
    if (claim_of < 0).all():
        return None
    spans = np.concatenate([each.spans for each in pages])
    entailed = pair.label is Label.ENTAILMENT
    wrong = _within(spans, () if entailed else pair.spans or ()) & (claim_of >= 0)
    aside = None if pair.asides is None else _within(spans, pair.asides)
    return Lesson(pair, pages, claim_of, wrong if entailed or wrong.any() else None, aside, weight)


def taught_by(own: Lesson, teachers: Lesson, doubts: NDArray[np.float32]) -> Lesson:
    """With a teacher's doubts on the same answer, which it may have cut into other tokens."""
    placed = teachers.placed
    (starts, ends), theirs = teachers.spans[placed].T, doubts[placed]
    shared = (own.spans[:, :1] < ends) & (own.spans[:, 1:] > starts)
    return replace(own, taught=np.where(shared, theirs, _SURE).max(1, initial=_SURE))


class LowerStates:
    """The states that a reader's lower layers give each page, kept in a folder: they are the slow
    part of a fit that leaves those layers alone, and too large for memory."""

    def __init__(self, reader: Reader, folder: Path) -> None:
        self._run, self._cores = reader.layers.lower_states, reader.runtime.cores
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def of(self, tokens: Tokens, threads: int = 1) -> NDArray[np.float16]:
        path = self._folder / f"{hashlib.sha256(repr(tokens.ids).encode()).hexdigest()[:32]}.npy"
        if not path.exists():
            draft = path.with_suffix(f".{os.getpid()}-{id(tokens)}.npy")
            np.save(draft, self._run(tokens, threads))
            draft.replace(path)
        return np.asarray(np.load(path))

    def compute(self, lessons: Sequence[Lesson], progress: Callable[[int, int], None]) -> None:
        inputs = [each.tokens for lesson in lessons for each in lesson.pages]
        for done in range(0, len(inputs), 32):
            spread(lambda tokens, n: len(self.of(tokens, n)), inputs[done : done + 32], self._cores)
            progress(min(done + 32, len(inputs)), len(inputs))
