"""Record transformers' own logits, which the tests hold the ONNX graph to.

Usage: pip install ".[torch]" && python scripts/record_logits.py
"""

import json
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from entails.core.labels import THREE_WAY
from entails.encoder.checkpoints import BASE, XSMALL

PAIRS = [
    ("A spaniel is asleep on the porch.", "A dog is asleep."),
    ("The café in São Paulo doesn't open on Sundays.", "The café opens every day."),
    # Long enough to reach the position buckets that far offsets share.
    (" ".join(f"Crate {n} went to dock {n % 7}." for n in range(40)), "Crate 3 is heavy."),
]


def main() -> None:
    logits = {}
    for checkpoint in (XSMALL, BASE):
        tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder())
        model = AutoModelForSequenceClassification.from_pretrained(
            checkpoint.folder(), dtype=torch.float32
        )
        inputs = tokenizer(*map(list, zip(*PAIRS, strict=True)), padding=True, return_tensors="pt")
        order = [model.config.label2id[label] for label in THREE_WAY]
        rows = model(**inputs).logits[:, order].tolist()
        logits[checkpoint.name] = [[round(value, 5) for value in row] for row in rows]
    target = Path(__file__).parents[1] / "tests" / "data" / "transformers_logits.json"
    target.write_text(json.dumps({"pairs": PAIRS, "logits": logits}, indent=1) + "\n")


if __name__ == "__main__":
    main()
