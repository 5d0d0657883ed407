"""A reader's layers: the checkpoint's with adapters merged in, as graphs of their own.

Every token goes through the lower layers. Only the answer's go on through the upper ones.
"""

from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from entails.encoder.adapters import Adapters
from entails.encoder.cache import built, graph_name, tensors_of
from entails.encoder.checkpoints import Checkpoint, read_config
from entails.encoder.onnx_backend import Graph, States
from entails.encoder.outputs import lower_depth
from entails.encoder.positions import as_inputs
from entails.encoder.runner import Encoder
from entails.encoder.tokens import Tokens


class Layers(Protocol):
    def lower_states(self, tokens: Tokens, threads: int) -> NDArray[np.float16]:
        """Of every token. Fitting keeps them on disk, so judging sees the same rounding."""

    def upper_states(self, evidence: NDArray[Any], tokens: NDArray[Any], threads: int) -> States:
        """Of the rising ``tokens``, given theirs and the evidence's from below."""


def _write(
    path: Path, checkpoint: Checkpoint, adapters: Adapters, *, upper: bool, int8: bool
) -> None:
    from entails.encoder.graph import write_adapted, write_lower

    config = read_config(checkpoint.folder())
    middle = lower_depth(config["num_hidden_layers"])
    factors = adapters.by_name(middle) if upper else adapters.below(middle)

    def changes(name: str) -> NDArray[np.float32]:
        if name not in factors:
            return np.zeros((), np.float32)
        return np.asarray(np.matmul(*(factor.astype(np.float32) for factor in factors[name])))

    with tensors_of(checkpoint) as tensor:

        def weights(name: str) -> NDArray[np.float32]:
            return np.asarray(tensor(name), np.float32)

        if upper:
            write_adapted(path, config, weights, changes, adapters.layers, int8=int8)
        else:
            write_lower(path, config, weights, changes, int8=int8)


def _graph(encoder: Encoder, adapters: Adapters, *, upper: bool) -> Graph:
    """Built first if need be."""
    checkpoint, precision = encoder.checkpoint, encoder.runtime.precision
    folder = built(
        f"{graph_name(checkpoint, precision)}-{adapters.identity}",
        lambda target: _write(
            target / "adapted.onnx", checkpoint, adapters, upper=upper, int8=precision == "int8"
        ),
    )
    return Graph(folder / "adapted.onnx")


class _Graphs:
    def __init__(self, encoder: Encoder, lower: Adapters, upper: Adapters) -> None:
        self._backend = encoder.graphs
        self._lower = _graph(encoder, lower, upper=False) if lower.layers else None
        self._upper = _graph(encoder, upper, upper=True)

    def lower_states(self, tokens: Tokens, threads: int) -> NDArray[np.float16]:
        [states] = self._backend.lower_states([tokens], threads, self._lower)
        return np.asarray(states, np.float16)

    def upper_states(self, evidence: NDArray[Any], tokens: NDArray[Any], threads: int) -> States:
        inputs = {
            "tokens": np.asarray(tokens[None], np.float32),
            "evidence": np.asarray(evidence, np.float32),
        }
        placed = as_inputs(self._backend.positions.after_evidence(len(evidence), len(tokens)))
        return self._upper.run(inputs | placed, threads)[0]


def _loaded(encoder: Encoder, lower: Adapters, upper: Adapters) -> Layers:
    if encoder.runtime.device == "cpu":
        return _Graphs(encoder, lower, upper)
    from entails.encoder.network import Network

    return Network(encoder.checkpoint, lower, upper, encoder.runtime.device)


def layers(encoder: Encoder, lower: Adapters, upper: Adapters) -> Layers:
    """The process's one copy, on the encoder's device."""
    if (key := (lower.identity, upper.identity)) not in encoder.adapted:
        encoder.adapted.setdefault(key, _loaded(encoder, lower, upper))
    shared: Layers = encoder.adapted[key]
    return shared
