"""Backward feature selection by cross-validation."""

from collections.abc import Sequence
from typing import NamedTuple

from entails.core.labels import Matrix
from entails.ensemble.folds import Folds, member_out_of_fold
from entails.members.learned import FeatureMember
from entails.members.learners import Learner
from entails.members.protocol import Targets


class Step(NamedTuple):
    features: tuple[str, ...]
    accuracy: float


def backward_selection(
    features: Matrix, names: Sequence[str], targets: Targets, folds: Folds, learner: Learner
) -> list[Step]:
    """From all the features down to one, each time dropping the one that is least missed."""

    def tried(kept: Sequence[str]) -> Step:
        member = FeatureMember("trial", tuple(kept), learner)
        columns = features[:, [names.index(name) for name in kept]]
        return Step(
            tuple(kept), targets.accuracy(member_out_of_fold(member, columns, targets, folds))
        )

    steps = [tried(names)]
    while len(kept := steps[-1].features) > 1:
        options = (tried([name for name in kept if name != dropped]) for dropped in kept)
        steps.append(max(options, key=lambda step: step.accuracy))
    return steps
