"""Results in the terminal. Users' text is printed as text, never as markup or escapes."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from entails.core.verdict import Aside, Claim, Verdict
from entails.features.paper import MEANINGS
from entails.report import wording
from entails.report.tables import Table
from entails.report.wording import one_line

_COLOURS = {
    "supported": "green",
    "unsupported": "yellow",
    "contradicted": "red",
    "disputed": "magenta",
    "miscited": "cyan",
    "abstained": "default",
}
_IN_ASCII = dict(zip("✓✗≠§·–−×÷≈→", "+ x ! # . - - x / ~ ->".split(), strict=True))

Part = str | tuple[str, str]
"""Text, or text and its style."""


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)

    def _spelled(self, match: re.Match[str]) -> str:
        """A character that the output's encoding lacks has a stand-in or an escape, never "?"."""
        if match[0].encode(self.console.encoding, "ignore"):
            return match[0]
        return _IN_ASCII.get(match[0]) or ascii(match[0])[1:-1]

    def line(self, *parts: Part, indent: int = 0, wrap: bool = True) -> None:
        """Wrapped for a person; on one line for a pipe."""
        text = Text()
        for part in parts:
            words, style = (part, "") if isinstance(part, str) else part
            text.append(re.sub(r"[^\0-\x7f]", self._spelled, words), style)
        if wrap and self.console.is_terminal:
            self.console.print(Padding.indent(text, indent))
        else:
            self.console.print(Text(" " * indent) + text, soft_wrap=True)

    def detail(self, *parts: Part) -> None:
        self.line(*parts, indent=4)


def print_tables(tables: Iterable[Table]) -> None:
    screen = Screen()
    for table in tables:
        rows = [[one_line(cell) for cell in row] for row in (table.header, *table.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        screen.line((one_line(table.title), "bold"), wrap=False)
        for number, (first, *rest) in enumerate(rows):
            cells = [" " * (w - cell_len(c)) + c for c, w in zip(rest, widths[1:], strict=True)]
            line = "  ".join([set_cell_size(first, widths[0]), *cells]).rstrip()
            screen.line((line, "" if number else "underline"), wrap=False)
        for note in table.note.splitlines():
            screen.line((one_line(note), "dim"), wrap=False)
        screen.line()


def _badge(judged: Claim | Verdict, text: str = "") -> Part:
    word = wording.standing(judged)
    return f"{wording.TERMS[word].symbol} {text or word}", f"bold {_COLOURS[word]}"


def _marked(claim: Claim) -> Iterator[Part]:
    """The claim on one line, with its doubted words underlined."""
    style, done = f"bold underline {_COLOURS[wording.standing(claim)]}", 0
    stretches = []
    for mark in claim.marks:
        start, end = (max(at - claim.start, done) for at in (mark.start, mark.end))
        stretches += [(claim.text[done:start], ""), (claim.text[start:end], style)]
        done = end
    for text, own in [*stretches, (claim.text[done:], "")]:
        yield one_line(f"|{text}|")[1:-1], own  # The bars keep a space at either end.


def _print_details(screen: Screen, claim: Claim, files: Sequence[str | None] = ()) -> None:
    if words := wording.doubted(claim):
        screen.detail(("in doubt: ", "dim"), words)
    if read := wording.reading(claim, always=bool(claim.members)):
        screen.detail((f"read as: {read}", "dim"))
    if claim.members or not all(citation.supports for citation in claim.citations):
        for note in wording.citation_notes(claim, files):
            screen.detail(note)
    for evidence in claim.evidence:
        screen.detail((f"{one_line(wording.place(evidence))}: ", "dim"), one_line(evidence.text))
    if not claim.evidence and not claim.entailed:
        screen.detail((wording.NO_EVIDENCE, "dim"))
    for step in claim.working:
        screen.detail(("working: ", "dim"), one_line(step))
    for opinion in claim.members:
        said = f"{wording.plain_label(opinion.label)} ({wording.chance(opinion.score)})"
        screen.detail((f"{one_line(opinion.member)}: {said}", "bold"))
        for name, value in opinion.features.items():
            feature = one_line(f"{name} {MEANINGS.get(name, '')}")
            screen.line(f"{value:6.2f}  {feature}", indent=6)


def print_check(verdict: Verdict, files: Sequence[str | None] = ()) -> None:
    screen = Screen()
    parts: list[Claim | Aside] = [*verdict.claims, *verdict.set_aside]
    for part in sorted(parts, key=lambda part: part.start):
        if isinstance(part, Claim):
            odds = f"  ({wording.chance(part.score)})"
            screen.line(_badge(part), "  ", *_marked(part), (odds, "dim"))
            _print_details(screen, part, files)
        else:
            screen.line((f"· set aside ({part.reason})  {one_line(part.text)}", "dim"))
    screen.line()
    if verdict.abstained:
        screen.line(_badge(verdict), f"  {wording.summary(verdict)}.")
    else:
        screen.line(
            _badge(verdict, wording.finding(verdict)),
            f": {wording.summary(verdict)}",
            (f"  ({wording.chance(verdict.score)})", "dim"),
        )


def print_judgement(verdict: Verdict) -> None:
    if len(verdict.claims) != 1 or verdict.set_aside:
        print_check(verdict)
        return
    screen, claim = Screen(), verdict.claims[0]
    meaning = wording.TERMS[wording.standing(claim)].meaning
    screen.line(_badge(claim), f"  {meaning}", (f"  ({wording.chance(verdict.score)})", "dim"))
    _print_details(screen, claim)
