"""Amounts that are copied, converted, rounded, or one or two operations from others."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.language.arithmetic.derivation import (
    Derivation,
    Kind,
    Operand,
    Values,
    equation,
    figure,
    fit,
    inherited,
    luck,
    same,
    window,
)
from entails.language.arithmetic.mentions import DURATION, MONEY, PERCENT, RATIO, Mention

_SHORTLIST = {2: 20, 3: 8, 4: 6}
"""How many operands are tried in a formula of each length."""
_MATCHES_WEIGHED = 12
_PERIODS = {(2_629_800, 86_400): 30, (31_557_600, 86_400): 365, (31_557_600, 604_800): 52}


def in_unit_of(target: Mention, source: Mention) -> float:
    """The source's value in the target's unit, if they measure the same thing."""
    a, b = source.unit, target.unit
    if a.dimension != b.dimension:
        return source.value * a.factor if a.dimension == MONEY else source.value
    if a.dimension == DURATION:
        if days := _PERIODS.get((int(a.factor), int(b.factor))):
            return source.value * days
        if days := _PERIODS.get((int(b.factor), int(a.factor))):
            return source.value / days
    return (source.value * a.factor + a.offset - b.offset) / b.factor


def agreement(a: str, b: str) -> float:
    """1 for the same dimension, less where it is unknown, and 0 for a clash."""
    if a == b:
        return 1 if a else 0.9
    return 0 if a and b else 0.4 if {a, b} & {PERCENT, RATIO} else 0.8


def _readings(target: Mention, source: Mention) -> Iterator[tuple[float, float]]:
    """Each value that the source may have in the target's unit, and how well the units agree."""
    if agrees := agreement(target.dimension, source.dimension):
        yield in_unit_of(target, source), agrees
        if not target.dimension or not source.dimension:
            yield source.value, agrees
    if not source.dimension and target.dimension == PERCENT and source.value < 1:
        yield source.value * 100, 0.9
    if not source.dimension and source.column and source.value >= 100:
        if target.dimension == MONEY:
            yield source.value / 100, 0.7
        elif target.unit.factor != 1:
            yield source.value / target.unit.factor, 0.6
    if not source.dimension and source.value % 1 and target.value >= 100_000:
        yield source.value * 1e6, 0.5  # A table in millions.
    if source.dimension == target.dimension == "data" and target.unit.factor > source.unit.factor:
        thousands = round(np.log10(target.unit.factor / source.unit.factor) / 3)
        yield source.value / 1024**thousands, 1
    if source.text.endswith(("m", "Mi")) and target.dimension in ("", "data"):
        yield source.value / (1024 if source.text.endswith("i") else 1000), 0.6
    if {source.dimension, target.dimension} == {
        MONEY,
        "mass",
    } and "pound" in source.text + target.text:
        yield source.value, 0.8


def copies(target: Mention, operands: Sequence[Operand]) -> Iterator[Derivation]:
    low, high = window(target)
    readings = [(o, *reading) for o in operands for reading in _readings(target, o.mention)]
    matches = [reading for reading in readings if low <= reading[1] <= high]
    if not matches:
        return
    results = np.array([value for _, value, _ in readings], dtype=float)
    chances = {exact: luck(target, results, exact) for exact in (True, False)}
    for operand, value, agrees in matches[: _MATCHES_WEIGHED * 4]:
        source, exact = operand.mention, same(value, target.value)
        chance, affinity = inherited(chances[exact], [operand]), operand.affinity * agrees
        unchanged, sign = same(value, source.value), "=" if exact else "≈"
        if exact and unchanged:
            yield Derivation(Kind.STATED, "", chance, affinity)
        else:
            working = f"{label(source)} {sign} {target.text}"
            kind = Kind.ROUNDED if unchanged else Kind.CONVERTED
            cost = 0 if exact else 0.8 if target.bound or not unchanged else 1.8
            yield Derivation(kind, working, chance, affinity, cost)


def label(mention: Mention) -> str:
    """As written, with the field's name where only that gives the unit."""
    bare = mention.text[0].isdigit() and mention.text[-1].isdigit()
    return (
        f"{mention.text} ({mention.column})"
        if bare and mention.column[:1].isalpha() and mention.dimension
        else mention.text
    )


class _Formula(NamedTuple):
    kind: Kind
    shape: str
    roles: str
    """For each operand: ``t`` measures what the target does, ``p`` is a percentage, ``n`` is a
    multiplier, and those marked ``s`` measure the same thing as each other."""
    cost: float
    apply: Callable[..., Values]
    gives: tuple[str, ...] | None = None
    """The dimensions that the target may have, if it may not have any."""


