"""What each part of classic earns, cross-validated on the three RTE dev files.

Usage: PYTHONPATH=scripts python benchmarks/classic_ablation.py DATA
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import classic_recipe
import numpy as np

import entails
from entails.core.pairs import Pair
from entails.ensemble.folds import draw_folds, splits
from entails.ensemble.panel import Combiner
from entails.ensemble.vote import Vote
from entails.features import catalogue
from entails.members.protocol import Member
from entails.training import recipes
from entails.training.dataset import Dataset, measure_all
from entails.training.fitting import Recipe, fit

OTHER_SETS = ("breaking_nli", "negation_mnli", "negation_snli", "fm2_dev", "infotabs_train")
FOLDS, REPEATS = 5, 2


def report(
    name: str,
    members: Sequence[Member],
    combiner: Combiner,
    rte: list[Pair],
    more: Sequence[Pair] = (),
) -> None:
    """The further pairs are only learned from, so every row has the same folds of RTE."""
    data = Dataset.of([*rte, *more], FOLDS)
    measured, targets, figures = measure_all(members, data.cases), data.targets(), []
    for seed in range(REPEATS):
        folds = draw_folds(data.gold.entailed[: len(rte)], [p.text for p in rte], FOLDS, seed)
        for seen, held_out in splits(folds):
            weights = targets.weights * np.append(seen, [True] * len(more))[data.pair_of]
            fitted = fit(
                Recipe(members, combiner), data, measured, replace(targets, weights=weights)
            )
            [scores] = entails.evaluate(fitted.judge, compress(rte, held_out)).models
            figures.append((100 * scores.accuracy, scores.log_loss))
    print("| {} | {:.1f} | {:.3f} |".format(name, *np.mean(figures, 0)), flush=True)


def main(data: Path) -> None:
    rte, (members, vote, _) = classic_recipe.rte_dev(data), recipes.classic()

    def over(name: str, sets: Sequence[str]) -> None:
        report(
            name, [replace(m, feature_names=catalogue.resolve(sets)) for m in members], vote, rte
        )

    theirs = [recipes.member_named(name) for name in recipes.PAPER_MEMBERS]
    report("The paper's stack", theirs, recipes.paper_stack(), rte)
    report("The recipe", members, vote, rte)
    for member in members:
        report(f"{member.name} alone", [member], Vote((member.name,)), rte)
    for left in recipes.CLASSIC_SETS:
        over(f"Without `{left}`", [name for name in recipes.CLASSIC_SETS if name != left])
    for added in (["all"], ["overlap", "embeddings"]):
        over(f"With {added}", [*recipes.CLASSIC_SETS, *added])
    report("With the plain pairs", members, vote, rte, classic_recipe.plain_pairs(data, rte))
    for name in OTHER_SETS:
        report(f"With 300 of {name}", members, vote, rte, classic_recipe.two_way(data, name, 300))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
