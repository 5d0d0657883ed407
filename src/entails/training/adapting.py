"""Adapt a judge's members to a user's plain pairs."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from entails.core.labels import Matrix
from entails.core.pairs import View
from entails.ensemble import folds as cv
from entails.ensemble.panel import Panel
from entails.ensemble.stack import Stack
from entails.members.neural import HeadMember, encoder_members
from entails.pipeline.judge import Judge
from entails.training.dataset import Dataset, Progress, measure_in_batches
from entails.training.outcome import Outcome


def adapt_members(start: Judge, data: Dataset, progress: Progress | None) -> Outcome:
    """Stack the starting judge's answer with a new head. Its own parts stay as they are, so
    a kind of input that the data lacks (short pairs, or long sources) is judged as before."""
    encoder = encoder_members(start.members)[-1]
    taken = {member.name for member in start.members}
    name = next(
        n for i in range(1, len(taken) + 2) if (n := f"head {i}".removesuffix(" 1")) not in taken
    )
    # One that is read anyway.
    view = View.COVERING if View.COVERING in encoder.views else encoder.views[-1]
    head = HeadMember(name, encoder.checkpoint, encoder.by_value, (view,), encoder.runtime)
    members = [*start.members, head]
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
    panel = Panel.recorded(start.members, measurements, answers)
    before = start.ensemble.combine(panel, data.cases)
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

    members[-1] = head.fit(measurements[name], targets)
    # With a reader, long sources stay its own unless the members had them before.
    long = combiners[1] if start.document_combiner or not start.reader else None
    judge = replace(start, members=tuple(members), combiner=combiners[0], document_combiner=long)
    return Outcome(judge, data.right(before), data.right(after))
