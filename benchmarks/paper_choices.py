"""Try each choice that the paper leaves open: pick on the dev files, then show the spread on test.

Usage: python benchmarks/paper_choices.py DATA

Every system learns from its own challenge's dev file. The choice goes by five-fold
cross-validation, repeated three times and pooled over RTE-1, 2 and 3. It takes about five minutes.
"""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from pathlib import Path

import numpy as np

import entails
from entails.core.labels import Matrix
from entails.ensemble import folds as cv
from entails.ensemble.panel import Panel
from entails.ensemble.stack import Stack
from entails.evaluation import published
from entails.features import catalogue, paper
from entails.features.semantic import Similarity, semantic
from entails.language.tagger import tag
from entails.language.wordnet import NOUN, VERB, WordNet
from entails.members.learned import FeatureMember
from entails.members.learners import Learner
from entails.training.dataset import Dataset
from entails.training.recipes import PAPER_MEMBERS

# The first of each is what `entails reproduce` uses.
READING = {
    "senses": ("all", "first"),
    "information content": ("sense counts", "hyponyms"),
    "pooling": ("best match", "both ways", "all pairs"),
    "threshold": (0, 0.5),
}
LEARNER = {"kernel": ("linear", "RBF"), "C": (1, 0.1, 10), "scaling": ("standardised", "none")}
STACKER = {
    "stacker": ("RBF SVM", "linear SVM", "MaxEnt"),
    "it sees": ("outputs, classes, features", "outputs, features", "outputs"),
}
FOLDS, REPEATS = 5, 3
SYNSETS = {NOUN: 82_115, VERB: 13_767}

Choice = tuple[str | float, ...]


class Lexicon(WordNet):
    """WordNet with the first sense only, or with a synset's information from its hyponyms."""

    def __init__(self, senses: str, content: str) -> None:
        super().__init__()
        self.kept, self.by_hyponyms = 1 if senses == "first" else None, content == "hyponyms"

    def senses(self, lemma: str, pos: str) -> list[int]:
        return super().senses(lemma, pos)[: self.kept]

    @cached_property
    def _log_counts(self) -> list[float]:
        if not self.by_hyponyms:
            return super()._log_counts
        above = [s for synset in range(sum(SYNSETS.values())) for s in self.hypernyms(synset)]
        return np.log(np.bincount(above)).tolist()

    def _log_total(self, pos: str) -> float:
        return math.log(SYNSETS[pos]) if self.by_hyponyms else super()._log_total(pos)


@cache
def tables(senses: str, content: str) -> Callable[[frozenset[str], frozenset[str], str], Matrix]:
    """Lin and path for each word of a hypothesis with each word of a text."""
    similarity = Lexicon(senses, content).similarity

    @cache
    def table(offered: frozenset[str], wanted: frozenset[str], pos: str) -> Matrix:
        others = sorted(offered)
        return np.array(
            [
                [(1, 1) if a == b else similarity(a, [b], pos) for b in others]
                for a in sorted(wanted)
            ]
        )

    return table


def similarity_of(senses: str, content: str, pooling: str, threshold: float) -> Similarity:
    def similarity(offered: set[str], wanted: set[str], pos: str) -> tuple[float, float]:
        if not offered or not wanted:
            return 0, 0
        table = tables(senses, content)(frozenset(offered), frozenset(wanted), pos)
        table = table * (table >= threshold)
        if pooling == "all pairs":
            return tuple(table.mean((0, 1)))
        best = table.max(1).mean(0)
        return tuple(best if pooling == "best match" else (best + table.max(0).mean(0)) / 2)

    return similarity


class Unscaled(Learner):
    def scale(self, features: Matrix) -> Matrix:
        return np.ones(features.shape[1])


def members_of(kernel: str, c: float, scaling: str) -> list[FeatureMember]:
    learner = (Unscaled if scaling == "none" else Learner)("svm", c, gamma=float(kernel == "RBF"))
    return [FeatureMember(name, paper.SETS[name], learner) for name in PAPER_MEMBERS]


def stack_of(stacker: str, sees: str) -> Stack:
    learners = {"RBF SVM": Learner(), "linear SVM": Learner(gamma=0), "MaxEnt": Learner("maxent")}
    features = None if "features" in sees else ()
    return Stack(PAPER_MEMBERS, features, learners[stacker], classes="classes" in sees)


@dataclass(eq=False)
class File:
    path: Path

    def __post_init__(self) -> None:
        pairs = list(entails.read_pairs(self.path))
        deals = [Dataset.of(pairs, FOLDS, seed) for seed in range(REPEATS)]
        self.data, self.folds = deals[0], [deal.folds for deal in deals]
        self.targets = self.data.targets(np.zeros(len(self.data.cases)))
        self.lexical = catalogue.measure(paper.SETS["Lex"], self.data.cases)
        self.tagged = [(tag(case.text), tag(case.hypothesis)) for case in self.data.cases]
        self.measured = cache(self._measured)

    def _measured(self, reading: Choice) -> cv.Measurements:
        similarity, numbers = similarity_of(*reading), self.lexical[:, -1].tolist()
        rows = [semantic(*p, f7, similarity) for p, f7 in zip(self.tagged, numbers, strict=True)]
        table = np.hstack([self.lexical, rows])
        return {n: table[:, [paper.NAMES.index(f) for f in s]] for n, s in paper.SETS.items()}


