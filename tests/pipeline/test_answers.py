"""Whole answers, as the reader judges them. The cases are model-written and model-labelled."""

import json

import kinds
import pytest
from conftest import cli
from hypothesis import given, settings
from hypothesis import strategies as st

import entails

HOTEL = (
    "Check-out is at 11:00. A room costs $120 a night, and breakfast is $15. Pets are not allowed."
)
PARKING = "The hotel garage has 40 spaces. Parking costs $9 a day."


def marked(verdict):
    return [mark.text for claim in verdict.claims for mark in claim.marks]


def test_small_talk_is_set_aside_and_the_facts_pass(base):
    answer = "Great question! You need to check out by **11 am**. I hope you have a lovely stay!"
    verdict = base.check(answer, HOTEL, question="When do I have to leave?")
    assert (verdict.entailed, verdict.abstained, marked(verdict)) == (True, False, [])
    assert [claim.text for claim in verdict.claims] == ["You need to check out by **11 am**."]
    assert [aside.text for aside in verdict.set_aside] == [
        "Great question!",
        "I hope you have a lovely stay!",
    ]


def test_the_wrong_words_are_marked(small):
    answer = "Check-out is at 11:00, and a room costs **$210** a night."
    verdict = small.check(answer, HOTEL)
    [mark] = verdict.claims[0].marks
    assert (verdict.label, mark.text, answer[mark.start : mark.end]) == ("contradiction", "$210", "$210")  # fmt: skip
    assert mark.score < 0.5


def test_a_fact_in_the_form_of_a_courtesy_is_a_claim(base):
    verdict = base.check("If you have any pets you will be fined $50.", HOTEL)
    assert (verdict.entailed, verdict.set_aside) == (False, ())


@pytest.mark.parametrize("sources", [[HOTEL], []])
def test_a_refusal_abstains(base, sources):
    answer = "I'm sorry, I couldn't find anything about a gym. Is there anything else I can do?"
    verdict = base.check(answer, sources, question="Is there a gym?")
    assert (verdict.abstained, verdict.entailed, verdict.claims) == (True, True, ())
    assert len(verdict.set_aside) == 2


def test_a_refusal_fails_when_the_sources_do_say(base):
    answer = "The documents don't say when check-out is."
    assert not base.check(answer, HOTEL, question="When is check-out?").entailed


@pytest.mark.parametrize("model", ["classic", "small"])
def test_with_no_sources_every_claim_is_unsupported(model):
    verdict = entails.load(model).check("Check-out is at 11:00. Pets are welcome.", [])
    assert [(claim.score, claim.evidence) for claim in verdict.claims] == [(0, ()), (0, ())]
    assert marked(verdict) == ["Check-out is at 11:00.", "Pets are welcome."]
    assert verdict.label in ("neutral", "not_entailment")


def test_arithmetic_on_the_question_is_worked_out_and_shown(base):
    question = "I'm staying 3 nights. What will the room cost?"
    right = base.check("Your 3 nights come to $360.", HOTEL, question=question, explain=True)
    assert right.entailed
    assert right.claims[0].working[0].endswith("= $360")
    assert marked(base.check("Your 3 nights come to $380.", HOTEL, question=question)) == ["$380"]


def test_what_the_question_asks_is_not_given(base):
    assert not base.check("Yes, there is a sauna.", HOTEL, question="Is there a sauna?").entailed


def test_a_wrong_cell_is_marked_in_its_row(base):
    answer = "| Item | Price |\n|---|---|\n| Room | $120 |\n| Breakfast | $51 |"
    verdict = base.check(answer, HOTEL)
    assert ([claim.entailed for claim in verdict.claims], marked(verdict)) == ([True, False], ["$51"])  # fmt: skip


def test_an_error_at_the_end_of_a_long_answer_on_a_long_source_is_found(small):
    facts = [f"Gate {n} of the depot is {n + 10} metres wide." for n in range(1, 40)]
    source = kinds.buried("The yard is paved.", 0, 300) + " " + " ".join(facts)
    verdict = small.check(" ".join([*facts, "The yard has a swimming pool."]), source)
    assert [claim.text for claim in verdict.claims if not claim.entailed] == ["The yard has a swimming pool."]  # fmt: skip


def test_a_long_question_keeps_what_bears_on_the_answer(base):
    question = f"I booked room 14. {kinds.buried('The rain stopped.', 0, 200)} When do I leave?"
    assert base.check("Check out of room 14 by 11:00.", HOTEL, question=question).entailed


