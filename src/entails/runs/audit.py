"""Audit a log: judge the rows that have no verdict yet, count them all, and apply the gates."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby
from typing import Any

from entails.core.errors import InputError
from entails.core.verdict import Verdict
from entails.evaluation.audit import MOST_KEPT_ROWS, Audit, AuditedRow, BadRow, Baseline
from entails.evaluation.audit_tally import MOST_VALUES, OTHER_VALUES, AuditTally
from entails.evaluation.baseline import Pairing, Side
from entails.evaluation.gates import Limits
from entails.pipeline.judge import Judge
from entails.runs.workers import LocalWorkers, Workers, judge_rows
from entails.store.presets import load
from entails.tables.columns import Layout
from entails.tables.logs import NO_VALUE, Log, LogLike, StoredRow, cell, documents_of, group_name
from entails.tables.pair_files import Row
from entails.tables.stored_verdicts import is_table

_NOTES = {
    "stored": "Verdicts taken as they stand in {name}: {count:,}. --rejudge judges them again.",
    "table": "{name} is a table, which holds only the weakest claim of each answer. "
    "Write predict's output as JSON Lines to see them all.",
    "textless": "Verdicts whose answer and sources were not found in {name}: {count:,}. "
    "To see them, pass the --text-column and --hypothesis-column that predict had.",
    "sourceless": "Answers with no sources, so that any claim in them is unsupported: {count:,}. "
    "If a chat's sources are in its prompts, pass --text-column system or --text-column messages.",
}


def _groups(row: Row, by: Sequence[str], unseen: set[str]) -> dict[str, str]:
    groups = {}
    for column in by:
        try:
            groups[column] = group_name(cell(row, column))
            unseen.discard(column)
        except KeyError:
            groups[column] = NO_VALUE
    return groups


def _no_column(log: Log, unseen: set[str], row: Row) -> InputError:
    have = ", ".join(name[:30] for name in list(row.cells)[:20])
    return InputError(f"{log.name} has no column '{min(unseen)}' for --by (found: {have}).")


def _require_columns(log: Log, by: Sequence[str]) -> None:
    """Fail before the judging, where the log can be read twice."""
    if by and os.path.isfile(log.path):
        unseen = set(by)
        for row in Log(log.path, log.layout, rejudge=log.rejudge):
            _groups(row, by, unseen)
            if not unseen:
                return
        raise _no_column(log, unseen, row)


def _audited(row: Row, verdict: Verdict, groups: dict[str, str]) -> AuditedRow:
    if row.pair is None:
        return AuditedRow(row.id, None, "", (), verdict, groups)
    documents = documents_of(row.pair)
    texts, files = tuple(d.text for d in documents), tuple(d.file for d in documents)
    return AuditedRow(row.id, row.pair.question, row.pair.hypothesis, texts, verdict, groups, files)


def _baseline_notes(old: Baseline, by_position: bool) -> Iterator[str]:
    if by_position:
        yield "Rows were paired by their numbers. That is right only if both logs have one order."
    if old.only_new or old.only_old:
        yield (
            f"Answers with no partner, left out of the comparison: {old.only_new:,} here "
            f"and {old.only_old:,} in {old.name}."
        )
    if old.newly_abstained:
        yield (
            f"Answers that were supported and now abstain: {old.newly_abstained:,}. "
            "The comparison leaves abstentions out; --max-abstained limits them."
        )


@dataclass
class Auditor:
    """One audit. The judge is loaded, and its workers started, only if a row needs them."""

    load: Callable[[], Judge]
    start: Callable[[Judge], AbstractContextManager[Workers]]
    threshold: float | None = None
    """One that was asked for, which stored verdicts must agree with."""
    report: Callable[[Log, int], None] = lambda log, done: None
    _stack: ExitStack = field(default_factory=ExitStack, init=False)

    @cached_property
    def judge(self) -> Judge:
        return self.load()

    @cached_property
    def workers(self) -> Workers:
        return self._stack.enter_context(self.start(self.judge))

    def _outcomes(self, log: Log) -> Iterator[tuple[Row, Verdict | str]]:
        judging = False

        def needs_judging(row: Row) -> bool:
            """A bad row goes with those before it, so as not to cut a chunk short."""
            nonlocal judging
            judging = not isinstance(row, StoredRow) and (judging or row.pair is not None)
            return judging

        for needed, rows in groupby(log, needs_judging):
            if needed:
                yield from chain.from_iterable(judge_rows(rows, self.workers))
            else:
                yield from ((row, self._stored(row)) for row in rows)

    def _stored(self, row: Row) -> Verdict | str:
        if not isinstance(row, StoredRow) or (verdict := row.verdict) is None:
            return str(row.error)
        if self.threshold is not None and verdict.entailed != (verdict.score >= self.threshold):
            raise InputError(
                f"{row.place}: this verdict was given at another threshold than {self.threshold}. "
                "Pass --rejudge to judge the log again, or leave --threshold out."
            )
        return verdict

    def _count(
        self, log: Log, by: Sequence[str], side: Side, pairing: Pairing | None
    ) -> tuple[AuditTally, Counter[str]]:
        """The tally, and how many rows each of the notes is true of."""
        tally = AuditTally(by, MOST_KEPT_ROWS if side == "new" else 0)
        remarks, unseen = Counter[str](), set(by)
        for number, (row, outcome) in enumerate(self._outcomes(log), 1):
            groups = _groups(row, by, unseen)
            if isinstance(outcome, str):
                tally.add_bad(BadRow(row.id, outcome), groups)
            else:
                tally.add(audited := _audited(row, outcome, groups))
                if pairing:
                    pairing.add(side, audited, number)
                remarks["stored"] += isinstance(row, StoredRow)
                remarks["table"] += is_table(row.cells)
                remarks["sourceless" if row.pair else "textless"] += not audited.sources
            self.report(log, number)
        if unseen:
            raise _no_column(log, unseen, row)
        return tally, +remarks

    def audit(
        self,
        log: Log,
        baseline: Log | None,
        by: Sequence[str],
        limits: Limits,
        save: Callable[[Log, Judge, Workers], Log] | None = None,
    ) -> Audit:
        """``save`` judges the log to a file, and gives that to be counted in its place."""
        _require_columns(log, by)
        with self._stack:
            pairing = self._stack.enter_context(Pairing()) if baseline else None
            if baseline:
                old, old_remarks = self._count(baseline, (), "old", pairing)
                if old.counts().errors == old.counts().rows:
                    raise InputError(
                        f"{old.bad_rows[0].error} No row of the baseline can be used: "
                        "give an older log, or its verdicts."
                    )
            counted = save(log, self.judge, self.workers) if save else log
            tally, remarks = self._count(counted, by, "new", pairing)
            if save:
                del remarks["stored"]
            counts, comparison = tally.counts(), None
            notes = [_NOTES[why].format(name=log.name, count=n) for why, n in remarks.items()]
            judged = counts.rows - counts.errors
            fresh = judged > remarks["stored"]
            if baseline and pairing:
                comparison = pairing.result(baseline.name, old.counts())
                notes += _baseline_notes(comparison, pairing.by_position)
                if fresh == bool(old_remarks["stored"]):
                    notes.append(
                        "One log was judged just now and the other earlier. "
                        "The comparison holds only if the model and threshold were the same."
                    )
        breakdowns, kept = tally.breakdowns(), tally.worst.rows()
        notes += [
            f"'{column}' has more than {MOST_VALUES:,} values; later ones are counted together."
            for column, values in breakdowns.items()
            if len(values) > MOST_VALUES and OTHER_VALUES in values
        ]
        return Audit(
            **vars(counts),
            name=log.name,
            model=self.judge.name if fresh else None,
            threshold=self.judge.threshold if fresh else None,
            histogram=tuple(tally.histogram),
            by=breakdowns,
            kept=kept,
            left_out=judged - len(kept),
            bad_rows=tuple(tally.bad_rows),
            baseline=comparison,
            gates=limits.gates(counts, comparison),
            notes=tuple(notes),
        )


def audit(
    log: LogLike,
    judge: Judge | None = None,
    *,
    by: str | Sequence[str] = (),
    baseline: LogLike | None = None,
    fail_under: float | None = None,
    max_abstained: float | None = None,
    max_errors: float = 0.0,
    rejudge: bool = False,
    **columns: Any,
) -> Audit:
    """The supported rate of a log of answers, its worst answers, and whether it ``passed``.

    A log is a file, or rows as mappings or pairs. A row that has a verdict is not judged again,
    and one that cannot be judged is counted in ``errors``. ``columns`` are as in ``read_pairs``.
    """
    layout, limits = Layout(**columns), Limits(fail_under, max_abstained, max_errors)
    old = None if baseline is None else Log(baseline, layout, rejudge=rejudge)
    if old and not old.path:
        old.name = "the baseline"
    auditor = Auditor(lambda: judge or load(), lambda judge: LocalWorkers(judge, 1))
    by = [by] if isinstance(by, str) else by
    return auditor.audit(Log(log, layout, rejudge=rejudge), old, by, limits)
