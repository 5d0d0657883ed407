"""The figures on whole answers in docs/results.md, by ``entails.evaluate``.

Usage: [THREADS=N] PYTHONPATH=scripts python benchmarks/answers.py DATA PRESET [SET...]
The lower layers' states are kept on disk, so a refitted reader is quick to measure again.
"""

import json
import os
import random
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import corpora
import reader_data
from corpora import Row
from output_cache import keep_lower_states
from reader_data import REPORT, part

import entails
from entails.evaluation.metrics import Evaluation


def scores(judge: entails.Judge, name: str, rows: list[Row]) -> None:
    found = entails.evaluate(judge, rows).to_dict()["models"][0]
    figures = {
        "AUC": found["roc_auc"],
        "balanced accuracy": found["balanced_accuracy"],
        "faithful failed": found["at_threshold"]["false_alarms"],
        "wrong passed": found["at_threshold"]["misses"],
        "answer F1": found["unsupported"]["f1"],
        "span F1": (found.get("spans") or {}).get("f1"),
        "calibration error": found["calibration_error"],
    }
    shown = ", ".join(f"{k} {100 * v:.1f}" for k, v in figures.items() if v is not None)
    print(f"{judge.name}, {name}, {len(rows)} rows: {shown}", flush=True)


def answers(data: Path, judge: entails.Judge) -> None:
    scores(judge, "answers_dev", reader_data.evened(corpora.whole(data, "answers_dev")))


def ragtruth(data: Path, judge: entails.Judge) -> None:
    tasks = {name: part(data, name, REPORT) for name in reader_data.RAGTRUTH}
    scores(judge, "RAGTruth", [row for rows in tasks.values() for row in rows])
    for name, rows in tasks.items():
        scores(judge, name, rows)


def claims(data: Path, judge: entails.Judge) -> None:
    for name in ("factcheck_dev", "expertqa_dev"):
        scores(judge, name, part(data, name, REPORT))
    scores(judge, "wice_test", corpora.whole(data, "wice_test"))


def _lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _exactly(judge: entails.Judge, path: Path) -> None:
    """A row's own label is wanted: an abstention is no entailment, nor the other way round."""
    rows, wrong = _lines(path), Counter[str]()
    wanted = iter(rows)

    def note(pair: entails.Pair, verdicts: Sequence[entails.Verdict]) -> None:
        [verdict], label = verdicts, next(wanted)["label"]
        said = "abstention" if verdict.abstained else verdict.label.value
        if said != label and (label != "not_entailment" or verdict.entailed):
            wrong[pair.group] += 1

    _, passes = _mistakes(entails.evaluate(judge, rows, on_pair=note))
    right = len(rows) - wrong.total()
    print(
        f"{judge.name}, {path.name}: {right} of {len(rows)}, {passes} false passes; {dict(wrong)}"
    )


def _mistakes(evaluation: Evaluation) -> tuple[int, int]:
    """How many entailed rows fail, and how many others pass."""
    confusion = dict(evaluation.models[0].confusion)
    entailed = confusion.pop("entailment")
    failed = sum(entailed.values()) - entailed["entailment"]
    return failed, sum(said["entailment"] for said in confusion.values())


def cases(data: Path, judge: entails.Judge) -> None:
    for name in ("answer_cases.jsonl", "hard_cases.jsonl"):
        _exactly(judge, data / name)


def sources(data: Path, judge: entails.Judge) -> None:
    rows = [
        row | {"text": entails.read_sources(data / "sources" / row["file"])}
        for row in _lines(data / "source_claims.jsonl")
    ]
    failed, passed = _mistakes(entails.evaluate(judge, rows))
    print(f"{judge.name}, source_claims: {failed} true ones fail, {passed} false ones pass")


def stream(data: Path, judge: entails.Judge) -> None:
    """How many claims get the same label as they are written, on a sample."""
    rows = random.Random(0).sample(reader_data.evened(corpora.whole(data, "answers_dev")), 100)
    same = total = 0
    for row in rows:
        given = {"sources": row["sources"], "question": row.get("question")}
        whole = {c.start: c.label for c in judge.check(row["hypothesis"], **given).claims}
        streamed = {c.start: c.label for c in judge.check_stream(row["hypothesis"], **given)}
        same += sum(streamed.get(start) == label for start, label in whole.items())
        total += len(whole.keys() | streamed.keys())
    print(f"{judge.name}, streamed: {same} of {total} claims as in check")


if __name__ == "__main__":
    parts = {f.__name__: f for f in (answers, cases, sources, ragtruth, claims, stream)}
    loaded = entails.load(sys.argv[2], threads=int(os.environ.get("THREADS", 0)) or None)
    if loaded.reader:
        keep_lower_states(loaded.reader)
    for wanted in sys.argv[3:] or parts:
        parts[wanted](Path(sys.argv[1]), loaded)
