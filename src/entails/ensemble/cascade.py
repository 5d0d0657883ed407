"""Back-off: ask the next stage only about the cases that the last one is unsure of."""

from dataclasses import dataclass, replace

import numpy as np

from entails.core.labels import Matrix
from entails.ensemble.confidence import entropy
from entails.ensemble.panel import Combiner, Panel
from entails.members.protocol import Targets


@dataclass(frozen=True, eq=False)
class Cascade:
    stages: tuple[Combiner, ...]
    unsure: float = 0.5
    """The entropy, in bits, above which the next stage is asked. 0.5 is a score of 0.11 to 0.89."""

    def combine(self, panel: Panel) -> Matrix:
        result = self.stages[0].combine(panel).copy()
        rows = np.arange(len(panel))
        for stage in self.stages[1:]:
            rows = rows[entropy(result[rows, 0]) > self.unsure]
            if len(rows):
                result[rows] = stage.combine(panel[rows])
        return result

    def unfitted(self) -> "Cascade":
        return replace(self, stages=tuple(stage.unfitted() for stage in self.stages))

    def fit(self, panel: Panel, targets: Targets) -> "Cascade":
        return replace(self, stages=tuple(stage.fit(panel, targets) for stage in self.stages))
