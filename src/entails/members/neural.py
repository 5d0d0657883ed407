"""Members over an NLI encoder: its own answer, and a head fitted on its pooled vector."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from entails.core.labels import Matrix, from_log_odds, log_odds, softmax
from entails.core.pairs import Case
from entails.encoder.checkpoints import Checkpoint
from entails.encoder.outputs import Output
from entails.encoder.runner import Encoder, Runtime, shared_encoder
from entails.features.values import Finding, restate
from entails.members.learned import fitted
from entails.members.learners import Learner, Model
from entails.members.protocol import Targets

VIEWS = ("best passage", "covering passages", "wide view")
_DOUBT = 0.002
"""The share of entailment that survives when the values do not match."""


@dataclass(frozen=True, eq=False)
class OnEncoder:
    """What the members over an encoder share."""

    name: str
    checkpoint: Checkpoint
    by_value: bool = True
    """Whether quantities are compared by value first; see ``features.values.restate``."""
    views: tuple[int, ...] = (0, 1, 2)
    runtime: Runtime = field(default_factory=Runtime, metadata={"saved": False})

    @cached_property
    def encoder(self) -> Encoder:
        return shared_encoder(self.checkpoint, self.runtime)

    def _read(self, cases: Sequence[Case]) -> tuple[list[list[Output]], Matrix]:
        """The encoder's outputs by case and view; and for each case, the column that entailment
        must move to because a value does not match, or 0."""
        columns = {Finding.TOO_SPECIFIC: 1, Finding.CONFLICTING: len(self.encoder.labels) - 1}
        claims, moves, as_written = [case.hypothesis for case in cases], np.zeros(len(cases)), {}
        for i, case in enumerate(cases if self.by_value else ()):
            claims[i], finding = restate(case.text, case.hypothesis)
            if finding in columns:
                moves[i] = columns[finding]
                as_written[i] = restate(case.text, case.hypothesis, rivals=False)[0]
        asked = [*enumerate(claims), *as_written.items()]
        read = iter(
            self.encoder.read([(cases[i].views[v], c) for i, c in asked for v in self.views])
        )
        outputs = [[next(read) for _ in self.views] for _ in asked]
        for i, own in zip(as_written, outputs[len(cases) :], strict=True):
            # If the claim fails with the text's value, or fares worse, that value was about
            # something else.
            theirs, ours = (log_odds(_probabilities(o))[:, 0].max() for o in (outputs[i], own))
            if theirs < max(0, ours - 1):
                outputs[i], moves[i] = own, 0
        return outputs[: len(cases)], moves


def _probabilities(outputs: Iterable[Output]) -> Matrix:
    return softmax(np.array([output.logits for output in outputs], float))


def overruled(probabilities: Matrix, moves: Matrix) -> Matrix:
    rows = np.flatnonzero(moves)
    probabilities[rows, moves[rows].astype(int)] += probabilities[rows, 0] * (1 - _DOUBT)
    probabilities[rows, 0] *= _DOUBT
    return probabilities


def discounted(targets: Targets, moves: Matrix) -> Targets:
    """Where a value did not match, the encoder read another claim than the labelled one."""
    return replace(targets, weights=targets.weights * np.where(moves > 0, 1e-3, 1))


@dataclass(frozen=True, eq=False)
class EncoderMember(OnEncoder):
    """A checkpoint's own answer. Its features are its two log-odds on each view."""

    @property
    def feature_names(self) -> tuple[str, ...]:
        kinds = ("entailment", "contradiction")
        return tuple(f"{kind} odds, {VIEWS[view]}" for view in self.views for kind in kinds)

    def measure(self, cases: Sequence[Case]) -> Matrix:
        outputs, moves = self._read(cases)
        probabilities = _probabilities(chain.from_iterable(outputs))
        odds = log_odds(overruled(probabilities, moves.repeat(len(self.views))))
        return odds.reshape(len(cases), -1)

    def answer(self, measurements: Matrix) -> Matrix:
        # The best passage alone lacks too much to have a say beside the wider views.
        return from_log_odds(measurements.reshape(len(measurements), -1, 2)[:, -2:].mean(1))

    def fit(self, measurements: Matrix, targets: Targets) -> "EncoderMember":
        return self


@dataclass(frozen=True, eq=False)
class HeadMember(OnEncoder):
    """MaxEnt on the encoder's vector. Beside an ``EncoderMember`` it costs no second run."""

    learner: Learner = Learner("maxent", c=0.01)  # noqa: RUF009
    model: Model | None = None
    tokens_only: bool = False
    """Leave out the first half of the vector, which mostly repeats the encoder's answer."""

    @property
    def feature_names(self) -> tuple[str, ...]:
        return ()

    def measure(self, cases: Sequence[Case]) -> Matrix:
        outputs, moves = self._read(cases)
        vectors = np.array([[output.vector for output in views] for views in outputs]).mean(1)
        return np.column_stack([moves, vectors[:, vectors.shape[1] // 2 * self.tokens_only :]])

    def answer(self, measurements: Matrix) -> Matrix:
        probabilities = fitted(self.model, self.name).probabilities(measurements[:, 1:])
        two_way = not probabilities[:, 2].any()
        return overruled(probabilities, np.minimum(measurements[:, 0], 1 if two_way else 2))

    def fit(self, measurements: Matrix, targets: Targets) -> "HeadMember":
        weighted = discounted(targets, measurements[:, 0])
        return replace(self, model=self.learner.fit(measurements[:, 1:], weighted))
