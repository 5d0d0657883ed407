"""The figures on plain pairs in docs/results.md, as Markdown tables.

Usage: PYTHONPATH=scripts python benchmarks/accuracy.py DATA PART PRESET...
PART is rte, pairs, claims, wice, noise or ablation. Encoder outputs are kept on disk.
"""

import random
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import corpora
import numpy as np
from output_cache import keep_outputs
from preset_recipes import RECIPES, Corpus, Recipe
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score

import entails
from entails.core.labels import Matrix
from entails.training.recipes import ENCODERS, member_named

SETS = [*corpora.CLAIM_SETS, *corpora.OTHER_CLAIM_SETS]


def show(*cells: object) -> None:
    shown = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)


def with_bare(preset: str) -> Iterable[tuple[str, entails.Judge]]:
    yield preset, entails.load(preset)
    if preset in ENCODERS:
        yield f"{preset}, bare", entails.load(ENCODERS[preset].name)


def rte(data: Path, preset: str) -> None:
    rows = [row | {"group": name} for name in corpora.RTE_TEST for row in corpora.whole(data, name)]
    for name, judge in with_bare(preset):
        scores = entails.evaluate(judge, rows).models[0]
        by_file = (group.accuracy for group in scores.groups.values())
        show(name, *by_file, f"{100 * scores.accuracy:.2f}", f"{scores.calibration_error:.3f}")


def pairs(data: Path, preset: str) -> None:
    """Three-way and two-way accuracy, on rows that the fit did not see where it saw any."""
    for path in sorted(data.glob("pairs/*")):
        name = path.name.partition(".")[0]
        rows = corpora.whole(data, name)
        if name in corpora.PAIR_SETS:
            seen = {row["id"] for row in corpora.sample(data, name)}
            rows = [row for row in rows if row["id"] not in seen]
        if preset == "large" and "test" not in name:
            rows = random.Random(1).sample(rows, 400)
        scores = entails.evaluate([judge for _, judge in with_bare(preset)], rows).models
        show(
            preset,
            name,
            len(rows),
            *(s.three_way_accuracy for s in scores),
            *(s.accuracy for s in scores),
        )


def _claim_figures(corpus: Corpus, probabilities: Matrix) -> Matrix:
    by_set = [corpus.by_row(name, probabilities) for name in SETS]
    figures = [(roc_auc_score(y, s), balanced_accuracy_score(y, s >= 0.5)) for y, s in by_set]
    return 100 * np.array([*figures[:7], np.mean(figures[:7], 0), *figures[7:]])


def claims(data: Path, preset: str) -> None:
    corpus, recipe = Corpus(data), RECIPES[preset]
    corpus.measure(recipe)
    show("AUC / balanced accuracy", *SETS[:7], "mean", *SETS[7:])
    own_set = np.array([SETS.index(name) if name in SETS else -1 for name in corpus.sets])
    for name, parts in (("folds by doc", corpus.folds), ("set left out", own_set)):
        figures = _claim_figures(corpus, corpus.held_out(recipe, parts))
        show(f"{preset}, {name}", *(f"{auc:.1f}/{balanced:.1f}" for auc, balanced in figures))


def wice(data: Path, preset: str) -> None:
    """Balanced accuracy, AUC; and for supported claims, evidence hits and its mean length."""
    judge, rows = entails.load(preset), corpora.whole(data, "wice_test")
    verdicts = list(judge.judge_many(rows))
    gold = [row["label"] == "entailment" for row in rows]
    hits, lengths = [], []
    for row, verdict in zip(rows, verdicts, strict=True):
        if row["label"] == "entailment":
            shown = {evidence for claim in verdict.claims for evidence in claim.evidence}
            lines = {row["text"].count("\n", 0, evidence.start) for evidence in shown}
            hits.append(any(lines.intersection(chosen) for chosen in row["evidence"]))
            lengths.append(sum(len(evidence.text) for evidence in shown))
    balanced = balanced_accuracy_score(gold, [verdict.entailed for verdict in verdicts])
    auc = roc_auc_score(gold, [verdict.score for verdict in verdicts])
    show(preset, float(balanced), float(auc), float(np.mean(hits)), round(np.mean(lengths)))


def noise(data: Path, preset: str) -> None:
    """The share of verdicts that change when two unrelated news articles surround the source."""
    judge, chance = entails.load(preset), random.Random(0)
    articles = [row["text"] for row in corpora.whole(data, "qags_xsum")]
    changed = []
    for name in (*(name for name in corpora.CLAIM_SETS if name != "qags_xsum"), "rte2_dev"):
        rows = corpora.sample(data, name)[: 40 if "ragtruth" in name else 100]
        padded = [
            r | {"text": f"\n\n{r['text']}\n\n".join(chance.sample(articles, 2))} for r in rows
        ]
        both = zip(judge.judge_many(rows), judge.judge_many(padded), strict=True)
        changed += (flips := [before.entailed != after.entailed for before, after in both])
        show(preset, name, len(rows), float(np.mean(flips)))
    show(preset, "all", len(changed), float(np.mean(changed)))


def ablation(data: Path, preset: str) -> None:
    """RTE dev accuracy and log loss, and the claim sets' means, all cross-validated."""
    corpus, shipped = Corpus(data), RECIPES[preset]
    is_rte = np.isin(corpus.sets, corpora.RTE_DEV)
    gold = corpus.targets.entailed[is_rte]

    def row(name: str, probabilities: Matrix) -> None:
        scores = probabilities[is_rte, 0]
        mean = [f"{x:.1f}" for x in _claim_figures(corpus, probabilities)[7]]
        show(name, float(np.mean((scores >= 0.5) == gold)), f"{log_loss(gold, scores):.3f}", *mean)

    def fitted(recipe: Recipe) -> Matrix:
        corpus.measure(recipe)
        return corpus.held_out(recipe, corpus.folds)

    encoder = shipped.pairs[0]
    bare = replace(encoder, name="bare", by_value=False)
    corpus.measure(Recipe([bare], [bare]))
    row("bare encoder", bare.answer(corpus.measured["bare"]))
    row("calibrated", fitted(Recipe([bare], [bare])))
    row("and quantities by value", fitted(Recipe([encoder], [encoder])))
    for name in ("overlap", "embeddings", "entities", "polarity", "quantities", "all"):
        members = [encoder, member_named(name)]
        row(f"that, plus {name}", fitted(Recipe(members, members)))
    row("that, plus a probe", fitted(Recipe(shipped.documents[:2], shipped.documents[:2])))
    row(f"{preset} as shipped", fitted(shipped))


if __name__ == "__main__":
    keep_outputs()
    part = {f.__name__: f for f in (rte, pairs, claims, wice, noise, ablation)}[sys.argv[2]]
    for preset in sys.argv[3:]:
        part(Path(sys.argv[1]), preset)