def every(options: dict[str, Choice]) -> Iterator[Choice]:
    return product(*options.values())


def sim_on_dev(devs: list[File], reading: Choice, learner: Choice) -> Matrix:
    """For each pair of the dev files, the share of repeats in which Sim is right."""
    sim = members_of(*learner)[0]

    def right(dev: File, folds: cv.Folds) -> Matrix:
        measured = dev.measured(reading)[sim.name]
        return dev.data.right(cv.member_out_of_fold(sim, measured, dev.targets, folds))

    return np.concatenate([np.mean([right(d, f) for f in d.folds], 0) for d in devs])


def stacks_on_dev(devs: list[File], reading: Choice, learner: Choice) -> dict[Choice, Matrix]:
    members, stacks = members_of(*learner), {key: stack_of(*key) for key in every(STACKER)}
    runs = [
        (
            dev,
            [cv.nested(members, stacks, dev.measured(reading), dev.targets, f) for f in dev.folds],
        )
        for dev in devs
    ]
    return {
        key: np.concatenate(
            [np.mean([dev.data.right(r[key]) for r in own], 0) for dev, own in runs]
        )
        for key in stacks
    }


def on_test(dev: File, test: File, reading: Choice, learner: Choice) -> dict[Choice, float]:
    """The accuracy of Sim, under the empty choice, and of each stack."""
    members, measured = members_of(*learner), dev.measured(reading)
    seen = cv.out_of_fold(members, measured, dev.targets, dev.folds[0])
    panel = Panel.recorded(cv.fit_members(members, measured, dev.targets), test.measured(reading))
    answers = {key: stack_of(*key).fit(seen, dev.targets).combine(panel) for key in every(STACKER)}
    answers[()] = panel.answers("Sim")
    return {key: 100 * test.data.right(answer).mean() for key, answer in answers.items()}


def choose(name: str, right: dict[Choice, Matrix]) -> Choice:
    ours, best = next(iter(right)), max(right, key=lambda key: right[key].mean())
    gain = 100 * (right[best] - right[ours])
    print(
        f"{name} on dev: ours {100 * right[ours].mean():.2f}; the best of {len(right)} is {best}, "
        f"ahead by {gain.mean():.2f} with a standard error of {gain.std() / len(gain) ** 0.5:.2f}",
        flush=True,
    )
    return best


def print_means(options: dict[str, Choice], columns: dict[str, dict[Choice, float]]) -> None:
    print(f"\nMean accuracy over the other choices: {', '.join(columns)}")
    for place, (name, values) in enumerate(options.items()):
        for value in values:
            means = (
                np.mean([x for k, x in c.items() if k[place] == value]) for c in columns.values()
            )
            print(f"{name}: {value}".ljust(40), *(f"{mean:.2f}" for mean in means))


def main(data: Path) -> None:
    devs = [File(data / "rte" / f"rte{n}_dev.xml") for n in "123"]
    grid, split = list(every(READING | LEARNER)), len(READING)
    sims = {key: sim_on_dev(devs, key[:split], key[split:]) for key in grid}
    chosen = choose("Sim", sims)
    stacks = stacks_on_dev(devs, grid[0][:split], grid[0][split:])
    choose("Stack of our members", stacks)
    for key, right in stacks.items():
        print(f"  {key}: {100 * right.mean():.2f}")
    stacker = choose("Stack of the best", stacks_on_dev(devs, chosen[:split], chosen[split:]))

    columns = {"Sim on dev": {key: 100 * right.mean() for key, right in sims.items()}}
    for number, theirs in ((1, published.RTE1), (2, published.RTE2)):
        test = File(data / "rte" / f"rte{number}_test.xml")
        found = {key: on_test(devs[number - 1], test, key[:split], key[split:]) for key in grid}
        columns[f"Sim on RTE-{number} test"] = {key: own[()] for key, own in found.items()}
        for system, keys, best in (("Sim", [()], ()), ("stack of 4", list(stacks), stacker)):
            figures = np.array([own[key] for own in found.values() for key in keys])
            figure = theirs[system, "test"][0]
            print(
                f"RTE-{number} test, {system}: ours {figures[0]:.2f}, dev's choice "
                f"{found[chosen][best]:.2f}; least, 5%, median, 95% and most of {len(figures)}:",
                *(f"{x:.2f}" for x in np.percentile(figures, [0, 5, 50, 95, 100])),
                f"; {(figures.round(2) >= figure - 0.01).sum()} reach the paper's {figure}",
            )
        print("  Stacks of our members:", *(f"{found[grid[0]][key]:.2f}" for key in stacks))
        print("  The best Sim:", max(grid, key=lambda key: found[key][()]), flush=True)
    print_means(READING | LEARNER, columns)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
