"""Built graphs on disk. A folder appears whole or not at all."""

import hashlib
import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import ModelError
from entails.encoder.checkpoints import Checkpoint, read_config

RECIPE = 2
"""Raise this whenever the graph changes, so that old builds are not used."""

_PARTS = ("config.json", "tokenizer.json", "embeddings.npy", "model.onnx", "weights.bin")


def cache_root() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ENTAILS_CACHE") or user_cache_path("entails"))


def _place(checkpoint: Checkpoint, precision: str) -> Path:
    key = hashlib.sha256(checkpoint.identity().encode()).hexdigest()[:16]
    return cache_root() / f"{Path(checkpoint.name).name}-{key}-{precision}-r{RECIPE}"


def _whole(place: Path) -> bool:
    return all((place / part).is_file() for part in _PARTS)


def config_of(checkpoint: Checkpoint, precision: str) -> dict[str, Any]:
    """The checkpoint's config, without asking the hub if its graph is built."""
    place = _place(checkpoint, precision)
    return read_config(place if _whole(place) else checkpoint.folder())


def built_graph(checkpoint: Checkpoint, precision: str) -> Path:
    """The folder of the checkpoint's graph, built first if need be."""
    place = _place(checkpoint, precision)
    if _whole(place):
        return place
    from filelock import FileLock

    source = checkpoint.folder()
    draft = place.with_name(f"{place.name}.partial")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(place.with_name(f"{place.name}.lock")):
            if not _whole(place):
                checkpoint.verify(source)
                for leftover in (draft, place):
                    shutil.rmtree(leftover, ignore_errors=True)
                draft.mkdir()
                _build(source, draft, int8=precision == "int8")
                draft.rename(place)
    except OSError as error:
        raise ModelError(
            f"The graph of '{checkpoint.name}' could not be built in {place.parent}: {error}. "
            "Set ENTAILS_CACHE to a folder with room that you can write to."
        ) from error
    return place


def _build(source: Path, target: Path, *, int8: bool) -> None:
    from safetensors import SafetensorError, safe_open

    from entails.encoder.graph import write_graph

    shards = sorted(source.glob("model*.safetensors"))
    if not shards or not (source / "tokenizer.json").is_file():
        raise ModelError(
            f"{source} needs model.safetensors and tokenizer.json; pickled weights are never "
            "loaded. Save the model and its tokenizer again with transformers' save_pretrained."
        )
    try:
        with ExitStack() as stack:
            files = [stack.enter_context(safe_open(shard, "np")) for shard in shards]
            holder = {name: file for file in files for name in file.keys()}  # noqa: SIM118

            def weights(name: str) -> NDArray[np.float32]:
                return np.asarray(holder[name].get_tensor(name), np.float32)

            write_graph(target / "model.onnx", read_config(source), weights, int8=int8)
            name = "deberta.embeddings.word_embeddings.weight"
            table = holder[name].get_tensor(name)
            half = int8 or table.dtype == np.float16
            np.save(target / "embeddings.npy", np.asarray(table, "f2" if half else "f4"))
    except (SafetensorError, KeyError) as error:
        raise ModelError(
            f"The weights in {source} are damaged or are not a classifier's ({error}). "
            "Download or save them again."
        ) from error
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
    for part in _PARTS:
        with (target / part).open("r+b") as file:
            os.fsync(file.fileno())
