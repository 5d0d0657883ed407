"""The rows that the presets' readers learn from, are calibrated on, and are reported on.

Rows are dealt by their ``doc``, so no source is on two sides.
"""

import hashlib
import random
import re
from collections import defaultdict
from pathlib import Path

import corpora
from corpora import Row
from rapidfuzz.distance import Postfix, Prefix

ANSWERS = ("answers_train", "answers_more_train", "answers_short_train")
RAGTRUTH = tuple(f"ragtruth_{task}_train" for task in ("qa", "summary", "data2txt"))
CLAIMS = {"wice_dev": 200, "factcheck_dev": 350, "expertqa_dev": 200}
"""With how many rows are learned from."""
OTHERS = {
    **{"wice_spans_train": 80, "defacto_train": 120, "infotabs_train": 350, "fm2_dev": 200},
    **{"equate_dev": 300, "rte2_dev": 200, "rte3_dev_3way": 250, "negation_mnli": 150},
}
FIT, CALIBRATE, REPORT = "fit", "calibrate", "report"
_SHARES = dict.fromkeys(ANSWERS, (8, 0)) | dict.fromkeys((*RAGTRUTH, *CLAIMS), (12, 20))
"""The percentages of each set's documents that are held out to calibrate on, and to report on."""


def part(data: Path, name: str, wanted: str) -> list[Row]:
    calibrate, report = _SHARES.get(name, (0, 0))
    rows = corpora.whole(data, name)
    documents = sorted(
        {str(row.get("doc")) for row in rows}, key=lambda d: hashlib.sha256(d.encode()).digest()
    )
    places = {document: 100 * n / len(documents) for n, document in enumerate(documents)}

    def side(row: Row) -> str:
        place = places[str(row.get("doc"))]
        return REPORT if place < report else CALIBRATE if place < report + calibrate else FIT

    return [row for row in rows if side(row) == wanted]


