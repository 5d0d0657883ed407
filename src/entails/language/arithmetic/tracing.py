"""Each quantity of an answer, traced to its most plausible origin."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.core.labels import sigmoid
from entails.language.arithmetic import amounts, copies, groups, moments, trust
from entails.language.arithmetic.derivation import ROLES, Derivation, Kind
from entails.language.arithmetic.measures import Measures
from entails.language.arithmetic.mentions import PLAIN, Mention, mentions
from entails.language.arithmetic.operands import Operands, Origin, Search

_CONVINCING = 1.5
"""The log-odds of a copy from which no calculation is looked for."""
_DOUBTFUL, _FAR_FETCHED = -1.2, -3.0
"""The log-odds below which a quantity leads to no others, and a calculation is not even offered."""
_WEIGHED = 20


@dataclass(frozen=True, slots=True)
class Trace:
    """How the quantity at ``answer[start:end]`` follows from the evidence and the question."""

    start: int
    end: int
    kind: Kind
    working: str
    """Such as "84 + 91 = 175". Empty if it is absent, or stated and not better worked out."""
    trust: float
    """The probability that it is right, for a quantity that was as likely wrong as right."""


class _Found(NamedTuple):
    odds: float
    kind: Kind
    working: str = ""


class Tracer:
    def __init__(self, operands: Operands, network: trust.Network) -> None:
        self.operands, self.network, self.measures = operands, network, Measures(operands)
        about = (trust.words_of_target(target, operands) for target in operands.targets)
        self.inputs = (
            self.measures.of_targets(),
            network.numbers(about, trust.TARGET_WORDS),
            self.measures.of_operands(),
            network.numbers(map(trust.words_of_operand, operands.mentions), trust.OPERAND_WORDS),
            trust.HIDDEN * np.eye(len(operands.targets), len(operands.keys), dtype="f4")[..., None],
        )
        self.setting = network.setting(*self.inputs)
        self._unexplained = network.unexplained(self.setting)

    def search(self, number: int, trusted: NDArray[np.bool_]) -> Search:
        """``trusted`` says which of the answer's own quantities may be operands."""
        operands = self.operands
        usable = operands.origins != Origin.ANSWER
        usable[: len(trusted)] = trusted & (operands.keys[: len(trusted)] != operands.keys[number])
        relevance = dict(zip(ROLES, self.setting.relevance[number].T, strict=True))
        return Search(operands.targets[number], operands, relevance, usable)

    def likeliest(self, number: int, found: list[Derivation]) -> list[Derivation]:
        """So many as are worth weighing."""
        if len(found) <= _WEIGHED:
            return found
        relevance, forms = (
            self.setting.relevance[number],
            self.setting.forms[number].clip(trust.RAREST),
        )

        def merit(how: Derivation) -> float:
            parts = zip(how.operands, map(ROLES.find, how.roles), strict=True)
            prior = forms[self.network.forms.get(how.form, 0)] - 2 * (how.error > 0)
            return float(prior + sum(relevance[part] for part in parts))

        return sorted(found, key=merit, reverse=True)[:_WEIGHED]

    def weigh(self, number: int, found: list[Derivation]) -> _Found:
        total = self._unexplained[number]
        if not found:
            return _Found(total, Kind.ABSENT)
        exact = {how.kind: how for how in reversed(found) if not how.error}
        copy = exact.get(Kind.STATED) or exact.get(Kind.CONVERTED)
        found = self.likeliest(number, found)
        measured = self.measures.of_derivations(self.operands.targets[number], found)
        of = np.full(len(found), number)
        _, odds = self.network.odds(self.setting, of, *self.network.coded(found), *measured)
        total, best = np.logaddexp.reduce(odds, initial=total), found[odds.argmax()]
        if odds.max() > (self._unexplained[number] if copy else _FAR_FETCHED):
            stated = copy and copy.kind is Kind.STATED
            return _Found(total, Kind.STATED if stated else best.kind, best.working)
        return _Found(total, copy.kind, copy.working) if copy else _Found(total, Kind.ABSENT)

    def run(self) -> list[_Found]:
        """Only a quantity that is itself trusted leads to others, so none can vouch in a circle."""
        keys, numbers = self.operands.keys, range(len(self.operands.targets))
        trusted, tried = np.zeros(len(numbers), bool), [-1] * len(numbers)
        found = [self.weigh(n, copied(self.search(n, trusted))) for n in numbers]
        trusted[:] = [each.odds > _DOUBTFUL and bool(each.working) for each in found]
        for number in [*numbers, *numbers]:
            enough = _CONVINCING if tried[number] < 0 else _DOUBTFUL
            if found[number].odds < enough and tried[number] < trusted.sum():
                search, tried[number] = self.search(number, trusted), trusted.sum()
                found[number] = each = self.weigh(number, copied(search) + calculated(search))
                trusted[number] = each.odds > _DOUBTFUL and bool(each.working)
        # A value that is repeated is as good as where it is best explained.
        alike, targets = defaultdict(list), self.operands.targets
        for number in numbers:
            alike[keys[number]].append(number)
        return [
            max(
                (found[m] for m in alike[keys[n]] if _repeats(targets[n], targets[m])),
                key=lambda each: each.odds,
            )
            if found[n].kind is Kind.ABSENT
            else found[n]
            for n in numbers
        ]


def _repeats(mention: Mention, other: Mention) -> bool:
    """Of two with one value: whether the first says nothing that the other does not."""
    unit = mention.unit in (PLAIN, other.unit) and copies.agree(mention, other)
    return unit and mention.day[0] in (0, other.day[0])


def copied(search: Search) -> list[Derivation]:
    return [*moments.copies(search), *(() if search.target.is_moment else copies.copies(search))]


def calculated(search: Search) -> list[Derivation]:
    if is_article(search.target):
        return []
    finders = (
        () if search.target.is_moment else (amounts.calculations, groups.totals, groups.counts)
    )
    return [how for find in (moments.calculations, *finders) for how in find(search)]


def is_article(mention: Mention) -> bool:
    """A bare "one" is more often an article ("one reviewer said") than a count."""
    return mention.text.lower() == "one"


def trace(answer: str, evidence: Sequence[str], question: str | None = None) -> list[Trace]:
    """One trace for each quantity of the answer, in reading order.

    A bare "one" that leads nowhere gets none. Each line of evidence is parsed once and cached.
    """
    if not (targets := mentions(answer)):
        return []
    operands = Operands(targets, answer, evidence, question or "")
    return [
        Trace(target.start, target.end, kind, working, float(sigmoid(np.array(odds))))
        for target, (odds, kind, working) in zip(
            targets, Tracer(operands, trust.network()).run(), strict=True
        )
        if kind is not Kind.ABSENT or not is_article(target)
    ]
