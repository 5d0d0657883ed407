"""What the trust in a derivation is learned from: its target, its operands and how they relate."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from entails.language.arithmetic.derivation import Derivation
from entails.language.arithmetic.mentions import DURATION, MONEY, PERCENT, RATIO, Mention, stems
from entails.language.arithmetic.operands import Operands, Origin, numbered
from entails.language.quantities import CLOCK, DATE

Table = NDArray[np.float32]

SLOTS = 4
"""The most operands that a derivation has."""
_DIMENSIONS = ("", MONEY, PERCENT, DURATION, RATIO, DATE, CLOCK)
_FIRST, _SECOND = np.triu_indices(SLOTS, 1)


def _stacked(*columns: Any) -> Table:
    table = np.empty((*np.broadcast_shapes(*map(np.shape, columns)), len(columns)), np.float32)
    for number, column in enumerate(columns):
        table[..., number] = column
    return table


def rarity(target: Mention) -> float:
    """The logarithm of how many other values, as round and of its size, it might have had."""
    if target.dimension == DATE:
        return math.log(40 if target.day[2] else 10)
    if target.dimension == CLOCK:
        return math.log(16 if target.value % 30 == 0 else 50 if target.value % 5 == 0 else 200)
    return math.log(20 if target.is_year else min(2 + 1.5 * target.value / target.step, 1e4))


class Measures:
    WIDTH = 45
    """How many a derivation has."""

    def __init__(self, operands: Operands) -> None:
        self._operands, mentions = operands, operands.mentions
        lines = operands.lines.tolist()
        self._ids = np.column_stack(  # Those with no row or column are each alone in theirs.
            [
                numbered([(n, m.sentence) for n, m in zip(lines, mentions, strict=True)]),
                numbered([m.row or at for at, m in enumerate(mentions)]),
                numbered([m.column or at for at, m in enumerate(mentions)]),
                numbered([m.dimension for m in mentions]),
                numbered([m.unit for m in mentions]),
                numbered([m.beside[0] if m.beside else at for at, m in enumerate(mentions)]),
                numbered([m.beside[1:2] or at for at, m in enumerate(mentions)]),
                operands.lines,
                operands.keys,
            ]
        )

    @cached_property
    def own(self) -> Table:
        """Of each operand by itself. A target's value must not show, as that is in doubt."""
        operands = self._operands
        return np.hstack(
            [
                operands.origins[:, None] == np.arange(len(Origin)),
                operands.dimensions[:, None] == np.array(_DIMENSIONS),
                [
                    (m.is_year, m.is_ordinal, m.text[0].isalpha(), bool(m.bound), bool(m.column))
                    for m in operands.mentions
                ],
            ],
            dtype=np.float32,
        )

    def _shared_words(self) -> Table:
        """By target and operand: the words of the one's setting that are in the other's."""
        operands, count = self._operands, len(self._operands.targets)
        known = {word: at for at, word in enumerate(sorted({"", *operands.asked, *operands.said}))}
        settings = np.zeros((len(operands.mentions), 4, len(known)), np.float32)
        for own, m in zip(settings, operands.mentions, strict=True):
            parts = (m.near, m.around, *((stems(m.row), stems(m.column)) if m.column else ()))
            for row, words in zip(own, parts, strict=False):
                for word in known.keys() & words:
                    row[known[word]] = 1
        weights = settings[operands.origins == Origin.EVIDENCE].max(1).sum(0).clip(1) ** -0.5
        sought = np.ones((count, 4, len(known)), np.float32)
        sought[:, :2], sought[:, 2] = settings[:count, :2], [w in operands.asked for w in known]
        for own, target in zip(sought, operands.targets, strict=True):
            own[:, [known[word] for word in known.keys() & stems(target.text)]] = 0
        shared = (sought * weights).reshape(4 * count, -1) @ settings.reshape(-1, len(known)).T
        return np.asarray(np.log1p(shared.reshape(count, 4, -1, 4).swapaxes(1, 2))).reshape(
            count, -1, 16
        )

    def of_operands(self) -> Table:
        """By target and operand."""
        operands, ids, count = self._operands, self._ids, len(self._operands.targets)
        targets, places = np.arange(count)[:, None], np.arange(len(ids))
        others = targets != targets.T
        # By operand and quantity of the answer: it has that value, or stands beside one that has.
        equal = operands.keys[:, None] == operands.keys[:count]
        asked = np.isin(operands.keys, operands.keys[operands.origins == Origin.QUESTION])
        marks = np.column_stack([equal, asked]) & (operands.origins == Origin.EVIDENCE)[:, None]
        neighbours = []
        for group in (ids[:, 0], ids[:, 1], ids[:, 2], ids[:, 7] - ids[:, 7].min()):
            totals = np.zeros((group.max() + 1, count + 1), np.float32)
            np.add.at(totals, group, marks)
            beside = (totals[group] - marks > 0).astype(np.float32)
            neighbours += [others @ beside[:, :-1].T > 0, beside[:, -1]]
        nearness = others / np.maximum(abs(targets - targets.T), 1)
        sizes = np.bincount(ids[:, 2])[ids[:, 2]]
        related = _stacked(
            *neighbours,
            *(
                (w @ equal.T).clip(0, 1)
                for w in (nearness * (targets > targets.T), nearness, others)
            ),
            (others & (ids[:count, :1] == ids[:count, 0])) @ equal.T,
            asked,
            *(ids[:count, at, None] == ids[:, at] for at in (0, 3, 4, 5, 6)),
            (places < targets),
            np.isin(operands.keys, operands.keys[operands.given]),
            np.log1p(operands.values.clip(0, 1e9)) / 8,
            operands.values == 1,
            operands.values % 1 > 0,
            np.log(sizes) / 2,
        )
        own = np.broadcast_to(self.own, (count, *self.own.shape))
        return np.concatenate([own, related, self._shared_words()], 2)

    def of_targets(self) -> Table:
        operands, count = self._operands, len(self._operands.targets)
        sizes = np.log1p(np.bincount(operands.origins, minlength=len(Origin))) / 3
        own = self.own[:count, len(Origin) :]
        return np.hstack(
            [own, np.tile(sizes, (count, 1)), _stacked(np.arange(count) == 0)], dtype="f4"
        )

    def of_derivations(
        self, target: Mention, found: Sequence[Derivation]
    ) -> tuple[NDArray[np.intp], Table]:
        """Their operands, with the last repeated to fill the slots; and their measures."""
        operands = self._operands
        used = np.array([(how.operands + how.operands[-1:] * SLOTS)[:SLOTS] for how in found])
        sizes, off = np.array([(len(how.operands), how.error) for how in found]).T
        real = sizes[:, None] > _SECOND
        a, b = used[:, _FIRST], used[:, _SECOND]
        alike = np.dstack([self._ids[a] == self._ids[b], abs(a - b) == 1, a < b]) * real[..., None]
        asked = operands.keys[operands.origins == Origin.QUESTION]
        unused = (asked[:, None, None] != operands.keys[used]).all(2).sum(0)
        values = operands.values[used]
        whole = _stacked(
            off > 0,
            10 * off,
            (off > 0) * bool(target.bound),
            (off > 0) * (target.step < 1),
            rarity(target) / 4,
            np.minimum(len(asked) - unused, 3) / 2,
            np.minimum(unused, 3) / 2,
            (unused == 0) * bool(len(asked)),
            (values == target.value).any(1),
            (operands.origins[used] == Origin.ANSWER).mean(1),
            values[:, 0] > values[:, 1],
            sizes / 4,
        )
        mean = alike.sum(1) / real.sum(1).clip(1)[:, None]
        return used, np.hstack([whole, alike[:, 0], alike[:, 2], mean], dtype=np.float32)
