"""The reader: it takes in question, evidence and answer at once, and doubts single words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Matrix, from_log_odds, sigmoid, softmax
from entails.encoder.adapters import Adapters, rising
from entails.encoder.checkpoints import Checkpoint
from entails.encoder.runner import Encoder, Runtime, shared_encoder
from entails.evidence.windows import Window
from entails.members.page import Page, page

if TYPE_CHECKING:
    from entails.encoder.reading import Layers

DOUBT, CONTRADICTION, ASIDE = range(3)
"""The heads: log-odds that a token is unsupported; if so, contradicted; and asserts nothing."""
SHARPNESS = 2.0
"""A claim's doubt is a soft maximum of its tokens': log-sum-exp at this inverse temperature."""
_BREAKING_OFF = 0.35


def soft_maximum(doubts: Matrix) -> float:
    return float(np.logaddexp.reduce(SHARPNESS * doubts) / SHARPNESS)


@dataclass(frozen=True)
class Calibration:
    """From doubts to probabilities. Each pair is a slope and a bias."""

    claim: tuple[float, float] = (1.0, 0.0)
    answer: tuple[float, float] = (1.0, 0.0)
    length: float = 0.0
    """What an answer's doubt gains with the logarithm of its number of claims."""
    word: float = 0.0
    """The doubt from which a word of a failing claim is marked."""

    def unfinished(self) -> "Calibration":
        """For an answer that breaks off after the claim, which raises the claim's doubt."""
        slope, bias = self.answer
        return replace(self, answer=(slope, bias - slope * _BREAKING_OFF))

    def of_answer(self, doubts: Sequence[float]) -> float:
        """The probability that all these claims are supported."""
        slope, bias = self.answer
        doubt = slope * soft_maximum(np.array(doubts)) + self.length * np.log(len(doubts)) + bias
        return float(sigmoid(-doubt))


class Reading(NamedTuple):
    """The reader's answer on one claim."""

    doubt: float
    probabilities: Matrix
    aside: float
    """The probability that it asserts nothing."""
    token_doubts: Matrix
    token_spans: NDArray[np.int64]
    working: tuple[str, ...]

    @property
    def asserts_nothing(self) -> bool:
        """What is in any doubt stays a claim, so that setting aside never hides a failure."""
        return self.aside >= 0.5 and self.probabilities[0] >= 0.7


@dataclass(frozen=True, eq=False)
class Reader:
    checkpoint: Checkpoint
    adapters: Adapters
    """Of the upper layers."""
    inlet: NDArray[Any]
    """Adds each token's clues to its state, below the upper layers."""
    heads: NDArray[Any]
    """A column for each head, over a token's state, its clues and a constant."""
    calibration: Calibration = Calibration()
    lower: Adapters = field(default_factory=Adapters)
    """Of the last of the lower layers, which every token goes through."""
    runtime: Runtime = field(default_factory=Runtime, metadata={"saved": False})

    @cached_property
    def encoder(self) -> Encoder:
        return shared_encoder(self.checkpoint, self.runtime)

    @property
    def layers(self) -> "Layers":
        from entails.encoder.reading import layers

        return layers(self.encoder, self.lower, self.adapters)

    def features(self, page: Page, lower: NDArray[Any], threads: int) -> NDArray[np.float32]:
        """What the heads see of each rising token, given all the states from the lower layers."""
        up = rising(len(lower), page.tokens.hypothesis_start)
        tokens = lower[up] + page.clues @ self.inlet.astype(np.float32)
        states = self.layers.upper_states(lower[~up], tokens, threads)
        return np.hstack([states, page.clues, np.ones((len(states), 1), np.float32)])

    def readings(self, page: Page, features: NDArray[Any]) -> list[Reading]:
        odds = features.astype(float) @ self.heads
        slope, bias = self.calibration.claim
        found = []
        for number, working in enumerate(page.working):
            own = page.claim_of == number
            # A claim that the tokenizer drops whole cannot be vouched for.
            tokens = odds[own] if own.any() else np.array([[30.0, -30, -30]])
            doubts = tokens[:, DOUBT]
            doubt, against = soft_maximum(doubts), softmax(doubts) @ tokens[:, CONTRADICTION]
            [probabilities] = from_log_odds(np.array([[-slope * doubt - bias, against]]))
            # A few words that assert something make a claim, however much small talk is around.
            aside = float(np.sort(sigmoid(tokens[:, ASIDE]))[: 2 + len(tokens) // 8].mean())
            spans = page.spans[own] if own.any() else np.zeros((1, 2), np.int64)
            found.append(Reading(doubt, probabilities, aside, doubts, spans, working))
        return found

    def read(self, windows: Sequence[Window]) -> list[list[Reading]]:
        """For each window, a reading of each claim."""
        from entails.encoder.onnx_backend import spread

        # Even with nothing to read: a cache that is copied to another machine must have them.
        tokenizer, layers = self.encoder.backend.tokenizer, self.layers

        def read_one(window: Window, threads: int) -> list[Reading]:
            laid = page(window, tokenizer)
            lower = layers.lower_states(laid.tokens, threads)
            return self.readings(laid, self.features(laid, lower, threads))

        return spread(read_one, windows, self.runtime.cores)
