"""Low-rank adapters over a checkpoint's upper layers, merged into a graph of their own."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from entails.encoder.checkpoints import Checkpoint, read_config
from entails.encoder.outputs import lower_depth
from entails.encoder.positions import as_inputs
from entails.encoder.runner import Encoder

if TYPE_CHECKING:
    from entails.encoder.onnx_backend import Graph, States

PROJECTIONS = (
    *(f"attention.self.{part}_proj" for part in ("query", "key", "value")),
    *(f"{part}.dense" for part in ("attention.output", "intermediate", "output")),
)


def projection_names(depth: int, layers: int) -> list[str]:
    """Those that are adapted, in the order of ``Adapters.down``."""
    numbers = range(lower_depth(depth), lower_depth(depth) + layers)
    return [f"deberta.encoder.layer.{n}.{part}" for n in numbers for part in PROJECTIONS]


def rising(length: int, hypothesis_start: int) -> NDArray[np.bool_]:
    """The tokens that go through the adapted layers: the hypothesis and the control tokens."""
    places = np.arange(length)
    return np.asarray((places == 0) | (places >= hypothesis_start - 1))


@dataclass(frozen=True, eq=False)
class Adapters:
    """Each projection's weight gains ``down @ up``."""

    down: tuple[NDArray[np.float16], ...]
    up: tuple[NDArray[np.float16], ...]

    @property
    def layers(self) -> int:
        return len(self.down) // len(PROJECTIONS)

    @cached_property
    def identity(self) -> str:
        return hashlib.sha256(b"".join(a.tobytes() for a in self.down + self.up)).hexdigest()[:16]

    def _build(self, checkpoint: Checkpoint, target: Path, *, int8: bool) -> None:
        from entails.encoder.cache import tensors_of
        from entails.encoder.graph import write_adapted

        config = read_config(checkpoint.folder())
        names = projection_names(config["num_hidden_layers"], self.layers)
        factors = dict(zip(names, zip(self.down, self.up, strict=True), strict=True))
        with tensors_of(checkpoint) as tensor:
            write_adapted(
                target / "adapted.onnx",
                config,
                lambda name: np.asarray(tensor(name), np.float32),
                lambda name: np.matmul(*factors[name], dtype=np.float32),
                self.layers,
                int8=int8,
            )

    def graph(self, encoder: Encoder) -> "Graph":
        """The process's one copy, built first if need be."""
        from entails.encoder.cache import built, graph_name
        from entails.encoder.onnx_backend import Graph

        if self.identity not in encoder.adapted:
            checkpoint, precision = encoder.checkpoint, encoder.runtime.precision
            folder = built(
                f"{graph_name(checkpoint, precision)}-{self.identity}",
                lambda target: self._build(checkpoint, target, int8=precision == "int8"),
            )
            encoder.adapted.setdefault(self.identity, Graph(folder / "adapted.onnx"))
        return encoder.adapted[self.identity]

    def run(
        self, encoder: Encoder, evidence: NDArray[Any], tokens: NDArray[Any], threads: int
    ) -> "States":
        """The states of the rising ``tokens``, given theirs and the evidence's from below."""
        buckets = encoder.graphs.positions.after_evidence(len(evidence), len(tokens))
        inputs = {
            "tokens": np.asarray(tokens[None], np.float32),
            "evidence": np.asarray(evidence, np.float32),
        }
        return self.graph(encoder).run(inputs | as_inputs(buckets), threads)[0]