_SHARE, _TIMES = (PERCENT,), ("", RATIO, DURATION)
_FORMULAS = (
    _Formula(Kind.SUM, "{} + {}", "tt", 1, lambda a, b: a + b),
    _Formula(Kind.DIFFERENCE, "{} − {}", "tt", 1, lambda a, b: a - b),
    _Formula(Kind.PRODUCT, "{} × {}", "nt", 1, lambda a, b: a * b),
    _Formula(Kind.QUOTIENT, "{} ÷ {}", "tn", 1.2, lambda a, b: a / b),
    _Formula(Kind.QUOTIENT, "{} ÷ {}", "ss", 1.2, lambda a, b: a / b, _TIMES),
    _Formula(Kind.PERCENT, "{} × {}", "tp", 1, lambda a, p: a * p / 100),
    _Formula(Kind.PERCENT, "{} − {}", "tp", 1.1, lambda a, p: a * (1 - p / 100)),
    _Formula(Kind.PERCENT, "{} + {}", "tp", 1.1, lambda a, p: a * (1 + p / 100)),
    _Formula(Kind.PERCENT, "{} ÷ {}", "ss", 1, lambda a, b: 100 * a / b, _SHARE),
    _Formula(Kind.PERCENT, "({0} − {1}) ÷ {1}", "ss", 1.2, lambda a, b: 100 * (a - b) / b, _SHARE),
    _Formula(Kind.PERCENT, "({0} − {1}) ÷ {0}", "ss", 1.2, lambda a, b: 100 * (a - b) / a, _SHARE),
    _Formula(Kind.PERCENT, "{0} ÷ ({0} + {1})", "ss", 1.8, lambda a, b: 100 * a / (a + b), _SHARE),
    _Formula(Kind.PERCENT, "{} ÷ {}", "tp", 1.8, lambda a, p: 100 * a / p),
    _Formula(Kind.PERCENT, "{} ÷ (100% + {})", "tp", 1.8, lambda a, p: a / (1 + p / 100)),
    _Formula(Kind.TWO_STEP, "({} + {}) ÷ 2", "tt", 2.2, lambda a, b: (a + b) / 2),
    _Formula(Kind.SUM, "{} + {} + {}", "ttt", 1.8, lambda a, b, c: a + b + c),
    _Formula(Kind.TWO_STEP, "{} × {} + {}", "ntt", 2, lambda a, b, c: a * b + c),
    _Formula(Kind.TWO_STEP, "{} × {} − {}", "ntt", 2.2, lambda a, b, c: a * b - c),
    _Formula(Kind.TWO_STEP, "{2} − {0} × {1}", "ntt", 2.2, lambda a, b, c: c - a * b),
    _Formula(Kind.TWO_STEP, "{} − {} − {}", "ttt", 2.2, lambda a, b, c: a - b - c),
    _Formula(Kind.TWO_STEP, "{} + {} − {}", "ttt", 2.4, lambda a, b, c: a + b - c),
    _Formula(Kind.TWO_STEP, "{} × ({} + {})", "ntt", 2.2, lambda a, b, c: a * (b + c)),
    _Formula(Kind.TWO_STEP, "{} × ({} − {})", "ntt", 2.2, lambda a, b, c: a * (b - c)),
    _Formula(Kind.TWO_STEP, "({} − {}) × {}", "sst", 2.2, lambda a, b, c: (a - b) * c),
    _Formula(Kind.TWO_STEP, "{} × {} × {}", "nnt", 2.2, lambda a, b, c: a * b * c),
    _Formula(Kind.TWO_STEP, "{} ÷ {} × {}", "sst", 2.2, lambda a, b, c: a / b * c),
    _Formula(Kind.TWO_STEP, "{} × {} − {}", "ntp", 2.2, lambda a, b, p: a * b * (1 - p / 100)),
    _Formula(Kind.TWO_STEP, "{} × {} + {}", "ntp", 2.2, lambda a, b, p: a * b * (1 + p / 100)),
    _Formula(Kind.TWO_STEP, "({} + {}) × {}", "ttp", 2.4, lambda a, b, p: (a + b) * p / 100),
    _Formula(Kind.TWO_STEP, "({} − {}) × {}", "ttp", 2.2, lambda a, b, p: (a - b) * p / 100),
    _Formula(Kind.TWO_STEP, "{} × {} + {} × {}", "ntnt", 2.8, lambda a, b, c, d: a * b + c * d),
)


@cache
def _choices(count: int, length: int) -> NDArray[np.intp]:
    """Every ordered choice of operands, a column each, with those of the best operands first."""
    rows = sorted(permutations(range(count), length), key=lambda row: (max(row), sum(row)))
    return np.array(rows, dtype=np.intp).reshape(-1, length).T


def _role_fit(target: Mention, source: Mention, role: str) -> float:
    dimension = source.dimension
    if source.is_ordinal:
        return 0
    if source.is_year and (role != "t" or target.dimension not in ("", DURATION)):
        return 0
    if dimension == "length" and target.dimension in ("area", "volume") and role in "tn":
        return 0.9
    if role == "t":
        return agreement(target.dimension, dimension)
    if role == "s" and dimension == RATIO:
        return 0
    if role == "p":
        return float(dimension == PERCENT)
    if role == "s" and dimension == target.dimension:
        return {"": 1, PERCENT: 0, DURATION: 0}.get(dimension, 0.8)
    if dimension == PERCENT or (dimension and dimension == target.dimension != DURATION):
        return 0
    return 0.6 if role == "n" and dimension == MONEY else 1


