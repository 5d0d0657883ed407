"""Fit members and their combiners from scratch. The presets are fitted by this too."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from entails.ensemble import folds as cv
from entails.ensemble.panel import Combiner, Panel
from entails.members.protocol import Member, Targets
from entails.pipeline.judge import Judge
from entails.training.dataset import Dataset, measure_all


class Recipe(NamedTuple):
    members: Sequence[Member]
    combiner: Combiner
    document_combiner: Combiner | None = None


class Fitted(NamedTuple):
    judge: Judge
    accuracy: float
    """Cross-validated."""


def fit(
    recipe: Recipe,
    data: Dataset,
    measurements: cv.Measurements | None = None,
    targets: Targets | None = None,
    own_targets: Mapping[str, Targets] | None = None,
    document_targets: Targets | None = None,
) -> Fitted:
    """Every part learns from ``targets``, but for the members named in ``own_targets`` and, if it
    has its own, the combiner for documents. Combiners learn from out-of-fold answers."""
    measurements = measurements or measure_all(recipe.members, data.cases)
    targets = targets or data.targets()
    members, answers = [], {}
    for member in recipe.members:
        measured, own = measurements[member.name], (own_targets or {}).get(member.name, targets)
        answers[member.name] = cv.member_out_of_fold(member, measured, own, data.folds)
        members.append(member.fit(measured, own))
    panel = Panel.recorded(members, measurements, answers)
    held_out = cv.combiner_out_of_fold(recipe.combiner, panel, targets, data.folds)
    if documents := recipe.document_combiner:
        own = document_targets or targets
        theirs = cv.combiner_out_of_fold(documents, panel, own, data.folds)
        held_out = np.where(data.selected[:, None], theirs, held_out)
        documents = documents.fit(panel, own)
    combiner = recipe.combiner.fit(panel, targets)
    judge = Judge("trained", tuple(members), combiner, documents, two_way=not data.three_way)
    return Fitted(judge, float(data.right(held_out).mean()))
