"""The commands that take files of pairs: predict, evaluate, train and reproduce."""

import sys
from contextlib import ExitStack, nullcontext
from itertools import chain, tee
from pathlib import Path
from typing import Annotated

import typer

import entails
from entails.cli import options, runs
from entails.cli.output import BadRows, print_json, progress, require_writable, say, write_page
from entails.core.errors import InputError
from entails.core.resources import DEFAULT


@options.grouped
def predict(
    pairs_file: options.PairsFile,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="Write here. An interrupted run then resumes."),
    ] = None,
    model: options.Model = DEFAULT,
    format: Annotated[
        str | None,
        typer.Option(help="jsonl, json, csv, tsv, xlsx, parquet or run; else by the extension."),
    ] = None,
    restart: runs.Restart = False,
    scheduler: runs.Scheduler = None,
    explain: options.Explain = False,
    *,
    judging: options.Judging,
    columns: options.Columns,
) -> None:
    """Judge every pair of a file, in order."""
    from entails.tables.pair_files import PairFile
    from entails.tables.results import format_of

    output = None if output == "-" else output
    require_writable(output, pairs_file)
    kind = format_of(output, format)
    source = PairFile(pairs_file, columns.layout(), gold=False)
    judge = judging.load(model)
    with (
        runs.start_workers(judge, judging.threads, scheduler, explain) as workers,
        progress("Judging") if output or not sys.stdout.isatty() else nullcontext() as update,
    ):
        run = runs.write_verdicts(
            source,
            judge,
            workers,
            output,
            kind,
            restart=restart,
            explain=explain,
            update=update,
            bad=BadRows(),
        )
    if output:
        say(f"Wrote {run.rows:,} rows to {output}")
    if run.errors:
        raise InputError(f"{run.errors:,} of {run.rows:,} rows could not be judged.")


@options.grouped
def evaluate(
    pairs_file: options.PairsFile,
    model: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            "-m",
            envvar="ENTAILS_MODEL",
            help=f"{options.MODEL_HELP} Repeat it to compare. Unless set: {DEFAULT}.",
        ),
    ] = None,
    json: options.Json = False,
    html: options.Html = None,
    false_alarms: Annotated[
        float | None,
        typer.Option(
            metavar="RATE",
            help="Name the threshold that fails at most this share of supported pairs.",
        ),
    ] = None,
    misses: Annotated[
        float | None,
        typer.Option(
            metavar="RATE", help="Name the threshold that passes at most this share of the others."
        ),
    ] = None,
    *,
    judging: options.Judging,
    columns: options.Columns,
    group_column: options.Column = None,
    doc_column: options.Column = None,
) -> None:
    """Score one judge on labelled pairs, or compare several."""
    from entails.encoder.runner import Runtime
    from entails.evaluation.metrics import Tally
    from entails.report import pages, tables, terminal
    from entails.report.threshold_tables import threshold_tables
    from entails.runs.workers import LocalWorkers, judge_rows
    from entails.tables.pair_files import PairFile

    require_writable(html, pairs_file)
    layout = columns.layout(group=group_column, doc=doc_column)
    source = PairFile(pairs_file, layout)
    judges = [judging.load(name) for name in model or [DEFAULT]]
    tally, bad = Tally(judges, false_alarms, misses), BadRows()
    copies = tee((row for row in source if not row.pair or tally.scoreable(row.pair)), len(judges))
    with ExitStack() as stack, progress("Judging") as update:
        streams = [
            chain.from_iterable(
                judge_rows(
                    rows, stack.enter_context(LocalWorkers(judge, Runtime(judging.threads).cores))
                )
            )
            for judge, rows in zip(judges, copies, strict=True)
        ]
        for done, judged in enumerate(zip(*streams, strict=True), 1):
            row, outcomes = judged[0][0], [outcome for _, outcome in judged]
            verdicts = [outcome for outcome in outcomes if not isinstance(outcome, str)]
            if row.pair and len(verdicts) == len(judges):
                tally.add(row.pair, verdicts)
            else:
                bad.add(next(outcome for outcome in outcomes if isinstance(outcome, str)))
            update(done + tally.unlabelled, source.expected_rows)
    tally.errors = bad.count
    evaluation = tally.result()
    if html:
        write_page(html, pages.evaluation_page(evaluation, source.name))
    if json:
        print_json(evaluation.to_dict())
    else:
        for scores in evaluation.models:
            terminal.print_tables([*tables.model_tables(scores), *threshold_tables(scores)])
        terminal.print_tables(tables.comparison_tables(evaluation))
        print(tables.left_out(evaluation), end="\n" if tables.left_out(evaluation) else "")
    if bad.count:
        raise InputError(
            f"{bad.count:,} of the rows could not be judged, and the scores leave them out."
        )


