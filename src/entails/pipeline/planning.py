"""From a pair to what will be judged: its claims, each with its evidence and its citations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from entails.claims.citations import MISSING, UNRESOLVED, CitationMark, Unfound, resolve
from entails.claims.split import Split, WrittenClaim, split_claims
from entails.core.errors import InputError
from entails.core.pairs import Case
from entails.core.verdict import Aside
from entails.documents.document import Document
from entails.documents.inline import shortened
from entails.evidence.across_languages import ForeignSearch
from entails.evidence.index import Sources
from entails.evidence.selection import Picks, Selection, select, text_of
from entails.evidence.windows import Question, Window, runs, window
from entails.features.disputes import same_matter
from entails.language.local_numbers import as_the_text_spells
from entails.language.readable import require_text
from entails.language.terms import terms
from entails.language.writing import beyond_ascii

MOST_CLAIMS = 100_000
_FEW_TERMS = 3  # A claim with no more content words than this needs its context to be found.
_PLAINLY_COVERED = 0.35

SourcesLike = str | Document | Sequence[str | Document] | Sources


def indexed(sources: SourcesLike) -> Sources:
    return sources if isinstance(sources, Sources) else Sources(sources)


class Cited(NamedTuple):
    mark: CitationMark
    source: int | Unfound


@dataclass(frozen=True)
class PlannedClaim:
    """A claim with its evidence."""

    written: WrittenClaim
    selection: Selection
    case: Case
    """What the members judge, if no reader does."""
    by_source: dict[Picks, Case]
    """The claim against each of several sources alone, if they may disagree."""
    cited: tuple[Cited, ...] = ()
    cited_alone: "Run | None" = None
    """The claim against only the sources that it cites, if others may be what supports it."""


@dataclass(frozen=True)
class Run:
    """The least that can be judged apart: a reader's window, or else one claim."""

    sources: Sources
    claims: tuple[PlannedClaim, ...]
    window: Window | None = None
    foreign: bool = False
    """Whether its answer or its sources are not English."""
    with_members: bool = False
    """Whether the members judge its one claim too, beside the reader."""

    @property
    def size(self) -> int:
        """The characters that the members will read."""
        if self.window:
            texts = [p.text for p in self.window.evidence] + [c.text for c in self.window.claims]
            return sum(map(len, texts))
        [claim] = self.claims
        return sum(len(view) + len(claim.case.hypothesis) for view in set(claim.case.views))


@dataclass(frozen=True)
class Plan:
    answer: str
    sources: Sources
    runs: list[Run]
    asides: list[Aside]
    language: str | None = None
    """The answer's, unless it and its sources are all English."""
    unfinished: bool = False
    """Whether the answer breaks off after these claims, as one that is still being written."""

    @property
    def claims(self) -> list[PlannedClaim]:
        return [claim for run in self.runs for claim in run.claims]


