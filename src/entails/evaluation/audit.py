"""What an audit of unlabelled answers finds. The terminal, CI files and the page all show this."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from entails.core.verdict import Verdict

BINS = 20
MOST_KEPT_ROWS = 10_000
MOST_KEPT_CHARACTERS = 40_000_000
MOST_LISTED = 100
"""Of bad rows, and of changes each way."""


@dataclass(frozen=True)
class Counts:
    """``rows`` is the sum of the next four."""

    rows: int
    supported: int
    unsupported: int
    abstained: int
    errors: int
    miscited: int
    """How many of the unsupported answers have a claim that cites the wrong source."""
    rate: float | None
    """supported / (supported + unsupported); None if there are neither."""
    interval: tuple[float, float] | None
    """Wilson's 95% interval of the rate."""


@dataclass(frozen=True)
class AuditedRow:
    """The answer is empty, with no sources, if the log holds a verdict but not its texts."""

    id: str
    question: str | None
    answer: str
    sources: tuple[str, ...]
    verdict: Verdict
    groups: dict[str, str] = field(default_factory=dict)
    """Its value in each column of the breakdowns."""
    files: tuple[str | None, ...] = ()
    """The name of each source, where it has one."""


@dataclass(frozen=True)
class BadRow:
    id: str
    error: str


@dataclass(frozen=True)
class Change:
    """An answer that was supported and is not now, or the other way round."""

    id: str
    question: str | None
    answer: str
    """The start of today's answer."""
    before: float
    after: float
    """The two scores."""


@dataclass(frozen=True)
class Baseline:
    """This log against an older one, on the rows that are in both."""

    name: str
    counts: Counts
    """Of the whole older log."""
    paired_by: str
    """Either id or question."""
    paired: int
    """Pairs in which both answers are supported or unsupported. The test is on these."""
    only_new: int
    only_old: int
    newly_abstained: int
    """Pairs in which a supported answer became an abstention."""
    worse: int
    better: int
    difference: float | None
    """The new rate less the old, on the paired rows."""
    p_value: float
    """The chance of a drop this large if nothing had changed: McNemar's exact test, one-sided."""
    dropped: bool
    """Whether the drop is beyond chance."""
    got_worse: tuple[Change, ...]
    got_better: tuple[Change, ...]
    """The largest changes first, up to ``MOST_LISTED`` each way."""


@dataclass(frozen=True)
class Gate:
    name: str
    passed: bool
    message: str
    """A sentence that says why."""


@dataclass(frozen=True)
class Audit(Counts):
    name: str
    """The log's."""
    model: str | None
    threshold: float | None
    """Both are None where the log's own verdicts were taken."""
    histogram: tuple[int, ...]
    """Supported and unsupported answers in each of ``BINS`` equal ranges of score, from 0 to 1."""
    by: dict[str, dict[str, Counts]]
    """For each chosen column, the counts of each of its values, the lowest rate first."""
    kept: tuple[AuditedRow, ...]
    """The worst first and abstentions last, within ``MOST_KEPT_ROWS`` and its like."""
    left_out: int
    """Judged rows that are counted, but not in ``kept``."""
    bad_rows: tuple[BadRow, ...] = ()
    """The first ``MOST_LISTED``."""
    baseline: Baseline | None = None
    gates: tuple[Gate, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences that a reader of the figures needs."""

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)

    def worst(self, count: int = 10) -> list[AuditedRow]:
        return [row for row in self.kept[:count] if not row.verdict.entailed]

    def to_dict(self, worst: int = 10) -> dict[str, Any]:
        """The JSON object that the command prints. Of the kept rows, it has only the worst."""
        whole = asdict(replace(self, kept=()))
        del whole["kept"], whole["left_out"]
        listed = [
            row.verdict.to_dict() | {"id": row.id, "question": row.question, "answer": row.answer}
            for row in self.worst(worst)
        ]
        return whole | {"passed": self.passed, "worst": listed}
