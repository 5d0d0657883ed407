"""The members' opinions on a list of cases, asked for only when a combiner needs them."""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, Protocol

import numpy as np

from entails.core.labels import Matrix
from entails.core.pairs import Case
from entails.members.protocol import Batch, Member, Rows, Targets


class Say(NamedTuple):
    """One member on one case."""

    member: Member
    answer: Matrix
    features: Matrix


class Panel:
    def __init__(self, members: Sequence[Member], cases: Sequence[Case]) -> None:
        self.members = {member.name: member for member in members}
        self._cases = cases
        self._shared: dict[Hashable, Any] = {}
        self._rows = np.arange(len(cases))
        self._asked = {name: np.zeros(len(cases), bool) for name in self.members}
        self._features: dict[str, Matrix] = {}
        self._answers: dict[str, Matrix] = {}

    @classmethod
    def recorded(
        cls,
        members: Sequence[Member],
        measurements: Mapping[str, Matrix],
        answers: Mapping[str, Matrix] | None = None,
    ) -> "Panel":
        """A panel over measurements already made. ``answers`` stand in for the members' own."""
        panel = cls(members, [Case("", "")] * len(measurements[members[0].name]))
        for member in members:
            measured = measurements[member.name]
            given = answers[member.name] if answers else member.answer(measured)
            panel._record(member, panel._rows, measured, given)
        return panel

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: Rows) -> "Panel":
        """A panel over some rows, which shares what is asked with this one."""
        part = copy(self)
        part._rows = self._rows[rows]
        return part

    def _record(self, member: Member, rows: Rows, measured: Matrix, answers: Matrix) -> None:
        name, width = member.name, len(member.feature_names)
        if name not in self._answers:
            self._features[name] = np.zeros((len(self._cases), width))
            self._answers[name] = np.zeros((len(self._cases), 3))
        self._features[name][rows] = measured[:, :width]
        self._answers[name][rows] = answers
        self._asked[name][rows] = True

    def _ask(self, name: str) -> None:
        rows = self._rows[~self._asked[name][self._rows]]
        if len(rows):
            member = self.members[name]
            measured = member.measure(Batch((self._cases[row] for row in rows), self._shared))
            self._record(member, rows, measured, member.answer(measured))

    def answers(self, name: str) -> Matrix:
        self._ask(name)
        return self._answers[name][self._rows]

    def features(self, name: str) -> Matrix:
        self._ask(name)
        return self._features[name][self._rows]

    def said(self, row: int) -> tuple[Say, ...]:
        """Of each member that was asked about the row."""
        at = self._rows[row]
        return tuple(
            Say(self.members[name], self._answers[name][at], self._features[name][at])
            for name, asked in self._asked.items()
            if asked[at]
        )

    def best_first(self, names: Sequence[str], targets: Targets) -> tuple[str, ...]:
        return tuple(sorted(names, key=lambda name: -targets.accuracy(self.answers(name))))


class Combiner(Protocol):
    """A way to make one answer of the members' answers."""

    def combine(self, panel: Panel) -> Matrix:
        """For each row, the probabilities of entailment, neutral and contradiction."""

    def unfitted(self) -> "Combiner":
        """A copy that has forgotten what it chose and learned."""

    def fit(self, panel: Panel, targets: Targets) -> "Combiner":
        """A fitted copy. The panel should hold out-of-fold answers."""
