"""Refit the presets' readers into src/entails/data. It needs the torch extra.

Usage: python scripts/fit_readers.py DATA [--threads N] [PRESET...]

DATA is as docs/results.md describes. Run it again to resume: the lower layers' states (4 GB for
large) and the fit's progress are kept in the cache folder, under fits/, which may be deleted.
"""

import argparse
import hashlib
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import language_data
import reader_data
from corpora import Row
from output_cache import fits_folder

import entails
from entails.core.pairs import as_pair
from entails.core.resources import DATA
from entails.encoder.checkpoints import BASE, LARGE, MULTILINGUAL, XSMALL, Checkpoint
from entails.encoder.runner import Runtime
from entails.members.reader import Reader
from entails.training.reader.adapting import Schedule, adapt, untaught
from entails.training.reader.calibrating import calibrated, see
from entails.training.reader.lessons import Lesson, LowerStates, lesson


class Recipe(NamedTuple):
    checkpoint: Checkpoint
    layers: int
    schedule: Schedule
    to_fit: Callable[[Path], list[tuple[Row, float]]] = reader_data.to_fit
    to_calibrate: Callable[[Path], list[Row]] = reader_data.to_calibrate


RECIPES = {
    "small": Recipe(XSMALL, 4, Schedule(2, 1.5e-3, 2e-3)),
    "base": Recipe(BASE, 4, Schedule(2, 1e-3, 1.5e-3)),
    "large": Recipe(LARGE, 5, Schedule(2)),
    "multilingual": Recipe(
        MULTILINGUAL,
        4,
        Schedule(2, 1e-3, 1.5e-3),
        language_data.to_fit,
        language_data.to_calibrate,
    ),
}


def reporter(stage: str) -> Callable[[int, int], None]:
    last = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last
        if done == total or time.monotonic() - last > 60:
            last = time.monotonic()
            print(f"{time.strftime('%X')} {stage}: {done} of {total}", flush=True)

    return report


def fit(data: Path, recipe: Recipe, runtime: Runtime) -> Reader:
    reader = replace(untaught(recipe.checkpoint, recipe.layers), runtime=runtime)

    def lessons(rows: Iterable[tuple[Row, float]]) -> list[Lesson]:
        return [each for row, w in rows if (each := lesson(as_pair(row), reader.encoder, w))]

    taught = lessons(recipe.to_fit(data))
    held_out = lessons((row, 1.0) for row in recipe.to_calibrate(data))
    folder = fits_folder(recipe.checkpoint)
    states = LowerStates(reader.encoder, folder)
    states.compute(taught + held_out, reporter("Lower layers"))
    inputs = [(page.tokens.ids, each.pair.spans) for each in taught for page in each.pages]
    key = hashlib.sha256(repr((recipe[:3], inputs)).encode()).hexdigest()[:16]
    progress = reporter("Adapters")
    reader = adapt(reader, taught, states, recipe.schedule, progress, folder / f"{key}.pt")
    return calibrated(reader, see(reader, held_out, states))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("presets", nargs="*", default=list(RECIPES))
    parser.add_argument("--threads", type=int)
    given = parser.parse_intermixed_args()
    for name in given.presets:
        fitted = fit(given.data, RECIPES[name], Runtime(given.threads))
        replace(entails.load(name), reader=fitted).save(DATA / name)
        print(f"Fitted {name}: {fitted.calibration}", flush=True)
