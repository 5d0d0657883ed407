"""Stacking: a learner over the members' answers. It calibrates as it combines."""

from dataclasses import dataclass, replace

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

    def _inputs(self, panel: Panel) -> Matrix:
        columns = [log_odds(self.prior.combine(panel))] if self.prior else []
        answers = [panel.answers(name) for name in self.members]
        columns += [log_odds(answer) for answer in answers]
        columns += [(answer[:, :1] >= 0.5).astype(float) for answer in answers if self.classes]
        return np.hstack(columns + [panel.features(name) for name in self.sees or ()])

    def combine(self, panel: Panel) -> Matrix:
        return fitted(self.model, "The stack").probabilities(self._inputs(panel))

    def fit(self, panel: Panel, targets: Targets) -> "Stack":
        sees = panel.best_first(self.members, targets)[:1] if self.sees is None else self.sees
        stack = replace(self, sees=sees)
        return replace(stack, model=self.learner.fit(stack._inputs(panel), targets))
