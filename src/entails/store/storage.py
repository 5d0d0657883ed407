"""Open a saved judge of any format so far."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from entails.core.errors import ModelError
from entails.core.resources import DATA
from entails.members.learners import Model, Scorer
from entails.members.protocol import Member
from entails.pipeline.judge import Judge
from entails.pipeline.saving import FORMAT, MANIFEST, PARTS, WEIGHTS, checksum, serialise


def fingerprint(judge: Judge) -> str:
    """A short hash of all that decides the judge's verdicts, its name aside."""
    manifest, _ = serialise(dataclasses.replace(judge, name=""))
    encoders = [(part.checkpoint.identity(), part.runtime.precision) for part in judge.neural]
    multilingual = (DATA / "multilingual" / MANIFEST).read_bytes() if judge.hands_over else b""
    return checksum([manifest["sha256"], encoders], multilingual)[:12]


def is_judge(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def _over_the_whole_vector(model: Model) -> Model:
    """Up to format 3, a head with ``tokens_only`` read the second half of the vector alone."""

    def widened(scorer: Scorer) -> Scorer:
        mean, scale, weights = (
            np.concatenate([np.full_like(half, first), half])
            for half, first in ((scorer.mean, 0), (scorer.scale, 1), (scorer.weights, 0))
        )
        return Scorer(mean, scale, weights, scorer.bias)

    return Model(widened(model.entailment), model.contradiction and widened(model.contradiction))


def read(folder: Path, own_members: Sequence[Member] = ()) -> Judge:
    kinds: dict[str, type] = PARTS | {"Judge": Judge}

    def damaged(reason: object) -> ModelError:
        return ModelError(f"The judge in {folder} is damaged ({reason}). Copy or train it again.")

    def build(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(build, value))
        if not isinstance(value, dict):
            return value
        if "array" in value:
            return arrays[value["array"]]
        if name := value.get("own member"):
            if member := next((m for m in own_members if m.name == name), None):
                return member
            raise ModelError(
                f"The judge in {folder} has a member written in Python, '{name}', and code is "
                "never "
                "saved. Load it with entails.load(folder, members=[that_member])."
            )
        fields = {name: build(item) for name, item in value.items() if name != "type"}
        if fields.pop("tokens_only", False):
            fields["model"] = _over_the_whole_vector(fields["model"])
        return kinds[value["type"]](**fields)

    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"The judge in {folder} has format {manifest['format']}, which is newer than this "
                f"version of entails reads ({FORMAT}). Upgrade entails."
            )
        weights = (folder / WEIGHTS).read_bytes()
        if checksum(manifest["judge"], weights) != manifest["sha256"]:
            raise damaged("its checksum is wrong")
        arrays = safetensors.numpy.load(weights)
        judge: Judge = build(manifest["judge"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(f"{type(error).__name__}: {error}") from error
    return judge
