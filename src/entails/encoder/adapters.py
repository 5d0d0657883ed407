"""Low-rank adapters over a run of a checkpoint's layers."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

PROJECTIONS = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    *(f"{part}.dense" for part in ("attention.output", "intermediate", "output")),
)


def projection_names(first: int, layers: int) -> list[str]:
    """Of so many layers from the first, in the order of ``Adapters.down``."""
    numbers = range(first, first + layers)
    return [f"deberta.encoder.layer.{n}.{part}" for n in numbers for part in PROJECTIONS]


def rising(length: int, hypothesis_start: int) -> NDArray[np.bool_]:
    """The tokens that go through a reader's upper layers: the hypothesis and the control tokens."""
    places = np.arange(length)
    return np.asarray((places == 0) | (places >= hypothesis_start - 1))


@dataclass(frozen=True, eq=False)
class Adapters:
    """Each projection's weight gains ``down @ up``."""

    down: tuple[NDArray[np.float16], ...] = ()
    up: tuple[NDArray[np.float16], ...] = ()

    @property
    def layers(self) -> int:
        return len(self.down) // len(PROJECTIONS)

    @cached_property
    def identity(self) -> str:
        digest = hashlib.sha256()
        for factor in self.down + self.up:
            digest.update(factor.tobytes())
        return digest.hexdigest()[:16]

    def by_name(self, first: int) -> dict[str, tuple[NDArray[np.float16], NDArray[np.float16]]]:
        """Each projection's two factors, if the first adapted layer is that one."""
        factors = zip(self.down, self.up, strict=True)
        return dict(zip(projection_names(first, self.layers), factors, strict=True))

    def below(self, end: int) -> dict[str, tuple[NDArray[np.float16], NDArray[np.float16]]]:
        """The same, if the adapted layers end just below that one."""
        return self.by_name(end - self.layers)
