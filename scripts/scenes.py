"""Read the model-written, model-labelled scenes of scripts/scenes into labelled rows.

Usage: python scripts/scenes.py [FILE...]   checks the files' marks, and counts their answers.

A scene begins "=== name". Its parts begin "--- source", "--- question" (of the next answer) and
"--- answer". In an answer, ⟦right¦wrong⟧ plants one error, and ⟪words⟫ assert nothing. A file that
is not in English has its language in its name, as in europe_de_1.txt. All of it is fiction.
"""

import re
import sys
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_suffix("")
_MARK = re.compile("(⟦[^⟦⟧⟪⟫¦]*¦[^⟦⟧⟪⟫¦]*⟧|⟪[^⟦⟧⟪⟫¦]*⟫)")


def _beside(text: str, at: int) -> list[int]:
    """Where words were left out, the next word is marked; at a clause's end, the one before."""
    found = re.compile(r"[ *]*\w{1,12}").match(text, at) or re.search(r"\w{1,12}\W*$", text[:at])
    return list(found.span()) if found else [0, len(text)]


def _row(written: str, wrong: int | None) -> dict[str, Any]:
    """The answer with one of its errors, or with none."""
    text, errors, spans, asides = "", 0, [], []
    for piece in _MARK.split(written):
        marked = asides if piece.startswith("⟪") else None
        if piece.startswith("⟦"):
            marked = spans if errors == wrong else None
            piece, errors = piece[1:-1].split("¦")[errors == wrong], errors + 1
        piece = piece.strip("⟪⟫")
        if marked is not None:
            marked.append([len(text) + len(piece) - len(piece.lstrip()), len(text + piece)])
        text += piece
    spans = [span if span[0] < span[1] else _beside(text, span[0]) for span in spans]
    label = "entailment" if wrong is None else "not_entailment"
    return {"hypothesis": text, "spans": spans, "asides": asides, "label": label}


def read(path: Path) -> list[dict[str, Any]]:
    """Each faithful answer, followed by a twin for each of its errors."""
    rows = []
    for scene in re.split("^=== ", path.read_text("utf-8"), flags=re.MULTILINE)[1:]:
        name, *parts = (x.strip() for x in re.split(r"^--- (\w+) *$", scene, flags=re.MULTILINE))
        doc, sources, question = f"{path.stem}/{name}", [], ""
        for number, (kind, text) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            bare = _MARK.sub("", text) if kind == "answer" else text
            if kind not in ("source", "question", "answer") or set(bare) & set("⟦⟧⟪⟫¦"):
                raise ValueError(f"{doc}: the {kind} has a stray, open or nested mark: {text}")
            if kind == "source":
                sources = [*sources, text]
            elif kind == "question":
                question = text
            else:
                given = {"doc": doc, "sources": sources, "question": question}
                for n, wrong in enumerate((None, *range(text.count("⟦")))):
                    rows.append({"id": f"{doc}-{number}-{n}"} | given | _row(text, wrong))
                question = ""
    return rows


def every(*, english: bool) -> list[dict[str, Any]]:
    files = sorted(FOLDER.glob("*.txt"))
    wanted = (f for f in files if (f.stem.split("_")[1:-1] in ([], ["en"])) == english)
    return [row for file in wanted for row in read(file)]


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.txt"))):
        labels = [row["label"] for row in read(file)]
        answers = labels.count("entailment")
        print(f"{file.name}: {answers} answers, {len(labels) - answers} errors")
