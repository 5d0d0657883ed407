"""What a reader takes in at once: a run of claims, their question, and their evidence."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np

from entails.claims.split import WrittenClaim
from entails.documents.inline import shortened, tidy
from entails.evidence.across_languages import ForeignSearch
from entails.evidence.index import Sources
from entails.evidence.passages import Passage
from entails.evidence.selection import Selection, all_within, select, text_of
from entails.language.matching import weight
from entails.language.terms import terms
from entails.language.writing import size_in_words

ANSWER_WORDS = 200
QUESTION_WORDS = 150
_LEAST_EVIDENCE, _MOST_EVIDENCE = 380, 520
_MOST_FOREIGN = 380  # Other languages take more tokens for each word.
_BRIEF = 4  # Words.
_LEAD = 300  # Characters.


@dataclass(frozen=True)
class Window:
    answer: str
    """All of it, as the claims' offsets slice it."""
    claims: tuple[WrittenClaim, ...]
    evidence: tuple[Passage, ...]
    question: str = ""
    lead: str = ""
    """What comes just before the claims, so that they can be understood. It is not judged."""
    language: str | None = None
    """The answer's, unless it and its sources are all English."""
    source_languages: Sequence[str] = ()


def runs(claims: Sequence[WrittenClaim]) -> Iterator[range]:
    """The fewest runs of claims that fit in a window, of about equal length."""
    sizes = [size_in_words(claim.text) + 1 for claim in claims]
    target = sum(sizes) / max(math.ceil(sum(sizes) / ANSWER_WORDS), 1)
    first = size = 0
    for number, words in enumerate(sizes):
        if size and (size + words / 2 > target or size + words > ANSWER_WORDS):
            yield range(first, number)
            first, size = number, 0
        size += words
    if sizes:
        yield range(first, len(sizes))


def last_run(claims: Sequence[WrittenClaim]) -> int:
    """Where the longest run that ends with the last claim, and fits in a window, begins."""
    sizes = np.cumsum([size_in_words(claim.text) + 1 for claim in reversed(claims[-ANSWER_WORDS:])])
    return len(claims) - max(int((sizes <= ANSWER_WORDS).sum()), 1)


def _related(sources: Sources, text: str) -> list[int]:
    """The passages that share words with the text, those that share most for their size first."""
    stems = list(dict.fromkeys(terms(text)))
    shared = np.array(list(map(weight, stems)), np.float32) @ sources.coverage(stems)
    merit = np.round(shared / np.sqrt(np.add(sources.sizes, 4)), 3)
    return [i for i in np.argsort(-merit, kind="stable")[:200].tolist() if merit[i] > 0]


def _gather(
    sources: Sources,
    selections: Sequence[Selection],
    text: str,
    budget: int,
    related: Callable[[Sources, str], list[int]] = _related,
) -> list[int]:
    """All of short sources. Of longer ones, each claim takes its next best passage in turn."""
    if (whole := all_within(sources, budget)) is not None:
        return list(whole)
    turns = zip_longest(*(dict.fromkeys(each.cover + each.views.wide) for each in selections))
    picks: dict[str, int] = {}  # By wording, so that a repeated passage is taken once.
    for i in chain(chain.from_iterable(turns), related(sources, text)):
        if i is not None and (sources.sizes[i] <= budget or not picks):
            if (wording := sources.passages[i].context + sources.passages[i].text) not in picks:
                picks[wording] = i
                budget -= sources.sizes[i]
    return sorted(picks.values())


class Question:
    """What was asked, prepared once for all the claims of its answer."""

    def __init__(self, text: str) -> None:
        self.text = tidy(text)

    @cached_property
    def _index(self) -> Sources | None:
        """If it is too long to be read whole."""
        long = size_in_words(self.text) > QUESTION_WORDS and terms(self.text)
        return Sources(self.text) if long else None

    def bearing_on(self, claims: str) -> str:
        """Of a long one, such as a whole conversation: its end, and what bears on the claims."""
        if not (asked := self._index):
            return self.text if terms(self.text) else shortened(self.text, 600)
        selections = [Selection.whole((len(asked.passages) - 1,)), select(asked, claims)]
        return text_of(asked, _gather(asked, selections, claims, QUESTION_WORDS))


def _is_extract(text: str, evidence: Iterable[Passage]) -> bool:
    """A few words out of the evidence, such as "1987". Only their question makes them a claim."""
    stems = set(terms(text)) if len(text.split()) <= _BRIEF else None
    return bool(stems and stems <= {stem for passage in evidence for stem in terms(passage.text)})


def window(
    answer: str,
    claims: Sequence[WrittenClaim],
    selections: Sequence[Selection],
    sources: Sources,
    question: Question | None = None,
    before: WrittenClaim | None = None,
    foreign: ForeignSearch | None = None,
) -> Window:
    """``before`` is the claim that precedes these in the answer."""
    text = " ".join(claim.text for claim in claims)
    asked = question.bearing_on(text) if question else ""
    budget = min(max(_LEAST_EVIDENCE, 150 + 3 * size_in_words(text)), _MOST_EVIDENCE)
    budget, related = (
        (min(budget, _MOST_FOREIGN), foreign.related) if foreign else (budget, _related)
    )
    picks = _gather(sources, selections, f"{asked} {text}", budget, related)
    lead = ""
    if before:
        titles = [title for title in claims[0].titles if title != before.text.rstrip(":")]
        lead = ": ".join([*titles[-2:], shortened(before.text, _LEAD)])
    elif not foreign and _is_extract(text, (sources.passages[i] for i in picks)):
        lead = shortened(asked, _LEAD)
    seen = Window(answer, tuple(claims), tuple(sources.passages[i] for i in picks), asked, lead)
    if foreign:
        return replace(seen, language=foreign.language, source_languages=foreign.languages(sources))
    return seen
