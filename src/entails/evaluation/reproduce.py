"""Run the paper's experiments on the RTE files."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from entails.core.errors import InputError
from entails.core.labels import Matrix
from entails.ensemble import folds as cv
from entails.ensemble.complementarity import kappa, oracle, z_test
from entails.ensemble.panel import Combiner, Panel
from entails.ensemble.vote import Vote
from entails.evaluation import published
from entails.evaluation.scores import wilson
from entails.features import paper
from entails.members.learned import FeatureMember, fitted
from entails.members.learners import Learner
from entails.members.protocol import Targets
from entails.tables.pair_files import read_pairs
from entails.training.dataset import Dataset, measure_all
from entails.training.feature_selection import backward_selection
from entails.training.fitting import fit
from entails.training.recipes import PAPER_MEMBERS, classic, member_named, paper_stack

_FOLDS = 10
_ALL = "All"
_SINGLES = ("Lex", "bLex", "Sim", "bSim", "baseline")
_STACKS = {f"stack of {size}": paper_stack(PAPER_MEMBERS[:size]) for size in range(1, 5)}
_VOTES = {
    "vote Lex, Sim": Vote(("Lex", "Sim")),
    "vote bLex, bSim": Vote(("bLex", "bSim")),
    "Lex, Sim by prototype": Vote(("Lex", "Sim"), "prototype"),
    "Lex, Sim by entropy": Vote(("Lex", "Sim"), "entropy"),
    "vote Lex, Sim, bSim": Vote(("Lex", "Sim", "bSim")),
    "vote of all 4": Vote(PAPER_MEMBERS),
}
_COMBINERS: dict[str, Combiner] = {**_STACKS, **_VOTES}
_MEMBERS = [member_named(name) for name in _SINGLES]
_LEARNERS = {
    "SVM, linear": Learner("svm", gamma=0),
    "SVM, RBF": Learner("svm"),
    "kNN": Learner("knn"),
    "MaxEnt": Learner("maxent"),
}


@dataclass(frozen=True)
class _Split:
    data: Dataset
    tasks: Any
    measurements: cv.Measurements

    @classmethod
    def read(cls, path: Path) -> "_Split":
        pairs = [pair for pair in read_pairs(path) if pair.label]
        data = Dataset.of(pairs, _FOLDS)
        return cls(
            data, np.array([pair.group or "" for pair in pairs]), measure_all(_MEMBERS, data.cases)
        )

    @property
    def targets(self) -> Targets:
        return self.data.targets(np.zeros(len(self.data.cases)))

    def says(self, probabilities: Matrix) -> Any:
        return self.data.said(probabilities) == 0

    def right(self, probabilities: Matrix, task: str = _ALL) -> Any:
        right = self.says(probabilities) == self.data.gold.entailed
        return right if task == _ALL else right[self.tasks == task]

    def accuracy(self, probabilities: Matrix, task: str = _ALL) -> float | None:
        right = self.right(probabilities, task)
        return round(100 * float(right.mean()), 2) if len(right) else None

    def interval(self, probabilities: Matrix, task: str = _ALL) -> list[float] | None:
        right = self.right(probabilities, task)
        ends = wilson(float(right.mean()), len(right)) if len(right) else ()
        return [round(100 * end, 2) for end in ends] or None

    def beside(
        self, answers: Matrix | None, theirs: Sequence[float], columns: Sequence[str]
    ) -> dict[str, Any]:
        """Our accuracies with their 95% intervals, the paper's, and which of those lie outside."""
        printed = dict(zip(columns, theirs, strict=False))
        if answers is None:
            return {"ours": None, "intervals": None, "paper": printed, "outside": []}
        intervals = {column: self.interval(answers, column) for column in columns}
        return {
            "ours": {column: self.accuracy(answers, column) for column in columns},
            "intervals": intervals,
            "paper": printed or None,
            "outside": [
                column
                for column, figure in printed.items()
                if (ends := intervals[column]) and not ends[0] <= figure <= ends[1]
            ],
        }


