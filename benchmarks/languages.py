"""The figures in docs/languages.md, on seeded samples, with 95% intervals.

Usage: PYTHONPATH=scripts python benchmarks/languages.py DATA [PART...] [--size N] [--threads N]
--size is the number of rows of each language, or of each English set.
"""

import argparse
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import corpora
import numpy as np
import reader_data
from corpora import Row
from output_cache import keep_outputs

import entails
from entails.core.errors import LanguageError
from entails.encoder.checkpoints import MULTILINGUAL
from entails.encoder.runner import Runtime, shared_encoder
from entails.evaluation.scores import wilson
from entails.evidence.index import Sources
from entails.members.page import page
from entails.pipeline.languages import foreign_part
from entails.pipeline.planning import Planner

ABROAD = ("languages_", "memerag_", "xnli_", "rte3_translated_")


def language(row: Row) -> str:
    return row.get("language") or row["group"]


def entailed(row: Row) -> bool:
    return row["label"] == "entailment"


def foreign_rows(data: Path, name: str) -> list[Row]:
    """Less the few that are only punctuation, which is an error."""
    rows = corpora.whole(data, name)
    return [r for r in rows if language(r) != "en" and any(map(str.isalnum, r["hypothesis"]))]


def sample(rows: list[Row], size: int, *, even: bool = False) -> list[Row]:
    """So many of each language; if ``even``, half of them entailed."""
    groups: dict[tuple[str, bool], list[Row]] = {}
    for row in rows:
        groups.setdefault((language(row), even and entailed(row)), []).append(row)
    chance = random.Random(0)
    return [r for g in groups.values() for r in chance.sample(g, len(g))[: size // (1 + even)]]


def by_language(rows: list[Row]) -> list[Row]:
    return [row | {"group": language(row)} for row in rows]


def two_way(judge: entails.Judge, name: str, rows: list[Row]) -> None:
    named = []
    [found] = entails.evaluate(
        judge, by_language(rows), on_pair=lambda pair, v: named.append(v[0].language == pair.group)
    ).models
    for code, scores in {"all": found, **found.groups}.items():
        low, high = scores.accuracy_interval
        figure = f"{100 * scores.accuracy:.1f} ({100 * low:.0f} to {100 * high:.0f})"
        print(f"{name}, {code}, {scores.pairs} rows: {figure}", flush=True)
    rates = found.at_threshold
    print(
        f"{name}: AUC {found.roc_auc:.1%}, faithful failed {rates.false_alarms:.1%}, "
        f"wrong passed {rates.misses:.1%}, named {np.mean(named):.1%}"
    )


def answers(data: Path, judge: entails.Judge, size: int) -> None:
    two_way(judge, "languages_dev", reader_data.evened(corpora.whole(data, "languages_dev")))


def memerag(data: Path, judge: entails.Judge, size: int) -> None:
    two_way(judge, "memerag_dev", sample(foreign_rows(data, "memerag_dev"), size, even=True))


def rte(data: Path, judge: entails.Judge, size: int) -> None:
    two_way(judge, "rte3_translated_dev", sample(corpora.whole(data, "rte3_translated_dev"), size))


def xnli(data: Path, judge: entails.Judge, size: int) -> None:
    """The English rows are left out, as they go to an English model."""
    rows = sample(foreign_rows(data, "xnli_dev"), size)
    evaluation = entails.evaluate(judge, by_language(rows), skip_errors=True)
    [found], sizes = evaluation.models, Counter(map(language, rows)) | Counter(all=len(rows))
    for code, scores in {"all": found, **found.groups}.items():
        share = sum(said[gold] for gold, said in scores.confusion.items()) / sizes[code]
        low, high = wilson(share, sizes[code])
        figure = f"{100 * share:.1f} ({100 * low:.0f} to {100 * high:.0f})"
        print(f"xnli_dev, {code}, {sizes[code]} rows: {figure}", flush=True)
    print(f"Refused, and counted as wrong: {evaluation.errors}")
    bare = {}
    for precision in ("fp32", "int8"):
        encoder = shared_encoder(MULTILINGUAL, Runtime(judge.neural[0].runtime.threads, precision))
        outputs = encoder.read([(row["text"], row["hypothesis"]) for row in rows])
        bare[precision] = np.array([encoder.labels[each.logits.argmax()].value for each in outputs])
        right = bare[precision] == [row["label"] for row in rows]
        print(f"The bare checkpoint in {precision}: {right.mean():.1%}")
    print(f"The same label in both: {(bare['fp32'] == bare['int8']).mean():.1%}")


def precision(data: Path, judge: entails.Judge, size: int) -> None:
    """The reader in int8 against fp32."""
    rows = sample(corpora.whole(data, "languages_dev"), size)
    exact = judge.running_on(replace(judge.neural[0].runtime, precision="fp32"))
    a, b = (np.array([verdict.score for verdict in j.judge_many(rows)]) for j in (judge, exact))
    same = ((a >= 0.5) == (b >= 0.5)).sum()
    print(f"{same} of {len(rows)} verdicts as in fp32; scores move by {abs(a - b).mean():.3f}")


def buried(data: Path, judge: entails.Judge, size: int) -> None:
    """A translated RTE-3 hypothesis, with its text among 300 others: in English, and translated."""
    translated = corpora.whole(data, "rte3_translated_dev")
    english = {row["id"]: row["text"] for row in corpora.whole(data, "rte3_dev")}
    for code in ("de", "fr", "it"):
        rows = random.Random(0).sample([r for r in translated if language(r) == code], 300)
        for name, texts in {
            "English": [english[row["doc"]] for row in rows],
            code: [row["text"] for row in rows],
        }.items():
            source = "\n\n".join(dict.fromkeys(texts))
            sources, found = Sources(source), []
            for row, text in [p for p in zip(rows, texts, strict=True) if entailed(p[0])][:size]:
                window = judge.plan(row["hypothesis"], sources).runs[0].window
                at = source.index(text)
                found.append(any(at <= each.start < at + len(text) for each in window.evidence))
            words = len(source.split())
            print(f"{code} in {words:,} words of {name}: read in {sum(found)} of {len(found)}")


def routing(data: Path, judge: entails.Judge, size: int) -> None:
    """How many rows of each set are taken for another language than English."""
    for path in sorted([*data.glob("*/*_dev*"), *data.glob("*/ragtruth*")]):
        name = path.name.partition(".")[0]
        rows = (foreign_rows if name.startswith(ABROAD) else corpora.whole)(data, name)
        rows, sent, indexed = random.Random(0).sample(rows, min(size, len(rows))), 0, {}
        for row in rows:
            text = row.get("sources", row.get("text"))
            if (key := str(text)) not in indexed:
                indexed[key] = Sources(text)
            planner = Planner(row["hypothesis"], indexed[key], row.get("question"))
            try:
                sent += bool(foreign_part(planner, planner.split()[0]))
            except LanguageError:
                sent += 1
        print(f"{name}: {sent} of {len(rows)}", flush=True)


def speed(data: Path, judge: entails.Judge, size: int) -> None:
    """Whole answers, on one thread, with nothing kept on disk."""
    for name, file in (("base", "answers_dev"), ("multilingual", "languages_dev")):
        model = entails.load(name, threads=1)
        rows = random.Random(0).sample(corpora.whole(data, file), size)
        list(model.plans(rows))  # This loads what finds their evidence.
        list(model.judge_many(rows[:1]))
        started = time.process_time()
        list(model.judge_many(rows))
        seconds = time.process_time() - started
        windows = [run.window for plan, _ in model.plans(rows) for run in plan.runs]
        tokenizer = model.reader.encoder.backend.tokenizer
        tokens = sum(len(page(window, tokenizer).tokens.ids) for window in windows)
        print(f"{name}: {tokens / seconds:.0f} tokens a second, {tokens / len(rows):.0f} an answer")


if __name__ == "__main__":
    parts = (speed, routing, answers, memerag, rte, xnli, precision, buried)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=[part.__name__ for part in parts])
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--threads", type=int)
    given = parser.parse_intermixed_args()
    loaded = entails.load(threads=given.threads)
    if "speed" in given.parts:
        speed(given.data, loaded, given.size)
    keep_outputs()
    for part in parts[1:]:
        if part.__name__ in given.parts:
            part(given.data, loaded, given.size)
