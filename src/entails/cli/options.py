"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from entails.tables.columns import Layout

MODEL_HELP = "classic, small, base, large, a trained judge's folder, or a Hugging Face checkpoint."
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

Column = Annotated[str | None, typer.Option(metavar="NAME", rich_help_panel=_READING)]
Labels = Annotated[
    str | None,
    typer.Option(
        help="What the labels mean, like 0=entailment,1=not_entailment.", rich_help_panel=_READING
    ),
]


def layout(labels: str | None, **columns: str | None) -> "Layout":
    from entails.tables.columns import Layout, parse_labels

    return Layout(labels=parse_labels(labels) if labels else {}, **columns)