class _Challenge:
    """One challenge's dev and test files, and every system's answers on them."""

    def __init__(self, dev: Path, test: Path) -> None:
        self.dev, self.test = _Split.read(dev), _Split.read(test)
        self.folds = self.dev.data.folds
        self.targets = self.dev.targets
        self.panel = cv.out_of_fold(_MEMBERS, self.dev.measurements, self.targets, self.folds)

    @cached_property
    def on_test(self) -> dict[str, Matrix]:
        members = cv.fit_members(_MEMBERS, self.dev.measurements, self.targets)
        panel = Panel.recorded(members, self.test.measurements)
        combined = {
            n: c.fit(self.panel, self.targets).combine(panel) for n, c in _COMBINERS.items()
        }
        return {name: panel.answers(name) for name in _SINGLES} | combined

    @cached_property
    def on_dev(self) -> dict[str, Matrix]:
        combined = cv.nested(_MEMBERS, _COMBINERS, self.dev.measurements, self.targets, self.folds)
        return {name: self.panel.answers(name) for name in _SINGLES} | combined

    def table(
        self,
        title: str,
        systems: Sequence[str],
        splits: Sequence[str],
        tasks: Sequence[str],
        theirs: Mapping[tuple[str, str], tuple[float, ...]],
    ) -> dict[str, Any]:
        columns, rows = [_ALL, *tasks], []
        for split in splits:
            side, answers = (self.dev, self.on_dev) if split == "dev" else (self.test, self.on_test)
            for system in systems:
                figures = side.beside(answers.get(system), theirs.get((system, split), ()), columns)
                rows.append({"system": system, "split": split} | figures)
        return {"title": title, "columns": columns, "rows": rows}

    def against_classic(self) -> dict[str, Any]:
        judge = fit(classic(), self.dev.data).judge
        answers = judge.combiner.combine(Panel(judge.members, self.test.data.cases))
        return {
            "dev pairs": len(self.dev.tasks),
            "test pairs": len(self.test.tasks),
            "stack of 4": self.test.accuracy(self.on_test["stack of 4"]),
            "test accuracy": self.test.accuracy(answers),
            "interval": self.test.interval(answers),
        }

    def shift(self) -> dict[str, dict[str, float]]:
        """How each feature of Sim ranges in each file, and its weight if Sim is fitted there."""
        sim = FeatureMember("Sim", paper.SETS["Sim"], _LEARNERS["SVM, linear"])
        columns = {}
        for name, side in (("dev", self.dev), ("test", self.test)):
            measured = side.measurements[sim.name]
            model = fitted(sim.fit(measured, side.targets).model, sim.name)
            columns[f"{name} mean"] = measured.mean(0)
            columns[f"{name} deviation"] = measured.std(0)
            columns[f"{name} weight"] = model.entailment.weights
        return {
            feature: {name: round(float(values[i]), 2) for name, values in columns.items()}
            for i, feature in enumerate(sim.feature_names)
        }

    def learners(self) -> dict[str, dict[str, float | None]]:
        def accuracy(name: str, learner: Learner) -> float | None:
            member = FeatureMember(name, paper.SETS[name], learner)
            return self.dev.accuracy(
                cv.member_out_of_fold(member, self.dev.measurements[name], self.targets, self.folds)
            )

        return {
            kind: {name: accuracy(name, x) for name in paper.SETS} for kind, x in _LEARNERS.items()
        }

    def selection(self, name: str) -> list[dict[str, Any]]:
        measured, learner = self.dev.measurements[name], _LEARNERS["SVM, linear"]
        steps = backward_selection(measured, paper.SETS[name], self.targets, self.folds, learner)
        return [
            {"features": list(s.features), "accuracy": round(100 * s.accuracy, 2)} for s in steps
        ]

    def leakage(self) -> dict[str, dict[str, float | None]]:
        """The stack's dev score if its inputs come from members that saw the very same rows."""
        measured, stack = self.dev.measurements, _STACKS["stack of 4"]
        rows: dict[str, dict[str, float | None]] = {}
        kernels = {
            "linear SVMs (ours)": _LEARNERS["SVM, linear"],
            "RBF SVMs, gamma 1": Learner(gamma=1),
            "RBF SVMs, gamma 4": Learner(gamma=4),
        }
        for kind, learner in kernels.items():
            members = [FeatureMember(name, paper.SETS[name], learner) for name in PAPER_MEMBERS]
            fitted = cv.fit_members(members, measured, self.targets)
            test = Panel.recorded(fitted, self.test.measurements)
            panels = {
                "in-sample": Panel.recorded(fitted, measured),
                "out-of-fold": cv.out_of_fold(members, measured, self.targets, self.folds),
            }
            rows[kind] = {}
            for outputs, panel in panels.items():
                on_dev = cv.combiner_out_of_fold(stack, panel, self.targets, self.folds)
                rows[kind][f"{outputs} dev"] = self.dev.accuracy(on_dev)
                rows[kind][f"{outputs} test"] = self.test.accuracy(
                    stack.fit(panel, self.targets).combine(test)
                )
        return rows

    def complementarity(self) -> dict[str, Any]:
        says = {name: self.test.says(answers) for name, answers in self.on_test.items()}
        gold = self.test.data.gold.entailed
        best = self.panel.best_first(PAPER_MEMBERS, self.targets)[0]
        significance = {}
        for system in ("stack of 4", "vote Lex, Sim", "vote bLex, bSim"):
            first, second = (float((says[name] == gold).mean()) for name in (system, best))
            z, p = z_test(first, second, len(gold))
            significance[f"{system} against {best}"] = {"z": round(z, 2), "p": round(p, 3)}
        voters = [("Lex", "Sim"), ("bLex", "bSim"), PAPER_MEMBERS]
        return {
            "kappa": {
                a: {b: round(kappa(says[a], says[b]), 2) for b in paper.SETS} for a in paper.SETS
            },
            "oracle": {
                ", ".join(v): round(100 * oracle(gold, *map(says.__getitem__, v)), 2)
                for v in voters
            }
            | {"the paper's two voters": published.ORACLE},
            "significance": significance,
        }


