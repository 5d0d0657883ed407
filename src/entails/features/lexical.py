"""The paper's lexical features, f1 to f7."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from itertools import pairwise
from math import comb

from rapidfuzz.distance import LCSseq

from entails.features.values import Finding, compare_values
from entails.language.tagger import Word

NEGATIONS = frozenset({"no", "not", "cannot"})


def word_runs(text: Sequence[str], hypothesis: Sequence[str]) -> float:
    """The share of the hypothesis that lies in a run of two or more words shared with the text."""
    if len(hypothesis) == 1:
        return float(hypothesis[0] in text)
    bigrams = set(pairwise(text))
    shared = [i for i, pair in enumerate(pairwise(hypothesis)) if pair in bigrams]
    return len({i + step for i in shared for step in (0, 1)}) / len(hypothesis)


def skip_grams(text: Sequence[str], hypothesis: Sequence[str]) -> tuple[float, float]:
    """The shares of the hypothesis's ordered pairs and triples that the text has in order.

    Nothing is enumerated. Take a word b of the hypothesis at some place in the text: the words
    before b that can precede it are those whose first occurrence is earlier, and the words after
    b that can follow it are those whose last occurrence is later. Moving b right only adds to the
    first set and takes from the second, so each triple is counted where its first word joins.
    """
    wanted = set(hypothesis)
    places: dict[str, list[int]] = {}
    for place, word in enumerate(text):
        if word in wanted:
            places.setdefault(word, []).append(place)
    found = [places[word] for word in hypothesis if word in places]
    firsts: list[int] = []
    lasts = sorted(own[-1] for own in found)
    pairs = triples = 0
    for own in found:
        del lasts[bisect_left(lasts, own[-1])]
        counted = 0
        for place in own:
            before = bisect_left(firsts, place)
            triples += (before - counted) * (len(lasts) - bisect_right(lasts, place))
            counted = before
        pairs += counted
        insort(firsts, own[0])

    # A hypothesis too short to have pairs or triples takes the value of the next size down.
    n = len(hypothesis)
    pair_share = pairs / comb(n, 2) if n > 1 else float(len(found))
    return pair_share, triples / comb(n, 3) if n > 2 else pair_share


def number_match(text: str, hypothesis: str) -> float:
    findings = [comparison.finding for comparison in compare_values(text, hypothesis)]
    return findings.count(Finding.SUPPORTED) / len(findings) if findings else 0.0


def lemmas(words: Sequence[Word]) -> list[str]:
    """The words proper, without punctuation."""
    return [word.lemma for word in words if word.lemma[0].isalnum()]


def overlap_and_negation(text: Sequence[str], hypothesis: Sequence[str]) -> tuple[float, ...]:
    """f1 to f6, from lemmas."""
    negations = (float(not NEGATIONS.isdisjoint(side)) for side in (text, hypothesis))
    if not hypothesis:
        return (0.0, 0.0, 0.0, 0.0, *negations)
    ids = {word: number for number, word in enumerate(hypothesis, 1)}
    common = LCSseq.similarity([ids.get(w, 0) for w in text], [ids[w] for w in hypothesis])
    return (
        word_runs(text, hypothesis),
        common / len(hypothesis),
        *skip_grams(text, hypothesis),
        *negations,
    )
