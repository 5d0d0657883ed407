"""The labelled data behind the shipped weights and the published figures.

``docs/results.md`` lists the files and their sources. Large sets are cut to seeded samples.
"""

import gzip
import json
import random
from pathlib import Path
from typing import Any

import entails

Row = dict[str, Any]

CLAIM_SETS = {
    "qags_cnndm": None,
    "qags_xsum": None,
    "wice_dev": None,
    "factcheck_dev": 500,
    "expertqa_dev": 300,
    "ragtruth_qa_train": 150,
    "ragtruth_summary_train": 150,
}
"""The seven sets of the headline mean, with their sample sizes."""
OTHER_CLAIM_SETS = {"summedits_dev": 200, "ragtruth_data2txt_train": 60}
PAIR_SETS = {"negation_snli": 600, "negation_mnli": 600, "breaking_nli": 600}
RTE_DEV = ("rte1_dev", "rte2_dev")
"""RTE-3's dev texts recur in ANLI, which the encoders saw, so it would mislead a calibration."""
RTE_TEST = ("rte1_test", "rte2_test", "rte3_test")


def whole(data: Path, name: str) -> list[Row]:
    """Every row of the set, from whichever of ``rte``, ``pairs`` and ``documents`` has it."""
    [path] = data.glob(f"*/{name}.*")
    if path.suffix == ".xml":
        return [vars(pair) for pair in entails.read_pairs(path)]
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def sample(data: Path, name: str, size: int | None = None) -> list[Row]:
    rows = whole(data, name)
    size = size or (CLAIM_SETS | OTHER_CLAIM_SETS | PAIR_SETS).get(name)
    return random.Random(0).sample(rows, size) if size and size < len(rows) else rows


def constructed(data: Path) -> list[Row]:
    """Rows that teach contradiction from neutral in news, and that another topic is neutral."""
    chance = random.Random(0)
    news = [row["text"] for row in whole(data, "rte2_dev")]
    rte3 = [row for row in whole(data, "rte3_dev_3way") if row["label"] != "entailment"]
    rte3 = sorted(rte3, key=lambda row: row["label"])[:200]
    others = [
        row
        for name in ("negation_mnli", "breaking_nli")
        for row in sample(data, name)[:110]
        if row["label"] != "entailment"
    ]
    claims = [row["hypothesis"] for row in chance.sample(whole(data, "rte1_dev") + others * 3, 220)]
    return rte3 + [
        {"text": chance.choice(news), "hypothesis": c, "label": "neutral"} for c in claims
    ]
