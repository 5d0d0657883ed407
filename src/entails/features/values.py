"""Compare the quantities of a hypothesis with those of a text, by value."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from itertools import combinations

from entails.language.quantities import CLOCK, COUNT, DATE, MOMENTS, Quantity, quantities
from entails.language.terms import term, terms, words


class Finding(Enum):
    SUPPORTED = "supported"
    """The text has this value, or one that implies it."""
    CONFLICTING = "conflicting"
    """The text has another value for what looks like the same thing."""
    TOO_SPECIFIC = "too specific"
    """The text's value allows this one but does not imply it."""
    LOOSE = "loose"
    """A rounding, a sum, a negated value or a condition: values alone do not settle it."""
    ABSENT = "absent"


@dataclass(frozen=True)
class Comparison:
    claimed: Quantity
    finding: Finding
    stated: Quantity | None = None


_SENTENCE_END = re.compile(r"[.!?;]\s+(?=[A-Z\"“])|\n")
# Under a negation or a condition, a narrower value no longer implies a wider one.
_REVERSING = re.compile(
    r"\b(?:not|no|never|without|if|unless|when|whenever|must|should|only|all|any|anyone|every|"
    r"those|requires?|required|eligible|aged)\b|n['’]t\b",
    re.IGNORECASE,
)
_RESTRICTED_NOUN = re.compile(
    r"(?:^|\b(?:for|on|to|of) )(?:\w+ )?(?:\w+s|children|people) (?:of )?$", re.I
)
_SERIES = re.compile(r"(?<=[a-z] )[A-Z][a-z]+ $|\bout of $")
_VERB_LIKE = re.compile(r"\b(?:is|was|has|costs|weighs|holds|takes|lasts|runs|measures|employs) $")


@dataclass(frozen=True)
class _Setting:
    """The words around a quantity, within its sentence."""

    nearness: dict[str, float]
    counted: frozenset[str]
    reversing: bool
    series: str
    """What a bare number belongs to, where it counts nothing: "Windows" 10, or "out of" 5."""


def _setting(text: str, quantity: Quantity) -> _Setting:
    before = _SENTENCE_END.split(text[max(0, quantity.start - 120) : quantity.start])[-1]
    after = _SENTENCE_END.split(text[quantity.end : quantity.end + 120])[0]
    nearness = {
        stem: 1 / (2 + distance)
        for side in (terms(before)[::-1], terms(after))
        for distance, stem in reversed(list(enumerate(side[:8])))
    }
    counted = []
    for word in words(re.split(r"[,.;:)]", after)[0])[:2]:
        if not (stem := term(word)):
            break
        counted.append(stem)
    restricts = (
        quantity.bound in ("above", "below")
        and _RESTRICTED_NOUN.search(before)
        and not _VERB_LIKE.search(before)
        and (words(after) or re.search(r"\b(?:for|on) ", before))
    )
    clause = before.rpartition(",")[2] + " " + after.partition(",")[0]
    reversing = bool(restricts or _REVERSING.search(clause))
    series = _SERIES.search(before) if quantity.dimension == COUNT else None
    return _Setting(nearness, frozenset(counted), reversing, series[0].lower() if series else "")


def _alignment(dimension: str, a: _Setting, b: _Setting) -> float:
    """Above zero if two quantities may be about the same thing."""
    if a.series and a.series != b.series and a.series.strip() not in b.nearness:
        return 0
    shared = sum(min(near, b.nearness.get(stem, 0)) for stem, near in a.nearness.items())
    if dimension == COUNT and a.counted and b.counted and not a.counted & b.counted:
        return shared if shared > 0.7 else 0
    return shared


def _rounds_to(value: float, claimed: Quantity, tolerance: float) -> bool:
    """Whether the claimed number is the value, rounded to the digits that it shows."""
    shown = claimed.stated[0] / claimed.factor
    mantissa, _, exponent = f"{shown:.9e}".partition("e")
    step = 10.0 ** (int(exponent) - len(mantissa.rstrip("0").partition(".")[2]))
    return abs(value / claimed.factor - shown) <= min(step / 2, abs(shown) * tolerance)


def _implies(stated: Quantity, claimed: Quantity) -> bool:
    if claimed.bound == "range":  # "3-1" and "from 10 to 20" are not intervals.
        rounded = claimed.dimension == "temperature" and stated.factor != claimed.factor
        return len(stated.stated) == 2 and all(
            math.isclose(a, b, abs_tol=0.6 * rounded)
            for a, b in zip(stated.stated, claimed.stated, strict=True)
        )
    converted = stated.factor != claimed.factor and not stated.bound and not claimed.bound
    if converted and claimed.dimension == "temperature":
        return abs(stated.low - claimed.low) <= 0.3
    ratio = math.log10(stated.factor / claimed.factor)
    inexact = converted and (abs(ratio - round(ratio)) > 1e-9 or claimed.dimension == "percent")
    return stated.within(claimed) or (inexact and _rounds_to(stated.low, claimed, 0.02))


