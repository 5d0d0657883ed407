"""The paper's seventeen features, and its named sets of them."""

from entails.features.lexical import lemmas, number_match, overlap_and_negation
from entails.features.semantic import semantic
from entails.language.readable import require_readable
from entails.language.tagger import tag

MEANINGS = {
    "f1": "consecutive word overlap",
    "f2": "longest common subsequence",
    "f3": "skip-bigrams",
    "f4": "skip-trigrams",
    "f5": "negation in the text",
    "f6": "negation in the hypothesis",
    "f7": "numbers",
    "f8": "proper names",
    "f9": "adverbs",
    "f10": "adjectives",
    "f11": "nouns, by Lin",
    "f12": "nouns, by path",
    "f13": "verbs, by Lin",
    "f14": "verbs, by path",
    "f15": "nouns and verbs, by Lin",
    "f16": "nouns and verbs, by path",
    "f17": "units",
}
NAMES = tuple(MEANINGS)
SETS = {"Lex": NAMES[:7], "Sim": NAMES[7:], "bLex": ("f2", "f4"), "bSim": ("f8", "f11")}


def compute(text: str, hypothesis: str) -> dict[str, float]:
    text_words, hypothesis_words = tag(text), tag(hypothesis)
    numbers = number_match(text, hypothesis)
    values = (
        *overlap_and_negation(lemmas(text_words), lemmas(hypothesis_words)),
        numbers,
        *semantic(text_words, hypothesis_words, numbers),
    )
    return dict(zip(NAMES, values, strict=True))


def pair_features(text: str, hypothesis: str) -> dict[str, float]:
    """``{"f1": ..., "f17": ...}`` for the whole text and the whole hypothesis, each from 0 to 1."""
    return compute(
        require_readable(text, "The text"), require_readable(hypothesis, "The hypothesis")
    )


def shared_unigrams(text: str, hypothesis: str) -> int:
    """The paper's baseline: how many distinct words the two have in common."""
    return len(set(lemmas(tag(text))) & set(lemmas(tag(hypothesis))))
