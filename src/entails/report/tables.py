"""Results laid out as plain tables, which the terminal and the HTML pages both show."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from entails.evaluation.metrics import Evaluation, ModelScores
    from entails.evaluation.scores import Scores


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def _figure(value: object) -> str:
    return "–" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)


def _grid(title: str, cells: Mapping[str, Mapping[str, Any]], note: str = "") -> Table:
    columns = list(next(iter(cells.values())))
    rows = [[name, *(_figure(row[column]) for column in columns)] for name, row in cells.items()]
    return Table(title, ["", *columns], rows, note)


def model_tables(model: "ModelScores") -> list[Table]:
    def row(name: str, s: "Scores") -> list[str]:
        figures = (s.balanced_accuracy, s.f1, s.roc_auc, s.average_precision)
        spread = "–".join(map(percent, s.accuracy_interval))
        return [name, str(s.pairs), percent(s.accuracy), spread, *map(percent, figures)]

    header = ["", "Pairs", "Accuracy", "95% interval", "Balanced", "F1", "ROC AUC", "Avg precision"]
    rows = [row(name, scores) for name, scores in [("All", model), *model.groups.items()]]
    note = f"Calibration error {model.calibration_error:.3f}."
    if model.three_way_accuracy is not None:
        note += f" Three-way accuracy {percent(model.three_way_accuracy)}."
    return [
        Table(model.model, header, rows, f"{note}\n{model.signature}"),
        _grid("Confusion matrix (a row for each gold label)", model.confusion),
    ]


def comparison_tables(evaluation: "Evaluation") -> list[Table]:
    if not evaluation.comparisons:
        return []
    rows = [
        [
            f"{c.first} against {c.second}",
            f"{100 * c.difference:+.1f}",
            f"{c.p_value:.3g}",
            f"{c.kappa:.2f}",
            percent(c.oracle),
        ]
        for c in evaluation.comparisons
    ]
    test = evaluation.comparisons[0].test
    note = f"Paired test: {test}. Oracle of all: {percent(evaluation.oracle)}."
    return [Table("Comparison", ["", "Accuracy gap", "p", "Kappa", "Oracle"], rows, note)]


def left_out(evaluation: "Evaluation") -> str:
    counts = {
        "with no gold label": evaluation.unlabelled,
        "that could not be judged": evaluation.errors,
    }
    parts = [f"{count:,} row{'s' * (count != 1)} {why}" for why, count in counts.items() if count]
    return f"Left out: {' and '.join(parts)}." if parts else ""


def reproduction_tables(result: dict[str, Any]) -> list[Table]:
    def cell(row: dict[str, Any], column: str) -> str:
        ours = _figure((row["ours"] or {}).get(column))
        return f"{ours} ({_figure(row['paper'][column])})" if row["paper"] else ours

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
    tables.append(_grid("The classic recipe, trained on each dev file", result["classic"], short))
    tables.append(_grid("Learners, cross-validated on RTE-2 dev", result["learners"]))
    for name, steps in result["feature_selection"].items():
        best = max(reversed(steps), key=lambda step: step["accuracy"])
        rows = [
            [" ".join(s["features"]), _figure(s["accuracy"]), "best" * (s is best)] for s in steps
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
        _grid(
            "The stack of 4, with in-sample and with out-of-fold outputs", result["leakage"], leak
        ),
        _grid("Kappa on RTE-2 test", result["kappa"]),
        _grid(
            "Oracle on RTE-2 test", {name: {"Accuracy": x} for name, x in result["oracle"].items()}
        ),
        _grid(
            "z test against the best member on dev",
            result["significance"],
            "Significant if |z| > 1.96.",
        ),
    ]
