"""One way to reach a quantity."""

import math
from enum import StrEnum
from typing import NamedTuple

from entails.language.arithmetic.mentions import Mention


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


ROLES = "ctunrdpszaelgk"
"""The parts that an operand may play. It is a *c*opy; a *t*erm, or one that is s*u*btracted; a
*n*umber of times, a *r*ate, a *d*ivisor or a *p*ercentage; one of two alike (*s*, *z*); a moment
that is an *a*nchor or an *e*nd, or a *l*ength of time; one of a *g*roup; or a count (*k*)."""


class Derivation(NamedTuple):
    kind: Kind
    form: str
    """What it shares with others that differ only in their operands. Its trust is learned by it."""
    roles: str
    operands: tuple[int, ...]
    """Their places among the ``Operands``."""
    working: str
    error: float = 0
    """How far its result is from what is written, as a share of that."""


def same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)


def error(result: float, target: Mention) -> float:
    if same(result, target.value):
        return 0
    return min(1, abs(result - target.value) / (target.value or 1))


def window(target: Mention) -> tuple[float, float]:
    """The values that may fairly be written as the target. Hedged ones get more room."""
    value, step, hair = target.value, target.step, target.value * 1e-12 or 1e-12
    if not target.bound or target.bound == "=":
        slack = min(step / 2, value * 0.04) if step <= 1 or value >= 1000 else 0.5
        slack = min(slack, value * (0.04 if step <= 1 else 0.015))
        return value - slack - hair, value + slack + hair
    slack = min(max(step / 2, value * 0.02), value * 0.12)
    wide = min(max(step, value * 0.04), value * 0.2)
    if target.bound[0] == ">":
        return value - hair, value + wide
    if "<" in target.bound:
        return value - wide, value + hair
    return value - slack, value + slack


def figure(value: float, step: float = 1) -> str:
    """To at least one place more than a number whose last digit is of that size."""
    places = max(2 if abs(value) >= 1 else 4, 1 - round(math.log10(step)))
    return f"{value:,.{places}f}".rstrip("0").rstrip(".")


def equation(left: str, result: float, target: Mention) -> str:
    """A result below zero may be written without its sign, as a loss or a debt."""
    right = "−" * (result < 0) + target.text
    if same(abs(result), target.value):
        return f"{left} = {right}"
    return f"{left} = {figure(result, target.step).replace('-', '−')} ≈ {right}"
