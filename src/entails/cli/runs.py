"""What predict and audit share: their workers, and a run that can be resumed."""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from entails.cli.output import BadRows, say
from entails.cli.pipes import reader_has_left

if TYPE_CHECKING:
    from entails.pipeline.judge import Judge
    from entails.runs.cluster import ClusterWorkers
    from entails.runs.predict import Run
    from entails.runs.workers import LocalWorkers, Workers
    from entails.tables.pair_files import PairFile

Restart = Annotated[bool, typer.Option("--restart", help="Discard an unfinished run.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


def start_workers(
    judge: "Judge", threads: int | None, scheduler: str | None, explain: bool = False
) -> "ClusterWorkers | LocalWorkers":
    from entails.encoder.runner import Runtime
    from entails.runs.cluster import ClusterWorkers
    from entails.runs.workers import LocalWorkers

    if scheduler:
        return ClusterWorkers(judge, scheduler, explain)
    return LocalWorkers(judge, Runtime(threads).cores, explain)


def write_verdicts(
    source: "PairFile",
    judge: "Judge",
    workers: "Workers",
    output: str | None,
    kind: str,
    *,
    restart: bool,
    explain: bool = False,
    update: Callable[[int, int | None], None] | None,
    bad: BadRows | None,
) -> "Run":
    """To standard output, if there is no ``output``."""
    from entails.runs.predict import Run
    from entails.store.storage import fingerprint

    def report(run: Run, messages: list[str]) -> None:
        if run.resumed and run.rows == run.resumed:
            say(f"Resuming after {run.resumed:,} rows.")
        if bad:
            for message in messages:
                bad.add(message)
        if update and run.rows:
            update(run.rows, source.expected_rows)
        if reader_has_left():
            raise BrokenPipeError

    run = Run(source, workers, kind, report)
    if output:
        chosen = repr((source.layout, explain, judge.citations))
        settings = {"model": fingerprint(judge), "choice of options": chosen}
        run.to_file(output, settings, restart=restart)
    else:
        with suppress(BrokenPipeError):  # The reader has all that it wants.
            run.to_stream(sys.stdout.buffer)
    return run