def families(rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Each faithful answer, with its twins that have one error each."""
    by_answer = defaultdict(list)
    for row in rows:
        by_answer[row["id"].rpartition("-")[0]].append(row)
    return [(faithful, twins) for faithful, *twins in by_answer.values()]


def evened(rows: list[Row]) -> list[Row]:
    """Each faithful answer, and one of its twins."""
    chance = random.Random(0)
    return [r for ok, twins in families(rows) for r in (ok, *chance.sample(twins, bool(twins)))]


def _edit(faithful: str, twin: Row) -> tuple[int, int, str]:
    """The stretch of the faithful answer that the twin replaces, and with what."""
    wrong = twin["hypothesis"]
    start = min(Prefix.similarity(faithful, wrong), twin["spans"][0][0])
    tail = Postfix.similarity(faithful[start:], wrong[start:])
    tail = min(tail, len(wrong) - twin["spans"][-1][1])
    return start, len(faithful) - tail, wrong[start : len(wrong) - tail]


def _kind(right: str, wrong: str) -> str:
    """An added detail is neutral, and a few swapped words are taken to contradict."""
    sizes = len(right.split()), len(wrong.split())
    if not sizes[0]:
        return "neutral"
    return "contradiction" if 0 < sizes[1] <= 4 and sizes[0] <= 4 else "not_entailment"


def with_errors(faithful: Row, twins: list[Row]) -> Row:
    """One answer with the errors of all the twins."""
    text, spans, kinds = faithful["hypothesis"], [], set()
    asides, limit = faithful["asides"], len(text)
    edits = [(*_edit(text, twin), twin) for twin in twins if twin["spans"]]
    for start, end, wrong, twin in sorted(edits, key=lambda edit: -edit[0]):
        if end <= limit:
            kinds.add(_kind(text[start:end], wrong))
            text, limit, shift = text[:start] + wrong + text[end:], start, len(wrong) - end + start
            spans = twin["spans"] + [[a + shift, b + shift] for a, b in spans]
            asides = [[a + shift, b + shift] if a >= end else [a, b] for a, b in asides]
    label = "entailment" if not kinds else kinds.pop() if len(kinds) == 1 else "not_entailment"
    return faithful | {"hypothesis": text, "spans": spans, "asides": asides, "label": label}


def answers(rows: list[Row], chance: random.Random, *, every_twin: bool) -> list[Row]:
    """Two rows of a long answer show each error and its right wording, for a third less work."""
    found = []
    for faithful, twins in families(rows):
        chance.shuffle(twins)
        cut = int(len(twins) > 1 and chance.random() < 0.5)
        groups = [[], *([twin] for twin in twins)] if every_twin else [twins[:cut], twins[cut:]]
        found += [with_errors(faithful, group) for group in groups[: 1 + len(twins)]]
    return found


def without_their_sources(rows: list[Row], chance: random.Random) -> list[Row]:
    """Faithful answers after a retrieval that found nothing, or something else."""
    faithful = [row for row, _ in families(rows)]
    chat = [row for row in faithful if row["asides"]]
    found = []
    for number, row in enumerate(chance.sample(chat, 200) + chance.sample(faithful, 100)):
        edges = [0, *(edge for aside in row["asides"] for edge in aside), len(row["hypothesis"])]
        spans = [
            [a, b]
            for a, b in zip(edges[::2], edges[1::2], strict=True)
            if any(map(str.isalnum, row["hypothesis"][a:b]))
        ]
        other = chance.choice([each for each in faithful if each["doc"] != row["doc"]])
        label = "neutral" if spans else "entailment"
        sources = other["sources"] if number % 2 else []
        found.append(row | {"sources": sources, "spans": spans, "label": label})
    return found


def _scene_row(written: str, wrong: int | None, given: Row) -> Row:
    """An answer of scenes.txt, with one of its errors or none."""
    text, errors, marked = "", 0, {"spans": [], "asides": []}
    for piece in re.split("(⟦.*?⟧|⟪.*?⟫)", written, flags=re.DOTALL):
        kind = "asides" if piece.startswith("⟪") else None
        if piece.startswith("⟦"):
            kind = "spans" if errors == wrong else None
            piece, errors = piece.split("¦")[errors == wrong], errors + 1
        piece = piece.strip("⟦⟧⟪⟫")
        if kind:
            marked[kind].append([len(text), len(text) + len(piece)])
        text += piece
    label = "entailment" if wrong is None else "not_entailment"
    return given | marked | {"hypothesis": text, "label": label}


def scenes() -> list[Row]:
    rows, given = [], {}
    for line in Path(__file__).with_name("scenes.txt").read_text("utf-8").splitlines():
        kind, text = line[:2], line[3:].replace("\\n", "\n")
        if kind == "A:":
            rows += [_scene_row(text, n, given) for n in (None, *range(text.count("⟦")))]
        elif kind in ("S:", "Q:"):
            given = {"sources": [text]} if kind == "S:" else given | {"question": text}
    return rows


def bare_replies(rows: list[Row]) -> list[Row]:
    """A faithful answer's opening "Yes" or "No" alone, and its opposite."""
    found = []
    for row, _ in families(rows):
        reply = re.match(r"\**(Yes|No)\**[,.!]", row["hypothesis"])
        if reply and row.get("question", "").count("?") <= 1:
            other = "No" if reply[1] == "Yes" else "Yes"
            bare = row | {"asides": []}
            wrong = {
                "hypothesis": f"{other}.",
                "spans": [[0, len(other)]],
                "label": "contradiction",
            }
            found += [bare | {"hypothesis": f"{reply[1]}."}, bare | wrong]
    return found


def to_fit(data: Path) -> list[tuple[Row, float]]:
    """Each row with its weight."""
    chance = random.Random(0)
    *long, short = (part(data, name, FIT) for name in ANSWERS)
    rows = answers(short, chance, every_twin=True) + without_their_sources(short, chance)
    rows += [row for each in long for row in answers(each, chance, every_twin=False)]
    weighted = [(row, 1.0) for row in rows]
    for name in RAGTRUTH:  # Half of the faithful ones, where they are the majority.
        for row in part(data, name, FIT):
            if row["spans"] or "data2txt" in name or chance.random() < 0.5:
                weighted.append((row, 1.0))
    for name, size in (CLAIMS | OTHERS).items():
        sample = chance.sample(part(data, name, FIT), size)
        weighted += [(row | {"asides": []}, 0.5) for row in sample]
    return weighted + [(row, 1.0) for row in 2 * scenes() + bare_replies(short)]


def to_calibrate(data: Path) -> list[Row]:
    rows = [row for name in ANSWERS for row in evened(part(data, name, CALIBRATE))]
    return rows + [row for name in RAGTRUTH for row in part(data, name, CALIBRATE)]
