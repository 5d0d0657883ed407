"""A new member needs this one file and no change elsewhere."""

from dataclasses import dataclass, replace

import numpy as np
from conftest import made_up_rows

import entails


@dataclass(frozen=True)
class NewWords:
    """Learns how many words that the evidence lacks an entailed claim may have."""

    name = "new words"
    feature_names = ("new words",)
    allowed: float = -1

    def measure(self, cases):
        lacking = (set(c.hypothesis.rstrip(".").split()) - set(c.text.split()) for c in cases)
        return np.array([[len(words)] for words in lacking], float)

    def answer(self, measurements):
        return np.where(measurements <= self.allowed, [0.9, 0.1, 0], [0.1, 0.9, 0])

    def fit(self, measurements, targets):
        return replace(self, allowed=measurements[targets.entailed].max())


def test_a_member_of_one_file_is_fitted_stacked_and_explained():
    assert isinstance(NewWords(), entails.Member)
    judge = entails.train(made_up_rows(40), "classic", members=[NewWords()], folds=3).judge
    assert entails.evaluate(judge, made_up_rows(20, seed=1)).models[0].accuracy == 1
    [claim] = judge.judge(
        "The pilot sold a boat today.", "The miner sold a boat.", explain=True
    ).claims
    assert (claim.entailed, claim.members[0].features) == (False, {"new words": 1})
