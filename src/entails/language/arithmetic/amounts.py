"""Amounts that are up to three operations from others."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations, groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from entails.language.arithmetic.copies import agree, in_unit_of, signed
from entails.language.arithmetic.derivation import (
    Derivation,
    Kind,
    equation,
    error,
    figure,
    same,
    window,
)
from entails.language.arithmetic.mentions import DURATION, MONEY, PERCENT, RATIO, Mention
from entails.language.arithmetic.operands import Operands, Origin, Search

Values = NDArray[np.float64]

_SHORTLIST = {2: 24, 3: 9, 4: 6}
"""How many operands are tried for each role, in a formula of each length."""
_MATCHES = 3  # Of each formula.


class _Formula(NamedTuple):
    kind: Kind
    shape: str
    roles: str
    apply: Callable[..., Values]
    gives: tuple[str, ...] | None = None
    """The dimensions that the target may have, if it may not have any."""

    @property
    def written(self) -> str:
        """A percentage is added to, or taken from, the whole of a product."""
        whole = self.roles == "nrp" and self.shape.count("×") == 1
        return self.shape.replace("{} × {}", "({} × {})") if whole else self.shape


_SHARE, _TIMES, _STEPS = (PERCENT,), ("", RATIO, DURATION), Kind.TWO_STEP
_FORMULAS = (
    _Formula(Kind.SUM, "{} + {}", "tt", lambda a, b: a + b),
    _Formula(Kind.DIFFERENCE, "{} − {}", "tu", lambda a, b: a - b),
    _Formula(Kind.PRODUCT, "{} × {}", "nr", lambda a, b: a * b),
    _Formula(Kind.QUOTIENT, "{} ÷ {}", "rd", lambda a, b: a / b),
    _Formula(Kind.QUOTIENT, "{} ÷ {}", "sz", lambda a, b: a / b, _TIMES),
    _Formula(Kind.QUOTIENT, "{} ÷ {}, rounded up", "sz", lambda a, b: -(-a // b), _TIMES),
    _Formula(Kind.QUOTIENT, "{} ÷ {}, rounded down", "sz", lambda a, b: a // b, _TIMES),
    _Formula(Kind.PERCENT, "{} × {}", "rp", lambda a, p: a * p / 100),
    _Formula(Kind.PERCENT, "{} − {}", "rp", lambda a, p: a * (1 - p / 100)),
    _Formula(Kind.PERCENT, "{} + {}", "rp", lambda a, p: a * (1 + p / 100)),
    _Formula(Kind.PERCENT, "{} ÷ {}", "sz", lambda a, b: 100 * a / b, _SHARE),
    _Formula(Kind.PERCENT, "({0} − {1}) ÷ {1}", "sz", lambda a, b: 100 * (a - b) / b, _SHARE),
    _Formula(Kind.PERCENT, "({1} − {0}) ÷ {1}", "sz", lambda a, b: 100 * (b - a) / b, _SHARE),
    _Formula(Kind.PERCENT, "{0} ÷ ({0} + {1})", "sz", lambda a, b: 100 * a / (a + b), _SHARE),
    _Formula(Kind.PERCENT, "{} ÷ {}", "rp", lambda a, p: 100 * a / p),
    _Formula(Kind.PERCENT, "{} ÷ (100% + {})", "rp", lambda a, p: a / (1 + p / 100)),
    _Formula(Kind.PRODUCT, "{} × {} ÷ 1000", "nr", lambda a, b: a * b / 1000),
    _Formula(Kind.PRODUCT, "{} × {} ÷ 100", "nr", lambda a, b: a * b / 100),
    _Formula(Kind.QUOTIENT, "{} ÷ {} × 1000", "rd", lambda a, b: a / b * 1000),
    _Formula(Kind.QUOTIENT, "{} ÷ {} × 60", "rd", lambda a, b: a / b * 60),
    _Formula(_STEPS, "({} + {}) ÷ 2", "tt", lambda a, b: (a + b) / 2),
    _Formula(_STEPS, "({} − 1) × {}", "nr", lambda a, b: (a - 1) * b),
    _Formula(Kind.SUM, "{} + {} + {}", "ttt", lambda a, b, c: a + b + c),
    _Formula(_STEPS, "{} × {} + {}", "nrt", lambda a, b, c: a * b + c),
    _Formula(_STEPS, "{} × {} − {}", "nru", lambda a, b, c: a * b - c),
    _Formula(_STEPS, "{2} − {0} × {1}", "nrt", lambda a, b, c: c - a * b),
    _Formula(_STEPS, "{} − {} − {}", "tuu", lambda a, b, c: a - b - c),
    _Formula(_STEPS, "{} + {} − {}", "ttu", lambda a, b, c: a + b - c),
    _Formula(_STEPS, "{2} × ({0} + {1})", "ttn", lambda a, b, c: c * (a + b)),
    _Formula(_STEPS, "{2} × ({0} − {1})", "tun", lambda a, b, c: c * (a - b)),
    _Formula(_STEPS, "({} + {}) ÷ {}", "ttd", lambda a, b, c: (a + b) / c),
    _Formula(_STEPS, "({} − {}) ÷ {}", "szd", lambda a, b, c: (a - b) / c),
    _Formula(_STEPS, "({} − {}) × {}", "szr", lambda a, b, c: (a - b) * c),
    _Formula(_STEPS, "({} + {}) × {}", "ssr", lambda a, b, c: (a + b) * c),
    _Formula(_STEPS, "{} × {} × {}", "nnr", lambda a, b, c: a * b * c),
    _Formula(_STEPS, "{} ÷ {} × {}", "szr", lambda a, b, c: a / b * c),
    _Formula(_STEPS, "{} ÷ ({} × {})", "rdd", lambda a, b, c: a / (b * c)),
    _Formula(_STEPS, "({} + {}) ÷ {}", "ssz", lambda a, b, c: 100 * (a + b) / c, _SHARE),
    _Formula(_STEPS, "{} × {} × {}", "nrp", lambda a, b, p: a * b * p / 100),
    _Formula(_STEPS, "{} × {} − {}", "nrp", lambda a, b, p: a * b * (1 - p / 100)),
    _Formula(_STEPS, "{} × {} + {}", "nrp", lambda a, b, p: a * b * (1 + p / 100)),
    _Formula(_STEPS, "({} + {}) × {}", "ttp", lambda a, b, p: (a + b) * p / 100),
    _Formula(_STEPS, "({} − {}) × {}", "tup", lambda a, b, p: (a - b) * p / 100),
    _Formula(_STEPS, "({} − {}) − {}", "tup", lambda a, b, p: (a - b) * (1 - p / 100)),
    _Formula(_STEPS, "{} × {} + {}", "rpt", lambda a, p, b: a * p / 100 + b),
    _Formula(_STEPS, "{} × {} − {}", "rpu", lambda a, p, b: a * p / 100 - b),
    _Formula(_STEPS, "({} − {}) − {}", "rpu", lambda a, p, b: a * (1 - p / 100) - b),
    _Formula(_STEPS, "{2} × ({0} + {1})", "ppr", lambda p, q, a: a * (p + q) / 100),
    _Formula(Kind.SUM, "{} + {} + {} + {}", "tttt", lambda a, b, c, d: a + b + c + d),
    _Formula(_STEPS, "{} × {} + {} × {}", "nrnr", lambda a, b, c, d: a * b + c * d),
    _Formula(_STEPS, "{} × {} + {} + {}", "nrtt", lambda a, b, c, d: a * b + c + d),
    _Formula(_STEPS, "({} − {}) × {} + {}", "szrt", lambda a, b, c, d: (a - b) * c + d),
)


@lru_cache(2048)
def _choices(roles: str, sizes: tuple[int, ...]) -> NDArray[np.intp]:
    """A column for each choice of a rank for each role. Neighbours in one role can change places
    in every formula, so they are taken in one order."""
    ranks = np.indices(sizes).reshape(len(sizes), -1)
    for at in range(1, len(roles)):
        if roles[at - 1] == roles[at]:
            ranks = ranks[:, ranks[at - 1] < ranks[at]]
    return ranks.astype(np.int8)


def _shown(source: Mention, value: float) -> str:
    changed = source.text.isdigit() and not same(abs(value), source.value)
    text = figure(abs(value)) if changed else source.text
    return f"({signed(source, text)})" if value < 0 else text


def _numbers(
    operands: Operands, values: dict[str, Values], roles: str, places: NDArray[np.intp]
) -> list[Values]:
    """For each role, the values of the operands at those places. Two alike take one unit."""
    numbers = [values[role].take(own) for role, own in zip(roles, places, strict=True)]
    for at in range(1, sum(role in "sz" for role in roles)):
        first, own = places[0], places[at]
        alike = operands.dimensions[first] == operands.dimensions[own]
        numbers[at] *= np.where(alike, operands.factors[own] / operands.factors[first], 1)
    return numbers


def _allowed(search: Search) -> dict[str, NDArray[np.bool_]]:
    """The operands that can play each role, by their units."""
    target, operands = search.target, search.operands
    percent, ratio = operands.dimensions == PERCENT, operands.dimensions == RATIO
    money = operands.dimensions == MONEY
    amounts = operands.amounts & (~operands.labels | (target.dimension in ("", DURATION)))
    terms = amounts & [agree(target, mention) for mention in operands.mentions]
    terms &= (operands.origins != Origin.CONSTANT) | (target.dimension == PERCENT) & percent
    if target.is_year:
        terms |= operands.amounts & (operands.dimensions == DURATION)
    factors = operands.amounts & ~operands.labels & (operands.values != 1)
    rates = factors & (~percent | (target.dimension == PERCENT)) & ~ratio
    rates &= operands.origins != Origin.CONSTANT
    return {
        **dict.fromkeys("tu", terms & (~ratio | (target.dimension == RATIO))),
        "n": factors & ~percent & ~(terms & money & (target.dimension == MONEY)),
        "d": factors & ~percent,
        **dict.fromkeys("sz", operands.amounts & ~operands.labels & ~ratio),
        "r": rates,
        "p": operands.amounts & percent & (operands.values != 100),
    }


def calculations(search: Search) -> Iterator[Derivation]:
    target, operands = search.target, search.operands
    if not target.value:
        return
    low, high = window(target)
    converted = np.array([in_unit_of(target, mention) for mention in operands.mentions], float)
    best = {role: search.best(role, ok, _SHORTLIST[2]) for role, ok in _allowed(search).items()}
    values = dict.fromkeys("ndsz", operands.values) | {"r": converted}
    values |= dict.fromkeys("tu", converted * operands.signs)
    values["p"] = operands.values * operands.factors
    debits = (operands.signs < 0).any()
    columns: dict[str, tuple[NDArray[np.intp], list[Values]]] = {}
    for formula in _FORMULAS:
        roles = formula.roles
        if formula.gives and target.dimension not in formula.gives:
            continue
        if roles not in columns:
            sizes = tuple(min(len(best[role]), _SHORTLIST[len(roles)]) for role in roles)
            ranks = zip(roles, _choices(roles, sizes), strict=True)
            places = np.array([best[role].take(rank) for role, rank in ranks])
            columns[roles] = places, _numbers(operands, values, roles, places)
        places, numbers = columns[roles]
        with np.errstate(all="ignore"):
            results = formula.apply(*numbers)
        # With a debit among its terms, a result below zero is no sign of a wrong order.
        amounts = np.where(np.min(numbers, 0) < 0, abs(results), results) if debits else results
        if not len(hits := ((amounts >= low) & (amounts <= high)).nonzero()[0]):
            continue
        picked = places[:, hits]
        merits = np.sum([search.relevance[r][own] for r, own in zip(roles, picked, strict=True)], 0)
        for a, b in combinations(picked, 2):
            merits = np.where(a == b, -np.inf, merits)
        for at in np.argsort(-merits, kind="stable")[:_MATCHES]:
            runs = groupby(zip(roles, picked[:, at].tolist(), strict=True), key=itemgetter(0))
            used, result = [n for _, run in runs for _, n in sorted(run)], float(results[hits[at]])
            if merits[at] > -np.inf:
                shown = (
                    _shown(operands.mentions[n], values[role][n])
                    for n, role in zip(used, roles, strict=True)
                )
                working = equation(formula.written.format(*shown), result, target)
                form = f"{formula.shape} {roles} {formula.kind}"
                off = error(abs(result), target)
                yield Derivation(formula.kind, form, roles, tuple(used), working, off)
