"""A judge on disk: judge.json and weights.safetensors. Nothing is pickled, and no code is named."""

import dataclasses
import hashlib
import json
import os
import shutil
import uuid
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

FORMAT = 4
MANIFEST, WEIGHTS = "judge.json", "weights.safetensors"

# These names and their fields are the format. Changing one needs a new version and a migration.
# Format 3 is format 4 without a Reader's lower adapters, and with a HeadMember's tokens_only.
# Format 2 is that without a Reader, and format 1 is that without ProbeMember.
PARTS: dict[str, type] = {
    kind.__name__: kind
    for kind in (
        *(Stack, Vote, Cascade, Prototypes, Checkpoint),
        *(FeatureMember, EncoderMember, HeadMember, ProbeMember, Learner, Model, Scorer),
        *(Reader, Adapters, Calibration),
    )
}


def _by_field(value: Any, kind: str, arrays: dict[str, Matrix]) -> dict[str, Any]:
    fields = [f.name for f in dataclasses.fields(value) if f.metadata.get("saved", True)]
    return {"type": kind} | {f: _describe(getattr(value, f), arrays) for f in fields}


def _describe(value: Any, arrays: dict[str, Matrix]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
        return {"array": name}
    if isinstance(value, tuple | list):
        return [_describe(item, arrays) for item in value]
    if type(value) in PARTS.values():
        return _by_field(value, type(value).__name__, arrays)
    if isinstance(value, Member):
        return {"own member": value.name}
    return value


def checksum(description: Any, weights: bytes) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode() + weights).hexdigest()


def serialise(judge: Any) -> tuple[dict[str, Any], bytes]:
    """The content of the two files."""
    arrays: dict[str, Matrix] = {}
    description = _by_field(judge, "Judge", arrays)
    weights = safetensors.numpy.save(arrays)
    return {
        "format": FORMAT,
        "sha256": checksum(description, weights),
        "judge": description,
    }, weights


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


def save(judge: Any, destination: str | os.PathLike[str]) -> None:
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