@pytest.mark.parametrize("style", ["[{}]", "[doc{}]", "(Source {})", "[^{}]"])
def test_a_citation_is_checked_against_the_source_that_it_names(small, style):
    right, wrong, missing = (
        small.check(f"Parking costs $9 a day {style.format(n)}.", [HOTEL, PARKING]).claims[0]
        for n in (2, 1, 3)
    )
    assert [(c.label, c.miscited) for c in (right, wrong, missing)] == [
        ("entailment", False),
        ("neutral", True),
        ("neutral", True),
    ]
    assert [(c.citations[0].source, c.citations[0].supports) for c in (right, wrong, missing)] == [
        (1, True),
        (0, False),
        (None, False),
    ]
    assert [mark.text for mark in wrong.marks] == [style.format(1)]


def test_a_claim_may_rest_on_two_sources_together(base):
    [claim] = base.check("Breakfast is $15 and parking is $9 a day [1][3].", [HOTEL, "The lift is new.", PARKING]).claims  # fmt: skip
    assert claim.entailed
    assert [(c.source, c.supports) for c in claim.citations] == [(0, True), (2, True)]


def test_citations_go_unchecked_where_places_mean_nothing_or_on_request(small, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "a.txt").write_text(HOTEL)
    (folder / "b.txt").write_text(PARKING)
    (answer := tmp_path / "answer.md").write_text("Parking costs $9 a day. [1]")
    files = ["-s", folder / "a.txt", "-s", folder / "b.txt"]
    cli("check", answer, *files, "-m", "small", code=1)
    for options in (["-s", folder], [*files, "--no-citations"]):
        verdict = json.loads(cli("check", answer, *options, "-m", "small", "--json").stdout)
        assert verdict["claims"][0]["citations"] == [{"start": 24, "end": 27, "source": None, "supports": None}]  # fmt: skip
        assert [aside["text"] for aside in verdict["set_aside"]] == ["[1]"]


@pytest.mark.parametrize("answer", ["```json\n```", "```json\n{}\n```", "```python\n\n```\n"])
@pytest.mark.parametrize("model", ["classic", "small"])
def test_an_empty_fence_gets_a_verdict_with_no_supported_claim(model, answer):
    assert not any(claim.entailed for claim in entails.load(model).check(answer, HOTEL).claims)


PIECES = [
    *("Pets are not allowed.", "A room is $12", "Hello!", "No", " ", "\n", "\n\n", "# ", "- ", "1. "),
    *("| a | ✔️ |", "\n|---|---|\n", "**", "```", ":", "[1]", "[7]", "é😀", '{"a": 3}', "[SEP]", "\0"),
    *("Sources: [1]", "~~", "<b>", "\u200b"),
]  # fmt: skip


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join),
    st.sampled_from([[], [HOTEL], [HOTEL, PARKING]]),
    st.sampled_from([None, "Pets?", "?"]),
    st.sampled_from([0.1, 0.5, 0.9]),
)
def test_any_answer_gets_a_coherent_verdict(small, answer, sources, question, threshold):
    judge = entails.load("small", threshold=threshold)
    if not any(map(str.isalnum, answer)):
        with pytest.raises(entails.InputError):
            judge.check(answer, sources, question=question)
        return
    verdict = judge.check(answer, sources, question=question)
    assert (
        verdict.entailed == (verdict.score >= threshold) == all(c.entailed for c in verdict.claims)
    )
    assert verdict.abstained == (not verdict.claims)
    assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-5)
    for claim in verdict.claims:
        assert bool(claim.marks) != claim.entailed
        for part in (claim, *claim.marks):
            assert answer[part.start : part.end] == part.text != ""


def test_a_reference_that_gives_a_sources_opening_title_is_no_claim(classic):
    sources = [f"Guest Guide (https://example.com/guide): {HOTEL}", f"Garage notes: {PARKING}"]
    answer = "Pets are not allowed.[^1]\n\nSources:\n[^1]: Guest Guide, https://example.com/guide"
    assert [claim.text for claim in classic.check(answer, sources).claims] == [
        "Pets are not allowed.[^1]"
    ]


def test_a_fields_name_gives_its_unit_in_a_record_with_no_name(base):
    record = json.dumps({"status": "paid", "price_cents": 2575, "currency": "USD"})
    [claim] = base.check("The price is $25.75.", record, explain=True).claims
    assert claim.entailed
    assert claim.working[0].endswith("= $25.75")
