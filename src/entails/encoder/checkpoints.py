"""Where a checkpoint's files come from, and what its labels mean."""

import hashlib
import json
import logging
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from entails.core.errors import ModelError
from entails.core.labels import THREE_WAY, TWO_WAY, Label, label_named


@dataclass(frozen=True)
class Checkpoint:
    """A Hugging Face sequence classifier: a hub name, or a folder."""

    name: str
    revision: str | None = None
    sha256: str | None = None
    """Of model.safetensors."""

    def folder(self) -> Path:
        """The checkpoint's files, downloaded if there is no whole copy yet."""
        if Path(self.name).is_dir():
            return Path(self.name)
        if Path(self.name).is_absolute():
            raise ModelError(f"The checkpoint folder {self.name} is not there. Put it back.")
        try:
            return self._cached() or self._fetch()
        except ModelError:
            raise
        except Exception as error:  # The hub client raises its HTTP library's errors too.
            raise ModelError(self._advice(error)) from error

    def _cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(self.name, "config.json", revision=self.revision)
        if not isinstance(config, str):
            return None
        folder = Path(config).parent
        weights = weight_files(folder)
        vocabularies = _VOCABULARIES[:1] if self.sha256 else _VOCABULARIES
        has_tokenizer = any(any(folder.glob(pattern)) for pattern in vocabularies)
        return folder if has_tokenizer and weights and all(map(Path.is_file, weights)) else None

    def _fetch(self) -> Path:
        """The weights come last, so a copy that has them is whole."""
        from huggingface_hub import snapshot_download

        logging.getLogger("entails").warning("Fetching %s (once).", self.name)
        fetch = partial(snapshot_download, self.name, ignore_patterns="*/*")
        folder = Path(fetch(revision=self.revision, allow_patterns=_SMALL_FILES))
        names = [file.name for file in weight_files(folder)] or [_WEIGHTS]
        return Path(fetch(revision=folder.name, allow_patterns=names))

    def _advice(self, error: Exception) -> str:
        from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

        log_in = "run 'hf auth login' or set HF_TOKEN"
        if isinstance(error, GatedRepoError):
            return (
                f"'{self.name}' is a gated model. Ask for access on its page on the Hugging Face "
                f"hub; once you have it, {log_in}."
            )
        if isinstance(error, RepositoryNotFoundError):
            return (
                f"'{self.name}' is neither a folder here nor a model that the Hugging Face hub "
                f"shows you. Check the name; if the model is private, {log_in}."
            )
        reason = str(error).strip().partition("\n")[0]
        pin = f" --revision {self.revision}" if self.revision else ""
        otherwise = _FOR_LANGUAGES.get(self, "Or pass --model classic, which needs no download.")
        return (
            f"There is no local copy of '{self.name}', and it could not be downloaded "
            f"({reason}). Check the name and the connection; or run "
            f"'hf download {self.name}{pin}' on another machine and copy its Hugging Face "
            f"cache here. {otherwise}"
        )

    def files(self) -> list[Path]:
        """Those of the folder's files that a backend reads."""
        folder = self.folder()
        small = {file for pattern in _SMALL_FILES for file in folder.glob(pattern)}
        return sorted(filter(Path.is_file, {*small, *weight_files(folder)}))

    def identity(self) -> str:
        """A string that changes when the weights do."""
        if self.sha256:
            return self.sha256
        if self.revision:
            # A folder's revision stands for its content, wherever the folder lies.
            return f"{'' if Path(self.name).is_absolute() else self.name}@{self.revision}"
        files = [(file.resolve(), file.stat()) for file in self.files()]
        return repr([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in files])

    def verify(self, folder: Path) -> None:
        if self.sha256 is None:
            return
        path = folder / _WEIGHTS
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                raise ModelError(
                    f"{path.resolve()} is damaged: its checksum is wrong. "
                    "Delete it, and it will be downloaded again."
                )


_WEIGHTS = "model.safetensors"
_VOCABULARIES = ["tokenizer.json", "*.model", "vocab.txt", "merges.txt"]
_SMALL_FILES = ["*.json", *_VOCABULARIES]

XSMALL = Checkpoint(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
)
BASE = Checkpoint(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
)
LARGE = Checkpoint(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "c03cd208bf920b4fbbb182a0535859a566e8acc3477d2b536bf87b769978524b",
)
MULTILINGUAL = Checkpoint(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
)
PINNED = {checkpoint.name: checkpoint for checkpoint in (XSMALL, BASE, LARGE, MULTILINGUAL)}
EMBEDDER = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
)
"""Not a classifier: it finds evidence across languages."""
_FOR_LANGUAGES = {
    MULTILINGUAL: "Text that is not English needs it.",
    EMBEDDER: "An answer in another language than its sources needs it.",
}


def weight_files(folder: Path) -> list[Path]:
    """The files that transformers would load: the one, or else the shards that the index names."""
    index = folder / f"{_WEIGHTS}.index.json"
    if (folder / _WEIGHTS).is_file():
        return [folder / _WEIGHTS]
    if not index.is_file():
        return []
    try:
        shards = json.loads(index.read_bytes())["weight_map"].values()
        return sorted({folder / Path(name).name for name in shards})
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{index} cannot be read ({error}). Download or save the model again."
        ) from error


def read_config(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise ModelError(f"{folder / 'config.json'} cannot be read: {error}") from error


def output_labels(config: dict[str, Any], name: str) -> list[Label]:
    """The label of each of the model's outputs, as its own config names them."""
    names = [text for _, text in sorted((int(i), t) for i, t in config.get("id2label", {}).items())]
    labels = [label for text in names if (label := label_named(str(text)))]
    if len(labels) == len(names):
        if sorted(labels) in (sorted(THREE_WAY), sorted(TWO_WAY)):
            return labels
        if sorted(labels) == sorted([Label.ENTAILMENT, Label.NEUTRAL]):
            return [x if x is Label.ENTAILMENT else Label.NOT_ENTAILMENT for x in labels]
    raise ModelError(
        f"'{name}' names its outputs {names}, which does not say what they mean. Set id2label in "
        "its config.json to entailment, neutral and contradiction (or entailment and "
        "not_entailment), in the model's own order."
    )
