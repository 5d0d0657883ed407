"""One way to reach a quantity, and the measures by which ways are compared."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.language.arithmetic.mentions import Mention

Values = NDArray[np.float64]


class Kind(StrEnum):
    """How a quantity follows from the evidence and the question."""

    STATED = "stated"
    CONVERTED = "converted"
    ROUNDED = "rounded"
    SUM = "sum"
    DIFFERENCE = "difference"
    PRODUCT = "product"
    QUOTIENT = "quotient"
    PERCENT = "percent"
    TOTAL = "total"
    COUNT = "count"
    DATE = "date"
    CLOCK = "clock"
    TWO_STEP = "two_step"
    ABSENT = "absent"


class Operand(NamedTuple):
    mention: Mention
    affinity: float
    named: bool = False
    """Whether the answer or the question gives it."""
    doubt: float = 0
    """The chance of its own derivation, if it was worked out."""


class Derivation(NamedTuple):
    kind: Kind
    working: str
    chance: float
    affinity: float
    cost: float = 0
    """How far from simple it is: 0 for a copy, 1 for one exact step."""

    @property
    def plausibility(self) -> float:
        return 2 * self.affinity - 0.5 * self.cost - self.chance


def fit(operands: Sequence[Operand]) -> float:
    """Between the operands' mean affinity and their worst."""
    each = [operand.affinity for operand in operands]
    return (sum(each) / len(each) + min(each)) / 2


def inherited(chance: float, operands: Sequence[Operand]) -> float:
    """A derivation is no surer than the least sure of its operands."""
    return max(chance, *(operand.doubt for operand in operands))


def same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)


def window(target: Mention) -> tuple[float, float]:
    """The values that may fairly be written as the target. Hedged ones get more room."""
    value, step = target.value, target.step
    if not target.bound or target.bound == "=":
        slack = min(step / 2, value * 0.04) if step <= 1 or value >= 1000 else 0.5
        slack = min(slack, value * (0.04 if step <= 1 else 0.015))
        return value - slack - 1e-9, value + slack + 1e-9
    slack = min(max(step / 2, value * 0.02), value * 0.12)
    wide = min(max(step, value * 0.04), value * 0.15)
    if target.bound[0] == ">":
        return value - 1e-9, value + wide
    if "<" in target.bound:
        return value - wide, value + 1e-9
    return value - slack, value + slack


def luck(target: Mention, results: Values, exact: bool) -> float:
    """The share of numbers like the target, from half to twice it, that some result gives."""
    value, step = max(target.value, target.step), target.step
    step = max(step, 1) if exact and value % 1 == 0 else step
    step = step / 10 if step > 1 and value / step < 3 else step
    slots = results[(results >= value / 2) & (results <= 2 * value)] / step
    low, high = window(target)
    width = 0 if exact else (high - low) / step
    nearest = np.rint(slots)
    hits = len(set(nearest[np.abs(slots - nearest) <= width / 2 + 1e-6].tolist()))
    covered = max(hits, 1) * max(width, 1) / (1.5 * value / step + 1)
    return min(covered, 1.0) if width <= 1.01 else 1 - math.exp(-covered)


def figure(value: float) -> str:
    return f"{value:,.{2 if value >= 1 else 4}f}".rstrip("0").rstrip(".")


def equation(left: str, result: float, target: Mention) -> str:
    if same(result, target.value):
        return f"{left} = {target.text}"
    return f"{left} = {figure(result)} ≈ {target.text}"
