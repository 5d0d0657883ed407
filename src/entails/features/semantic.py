"""The paper's semantic features, f8 to f17."""

from collections.abc import Callable, Sequence
from math import prod

from entails.language.tagger import Word
from entails.language.wordnet import NOUN, VERB, wordnet

_AUXILIARIES = frozenset({"be", "have", "do", "'s"})

Similarity = Callable[[set[str], set[str], str], tuple[float, float]]
"""From the text's and the hypothesis's words of one part of speech, to Lin and path values."""


def proper_names(words: Sequence[Word]) -> list[tuple[str, ...]]:
    """Adjacent proper nouns make one name. A comma or dash is a token, so it parts them."""
    names: list[tuple[str, ...]] = []
    continues = False
    for word in words:
        is_name = word.tag.startswith("NNP")
        if is_name:
            names.append((*(names.pop() if continues else ()), word.lemma))
        continues = is_name
    return names


def name_match(text: Sequence[Word], hypothesis: Sequence[Word]) -> float:
    """The mean, over the hypothesis's names, of 1 for the same name and 0.5 for a shared part."""
    wanted, offered = proper_names(hypothesis), set(proper_names(text))
    parts = {part for name in offered for part in name}
    scores = [1 if name in offered else 0.5 * (not parts.isdisjoint(name)) for name in wanted]
    return sum(scores) / len(scores) if scores else 0.0


def _by_kind(words: Sequence[Word]) -> dict[str, set[str]]:
    kinds: dict[str, set[str]] = {"NN": set(), "VB": set(), "JJ": set(), "RB": set(), "CD": set()}
    for word in words:
        if word.tag[:2] in kinds and not word.tag.startswith("NNP"):
            kinds[word.tag[:2]].add(word.lemma)
    kinds["VB"] = kinds["VB"] - _AUXILIARIES or kinds["VB"]
    return kinds


def best_matches(offered: set[str], wanted: set[str], pos: str) -> tuple[float, float]:
    """Mean Lin and mean path similarity of each wanted word to its best match."""
    best = [
        (1.0, 1.0) if lemma in offered else wordnet().similarity(lemma, offered, pos)
        for lemma in sorted(wanted)
    ]
    size = len(best) or 1
    return sum(lin for lin, _ in best) / size, sum(path for _, path in best) / size


def semantic(
    text: Sequence[Word],
    hypothesis: Sequence[Word],
    numbers: float,
    similarity: Similarity = best_matches,
) -> tuple[float, ...]:
    """``numbers`` is f7, which f17 takes as the match of that kind of constituent."""
    offered, wanted = _by_kind(text), _by_kind(hypothesis)
    names = name_match(text, hypothesis)
    adverbs, adjectives = (
        len(wanted[kind] & offered[kind]) / (len(wanted[kind]) or 1) for kind in ("RB", "JJ")
    )
    nouns = similarity(offered["NN"], wanted["NN"], NOUN)
    verbs = similarity(offered["VB"], wanted["VB"], VERB)
    matches = {"NN": nouns[0], "VB": verbs[0], "JJ": adjectives, "RB": adverbs, "CD": numbers}
    units = [match for kind, match in matches.items() if wanted[kind]]
    units += [names] if proper_names(hypothesis) else []
    both = (noun * verb for noun, verb in zip(nouns, verbs, strict=True))
    return (names, adverbs, adjectives, *nouns, *verbs, *both, prod(units) if units else 0.0)
