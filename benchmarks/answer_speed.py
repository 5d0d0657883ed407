"""Whole RAGTruth answers, against a ModernBERT token classifier of the same size.

Usage: PYTHONPATH=scripts python benchmarks/answer_speed.py DATA PRESET [ROWS]
It needs the torch extra. The peer has LettuceDetect's architecture, and random weights, which take
the same time. The two take turns, so a change in the machine's speed touches both.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import corpora
import numpy as np
import reader_data
import torch
from measuring import command, timed
from transformers import AutoTokenizer, ModernBertConfig, ModernBertForTokenClassification

import entails

LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "intermediate_size": 2624,
}
_TURN = 6


def stream_delays(data: Path, judge: entails.Judge) -> list[float]:
    """For each claim, the seconds from the word that completes it to its verdict."""
    delays, given = [], [0.0]

    def words(answer: str) -> Iterator[str]:
        for word in answer.split(" "):
            given[0] = time.perf_counter()
            yield f"{word} "

    for row in random.Random(0).sample(corpora.whole(data, "answers_dev"), 6):
        chunks = words(row["hypothesis"])
        for _ in judge.check_stream(chunks, row["sources"], question=row.get("question")):
            delays.append(time.perf_counter() - given[0])
            given[0] = time.perf_counter()
    return delays


def main(data: Path, preset: str, size: str = "18") -> None:
    every = [row for name in reader_data.RAGTRUTH for row in corpora.whole(data, name)]
    first, *rows = random.Random(1).sample(every, int(size) + 1)
    judge, tokenizer = (
        entails.load(preset),
        AutoTokenizer.from_pretrained("answerdotai/ModernBERT-base"),
    )
    config = ModernBertConfig(**(LARGE if preset == "large" else {}))
    full = ModernBertForTokenClassification(config).eval()
    half = ModernBertForTokenClassification(config).eval().bfloat16()

    def peer(model: ModernBertForTokenClassification, some: list[corpora.Row]) -> None:
        for row in some:
            text = f"{row.get('question', '')} {row['text']} {row['hypothesis']}"
            with torch.inference_mode():
                model(torch.tensor([tokenizer(text, verbose=False)["input_ids"]]))

    ways = {
        "ModernBERT, fp32": lambda some: peer(full, some),
        "ModernBERT, bf16": lambda some: peer(half, some),
        f"{preset}, judge_many": lambda some: list(judge.judge_many(some)),
        f"{preset}, one at a time": lambda some: [list(judge.judge_many([row])) for row in some],
    }
    seconds = Counter[str]()
    for name, way in ways.items():
        way([first] * (1 + ("many" in name)))
    for start in range(0, len(rows), _TURN):
        for name, way in ways.items():
            seconds[name] += timed(lambda: way(rows[start : start + _TURN]))[1]  # noqa: B023
    for name, taken in seconds.items():
        ratio = seconds["ModernBERT, fp32"] / taken
        print(f"{name}: {taken / len(rows):.2f} s an answer, a ratio of {ratio:.2f}")
    delays = stream_delays(data, judge)
    print(f"check_stream: a median of {np.median(delays):.2f} s a claim, at most {max(delays):.2f}")
    with tempfile.TemporaryDirectory() as folder:
        answer, source = Path(folder, "answer.md"), Path(folder, "source.txt")
        answer.write_text(first["hypothesis"], "utf-8")
        source.write_text(first["text"], "utf-8")
        taken, peak = command("check", answer, "--source", source, "--model", preset)
    print(f"entails check, the whole process: {taken:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
