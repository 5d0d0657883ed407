"""How much of a claim its evidence covers: by words, and by meaning."""

import math
from functools import lru_cache

import numpy as np

from entails.core.pairs import Case
from entails.language.matching import Vocabulary, weight
from entails.language.terms import terms, words
from entails.language.vectors import vectors

OVERLAP = (
    "words covered",
    "words covered by the best passage",
    "words covered or paraphrased",
    "weight left uncovered",
    "rarest word uncovered",
    "word pairs covered",
    "word triples covered",
    "claim length",
)
EMBEDDINGS = ("cosine of the two", "mean nearest word", "farthest word")


@lru_cache(512)
def _vocabulary(text: str) -> Vocabulary:
    return Vocabulary(list(dict.fromkeys(terms(text))) or ["?"])


def _run_share(text: list[str], claim: list[str], size: int) -> float:
    size = max(1, min(size, len(claim)))
    offered, wanted = (
        list(zip(*(w[i:] for i in range(size)), strict=False)) for w in (text, claim)
    )
    return len(set(wanted).intersection(offered)) / max(len(set(wanted)), 1)


def _stems(claim: str) -> list[str]:
    return list(dict.fromkeys(terms(claim))) or ["?"]


def overlap(case: Case) -> tuple[float, ...]:
    stems = _stems(case.hypothesis)
    weights = np.array([weight(stem) for stem in stems])
    vocabulary, best = _vocabulary(case.text), set(terms(case.views.best))
    soft = vocabulary.matches(stems).max(1)
    uncovered = weights * (1 - soft)
    text, claim = words(case.text), words(case.hypothesis)
    return (
        float(np.average([stem in vocabulary.rows for stem in stems], weights=weights)),
        float(np.average([stem in best for stem in stems], weights=weights)),
        float(np.average(soft, weights=weights)),
        math.log1p(uncovered.sum()),
        float(uncovered.max()) / 8,
        _run_share(text, claim, 2),
        _run_share(text, claim, 3),
        math.log(min(max(len(claim), 4), 60)),
    )


def embeddings(case: Case) -> tuple[float, ...]:
    stems, vocabulary = _stems(case.hypothesis), _vocabulary(case.text)
    nearest = np.maximum(vocabulary.cosines(stems).max(1), [s in vocabulary.rows for s in stems])
    claim, text = (
        np.array([weight(stem) for stem in side]) @ vectors().of(side)
        for side in (stems, vocabulary.stems)
    )
    cosine = claim @ text / max(float(np.linalg.norm(claim) * np.linalg.norm(text)), 1e-9)
    return float(cosine), float(nearest.mean()), float(nearest.min())
