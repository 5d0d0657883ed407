"""What a word alignment shows: which words of a claim are matched, and how the matches lie."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

from entails.core.pairs import Case
from entails.features.events import NEGATING
from entails.features.lexical import lemmas
from entails.language.alignment import Alignment, Side, align
from entails.language.matching import weight
from entails.language.tagger import Word

_KINDS = ("name", "noun", "verb", "modifier")
_COUNTED = ("name", "noun", "number")
MATCHES = (
    "words aligned",
    "weight aligned",
    "subject unaligned",
    "predicate unaligned",
    *(f"{kind}s unaligned" for kind in _KINDS),
    *(f"{kind}s aligned" for kind in _COUNTED),
    "rare words unaligned",
    "prepositions missing",
    "words paraphrased",
    "weakest alignment",
    "text aligned",
    "content words in the text",
    "content words in the claim",
)
STRUCTURE = (
    "neighbours kept close",
    "runs of three kept",
    "mean gap",
    "words skipped",
    "verbs skipped",
    "order reversed",
    "subject after its predicate",
    "subject under a preposition",
    "match negated in the text only",
    "negation in the claim only",
    "one word swapped",
    "copied word for word",
)
_PREPOSITIONS = ("IN", "TO")
_RARE = 5.5
_MOST = 2.0
"""More misses of one kind tell no more."""


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.0


def _subject_size(claim: Side) -> int:
    """How many content words come before the first verb; half of them if there is none."""
    verbs = (at for at, word in enumerate(claim.words) if at and word.tag[:2] in ("VB", "MD"))
    verb = next(verbs, len(claim.words) // 2)
    return sum(token.at < verb for token in claim.tokens)


def _matches(alignment: Alignment) -> tuple[float, ...]:
    text, claim, strengths, places = alignment
    weights = [weight(token.stem) for token in claim.tokens]
    misses = [1 - strength for strength in strengths]
    found: dict[str, float] = dict.fromkeys((*_KINDS, *_COUNTED), 0)
    for token, strength in zip(claim.tokens, strengths, strict=True):
        found[token.kind] += strength
    sizes = Counter(token.kind for token in claim.tokens)
    prepositions = {word.lemma for word in claim.words if word.tag in _PREPOSITIONS}
    subject = _subject_size(claim)
    return (
        _mean(strengths),
        sum(w * s for w, s in zip(weights, strengths, strict=True)) / (sum(weights) or 1),
        _mean(misses[:subject]),
        _mean(misses[subject:]),
        *(min(sizes[kind] - found[kind], _MOST) for kind in _KINDS),
        *(math.log1p(min(found[kind], 8)) for kind in _COUNTED),
        min(sum(miss for miss, w in zip(misses, weights, strict=True) if w >= _RARE), _MOST),
        min(len(prepositions.difference([word.lemma for word in text.words])), _MOST),
        _mean([0.6 <= strength < 1 for strength in strengths]),
        min(strengths, default=0),
        len(set(places.values())) / (len(text.tokens) or 1),
        math.log(min(max(len(text.tokens), 4), 60)),
        math.log(min(max(len(claim.tokens), 2), 30)),
    )


def _one_swapped(alignment: Alignment) -> bool:
    """Whether the claim follows the text but for one word, in whose place the text has another."""
    text, claim, _, places = alignment
    odd = [number for number in range(len(claim.tokens)) if alignment.unsure(number)]
    shifts = {at - number for number, at in places.items() if number not in odd}
    return len(odd) == len(shifts) == 1 and 0 <= odd[0] + shifts.pop() < len(text.tokens)


def _copied(alignment: Alignment) -> bool:
    if min(alignment.strengths, default=0) < 1:
        return False
    text, claim = (" ".join(lemmas(side.words)) for side in (alignment.text, alignment.claim))
    return f" {claim} " in f" {text} "


def _structure(alignment: Alignment) -> tuple[float, ...]:
    text, claim, strengths, places = alignment
    used, size = set(places.values()), len(claim.tokens)
    verbs = [0, *accumulate(t.kind == "verb" and n not in used for n, t in enumerate(text.tokens))]
    gaps, skipped, backward = [], [0], []
    for (first, start), (second, end) in pairwise(places.items()):
        gaps.append(max(abs(end - start) - (second - first), 0))
        skipped.append(abs(verbs[end] - verbs[start]))
        backward.append(end < start)
    runs = [places.get(n + 1) == at + 1 and places.get(n + 2) == at + 2 for n, at in places.items()]

    def before(place: int, reach: int) -> Sequence[Word]:
        at = text.tokens[place].at
        return text.words[max(at - reach, 0) : at]

    subject = _subject_size(claim)
    head = min((at for n, at in places.items() if n < subject), default=None)
    predicate = next((at for n, at in places.items() if n >= subject), None)
    leading = () if head is None else before(head, 2)
    claim_negated = any(word.lemma in NEGATING for word in claim.words)
    match_negated = any(word.lemma in NEGATING for place in used for word in before(place, 3))
    # A claim too short to have neighbours, or runs, takes the value of the next size down.
    close = sum(1 / (1 + gap) for gap in gaps) / (size - 1) if size > 1 else _mean(strengths)
    return (
        close,
        sum(runs) / (size - 2) if size > 2 else close,
        _mean([math.log1p(gap) for gap in gaps]),
        math.log1p(min(max(used) - min(used) + 1 - len(used), 40)) if used else 0,
        math.log1p(min(max(skipped), 8)),
        _mean(backward),
        head is not None and predicate is not None and head > predicate,
        any(word.tag in _PREPOSITIONS and word.lemma != "that" for word in leading),
        match_negated and not claim_negated,
        claim_negated and not any(word.lemma in NEGATING for word in text.words),
        _one_swapped(alignment),
        _copied(alignment),
    )


def aligned(case: Case) -> tuple[float, ...]:
    """``MATCHES``, then ``STRUCTURE``."""
    alignment = align(case.text, case.hypothesis)
    return (*_matches(alignment), *_structure(alignment))
