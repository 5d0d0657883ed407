"""The figures on plain pairs in docs/results.md, as Markdown tables.

Usage: PYTHONPATH=scripts python benchmarks/accuracy.py DATA PART PRESET...
PART is rte, pairs, claims, wice, noise or ablation. Encoder outputs are kept on disk.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import corpora
import numpy as np
from output_cache import keep_outputs
from preset_recipes import EDITED_WEIGHT, RECIPES, Corpus, stack

import entails
from entails.ensemble.vote import Vote
from entails.evaluation.scores import Scores
from entails.members.protocol import Member, Rows
from entails.training.fitting import Recipe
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


def _held_out(
    corpus: Corpus, fitted: Callable[[Rows], entails.Judge], parts: Rows
) -> dict[str, list[Scores]]:
    """For each set, its scores in each part, by a judge that was fitted on the other parts. Pairs
    in part -1 are only learned from."""
    by_set = defaultdict(list)
    for part in np.unique(parts[parts >= 0]):
        held_out = compress(corpus.pairs, parts == part)
        [found] = entails.evaluate(fitted(parts != part), held_out).models
        for name, scores in found.groups.items():
            by_set[name].append(scores)
    return by_set


def _means(by_set: dict[str, list[Scores]], sets: Sequence[str], *measures: str) -> list[float]:
    parts = [scores for name in sets for scores in by_set[name]]
    return [float(np.nanmean(np.array([getattr(s, m) for s in parts], float))) for m in measures]


def claims(data: Path, preset: str) -> None:
    corpus = Corpus(data)

    def fitted(seen: Rows) -> entails.Judge:
        return corpus.fit(RECIPES[preset], EDITED_WEIGHT[preset], seen).judge

    show("AUC / balanced accuracy", *SETS[:7], "mean", *SETS[7:])
    own_set = np.array([SETS.index(p.group) if p.group in SETS else -1 for p in corpus.pairs])
    folds = np.where(own_set < 0, -1, corpus.data.pair_folds)
    columns = [*([name] for name in SETS[:7]), SETS[:7], *([name] for name in SETS[7:])]
    for name, parts in (("folds by doc", folds), ("set left out", own_set)):
        by_set = _held_out(corpus, fitted, parts)
        figures = (_means(by_set, sets, "roc_auc", "balanced_accuracy") for sets in columns)
        show(f"{preset}, {name}", *(f"{100 * auc:.1f}/{100 * mean:.1f}" for auc, mean in figures))


def wice(data: Path, preset: str) -> None:
    """Balanced accuracy, AUC; and for supported claims, evidence hits and its mean length."""
    rows, hits, lengths = corpora.whole(data, "wice_test"), [], []
    chosen = {row["id"]: row["evidence"] for row in rows}

    def note(pair: entails.Pair, verdicts: Sequence[entails.Verdict]) -> None:
        if pair.label == "entailment":
            shown = {evidence for claim in verdicts[0].claims for evidence in claim.evidence}
            lines = {pair.text.count("\n", 0, evidence.start) for evidence in shown}
            hits.append(any(map(lines.intersection, chosen[pair.id])))
            lengths.append(sum(len(evidence.text) for evidence in shown))

    [found] = entails.evaluate(entails.load(preset), rows, on_pair=note).models
    figures = found.balanced_accuracy, found.roc_auc, float(np.mean(hits)), round(np.mean(lengths))
    show(preset, *figures)


def noise(data: Path, preset: str) -> None:
    """The share of verdicts that change when two unrelated news articles surround the source."""
    judge, chance = entails.load(preset), random.Random(0)
    articles = [row["text"] for row in corpora.whole(data, "qags_xsum")]
    padded = []
    for name in (*(name for name in corpora.CLAIM_SETS if name != "qags_xsum"), "rte2_dev"):
        rows = corpora.sample(data, name)[: 40 if "ragtruth" in name else 100]
        for row, before in zip(rows, judge.judge_many(rows), strict=True):
            text = f"\n\n{row['text']}\n\n".join(chance.sample(articles, 2))
            padded.append(row | {"text": text, "label": before.label, "group": name})
    [found] = entails.evaluate(judge, padded).models
    for name, scores in {**found.groups, "all": found}.items():
        show(preset, name, scores.pairs, 1 - scores.accuracy)


def ablation(data: Path, preset: str) -> None:
    """RTE dev accuracy and log loss, and the claim sets' means, all cross-validated."""
    corpus, shipped = Corpus(data), RECIPES[preset]
    reported = np.isin([pair.group for pair in corpus.pairs], [*corpora.RTE_DEV, *SETS[:7]])

    def row(name: str, fitted: Callable[[Rows], entails.Judge]) -> None:
        by_set = _held_out(corpus, fitted, np.where(reported, corpus.data.pair_folds, -1))
        accuracy, loss = _means(by_set, corpora.RTE_DEV, "accuracy", "log_loss")
        show(
            name, accuracy, f"{loss:.3f}", *_means(by_set, SETS[:7], "roc_auc", "balanced_accuracy")
        )

    def of(recipe: Recipe) -> Callable[[Rows], entails.Judge]:
        return lambda seen: corpus.fit(recipe, EDITED_WEIGHT[preset], seen).judge

    def stacked(answers: Sequence[Member], *features: Member) -> Callable[[Rows], entails.Judge]:
        stacks = (stack(answers, features, c) for c in (1, 0.01))
        return of(Recipe([*answers, *features], *stacks))

    encoder, _, probe, *_ = shipped.members
    bare = replace(encoder, name="bare", by_value=False)
    row("bare encoder", lambda seen: entails.Judge("bare", (bare,), Vote((bare.name,))))
    row("calibrated", stacked([bare]))
    row("and quantities by value", stacked([encoder]))
    for name in ("overlap", "embeddings", "entities", "polarity", "quantities", "all"):
        row(f"that, plus {name}", stacked([encoder], member_named(name)))
    row("that, plus a probe", stacked([encoder, probe]))
    row(f"{preset} as shipped", of(shipped))


if __name__ == "__main__":
    keep_outputs()
    part = {f.__name__: f for f in (rte, pairs, claims, wice, noise, ablation)}[sys.argv[2]]
    for preset in sys.argv[3:]:
        part(Path(sys.argv[1]), preset)