@options.grouped
def train(
    pairs_files: Annotated[list[str], typer.Argument(help="Files of labelled pairs.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the judge.")],
    model: options.Model = DEFAULT,
    members: Annotated[
        list[str] | None,
        typer.Option(
            "--member",
            "--members",
            help="In place of the model's own, like Lex,knn:Sim,overlap,base,head:base.",
        ),
    ] = None,
    combiner: Annotated[
        str | None,
        typer.Option(help="stack, stack:paper, vote, vote:entropy, vote:prototype or cascade."),
    ] = None,
    folds: Annotated[int, typer.Option(help="Folds of cross-validation.")] = 10,
    seed: Annotated[int, typer.Option(min=0, help="Seed for drawing the folds.")] = 0,
    adapters: Annotated[
        bool, typer.Option("--adapters", help="Refit the reader's upper layers too. Needs torch.")
    ] = False,
    json: options.Json = False,
    *,
    running: options.Running,
    columns: options.Columns,
    doc_column: options.Column = None,
) -> None:
    """Refit a model's recipe on your labelled pairs."""
    from dataclasses import replace

    from entails.pipeline.saving import require_replaceable
    from entails.tables.pair_files import PairFile

    require_replaceable(output)
    layout = columns.layout(doc=doc_column)
    pairs = []
    for row in chain.from_iterable(PairFile(path, layout) for path in pairs_files):
        if row.pair is None:
            raise InputError(row.error)
        pairs.append(replace(row.pair, id=f"{row.id} ({row.place})"))
    start = running.load(model)
    names = [name.strip() for entry in members or () for name in entry.split(",")]
    with progress("Measuring") as update:
        result = entails.train(
            pairs,
            start,
            members=names,
            combiner=combiner,
            folds=folds,
            seed=seed,
            adapters=adapters,
            progress=update,
        )
    result.save(output)
    if unlabelled := len(pairs) - result.pairs:
        say(f"Left out {unlabelled:,} rows with no gold label.")
    if json:
        figures = {name: value for name, value in vars(result).items() if name != "judge"}
        print_json(figures | {"gain": result.gain, "unlabelled": unlabelled, "folder": str(output)})
        return
    tested = "Held-out accuracy, after training on" if adapters else "Cross-validated accuracy on"
    print(f"{tested} {result.pairs:,} pairs: {100 * result.accuracy:.1f}")
    if result.gain is not None:
        print(
            f"Gain over {model} ({100 * (result.accuracy - result.gain):.1f}): "
            f"{100 * result.gain:+.1f} points"
        )
    if result.careless:
        print("The new reader passed more answers with the wrong sources, so the old one is kept.")
    elif not result.adapted:
        print(f"That is no clear gain, so the saved judge behaves as {model} does.")
    print(f"Saved. Use it with --model {output}")


def reproduce(
    rte_folder: Annotated[
        Path, typer.Argument(help="The folder of rte1_dev.xml, rte2_test.xml and the rest.")
    ],
    json: options.Json = False,
    html: options.Html = None,
) -> None:
    """Rerun the paper's experiments, and show our figures beside its own."""
    from entails.evaluation.reproduce import reproduce as run
    from entails.report import reproduction, terminal

    require_writable(html, *map(str, rte_folder.glob("*.xml")))
    result = run(rte_folder, say)
    if html:
        write_page(html, reproduction.reproduction_page(result))
    if json:
        print_json(result)
    else:
        terminal.print_tables(reproduction.reproduction_tables(result))
