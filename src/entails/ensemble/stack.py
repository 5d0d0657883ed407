"""Stacking: a learner over the members' answers. It calibrates as it combines."""

from dataclasses import dataclass, field, replace

import numpy as np

from entails.core.labels import Matrix, log_odds
from entails.ensemble.panel import Combiner, Panel
from entails.members.learned import fitted
from entails.members.learners import Learner, Model
from entails.members.protocol import Targets


@dataclass(frozen=True, eq=False)
class Stack:
    members: tuple[str, ...]
    """Whose answers the learner sees."""
    sees: tuple[str, ...] | None = None
    """Whose features it sees. None is the paper's choice: those of the best member."""
    learner: Learner = Learner("maxent")  # noqa: RUF009
    classes: bool = False
    """Whether it sees each member's yes or no beside its probability, as in the paper."""
    prior: Combiner | None = None
    """A fitted combiner whose answer it sees too, and which it leaves as it is."""
    model: Model | None = None
    contradiction_sees: tuple[str, ...] | None = field(default=None, metadata={"saved": False})
    """The only members and features that tell contradiction from neutral. None is all."""

    def _inputs(self, panel: Panel) -> list[tuple[str, Matrix]]:
        """Columns, by the name of the member or the feature that they come from."""
        columns = [("", log_odds(self.prior.combine(panel)))] if self.prior else []
        answers = [(name, panel.answers(name)) for name in self.members]
        columns += [(name, log_odds(answer)) for name, answer in answers]
        columns += [(name, (p[:, :1] >= 0.5).astype(float)) for name, p in answers if self.classes]
        for name in self.sees or ():
            features = panel.features(name).T[..., None]
            columns += zip(panel.members[name].feature_names, features, strict=True)
        return columns

    def combine(self, panel: Panel) -> Matrix:
        features = np.hstack([columns for _, columns in self._inputs(panel)])
        return fitted(self.model, "The stack").probabilities(features)

    def unfitted(self) -> "Stack":
        return replace(self, sees=None, model=None)

    def fit(self, panel: Panel, targets: Targets) -> "Stack":
        sees = panel.best_first(self.members, targets)[:1] if self.sees is None else self.sees
        stack = replace(self, sees=sees)
        inputs, only = stack._inputs(panel), self.contradiction_sees
        features = np.hstack([columns for _, columns in inputs])
        # A constant input gets no weight.
        fewer = None if only is None else np.hstack([x * (name in only) for name, x in inputs])
        return replace(stack, model=self.learner.fit(features, targets, fewer))
