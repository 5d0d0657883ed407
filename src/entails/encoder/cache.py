"""Built graphs on disk. A folder appears whole or not at all, and a damaged one is rebuilt."""

import hashlib
import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.core.errors import ModelError
from entails.encoder.checkpoints import Checkpoint, read_config, weight_files
from entails.encoder.seal import is_intact, seal

RECIPE = 4
"""Raise this whenever the graph changes, so that old builds are not used."""


def cache_root() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("ENTAILS_CACHE") or user_cache_path("entails"))


def built(name: str, build: Callable[[Path], None]) -> Path:
    """The cache's folder of that name. If it is absent or damaged, ``build`` fills a new one."""
    place = cache_root() / name
    if is_intact(place):
        return place
    from filelock import FileLock

    draft = place.with_name(f"{name}.partial")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(place.with_name(f"{name}.lock")):
            if is_intact(place):
                return place
            if place.exists():
                logging.getLogger("entails").warning("%s fails its check; rebuilding it.", place)
            shutil.rmtree(draft, ignore_errors=True)
            try:
                draft.mkdir()
                build(draft)
                seal(draft)
                shutil.rmtree(place, ignore_errors=True)
                draft.rename(place)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"The graph {name} could not be built in {place.parent}: {error}. "
            "Set ENTAILS_CACHE to a folder with room that you can write to."
        ) from error
    return place


def graph_name(checkpoint: Checkpoint, precision: str) -> str:
    key = hashlib.sha256(checkpoint.identity().encode()).hexdigest()[:16]
    return f"{Path(checkpoint.name).name}-{key}-{precision}-r{RECIPE}"


def config_of(checkpoint: Checkpoint, precision: str) -> dict[str, Any]:
    """The checkpoint's config, without asking the hub if its graph is built."""
    place = cache_root() / graph_name(checkpoint, precision)
    return read_config(place if is_intact(place) else checkpoint.folder())


def built_graph(checkpoint: Checkpoint, precision: str) -> Path:
    """The folder of the checkpoint's graph, built first if need be."""
    return built(
        graph_name(checkpoint, precision),
        lambda target: _build(checkpoint, target, int8=precision == "int8"),
    )


@contextmanager
def tensors_of(checkpoint: Checkpoint) -> Iterator[Callable[[str], NDArray[Any]]]:
    """A function from a name to the checkpoint's verified tensor, in the type it was saved in."""
    from safetensors import SafetensorError, safe_open

    source = checkpoint.folder()
    shards = weight_files(source)
    if not shards or not (source / "tokenizer.json").is_file():
        raise ModelError(
            f"{source} needs tokenizer.json, and model.safetensors or shards with their index; "
            "pickled weights are never loaded. Save the model and its tokenizer again with "
            "transformers' save_pretrained."
        )
    if missing := [shard.name for shard in shards if not shard.is_file()]:
        raise ModelError(f"{source} lacks {', '.join(missing)}. Download or save it again.")
    checkpoint.verify(source)
    try:
        with ExitStack() as stack:
            files = [stack.enter_context(safe_open(shard, "np")) for shard in shards]
            holder = {name: file for file in files for name in file.keys()}  # noqa: SIM118
            yield lambda name: holder[name].get_tensor(name)
    except (SafetensorError, KeyError) as error:
        raise ModelError(
            f"The weights in {source} are damaged or are not a classifier's ({error}). "
            "Download or save them again."
        ) from error


def _build(checkpoint: Checkpoint, target: Path, *, int8: bool) -> None:
    from entails.encoder.graph import write_lower, write_upper

    source = checkpoint.folder()
    with tensors_of(checkpoint) as tensor:

        def weights(name: str) -> NDArray[np.float32]:
            return np.asarray(tensor(name), np.float32)

        write_lower(target / "lower.onnx", read_config(source), weights, int8=int8)
        write_upper(target / "upper.onnx", read_config(source), weights, int8=int8)
        table = tensor("deberta.embeddings.word_embeddings.weight")
        half = int8 or table.dtype == np.float16
        np.save(target / "embeddings.npy", np.asarray(table, "f2" if half else "f4"))
    for name in ("config.json", "tokenizer.json"):
        shutil.copyfile(source / name, target / name)
