"""An evaluation's two kinds of error, as tables for the terminal."""

from entails.evaluation.metrics import ModelScores
from entails.evaluation.thresholds import Choice, Point
from entails.report.tables import Table, percent


def _cells(point: Point | None) -> list[str]:
    if point is None:
        return ["none", "–", "–"]
    threshold = f"{point.threshold:f}".rstrip("0")
    return [threshold, percent(point.false_alarms), percent(point.misses)]


def _wanted(choice: Choice) -> str:
    return f"For at most {100 * choice.wanted:g}% {choice.kind.replace('_', ' ')}"


def threshold_tables(model: ModelScores) -> list[Table]:
    found = [
        [name, str(d.pairs), *map(percent, (d.precision, d.recall, d.f1))]
        for name, d in (("Answers", model.unsupported), ("Spans, by character", model.spans))
        if d
    ]
    rows = [
        ["In use", *_cells(model.at_threshold)],
        *(["", *_cells(point)] for point in model.thresholds[9::10]),
        *([_wanted(choice), *_cells(choice.point)] for choice in model.choices),
    ]
    note = (
        "A false alarm fails a supported pair, and a miss passes an unsupported one. "
        "Set the threshold with --threshold."
    )
    return [
        Table("Finding what is unsupported", ["", "Pairs", "Precision", "Recall", "F1"], found),
        Table("Thresholds", ["", "Threshold", "False alarms", "Misses"], rows, note),
    ]
