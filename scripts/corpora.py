"""The labelled data behind the shipped weights and the published figures.

``docs/results.md`` lists the files and their sources. Large sets are cut to seeded samples.
"""

import gzip
import json
import random
from pathlib import Path
from typing import Any

from entails.pairs import Pair, as_pair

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
OTHER_SETS = {"summedits_dev": 200, "ragtruth_data2txt_train": 60}
PAIR_SETS = {"negation_snli": 600, "negation_mnli": 600, "breaking_nli": 600}


def rows(path: Path, size: int | None = None) -> list[dict[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        found = [json.loads(line) for line in lines]
    return random.Random(0).sample(found, size) if size and size < len(found) else found


def documents(data: Path, name: str) -> list[dict[str, Any]]:
    return rows(data / "documents" / f"{name}.jsonl.gz", (CLAIM_SETS | OTHER_SETS).get(name))


def pairs(data: Path, name: str, size: int | None = None) -> list[Pair]:
    return [as_pair(row) for row in rows(data / "pairs" / f"{name}.jsonl.gz", size)]
