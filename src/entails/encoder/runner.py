"""Pairs of any length in; logits and states out."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import THREE_WAY, Label, softmax
from entails.encoder.checkpoints import MULTILINGUAL, PINNED, Checkpoint, output_labels
from entails.encoder.outputs import Output

if TYPE_CHECKING:
    from entails.encoder.onnx_backend import OnnxBackend
    from entails.encoder.tokens import PairTokenizer, Tokens


@dataclass(frozen=True)
class Runtime:
    """How encoders run. It changes speed, and scores only by rounding."""

    threads: int | None = None
    precision: str = "int8"
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.precision not in ("int8", "fp32"):
            raise InputError(f"The precision is 'int8' or 'fp32', not '{self.precision}'.")
        if self.threads is not None and self.threads < 1:
            raise InputError(f"The number of threads is 1 or more, not {self.threads}.")

    @property
    def cores(self) -> int:
        """As asked; or all that the CPU affinity and a container's quota allow."""
        if self.threads:
            return self.threads
        from joblib import cpu_count

        return int(cpu_count())


class Backend(Protocol):
    tokenizer: "PairTokenizer"
    batch_tokens: int

    def run(self, batches: "list[list[Tokens]]") -> list[list[Output]]: ...


class Encoder:
    """One checkpoint, loaded on first use. Get one from ``shared_encoder``."""

    def __init__(self, checkpoint: Checkpoint, runtime: Runtime) -> None:
        self.checkpoint = checkpoint
        self.runtime = runtime
        self.adapted: dict[tuple[str, str], Any] = {}
        """The layers of readers over it, by their adapters' identities."""
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_encoder, (self.checkpoint, self.runtime)

    @cached_property
    def _config(self) -> dict[str, Any]:
        from entails.encoder.cache import config_of

        return config_of(self.checkpoint, self.runtime.precision)

    @cached_property
    def labels(self) -> list[Label]:
        return output_labels(self._config, self.checkpoint.name)

    @cached_property
    def multilingual(self) -> bool:
        """A config names no language, but only a model of many has so large a vocabulary."""
        if self.checkpoint in PINNED.values():
            return self.checkpoint == MULTILINGUAL
        return bool(self._config.get("vocab_size", 0) >= 200_000)

    @cached_property
    def graphs(self) -> "OnnxBackend":
        from entails.encoder import cache, onnx_backend

        folder = cache.built_graph(self.checkpoint, self.runtime.precision)
        return onnx_backend.OnnxBackend(folder, self.runtime.cores)

    @cached_property
    def backend(self) -> Backend:
        from entails.encoder import onnx_backend, torch_backend

        runtime = self.runtime
        if runtime.device == "cpu" and onnx_backend.supports(self._config):
            return self.graphs
        return torch_backend.TorchBackend(self.checkpoint.folder(), runtime.device, runtime.cores)

    def outputs(self, inputs: "Sequence[Tokens]") -> "dict[Tokens, Output]":
        """The model's raw output for each input. Only equally long inputs share a batch."""
        batches = []
        ordered = sorted(inputs, key=lambda tokens: -len(tokens.ids))
        for length, group in groupby(ordered, key=lambda tokens: len(tokens.ids)):
            same, size = list(group), max(1, self.backend.batch_tokens // length)
            batches += [same[i : i + size] for i in range(0, len(same), size)]
        results = self.backend.run(batches) if batches else []
        return {
            tokens: row
            for batch, rows in zip(batches, results, strict=True)
            for tokens, row in zip(batch, rows, strict=True)
        }

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Output]:
        """Each pair's output, with three logits in ``THREE_WAY`` order.

        A pair too long for the model is covered with windows. Each part of the hypothesis takes
        the window of the text that is least neutral about it, and the weakest part speaks.
        """
        columns = [THREE_WAY.index(x) if x in THREE_WAY else 1 for x in self.labels]
        with self._lock:
            grids = [self.backend.tokenizer.encode(*pair) for pair in pairs]
            raw = self.outputs([*dict.fromkeys(t for grid in grids for part in grid for t in part)])

        def in_order(tokens: "Tokens") -> Output:
            logits = np.full(3, -30, np.float32)
            logits[columns] = raw[tokens].logits
            return raw[tokens]._replace(logits=logits)

        def least(outputs: list[Output], label: int) -> Output:
            if len(outputs) == 1:
                return outputs[0]
            return min(outputs, key=lambda output: softmax(output.logits.astype(float))[label])

        return [least([least([*map(in_order, part)], 1) for part in grid], 0) for grid in grids]


_SHARED: dict[tuple[str, Runtime], Encoder] = {}


def shared_encoder(checkpoint: Checkpoint, runtime: Runtime) -> Encoder:
    """The process's one copy of a checkpoint."""
    return _SHARED.setdefault((checkpoint.identity(), runtime), Encoder(checkpoint, runtime))
