"""Run a built DeBERTa-v3 graph on ONNX Runtime."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import ModelError
from entails.encoder.checkpoints import read_config
from entails.encoder.outputs import Output, outputs_of
from entails.encoder.positions import Positions, as_inputs
from entails.encoder.tokens import PairTokenizer, Tokens

T = TypeVar("T")
R = TypeVar("R")
States = NDArray[np.float32]

_SLOWER_FUSED = ["BiasGeluFusion", "SkipLayerNormFusion"]


def supports(config: dict[str, Any]) -> bool:
    """Whether the checkpoint has the DeBERTa-v3 architecture, which the graph implements."""
    kinds = config.get("pos_att_type") or []
    return bool(
        config.get("model_type") == "deberta-v2"
        and config.get("relative_attention")
        and config.get("share_att_key")
        and config.get("position_buckets", 0) > 0
        and config.get("norm_rel_ebd") == "layer_norm"
        and set(kinds.split("|") if isinstance(kinds, str) else kinds) == {"p2c", "c2p"}
        and config.get("hidden_act") == config.get("pooler_hidden_act", "gelu") == "gelu"
        and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
        and not config.get("position_biased_input", True)
        and not config.get("type_vocab_size")
        and not config.get("conv_kernel_size")
    )


def _runtime() -> Any:
    """ONNX Runtime with no telemetry. From 1.29 it starts that on import, unless told not to."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _damaged(folder: Path, error: Exception) -> ModelError:
    return ModelError(f"{folder} is damaged ({error}). Delete it; it will be rebuilt.")


class Graph:
    """One ONNX file, loaded on first use."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sessions: dict[int, Any] = {}
        self._lock = threading.Lock()

    def _load(self, threads: int) -> Any:
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # It would keep a plan for every input length.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            return onnxruntime.InferenceSession(
                str(self._path),
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=_SLOWER_FUSED,
            )
        except Exception as error:  # The runtime's errors share no other base.
            raise _damaged(self._path.parent, error) from error

    def run(self, inputs: dict[str, NDArray[Any]], threads: int) -> list[States]:
        with self._lock:
            if threads not in self._sessions:
                self._sessions[threads] = self._load(threads)
        return list(self._sessions[threads].run(None, inputs))


def spread(work: Callable[[T, int], R], jobs: Sequence[T], threads: int) -> list[R]:
    """``work(job, its threads)`` for each job. One thread for each has the best throughput; too
    few jobs share all the threads."""
    if threads == 1 or len(jobs) < threads:
        return [work(job, threads) for job in jobs]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(lambda job: work(job, 1), jobs))
    finally:
        pool.shutdown(cancel_futures=True)


class OnnxBackend:
    batch_tokens = 256

    def __init__(self, folder: Path, threads: int) -> None:
        config = read_config(folder)
        self._threads = threads
        self._lower, self._upper = Graph(folder / "lower.onnx"), Graph(folder / "upper.onnx")
        self.positions = Positions.of(config)
        self.tokenizer = PairTokenizer(folder / "tokenizer.json", config["max_position_embeddings"])
        try:
            self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        except (ValueError, EOFError) as error:
            raise _damaged(folder, error) from error

    def _placed(self, batch: Sequence[Tokens]) -> dict[str, NDArray[Any]]:
        return as_inputs(self.positions.in_a_row(len(batch[0].ids)), len(batch))

    def lower_states(
        self, batch: Sequence[Tokens], threads: int, own: Graph | None = None
    ) -> States:
        """By input and token, of equally long inputs. A reader may have its ``own`` layers."""
        tokens = np.asarray(self._embeddings[np.array([each.ids for each in batch])], np.float32)
        [states] = (own or self._lower).run({"tokens": tokens} | self._placed(batch), threads)
        return states.reshape(tokens.shape)

    def run(self, batches: list[list[Tokens]]) -> list[list[Output]]:
        """The inputs of a batch are equally long."""

        def run_batch(batch: list[Tokens], threads: int) -> list[Output]:
            tokens = self.lower_states(batch, threads)
            inputs = {"tokens": tokens} | self._placed(batch)
            logits, pooled, *layers = self._upper.run(inputs, threads)
            return outputs_of(batch, logits, pooled, [x.reshape(tokens.shape) for x in layers])

        return spread(run_batch, batches, self._threads)
