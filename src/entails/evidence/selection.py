"""Pick a claim's evidence: a few views of bounded size, however long the sources are."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from entails.core.pairs import Case, Views
from entails.evidence.index import Sources
from entails.evidence.passages import joined
from entails.language.matching import weight
from entails.language.terms import term, terms

_WHOLE = 90  # Sources of up to this many words are read whole.
_FEW, _BRIEF = 3, 50  # So many sentences, or words, are one short text with no narrower views.
_COVERING, _WIDE = 80, 240  # Words in each view.
_SHORTLIST = 40
_LEAST_GAIN = 0.05
_RELATED = 0.12
_MOST_SOURCES = 4
_NEARNESS = {1: 0.25, 2: 0.12, 3: 0.05}  # What a passage gains by its distance from a pick.
_NAMED = re.compile(r"\b[Tt]he (?:[A-Z][a-z]+ )*([A-Z][a-z]+) ([a-z]{3,})\b")
_REFERS_BACK = re.compile(
    r"(?i)\W*(?:\w+,? ){0,2}?(?:it|its|he|his|she|her|they|their)\b|\W*(?:this|these|that|both"
    r"|but)\b"
)

Picks = tuple[int, ...]


def text_of(sources: Sources, picks: Iterable[int]) -> str:
    return joined([sources.passages[i] for i in sorted(picks)])


@dataclass(frozen=True)
class Selection:
    """Passage numbers, most relevant first."""

    views: Views[Picks]
    cover: Picks
    """The fewest passages that cover the claim."""
    excerpt: Picks | None = None
    """A short text that holds all that is relevant. Members read it in place of the views."""
    others: Picks = ()
    """More that speak to the claim, within the wide view."""
    relevance: float = 1.0
    """The share of the claim that its best passage covers."""
    by_source: tuple[Picks, ...] = ()
    """If several sources each speak to the whole claim: the best passage of each."""

    @classmethod
    def whole(cls, picks: Picks) -> "Selection":
        return cls(Views(picks, picks, picks), picks, picks, relevance=float(bool(picks)))

    def case(self, sources: Sources, claim: str) -> Case:
        if self.excerpt is not None:
            return Case(text_of(sources, self.excerpt), claim)
        best, covering, wide = (text_of(sources, picks) for picks in self.views)
        return Case(wide, claim, (best, covering))


def all_within(sources: Sources, words: int) -> Picks | None:
    """Every passage, if they have no more words than that."""
    count = len(sources.passages)
    return tuple(range(count)) if count <= words and sum(sources.sizes) <= words else None


def unranked(sources: Sources, words: int, *, narrow: bool) -> Selection | None:
    """The sources whole, where there is nothing to choose. Without ``narrow``, there is nothing
    to choose in one text of up to three sentences."""
    whole = all_within(sources, words)
    most = 1 if narrow or len(sources.documents) > 1 else _FEW
    return Selection.whole(whole) if whole is not None and len(whole) <= most else None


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
        self.coverage = sources.coverage(stems)
        self.coverage[:, _about_another(sources, claim, stems, self.coverage)] = 0
        self.overlap = np.round((self.weights[:, None] * self.coverage).sum(0), 5)

        shortlist = np.argsort(-self.overlap, kind="stable")[: 3 * _SHORTLIST].tolist()
        # A passage that is alone in holding a word of the claim may score low and still be needed.
        shortlist += (self.coverage + self.overlap * np.float32(0.1)).argmax(1).tolist()
        distinct = {sources.passages[i].text: i for i in reversed(shortlist)}
        self.rank = {i: self.score(i) for i in sorted(distinct.values())}
        self.ranked = sorted(self.rank, key=lambda i: -self.rank[i])

    def score(self, i: int) -> float:
        """Word overlap, plus what the passage takes from its context."""
        own, picks = float(self.overlap[i]), self.with_context(i)
        if len(picks) == 1:
            return own
        context = self.coverage[:, picks].max(1) - self.coverage[:, i]
        return own + 0.7 * min(float(self.weights @ context), own)

    def together(self, i: int, j: int) -> bool:
        passages = self.sources.passages
        if not 0 <= j < len(passages):
            return False
        a, b = passages[i], passages[j]
        return (a.source, a.paragraph) == (b.source, b.paragraph)

    def runs_on(self, i: int) -> bool:
        """Whether the passage is a piece of unpunctuated text that the next one continues."""
        this, *following = self.sources.passages[i : i + 2]
        in_block = ((p.source, p.block) == (this.source, this.block) for p in following)
        return this.text[-1:].isalnum() and any(in_block)

    def with_context(self, i: int) -> list[int]:
        """The passage, and what it cannot be read without."""
        passages, picks = self.sources.passages, [i]
        while len(picks) < 3 and self.together(i, picks[-1] - 1):
            cut = self.runs_on(picks[-1] - 1)
            if not (_REFERS_BACK.match(passages[picks[-1]].text) or (cut and len(picks) == 1)):
                break
            if self.size([*picks, picks[-1] - 1]) > _COVERING:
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
        several_words = (self.coverage[:, pool] >= 0.5).sum(0) > 1
        while len(chosen) < 6:
            covered = self.coverage[:, [j for i in chosen for j in self.with_context(i)]].max(1)
            gains = self.weights @ np.maximum(self.coverage[:, pool] - covered[:, None], 0)
            near = np.abs(pool[:, None] - chosen).min(1) <= 2
            # One shared word is chance, unless it is next door or weighty.
            enough = gains >= np.where(near | several_words, 1, 2.5) * _LEAST_GAIN
            if not enough.any():
                break
            merit = gains * (1 + 0.3 * near) + 0.2 * self.overlap[pool]
            chosen.append(int(pool[(merit * enough).argmax()]))
        return chosen

    def around(self, i: int, reach: int) -> list[int]:
        return [j for j in (i - reach, i + reach) if self.together(i, j)]

    def surroundings(self, cover: list[int], others: list[int]) -> list[int]:
        """What else may bear on the claim, likeliest first: neighbours, and other mentions."""
        merits = {i: self.rank[i] for i in others}
        for place, i in enumerate(cover):
            for reach, bonus in _NEARNESS.items():
                for j in self.around(i, reach):
                    merits[j] = merits.get(j, float(self.overlap[j])) + bonus / (1 + 0.3 * place)
        return sorted(merits, key=lambda i: -merits[i])

    def by_source(self) -> tuple[Picks, ...]:
        if len(self.sources.documents) == 1:
            return ()
        best: dict[int, int] = {}
        floor = max(0.5, 0.55 * float(self.overlap[self.ranked[0]]))
        for i in self.ranked:
            if self.weights @ self.coverage[:, self.with_context(i)].max(1) >= floor:
                best.setdefault(self.sources.passages[i].source, i)
        picks = tuple(tuple(self.with_context(i)) for i in best.values())[:_MOST_SOURCES]
        return picks if len(picks) > 1 else ()

    def excerpt(self, cover: list[int], relevant: list[int]) -> Picks | None:
        """A few adjacent sentences amid unrelated text. They are judged as they would be alone."""
        beside = (j for i in cover[:2] for reach in _NEARNESS for j in self.around(i, reach))
        picks = {*relevant, *(j for j in beside if self.overlap[j] >= _RELATED)}
        span = range(min(picks), max(picks) + 1)
        small = len(span) <= _FEW and self.size(span) <= _WHOLE
        return tuple(span) if small and all(self.together(span[0], i) for i in span) else None

    def select(self) -> Selection:
        cover = self.cover()
        needed = list(dict.fromkeys(j for i in cover for j in self.with_context(i)))
        floor = max(0.2, 0.4 * self.rank[cover[0]])
        others = [i for i in self.ranked[:_SHORTLIST] if self.rank[i] >= floor and i not in cover]

        best = self.with_context(cover[0])
        covering = list(best)
        self.extend(covering, cover[1:2], _WIDE)
        self.extend(covering, needed + others[:1], _COVERING)
        widened = list(covering)
        self.extend(widened, cover + self.surroundings(cover, others), _WIDE)

        whole = all_within(self.sources, _WHOLE)
        wide = whole or tuple(widened)
        brief = whole and (len(whole) <= _FEW or self.size(whole) <= _BRIEF)
        return Selection(
            Views(tuple(best), tuple(covering), wide),
            cover=tuple(i for i in needed if i in wide),
            excerpt=whole if brief else self.excerpt(cover, needed + others),
            others=tuple(i for i in others if i in wide),
            relevance=self.rank[cover[0]],
            by_source=self.by_source(),
        )


def select(sources: Sources, claim: str, *, narrow: bool = True) -> Selection:
    return unranked(sources, _WHOLE, narrow=narrow) or _Selector(sources, claim).select()
