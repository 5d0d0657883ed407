"""The paper's experiments, rerun, as tables and as a page."""

from typing import Any

from entails.report.pages import render_page
from entails.report.tables import Table, figure, grid


def _between(ends: list[float] | None) -> str:
    return "–".join(f"{end:.1f}" for end in ends) if ends else "–"


def _beside_the_paper(table: dict[str, Any]) -> Table:
    def cell(row: dict[str, Any], column: str) -> str:
        ours, mark = figure((row["ours"] or {}).get(column)), "*" * (column in row["outside"])
        return f"{ours} ({figure(row['paper'][column])}{mark})" if row["paper"] else ours

    overall, *tasks = table["columns"]
    rows = [
        [
            f"{row['system']}, {row['split']}",
            cell(row, overall),
            _between((row["intervals"] or {}).get(overall)),
            *(cell(row, task) for task in tasks),
        ]
        for row in table["rows"]
    ]
    note = "* The paper's figure lies outside our 95% interval for that cell."
    if any(row["split"] == "dev" for row in table["rows"]):
        note += " Dev rows are ten-fold cross-validated; nested for stacks and votes."
    return Table(
        table["title"], ["Ours (the paper's)", overall, "95% interval", *tasks], rows, note
    )


def _classic(challenges: dict[str, dict[str, Any]]) -> Table:
    pairs = challenges["RTE-2"]["dev pairs"]
    counts = ("dev pairs", "test pairs", "stack of 4", "test accuracy")
    return Table(
        "Test accuracy of the paper's stack and of classic, trained on each dev file",
        ["", "Dev pairs", "Test pairs", "Stack of 4", "classic", "95% interval"],
        [
            [name, *(figure(own[key]) for key in counts), _between(own["interval"])]
            for name, own in challenges.items()
        ],
        "" if pairs == 800 else f"This RTE-2 dev file has {pairs} pairs; the paper used 800.",
    )


def reproduction_tables(result: dict[str, Any]) -> list[Table]:
    tables = [*map(_beside_the_paper, result["tables"]), _classic(result["classic"])]
    weights = "A weight is the log-odds for one deviation, if Sim is fitted on that file."
    tables.append(grid("Sim's features in RTE-1's two files", result["shift"], weights))
    tables.append(grid("Learners, cross-validated on RTE-2 dev", result["learners"]))
    for name, steps in result["feature_selection"].items():
        best = max(reversed(steps), key=lambda step: step["accuracy"])
        rows = [
            [" ".join(s["features"]), figure(s["accuracy"]), "best" * (s is best)] for s in steps
        ]
        note = f"The paper kept {'f2 f4' if name == 'Lex' else 'f8 f11'}."
        tables.append(
            Table(
                f"Backward feature selection from {name}", ["Features", "Accuracy", ""], rows, note
            )
        )
    leak = (
        "In-sample: the stack learns from members that saw the same rows. "
        "The paper has 68.63 on dev and 54.87 on test."
    )
    return [
        *tables,
        grid(
            "The stack of 4, with in-sample and with out-of-fold outputs", result["leakage"], leak
        ),
        grid("Kappa on RTE-2 test", result["kappa"]),
        grid(
            "Oracle on RTE-2 test", {name: {"Accuracy": x} for name, x in result["oracle"].items()}
        ),
        grid(
            "z test against the best member on dev",
            result["significance"],
            "Significant if |z| > 1.96.",
        ),
    ]


def reproduction_page(result: dict[str, Any]) -> str:
    return render_page("reproduction.html", result=result, listed=reproduction_tables(result))
