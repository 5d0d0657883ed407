"""The rows that the presets' readers learn from, are calibrated on, and are reported on.

Rows are dealt by their ``doc``, so no source is on two sides. XNLI, MEMERAG, SICK and the
translated RTE-3 are only ever measured on.
"""

import hashlib
import random
from itertools import count
from pathlib import Path

import corpora
import scenes
import variations
from corpora import Row
from variations import evened, families

ANSWERS = ("answers_train", "answers_more_train", "answers_short_train", "scenes")
ABROAD = ("languages_train", "scenes_abroad")
RAGTRUTH = tuple(f"ragtruth_{task}_train" for task in ("qa", "summary", "data2txt"))
CLAIMS = {"wice_dev": 230, "factcheck_dev": 1000, "expertqa_dev": 380}
"""With how many rows are learned from."""
OTHERS = {
    **{"wice_spans_train": 250, "defacto_train": 1200, "summedits_dev": 600, "qags_cnndm": 500},
    **{"qags_xsum": 200, "cliff_dev": 250, "lfqa_dev": 1600, "quintd": 400, "tabfact_dev": 1200},
    **{"infotabs_train": 2000, "fm2_dev": 1100, "equate_dev": 1200, "rte2_dev": 600},
    **{"rte3_dev_3way": 600, "negation_mnli": 500},
}
FIT, CALIBRATE, REPORT = "fit", "calibrate", "report"
_SHARES = {
    **dict.fromkeys((*ANSWERS, *ABROAD, "lfqa_dev"), (8, 0)),
    **dict.fromkeys((*RAGTRUTH, *CLAIMS), (12, 20)),
}
"""The percentages of each set's documents that are held out to calibrate on, and to report on."""
_WORKED_OUT = ("figures_", "margins_", "prices_", "reports_", "sums_", "tallies_", "times_")
"""The scenes that are mostly of calculations, which no checkpoint has learned to read."""
_ENGLISH_ABROAD = 0.35  # The share of the English rows that the multilingual reader learns from.

Weighted = list[tuple[Row, float]]


def part(data: Path, name: str, wanted: str) -> list[Row]:
    calibrate, report = _SHARES.get(name, (0, 0))
    own = name.startswith("scenes")
    rows = scenes.every(english=name == "scenes") if own else corpora.whole(data, name)
    documents = sorted(
        {str(row.get("doc")) for row in rows}, key=lambda d: hashlib.sha256(d.encode()).digest()
    )
    places = {document: 100 * n / len(documents) for n, document in enumerate(documents)}

    def side(row: Row) -> str:
        place = places[str(row.get("doc"))]
        return REPORT if place < report else CALIBRATE if place < report + calibrate else FIT

    return [row for row in rows if side(row) == wanted]


def _labelled_by_people(data: Path) -> Weighted:
    chance = random.Random(0)
    real = [row | {"real": True} for name in RAGTRUTH for row in part(data, name, FIT)]
    rows = [(row, 1.0) for row in 2 * real]
    for name, size in (CLAIMS | OTHERS).items():
        rows += [(row | {"asides": []}, 0.7) for row in chance.sample(part(data, name, FIT), size)]
    return rows


def _written(data: Path, names: tuple[str, ...]) -> Weighted:
    """Model-written answers, with their errors and with free ones."""
    chance, rows = random.Random(0), []
    for name in names:
        own = part(data, name, FIT)
        rows += variations.answers(own, chance) + variations.bare_replies(own)
        rows += variations.without_their_sources(own, chance)
    return [(row, 1.25 if str(row["doc"]).startswith(_WORKED_OUT) else 1.0) for row in rows]


def to_fit(data: Path) -> Weighted:
    """Each row with its weight. Those with no label are for a teacher to score."""
    faithful = [row for name in ANSWERS for row, _ in families(part(data, name, FIT))]
    unlabelled = variations.with_altered_sources(faithful, random.Random(0))
    return _labelled_by_people(data) + _written(data, ANSWERS) + [(row, 1.0) for row in unlabelled]


def to_fit_abroad(data: Path) -> Weighted:
    """Half are English, as the checkpoint carries what it learns to other languages."""
    chance = random.Random(0)
    english = [each for each in to_fit(data) if chance.random() < _ENGLISH_ABROAD]
    return english + _written(data, ABROAD)


def to_calibrate(data: Path) -> list[Row]:
    """Every other answer and its twin, so that people's labels count for more. One twin in four is
    left out: then 43% are wrong, as in RAGTruth, and not the half that the twins would make."""
    rows = [row for name in ANSWERS for row in evened(part(data, name, CALIBRATE))]
    rows = [row for at, row in enumerate(rows) if at % 4 < 2]
    twins = count(1)
    rows = [row for row in rows if row["label"] == "entailment" or next(twins) % 4]
    return rows + [row for name in RAGTRUTH for row in part(data, name, CALIBRATE)]


def to_calibrate_abroad(data: Path) -> list[Row]:
    rows = [row for name in ABROAD for row in evened(part(data, name, CALIBRATE))]
    return rows + part(data, "lfqa_dev", CALIBRATE)
