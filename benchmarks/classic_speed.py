"""classic on one core, and the paper's features against NLTK's WordNet. Rates are by CPU time.

Usage: PYTHONPATH=scripts python benchmarks/classic_speed.py DATA
"""

import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from measuring import command, keep_to_one_core
from nltk_wordnet import nltk_wordnet

import entails
from entails.core.pairs import Pair
from entails.language.tagger import tag


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def nltk_similarities(pairs: list[Pair], scratch: Path) -> None:
    """Only the WordNet part of the features, with our tags given, and no verdict."""
    wordnet = nltk_wordnet(scratch)
    counts = {pos: defaultdict(lambda: 10.0, {0: 1e6}) for pos in "nv"}  # Values cost the same.

    @cache
    def best(a: str, b: str, pos: str) -> tuple[float, float]:
        both = [(x, y) for x in wordnet.synsets(a, pos) for y in wordnet.synsets(b, pos)]
        lin = max((x.lin_similarity(y, counts) for x, y in both), default=0)
        return lin, max((x.path_similarity(y) for x, y in both), default=0)

    for pair in pairs:
        for pos, tags in (("n", {"NN", "NNS"}), ("v", {"VB", "VBD", "VBG", "VBN", "VBP", "VBZ"})):
            text, claim = (
                {w.lemma for w in tag(side) if w.tag in tags} - {"be", "have", "do"}
                for side in (str(pair.text), pair.hypothesis)
            )
            for a in claim - text:
                for b in text:
                    best(a, b, pos)


def main(data: Path) -> None:
    keep_to_one_core()
    test = list(entails.read_pairs(data / "rte" / "rte2_test.xml"))
    rest = [
        p
        for f in sorted(data.glob("rte/*.xml"))
        if f.stem != "rte2_test"
        for p in entails.read_pairs(f)
    ]
    cold = cpu_seconds(lambda: list(entails.load("classic").judge_many(test)))
    warm = cpu_seconds(lambda: sum(1 for _ in entails.load("classic").judge_many(rest)))
    ours = cpu_seconds(lambda: [entails.pair_features(p.text, p.hypothesis) for p in test])
    with tempfile.TemporaryDirectory() as scratch:
        peer = cpu_seconds(lambda: nltk_similarities(test, Path(scratch)))
    print(f"From cold, loading included: {len(test) / cold:.0f} pairs/s")
    print(f"The next {len(rest)} pairs: {len(rest) / warm:.0f} pairs/s")
    print(f"f1 to f17: {len(test) / ours:.0f} pairs/s, {peer / ours:.0f} times NLTK's look-ups")
    seconds, memory = command("judge", test[0].text, test[0].hypothesis, "-m", "classic", repeats=5)
    print(f"entails judge: {seconds:.2f} s, {memory:.0f} MB")
    text, claim = (
        " ".join(str(p.text) for p in test[:100]),
        " ".join(p.hypothesis for p in test[:5]),
    )
    once, tenfold = (
        min(
            cpu_seconds(lambda n=n, i=i: entails.pair_features(text * n, claim + " " * i))
            for i in range(3)
        )
        for n in (2, 20)
    )
    print(f"Features of ten times the text: {tenfold / once:.1f} times the time")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
