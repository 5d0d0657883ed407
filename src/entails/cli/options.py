"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

import entails

if TYPE_CHECKING:
    from entails.pipeline.judge import Judge
    from entails.tables.columns import Layout

MODEL_HELP = (
    "classic, small, base, large, multilingual, a trained judge's folder, or a Hugging Face "
    "checkpoint."
)
_RUNNING, _READING = "Running the model", "Reading the file"

Model = Annotated[str, typer.Option("--model", "-m", envvar="ENTAILS_MODEL", help=MODEL_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Html = Annotated[str | None, typer.Option(metavar="OUT", help="Also write a self-contained page.")]
Explain = Annotated[bool, typer.Option("--explain", help="Add each member's answer and features.")]
Question = Annotated[str | None, typer.Option(help="The question that was answered.")]
Threshold = Annotated[
    float | None, typer.Option(help="The least score that counts as entailed: 0.5 unless set.")
]
PairsFile = Annotated[
    str,
    typer.Argument(
        help="RTE XML, JSON Lines, JSON, CSV, TSV, xlsx or Parquet; - is standard input."
    ),
]

Threads = Annotated[
    int | None, typer.Option(help="Use at most this many cores.", rich_help_panel=_RUNNING)
]
Precision = Annotated[
    str, typer.Option(help="int8 (fast) or fp32 (exact).", rich_help_panel=_RUNNING)
]
Device = Annotated[
    str, typer.Option(help="cpu, or cuda with the torch extra.", rich_help_panel=_RUNNING)
]
NoCitations = Annotated[
    bool, typer.Option("--no-citations", help="Do not check citation marks against their sources.")
]

Column = Annotated[str | None, typer.Option(metavar="NAME", rich_help_panel=_READING)]
Labels = Annotated[
    str | None,
    typer.Option(
        help="What the labels mean, like 0=entailment,1=not_entailment.", rich_help_panel=_READING
    ),
]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass, and show each of its fields as an option."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [
        parameter.replace(kind=parameter.KEYWORD_ONLY)
        for name in own
        for parameter in fields.get(name, {name: own[name]}).values()
    ]

    @wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields[name]})
        command(**values)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run


@dataclass(frozen=True)
class Running:
    """How a model is loaded."""

    threshold: Threshold = None
    threads: Threads = None
    precision: Precision = "int8"
    device: Device = "cpu"

    def load(self, model: str) -> "Judge":
        given = asdict(self)
        return entails.load(model, citations=not given.pop("no_citations", False), **given)


@dataclass(frozen=True)
class Judging(Running):
    no_citations: NoCitations = False


@dataclass(frozen=True)
class Columns:
    """How a file of pairs is read."""

    text_column: Column = None
    hypothesis_column: Column = None
    label_column: Column = None
    id_column: Column = None
    question_column: Column = None
    sheet: Column = None
    labels: Labels = None

    def layout(self, **more: str | None) -> "Layout":
        named = {name.removesuffix("_column"): value for name, value in asdict(self).items()}
        return layout(**named, **more)


def layout(labels: str | None, **columns: str | None) -> "Layout":
    from entails.tables.columns import Layout, parse_labels

    return Layout(labels=parse_labels(labels) if labels else {}, **columns)
