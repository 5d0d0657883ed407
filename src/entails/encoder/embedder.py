"""Sentences of many languages as vectors, which find evidence across languages."""

import shutil
from collections.abc import Sequence
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from entails.encoder.checkpoints import EMBEDDER, read_config
from entails.encoder.runner import Runtime

if TYPE_CHECKING:
    from entails.encoder.onnx_backend import Graph

_LONGEST = 126  # Tokens, as it was trained. A longer text is the mean of its parts.
_BATCH_TOKENS = 256


def _build(target: Path) -> None:
    from entails.encoder.cache import tensors_of
    from entails.encoder.embedding_graph import write_embedder

    source = EMBEDDER.folder()
    with tensors_of(EMBEDDER) as tensor:
        write_embedder(target / "embedder.onnx", read_config(source), tensor)
        words, places, kinds = (
            tensor(f"embeddings.{name}_embeddings.weight")
            for name in ("word", "position", "token_type")
        )
        np.save(target / "words.npy", words.astype(np.float16))
        np.save(target / "places.npy", places + kinds[0])
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


class Embedder:
    """Downloaded and loaded on first use. Get one from ``shared_embedder``."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    @cached_property
    def _parts(self) -> "tuple[Any, NDArray[Any], NDArray[Any], Graph]":
        from tokenizers import Tokenizer

        from entails.encoder.cache import built, graph_name
        from entails.encoder.onnx_backend import Graph

        folder = built(graph_name(EMBEDDER, "int8"), _build)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        words, places = (np.load(folder / f"{x}.npy", mmap_mode="r") for x in ("words", "places"))
        return tokenizer, words, places, Graph(folder / "embedder.onnx")

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text, which does not depend on the others."""
        from entails.encoder.onnx_backend import spread

        tokenizer, words, places, graph = self._parts
        owners: dict[tuple[int, ...], list[int]] = {}
        for number, text in enumerate(texts):
            first, *ids, last = tokenizer.encode(text).ids
            for at in range(0, len(ids) or 1, _LONGEST):
                owners.setdefault((first, *ids[at : at + _LONGEST], last), []).append(number)
        batches = []
        for length, group in groupby(sorted(owners, key=len), len):
            same, size = list(group), _BATCH_TOKENS // length
            batches += [same[at : at + size] for at in range(0, len(same), size)]

        def run(batch: list[tuple[int, ...]], threads: int) -> NDArray[np.float32]:
            tokens = words[np.array(batch)] + places[: len(batch[0])]
            return graph.run({"tokens": np.asarray(tokens, np.float32)}, threads)[0]

        sums = np.zeros((len(texts), words.shape[1]), np.float32)
        for batch, means in zip(batches, spread(run, batches, self._runtime.cores), strict=True):
            for ids, mean in zip(batch, means, strict=True):
                sums[owners[ids]] += len(ids) * mean
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


@cache
def shared_embedder(runtime: Runtime) -> Embedder:
    return Embedder(runtime)
