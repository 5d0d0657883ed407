"""Whether an audit passes. A gate with nothing to go on fails."""

from dataclasses import dataclass

from entails.evaluation.audit import Baseline, Counts, Gate
from entails.evaluation.thresholds import require_rate

ERRORS = "errors"


def _percents(share: float, limit: float) -> tuple[str, str]:
    """With digits enough that a near miss does not read as a tie."""
    digits = next((d for d in range(1, 8) if f"{share:.{d}%}" != f"{limit:.{d}%}"), 1)
    return f"{share:.{digits}%}", f"{100 * limit:.10g}%"


def _rate_gate(counts: Counts, least: float) -> Gate:
    if counts.rate is None:
        return Gate("rate", False, "No answer was supported or unsupported, so there is no rate.")
    rate, limit = _percents(counts.rate, least)
    passed = counts.rate >= least
    verb = "meets" if passed else "is under"
    return Gate("rate", passed, f"The supported rate, {rate}, {verb} the required {limit}.")


def _share_gate(name: str, count: int, rows: int, most: float, what: str) -> Gate:
    share, limit = _percents(count / rows, most)
    allowed = f"at most {limit} may" if most else "none may"
    message = f"{count:,} of {rows:,} {what} ({share}); {allowed}."
    return Gate(name, count / rows <= most, message)


def _baseline_gate(old: Baseline) -> Gate:
    if not old.paired:
        why = "No answer is supported or unsupported in both logs under one id or question"
        return Gate("baseline", False, f"{why}, so nothing can be compared with {old.name}.")
    finding = (
        f"a drop beyond chance (p = {old.p_value:.2g})"
        if old.dropped
        else f"a drop within chance (p = {old.p_value:.2g})"
        if old.worse > old.better
        else "no drop"
    )
    changes = f"{old.worse:,} got worse and {old.better:,} better"
    message = f"Of {old.paired:,} answers paired with {old.name}, {changes}: {finding}."
    return Gate("baseline", not old.dropped, message)


@dataclass(frozen=True)
class Limits:
    """Each is a share from 0 to 1."""

    fail_under: float | None = None
    max_abstained: float | None = None
    max_errors: float = 0.0

    def __post_init__(self) -> None:
        for name, share in vars(self).items():
            if share is not None:
                require_rate(share, f"--{name.replace('_', '-')}")

    def gates(self, counts: Counts, old: Baseline | None) -> tuple[Gate, ...]:
        gates = []
        if self.fail_under is not None:
            gates.append(_rate_gate(counts, self.fail_under))
        if self.max_abstained is not None:
            most, what = self.max_abstained, "answers abstain"
            gates.append(_share_gate("abstentions", counts.abstained, counts.rows, most, what))
        if old:
            gates.append(_baseline_gate(old))
        logs = [(ERRORS, counts, "rows have errors")]
        if old:
            logs.append((f"baseline {ERRORS}", old.counts, f"rows of {old.name} have errors"))
        for name, log, what in logs:
            if log.errors:
                gates.append(_share_gate(name, log.errors, log.rows, self.max_errors, what))
        return tuple(gates)
