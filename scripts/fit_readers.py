"""Refit the presets' readers into src/entails/data. It needs the torch extra.

Usage: python scripts/fit_readers.py DATA [--device cuda] [--threads N] [PRESET...]

DATA is as docs/results.md describes. Every layer is adapted, which takes minutes on a GPU and days
on two cores. Run it again to resume: progress is kept in the cache folder, under fits/. The reader
of `large` teaches the others, so it comes first.
"""

import argparse
import hashlib
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import reader_data
from corpora import Row
from reader_data import Weighted

import entails
from entails.core.pairs import as_pair
from entails.core.resources import DATA
from entails.encoder.cache import cache_root
from entails.encoder.checkpoints import BASE, LARGE, MULTILINGUAL, XSMALL, Checkpoint
from entails.encoder.runner import Runtime, shared_encoder
from entails.members.reader import Reader
from entails.training.reader.adapting import Schedule, adapt, token_doubts, untaught
from entails.training.reader.calibrating import calibration
from entails.training.reader.lessons import Lesson, lesson, taught_by


class Recipe(NamedTuple):
    checkpoint: Checkpoint
    upper_layers: int
    lower_rank: int
    schedule: Schedule
    to_fit: Callable[[Path], Weighted] = reader_data.to_fit
    to_calibrate: Callable[[Path], list[Row]] = reader_data.to_calibrate


_ABROAD = reader_data.to_fit_abroad, reader_data.to_calibrate_abroad
RECIPES = {
    "large": Recipe(LARGE, 5, 8, Schedule(2, 4e-4, 1e-3, 10_000)),
    "base": Recipe(BASE, 4, 16, Schedule(2, 8e-4, 1.5e-3, 12_000)),
    "small": Recipe(XSMALL, 4, 16, Schedule(2, 1.5e-3, 2e-3, 16_000)),
    "multilingual": Recipe(MULTILINGUAL, 4, 16, Schedule(2, 8e-4, 1.5e-3, 12_000), *_ABROAD),
}
_READING_TOKENS = 30_000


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
    doubts = token_doubts(teacher, theirs, _READING_TOKENS)
    known = {repr(each.pair): (each, found) for each, found in zip(theirs, doubts, strict=True)}
    return [
        taught_by(each, *known[key]) if (key := repr(each.pair)) in known else each for each in own
    ]


def fit(
    recipe: Recipe, taught: Sequence[Lesson], held_out: Sequence[Lesson], runtime: Runtime
) -> Reader:
    taught = [each for each in taught if each.pair.label or each.taught is not None]
    inputs = [(page.tokens.ids, each.pair.spans) for each in taught for page in each.pages]
    key = hashlib.sha256(repr((recipe[:4], inputs)).encode()).hexdigest()[:16]
    (folder := cache_root() / "fits").mkdir(parents=True, exist_ok=True)
    reader = replace(untaught(*recipe[:3]), runtime=runtime)
    reader = adapt(reader, taught, recipe.schedule, reporter(), resume=folder / f"{key}.pt")
    doubts = token_doubts(reader, held_out, _READING_TOKENS)
    return replace(reader, calibration=calibration(held_out, doubts))


def main(data: Path, presets: Sequence[str], runtime: Runtime) -> None:
    english = lessons(reader_data.to_fit(data), LARGE)  # The English presets share a tokenizer.
    for name in filter(presets.__contains__, RECIPES):
        recipe, taught = RECIPES[name], english
        if recipe.checkpoint == MULTILINGUAL:
            taught = lessons(recipe.to_fit(data), MULTILINGUAL)
        if name != "large":
            teacher = replace(entails.load(DATA / "large").reader, runtime=runtime)
            taught = with_teacher(taught, teacher, english)
        held_out = lessons([(row, 1.0) for row in recipe.to_calibrate(data)], recipe.checkpoint)
        fitted = fit(recipe, taught, held_out, runtime)
        replace(entails.load(name), reader=fitted).save(DATA / name)
        print(f"Fitted {name}: {fitted.calibration}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=list(RECIPES))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int)
    given = parser.parse_intermixed_args()
    main(given.data, given.presets, Runtime(given.threads, device=given.device))
