"""Refit the presets' readers into src/entails/data. It needs the torch extra.

Usage: python scripts/fit_readers.py DATA [PRESET...] [--go-on | --every-layer] [--rows N]

DATA is as docs/results.md describes. Run it again to resume: the lower layers' states (for `large`,
half a megabyte a row) and the fit's progress are kept in the cache folder, under fits/, which may
be deleted. On one core, `large` takes about 11 minutes for each thousand rows, and `base` 5.

With --every-layer, pass --device cuda too: it takes days on a CPU. The reader of `large` then
teaches the others, so it is fitted first.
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
    lower_rank: int
    schedule: Schedule
    to_fit: Callable[[Path], Weighted] = reader_data.to_fit
    to_calibrate: Callable[[Path], list[Row]] = reader_data.to_calibrate


_ABROAD = reader_data.to_fit_abroad, reader_data.to_calibrate_abroad
RECIPES = {
    "large": Recipe(LARGE, 5, 8, Schedule(2, 5e-4, 5e-4)),
    "base": Recipe(BASE, 4, 16, Schedule(2, 8e-4, 8e-4)),
    "small": Recipe(XSMALL, 4, 16, Schedule(2, 1.5e-3, 2e-3)),
    "multilingual": Recipe(MULTILINGUAL, 4, 16, Schedule(2, 8e-4, 8e-4), *_ABROAD),
}
_BATCH_TOKENS = 12_000  # Through every layer, on a GPU.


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
    doubts = token_doubts(teacher, theirs, _BATCH_TOKENS)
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
) -> Reader:
    """The lower layers are fitted only if the reader has adapters there."""
    taught = [each for each in taught if each.pair.label or each.taught is not None]
    inputs = [(page.tokens.ids, each.pair.spans) for each in taught for page in each.pages]
    weights = start.adapters.identity, start.lower.identity
    key = hashlib.sha256(repr((weights, schedule, inputs)).encode()).hexdigest()[:16]
    folder = cache_root() / "fits" / graph_name(start.checkpoint, "int8")
    folder.mkdir(parents=True, exist_ok=True)
    states = None if start.lower.layers else LowerStates(start, folder)
    if states:
        states.compute([*taught, *held_out], reporter())
    reader = adapt(start, taught, schedule, reporter(), states, folder / f"{key}.pt")
    reader = between(start, reader, keep)
    if states:
        doubts = [each.doubts(reader.heads) for each in see(reader, held_out, states)]
    else:
        doubts = token_doubts(reader, held_out, _BATCH_TOKENS)
    return replace(reader, calibration=calibration(held_out, doubts))


def refitted(name: str, given: argparse.Namespace) -> Reader:
    recipe, runtime = RECIPES[name], Runtime(given.threads, device=given.device)
    rows, schedule = recipe.to_fit(given.data), recipe.schedule
    rows = random.Random(0).sample(rows, min(given.rows or len(rows), len(rows)))
    taught, start = lessons(rows, recipe.checkpoint), entails.load(name).reader
    if not given.go_on:
        rank = recipe.lower_rank if given.every_layer else 0
        start = untaught(recipe.checkpoint, recipe.upper_layers, rank)
    if start.lower.layers:
        schedule = replace(schedule, batch_tokens=_BATCH_TOKENS)
        if name != "large":
            teacher = replace(entails.load(DATA / "large").reader, runtime=runtime)
            taught = with_teacher(taught, teacher, lessons(reader_data.to_fit(given.data), LARGE))
    held_out = lessons([(row, 1.0) for row in recipe.to_calibrate(given.data)], recipe.checkpoint)
    return fit(replace(start, runtime=runtime), schedule, taught, held_out, given.keep)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=list(RECIPES))
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--go-on", action="store_true", help="start from the preset's own reader")
    how.add_argument("--every-layer", action="store_true", help="adapt the lower layers too")
    parser.add_argument("--rows", type=int, help="learn from a sample of so many")
    parser.add_argument("--keep", type=float, default=0, help="the start's share of the weights")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_intermixed_args()
    for preset in filter(arguments.presets.__contains__, RECIPES):
        fitted = refitted(preset, arguments)
        replace(entails.load(preset), reader=fitted).save(DATA / preset)
        print(f"Fitted {preset}: {fitted.calibration}", flush=True)
