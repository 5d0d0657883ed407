"""Run a built DeBERTa-v3 graph on ONNX Runtime."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import ModelError
from entails.encoder.checkpoints import read_config
from entails.encoder.outputs import Output, late_layers, outputs_of
from entails.encoder.tokens import PairTokenizer, Tokens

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


class OnnxBackend:
    batch_tokens = 256

    def __init__(self, folder: Path, threads: int) -> None:
        config = read_config(folder)
        self._folder = folder
        self._threads = threads
        self._layers = [f"states{layer}" for layer in late_layers(config["num_hidden_layers"])]
        self._sessions: dict[int, Any] = {}
        self._buckets: int = config["position_buckets"]
        window: int = config["max_position_embeddings"]
        self._reach = reach if (reach := config.get("max_relative_positions", 0)) > 0 else window
        self.tokenizer = PairTokenizer(folder / "tokenizer.json", window)
        try:
            self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        except (ValueError, EOFError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> ModelError:
        return ModelError(f"{self._folder} is damaged ({error}). Delete it; it will be rebuilt.")

    def _session(self, threads: int) -> Any:
        if threads not in self._sessions:
            onnxruntime = _runtime()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = threads
            options.enable_mem_pattern = False  # It would keep a plan for every input length.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            try:
                self._sessions[threads] = onnxruntime.InferenceSession(
                    str(self._folder / "model.onnx"),
                    options,
                    ["CPUExecutionProvider"],
                    disabled_optimizers=_SLOWER_FUSED,
                )
            except Exception as error:  # The runtime's errors share no other base.
                raise self._damaged(error) from error
        return self._sessions[threads]

    def _bucket(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        """Near offsets keep their own position; far ones share, on a log scale."""
        near = self._buckets // 2
        distance = np.maximum(np.abs(offsets), near).astype(np.float32)
        scale = np.log(np.float32((self._reach - 1) / near))
        far = np.ceil(np.log(distance / near) / scale * (near - 1)) + near
        bucket = np.where(np.abs(offsets) <= near, offsets, far * np.sign(offsets))
        return np.asarray(np.clip(bucket + self._buckets, 0, 2 * self._buckets - 1), np.int64)

    def run(self, batches: list[list[Tokens]]) -> list[list[Output]]:
        """The inputs of a batch are equally long."""
        # One thread per batch has the best throughput; too few batches share all the threads.
        spread = len(batches) >= self._threads
        session = self._session(1 if spread else self._threads)

        def run_batch(batch: list[Tokens]) -> list[Output]:
            ids = np.array([tokens.ids for tokens in batch])
            offsets = np.arange(1 - ids.shape[1], ids.shape[1] + 1)
            inputs = {
                "embeddings": np.asarray(self._embeddings[ids], np.float32),
                "rising": self._bucket(offsets),
                "falling": self._bucket(-offsets),
            }
            logits, pooled, *layers = session.run(["logits", "pooled", *self._layers], inputs)
            layers = [states.reshape(*ids.shape, -1) for states in layers]
            return outputs_of(batch, logits, pooled, layers)

        if not spread or self._threads == 1:
            return [run_batch(batch) for batch in batches]
        pool = ThreadPoolExecutor(self._threads)
        try:
            return list(pool.map(run_batch, batches))
        finally:
            pool.shutdown(cancel_futures=True)
