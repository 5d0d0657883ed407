"""A judge on disk: judge.json and weights.safetensors. Nothing is pickled, and no code is named."""

import dataclasses
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from entails.core.errors import ModelError
from entails.core.labels import Matrix
from entails.encoder.adapters import Adapters
from entails.encoder.checkpoints import Checkpoint
from entails.ensemble.cascade import Cascade
from entails.ensemble.confidence import Prototypes
from entails.ensemble.stack import Stack
from entails.ensemble.vote import Vote
from entails.members.learned import FeatureMember
from entails.members.learners import Learner, Model, Scorer
from entails.members.neural import EncoderMember, HeadMember
from entails.members.probe import ProbeMember
from entails.members.protocol import Member
from entails.members.reader import Calibration, Reader
from entails.pipeline.judge import Judge

FORMAT = 3
MANIFEST, WEIGHTS = "judge.json", "weights.safetensors"

# These names and their fields are the format. Changing one needs a new version and a migration.
# Format 2 is format 3 without a Reader, and format 1 is format 2 without ProbeMember.
_TYPES: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(Judge, Stack, Vote, Cascade, Prototypes, Checkpoint),
        *(FeatureMember, EncoderMember, HeadMember, ProbeMember, Learner, Model, Scorer),
        *(Reader, Adapters, Calibration),
    )
}


def _describe(value: Any, arrays: dict[str, Matrix]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": name}
    if isinstance(value, tuple | list):
        return [_describe(item, arrays) for item in value]
    if type(value) in _TYPES.values():
        fields = [f.name for f in dataclasses.fields(value) if f.metadata.get("saved", True)]
        return {"type": type(value).__name__} | {
            f: _describe(getattr(value, f), arrays) for f in fields
        }
    if isinstance(value, Member):
        return {"own member": value.name}
    return value


def _checksum(description: Any, weights: bytes) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode() + weights).hexdigest()


def serialise(judge: Judge) -> tuple[dict[str, Any], bytes]:
    """The content of the two files."""
    arrays: dict[str, Matrix] = {}
    description = _describe(judge, arrays)
    weights = safetensors.numpy.save(arrays)
    return {
        "format": FORMAT,
        "sha256": _checksum(description, weights),
        "judge": description,
    }, weights


def fingerprint(judge: Judge) -> str:
    """A short hash of all that decides the judge's verdicts, its name aside."""
    manifest, _ = serialise(dataclasses.replace(judge, name=""))
    encoders = [(part.checkpoint.identity(), part.runtime.precision) for part in judge.neural]
    return _checksum([manifest["sha256"], encoders], b"")[:12]


def is_judge(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def require_replaceable(folder: Path) -> None:
    """Raise unless the folder is absent, empty, or holds a judge and nothing else."""
    if not os.path.lexists(folder):
        return
    if folder.is_dir():
        names = {path.name for path in folder.iterdir()} - {".DS_Store"}
        if not names:
            return
        if names == {MANIFEST, WEIGHTS} and b'"sha256"' in (folder / MANIFEST).read_bytes():
            return
    raise ModelError(
        f"{folder} exists and is not a judge's folder, or holds other files too. "
        "It was left as it is; choose another name."
    )


def save(judge: Judge, destination: str | os.PathLike[str]) -> None:
    folder = Path(destination).resolve()
    require_replaceable(folder)
    manifest, weights = serialise(judge)
    files = {MANIFEST: (json.dumps(manifest, indent=1) + "\n").encode(), WEIGHTS: weights}
    draft, old = (folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}") for _ in range(2))
    try:
        draft.mkdir(parents=True)
        for name, content in files.items():
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        if folder.exists():
            folder.rename(old)
        draft.rename(folder)
    except OSError as error:
        raise ModelError(f"The judge could not be saved to {folder}: {error}") from error
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def read(folder: Path, own_members: Sequence[Member] = ()) -> Judge:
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
        return _TYPES[value["type"]](**{k: build(v) for k, v in value.items() if k != "type"})

    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise ModelError(
                f"The judge in {folder} has format {manifest['format']}, which is newer than this "
                f"version of entails reads ({FORMAT}). Upgrade entails."
            )
        weights = (folder / WEIGHTS).read_bytes()
        if _checksum(manifest["judge"], weights) != manifest["sha256"]:
            raise damaged("its checksum is wrong")
        arrays = safetensors.numpy.load(weights)
        judge: Judge = build(manifest["judge"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise damaged(f"{type(error).__name__}: {error}") from error
    return judge
