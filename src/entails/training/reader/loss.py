"""How far a reader's log-odds on a batch of lessons are from what is known of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.linalg import block_diag
from torch.nn import functional

from entails.members.reader import ASIDE, CONTRADICTION, DOUBT, SHARPNESS
from entails.training.reader.lessons import CLAIM_SHARE, TOKEN_SHARE, Lesson

Tensor = Any

_TEACHERS_SHARE = 0.5  # Where there is a label too.


def _surprise(odds: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(odds, truth, weights, reduction="sum")


def _pooled(doubts: Tensor) -> Tensor:
    return (SHARPNESS * doubts).logsumexp(-1) / SHARPNESS


def _by_token(lesson: Lesson) -> NDArray[Any]:
    """A row for each token. Each truth comes with its weight."""
    placed, nothing = lesson.placed, np.zeros(len(lesson.claim_of))
    wrong, aside, taught = (
        nothing if known is None else known for known in (lesson.wrong, lesson.aside, lesson.taught)
    )
    labels, teachers = _shares(lesson)
    return np.column_stack(
        [
            *(wrong, placed * labels * (lesson.wrong is not None)),
            *(aside, placed * lesson.weight * (lesson.aside is not None)),
            *(taught, placed * teachers),
        ]
    )


def _shares(lesson: Lesson) -> tuple[float, float]:
    """What its label and its teacher count for."""
    teachers = 0 if lesson.taught is None else _TEACHERS_SHARE if lesson.pair.label else 1
    return lesson.weight * (1 - teachers), lesson.weight * teachers


def loss(odds: Tensor, lessons: Sequence[Lesson]) -> Tensor:
    """``odds`` has a row for each token of each lesson."""

    def tensor(values: Any) -> Tensor:
        return torch.tensor(np.asarray(values, np.float32)).to(odds.device, non_blocking=True)

    belongs = [lesson.belongs for lesson in lessons]
    in_claim = tensor(block_diag(*belongs))
    in_answer = tensor(block_diag(*(np.ones(len(claims)) for claims in belongs)))
    tokens = tensor(np.concatenate([*map(_by_token, lessons)])).T
    wrong, wrong_weights, aside, aside_weights, taught, taught_weights = tokens
    labels, teachers, located, told, contradicted = tensor(
        [
            (
                *_shares(each),
                each.wrong is not None,
                each.contradicted is not None,
                each.contradicted or 0,
            )
            for each in lessons
        ]
    ).T

    total = TOKEN_SHARE * (
        _surprise(odds[:, DOUBT], wrong, wrong_weights)
        + _surprise(odds[:, DOUBT], taught.sigmoid(), taught_weights)
        + _surprise(odds[:, ASIDE], aside, 0.5 * aside_weights)
    )
    doubts = odds[:, DOUBT].masked_fill(in_claim == 0, -1e4)  # By claim and token.
    claims, failing = _pooled(doubts), (in_claim @ wrong > 0).float()
    teachers_claims = _pooled(taught.masked_fill(in_claim == 0, -1e4)).sigmoid()
    by_answer = claims.masked_fill(in_answer == 0, -1e4)
    # Where an answer is known to be wrong, but not in which claim, its most doubted one answers.
    suspects = (1 - located) @ functional.one_hot(by_answer.argmax(1), len(claims)).float()
    against = doubts.detach().softmax(1) @ odds[:, CONTRADICTION]
    kind_weights = 0.3 * (failing + suspects) * ((labels + teachers) * told @ in_answer)
    return total + CLAIM_SHARE * (
        _surprise(claims, failing, labels * located @ in_answer)
        + _surprise(claims, teachers_claims, teachers @ in_answer)
        + _surprise(_pooled(by_answer), torch.ones_like(labels), 2 * labels * (1 - located))
        + _surprise(against, contradicted @ in_answer, kind_weights)
    )
