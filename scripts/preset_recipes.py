"""What the presets' members and stacks are made of, and what they learn from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import corpora
import numpy as np

import entails
from entails.core.errors import LanguageError
from entails.core.labels import Label, Matrix
from entails.core.pairs import View, as_pair
from entails.encoder.checkpoints import BASE, LARGE, MULTILINGUAL, XSMALL, Checkpoint
from entails.ensemble.stack import Stack
from entails.ensemble.vote import Vote
from entails.members.learners import Learner
from entails.members.neural import EncoderMember, HeadMember, mismatches
from entails.members.probe import ProbeMember
from entails.members.protocol import CLASSES, Member, Rows, Targets
from entails.pipeline.judge import Judge
from entails.training.dataset import Dataset, Example, measure_all
from entails.training.fitting import Fitted, Recipe, fit
from entails.training.recipes import member_named

FOLDS = 5
_CLAIM_SETS = corpora.CLAIM_SETS | corpora.OTHER_CLAIM_SETS
_WIDE = (View.WIDE,)


def stack(answers: Sequence[Member], features: Sequence[Member], c: float) -> Stack:
    """Of an encoder it sees the mean over the views, which carries from set to set better than
    each view apart. Three-way labels come from few domains, so contradiction is told from neutral
    by the first member, an encoder, and by word coverage alone."""
    names, sees = (tuple(member.name for member in side) for side in (answers, features))
    few = (names[0], "words covered or paraphrased")
    return Stack(names, sees, Learner("maxent", c=c), contradiction_sees=few)


def _for_pairs(prefix: str, checkpoint: Checkpoint, views: tuple[View, ...]) -> Recipe:
    neural = [
        EncoderMember(f"{prefix}encoder", checkpoint, views=views),
        HeadMember(f"{prefix}head", checkpoint, views=_WIDE, learner=Learner("maxent", c=0.002)),
        ProbeMember(f"{prefix}probe", checkpoint, views=_WIDE),
    ]
    overlap = member_named("overlap")
    return Recipe([*neural, overlap], stack(neural, [overlap], c=1))


def _for_documents_too(checkpoint: Checkpoint) -> Recipe:
    recipe = _for_pairs("", checkpoint, tuple(View))
    encoder, _, probe, overlap = recipe.members
    close = ProbeMember("close probe", checkpoint, views=(View.COVERING,))
    features = [*map(member_named, ("embeddings", "entities", "polarity"))]
    documents = stack([encoder, probe, close], [overlap, *features], c=0.01)
    return Recipe([*recipe.members, close, *features], recipe.combiner, documents)


RECIPES = {
    "small": _for_documents_too(XSMALL),
    "base": _for_documents_too(BASE),
    # Its reader is as good on a lone claim as three views would be, for less.
    "large": _for_pairs("large ", LARGE, _WIDE),
}
EDITED_WEIGHT = {"small": 1.0, "base": 1.0, "large": 0.05}
"""How much the sets of edited sentences count in telling contradiction from neutral. They call far
more pairs contradictions than labellers of news do."""


def multilingual(data: Path) -> Judge:
    """The checkpoint's own answer, calibrated. The other members know only English."""
    member = EncoderMember("encoder", MULTILINGUAL, by_value=False, views=_WIDE)
    pairs = [as_pair(row) for name in corpora.RTE_DEV for row in corpora.whole(data, name)]
    judge = fit(Recipe([member], Vote((member.name,))), Dataset.of(pairs, FOLDS)).judge
    return replace(judge, two_way=False)


class Corpus:
    """The stacks' training pairs, grouped by their sets, and what each claim counts for."""

    def __init__(self, data: Path) -> None:
        names = [*corpora.RTE_DEV, *corpora.PAIR_SETS, *_CLAIM_SETS]
        sets = {name: corpora.sample(data, name) for name in names}
        sets["constructed"] = corpora.constructed(data)
        pairs = [as_pair(row | {"group": name}) for name in sets for row in sets[name]]
        english = [
            Example.of(pairs[at], plan, at + 1)
            for at, (plan, _) in enumerate(entails.load("classic").plans(pairs))
            if not isinstance(plan, LanguageError)
        ]
        self.pairs = [example.pair for example in english]
        self.data = Dataset.of_examples(english, FOLDS)
        self.sets = np.array([pair.group for pair in self.pairs])[self.data.pair_of]
        self.targets = self.data.targets()
        self._measured: dict[str, Matrix] = {}

    def _weights(self, known: Rows) -> Matrix:
        weights = np.where(np.isin(self.sets, corpora.RTE_DEV), 1.0, 0.3)
        for name in _CLAIM_SETS:
            # Each set counts the same, and so does each class. But a whole answer fails on one
            # false alarm among its claims, so there the supported claims count for more.
            shares = (1.2, 0.4) if "ragtruth" in name else (0.75, 0.75)
            total = 380 if name in corpora.CLAIM_SETS else 150
            for entailed, share in zip((True, False), shares, strict=True):
                mask = known & (self.sets == name) & (self.targets.entailed == entailed)
                weights[mask] = total * share / max(mask.sum(), 1)
        return weights * (known & (self.sets != "constructed"))

    def fit(self, recipe: Recipe, edited_weight: float = 1.0, seen: Rows | None = None) -> Fitted:
        """``seen`` masks the pairs to learn from."""
        data, measured = self.data, self._measured
        if new := [member for member in recipe.members if member.name not in measured]:
            measured |= measure_all(new, data.cases)
        known = (self.targets.weights > 0) & (True if seen is None else seen[data.pair_of])
        short, weights = ~data.selected, self._weights(known)
        # Short pairs teach the parts for documents that a claim can share every word with its
        # source and be wrong, but they count for less there.
        for_documents = weights * np.where(np.isin(self.sets, [*_CLAIM_SETS]), 1, 0.25)
        three_way = known * np.where(np.char.startswith(self.sets, "negation"), 0.5, 1.0)
        three_way[self.sets != "constructed"] *= edited_weight

        # A mismatched value settles a case by rule, and a stack must not learn to undo that.
        open_cases = np.ones(len(known), bool)
        for member in recipe.members:
            if member.name.endswith("probe"):
                open_cases &= [not mismatch for mismatch in mismatches(measured[member.name])]

        two_way = np.where(self.targets.entailed, 0, CLASSES.index(Label.NOT_ENTAILMENT))
        own = {
            m.name: Targets(two_way, weights * short if m.name.endswith("head") else for_documents)
            for m in recipe.members
        }
        pairs = Targets(self.targets.classes, weights * open_cases * short, three_way * short)
        documents = Targets(self.targets.classes, for_documents * open_cases, three_way)
        return fit(recipe, data, measured, pairs, own, documents)
