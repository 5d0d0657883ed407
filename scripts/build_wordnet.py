"""Build data/wordnet.npz from WordNet 3.0's database files (Debian: wordnet-base).

Usage: python scripts/build_wordnet.py [/usr/share/wordnet]
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from entails.core.resources import DATA

FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
SENSE_KINDS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
LINKS = {"!": "antonyms", "+": "derived", "\\": "derived"}


def records(path: Path) -> list[list[str]]:
    lines = path.read_text("utf-8").splitlines()
    return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]


def packed(lines: list[str]) -> np.ndarray[Any, Any]:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def ragged(name: str, rows: list[list[int]]) -> dict[str, np.ndarray[Any, Any]]:
    sizes = np.array([len(row) for row in rows], np.uint8)
    return {name: np.array([x for row in rows for x in row], np.int32), f"{name}_sizes": sizes}


def main(folder: Path) -> None:
    words: dict[tuple[str, str], list[str]] = {}
    pointers: dict[tuple[str, str], list[list[str]]] = {}
    common: set[str] = set()
    for pos, name in FILES.items():
        for fields in records(folder / f"data.{name}"):
            end = 4 + 2 * int(fields[3], 16)
            common.update(w.partition("(")[0] for w in fields[4:end:2] if w.islower())
            words[pos, fields[0]] = [w.lower().partition("(")[0] for w in fields[4:end:2]]
            starts = range(end + 1, end + 1 + 4 * int(fields[end]), 4)
            pointers[pos, fields[0]] = [fields[i : i + 4] for i in starts]
    number = {key: i for i, key in enumerate(words)}
    parents = [
        [number[pos, offset] for kind, offset, pos, _ in pointers[key] if kind in ("@", "@i")]
        for key in words
    ]

    links: dict[str, dict[str, set[str]]] = {name: defaultdict(set) for name in LINKS.values()}
    for key, entries in pointers.items():
        for kind, offset, pos, ends in entries:
            if kind in LINKS and ends != "0000":
                a = words[key][int(ends[:2], 16) - 1]
                b = words[pos.replace("s", "a"), offset][int(ends[2:], 16) - 1]
                if a != b and "_" not in a + b:
                    links[LINKS[kind]][a].add(b)
                    links[LINKS[kind]][b].add(a)

    uses: Counter[tuple[str, str, int]] = Counter()
    for sense_key, sense, count in records(folder / "cntlist.rev"):
        lemma, _, rest = sense_key.partition("%")
        uses[SENSE_KINDS[rest[0]], lemma, int(sense)] += int(count)

    arrays = ragged("parents", parents)
    own = np.ones(len(words))  # Add-one smoothing: no synset has a count of zero.
    for pos, name in FILES.items():
        index = {
            f[0]: [number[pos, o] for o in f[-int(f[2]) :]]
            for f in records(folder / f"index.{name}")
        }
        for lemma, senses in index.items():
            for rank, synset in enumerate(senses, 1):
                own[synset] += uses[pos, lemma, rank]
        index = {lemma: senses for lemma, senses in index.items() if "_" not in lemma}
        arrays[f"{pos}_lemmas"] = packed(list(index))
        arrays |= ragged(f"{pos}_senses", list(index.values()))
        arrays[f"{pos}_uses"] = np.array(
            [sum(uses[pos, w, i + 1] for i in range(len(s))) for w, s in index.items()], np.int32
        )
        arrays[f"{pos}_irregular"] = packed([" ".join(f) for f in records(folder / f"{name}.exc")])

    names = {word for synonyms in words.values() for word in synonyms} - common
    arrays["names"] = packed(sorted(word for word in names if "_" not in word))

    counts = np.zeros(len(words))
    for synset in range(len(words)):
        above, frontier = {synset}, {synset}
        while frontier := {p for s in frontier for p in parents[s]} - above:
            above |= frontier
        counts[list(above)] += own[synset]
    kinds = np.array([pos for pos, _ in words])
    arrays["counts"] = counts.astype(np.int32)
    arrays["totals"] = np.array([own[kinds == pos].sum() for pos in "nv"], np.int32)
    for name, table in links.items():
        arrays[name] = packed(
            [" ".join([w, *sorted(others)]) for w, others in sorted(table.items())]
        )
    np.savez_compressed(DATA / "wordnet.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet"))
