"""The paper's experiments, rerun, as tables and as a page."""

from typing import Any

from entails.report.pages import render_page
from entails.report.tables import Table, figure, grid


def reproduction_tables(result: dict[str, Any]) -> list[Table]:
    def cell(row: dict[str, Any], column: str) -> str:
        ours = figure((row["ours"] or {}).get(column))
        return f"{ours} ({figure(row['paper'][column])})" if row["paper"] else ours

    tables = [
        Table(
            table["title"],
            ["Ours (the paper's)", *table["columns"]],
            [
                [f"{r['system']}, {r['split']}", *(cell(r, c) for c in table["columns"])]
                for r in table["rows"]
            ],
        )
        for table in result["tables"]
    ]
    tables[0] = tables[0]._replace(
        note="Dev rows are ten-fold cross-validated; nested for stacks and votes. "
        "On 800 pairs a 95% interval is about ±3.5 points."
    )
    pairs = result["classic"]["RTE-2"]["dev pairs"]
    short = "" if pairs == 800 else f"This RTE-2 dev file has {pairs} pairs; the paper used 800."
    tables.append(grid("The classic recipe, trained on each dev file", result["classic"], short))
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
