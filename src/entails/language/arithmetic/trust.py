"""A small network that weighs derivations: how much likelier each is for a true quantity than for
a wrong one. scripts/fit_arithmetic.py fits it, by running these same functions on torch's tensors.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.core.resources import DATA
from entails.language.arithmetic.derivation import ROLES, Derivation
from entails.language.arithmetic.measures import SLOTS
from entails.language.arithmetic.mentions import Mention, stems
from entails.language.arithmetic.operands import Operands

Array = Any
FILE = DATA / "arithmetic.npz"
OPERAND_WORDS, TARGET_WORDS, HIDDEN = 6, 48, -1e4
RAREST = -6.0
"""The log-probability of a form, however seldom it was seen: an exact match still tells."""


class Setting(NamedTuple):
    """By target; and for the last three, by operand too."""

    context: Array
    forms: Array
    """The log-probability of each."""
    states: Array
    relevance: Array
    """The log-probability that the operand plays each role."""


def words_of_operand(mention: Mention) -> list[str]:
    return [f"o{word}" for word in mention.beside[:OPERAND_WORDS]]


def words_of_target(mention: Mention, operands: Operands) -> list[str]:
    words = [*mention.beside, *(f"1{word}" for word in mention.beside[:2])]
    words += sorted(mention.around - stems(mention.text))[:20]
    return [*words, *(f"?{word}" for word in sorted(operands.asked))][:TARGET_WORDS]


def _log_softmax(scores: NDArray[np.float32], axis: int) -> NDArray[np.float32]:
    scores = scores - scores.max(axis, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis, keepdims=True)))


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Array]
    words: Mapping[str, int]
    forms: Mapping[str, int]
    """Like the words, they count from 1, as 0 stands for any other."""
    log_softmax: Callable[[Array, int], Array] = _log_softmax

    def numbers(self, lists: Iterable[Sequence[str]], length: int) -> NDArray[np.intp]:
        known = self.words.get
        return np.array(
            [[known(w, 0) for w in each] + [0] * (length - len(each)) for each in lists]
        )

    def setting(
        self, targets: Array, target_words: Array, operands: Array, words: Array, hidden: Array
    ) -> Setting:
        """``hidden`` is added to the operands' scores, to hide the target and any padding."""
        w = self.weights
        said = w["words"][target_words].sum(-2)
        context = (targets @ w["target"] + said @ w["said"] + w["context_bias"]).clip(0)
        beside = w["words"][words].sum(-2) @ w["beside"]
        states = (operands @ w["operand"] + beside + (context @ w["context"])[:, None]).clip(0)
        relevance = self.log_softmax(states @ w["roles"] + operands @ w["direct"] + hidden, 1)
        forms = self.log_softmax(context @ w["prior"] + w["prior_bias"], 1)
        return Setting(context, forms, states, relevance)

    def coded(self, found: Sequence[Derivation]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each one's form, and the role in each slot: -1 where it is empty."""
        roles = [[*map(ROLES.find, how.roles.ljust(SLOTS))] for how in found]
        return np.array([self.forms.get(how.form, 0) for how in found]), np.array(roles)

    def odds(
        self, setting: Setting, of: Array, forms: Array, roles: Array, used: Array, measures: Array
    ) -> tuple[Array, Array]:
        """For each derivation: its log-probability whatever the target's value, and its log-odds.
        ``of`` has the number of its target."""
        w, target = self.weights, of[:, None]
        relevance = setting.relevance[target, used, roles] * (roles >= 0)
        states = setting.states[target, used].reshape(len(of), -1)
        prior = setting.forms[of, forms].clip(RAREST) + relevance.sum(1)
        inner = states @ w["states"] + measures @ w["measures"] + relevance @ w["relevance"]
        inner = (inner + (setting.context @ w["scene"])[of] + w["forms"][forms]).clip(0)
        return prior, prior + measures @ w["linear"] + inner @ w["out"]

    def unexplained(self, setting: Setting) -> Array:
        """For each target, its log-odds if no derivation is found."""
        return setting.context @ self.weights["unexplained"] - 2


@cache
def network() -> Network:
    with np.load(FILE) as archive:
        weights = dict(archive)
    words, forms = (
        {name: at for at, name in enumerate(weights.pop(part).tolist(), 1)}
        for part in ("known_words", "known_forms")
    )
    return Network({name: each.astype(np.float32) for name, each in weights.items()}, words, forms)
