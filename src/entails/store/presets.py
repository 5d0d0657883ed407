"""Find a judge by name: a preset, a trained judge's folder, or a Hugging Face checkpoint."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from entails.core.errors import ModelError
from entails.core.pairs import View
from entails.core.resources import DATA, DEFAULT, PRESETS
from entails.encoder.checkpoints import PINNED, Checkpoint
from entails.encoder.runner import Runtime
from entails.ensemble.vote import Vote
from entails.members.neural import EncoderMember
from entails.members.protocol import Member
from entails.pipeline.judge import Judge
from entails.pipeline.saving import WEIGHTS
from entails.pipeline.scoring import Ensemble
from entails.store import storage


def checkpoint_named(name: str) -> Checkpoint | None:
    path = Path(name)
    if (path / "config.json").is_file():
        return Checkpoint(str(path.resolve()))
    if re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not path.exists():
        # A snapshot's folder is named for its commit, so a judge trained on it stays on it.
        return PINNED.get(name) or Checkpoint(name, Checkpoint(name).folder().name)
    return None


@cache
def _multilingual() -> Ensemble:
    logging.getLogger("entails").warning(
        "Some text is not English, so the 'multilingual' model judges it."
    )
    return storage.read(DATA / "multilingual").ensemble


def _find(name: str, runtime: Runtime, members: Sequence[Member]) -> Judge:
    path = Path(name)
    if name in PRESETS:
        if storage.is_judge(path):
            raise ModelError(
                f"'{name}' is both a preset and a judge's folder here. Write ./{name} for the "
                "folder, or rename the folder."
            )
        return replace(storage.read(DATA / name), hands_over=name in ("small", "base", "large"))
    if storage.is_judge(path) or (path / WEIGHTS).is_file():
        return replace(storage.read(path, members), name=name)
    if checkpoint := checkpoint_named(name):
        views = (View.COVERING, View.WIDE)
        member = EncoderMember("encoder", checkpoint, by_value=False, views=views, runtime=runtime)
        return Judge(name, (member,), Vote((member.name,)), two_way=len(member.encoder.labels) == 2)
    found = "holds neither a judge nor a checkpoint" if path.is_dir() else "is not a model"
    raise ModelError(
        f"'{name}' {found}. Use {', '.join(PRESETS)}, a folder from 'entails train', "
        "or a Hugging Face checkpoint's folder or name (owner/model)."
    )


def load(
    model: str | os.PathLike[str] = DEFAULT,
    *,
    threshold: float | None = None,
    threads: int | None = None,
    precision: str = "int8",
    device: str = "cpu",
    citations: bool = True,
    members: Sequence[Member] = (),
) -> Judge:
    """Load classic, small, base, large, multilingual, a folder, or a hub checkpoint.

    ``threads`` defaults to every core. ``precision`` is "int8" or "fp32". A ``device`` other than
    "cpu" needs the ``torch`` extra. ``citations=False`` leaves citation marks unchecked.
    ``members`` gives back those of a saved judge's members that you wrote in Python.
    """
    runtime = Runtime(threads, precision, device)
    name = model if isinstance(model, str) else str(Path(model).absolute())
    judge = _find(name, runtime, members).running_on(runtime)
    judge = replace(judge, citations=citations, multilingual=_multilingual)
    return judge if threshold is None else replace(judge, threshold=threshold)
