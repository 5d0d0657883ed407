"""What goes into a judge: a caller's pair, and the cases that its claims become."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Generic, NamedTuple, TypeVar

from entails.core.errors import InputError
from entails.core.labels import Label, label_named

T = TypeVar("T")


@dataclass(frozen=True)
class Pair:
    """A hypothesis and its text, or its several sources. The rest is optional."""

    text: str | Sequence[str]
    hypothesis: str
    label: Label | None = None
    id: str | None = None
    group: str | None = None
    """A slice of the data, for reporting."""
    doc: str | None = None
    """Pairs with the same ``doc`` stay together in folds and resamples."""
    question: str | None = None
    spans: Sequence[tuple[int, int]] | None = None
    """The stretches of the hypothesis that are not supported; None if that is not known."""
    asides: Sequence[tuple[int, int]] | None = None
    """The stretches that assert nothing; None if that is not known."""

    def __post_init__(self) -> None:
        if self.label is not None and not isinstance(self.label, Label):
            label = label_named(str(self.label))
            if label is None:
                raise InputError(
                    f"The label {self.label!r} is unknown. Use one of: {', '.join(Label)}."
                )
            object.__setattr__(self, "label", label)


PairLike = Pair | Sequence[Any] | Mapping[str, Any]


def as_pair(value: PairLike) -> Pair:
    """Accept a ``Pair``, ``(text, hypothesis[, label])``, or a mapping with ``Pair``'s fields."""
    if isinstance(value, Pair):
        return value
    if isinstance(value, Mapping):
        if "sources" in value and "text" not in value:
            value = {**value, "text": value["sources"]}
        if "text" in value and "hypothesis" in value:
            return Pair(**{name: value[name] for name in Pair.__annotations__ if name in value})
        raise InputError(f"A pair needs the keys 'text' and 'hypothesis'; this has {list(value)}.")
    if not isinstance(value, str | bytes) and hasattr(value, "__len__") and len(value) in (2, 3):
        return Pair(*value)
    raise InputError(f"A pair is (text, hypothesis), not {repr(value)[:60]}.")


class View(IntEnum):
    """One of the ``Views``. Saved judges hold these numbers."""

    BEST = 0
    COVERING = 1
    WIDE = 2


class Views(NamedTuple, Generic[T]):
    """A claim's evidence at three widths."""

    best: T
    """The best passage."""
    covering: T
    """The few passages that cover the claim."""
    wide: T
    """Those with their surroundings."""


@dataclass(frozen=True)
class Case:
    """What a member judges: one claim, and its evidence as ``text``."""

    text: str
    hypothesis: str
    narrower: tuple[str, ...] = ()
    """The best and the covering view, where ``text`` is the wide view of a long source."""

    @property
    def selected(self) -> bool:
        """Whether its evidence was selected from a long source, and is no short text, whole."""
        return bool(self.narrower)

    @property
    def views(self) -> Views[str]:
        best, covering = self.narrower or (self.text, self.text)
        return Views(best, covering, self.text)