def _shown(source: Mention, value: float) -> str:
    if source.text.isdigit() and not same(value, source.value):
        return figure(value)
    return source.text


def calculations(
    target: Mention, operands: Sequence[Operand], longest: int = 4
) -> Iterator[Derivation]:
    """``operands`` come best first. Longer formulas are tried only if no short one convinces."""
    operands = [operand for operand in operands if operand.mention.value][: _SHORTLIST[2]]
    if len(operands) < 2 or not target.value or target.text.lower() in ("1", "one"):
        return
    values = np.array([in_unit_of(target, operand.mention) for operand in operands], dtype=float)
    written = np.array([operand.mention.value for operand in operands], dtype=float)
    dimensions = [operand.mention.dimension for operand in operands]
    fits = {
        role: np.array([_role_fit(target, o.mention, role) for o in operands]) for role in "tpns"
    }
    kinds = np.array([dimensions.index(d) if d else -1 for d in dimensions])
    multipliers = np.where([d == DURATION for d in dimensions], written, values)
    usable = {role for role, each in fits.items() if each.any()}
    (low, high), convincing = window(target), False
    tried: list[tuple[Values, NDArray[np.intp]]] = []
    for length in range(2, min(longest, len(operands)) + 1):
        if convincing:
            return
        choices = _choices(min(len(operands), _SHORTLIST[length]), length)
        measures, factors, worst = values[choices], multipliers[choices], choices.max(axis=0)
        first, second = kinds[choices[:2]]
        alike = (first == second) | (first < 0) | (second < 0)
        allowed: dict[str, NDArray[np.bool_]] = {}
        matches = []
        for formula in _FORMULAS:
            roles = formula.roles
            if len(roles) != length or not usable.issuperset(roles):
                continue
            if formula.gives and target.dimension not in formula.gives:
                continue
            if roles not in allowed:
                each = [fits[role][column] > 0 for role, column in zip(roles, choices, strict=True)]
                allowed[roles] = np.logical_and.reduce(each + [alike] * ("s" in roles))
            columns = [(factors if r == "n" else measures)[n] for n, r in enumerate(roles)]
            with np.errstate(all="ignore"):
                results = np.where(allowed[roles], formula.apply(*columns), -1)
            tried.append((results, worst))
            for at in np.flatnonzero((results >= low) & (results <= high))[:_MATCHES_WEIGHED]:
                picked, result = choices[:, at].tolist(), float(results[at])
                exact = same(result, target.value)
                if not exact and not _may_round(target, formula, result):
                    continue
                if any(multipliers[i] == 1 for i, r in zip(picked, roles, strict=True) if r == "n"):
                    continue
                if any(dimensions[i] == RATIO and values[i] == result for i in picked):
                    continue
                terms = {dimensions[i] for i, r in zip(picked, roles, strict=True) if r == "t"}
                if len(terms - {""}) > 1 or (not target.dimension and RATIO in terms):
                    continue
                units = min(float(fits[r][i]) for i, r in zip(picked, roles, strict=True))
                affinity = fit([operands[i] for i in picked]) * units
                affinity **= _strangeness([operands[i].mention for i in picked], roles)
                cost = formula.cost + (0 if exact else 0.3 if target.bound else 0.6)
                matches.append((2 * affinity - cost / 2, affinity, cost, formula, picked, result))
        if not matches:
            continue
        _, affinity, cost, formula, picked, result = max(matches, key=lambda match: match[0])
        used = [operands[i] for i in picked]
        floor = min(operand.affinity for operand in used) - 0.05
        as_likely = sum(operand.affinity >= floor for operand in operands)
        reachable = np.concatenate([results[worst < as_likely] for results, worst in tried])
        chance = inherited(luck(target, reachable, same(result, target.value)), used)
        shown = [
            _shown(operands[i].mention, (multipliers if role == "n" else values)[i])
            for i, role in zip(picked, formula.roles, strict=True)
        ]
        working = equation(formula.shape.format(*shown), result, target)
        convincing = affinity > 0.55 and cost < 1.5
        yield Derivation(formula.kind, working, chance, affinity, cost)


def _strangeness(picked: Sequence[Mention], roles: str) -> float:
    """Cells are added or compared down a column or along a row, and seldom otherwise."""
    cells = [m for m, role in zip(picked, roles, strict=True) if role in "ts" and m.column]
    if len(cells) < 2:
        return 1
    if len({cell.column for cell in cells}) == 1:
        return 0.6
    return 1 if len({(cell.row, cell.dimension) for cell in cells}) == 1 else 1.8


def _may_round(target: Mention, formula: _Formula, result: float) -> bool:
    """A sum or product given with no hedge must be exact, unless it has finer digits to drop."""
    if target.value < 20 and target.step >= 1 and target.dimension not in (PERCENT, RATIO):
        return bool(target.bound) and formula.cost < 1.5
    if target.bound:
        return formula.cost <= 2
    if len(formula.roles) > 2:
        return target.step < 0.1
    return formula.kind in (Kind.QUOTIENT, Kind.PERCENT) or target.step < 1 or result >= 10_000
