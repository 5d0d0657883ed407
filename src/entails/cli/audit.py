"""The audit command."""

import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

from entails.cli import options, runs
from entails.cli.output import BadRows, print_json, progress, require_writable, say, write_page
from entails.core.errors import InputError
from entails.core.resources import DEFAULT

if TYPE_CHECKING:
    from entails.evaluation.audit import Audit

_GATES = "Failing a build"


def _share(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="SHARE", help=help, rich_help_panel=_GATES
    )
    return option


@dataclass(frozen=True)
class Gates:
    fail_under: Annotated[
        float | None, _share("Exit 1 if the supported rate is under this, like 0.9.")
    ] = None
    max_abstained: Annotated[
        float | None, _share("Exit 1 if more of the answers than this assert nothing.")
    ] = None
    max_errors: Annotated[float, _share("Exit 2 if more of the rows than this have errors.")] = 0.0


@dataclass(frozen=True)
class Reports:
    json: options.Json = False
    html: options.Html = None
    junit: Annotated[str | None, typer.Option(metavar="OUT", help="Also write JUnit XML.")] = None
    markdown: Annotated[
        str | None, typer.Option(metavar="OUT", help="Also write a summary in Markdown.")
    ] = None
    worst: Annotated[
        int, typer.Option(min=0, max=10_000, help="How many of the worst answers to list.")
    ] = 10

    def write(self, audit: "Audit") -> None:
        from entails.report import audit_text

        if self.json:
            print_json(audit.to_dict(self.worst))
        else:
            audit_text.print_audit(audit, self.worst)
        if self.markdown:
            write_page(self.markdown, audit_text.markdown(audit, self.worst))
        if self.junit:
            from entails.report.junit import junit_xml

            write_page(self.junit, junit_xml(audit))
        if self.html:
            from entails.report.audit_page import audit_page

            shown = tuple(row for row in audit.kept if row.answer)
            left_out = audit.left_out + len(audit.kept) - len(shown)
            write_page(self.html, audit_page(replace(audit, kept=shown, left_out=left_out)))


def _require_files(inputs: list[str], verdicts: str | None, reports: Reports) -> None:
    from entails.runs.replacing import is_device

    if inputs.count("-") > 1:
        raise InputError("Standard input (-) can stand for only one of the two logs.")
    for path in inputs:
        if path != "-" and not os.path.exists(path):
            raise InputError(f"{path} cannot be read: there is no such file.")
    outputs = list(filter(None, [verdicts, reports.html, reports.junit, reports.markdown]))
    places = list(map(os.path.realpath, outputs))
    for output, place in zip(outputs, places, strict=True):
        require_writable(output, *inputs)
        if output == "-" or (output is verdicts and is_device(output)):
            raise InputError(f"An audit cannot write to {output}. Name a file.")
        if places.count(place) > 1 and not is_device(output):
            raise InputError(f"{output} is named for two outputs. Give each its own file.")


@options.grouped
def audit(
    log: Annotated[
        str,
        typer.Argument(
            help="Answers with their sources, chat logs, or predict's output; - is standard input."
        ),
    ],
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Break the rate down by this. It may be repeated."),
    ] = None,
    baseline: Annotated[
        str | None,
        typer.Option(
            metavar="OLD",
            help="Exit 1 if the drop from this older log is beyond chance.",
            rich_help_panel=_GATES,
        ),
    ] = None,
    model: options.Model = DEFAULT,
    *,
    reports: Reports,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", help="Keep the verdicts here. An interrupted run then resumes."
        ),
    ] = None,
    restart: runs.Restart = False,
    rejudge: Annotated[
        bool, typer.Option("--rejudge", help="Pass over the verdicts that the logs hold.")
    ] = False,
    scheduler: runs.Scheduler = None,
    gates: Gates,
    judging: options.Judging,
    columns: options.Columns,
) -> None:
    """Rate a log of answers, list the worst, and pass or fail a build."""
    from entails.evaluation.gates import ERRORS, Limits
    from entails.pipeline.judge import Judge
    from entails.runs.audit import Auditor
    from entails.runs.workers import Workers
    from entails.tables.logs import Log, Unjudged
    from entails.tables.results import format_of

    _require_files([log] if baseline is None else [log, baseline], output, reports)
    limits, layout = Limits(**vars(gates)), columns.layout()
    if (kind := format_of(output, None)) not in ("jsonl", "json"):
        raise InputError(f"Only JSON keeps every claim, so end {output} in .jsonl or .json.")
    with progress("Auditing") as update:

        def save(source: Log, judge: Judge, workers: Workers) -> Log:
            run = runs.write_verdicts(
                source, judge, workers, output, kind, restart=restart, update=update, bad=None
            )
            say(f"Wrote {run.rows:,} rows to {output}")
            return Log(str(output), layout)

        result = Auditor(
            lambda: judging.load(model),
            lambda judge: runs.start_workers(judge, judging.threads, scheduler),
            judging.threshold,
            lambda source, done: update(done, source.expected_rows),
        ).audit(
            (Unjudged if output else Log)(log, layout, rejudge=rejudge),
            None if baseline is None else Log(baseline, layout, rejudge=rejudge),
            by or (),
            limits,
            save if output else None,
        )
    bad = BadRows()
    for row in result.bad_rows:
        bad.add(row.error)
    reports.write(result)
    failed = [gate for gate in result.gates if not gate.passed]
    if errors := [gate.message for gate in failed if gate.name.endswith(ERRORS)]:
        raise InputError(f"{' '.join(errors)} Correct them, or allow some with --max-errors.")
    if failed:
        if reports.json:
            say(" ".join(f"Failed: {gate.message}" for gate in failed))
        raise typer.Exit(1)
