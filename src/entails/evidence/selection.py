"""Pick a claim's evidence: a few views of bounded size, however long the sources are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from entails.evidence.index import Sources
from entails.evidence.passages import joined
from entails.language.matching import weight
from entails.language.terms import term, terms, words

WHOLE = 90
"""Sources of up to this many words are read whole."""

_FEW, _BRIEF = 3, 50  # So many sentences, or words, are one short text with no narrower views.
_FOCUSED, _WIDE = 80, 240  # Words in each view.
_SHORTLIST = 40
_LEAST_GAIN = 0.05
_RELATED = 0.12
_RIVALS = 3
_NEARNESS = {1: 0.25, 2: 0.12, 3: 0.05}  # What a passage gains by its distance from a pick.
_LEANS_BACK = re.compile(
    r"(?i)\W*(?:\w+,? ){0,2}?(?:it|its|he|his|she|her|they|their)\b|\W*(?:this|these|that|both"
    r"|but)\b"
)
_NAMED = re.compile(r"\b[Tt]he (?:[A-Z][a-z]+ )*([A-Z][a-z]+) ([a-z]{3,})\b")

Picks = tuple[int, ...]


@dataclass(frozen=True)
class Selection:
    """Passage numbers, most relevant first."""

    views: tuple[Picks, ...]
    """The best passage, those that cover the claim, and those with their surroundings; or one
    view, if a short text holds all that is relevant."""
    cover: Picks
    """The fewest passages that cover the claim."""
    others: Picks = ()
    """More that speak to it, within the widest view."""
    relevance: float = 1.0
    """The share of the claim that its best passage covers."""
    rivals: tuple[Picks, ...] = ()
    """If several sources each speak to the whole claim: the best passage of each."""


def text_of(sources: Sources, picks: Iterable[int]) -> str:
    return joined([sources.passages[i] for i in sorted(picks)])


def _about_another(
    sources: Sources, claim: str, stems: list[str], coverage: NDArray[np.float32]
) -> list[int]:
    """Passages on "the Corley farm", if the claim and other passages are on "the Ashby farm".

    Given both, an encoder takes the two for one farm.
    """
    found = []
    for name, kind in _NAMED.findall(claim):
        if (own := term(name.lower())) in stems and (head := term(kind)) in stems:
            has_name, has_kind = coverage[[stems.index(own), stems.index(head)]] == 1
            if (has_name & has_kind).any():
                for i in np.flatnonzero(has_kind & ~has_name).tolist():
                    subject = _NAMED.match(sources.passages[i].text)
                    if subject and subject[2] == kind and subject[1] not in claim:
                        found.append(i)
    return found


class _Selector:
    def __init__(self, sources: Sources, claim: str) -> None:
        self.sources = sources
        stems = list(dict.fromkeys(terms(claim)))
        weights = np.array([weight(stem) for stem in stems], np.float32)
        self.weights = weights / max(float(weights.sum()), 1)
        names = set(terms(" ".join(re.findall(r"(?<=\s)[A-Z][a-z]+", claim))))
        self.names = np.array([stem in names for stem in stems], bool)
        self.coverage = sources.coverage(stems)
        self.coverage[:, _about_another(sources, claim, stems, self.coverage)] = 0
        self.overlap = np.round((self.weights[:, None] * self.coverage).sum(0), 5)
        self.bigrams = set(pairwise(words(claim)))

        shortlist = np.argsort(-self.overlap, kind="stable")[: 3 * _SHORTLIST].tolist()
        # A passage that is alone in holding a word of the claim may score low and still be needed.
        shortlist += (self.coverage + self.overlap * np.float32(0.1)).argmax(1).tolist()
        distinct = {sources.passages[i].text: i for i in reversed(shortlist)}
        self.rank = {i: self.score(i) for i in sorted(distinct.values())}
        self.ranked = sorted(self.rank, key=lambda i: -self.rank[i])

    def score(self, i: int) -> float:
        """Word overlap, plus word order, plus what the passage takes from its context."""
        passage = self.sources.passages[i]
        order = len(self.bigrams.intersection(pairwise(words(passage.text))))
        context = self.coverage[:, self.with_context(i)].max(1) - self.coverage[:, i]
        borrowed = min(float(self.weights @ context), float(self.overlap[i]))
        return (
            float(self.overlap[i])
            + 0.7 * borrowed
            + 0.3 * order / max(len(self.bigrams), 1)
            - 0.0005 * self.sources.sizes[i]
        )

    def together(self, i: int, j: int) -> bool:
        passages = self.sources.passages
        if not 0 <= j < len(passages):
            return False
        a, b = passages[i], passages[j]
        return (a.source, a.paragraph) == (b.source, b.paragraph)

    def runs_on(self, i: int) -> bool:
        """Whether the passage is a piece of unpunctuated text that the next one continues."""
        this, *following = self.sources.passages[i : i + 2]
        same_block = following and (following[0].source, following[0].block) == (
            this.source,
            this.block,
        )
        return bool(same_block) and this.text[-1:].isalnum()

    def with_context(self, i: int) -> list[int]:
        """The passage, and what it cannot be read without."""
        passages, picks = self.sources.passages, [i]
        while len(picks) < 3 and self.together(i, picks[-1] - 1):
            cut = self.runs_on(picks[-1] - 1)
            if not (_LEANS_BACK.match(passages[picks[-1]].text) or (cut and len(picks) == 1)):
                break
            if self.size([*picks, picks[-1] - 1]) > _FOCUSED:
                break
            picks.append(picks[-1] - 1)
        if self.runs_on(i) and self.coverage[:, i + 1].max(initial=0) >= 0.5:
            picks.append(i + 1)
        back = passages[i].heading
        if back and i - back not in picks and self.sources.sizes[i - back] <= 20:
            if (self.coverage[:, i - back] > self.coverage[:, i] + 0.5).any():
                picks.append(i - back)
        return picks

    def size(self, picks: Iterable[int]) -> int:
        return sum(self.sources.sizes[i] for i in picks)

    def extend(self, picks: list[int], more: Iterable[int], budget: int) -> None:
        for i in more:
            if i not in picks and self.size([*picks, i]) <= budget:
                picks.append(i)

    def cover(self) -> list[int]:
        """Add the passage that covers most of what is still uncovered, until none adds much."""
        chosen, pool = self.ranked[:1], np.array(self.ranked)
        while len(chosen) < 6:
            covered = self.coverage[:, [j for i in chosen for j in self.with_context(i)]].max(1)
            fresh = np.maximum(self.coverage[:, pool] - covered[:, None], 0)
            gains = self.weights @ fresh
            near = np.abs(pool[:, None] - chosen).min(1) <= 2
            # One shared word is chance, unless it is next door, weighty, or a name.
            hits = (self.coverage[:, pool] >= 0.5).sum(0)
            named = ((self.coverage[:, pool] == 1) & (fresh >= 0.5))[self.names].any(0)
            telling = near | (hits > 1) | (gains >= 2.5 * _LEAST_GAIN) | named
            merit = (gains * (1 + 0.3 * near) + 0.2 * self.overlap[pool]) * telling
            merit[(gains < _LEAST_GAIN) & ~named] = 0
            if not merit.any():
                break
            chosen.append(int(pool[merit.argmax()]))
        return chosen

    def around(self, picks: Iterable[int], reach: int) -> list[int]:
        return [j for i in picks for j in (i - reach, i + reach) if self.together(i, j)]

    def surroundings(self, cover: list[int]) -> list[int]:
        """What else may bear on the claim, likeliest first: neighbours, and other mentions."""
        floor = max(0.2, 0.3 * self.rank[cover[0]])
        merits = {i: rank for i, rank in self.rank.items() if rank >= floor}
        for place, i in enumerate(cover):
            for reach, bonus in _NEARNESS.items():
                for j in self.around([i], reach):
                    if self.overlap[j] >= _RELATED or (reach == 1 and place < 2):
                        own = merits.get(j, float(self.overlap[j]))
                        merits[j] = own + bonus / (1 + 0.3 * place)
        return sorted(merits, key=lambda i: -merits[i])

    def rivals(self) -> tuple[Picks, ...]:
        if len(self.sources.documents) == 1:
            return ()
        best: dict[int, int] = {}
        floor = max(0.5, 0.55 * float(self.overlap[self.ranked[0]]))
        for i in self.ranked:
            if self.weights @ self.coverage[:, self.with_context(i)].max(1) >= floor:
                best.setdefault(self.sources.passages[i].source, i)
        picks = tuple(tuple(self.with_context(i)) for i in best.values())[: _RIVALS + 1]
        return picks if len(picks) > 1 else ()

    def paragraph_holding(self, picks: list[int]) -> Picks | None:
        """The paragraph that holds all the picks, if there is one and it is short."""
        first = last = picks[0]
        while self.together(picks[0], first - 1) and last - first <= WHOLE:
            first -= 1
        while self.together(picks[0], last + 1) and last - first <= WHOLE:
            last += 1
        span = range(first, last + 1)
        return tuple(span) if self.size(span) <= WHOLE and all(i in span for i in picks) else None

    def island(self, relevant: list[int], beside: list[int]) -> Picks | None:
        """A few adjacent sentences amid unrelated text. They are judged as they would be alone."""
        picks = {*relevant, *(i for i in beside if self.overlap[i] >= _RELATED)}
        span = range(min(picks), max(picks) + 1)
        small = len(span) <= _FEW and self.size(span) <= WHOLE
        return tuple(span) if small and all(self.together(span[0], i) for i in span) else None

    def select(self, whole: Picks | None) -> Selection:
        cover = self.cover()
        floor = max(0.2, 0.4 * self.rank[cover[0]])
        others = [i for i in self.ranked[:_SHORTLIST] if self.rank[i] >= floor and i not in cover]
        relevant = cover + others
        best = self.with_context(cover[0])
        focused = list(best)
        self.extend(focused, cover[1:2], _WIDE)
        self.extend(focused, (j for i in cover for j in self.with_context(i)), _FOCUSED)
        self.extend(focused, others[:1], _FOCUSED)

        wide = list(focused)
        self.extend(wide, cover + self.surroundings(cover), _WIDE)
        beside = [j for reach in _NEARNESS for j in self.around(cover[:2], reach)]

        needed = dict.fromkeys(j for i in cover for j in self.with_context(i))
        whole = whole or self.paragraph_holding(relevant)
        views: tuple[Picks, ...] = (tuple(best), tuple(focused), whole or tuple(wide))
        if whole and (len(whole) <= _FEW or self.size(whole) <= _BRIEF):
            views = (whole,)
        elif island := self.island([*needed, *others], beside):
            views = (island,)
        shown, spare = (tuple(i for i in picks if i in views[-1]) for picks in (needed, others))
        return Selection(views, shown, spare, max(self.rank[cover[0]], 0), self.rivals())


def select(sources: Sources, claim: str, *, narrow: bool = True) -> Selection:
    """``narrow=False`` lets a short text of up to three sentences stand as evidence unranked."""
    count = len(sources.passages)
    if not count:
        return Selection(((),), (), relevance=0)
    whole = tuple(range(count)) if count <= WHOLE and sum(sources.sizes) <= WHOLE else None
    if whole and (count == 1 or (count <= _FEW and not narrow and len(sources.documents) == 1)):
        return Selection((whole,), whole)
    return _Selector(sources, claim).select(whole)
