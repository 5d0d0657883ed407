"""Keep encoder outputs on disk, so that refitting and measuring run each input once."""

import hashlib
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import safetensors.numpy

from entails.encoder.cache import RECIPE, cache_root, graph_name
from entails.encoder.outputs import Output
from entails.encoder.runner import Encoder
from entails.encoder.tokens import Tokens
from entails.members.reader import Reader
from entails.training.reader.lessons import LowerStates

Outputs = dict[Tokens, Output]


def keep_lower_states(reader: Reader) -> None:
    """From now on, the reader looks up what its lower layers make of a window before it asks."""
    name = f"{graph_name(reader.checkpoint, 'int8')}-{reader.lower.identity}"
    states = LowerStates(reader, cache_root() / "states" / name)
    reader.layers.lower_states = states.of  # type: ignore[method-assign]


def keep_outputs(path: Path | None = None) -> None:
    """From now on, every encoder in this process looks its inputs up before it runs them."""
    cache_root().mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path or cache_root() / "outputs.sqlite", timeout=120)
    database.execute("pragma journal_mode=wal")
    database.execute("create table if not exists outputs (key blob primary key, row blob)")
    compute = Encoder.outputs

    def outputs(self: Encoder, inputs: Sequence[Tokens]) -> Outputs:
        model = (self.checkpoint.name, self.runtime.precision, RECIPE)
        keys = {t: hashlib.sha256(repr((model, t.ids)).encode()).digest() for t in inputs}
        found: Outputs = {}
        for tokens, key in keys.items():
            if hit := database.execute("select row from outputs where key=?", (key,)).fetchone():
                found[tokens] = Output(**safetensors.numpy.load(hit[0]))
        missing = [tokens for tokens in keys if tokens not in found]
        for start in range(0, len(missing), 128):
            fresh = compute(self, missing[start : start + 128])
            with database:
                rows = [
                    (keys[tokens], safetensors.numpy.save(o._asdict()))
                    for tokens, o in fresh.items()
                ]
                database.executemany("replace into outputs values (?, ?)", rows)
            found |= fresh
        return found

    Encoder.outputs = outputs  # type: ignore[method-assign]
