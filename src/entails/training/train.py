"""Fit a judge on labelled pairs: a recipe from scratch, or a neural judge adapted."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from entails.core.errors import InputError, LanguageError
from entails.core.labels import Label, Matrix
from entails.core.pairs import Pair, PairLike, as_pair
from entails.core.resources import DEFAULT
from entails.encoder.runner import Runtime
from entails.ensemble import folds as cv
from entails.ensemble.panel import Combiner, Panel
from entails.ensemble.stack import Stack
from entails.features import catalogue
from entails.members.neural import EncoderMember, HeadMember, OnEncoder
from entails.members.protocol import Member, Targets
from entails.pipeline.judge import Judge
from entails.store.presets import load
from entails.training import recipes
from entails.training.dataset import (
    Dataset,
    Progress,
    measure_all,
    measure_in_batches,
    plans,
    require_enough,
)
from entails.training.outcome import Outcome
from entails.training.reader.trial import adapt_reader, require_torch


@dataclass(frozen=True)
class Training:
    """The judge, and how it did. Accuracies are three-way if the labels are."""

    judge: Judge
    pairs: int
    accuracy: float
    """Cross-validated, of what was fitted."""
    starting_accuracy: float | None = None
    """Of the neural judge that was adapted, on the same pairs."""
    adapted: bool = True
    """False if adapting gained nothing, so that ``judge`` is the starting judge."""
    careless: bool = False
    """Whether an adapted reader was turned down for passing answers with the wrong sources."""

    @property
    def gain(self) -> float | None:
        return None if self.starting_accuracy is None else self.accuracy - self.starting_accuracy

    def save(self, folder: str | os.PathLike[str]) -> None:
        self.judge.save(folder)


def train(
    pairs: Iterable[PairLike],
    model: str | os.PathLike[str] | Judge = DEFAULT,
    *,
    members: Sequence[str | Member] | None = None,
    combiner: str | None = None,
    folds: int = 10,
    seed: int = 0,
    adapters: bool = False,
    progress: Progress | None = None,
) -> Training:
    """Refit ``model``'s recipe on labelled pairs, each a ``Pair`` or ``(text, hypothesis, label)``.

    A judge with an encoder is adapted; any other is fitted anew. ``members`` (names or objects)
    and ``combiner`` (stack, vote or cascade) replace the recipe's own. ``adapters`` refits a
    reader's upper layers too, and needs torch.
    """
    start = model if isinstance(model, Judge) else load(model)
    if adapters and (members or combiner or not start.reader):
        raise InputError("Only a reader has adapters: use small, base or large, with no members.")
    if adapters:
        require_torch()
    labelled = [pair for pair in map(as_pair, pairs) if pair.label is not None]
    encoders = [member for member in start.members if isinstance(member, EncoderMember)]
    chosen = [
        recipes.member_named(m) if isinstance(m, str) else m for m in members or start.members
    ]
    if len({member.name for member in chosen}) < len(chosen):
        raise InputError("Two members have the same name. Give each its own.")
    runtime = encoders[0].runtime if encoders else Runtime()
    chosen = [replace(m, runtime=runtime) if isinstance(m, OnEncoder) else m for m in chosen]
    if members or combiner:
        recipe = recipes.combiner_named(combiner or "stack", chosen)
    else:
        recipe = start.combiner
        if isinstance(recipe, Stack):
            recipe = replace(recipe, sees=None)

    if encoders and not (members or combiner):
        labelled = _own_rows(start, labelled)
        plain, answers = _by_route(start, labelled, folds)
        steps: list[Callable[[Judge], Outcome]] = []
        if plain:
            data = Dataset.of(plain, folds, seed, start.members)
            steps.append(partial(_adapt, encoder=encoders[-1], data=data, progress=progress))
        if answers:
            told = progress or (lambda done, total: None)
            options = {"adapters": adapters, "folds": folds, "seed": seed, "progress": told}
            steps.append(partial(adapt_reader, pairs=answers, **options))  # type: ignore[arg-type]
        return _adapted(start, steps, labelled)
    result = fit_anew(chosen, recipe, Dataset.of(labelled, folds, seed, chosen), progress)
    return replace(result, judge=replace(result.judge, threshold=start.threshold))


def _own_rows(start: Judge, pairs: list[Pair]) -> list[Pair]:
    """Those that the judge reads itself. It cannot learn from what it hands over."""
    if not start.hands_over:
        return pairs
    tried = replace(start, hands_over=False, reader=None).plans(pairs)
    own = [
        p for p, (plan, _) in zip(pairs, tried, strict=True) if not isinstance(plan, LanguageError)
    ]
    advice = "To learn from them, train the 'multilingual' model."
    if pairs and not own:
        raise InputError(f"None of the {len(pairs):,} pairs is in English. {advice}")
    if len(own) < len(pairs):
        logging.getLogger("entails").warning(
            "Left out %d of %d pairs, which are not in English. %s",
            *(len(pairs) - len(own), len(pairs), advice),
        )
    return own


def _by_route(start: Judge, pairs: list[Pair], folds: int) -> tuple[list[Pair], list[Pair]]:
    """The rows for the members, and those for the reader. Too few of one kind join the other."""
    require_enough(Targets.of(pair.label for pair in pairs if pair.label), folds)
    if not start.reader:
        return pairs, []
    read = [all(run.window for run in plan.runs) for plan in plans(start, pairs)]
    plain, answers = ([p for p, r in zip(pairs, read, strict=True) if r == side] for side in (0, 1))
    entailed = [[pair.label is Label.ENTAILMENT for pair in kind] for kind in (plain, answers)]
    if all(min(sum(kind), len(kind) - sum(kind)) >= folds for kind in entailed):
        return plain, answers
    return (pairs, []) if len(plain) > len(answers) else ([], pairs)


def _adapted(
    start: Judge, steps: Sequence[Callable[[Judge], Outcome]], pairs: Sequence[Pair]
) -> Training:
    judge, outcomes = start, []
    for step in steps:
        outcomes.append(outcome := step(judge))
        judge = outcome.judge if outcome.better else judge
    if gained := judge is not start:
        two_way = all(pair.label is not Label.CONTRADICTION for pair in pairs)
        judge = replace(judge, name="trained", two_way=two_way)
    was = np.concatenate([each.was for each in outcomes])
    now = np.concatenate([each.now if each.better or not gained else each.was for each in outcomes])
    careless = any(each.careless for each in outcomes)
    return Training(judge, len(pairs), float(now.mean()), float(was.mean()), gained, careless)


def fit_anew(
    members: Sequence[Member], combiner: Combiner, data: Dataset, progress: Progress | None = None
) -> Training:
    measurements = measure_all(members, data.cases, progress)
    several = len(data.cases) > len(data.pair_folds)
    covered = (
        catalogue.measure(["words covered"], data.cases)[:, 0]
        if several
        else np.zeros(len(data.cases))
    )
    targets = data.targets(covered)
    panel = cv.out_of_fold(members, measurements, targets, data.folds)
    accuracy = data.right(cv.combiner_out_of_fold(combiner, panel, targets, data.folds)).mean()
    fitted = tuple(cv.fit_members(members, measurements, targets))
    judge = Judge("trained", fitted, combiner.fit(panel, targets), two_way=not data.three_way)
    return Training(judge, len(data.pair_folds), float(accuracy))


def _adapt(
    start: Judge, encoder: EncoderMember, data: Dataset, progress: Progress | None
) -> Outcome:
    """Stack the starting judge's answer with a new head. Its own parts stay as they are, so
    a kind of input that the data lacks (short pairs, or long sources) is judged as before."""
    taken = {member.name for member in start.members}
    name = next(
        n for i in range(1, len(taken) + 2) if (n := f"head {i}".removesuffix(" 1")) not in taken
    )
    view = 1 if 1 in encoder.views else encoder.views[-1]  # One that is read anyway.
    head = HeadMember(name, encoder.checkpoint, encoder.by_value, (view,), encoder.runtime)
    members = list(start.members)
    members.insert(members.index(encoder) + 1, head)
    measured: dict[str, list[Matrix]] = defaultdict(list)
    answered: dict[str, list[Matrix]] = defaultdict(list)
    for member, batch in measure_in_batches(members, data.cases, progress):
        if member is not head:  # What it measured is large, and it will not learn from it.
            answered[member.name].append(member.answer(batch))
            batch = batch[:, : len(member.feature_names)].copy()
        measured[member.name].append(batch)
    measurements, answers = (
        {key: np.vstack(parts) for key, parts in table.items()} for table in (measured, answered)
    )
    selected = data.selected
    before = start.combine(Panel.recorded(start.members, measurements, answers), data.cases)
    targets = data.targets(before[:, 0])
    answers[name] = cv.member_out_of_fold(head, measurements[name], targets, data.folds)
    panel = Panel.recorded(members, measurements, answers)

    after: Matrix = before.copy()
    combiners = [start.combiner, start.document_combiner or start.combiner]
    for route, rows in enumerate((~selected, selected)):
        known = targets[rows].entailed[targets[rows].weights > 0]
        if min(known.sum(), (~known).sum()) <= data.folds.max():
            continue
        stack = Stack((encoder.name, name), sees=(), prior=combiners[route])
        trial = after.copy()
        trial[rows] = cv.combiner_out_of_fold(stack, panel[rows], targets[rows], data.folds[rows])
        if data.right(trial).sum() > data.right(after).sum():
            after, combiners[route] = trial, stack.fit(panel[rows], targets[rows])

    members[members.index(head)] = head.fit(measurements[name], targets)
    # With a reader, long sources stay its own unless the members had them before.
    long = combiners[1] if start.document_combiner or not start.reader else None
    judge = replace(start, members=tuple(members), combiner=combiners[0], document_combiner=long)
    return Outcome(judge, data.right(before), data.right(after))
