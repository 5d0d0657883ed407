"""The figures on whole answers in docs/results.md, by ``entails.evaluate``.

Usage: [THREADS=N] PYTHONPATH=scripts python benchmarks/answers.py DATA PRESET [SET...]
The lower layers' states are kept on disk, so a refitted reader is quick to measure again.
"""

import json
import os
import random
import sys
from collections import Counter
from pathlib import Path

import corpora
import reader_data
from corpora import Row
from output_cache import keep_lower_states
from reader_data import REPORT, part

import entails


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


def cases(data: Path, judge: entails.Judge) -> None:
    for name in ("answer_cases.jsonl", "hard_cases.jsonl"):
        rows = [json.loads(line) for line in (data / name).read_text("utf-8").splitlines()]
        wrong, passes = Counter[str](), 0
        for row, verdict in zip(
            rows, judge.try_many(r | {"label": None} for r in rows), strict=True
        ):
            said = "error" if isinstance(verdict, Exception) else verdict.label.value
            passed = said == "entailment"
            said = "abstention" if passed and verdict.abstained else said
            if said != row["label"] and (row["label"] != "not_entailment" or passed):
                wrong[row["group"]] += 1
                passes += passed and row["label"] not in ("entailment", "abstention")
        right = len(rows) - wrong.total()
        print(f"{judge.name}, {name}: {right} of {len(rows)}, {passes} false passes; {dict(wrong)}")


def sources(data: Path, judge: entails.Judge) -> None:
    lines = (data / "source_claims.jsonl").read_text("utf-8").splitlines()
    tally = Counter[tuple[str, bool]]()
    for row in map(json.loads, lines):
        documents = entails.read_sources(data / "sources" / row["file"])
        tally[row["label"], judge.check(row["hypothesis"], documents).entailed] += 1
    failed, passed = tally["entailment", False], tally["not_entailment", True]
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
