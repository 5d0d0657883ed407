import json
from dataclasses import astuple, replace

import numpy as np
import pytest
from conftest import cli, made_up_rows, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import entails
from entails.core.verdict import Mark
from entails.evaluation.metrics import Tally
from entails.evaluation.thresholds import choose, curve

GRID = np.array([1e-6, *(np.arange(1, 200) / 200), 1 - 1e-6])


@given(
    st.lists(st.tuples(st.booleans(), st.integers(0, 100)), min_size=2, max_size=30),
    st.sampled_from(["false_alarms", "misses"]),
    st.sampled_from([0, 0.1, 0.25, 0.5, 1]),
)
def test_no_other_threshold_does_better(rows, kind, wanted):
    gold = np.array([True, False, *(label for label, _ in rows[2:])])
    scores = np.array([score / 100 for _, score in rows])

    def rates(threshold):
        both = (scores[gold] < threshold).mean(), (scores[~gold] >= threshold).mean()
        return both if kind == "false_alarms" else both[::-1]

    others = [other for own, other in map(rates, GRID) if own <= wanted]
    point = choose(gold, scores, kind, wanted).point
    assert (point is None) == (not others)
    if point:
        assert 0 < point.threshold < 1
        assert rates(point.threshold) == (getattr(point, kind), min(others))
        assert getattr(point, kind) <= wanted


def test_a_rate_needs_its_class():
    gold, scores = np.array([True, True]), np.array([0.3, 0.8])
    assert astuple(curve(gold, scores)[49]) == (0.5, 0.5, None)
    assert choose(gold, scores, "misses", 0.1).point is None
    assert choose(gold, scores, "false_alarms", 0.5).point.threshold == 0.6


def test_the_named_threshold_gives_the_wanted_rate(tmp_path):
    rows = made_up_rows(60)
    for row in rows[::7]:
        row["label"] = "abstention" if row["label"] != "entailment" else "not_entailment"
    data = write_jsonl(tmp_path / "a.jsonl", rows)
    result = json.loads(cli("evaluate", data, "-m", "classic", "--json", "--misses", 0.1).stdout)
    [choice] = result["choices"]
    judge = entails.load("classic", threshold=choice["point"]["threshold"])
    again = entails.evaluate(judge, rows).models[0]
    passed, failed = again.confusion["not_entailment"].values()
    assert passed / (passed + failed) == choice["point"]["misses"] <= 0.1
    assert (result["pairs"], len(result["thresholds"]), result["spans"]) == (60, 99, None)
    assert (
        "For at most 15% false alarms"
        in cli("evaluate", data, "-m", "classic", "--false-alarms", 0.15).stdout
    )
    with pytest.raises(entails.InputError, match="from 0 to 1"):
        entails.evaluate(judge, rows, misses=5)


def test_spans_count_characters_once_and_only_where_known(classic):
    answer = "The shop sells hot soup."
    failed = classic.check(answer, "Parking is free.")

    def marked(*spans):
        marks = tuple(Mark(start, end, answer[start:end], 0.1) for start, end in spans)
        return replace(failed, claims=(replace(failed.claims[0], marks=marks),))

    abstained = replace(
        failed, label=entails.Label.ENTAILMENT, entailed=True, score=1.0, claims=(), abstained=True
    )
    tally = Tally([classic])
    for label, spans, verdict in [
        ("no", [(0, 10), (5, 12)], marked((8, 14), (10, 16))),
        ("yes", [], marked((0, 2))),
        ("no", None, marked((0, 20))),
        ("no", [(0, 4)], abstained),
        ("abstention", [], abstained),
    ]:
        tally.add(entails.Pair("Parking is free.", answer, label, spans=spans), [verdict])
    result = tally.result().models[0]
    assert astuple(result.spans) == pytest.approx((4, 4 / 10, 4 / 16, 8 / 26))
    assert astuple(result.unsupported) == pytest.approx((5, 2 / 3, 2 / 3, 2 / 3))
    assert result.mistakes[0].claim == answer


def test_reviews_are_taken_as_the_page_exports_them(classic, tmp_path):
    rows = [
        {"id": r["id"], "question": None, "sources": [r["text"]]}
        | {name: r[name] for name in ("hypothesis", "label")}
        for r in made_up_rows(40)
    ]
    pairs = list(entails.read_pairs(write_jsonl(tmp_path / "reviewed.jsonl", rows)))
    assert entails.evaluate(classic, pairs).models[0].pairs == 40
    assert entails.train(pairs, classic, folds=2).pairs == 40
