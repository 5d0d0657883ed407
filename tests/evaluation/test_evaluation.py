import json
import math

import numpy as np
import pytest
from conftest import cli, made_up_rows, write_jsonl
from scipy.stats import binomtest
from sklearn import metrics

import entails
from entails.ensemble.complementarity import z_test


@pytest.fixture(scope="module")
def noisy():
    rows = made_up_rows(120)
    for row in rows[::7]:
        row["label"] = "entailment" if row["label"] != "entailment" else "not_entailment"
    return rows


def test_figures_match_scikit_learn_and_scipy(classic, noisy):
    gold = np.array([row["label"] == "entailment" for row in noisy])
    scores = np.array([verdict.score for verdict in classic.judge_many(noisy)])
    lower = float(np.quantile(scores, 0.25))
    result = entails.evaluate([classic, entails.load("classic", threshold=lower)], noisy)
    first, second = scores >= 0.5, scores >= lower
    ours, comparison = result.models[0], result.comparisons[0]
    assert (ours.accuracy, ours.balanced_accuracy, ours.f1, ours.roc_auc) == pytest.approx(
        (
            metrics.accuracy_score(gold, first),
            metrics.balanced_accuracy_score(gold, first),
            metrics.f1_score(gold, first),
            metrics.roc_auc_score(gold, scores),
        )
    )
    wilson = binomtest(int((gold == first).sum()), len(gold)).proportion_ci(method="wilson")
    assert ours.accuracy_interval == pytest.approx(tuple(wilson))
    assert ours.confusion["entailment"]["not_entailment"] == (gold & ~first).sum()
    assert {name: group.pairs for name, group in ours.groups.items()} == {"IE": 60, "QA": 60}
    assert comparison.kappa == pytest.approx(metrics.cohen_kappa_score(first, second))
    assert comparison.oracle == ((first == gold) | (second == gold)).mean()
    differ = first != second
    assert comparison.p_value == pytest.approx(
        binomtest(int((first == gold)[differ].sum()), int(differ.sum())).pvalue
    )


def test_repeats_of_one_doc_do_not_narrow_the_interval(classic, noisy):
    repeated = [row | {"doc": row["id"]} for row in noisy for _ in range(4)]
    once, four = (entails.evaluate(classic, rows).models[0] for rows in (noisy, repeated))
    assert four.accuracy_interval == pytest.approx(once.accuracy_interval)


def test_the_z_test():
    assert z_test(0.60, 0.55, 800) == pytest.approx((2.023, 0.043), abs=1e-3)


def test_rows_without_gold_are_counted_and_bad_rows_fail_the_run(noisy, tmp_path):
    odd = [noisy[0] | {"label": "-"}, noisy[0] | {"label": -1}, noisy[0] | {"label": "perhaps"}]
    done = cli(
        "evaluate",
        write_jsonl(tmp_path / "a.jsonl", noisy + odd),
        "-m",
        "classic",
        "--json",
        code=2,
    )
    result = json.loads(done.stdout)
    assert (result["pairs"], result["unlabelled"], result["errors"]) == (120, 2, 1)
    assert "line 123: the label 'perhaps' is unknown" in done.stderr


def test_pairs_that_cannot_be_judged_raise_or_are_counted(classic):
    rows = [("A cat sat.", "A cat sat.", "yes"), (" ", "A cat sat.", "no"), ("A cat sat.", "Dogs bark.", "no")]  # fmt: skip
    with pytest.raises(entails.InputError, match="Pair 2"):
        entails.evaluate(classic, rows)
    scores = []
    found = entails.evaluate(
        classic,
        rows,
        skip_errors=True,
        on_pair=lambda _, verdicts: scores.append(verdicts[0].score),
    )
    assert (found.errors, found.models[0].pairs) == (1, 2)
    assert found.models[0].log_loss == pytest.approx(-math.log(scores[0] * (1 - scores[1])) / 2)
