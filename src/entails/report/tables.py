"""Results laid out as plain tables, which the terminal and the HTML pages both show."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from entails.report.wording import counted, plain_label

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


def figure(value: object) -> str:
    return "–" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)


def grid(title: str, cells: Mapping[str, Mapping[str, Any]], note: str = "") -> Table:
    columns = list(next(iter(cells.values())))
    rows = [[name, *(figure(row[column]) for column in columns)] for name, row in cells.items()]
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
    confusion = {
        plain_label(gold): {plain_label(said): count for said, count in counts.items()}
        for gold, counts in model.confusion.items()
    }
    return [
        Table(model.model, header, rows, f"{note}\n{model.signature}"),
        grid("Pairs by label (rows) and by verdict (columns)", confusion),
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
        "with no label": evaluation.unlabelled,
        "that could not be judged": evaluation.errors,
    }
    parts = [f"{counted(count, 'row')} {why}" for why, count in counts.items() if count]
    return f"Left out: {' and '.join(parts)}." if parts else ""
