"""Refit the presets' readers into src/entails/data. It needs the torch extra.

Usage: python scripts/fit_readers.py DATA [PRESET...] [--go-on] [--upper] [--rows N] [--teach]

DATA is as docs/results.md describes. Run it again to resume: the fit's progress is kept in the
cache folder, under fits/, which may be deleted. On one core with bf16, `large` takes about 15
minutes for each thousand rows in an epoch, and `base` 5; without bf16, five times as long. So pass
--device cuda, or --upper, with which a row goes through the lower layers only once, in int8.
"""

import argparse
import hashlib
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import reader_data
from corpora import Row
from reader_data import Weighted

import entails
from entails.core.pairs import as_pair
from entails.core.resources import DATA
from entails.encoder.adapters import Adapters
from entails.encoder.cache import cache_root, graph_name
from entails.encoder.checkpoints import BASE, LARGE, MULTILINGUAL, XSMALL, Checkpoint
from entails.encoder.runner import Runtime, shared_encoder
from entails.members.reader import Reader
from entails.training.reader.adapting import Schedule, adapt, token_doubts, untaught
from entails.training.reader.calibrating import calibration, see
from entails.training.reader.lessons import Lesson, LowerStates, lesson, taught_by


class Recipe(NamedTuple):
    checkpoint: Checkpoint
    upper_layers: int
    lower_layers: int
    rate: float
    to_fit: Callable[[Path], Weighted] = reader_data.to_fit
    to_calibrate: Callable[[Path], list[Row]] = reader_data.to_calibrate


_ABROAD = reader_data.to_fit_abroad, reader_data.to_calibrate_abroad
RECIPES = {
    "large": Recipe(LARGE, 5, 9, 4e-4),
    "base": Recipe(BASE, 4, 5, 6e-4),
    "small": Recipe(XSMALL, 4, 5, 1e-3),
    "multilingual": Recipe(MULTILINGUAL, 4, 5, 6e-4, *_ABROAD),
}
_BATCH_TOKENS = {"cpu": 1400, "cuda": 12_000}
_REAL_SHARE = 0.35


def reporter() -> Callable[[int, int], None]:
    last = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last
        if done == total or time.monotonic() - last > 60:
            last = time.monotonic()
            print(f"{time.strftime('%X')} step {done} of {total}", flush=True)

    return report


def lessons(rows: Weighted, checkpoint: Checkpoint) -> list[Lesson]:
    encoder = shared_encoder(checkpoint, Runtime())
    return [each for row, weight in rows if (each := lesson(as_pair(row), encoder, weight))]


def with_teacher(own: Sequence[Lesson], teacher: Reader, theirs: Sequence[Lesson]) -> list[Lesson]:
    """Each lesson whose answer the teacher has a lesson on too gains its doubts."""
    doubts = token_doubts(teacher, theirs, _BATCH_TOKENS[teacher.runtime.device])
    known = {repr(each.pair): (each, found) for each, found in zip(theirs, doubts, strict=True)}
    return [
        taught_by(each, *known[key]) if (key := repr(each.pair)) in known else each for each in own
    ]


def between(start: Reader, end: Reader, share: float) -> Reader:
    """With that share of the start's weights. Partway along a fit often beats both its ends."""

    def mean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return (share * a.astype(float) + (1 - share) * b.astype(float)).astype(b.dtype)

    def adapters(a: Adapters, b: Adapters) -> Adapters:
        return Adapters(tuple(map(mean, a.down, b.down)), tuple(map(mean, a.up, b.up)))

    return replace(
        end,
        adapters=adapters(start.adapters, end.adapters),
        lower=adapters(start.lower, end.lower),
        inlet=mean(start.inlet, end.inlet),
        heads=mean(start.heads, end.heads),
    )