@dataclass(frozen=True)
class Planner:
    """One answer against its sources."""

    answer: str
    sources: Sources
    question: str | None = None
    read: bool = False
    """Whether a reader will judge it."""
    citations: bool = True
    foreign: ForeignSearch | None = None
    """Finds the evidence, if the answer or a source is not English."""
    questions: dict[str, Question] = field(default_factory=dict)
    """Planners of one answer share it, so that a long question is indexed once."""

    def __post_init__(self) -> None:
        require_text(self.answer, "The hypothesis")
        if self.question is not None and not isinstance(self.question, str):
            raise InputError(f"The question must be a string, not {type(self.question).__name__}.")

    @property
    def _asked(self) -> Question | None:
        if self.question and self.question not in self.questions:
            self.questions[self.question] = Question(self.question)
        return self.questions.get(self.question or "")

    @property
    def _named(self) -> list[tuple[str, str | None]]:
        return [(document.text, document.file) for document in self.sources.documents]

    def split(self, most_claims: int = MOST_CLAIMS) -> Split:
        claims, _ = split = split_claims(self.answer, self._named)
        if len(claims) > most_claims:
            raise InputError(
                f"The hypothesis has {len(claims):,} claims, past the limit of "
                f"{most_claims:,}. Check it in parts."
            )
        for claim in claims if len(claims) > 1 else ():
            where = f"The claim at character {claim.start} of the hypothesis"
            require_text(self.answer[claim.start : claim.end], where)
        return split

    def _claim(self, written: WrittenClaim, *, alone: bool) -> PlannedClaim:
        statement = written.titled
        brief = max(len(terms(written.text)), beyond_ascii(written.text) // 3) <= _FEW_TERMS
        if (asked := self._asked) and brief and len(written.text.split()) <= 2 * _FEW_TERMS:
            statement = f"{shortened(asked.text, 400)} {statement}"
        sought = written.text if self.read and not brief else statement
        search = self.foreign.select if self.foreign else select
        selection = search(self.sources, sought, narrow=self.read or not alone)
        case = selection.case(self.sources, written.text if self.read else statement)
        if self.foreign and selection.cover and not self.read:
            source = self.sources.passages[selection.cover[0]].source
            theirs = self.foreign.languages(self.sources)[source]
            spelled = as_the_text_spells(statement, self.foreign.language, case.text, theirs)
            case = replace(case, hypothesis=spelled)
        by_source = {
            picks: Case(text_of(self.sources, picks), written.text) for picks in selection.by_source
        }
        return PlannedClaim(
            written,
            selection,
            case,
            by_source if any(map(same_matter, by_source.values())) else {},
        )

    def run(self, claims: Sequence[PlannedClaim], before: WrittenClaim | None = None) -> Run:
        """``before`` is the claim that precedes these in the answer."""
        written, selections = zip(*((c.written, c.selection) for c in claims), strict=True)
        seen = None
        if self.read:
            around = self.sources, self._asked, before, self.foreign
            seen = window(self.answer, written, selections, *around)
        return Run(self.sources, tuple(claims), seen, bool(self.foreign))

    def _citing(
        self, claim: PlannedClaim, cited: tuple[Cited, ...], before: WrittenClaim | None
    ) -> PlannedClaim:
        named, selection = {each.source for each in cited}, claim.selection
        likely = {*selection.cover, *(i for picks in selection.by_source for i in picks)}
        plain = selection.relevance >= _PLAINLY_COVERED and named.issuperset(
            self.sources.passages[i].source for i in likely
        )
        everything = len(named) == len(self.sources.documents)
        if plain or everything or not named.isdisjoint((MISSING, UNRESOLVED)):
            return replace(claim, cited=cited)
        numbers = tuple(sorted(source for source in named if isinstance(source, int)))
        narrowed = replace(self, sources=self.sources.only(numbers))
        alone = replace(narrowed._claim(claim.written, alone=False), by_source={})
        return replace(claim, cited=cited, cited_alone=narrowed.run([alone], before))

    def _cited(self, written: Sequence[WrittenClaim]) -> dict[CitationMark, list[Cited]]:
        marks = [mark for claim in written for mark in claim.citations]
        if not (marks and self.citations):
            return {mark: [Cited(mark, UNRESOLVED)] for mark in marks}
        ordered = all(document.listed for document in self.sources.documents)
        found = resolve(marks, self.answer, self._named, ordered=ordered)
        return {
            mark: [Cited(mark, source) for source in sources]
            for mark, sources in zip(marks, found, strict=True)
        }

    def _runs(self, written: Sequence[WrittenClaim], first: int) -> Iterator[Run]:
        by_mark, befores = self._cited(written), [None, *written]
        wanted = written[first:]
        for run in runs(wanted) if self.read else (range(i, i + 1) for i in range(len(wanted))):
            claims = []
            for at in range(first + run.start, first + run.stop):
                claim = self._claim(written[at], alone=len(written) == 1)
                cited = tuple(each for mark in written[at].citations for each in by_mark[mark])
                claims.append(self._citing(claim, cited, befores[at]) if cited else claim)
            yield self.run(claims, befores[first + run.start])

    def plan(
        self, written: Sequence[WrittenClaim], asides: Sequence[Aside], first: int = 0
    ) -> Plan:
        """Claims before the ``first`` are only context."""
        asides = list(asides)
        if not self.read:  # A title is judged with each claim that stands under it.
            titles = [claim for claim in written[first:] if claim.introduces]
            asides += [
                Aside(self.answer[t.start : t.end], t.start, t.end, "heading") for t in titles
            ]
            first = sum(not claim.introduces for claim in written[:first])
            written = [claim for claim in written if not claim.introduces]
        planned = list(self._runs(written, first))
        cited = (each for run in planned for claim in run.claims for each in claim.cited)
        unchecked = dict.fromkeys((m.start, m.end) for m, source in cited if source is UNRESOLVED)
        for start, end in unchecked:
            asides.append(Aside(self.answer[start:end], start, end, "citation"))
        language = self.foreign.language if self.foreign else None
        return Plan(self.answer, self.sources, planned, asides, language)
