import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import cli, made_up_rows, write_jsonl

import entails
from entails.pipeline.planning import Planner

PAIR = ("The pilot sold the boat in May.", "The pilot sold the boat.")


def test_train_then_use(labelled, tmp_path):
    report = json.loads(
        cli("train", labelled, "-o", tmp_path / "judge", "-m", "classic", "--json").stdout
    )
    assert report["accuracy"] > 0.9
    assert sorted(p.name for p in (tmp_path / "judge").iterdir()) == [
        "judge.json",
        "weights.safetensors",
    ]
    verdict = json.loads(cli("judge", *PAIR, "-m", tmp_path / "judge", "--json").stdout)
    assert list(verdict["probabilities"]) == ["entailment", "not_entailment"]
    assert verdict["entailed"]


@pytest.mark.parametrize("combiner", ["stack", "vote", "vote:entropy", "vote:prototype", "cascade"])
def test_any_members_and_combiner_learn_and_survive_saving(combiner, tmp_path):
    members = [
        "knn:Lex",
        "maxent:Sim",
        "rbf:f2+f4",
        "overlap",
        "embeddings",
        "entities",
        "polarity",
        "quantities",
    ]
    judge = entails.train(
        made_up_rows(80),
        "classic",
        members=members[:3] if "vote" in combiner else members,
        combiner=combiner,
        folds=3,
    ).judge
    judge.save(tmp_path / "judge")
    fresh = made_up_rows(40, seed=1)
    assert list(entails.load(tmp_path / "judge").judge_many(fresh)) == list(judge.judge_many(fresh))
    assert entails.evaluate(judge, fresh).models[0].accuracy >= 0.85


def test_a_cascade_asks_later_members_only_when_unsure():
    asked = []
    first = entails.FunctionMember("first", lambda t, h: 0.5 if "boat" in h else float(h[:-1] in t))
    second = entails.FunctionMember("second", lambda t, h: asked.append(h) or float(h[:-1] in t))
    judge = entails.train(
        made_up_rows(300), "classic", members=[first, second], combiner="cascade"
    ).judge
    asked.clear()
    list(judge.judge_many([PAIR, ("The clerk hid the lamp.", "The clerk hid the lamp.")]))
    assert asked == [PAIR[1]]


def test_an_own_member_is_given_back_at_load(tmp_path):
    member = entails.FunctionMember(
        "prefix", lambda text, hypothesis: float(hypothesis[:-1] in text)
    )
    entails.train(made_up_rows(40), "classic", members=["bLex", member]).save(tmp_path / "judge")
    with pytest.raises(entails.ModelError, match="'prefix'"):
        entails.load(tmp_path / "judge")
    verdict = entails.load(tmp_path / "judge", members=[member]).judge(*PAIR, explain=True)
    assert [(o.member, o.label) for o in verdict.claims[0].members][1] == ("prefix", "entailment")


def test_a_neural_judge_adapts_to_another_convention(small, tmp_path):
    # Here, anything about something else counts as neutral, and only a negation contradicts.
    rows = made_up_rows(150)
    for number, row in enumerate(rows):
        if number % 2:
            row["label"] = "neutral"
        elif number % 4:
            row |= {
                "hypothesis": f"It is false that {row['hypothesis'].lower()}",
                "label": "contradiction",
            }
    training = entails.train(rows, small, folds=5)
    assert training.adapted
    assert training.accuracy > 0.95 > training.starting_accuracy
    training.save(tmp_path / "judge")
    judge = entails.load(tmp_path / "judge")
    assert (
        judge.judge("The miner hid the lamp in shed 4.", "The pilot sold the boat.").label
        == "neutral"
    )


