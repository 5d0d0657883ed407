"""An audit for the terminal, and as Markdown for a CI job's summary or a pull request."""

import re
from collections.abc import Iterator, Sequence

from entails.evaluation.audit import Audit, AuditedRow, Baseline, Change, Counts, Gate
from entails.report import terminal
from entails.report.tables import Table, percent
from entails.report.wording import counted, one_line, reason

_MOST_VALUES, _MOST_LINES, _LONGEST_LINE = 30, 12, 300


def shortened(text: str, most: int = _LONGEST_LINE) -> str:
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most - 1]}…"


def headline(audit: Audit) -> str:
    if audit.rate is None or audit.interval is None:
        return "No answer is supported or unsupported, so there is no rate."
    low, high = map(percent, audit.interval)
    rated = counted(audit.supported + audit.unsupported, "answer")
    return (
        f"{percent(audit.rate)}% supported: {audit.supported:,} of {rated} "
        f"(95% interval {low}% to {high}%)."
    )


def _origin(audit: Audit) -> str:
    judge = f", judged by {audit.model} at threshold {audit.threshold:g}" if audit.model else ""
    return f"{audit.name}{judge}"


def _counts_table(title: str, rows: dict[str, Counts], note: str = "") -> Table:
    def cells(name: str, c: Counts) -> list[str]:
        numbers = (c.rows, c.supported, c.unsupported, c.miscited, c.abstained, c.errors)
        spread = "–".join(map(percent, c.interval or ())) or "–"
        return [shortened(name, 40), *(f"{n:,}" for n in numbers), percent(c.rate), spread]

    header = ["", *"Rows Supported Unsupported Miscited Abstained Errors Rate Interval".split()]
    return Table(title, header, [cells(*row) for row in rows.items()], note)


def count_tables(audit: Audit) -> Iterator[Table]:
    logs: dict[str, Counts] = {"This log": audit}
    if audit.baseline:
        logs["Baseline"] = audit.baseline.counts
    note = "Miscited answers are among the unsupported." if audit.miscited else ""
    yield _counts_table(_origin(audit), logs, note)
    for column, values in audit.by.items():
        more = len(values) - _MOST_VALUES
        note = f"{more:,} more, none with a lower rate, are in --json." if more > 0 else ""
        yield _counts_table(f"By {column}", dict(list(values.items())[:_MOST_VALUES]), note)


def row_lines(row: AuditedRow) -> list[str]:
    """The row's id and question, then why it fails."""
    first, *details = reason(row.verdict).splitlines()
    lines = [f"{shortened(row.id, 80)}: {first}"]
    lines += [f"  question: {shortened(row.question)}"] if row.question else []
    for line in details[:_MOST_LINES]:
        lines.append(" " * (2 + 2 * line.startswith(" ")) + shortened(line))
    return lines + ["  …"] * (len(details) > _MOST_LINES)


def _change_line(change: Change) -> str:
    about = shortened(change.question or change.answer, 120)
    return f"{shortened(change.id, 80)}: {change.before:.2f} to {change.after:.2f}  {about}"


def _part(shown: int, total: int) -> str:
    return f"{shown:,} of {total:,}" if shown < total else f"{total:,}"


def _changes(old: Baseline, most: int) -> Iterator[tuple[str, list[str]]]:
    ways = ("worse", old.got_worse, old.worse), ("better", old.got_better, old.better)
    for way, changes, total in ways:
        if shown := changes[:most]:
            title = f"Got {way} ({_part(len(shown), total)}), with the chance of support"
            yield title, list(map(_change_line, shown))


def _lists(audit: Audit, most: int) -> Iterator[tuple[str, list[str]]]:
    """Each list's title and lines."""
    if worst := audit.worst(most):
        title = f"Worst answers ({_part(len(worst), audit.unsupported)})"
        yield title, [line for row in worst for line in row_lines(row)]
    if audit.baseline:
        yield from _changes(audit.baseline, most)


def _ruling(gate: Gate) -> str:
    return "Passed" if gate.passed else "Failed"


def print_audit(audit: Audit, worst: int) -> None:
    """What matters most comes last, where it stays on the screen."""
    screen = terminal.Screen()
    for title, lines in _lists(audit, worst):
        screen.line((title, "bold"))
        for line in lines:
            screen.line(line.lstrip(), indent=len(line) - len(line.lstrip()))
        screen.line()
    terminal.print_tables(count_tables(audit))
    for note in audit.notes:
        screen.line((one_line(note), "dim"))
    screen.line((headline(audit), "bold"))
    for gate in audit.gates:
        colour = "green" if gate.passed else "red"
        screen.line((f"{_ruling(gate)}: ", f"bold {colour}"), one_line(gate.message))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$!@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", one_line(text))


def _fence(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _code_cell(text: str) -> str:
    """As code, where a forge makes no link of an address and notifies nobody who is @named."""
    fence, inner = _fence(text, 1), re.sub(r"(\\*)\|", r"\1\1\\|", one_line(text))
    return f"{fence} {inner} {fence}"


def _markdown_table(table: Table) -> str:
    rule = [":--", *["--:"] * (len(table.header) - 1)]
    body = ([_code_cell(first), *rest] for first, *rest in table.rows)
    grid = "\n".join(f"| {' | '.join(row)} |" for row in (table.header, rule, *body))
    return "\n\n".join(filter(None, [f"### {_escaped(table.title)}", grid, table.note]))


def _markdown_list(title: str, lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    return f"### {title}\n\n{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def markdown(audit: Audit, worst: int) -> str:
    bad = [shortened(row.error) for row in audit.bad_rows[:worst]]
    lists = [*_lists(audit, worst), (f"Errors ({_part(len(bad), audit.errors)})", bad)]
    blocks = [
        f"## {headline(audit)}",
        "\n".join(f"- **{_ruling(gate)}:** {_escaped(gate.message)}" for gate in audit.gates),
        *map(_markdown_table, count_tables(audit)),
        *map(_escaped, audit.notes),
        *(_markdown_list(title, lines) for title, lines in lists if lines),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
