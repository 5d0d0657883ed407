import dataclasses
import json
import pickle
import subprocess
import sys
from itertools import count, islice

import kinds
import pytest
from conftest import made_up_rows
from hypothesis import given
from hypothesis import strategies as st

import entails

PIECES = [
    *(
        "The mill opened in 1950.",
        "It has 12 rooms",
        "He left",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "# ",
        "- ",
        "1. ",
    ),
    *(
        "| a | b |",
        "\n|---|---|\n",
        "**",
        "```",
        ":",
        "Sure!",
        "Here is a summary:",
        "Yes",
        "é",
        "😀",
        "[1]",
    ),
    *(
        '{"a": ',
        "}",
        "[",
        '"x"',
        "$3.50",
        "U.S.",
        "?",
        "_",
        ">",
        "(",
        "31 February 2001",
        "\t",
        "\x00",
        "---",
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(TEXTS, TEXTS, st.sampled_from([None, "When did it open?", "Is the mill open?", "?", "Who"]))
def test_any_text_gives_a_coherent_verdict_or_an_input_error(classic, text, answer, question):
    if not all(any(letter.isalnum() for letter in side) for side in (text, answer)):
        with pytest.raises(entails.InputError):
            classic.check(answer, text, question=question)
        return
    sources = [text, text * 12]
    verdict = classic.check(answer, sources, question=question)
    assert verdict.score == min(claim.score for claim in verdict.claims)
    assert verdict.entailed == (verdict.score >= 0.5) == (verdict.label == "entailment")
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-5)
    for part in (*verdict.claims, *verdict.set_aside):
        assert answer[part.start : part.end] == part.text
    for claim in verdict.claims:
        for evidence in claim.evidence:
            assert sources[evidence.source][evidence.start : evidence.end] == evidence.text


@pytest.mark.parametrize("kind", [*kinds.SHORT, *kinds.LONG])
def test_base_handles_the_hard_kinds(base, kind):
    cases = kinds.cases(kind)
    verdicts = base.judge_many(case[:2] for case in cases)
    wrong = [
        case[1]
        for case, verdict in zip(cases, verdicts, strict=True)
        if not kinds.is_right(verdict, case[2])
    ]
    assert set(wrong) <= kinds.KNOWN_FAILURES


@pytest.mark.parametrize("model", ["classic", "small", "base"])
def test_presets_accept_a_copy_and_reject_another_topic(model):
    texts = [
        "The old mill in York was sold to Ana Ruiz.",
        "Heavy rain delayed three trains.",
        "Cats purr.",
    ]
    verdicts = entails.load(model).judge_many((a, b) for a in texts for b in texts)
    assert [v.entailed for v in verdicts] == [a == b for a in texts for b in texts]


def test_a_verdict_is_frozen_json(base):
    verdict = base.judge("The lid is red.", "The lid is blue.")
    fields = json.loads(json.dumps(verdict.to_dict()))
    assert (fields["label"], fields["entailed"]) == ("contradiction", False)
    assert list(fields["probabilities"]) == ["entailment", "neutral", "contradiction"]
    assert fields["claims"][0]["evidence"] == [
        {"source": 0, "start": 0, "end": 15, "text": "The lid is red."}
    ]
    with pytest.raises(dataclasses.FrozenInstanceError):
        verdict.score = 1


def test_one_contradicted_claim_makes_a_contradiction(base):
    verdict = base.judge(
        "The lid is red. The box is heavy.", "The box was made in Peru. The lid is blue."
    )
    assert [claim.label for claim in verdict.claims] == ["neutral", "contradiction"]
    assert (
        verdict.label
        == max(verdict.probabilities, key=verdict.probabilities.get)
        == "contradiction"
    )


@pytest.mark.parametrize("model", ["classic", "small"])
def test_a_verdict_depends_on_its_pair_alone(model):
    rows = made_up_rows(48)
    together = list(entails.load(model).judge_many(rows))
    alone = entails.load(model, threads=1)
    assert [v.id for v in together] == [row["id"] for row in rows]
    assert [v.score for v in together] == [
        alone.judge(row["text"], row["hypothesis"]).score for row in rows
    ]


def test_the_threshold_moves_label_and_entailed_together():
    pair = ("Ada wrote the report in May.", "Ada wrote the report.")
    lax, strict = (entails.load("classic", threshold=t).judge(*pair) for t in (0.01, 0.99))
    assert lax.score == strict.score
    assert (lax.label, lax.entailed, strict.label, strict.entailed) == (
        "entailment",
        True,
        "not_entailment",
        False,
    )


def test_judge_many_is_lazy(classic):
    endless = ((f"Box {n} is red.", "A box is red.") for n in count())
    assert len(list(islice(classic.judge_many(endless), 3))) == 3


def test_a_bad_pair_raises_in_its_turn(classic):
    verdicts = classic.judge_many([("A cat sat.", "A cat sat."), ("A cat sat.", "")])
    assert next(verdicts).claims
    with pytest.raises(entails.InputError, match="Pair 2: The hypothesis is empty"):
        next(verdicts)


@pytest.mark.parametrize(
    ("text", "hypothesis", "message"),
    [
        ("", "It rains.", "text is empty"),
        ("It rains.", "?!", "has no words"),
        (["It rains.", " "], "It rains.", "Source 2 is empty"),
        (None, "It rains.", "must be a string"),
        ("Сегодня идёт дождь.", "It rains.", "Russian"),
        ("It rains in the old town.", "It rains in the old town today. 今天下雨。", "Chinese"),
        ("It rains\udc80.", "It rains.", "not valid Unicode"),
    ],
)
def test_unreadable_text_is_never_a_pass(classic, text, hypothesis, message):
    with pytest.raises(entails.InputError, match=message):
        classic.judge(text, hypothesis)


def test_a_judge_travels_light(base):
    before = base.judge("The lid is red.", "The lid has a colour.")
    parcel = pickle.dumps(base)
    assert len(parcel) < 3_000_000
    assert pickle.loads(parcel).judge("The lid is red.", "The lid has a colour.") == before


def test_judging_needs_no_heavy_library(base):
    base.judge("It is red.", "It is red.")
    program = (
        "import entails, sys; entails.load('base').check('It is red.', 'It is red.');"
        "print({'torch', 'sklearn', 'scipy', 'huggingface_hub', 'onnx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
