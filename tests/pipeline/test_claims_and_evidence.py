import json

import kinds
import pytest
from conftest import made_up_rows

import entails

SOURCE = "The clinic opens at 8 am. It has six doctors."


@pytest.mark.parametrize(
    ("answer", "read_as"),
    [
        (
            "It costs $19.50 in the U.S. today. Dr. Lee agrees.",
            ["It costs $19.50 in the U.S. today.", "Dr. Lee agrees."],
        ),
        ("The door is red\nThe roof is flat", ["The door is red", "The roof is flat"]),
        (
            "The long report was finally written by the\ncommittee in May.",
            ["The long report was finally written by the committee in May."],
        ),
        ("The ferry leaves. It costs **$4**. [1]", ["The ferry leaves.", "It costs $4."]),
        ("## Pro plan\n- Parking is free", ["Pro plan: Parking is free"]),
        (
            "The kit includes:\n- a pump\n- two valves",
            ["The kit includes: a pump", "The kit includes: two valves"],
        ),
        ("| Plan | Price |\n|---|---|\n| Basic | $5 |", ["Basic, Price: $5."]),
        ("It’s “shut”.", ['It\'s "shut".']),
        ("Sure! I hope this helps!", ["Sure!", "I hope this helps!"]),
        ("# It opened in 1999", ["It opened in 1999"]),
    ],
)
def test_with_no_reader_a_sentence_is_taken_as_written_with_its_headings(classic, answer, read_as):
    assert [claim.judged_as for claim in classic.check(answer, SOURCE).claims] == read_as


def test_with_no_reader_a_few_words_are_taken_with_the_question(classic):
    verdict = classic.check("At 8 am.", SOURCE, question="When does it open?")
    assert verdict.claims[0].judged_as == "When does it open? At 8 am."


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("The change takes place in the 2018-2019 year.", "The change takes place in 2018-19."),
        ("Keep the room at 60 to 75 degrees Fahrenheit.", "Keep the room at 15-24°C."),
        ("Set the oven to 375 degree F, or the grill to 450°F.", "Set the oven to 375°F."),
        ("The average high is 79 degrees, and the low 20 °F.", "The average high is 79°F."),
        ("The inn is rated 4 stars on a five-star scale.", "The inn is rated 4 out of 5 stars."),
    ],
)
def test_a_number_about_something_else_is_no_conflict(text, claim):
    member = entails.train(made_up_rows(20), "classic", members=["quantities"], folds=2).judge
    [opinion] = member.judge(text, claim, explain=True).claims[0].members
    assert not opinion.features["a value is conflicting"]
    assert not opinion.features["a value is too specific"]


@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        ("The council opened a library on Mill Street in May, after two years of work.", True),
        ("The council opened a library on Mill Street in May, after protests by residents.", False),
        ("The council opened a solar-powered library on Mill Street in May.", False),
    ],
)
def test_one_invented_detail_fails_a_long_claim(base, claim, supported):
    source = (
        "The town council met on Monday. Work on the new library took two years. The council opened "
        "the library in May. It stands on Mill Street, next to the old bakery. Residents may borrow "
        "ten books at a time. The library is run by three librarians and a dozen volunteers."
    )
    assert base.check(claim, source).entailed == supported


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("When did the depot open?", "1987", "1950"),
        ("Who designed the depot?", "Ana Ruiz.", "Tom Bell."),
        ("Does the depot have a canteen?", "No.", "Yes."),
        ("Is the depot in Hull?", "Yes", "No"),
        ("How many gates does the depot have?", "Four", "Nine"),
        ("Where is the depot?", "It is in Hull.", "It is in York."),
    ],
)
def test_a_short_answer_is_read_with_its_question(large, question, right, wrong):
    source = (
        "The depot in Hull opened in 1987. Ana Ruiz designed the depot. It has four gates and no "
        "canteen. The mill in York opened in 1950 and was designed by Tom Bell."
    )
    assert large.check(right, source, question=question).entailed
    assert not large.check(wrong, source, question=question).entailed


