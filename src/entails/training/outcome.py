"""What adapting one part of a judge came to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.pipeline.judge import Judge


class Outcome(NamedTuple):
    judge: Judge
    was: NDArray[np.bool_]
    now: NDArray[np.bool_]
    """Whether each held-out row was judged rightly, before and after."""
    careless: bool = False
    """Whether it now passes more answers that were given the wrong sources."""

    @property
    def better(self) -> bool:
        """A gain within one standard error is as likely to be luck."""
        gain = self.now.sum() - self.was.sum()
        return bool(gain > np.sqrt((self.now != self.was).sum())) and not self.careless
