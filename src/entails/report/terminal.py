"""Results in the terminal. Users' text is printed as text, never as markup or escapes."""

from collections.abc import Iterable

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from entails.core.verdict import Aside, Claim, Verdict
from entails.features.paper import MEANINGS
from entails.report.tables import Table
from entails.report.wording import MARKS, one_line, standing, summary

_COLOURS = {
    "supported": "green",
    "unsupported": "yellow",
    "contradicted": "red",
    "disputed": "magenta",
}


def _console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def _indented(console: Console, text: Text, indent: int = 4) -> None:
    """Wrapped for a person; on one line for a pipe."""
    if console.is_terminal:
        console.print(Padding.indent(text, indent))
    else:
        console.print(" " * indent + text.plain, soft_wrap=True)


def print_tables(tables: Iterable[Table]) -> None:
    console = _console()
    for table in tables:
        rows = [[one_line(cell) for cell in row] for row in (table.header, *table.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        console.print(one_line(table.title), style="bold", soft_wrap=True)
        for number, (first, *rest) in enumerate(rows):
            cells = [cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True)]
            line = "  ".join([first.ljust(widths[0]), *cells]).rstrip()
            console.print(line, style=None if number else "underline", soft_wrap=True)
        console.print(table.note + "\n" * bool(table.note), style="dim", soft_wrap=True)


def _print_members(console: Console, claim: Claim) -> None:
    for opinion in claim.members:
        _indented(
            console,
            Text(f"{one_line(opinion.member)}: {opinion.label} {opinion.score:.2f}", "bold"),
        )
        for name, value in opinion.features.items():
            _indented(console, Text(f"{value:6.2f}  {name} {MEANINGS.get(name, '')}".rstrip()), 6)


def _print_claim(console: Console, claim: Claim) -> None:
    word = standing(claim)
    head = f"{MARKS[word]} {word} {claim.score:.2f}"
    _indented(
        console, Text.assemble((head, f"bold {_COLOURS[word]}"), "  ", one_line(claim.text)), 0
    )
    if one_line(claim.judged_as).lower() not in one_line(claim.text).lower():
        _indented(console, Text(f"read as: {one_line(claim.judged_as)}", "dim"))
    for evidence in claim.evidence:
        stance = f" ({evidence.stance})" if evidence.stance else ""
        place = (f"{one_line(evidence.place)}{stance}: ", "dim")
        _indented(console, Text.assemble(place, one_line(evidence.text)))
    if not claim.evidence:
        _indented(console, Text("Nothing in the sources is about this.", "dim"))
    _print_members(console, claim)


def print_check(verdict: Verdict) -> None:
    console = _console()
    parts: list[Claim | Aside] = [*verdict.claims, *verdict.set_aside]
    for part in sorted(parts, key=lambda part: part.start):
        if isinstance(part, Claim):
            _print_claim(console, part)
        else:
            _indented(
                console, Text(f"· set aside ({part.reason})  {one_line(part.text)}", "dim"), 0
            )
    console.print(
        f"\n{summary(verdict)}: {verdict.label} (score {verdict.score:.2f})", style="bold"
    )


def print_judgement(verdict: Verdict) -> None:
    if len(verdict.claims) > 1 or verdict.set_aside:
        print_check(verdict)
        return
    console, claim = _console(), verdict.claims[0]
    shares = ", ".join(f"{label} {share:.2f}" for label, share in verdict.probabilities.items())
    style = f"bold {_COLOURS[standing(claim)]}"
    console.print(
        Text.assemble(
            (verdict.label, style), f"  score {verdict.score:.2f}  ", (f"({shares})", "dim")
        ),
        soft_wrap=True,
    )
    for evidence in claim.evidence:
        _indented(console, Text.assemble(("evidence: ", "dim"), one_line(evidence.text)))
    _print_members(console, claim)