def fit(
    start: Reader,
    schedule: Schedule,
    taught: Sequence[Lesson],
    held_out: Sequence[Lesson],
    keep: float = 0,
    *,
    upper: bool = False,
) -> Reader:
    """With ``upper``, the lower layers are left as they are."""
    inputs = [(page.tokens.ids, each.pair.spans) for each in taught for page in each.pages]
    weights = start.adapters.identity, start.lower.identity
    key = hashlib.sha256(repr((weights, schedule, upper, inputs)).encode()).hexdigest()[:16]
    folder = cache_root() / "fits" / graph_name(start.checkpoint, "int8")
    folder.mkdir(parents=True, exist_ok=True)
    states = states_of(start, folder, taught) if upper else None
    reader = adapt(start, taught, schedule, reporter(), states, folder / f"{key}.pt")
    reader = between(start, reader, keep)
    seen = see(reader, held_out, states_of(reader, folder, held_out))
    doubts = [each.doubts(reader.heads) for each in seen]
    return replace(reader, calibration=calibration(held_out, doubts))


def states_of(reader: Reader, folder: Path, some: Sequence[Lesson]) -> LowerStates:
    states = LowerStates(reader, folder / f"states-{reader.lower.identity}")
    states.compute(some, reporter())
    return states


def sample(rows: Weighted, size: int | None, seed: int) -> Weighted:
    """Rows that weigh less are drawn less often. A share is kept for the whole answers that people
    labelled, as the model-written ones outnumber them by far."""
    chance = random.Random(seed)
    drawn = sorted(rows, key=lambda row: chance.expovariate(row[1] ** 2))
    if size is None:
        return drawn
    real = [each for each in drawn if each[0].get("real")][: round(_REAL_SHARE * size)]
    return real + [each for each in drawn if not each[0].get("real")][: size - len(real)]


def starting(name: str, *, go_on: bool, upper: bool) -> Reader:
    recipe = RECIPES[name]
    fresh = untaught(recipe.checkpoint, recipe.upper_layers, 0 if upper else recipe.lower_layers)
    if not go_on:
        return fresh
    own = entails.load(name).reader
    return own if own.lower.layers else replace(own, lower=fresh.lower)


def refitted(name: str, given: argparse.Namespace) -> Reader:
    recipe, runtime = RECIPES[name], Runtime(given.threads, device=given.device)
    teach = given.teach and name != "large"
    rows = [each for each in recipe.to_fit(given.data) if teach or each[0]["label"]]
    rows = sample(rows, given.rows, given.seed)
    taught = lessons(rows, recipe.checkpoint)
    if teach:
        teacher = replace(entails.load(DATA / "large").reader, runtime=runtime)
        known = {row["hypothesis"] for row, _ in reader_data.to_fit(given.data)}
        english = [each for each in rows if each[0]["hypothesis"] in known]
        taught = with_teacher(taught, teacher, lessons(english, LARGE))
        taught = [each for each in taught if each.pair.label or each.taught is not None]
    held_out = lessons([(row, 1.0) for row in recipe.to_calibrate(given.data)], recipe.checkpoint)
    rate, tokens = given.rate or recipe.rate, _BATCH_TOKENS[runtime.device]
    schedule = Schedule(given.epochs, rate, rate, tokens, seed=given.seed)
    start = replace(starting(name, go_on=given.go_on, upper=given.upper), runtime=runtime)
    return fit(start, schedule, taught, held_out, given.keep, upper=given.upper)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=list(RECIPES))
    parser.add_argument("--go-on", action="store_true", help="start from the preset's own reader")
    parser.add_argument("--upper", action="store_true", help="leave the lower layers as they are")
    parser.add_argument("--teach", action="store_true", help="the others learn from `large` too")
    parser.add_argument("--rows", type=int, help="learn from a sample of so many")
    parser.add_argument("--seed", type=int, default=0, help="of that sample")
    parser.add_argument("--epochs", type=float, default=1)
    parser.add_argument("--rate", type=float, help="of learning, at its peak")
    parser.add_argument("--keep", type=float, default=0, help="the start's share of the weights")
    parser.add_argument("--device", default="cpu", choices=_BATCH_TOKENS)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_intermixed_args()
    for preset in filter(arguments.presets.__contains__, RECIPES):
        fitted = refitted(preset, arguments)
        replace(entails.load(preset), reader=fitted).save(DATA / preset)
        print(f"Fitted {preset}: {fitted.calibration}", flush=True)
