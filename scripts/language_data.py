"""The rows that the multilingual reader learns from and is calibrated on.

Most are English, as the checkpoint carries what it learns to other languages. XNLI, MEMERAG and
the translated RTE-3 are only ever measured on.
"""

import random
from pathlib import Path

import corpora
import reader_data
from corpora import Row
from reader_data import ANSWERS, CALIBRATE, FIT, evened, families, part

_LABELLED_BY_PEOPLE = {"ragtruth_qa_train": 70, "factcheck_dev": 200, "rte2_dev": 200}
_SENTENCES = "lfqa_dev"


def _dealt(data: Path, name: str, one_in: int) -> tuple[list[Row], list[Row]]:
    """To fit on, and to calibrate on. No document is in both."""
    rows = corpora.whole(data, name)
    documents = sorted({row["doc"] for row in rows})
    held_out = set(random.Random(0).sample(documents, len(documents) // one_in))
    fit, calibrate = ([r for r in rows if (r["doc"] in held_out) == side] for side in (0, 1))
    return fit, calibrate


def _balanced(rows: list[Row], size: int, chance: random.Random) -> list[Row]:
    sides = ([r for r in rows if (r["label"] == "entailment") == side] for side in (True, False))
    return [row for side in sides for row in chance.sample(side, min(size // 2, len(side)))]


def _english(data: Path) -> list[tuple[Row, float]]:
    """In a seeded order, with twins side by side. A long answer costs several short ones, so fewer
    are taken."""
    chance = random.Random(0)
    *long, short = (part(data, name, FIT) for name in ANSWERS)
    some = chance.sample([family for each in long for family in families(each)], 330)
    groups = [
        reader_data.answers([faithful, *twins], chance, every_twin=every_twin)
        for chosen, every_twin in ((families(short), True), (some, False))
        for faithful, twins in chosen
    ]
    made = chance.sample(reader_data.without_their_sources(short, chance), 120)
    made += reader_data.scenes() + reader_data.bare_replies(short)
    others = _balanced(_dealt(data, _SENTENCES, 6)[0], 200, chance)
    for name, size in _LABELLED_BY_PEOPLE.items():
        others += _balanced(part(data, name, FIT), size, chance)
    weighted = [[(row, 1.0) for row in group] for group in groups]
    weighted += [[(row, 1.0)] for row in made] + [[(row, 0.7)] for row in others]
    return [each for group in chance.sample(weighted, len(weighted)) for each in group]


def to_fit(data: Path) -> list[tuple[Row, float]]:
    """Each row with its weight."""
    abroad, _ = _dealt(data, "languages_train", 6)
    rows = reader_data.answers(abroad, random.Random(0), every_twin=True)
    return [(row, 1.0) for row in rows] + _english(data)


def to_calibrate(data: Path) -> list[Row]:
    rows = [row for name in ANSWERS[:2] for row in evened(part(data, name, CALIBRATE))[:30]]
    rows += _balanced(_dealt(data, _SENTENCES, 6)[1], 40, random.Random(0))
    abroad = families(_dealt(data, "languages_train", 6)[1])
    return rows + [row for faithful, twins in abroad for twin in twins for row in (faithful, twin)]