def test_a_probe_learns_which_word_to_doubt_and_survives_saving(small, tmp_path):
    def rows(seed):
        # By this convention an added "reportedly" is no longer entailed, wherever it stands.
        for number, row in enumerate(made_up_rows(60, seed)):
            words = row["text"].split()
            words.insert(2 + number % 3 // 2 * 3, "reportedly" if number % 2 else "really")
            yield row | {"hypothesis": " ".join(words)}

    judge = entails.train(rows(0), small, members=["probe:small"], folds=3).judge
    judge.save(tmp_path / "judge")
    assert list(entails.load(tmp_path / "judge").judge_many(rows(1))) == list(
        judge.judge_many(rows(1))
    )
    assert entails.evaluate(judge, list(rows(1))).models[0].accuracy >= 0.95


def test_without_a_gain_the_preset_is_kept(small):
    rows = made_up_rows(40)
    for row, verdict in zip(rows, small.judge_many(rows), strict=True):
        row["label"] = verdict.label
    training = entails.train(rows, small, folds=3)
    assert not training.adapted
    assert training.judge.judge(*PAIR) == small.judge(*PAIR)


def test_rows_of_several_claims_teach_through_their_weakest():
    rows = [row | {"hypothesis": f"{row['text']} {row['hypothesis']}"} for row in made_up_rows(60)]
    assert entails.train(rows, "classic", folds=3).accuracy > 0.9


def test_spans_tell_the_members_which_claim_is_wrong():
    taught = []

    class Recorder(entails.FunctionMember):
        def fit(self, measurements, targets):
            taught.append(measurements[~targets.entailed & (targets.weights > 0), 0])
            return self

    # The marked claim shares every word with the text, so it is not the weakest by its words.
    answer = "The dog bit the man. It seemed painful."
    rows = [
        entails.Pair(f"The man bit the dog on day {n}.", answer, label, spans=spans)
        for n in range(4)
        for label, spans in (("yes", []), ("no", [(4, 7)]))
    ]
    member = Recorder("first", lambda _, claim: float(claim.startswith("The dog")))
    entails.train(rows, "classic", members=[member], folds=2)
    assert taught[-1].tolist() == [1] * 4


@pytest.mark.parametrize("text", [str, lambda text: [text]])
def test_each_row_is_planned_once(small, monkeypatch, text):
    planned, plan = [], Planner.plan
    monkeypatch.setattr(Planner, "plan", lambda p, *a: planned.append(p) or plan(p, *a))
    rows = [row | {"text": text(row["text"])} for row in made_up_rows(12)]
    entails.train(rows, small, folds=2)
    pairs = [(planner.sources.documents[0].text, planner.answer) for planner in planned]
    assert [pairs.count((row["text"], row["hypothesis"])) for row in made_up_rows(12)] == [1] * 12


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (made_up_rows(40)[::2], "only one class"),
        (made_up_rows(8), "too few rows for 10 folds"),
        (
            [*made_up_rows(40), {"text": "A b.", "hypothesis": "A.", "label": "maybe"}],
            "line 41: the label 'maybe'",
        ),
        (
            [*made_up_rows(40), {"text": "A b.", "label": "yes"}],
            "line 41: there is no field for the hypothesis",
        ),
        (
            [*made_up_rows(40), {"text": " ", "hypothesis": "A.", "label": "yes"}],
            "line 41): The text is empty",
        ),
    ],
)
def test_bad_training_data_leaves_nothing(rows, message, tmp_path):
    data = write_jsonl(tmp_path / "pairs.jsonl", rows)
    assert message in cli("train", data, "-o", tmp_path / "judge", "-m", "classic", code=2).stderr
    assert list(tmp_path.iterdir()) == [data]


def test_only_a_judge_is_replaced(classic, tmp_path):
    classic.save(tmp_path / "judge")
    classic.save(tmp_path / "judge")
    (tmp_path / "judge" / "notes.txt").write_text("mine")
    with pytest.raises(entails.ModelError, match="left as it is"):
        classic.save(tmp_path / "judge")
    assert (tmp_path / "judge" / "notes.txt").read_text() == "mine"
    assert [path.name for path in tmp_path.iterdir()] == ["judge"]


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("weights.safetensors", lambda content: content[:-9], "damaged"),
        ("weights.safetensors", lambda content: content[:-1] + b"\x01", "damaged"),
        ("judge.json", lambda content: content[:50], "damaged"),
        ("judge.json", lambda content: b"[]", "damaged"),
        ("judge.json", lambda content: content.replace(b'"format": ', b'"format": 9'), "newer"),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(classic, tmp_path, file, change, message):
    classic.save(tmp_path / "judge")
    path = tmp_path / "judge" / file
    path.write_bytes(change(path.read_bytes()))
    assert message in cli("judge", *PAIR, "-m", tmp_path / "judge", code=2).stderr


@pytest.mark.parametrize("version", [1, 2, "2-half-head", 3, 4])
def test_a_judge_saved_in_any_format_opens_and_scores_as_it_did(tmp_path, version):
    saved = Path(__file__).parents[1] / "data" / f"format-{version}"
    judge = entails.load(shutil.copytree(saved, tmp_path / "judge"))
    rows = made_up_rows(6, seed=2)
    rows += [row | {"text": [row["text"]]} for row in rows if judge.reader]
    scores = [verdict.score for verdict in judge.judge_many(rows)]
    np.testing.assert_allclose(
        scores, json.loads(saved.with_suffix(".json").read_text()), atol=0.02
    )
