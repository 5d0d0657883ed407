"""Adapt a reader to a user's answers, and keep the result only if it stands two tests."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from entails.core.errors import InputError, MissingExtraError
from entails.core.labels import Label
from entails.core.pairs import Pair
from entails.ensemble.folds import Folds, draw_folds, splits
from entails.members.reader import Reader
from entails.pipeline.judge import Judge
from entails.training.dataset import Example, Progress
from entails.training.outcome import Outcome
from entails.training.reader.calibrating import Seen, claim_doubts, see
from entails.training.reader.heads import HeadFitter
from entails.training.reader.lessons import Flags, Lesson, LowerStates, lesson

_MISMATCHED = 60
_UNRELATED = "The tide tables for the estuary are printed each spring. Herons nest on its far bank."


def _mismatched(pairs: Sequence[Pair], seed: int) -> list[Pair]:
    """Answers with the sources of another row, which cannot support them."""
    order = [pairs[i] for i in np.random.default_rng(seed).permutation(len(pairs))]
    found = []
    for at, pair in enumerate(order[:_MISMATCHED], 1):
        others = (o for o in order[at:] if o.text != pair.text and (not o.doc or o.doc != pair.doc))
        text = next((other.text for other in others), _UNRELATED)
        found.append(Pair(text, pair.hypothesis, Label.NEUTRAL, question=pair.question))
    return found


def _passes(reader: Reader, seen: Sequence[Seen], threshold: float) -> Flags:
    doubts = (claim_doubts(each.lesson, each.doubts(reader.heads)) for each in seen)
    return np.array([*map(reader.calibration.of_answer, doubts)]) >= threshold


def _with_adapters(
    reader: Reader, lessons: Sequence[Lesson], states: LowerStates, seed: int, progress: Progress
) -> Reader:
    from entails.training.reader.adapting import Schedule, adapt

    return adapt(reader, lessons, Schedule(3, 4e-4, 4e-4, seed=seed), progress, states)


def require_torch() -> None:
    try:
        import torch  # noqa: F401
    except ImportError as error:
        raise MissingExtraError("Fitting adapters", "torch") from error


def adapt_reader(
    start: Judge,
    examples: Sequence[Example],
    *,
    adapters: bool,
    folds: int,
    seed: int,
    progress: Progress,
) -> Outcome:
    """Heads are cross-validated. Adapters are slow to fit, so a quarter of the rows test them."""
    reader, threshold = start.reader, start.threshold
    assert reader
    pairs = [example.pair for example in examples]
    lessons = [found for e in examples if (found := lesson(e.pair, reader.encoder, 1, e.windows))]
    wrongly = [
        found for pair in _mismatched(pairs, seed) if (found := lesson(pair, reader.encoder))
    ]
    gold = np.array([each.entailed for each in lessons], bool)
    if gold.all() or not gold.any():
        raise InputError("Training needs answers with claims that are supported, and that are not.")
    groups = [each.pair.doc or str(each.pair.text) for each in lessons]
    dealt: Folds = draw_folds(gold, groups, min(4, folds) if adapters else folds, seed)

    with TemporaryDirectory(prefix="entails-") as folder:
        states = LowerStates(reader, Path(folder))
        states.compute(lessons + wrongly, progress)
        seen, strays = see(reader, lessons, states), see(reader, wrongly, states)
        was, let_through = _passes(reader, seen, threshold), _passes(reader, strays, threshold)
        if adapters:
            tested = dealt == 0
            taught, held_out = ([lessons[i] for i in np.flatnonzero(m)] for m in (~tested, tested))
            fitted = _with_adapters(reader, taught, states, seed, progress)
            gold, was = gold[tested], was[tested]
            now = _passes(fitted, see(fitted, held_out, states), threshold)
            strays = see(fitted, wrongly, states)
        else:
            fitter, now = HeadFitter(reader, seen), was.copy()
            for rows, tested in splits(dealt):
                kept = [seen[i] for i in np.flatnonzero(tested)]
                now[tested] = _passes(fitter.fit(rows), kept, threshold)
            fitted = fitter.fit(dealt >= 0)
    careless = _passes(fitted, strays, threshold).sum() > let_through.sum()
    return Outcome(replace(start, reader=fitted), was == gold, now == gold, bool(careless))