def _is_loose(claimed: Quantity, wording: str, peers: list[Quantity]) -> bool:
    if claimed.dimension in MOMENTS:
        twelve_hours = claimed.dimension == CLOCK and not re.search(r"[ap]\.?m", wording, re.I)
        return any(
            (peer.overlaps(claimed) and not claimed.bound)
            or (twelve_hours and abs(peer.low - claimed.low) == 720)
            for peer in peers
        )
    values = [value for peer in peers for value in peer.stated]
    if claimed.bound == "about":
        return any(abs(value - claimed.stated[0]) <= 0.15 * abs(value) for value in values)
    if len(claimed.stated) == 2:
        points = [peer for peer in peers if len(peer.stated) == 1]
        return any(point.within(claimed) for point in points)
    target = claimed.stated[0]
    if not claimed.bound or wording.lower().startswith(("over ", "up to ")):
        if any(math.isclose(value, target) for value in values):
            return True
        if not claimed.bound and any(_rounds_to(value, claimed, 0.02) for value in values):
            return True
    # A total or a difference, as "five people" of "three men and two women".
    return not claimed.bound and any(
        math.isclose(result, target)
        for a, b in combinations(values[:12], 2)
        for result in (a + b, abs(a - b))
    )


def _is_broken_up(text: str, wording: str) -> bool:
    """Whether the text has the claim's number as tokenised text writes it: "3, 000"."""
    numerals = re.findall(r"\d+(?:[,.]\d+)+", wording)
    return any(re.sub("([,.])", r"\1 ", numeral) in text for numeral in numerals)


def _is_there_with_no_unit(offered: Sequence[Quantity], claimed: Quantity, wording: str) -> bool:
    """Whether the text has the claim's number, under a unit that was left out or is not known."""
    numerals = [float(n.replace(",", "")) for n in re.findall(r"\d[\d,]*(?:\.\d+)?", wording)]
    counts = (list(each.stated) for each in offered if each.dimension == COUNT)
    return claimed.dimension != COUNT and not claimed.bound and numerals in counts


def _compare(
    text: str, offered: Sequence[Quantity], hypothesis: str, claimed: Quantity
) -> Comparison:
    wording = hypothesis[claimed.start : claimed.end]
    peers = [q for q in offered if q.dimension == claimed.dimension]
    for peer in peers:
        if text[peer.start : peer.end].lower() == wording.lower():
            return Comparison(claimed, Finding.SUPPORTED, peer)
    mine = _setting(hypothesis, claimed)
    settings = {peer: _setting(text, peer) for peer in peers}
    fit = {peer: _alignment(claimed.dimension, mine, settings[peer]) for peer in peers}
    peers.sort(key=lambda peer: -fit[peer])

    for peer in peers:
        if _implies(peer, claimed):
            same = _implies(claimed, peer) or not (claimed.bound or peer.bound)
            if same or (fit[peer] and not (mine.reversing or settings[peer].reversing)):
                return Comparison(claimed, Finding.SUPPORTED, peer)
            if fit[peer]:
                return Comparison(claimed, Finding.LOOSE)
    if not peers or not fit[peers[0]]:
        return Comparison(claimed, Finding.ABSENT)
    closest = peers[0]
    if (
        mine.reversing
        or settings[closest].reversing
        or wording.lower() == "one"  # "One of the"
        or _is_broken_up(text, wording)
        or _is_there_with_no_unit(offered, claimed, wording)
        or _is_loose(claimed, wording, peers)
    ):
        return Comparison(claimed, Finding.LOOSE)
    finding = Finding.TOO_SPECIFIC if closest.overlaps(claimed) else Finding.CONFLICTING
    return Comparison(claimed, finding, closest)


@lru_cache(1024)
def compare_values(text: str, hypothesis: str) -> tuple[Comparison, ...]:
    """What the text says of each quantity in the hypothesis."""
    claims = quantities(hypothesis)
    offered = quantities(text) if claims else ()
    dated = {q.start for q in claims if q.dimension == DATE}
    return tuple(
        _compare(text, offered, hypothesis, claimed)
        for claimed in claims
        if not (claimed.dimension != DATE and claimed.start in dated)
    )
