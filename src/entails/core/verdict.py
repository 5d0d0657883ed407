"""What a judge returns."""

from dataclasses import dataclass, replace
from typing import Any

from entails.core.labels import Label
from entails.core.weakest import weakest


@dataclass(frozen=True)
class Evidence:
    """A passage of a source. ``sources[source][start:end] == text``."""

    source: int
    start: int
    end: int
    text: str
    file: str | None = None
    line: int | None = None
    page: int | None = None
    stance: Label | None = None
    """Set where sources disagree: what this one says of the claim."""

    @property
    def place(self) -> str:
        """For people: "report.pdf, page 3"."""
        where = f"page {self.page}" if self.page else f"line {self.line}" if self.line else None
        return ", ".join(filter(None, [self.file or f"source {self.source + 1}", where]))


@dataclass(frozen=True)
class Opinion:
    """One member's own answer on a claim, and the features behind it."""

    member: str
    label: Label
    score: float
    features: dict[str, float]


@dataclass(frozen=True)
class Mark:
    """Words in doubt. ``hypothesis[start:end] == text``."""

    start: int
    end: int
    text: str
    score: float
    """As every score, the probability of being supported: the lower, the surer the doubt."""


@dataclass(frozen=True)
class Citation:
    """A citation mark in the hypothesis, or one of the several sources that it names."""

    start: int
    end: int
    source: int | None
    """An index into the sources; None if it names none of them."""
    supports: bool | None
    """Whether that source backs the claim; None if the mark could not be checked."""


@dataclass(frozen=True)
class Claim:
    """One statement of the hypothesis. ``hypothesis[start:end] == text``."""

    text: str
    start: int
    end: int
    label: Label
    score: float
    probabilities: dict[str, float]
    evidence: tuple[Evidence, ...]
    judged_as: str
    """The claim as the members read it, with its context put in."""
    disputed: bool = False
    """Whether one source supports the claim and another contradicts it."""
    members: tuple[Opinion, ...] = ()
    """Filled in with ``explain=True``."""
    marks: tuple[Mark, ...] = ()
    """At least one if the claim fails, and none if it passes."""
    citations: tuple[Citation, ...] = ()
    miscited: bool = False
    """Whether it fails only because the sources that it cites do not back it, or are not there."""
    working: tuple[str, ...] = ()
    """With ``explain=True``: the arithmetic that leads to its numbers, like "84 + 91 = 175"."""

    @property
    def entailed(self) -> bool:
        return self.label is Label.ENTAILMENT


@dataclass(frozen=True)
class Aside:
    """Part of the hypothesis that asserts nothing by itself."""

    text: str
    start: int
    end: int
    reason: str


@dataclass(frozen=True)
class Verdict:
    """``score`` is the calibrated probability of entailment: that all of it is supported."""

    label: Label
    entailed: bool
    score: float
    probabilities: dict[str, float]
    claims: tuple[Claim, ...]
    set_aside: tuple[Aside, ...] = ()
    id: str | None = None
    abstained: bool = False
    """Whether it asserts nothing. It then has no claims, and is entailed."""
    language: str = "en"
    """The ISO 639-1 code of the language that most of it was read in."""

    @property
    def weakest(self) -> Claim | None:
        """The claim that gives it its score."""
        return self.claims[weakest([c.score for c in self.claims])] if self.claims else None

    def unexplained(self) -> "Verdict":
        """The verdict as it would be without ``explain=True``."""
        return replace(self, claims=tuple(replace(c, members=(), working=()) for c in self.claims))

    def to_dict(self) -> dict[str, Any]:
        """The verdict as the JSON object that the commands print."""
        return {"id": self.id} | dict(_plain(self))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Verdict | Claim | Evidence | Opinion | Aside | Mark | Citation):
        return {
            name: _plain(item)
            for name, item in vars(value).items()
            if (item is not None or isinstance(value, Citation))
            and (item or name not in ("members", "working"))
        }
    return value.value if isinstance(value, Label) else value
