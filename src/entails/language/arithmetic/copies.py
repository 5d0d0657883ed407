"""Amounts that are copied, converted or rounded."""

from collections.abc import Iterator

import numpy as np

from entails.language.arithmetic.derivation import Derivation, Kind, error, same, window
from entails.language.arithmetic.mentions import DURATION, MONEY, PERCENT, Mention
from entails.language.arithmetic.operands import Origin, Search

_PERIODS = {(2_629_800, 86_400): 30, (31_557_600, 86_400): 365, (31_557_600, 604_800): 52}
_ODD_DAYS = 5  # That a year has beyond twelve months of 30.


def in_unit_of(target: Mention, source: Mention) -> float:
    """The source's value in the target's unit, if they measure the same thing."""
    a, b = source.unit, target.unit
    if a.dimension != b.dimension:
        return source.value * a.factor if a.dimension == MONEY else source.value
    if a.dimension == DURATION:
        if days := _PERIODS.get((int(a.factor), int(b.factor))):
            return source.value * days + _ODD_DAYS * (days == 30) * (source.value // 12)
        if days := _PERIODS.get((int(b.factor), int(a.factor))):
            return source.value / days
    if a.offset != b.offset:
        return (
            target.sign * (source.sign * source.value * a.factor + a.offset - b.offset) / b.factor
        )
    return source.value * a.factor / b.factor


def agree(a: Mention, b: Mention) -> bool:
    """Whether they may measure the same thing."""
    if a.dimension == b.dimension:
        return a.dimension != MONEY or len({a.variety, b.variety} - {""}) < 2
    return not a.dimension or not b.dimension


def signed(mention: Mention, text: str) -> str:
    return f"−{text}" if mention.sign < 0 else text


def _readings(target: Mention, source: Mention) -> Iterator[tuple[str, float]]:
    """Each value that the source may have in the target's unit, by its form."""
    if source.dimension == target.dimension:
        if agree(target, source):
            yield "copy" if source.unit == target.unit else "unit", in_unit_of(target, source)
    elif agree(target, source):
        yield "bare", source.value
        if source.unit.factor != 1 and source.dimension == MONEY:
            yield "unit", in_unit_of(target, source)
    elif {source.dimension, target.dimension} == {MONEY, "mass"}:
        if "pound" in source.text + target.text:
            yield "bare", source.value
    if not source.dimension:
        if target.dimension == PERCENT and source.value < 1:
            yield "share", source.value * 100
        if source.column and source.value >= 100 and target.dimension == MONEY:
            yield "cents", source.value / 100
        elif source.column and source.value >= 100 and target.unit.factor != 1:
            yield "base unit", source.value / target.unit.factor
    if source.dimension in ("", MONEY) and target.value >= 100_000 > source.value:
        yield "millions", source.value * 1e6
    if source.dimension == target.dimension == "data" and target.unit.factor > source.unit.factor:
        thousands = round(np.log10(target.unit.factor / source.unit.factor) / 3)
        yield "unit", source.value / 1024**thousands
    if source.text.endswith(("m", "Mi")) and target.dimension in ("", "data"):
        yield "milli", source.value / (1024 if source.text.endswith("i") else 1000)


def copies(search: Search) -> Iterator[Derivation]:
    target, operands = search.target, search.operands
    low, high = window(target)
    for at in search.best("c", ~operands.moments & (operands.origins < Origin.CONSTANT), 1000):
        source = operands.mentions[at]
        for form, value in _readings(target, source):
            if low <= value <= high:
                off, unchanged = error(value, target), same(value, source.value)
                kind = Kind.CONVERTED if not unchanged else Kind.ROUNDED if off else Kind.STATED
                working = f"{_label(source)} {'≈' if off else '='} {signed(target, target.text)}"
                yield Derivation(kind, form, "c", (at,), working * (kind is not Kind.STATED), off)


def _label(mention: Mention) -> str:
    """As written, with the field's name where only that gives the unit."""
    bare = mention.text[0].isdigit() and mention.text[-1].isdigit()
    named = bare and mention.column[:1].isalpha() and mention.dimension
    return signed(mention, mention.text) + (f" ({mention.column})" if named else "")