def test_the_evidence_is_the_deciding_sentences_even_far_apart(base):
    source = kinds.buried(
        "The Elmwood mill produces paper.|The Elmwood mill has 85 workers.", seed=1, size=2000
    )
    verdict = base.check("The Elmwood mill, which produces paper, has 85 workers.", source)
    assert verdict.entailed
    assert [e.text for e in verdict.claims[0].evidence] == [
        "The Elmwood mill produces paper.",
        "The Elmwood mill has 85 workers.",
    ]


def test_a_passage_that_alone_holds_a_word_is_found_among_many_closer_ones(classic):
    log = [f"A parcel left the Hull depot by lorry on route {n}." for n in range(300)]
    source = "\n\n".join([*log, "It was refrigerated."])
    [claim] = classic.check("A refrigerated parcel left the Hull depot by lorry.", source).claims
    assert "It was refrigerated." in [evidence.text for evidence in claim.evidence]


@pytest.mark.parametrize(
    ("facts", "claim"),
    [
        (
            "The Ashby farm grows barley.|The Corley farm covers 90 acres.",
            "The Ashby farm, which grows barley, covers 90 acres.",
        ),
        (
            "The Vega telescope is in Chile.|The Lyra telescope was built in 1998.",
            "The Vega telescope in Chile was built in 1998.",
        ),
    ],
)
def test_facts_about_two_things_of_a_kind_are_not_joined(base, facts, claim):
    assert not base.check(claim, kinds.buried(facts, seed=1)).entailed


def test_what_members_read_does_not_grow_with_the_source():
    lengths = []
    spy = entails.FunctionMember("spy", lambda text, _: lengths.append(len(text)) or 0.5)
    rows = [("A cat sat.", "A cat sat.", label) for label in ("yes", "no") * 2]
    judge = entails.train(rows, "classic", members=[spy], folds=2).judge
    judge.check(
        "The caretaker cleaned the lift.", kinds.buried("The end came.", seed=0, size=20_000)
    )
    assert lengths[-1] < 1500


def test_sources_that_disagree_are_both_shown(base):
    sources = [
        "Tours run daily. The depot opened in 1987.",
        "The depot opened in 1978. It is large.",
    ]
    verdict = base.check("The depot opened in 1987.", sources)
    claim = verdict.claims[0]
    assert claim.disputed
    assert not verdict.entailed
    assert [(e.source, e.stance) for e in claim.evidence] == [
        (0, "entailment"),
        (1, "contradiction"),
    ]


@pytest.mark.parametrize(
    ("claim", "other"),
    [
        ("The north pump is running.", "The south pump is not running."),
        ("Revenue was $5 million in 2019.", "Revenue was $7 million in 2020."),
    ],
)
def test_a_source_about_something_else_is_no_dispute(base, claim, other):
    assert base.check(claim, [claim, other]).entailed


def test_record_evidence_slices_the_json(base):
    record = json.dumps({"name": 'Café "Nord"', "wifi": False, "tags": ["quiet", 3]}, indent=2)
    claim = base.check("Café Nord has wifi. It is quiet.", record).claims[0]
    assert claim.label == "contradiction"
    assert '"wifi": false' in [evidence.text for evidence in claim.evidence]


def test_fields_of_like_name_keep_their_parents_apart(base):
    record = json.dumps({"plan_basic": {"plan_price": 5}, "plan_pro": {"plan_price": 15}})
    assert base.check("The price of the pro plan is 15.", record).entailed
    assert not base.check("The price of the basic plan is 15.", record).entailed


def test_indexed_sources_can_be_reused(classic):
    sources = entails.Sources([SOURCE, "Parking is free."])
    assert classic.check("Parking is free.", sources) == classic.check(
        "Parking is free.", [SOURCE, "Parking is free."]
    )
