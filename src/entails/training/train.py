"""Fit a judge on labelled pairs: a recipe from scratch, or a neural judge adapted."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from entails.core.errors import InputError, LanguageError
from entails.core.labels import Label
from entails.core.pairs import Pair, PairLike, as_pair
from entails.core.resources import DEFAULT
from entails.members.neural import encoder_members
from entails.members.protocol import Member
from entails.pipeline.judge import Judge
from entails.store.presets import load
from entails.training import recipes
from entails.training.adapting import adapt_members
from entails.training.dataset import (
    Dataset,
    Example,
    Progress,
    for_members,
    gold_labels,
    measure_all,
)
from entails.training.fitting import Recipe, fit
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
    gold_labels(labelled, folds)
    if members or combiner or not encoder_members(start.members):
        recipe = _recipe(start, members, combiner)
        data = Dataset.of(labelled, folds, seed, recipe.members)
        measurements = measure_all(recipe.members, data.cases, progress)
        judge, accuracy = fit(recipe, data, measurements)
        return Training(replace(judge, threshold=start.threshold), len(labelled), accuracy)

    examples = _examples(start, labelled)
    gold_labels([example.pair for example in examples], folds)
    plain, answers = _by_route(start, examples, folds)
    steps: list[Callable[[Judge], Outcome]] = []
    if plain:
        data = Dataset.of_examples(plain, folds, seed)
        steps.append(partial(adapt_members, data=data, progress=progress))
    if answers:
        told = progress or (lambda done, total: None)
        steps.append(
            lambda judge: adapt_reader(
                judge, answers, adapters=adapters, folds=folds, seed=seed, progress=told
            )
        )
    return _adapted(start, steps, [example.pair for example in examples])


def _recipe(start: Judge, members: Sequence[str | Member] | None, combiner: str | None) -> Recipe:
    chosen = tuple(
        recipes.member_named(m) if isinstance(m, str) else m for m in members or start.members
    )
    if len({member.name for member in chosen}) < len(chosen):
        raise InputError("Two members have the same name. Give each its own.")
    if start.neural:
        chosen = replace(start, members=chosen).running_on(start.neural[0].runtime).members
    if members or combiner:
        return Recipe(chosen, recipes.combiner_named(combiner or "stack", chosen))
    return Recipe(chosen, start.combiner.unfitted())


def _examples(start: Judge, pairs: Sequence[Pair]) -> list[Example]:
    """Of the pairs that the judge reads itself. It cannot learn from what it hands over."""
    plans = replace(start, hands_over=False, citations=False).plans(pairs)
    own = [
        Example.of(pairs[at], plan, at + 1)
        for at, (plan, _) in enumerate(plans)
        if not (start.hands_over and isinstance(plan, LanguageError))
    ]
    advice = "To learn from them, train the 'multilingual' model."
    if not own:
        raise InputError(f"None of the {len(pairs):,} pairs is in English. {advice}")
    if len(own) < len(pairs):
        logging.getLogger("entails").warning(
            "Left out %d of %d pairs, which are not in English. %s",
            *(len(pairs) - len(own), len(pairs), advice),
        )
    return own


def _by_route(
    start: Judge, examples: list[Example], folds: int
) -> tuple[list[Example], list[Example]]:
    """Those for the members, and those for the reader. Too few of one kind join the other."""
    if not start.reader:
        return examples, []
    plain, answers = [e for e in examples if e.cases], [e for e in examples if not e.cases]
    entailed = [[e.pair.label is Label.ENTAILMENT for e in kind] for kind in (plain, answers)]
    if all(min(sum(kind), len(kind) - sum(kind)) >= folds for kind in entailed):
        return plain, answers
    if len(plain) > len(answers):
        return plain + for_members([example.pair for example in answers], start.members), []
    return [], examples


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
