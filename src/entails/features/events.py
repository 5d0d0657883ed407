"""Who did what to whom, and whether the text says that it happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from entails.core.pairs import Case
from entails.features.semantic import proper_names
from entails.language.tagger import Word, tag
from entails.language.terms import term, terms
from entails.language.wordnet import VERB, wordnet

ENTITIES = ("names missing", "any name missing", "roles kept", "roles swapped")
POLARITY = ("negated on one side", "implicitly negated", "hedged in the text only", "antonym")

NEGATING = frozenset("not no never neither nor nobody none nothing without cannot".split())
_DENYING = frozenset(
    "fail refuse decline deny forget neglect prevent avoid unable stop cease reject abandon cancel "
    "refrain ban forbid prohibit block hardly falsely".split()
)
_HEDGING = frozenset(
    "hope plan consider intend want aim expect try attempt propose seek promise threaten may might "
    "could would should if whether unless allegedly reportedly possibly perhaps probably likely "
    "suspect accuse allege believe rumor rumour urge ask offer wish".split()
)
_MUTUAL = frozenset("meet marry merge join resemble border equal match partner be have".split())
_AUXILIARIES = ("be", "have", "do")
_REACH = 6


@dataclass(frozen=True)
class _Event:
    verb: str
    agents: frozenset[str]
    patients: frozenset[str]
    negated: bool
    denied: bool
    hedged: bool


def _within_clause(words: Sequence[Word]) -> list[Word]:
    ends = (i for i, word in enumerate(words) if word.tag == "." or word.lemma in ("but", ";"))
    return list(words[: next(ends, len(words))])


def _nouns(words: Sequence[Word]) -> frozenset[str]:
    return frozenset(word.lemma for word in words if word.tag.startswith("NN"))


def _verbs(words: Sequence[Word]) -> list[int]:
    return [i for i, w in enumerate(words) if w.tag[:2] == "VB" and w.lemma not in _AUXILIARIES]


def _event(words: Sequence[Word], i: int) -> _Event:
    before = _within_clause(words[max(0, i - _REACH) : i][::-1])
    after = _within_clause(words[i + 1 : i + 1 + _REACH])
    governing = {w.lemma for w in before if not w.tag.startswith("NNP")}
    passive = words[i].tag in ("VBN", "VBD") and (
        any(w.lemma == "be" for w in before[:2]) or any(w.lemma == "by" for w in after[:1])
    )
    agents, patients = (after, before) if passive else (before, after)
    flags = (not kind.isdisjoint(governing) for kind in (NEGATING, _DENYING, _HEDGING))
    return _Event(words[i].lemma, _nouns(agents), _nouns(patients), *flags)


@lru_cache(1 << 14)
def _meanings(verb: str) -> frozenset[str | int]:
    return frozenset([verb, *wordnet().senses(verb, VERB)[:2]])


@lru_cache(512)
def _matched_events(case: Case) -> list[tuple[_Event, _Event]]:
    """Each event of the claim, with the text's event of the same verb and closest cast."""
    text, claim, matched = tag(case.text), tag(case.hypothesis), []
    offered, stated = _verbs(text), cache(partial(_event, text))
    for at in _verbs(claim):
        own = _meanings(claim[at].lemma)
        if same := [stated(i) for i in offered if own & _meanings(text[i].lemma)]:
            claimed = _event(claim, at)
            cast = claimed.agents | claimed.patients
            matched.append((claimed, max(same, key=lambda e: len(cast & (e.agents | e.patients)))))
    return matched


@lru_cache(512)
def _stems(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def entities(case: Case) -> tuple[float, ...]:
    offered = _stems(case.text)
    names = [terms(" ".join(name)) for name in proper_names(tag(case.hypothesis))]
    missing = [offered.isdisjoint(name) for name in names if name]
    kept = swapped = False
    for claimed, stated in _matched_events(case):
        if claimed.agents & stated.agents and claimed.patients & stated.patients:
            kept = True
        elif claimed.agents & stated.patients and claimed.patients & stated.agents:
            swapped |= claimed.verb not in _MUTUAL
    return sum(missing) / max(len(missing), 1), float(any(missing)), float(kept), float(swapped)


def polarity(case: Case) -> tuple[float, ...]:
    negated = denied = hedged = False
    for claimed, stated in _matched_events(case):
        if (claimed.negated != claimed.denied) != (stated.negated != stated.denied):
            denied |= claimed.denied != stated.denied
            negated |= claimed.denied == stated.denied
        hedged |= stated.hedged and not claimed.hedged
    offered, wanted = _stems(case.text), _stems(case.hypothesis)
    opposites = {term(word) for stem in wanted - offered for word in wordnet().antonyms(stem)}
    return float(negated), float(denied), float(hedged), float(bool(opposites & (offered - wanted)))
