"""What the shipped ``classic`` learns from."""

import random
from dataclasses import replace
from pathlib import Path

import corpora

from entails.core.labels import Label
from entails.core.pairs import Pair, as_pair
from entails.language.tagger import tag
from entails.pipeline.judge import Judge
from entails.training import fitting, recipes
from entails.training.dataset import Dataset

# RTE's pairs were picked to be hard, so they hardly show a copy, a plain negation or one swapped
# word. A few such pairs teach those; more cost accuracy on RTE.
NEGATED_SENTENCES = 20
SWAPPED_PAIRS = 40


def constructed(sentences: list[str]) -> list[Pair]:
    """A sentence entails itself, and neither entails nor follows from its negation."""
    pairs: list[Pair] = []
    for sentence in random.Random(0).sample(sentences, len(sentences)):
        verb = next((word for word in tag(sentence) if word.tag.startswith("VB")), None)
        if verb and verb.lemma == "be" and " not " not in sentence:
            negated = f"{sentence[: verb.end]} not{sentence[verb.end :]}"
            pairs += [
                Pair(sentence, sentence, Label.ENTAILMENT, doc=sentence),
                Pair(sentence, negated, Label.NOT_ENTAILMENT, doc=sentence),
                Pair(negated, sentence, Label.NOT_ENTAILMENT, doc=sentence),
            ]
    return pairs[: 3 * NEGATED_SENTENCES]


def two_way(data: Path, name: str, size: int) -> list[Pair]:
    return [
        pair if pair.label is Label.ENTAILMENT else replace(pair, label=Label.NOT_ENTAILMENT)
        for pair in map(as_pair, corpora.sample(data, name, size))
    ]


def rte_dev(data: Path) -> list[Pair]:
    return [as_pair(row) for n in "123" for row in corpora.whole(data, f"rte{n}_dev")]


def plain_pairs(data: Path, rte: list[Pair]) -> list[Pair]:
    swapped = two_way(data, "breaking_nli", SWAPPED_PAIRS)
    return [*constructed([pair.hypothesis for pair in rte]), *swapped]


def fit(data: Path) -> Judge:
    rte = rte_dev(data)
    pairs = rte + plain_pairs(data, rte)
    return fitting.fit(recipes.classic(), Dataset.of(pairs, 10)).judge
