"""The commands that take texts: judge, check and features; and the index that check keeps."""

import re
from typing import Annotated

import typer

import entails
from entails.cli import options
from entails.cli.output import print_json, require_writable, write_page
from entails.cli.sources import index_for, sources_for
from entails.core.errors import InputError
from entails.core.resources import DEFAULT

Text = Annotated[str, typer.Argument(help="The text, or - for standard input.")]
Hypothesis = Annotated[str, typer.Argument(help="The statement to judge, or - for standard input.")]


def shield_dashes(arguments: list[str]) -> list[str]:
    """Keep "- a bullet" and "-5 degrees" from being parsed as options. No argument has a NUL."""
    if arguments[:1] not in (["judge"], ["features"]):
        return arguments
    return [f"\0{a}" if re.match(r"-[\s\d]", a) else a for a in arguments]


def _require_one_stdin(*arguments: str) -> None:
    if arguments.count("-") > 1:
        raise InputError("Standard input (-) can stand for only one argument.")


def _texts(*arguments: str) -> list[str]:
    _require_one_stdin(*arguments)
    texts = [argument.removeprefix("\0") for argument in arguments]
    if "-" in texts:
        from entails.documents.files import read_text

        texts[texts.index("-")] = read_text("-")
    return texts


@options.grouped
def judge(
    text: Text,
    hypothesis: Hypothesis,
    model: options.Model = DEFAULT,
    json: options.Json = False,
    explain: options.Explain = False,
    question: options.Question = None,
    *,
    judging: options.Judging,
) -> None:
    """Say whether TEXT entails HYPOTHESIS."""
    text, hypothesis = _texts(text, hypothesis)
    loaded = judging.load(model)
    verdict = loaded.judge(text, hypothesis, question=question, explain=explain)
    if json:
        print_json(verdict.to_dict())
    else:
        from entails.report.terminal import print_judgement

        print_judgement(verdict)


@options.grouped
def check(
    answer_file: Annotated[str, typer.Argument(help="The answer or summary; - is standard input.")],
    source: Annotated[
        list[str],
        typer.Option(
            "--source",
            "-s",
            help="Text, Markdown, HTML, JSON, CSV, PDF, Office, mail or captions, or a folder. "
            "Repeat it for more.",
        ),
    ],
    model: options.Model = DEFAULT,
    json: options.Json = False,
    html: options.Html = None,
    explain: options.Explain = False,
    question: options.Question = None,
    no_index: Annotated[
        bool, typer.Option("--no-index", help="Neither use nor keep an index of sources on disk.")
    ] = False,
    *,
    judging: options.Judging,
) -> None:
    """Check each claim of an answer against its sources. Exits 1 if one is not supported."""
    from entails.documents.files import read_document

    _require_one_stdin(answer_file, *source)
    answer = read_document(answer_file).text
    disk = None if no_index else index_for(source)
    documents = sources_for(answer, answer_file, source, html, disk)
    require_writable(html, answer_file, *(str(document.file) for document in documents))
    loaded = judging.load(model)
    sources = disk.sources(documents) if disk else documents
    verdict = loaded.check(answer, sources, question=question, explain=explain or bool(html))
    if html:
        from entails.report.pages import check_page

        write_page(html, check_page(verdict, answer, documents, loaded.name, question))
    verdict = verdict if explain else verdict.unexplained()
    if json:
        print_json(verdict.to_dict())
    else:
        from entails.report.terminal import print_check

        print_check(verdict, [document.file for document in documents])
    raise typer.Exit(0 if verdict.entailed else 1)


def index(
    clear: Annotated[bool, typer.Option("--clear", help="Delete all that it holds.")] = False,
) -> None:
    """Show or clear the index that check keeps of large sources. It holds their text."""
    disk = entails.DiskIndex()
    if clear:
        disk.clear()
    print(f"{disk.folder}: {disk.size() / 1e6:,.1f} MB, of at most {disk.limit / 1e6:,g}")


def features(text: Text, hypothesis: Hypothesis, json: options.Json = False) -> None:
    """Show the paper's seventeen features of a pair."""
    from entails.features.paper import MEANINGS

    values = entails.pair_features(*_texts(text, hypothesis))
    if json:
        print_json(values)
    else:
        for name, value in values.items():
            print(f"{name:<4} {value:.3f}  {MEANINGS[name]}")