def _files(folder: Path) -> dict[tuple[str, str], Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the RTE XML files.")
    pattern = re.compile(r"rte[-_]?([123])[-_]?(dev|test)\.xml(?:\.gz)?", re.IGNORECASE)
    found = {
        (m[1], m[2].lower()): p
        for p in sorted(folder.iterdir())
        if (m := pattern.fullmatch(p.name))
    }
    if missing := [f"rte{n}_{s}.xml" for n in "12" for s in ("dev", "test") if (n, s) not in found]:
        raise InputError(
            f"{folder} lacks {', '.join(missing)}. 'python -m nltk.downloader rte' puts them in "
            "~/nltk_data/corpora/rte."
        )
    return found


def reproduce(
    folder: str | Path, announce: Callable[[str], None] = lambda _: None
) -> dict[str, Any]:
    """The paper's tables with our figures beside its own, as JSON. Accuracies are percentages."""
    files = _files(Path(folder))
    challenges = {}
    for number in "123":
        if (number, "dev") in files and (number, "test") in files:
            announce(f"Measuring and fitting RTE-{number}")
            challenges[number] = _Challenge(files[number, "dev"], files[number, "test"])
    one, two = challenges["1"], challenges["2"]
    rte2 = (("dev", "test"), published.RTE2_TASKS, published.RTE2)
    announce("Cross-validating the stacks and votes")
    tables = [
        two.table("Table 1. Single classifiers on RTE-2", _SINGLES, *rte2),
        two.table("Table 2. Stacking on RTE-2", list(_STACKS), *rte2),
        two.table("Table 3. Voting on RTE-2", list(_VOTES), *rte2),
        one.table(
            "Table 4. RTE-1",
            [s for s, _ in published.RTE1],
            ["test"],
            published.RTE1_TASKS,
            published.RTE1,
        ),
    ]
    announce("Comparing learners and selecting features")
    return {
        "tables": tables,
        "classic": {f"RTE-{number}": c.against_classic() for number, c in challenges.items()},
        "shift": one.shift(),
        "learners": two.learners(),
        "feature_selection": {name: two.selection(name) for name in ("Lex", "Sim")},
        "leakage": two.leakage(),
        **two.complementarity(),
    }
