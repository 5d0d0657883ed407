"""`classic` on one core, with short pairs; the time is for one"""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from corpora import Row
from nltk_wordnet import SYSTEM_WORDNET, nltk_wordnet

import entails
from speed.inputs import Inputs
from speed.measuring import Way, Work, race
from speed.table import Line, times

_TAGS = {"n": {"NN", "NNS"}, "v": {"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"}}


def nltk(scratch: Path) -> Work:
    """Only the WordNet part of the paper's features, with our tags given, and no verdict."""
    from entails.language.tagger import tag

    counts = {pos: defaultdict(lambda: 10.0, {0: 1e6}) for pos in _TAGS}  # Values cost the same.
    wordnet = cache(partial(nltk_wordnet, scratch))

    @cache
    def best(a: str, b: str, pos: str) -> tuple[float, float]:
        both = [(x, y) for x in wordnet().synsets(a, pos) for y in wordnet().synsets(b, pos)]
        lin = max((x.lin_similarity(y, counts) for x, y in both), default=0)
        return lin, max((x.path_similarity(y) for x, y in both), default=0)

    def work(rows: list[Row]) -> None:
        for row in rows:
            for pos, tags in _TAGS.items():
                text, claim = (
                    {w.lemma for w in tag(row[side]) if w.tag in tags} - {"be", "have", "do"}
                    for side in ("text", "hypothesis")
                )
                for a in claim - text:
                    for b in text:
                        best(a, b, pos)

    return work


def judge() -> Work:
    load = entails.load
    return lambda rows: (
        [verdict.score for verdict in load("classic").judge_many(rows)] if rows else []
    )


def features() -> Work:
    measure = entails.pair_features
    return lambda rows: [measure(row["text"], row["hypothesis"]) for row in rows]


def on_one_core(way: Way) -> Work:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    return way()


def lines(inputs: Inputs) -> Iterator[Line]:
    """From cold, the code is imported, but no lexicon is loaded and no word has been seen."""
    rows = inputs.pairs(inputs.scaled(800))
    entrants = {"`classic` from cold": judge, "f1 to f17 from cold": features}
    name = "NLTK's WordNet look-ups alone, from cold"
    if SYSTEM_WORDNET.is_dir():
        entrants[name] = partial(nltk, inputs.scratch)
    results = race({n: partial(on_one_core, way) for n, way in entrants.items()}, [], [rows])
    peer = results.pop(name, None)
    yield Line(name, peer, f"{len(rows)} pairs" if peer else f"Needs {SYSTEM_WORDNET}")
    more = inputs.pairs(inputs.scaled(3000), "rte1_dev", "rte1_test", "rte2_dev", "rte3_test")
    results |= race({"`classic` on further pairs": partial(on_one_core, judge)}, rows, [more])
    for work, timing in results.items():
        yield Line(work, timing, times(timing, peer, "NLTK") if peer else "")
