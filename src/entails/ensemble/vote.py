"""Voting: by majority, or by the surest voter."""

from dataclasses import dataclass, replace

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import Matrix, log_odds, sigmoid, with_score
from entails.ensemble.confidence import Prototypes, entropy
from entails.ensemble.panel import Panel
from entails.members.protocol import Targets

RULES = ("majority", "entropy", "prototype")


@dataclass(frozen=True, eq=False)
class Vote:
    """The winners' mean answer. A vote of one is that member, plain."""

    members: tuple[str, ...]
    """Best first, once fitted. A tied majority goes to the first."""
    rule: str = "majority"
    prototypes: tuple[Prototypes, ...] = ()
    sharpness: float = 1.0
    """A factor on the log-odds: it calibrates without changing who wins."""

    def __post_init__(self) -> None:
        if self.rule not in RULES:
            raise InputError(f"There is no voting rule '{self.rule}'. Use: {', '.join(RULES)}.")

    def combine(self, panel: Panel) -> Matrix:
        answers = np.array([panel.answers(name) for name in self.members])
        says = answers[..., 0] >= 0.5
        if self.rule == "majority":
            share = says.mean(0)
            outcome = np.where(share == 0.5, says[0], share > 0.5)
        else:
            confidence = -entropy(answers[..., 0])
            for i, prototypes in enumerate(self.prototypes):
                confidence[i] = prototypes.confidence(panel.features(self.members[i]), says[i])
            outcome = says[confidence.argmax(0), np.arange(len(panel))]
        winners = (says == outcome)[..., None]
        return self._sharpened((answers * winners).sum(0) / winners.sum(0), self.sharpness)

    @staticmethod
    def _sharpened(probabilities: Matrix, sharpness: float) -> Matrix:
        if sharpness == 1:
            return probabilities
        return with_score(probabilities, sigmoid(log_odds(probabilities)[:, 0] * sharpness))

    def unfitted(self) -> "Vote":
        return Vote(self.members, self.rule)

    def fit(self, panel: Panel, targets: Targets) -> "Vote":
        members = panel.best_first(self.members, targets)
        prototypes = tuple(
            Prototypes.fit(panel.features(name), targets.entailed)
            for name in members
            if self.rule == "prototype"
        )
        raw = Vote(members, self.rule, prototypes).combine(panel)

        def loss(sharpness: float) -> float:
            score = self._sharpened(raw, sharpness)[:, 0]
            return float(
                -targets.weights @ np.log(np.where(targets.entailed, score, 1 - score) + 1e-9)
            )

        return replace(
            self,
            members=members,
            prototypes=prototypes,
            sharpness=min(np.geomspace(0.05, 5, 41).tolist(), key=loss),
        )
