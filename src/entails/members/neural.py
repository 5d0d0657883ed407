"""Members over an NLI encoder: its own answer, and a head fitted on its pooled vector."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import Label, Matrix, from_log_odds, log_odds
from entails.core.pairs import View
from entails.encoder.checkpoints import Checkpoint
from entails.encoder.runner import Encoder, Runtime, shared_encoder
from entails.members.encoding import Encoding, discounted, encode, overruled, probabilities_of
from entails.members.learned import fitted
from entails.members.learners import Learner, Model
from entails.members.protocol import Batch, Member, Targets

_VIEW_NAMES = {
    View.BEST: "best passage",
    View.COVERING: "covering passages",
    View.WIDE: "wide view",
}


@dataclass(frozen=True, eq=False)
class OnEncoder:
    """What the members over an encoder share."""

    name: str
    checkpoint: Checkpoint
    by_value: bool = True
    """Whether quantities are compared by value first."""
    views: tuple[View, ...] = tuple(View)
    runtime: Runtime = field(default_factory=Runtime, metadata={"saved": False})

    @cached_property
    def encoder(self) -> Encoder:
        return shared_encoder(self.checkpoint, self.runtime)

    def encode(self, cases: Batch) -> list[Encoding]:
        return encode(cases, self.encoder, self.views, self.by_value)


@dataclass(frozen=True, eq=False)
class EncoderMember(OnEncoder):
    """A checkpoint's own answer. Its features are its two log-odds on each view."""

    @property
    def feature_names(self) -> tuple[str, ...]:
        kinds = ("entailment", "contradiction")
        return tuple(f"{kind} odds, {_VIEW_NAMES[view]}" for view in self.views for kind in kinds)

    def measure(self, cases: Batch) -> Matrix:
        encodings = self.encode(cases)
        probabilities = probabilities_of(output for each in encodings for output in each.outputs)
        mismatches = (each.mismatch for each in encodings for _ in self.views)
        return log_odds(overruled(probabilities, mismatches)).reshape(len(cases), -1)

    def answer(self, measurements: Matrix) -> Matrix:
        # The best passage alone lacks too much to have a say beside the wider views.
        return from_log_odds(measurements.reshape(len(measurements), -1, 2)[:, -2:].mean(1))

    def fit(self, measurements: Matrix, targets: Targets) -> "EncoderMember":
        return self

    def by_view(self, features: Matrix) -> dict[View, Matrix]:
        """One case's probabilities on each view, narrowest first."""
        return dict(zip(map(View, self.views), from_log_odds(features.reshape(-1, 2)), strict=True))


def encoder_members(members: Iterable[Member]) -> list[EncoderMember]:
    return [member for member in members if isinstance(member, EncoderMember)]


@dataclass(frozen=True, eq=False)
class States:
    """A case as a head or a probe measures it. It is the one cell of the case's row."""

    values: NDArray[Any]
    mismatch: Label | None


def mismatches(measurements: NDArray[Any]) -> list[Label | None]:
    """Of each row of ``States``."""
    return [states.mismatch for states in measurements[:, 0]]


@dataclass(frozen=True, eq=False)
class HeadMember(OnEncoder):
    """MaxEnt on the encoder's vector. Beside an ``EncoderMember`` it costs no second run."""

    learner: Learner = Learner("maxent", c=0.01)  # noqa: RUF009
    model: Model | None = None

    @property
    def feature_names(self) -> tuple[str, ...]:
        return ()

    def measure(self, cases: Batch) -> NDArray[Any]:
        return np.array(
            [
                [States(np.mean([output.vector for output in outputs], 0), mismatch)]
                for outputs, mismatch in self.encode(cases)
            ]
        )

    @staticmethod
    def _vectors(measurements: NDArray[Any]) -> Matrix:
        return np.array([states.values for states in measurements[:, 0]], float)

    def answer(self, measurements: NDArray[Any]) -> Matrix:
        probabilities = fitted(self.model, self.name).probabilities(self._vectors(measurements))
        return overruled(probabilities, mismatches(measurements))

    def fit(self, measurements: NDArray[Any], targets: Targets) -> "HeadMember":
        weighted = discounted(targets, mismatches(measurements))
        return replace(self, model=self.learner.fit(self._vectors(measurements), weighted))
