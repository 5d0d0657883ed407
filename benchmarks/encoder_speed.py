"""The whole base judge against sentence-transformers' CrossEncoder on the same checkpoint.

Usage: PYTHONPATH=scripts python benchmarks/encoder_speed.py DATA pairs|documents [ROWS]
It needs sentence-transformers.
"""

import random
import sys
from pathlib import Path
from typing import Any

import corpora
import numpy as np
import torch
from measuring import command, timed
from output_cache import keep_outputs
from preset_recipes import RECIPES, Corpus
from sentence_transformers import CrossEncoder
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import entails
from entails.encoder.checkpoints import BASE


def peer(dtype: Any = torch.float32) -> CrossEncoder:
    model = CrossEncoder(str(BASE.folder()), device="cpu", model_kwargs={"dtype": dtype})
    model.predict([("A cat sat.", "A cat sat.")])
    return model


def ours(**options: Any) -> entails.Judge:
    judge = entails.load("base", **options)
    list(judge.judge_many([("A cat sat.", "A cat sat."), ("A dog ran off.", "It ran.")]))
    return judge


def pairs(data: Path) -> None:
    rows = [(p.text, p.hypothesis) for p in entails.read_pairs(data / "rte" / "rte2_test.xml")]
    fast, exact, full, half = ours(), ours(precision="fp32"), peer(), peer(torch.bfloat16)
    ordered = sorted(rows, key=lambda pair: len(pair[0]) + len(pair[1]))
    trials = {"fp32": full, "bf16": half}
    dtype = min(trials, key=lambda name: timed(lambda: trials[name].predict(ordered[400:408]))[1])
    _, baseline = timed(lambda: full.predict(rows))
    runs = {
        "CrossEncoder, fp32": (None, baseline),
        f"CrossEncoder, sorted, batches of 16, {dtype}": timed(
            lambda: trials[dtype].predict(ordered, batch_size=16)
        ),
        "base, fp32": timed(lambda: list(exact.judge_many(rows))),
        "base": timed(lambda: list(fast.judge_many(rows))),
    }
    for name, (_, seconds) in runs.items():
        print(f"{name}: {len(rows) / seconds:.1f} pairs/s, a ratio of {baseline / seconds:.2f}")
    together = runs["base"][0]
    same = np.mean(
        [a.label == b.label for a, b in zip(together, runs["base, fp32"][0], strict=True)]
    )
    alone = ours(threads=1)
    moved = max(
        abs(alone.judge(*row).score - v.score) for row, v in zip(rows[:100], together, strict=False)
    )
    print(f"Same label as fp32: {same:.2%}. Largest change of a score with its batch: {moved:.6f}")
    print(
        "entails judge: {:.2f} s, {:.0f} MB".format(
            *command("judge", *rows[0], "-m", "base", repeats=3)
        )
    )


def documents(data: Path, size: str = "349") -> None:
    """base was fitted on these rows, so its accuracy is that of fits which left each one out."""
    every = corpora.whole(data, "wice_dev")
    picks = random.Random(0).sample(range(len(every)), int(size))
    rows = [every[i] for i in picks]
    judge, model = ours(), peer()

    def every_window(row: dict[str, Any]) -> float:
        """Windows of 400 tokens that overlap by 50; the most entailing one speaks."""
        ids = model.tokenizer(row["text"], add_special_tokens=False, verbose=False)["input_ids"]
        windows = [
            model.tokenizer.decode(ids[i : i + 400]) for i in range(0, max(len(ids) - 50, 1), 350)
        ]
        return float(
            model.predict([(w, row["hypothesis"]) for w in windows], apply_softmax=True)[:, 0].max()
        )

    gold = [row["label"] == "entailment" for row in rows]
    runs = {
        "CrossEncoder over every window": timed(lambda: list(map(every_window, rows))),
        "base": timed(lambda: [verdict.score for verdict in judge.judge_many(rows)]),
    }
    baseline = runs["CrossEncoder over every window"][1]
    keep_outputs()
    corpus = Corpus(data)
    corpus.measure(RECIPES["base"])
    _, held_out = corpus.by_row("wice_dev", corpus.held_out(RECIPES["base"], corpus.folds))
    runs["base"] = held_out[picks], runs["base"][1]
    for name, (scores, seconds) in runs.items():
        balanced = balanced_accuracy_score(gold, np.array(scores) >= 0.5)
        print(
            f"{name}: {seconds / len(rows):.2f} s a claim, a ratio of {baseline / seconds:.1f}; "
            f"AUC {roc_auc_score(gold, scores):.1%}, balanced accuracy {balanced:.1%}"
        )


if __name__ == "__main__":
    {"pairs": pairs, "documents": documents}[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
