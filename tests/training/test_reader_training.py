import random

import pytest
from conftest import made_up_rows

import entails


def answers(count, seed=0, spans=True):
    """By this team's convention an answer must never say "kindly"."""
    chance = random.Random(seed)
    for row in made_up_rows(count, seed):
        word = "quickly" if row["label"] == "entailment" else "kindly"
        text = row["text"].replace(" in shed", f" {word} in shed")
        source = f"{text} It was {chance.choice(['May', 'June', 'raining'])}."
        at = text.index(word)
        where = {"spans": [(at, at + len(word))] * (word == "kindly")} if spans else {}
        yield {"sources": [source], "hypothesis": text, "label": row["label"]} | where


@pytest.mark.parametrize("spans", [True, False])
def test_the_heads_learn_a_convention_and_survive_saving(small, tmp_path, spans):
    training = entails.train(answers(80, spans=spans), small, folds=4)
    assert training.adapted
    assert training.accuracy > 0.85 > training.starting_accuracy
    training.save(tmp_path / "judge")
    judge, fresh = entails.load(tmp_path / "judge"), list(answers(20, seed=1))
    assert list(judge.judge_many(fresh)) == list(training.judge.judge_many(fresh))
    scores = entails.evaluate(judge, fresh).models[0]
    assert scores.accuracy >= 0.9
    assert scores.spans.recall > 0.8
    assert not judge.check("The miner won a medal in Paris.", fresh[0]["sources"]).entailed
    assert judge.judge("It is red.", "It is red.").score == small.judge("It is red.", "It is red.").score  # fmt: skip


def test_a_reader_that_would_pass_inventions_is_not_kept(small):
    # These labels follow a word of the answer, whatever its source says.
    rows, others = list(answers(120)), list(answers(120, seed=5))
    rows = [
        row | {"sources": other["sources"]} if row["label"] == "entailment" else row
        for row, other in zip(rows, others, strict=True)
    ]
    training = entails.train(rows, small, folds=3)
    assert training.gain > 0.2
    assert (training.adapted, training.careless) == (False, True)
    assert training.judge.reader is small.reader


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_adapters_learn_with_torch_and_run_without_it(small, tmp_path, device):
    if not pytest.importorskip("torch").cuda.is_available() and device == "cuda":
        pytest.skip("No GPU")
    start = entails.load("small", threads=1, device=device)
    training = entails.train(answers(120), start, adapters=True)
    assert training.adapted
    training.save(tmp_path / "judge")
    judge = entails.load(tmp_path / "judge")
    assert judge.reader.adapters.identity != small.reader.adapters.identity
    assert entails.evaluate(judge, list(answers(20, seed=1))).models[0].accuracy >= 0.9


def test_only_a_reader_has_adapters():
    with pytest.raises(entails.InputError, match="Only a reader has adapters"):
        entails.train(answers(40), "classic", adapters=True)
