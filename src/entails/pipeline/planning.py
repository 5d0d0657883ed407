"""From a pair to the cases that its members will judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from entails.claims.split import split_claims
from entails.core.errors import InputError
from entails.core.pairs import Case
from entails.core.verdict import Aside
from entails.documents.document import Document
from entails.evidence.index import Sources
from entails.evidence.selection import Picks, Selection, select, text_of
from entails.features.lexical import NEGATIONS, lemmas
from entails.language.phrases import main_verb
from entails.language.readable import require_readable
from entails.language.tagger import tag
from entails.language.terms import term, terms, words

MOST_CLAIMS = 100_000

SourcesLike = str | Document | Sequence[str | Document] | Sources


@dataclass(frozen=True)
class PlannedClaim:
    start: int
    end: int
    selection: Selection
    case: Case
    rivals: dict[Picks, Case]
    """The claim against each of several sources alone, to see whether they disagree."""


@dataclass(frozen=True)
class Plan:
    hypothesis: str
    sources: Sources
    claims: list[PlannedClaim]
    asides: list[Aside]

    @property
    def cases(self) -> list[Case]:
        return [case for claim in self.claims for case in (claim.case, *claim.rivals.values())]


def same_matter(case: Case) -> bool:
    """Whether the text has the claim's subject, and differs from the claim in one thing at most.

    Encoders call "the south pump is off" a contradiction of "the north pump is on". It is not.
    """
    offered, claim = set(terms(case.text)), tag(case.hypothesis)
    verb = main_verb(claim)
    subject = terms(case.hypothesis[: claim[verb].start]) if verb else []
    if not offered.issuperset(stem for stem in subject if not stem[0].isdigit()):
        return False
    missing = [(stem := term(word)) and stem not in offered for word in words(case.hypothesis)]
    differences = sum(1 for lacking, _ in groupby(missing, bool) if lacking)
    negated = [not NEGATIONS.isdisjoint(lemmas(side)) for side in (claim, tag(case.text))]
    return differences + (negated[0] != negated[1]) <= 1


def plan(
    hypothesis: str,
    sources: SourcesLike,
    question: str | None = None,
    *,
    most_claims: int = MOST_CLAIMS,
) -> Plan:
    index = sources if isinstance(sources, Sources) else Sources(sources)
    require_readable(hypothesis, "The hypothesis")
    if question is not None and not isinstance(question, str):
        raise InputError(f"The question must be a string, not {type(question).__name__}.")
    assertions, asides = split_claims(hypothesis, question)
    if len(assertions) > most_claims:
        raise InputError(
            f"The hypothesis has {len(assertions):,} claims, past the limit of {most_claims:,}. "
            "Check it in parts."
        )
    claims = []
    for assertion in assertions:
        if len(assertions) > 1:
            where = f"The claim at character {assertion.start} of the hypothesis"
            require_readable(hypothesis[assertion.start : assertion.end], where)
        # Of two readings of a pronoun, take the one that the sources speak to.
        options = {r: select(index, r, narrow=len(assertions) > 1) for r in assertion.readings}
        reading = max(
            options, key=lambda r: options[r].relevance + 0.1 * (r == assertion.readings[0])
        )
        selection = options[reading]
        *narrower, text = (text_of(index, view) for view in selection.views)
        rivals = {picks: Case(text_of(index, picks), reading) for picks in selection.rivals}
        case = Case(text, reading, tuple(narrower))
        claims.append(PlannedClaim(assertion.start, assertion.end, selection, case, rivals))
    return Plan(hypothesis, index, claims, asides)
