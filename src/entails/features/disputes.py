"""Whether a source that seems to contradict a claim is about the same thing."""

from collections.abc import Sequence
from itertools import groupby

from entails.core.pairs import Case
from entails.features.lexical import NEGATIONS, lemmas
from entails.language.tagger import Word, tag
from entails.language.terms import term, terms, words

_FINITE = {"VBZ", "VBD", "VBP", "MD"}


def _main_verb(tagged: Sequence[Word]) -> int | None:
    """The index of the first finite verb that has something before it."""
    verbs = (i for i, word in enumerate(tagged) if i and word.tag in _FINITE)
    # The tagger often takes a past tense for a participle, and a plural verb for a base form.
    guesses = (
        i
        for i, word in enumerate(tagged[:-1])
        if i and word.tag in ("VBN", "VB") and tagged[i - 1].tag[:2] in ("NN", "PR")
    )
    return next(verbs, None) or next(guesses, None)


def same_matter(case: Case) -> bool:
    """Whether the text has the claim's subject, and differs from the claim in one thing at most.

    Encoders call "the south pump is off" a contradiction of "the north pump is on". It is not.
    """
    offered = set(terms(case.text))
    missing = [(stem := term(word)) and stem not in offered for word in words(case.hypothesis)]
    differences = sum(1 for lacking, _ in groupby(missing, bool) if lacking)
    if differences > 1:
        return False
    claim = tag(case.hypothesis)
    verb = _main_verb(claim)
    subject = terms(case.hypothesis[: claim[verb].start]) if verb else []
    if not offered.issuperset(stem for stem in subject if not stem[0].isdigit()):
        return False
    negated = [not NEGATIONS.isdisjoint(lemmas(side)) for side in (claim, tag(case.text))]
    return differences + (negated[0] != negated[1]) <= 1
