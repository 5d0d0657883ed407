import random
from itertools import pairwise

import pytest

from entails.language.arithmetic import Kind, trace

SALES = [
    "The loaves of Monday is 84.",
    "The loaves of Tuesday is 91.",
    "The loaves of Wednesday is 77.",
    "The loaves of Thursday is 103.",
    "The loaves of Friday is 66.",
]
DOSES, AGE = "15 March + (Five − 1) × 2 days = 23 March", "4 May 1963 to 9 March 2025 = 61"


def traced(answer, evidence, question=None):
    evidence = [evidence] if isinstance(evidence, str) else evidence
    return {answer[t.start : t.end]: t for t in trace(answer, evidence, question)}


@pytest.mark.parametrize(
    ("written", "evidence", "kind", "working"),
    [
        ("£1,200", "It costs £1200.", Kind.STATED, ""),
        ("two dozen", "It has 24 staff.", Kind.STATED, ""),
        ("half a million", "It has 500,000 users.", Kind.STATED, ""),
        ("May 6", "It opens on 6 May.", Kind.STATED, ""),
        ("400", "B-104,Hinge,2600,400", Kind.STATED, ""),
        (
            "$23.99",
            "The price cents of Kettle is 2399.",
            Kind.CONVERTED,
            "2399 (price cents) = $23.99",
        ),
        ("1.5 kg", "It weighs 1500 g.", Kind.CONVERTED, "1500 g = 1.5 kg"),
        ("5 h 40 min", "It takes 340 minutes.", Kind.STATED, ""),
        ("6:45 pm", "It leaves at 18:45.", Kind.CONVERTED, "18:45 = 6:45 pm"),
        ("half past eleven", "It ends at 23:30.", Kind.CONVERTED, "23:30 = half past eleven"),
        ("4 March", "It was 2025-03-04T19:15:00Z.", Kind.CONVERTED, "2025-03-04 = 4 March"),
        ("175", SALES[:2], Kind.SUM, "84 + 91 = 175"),
        ("$5.60", "You paid $30.00 for $24.40.", Kind.DIFFERENCE, "$30.00 − $24.40 = $5.60"),
        ("£204", "Book 3 days at £68 and a half day.", Kind.PRODUCT, "3 days × £68 = £204"),
        ("£24", "You got £240 for 10 hours.", Kind.QUOTIENT, "£240 ÷ 10 hours = £24"),
        ("£37", "The fare is £148. We refund 25%.", Kind.PERCENT, "£148 × 25% = £37"),
        ("£61.20", "It is £68, with 10% off.", Kind.PERCENT, "£68 − 10% = £61.20"),
        ("58%", "She won 145 of 250 games.", Kind.PERCENT, "145 ÷ 250 = 58%"),
        ("421 loaves", SALES, Kind.TOTAL, "84 + 91 + 77 + 103 + 66 = 421"),
        ("23 March", "Five doses, 2 days apart, from 15 March.", Kind.DATE, DOSES),
        ("61", "Born 4 May 1963, she left on 9 March 2025.", Kind.DATE, AGE),
        (
            "three toppings",
            "Toppings are ham, egg and leek.",
            Kind.COUNT,
            "3 items in “… ham, egg and leek”",
        ),
        ("20 May", "Sent on 6 May, due in 14 days.", Kind.DATE, "6 May + 14 days = 20 May"),
        ("17 days", "It ran from 25 May to 11 June.", Kind.DATE, "25 May to 11 June = 17 days"),
        ("37 minutes", "Due 17:48, in at 18:25.", Kind.CLOCK, "17:48 to 18:25 = 37 minutes"),
        ("12:20 am", "Start at 23:30 for 50 min.", Kind.CLOCK, "23:30 + 50 min = 12:20 am"),
        ("£58.95", "Buy 4 at £13.75; post is £3.95.", Kind.TWO_STEP, "4 × £13.75 + £3.95 = £58.95"),
        ("£117.05", "You paid £120; postage is £3.95.", Kind.ABSENT, ""),
        ("21 June", "Sent on 6 May, due in 14 days.", Kind.ABSENT, ""),
        ("£17", "It weighs 12 kg and is 5 m long.", Kind.ABSENT, ""),
    ],
)
def test_each_kind(written, evidence, kind, working):
    (only,) = traced(f"It is **{written}**.", evidence).values()
    assert (only.kind, only.working) == (kind, working)


LEDGER = ["The balance was $500.", "The adjustment is -$200."]
STOCK = [
    f"The sold of {row} is {n}." for row, n in (("A", 310), ("B", 420), ("C", 560), ("Total", 1290))
]
TRIP = "It ran from 7 March 2025 to 21 March 2025."


@pytest.mark.parametrize(
    ("right", "working", "wrong", "evidence"),
    [
        ("$300", "$500 + (−$200) = $300", "$100,000", LEDGER),
        ("-4°F", "−20°C = −4°F", "68°F", "It fell to -20°C."),
        ("2.5%", "500 MB ÷ 20 GB = 2.5%", "2,500%", "You use 500 MB of 20 GB."),
        ("$43", "$8,600 × 50 basis points = $43", "$4,300", "We take 50 basis points of $8,600."),
        ("€87", "€53 + €34 = €87", "$87", "The room is €53 and dinner is €34."),
        ("€53", "", "£53", "The room is €53."),
        ("10 working days", "7 March 2025 to 21 March 2025 = 10 working days", "14 working days", TRIP),
        ("10 March", "3 March 2025 + 5 working days = 10 March", "8 March", "Sent 3 March 2025. Allow 5-9 business days."),
        ("9 pm", "", "9 am", "It starts at 9:00:00 pm."),
        ("3 May 2024", "", "3 May 2019", "It is on 3-5 May 2024."),
        ("430", "(310 + 420 + 560) ÷ 3 = 430", "645.0", STOCK),
        ("365 days", "12 months = 365 days", "360.0 days", "It lasts 12 months."),
        ("3.333", "10 ÷ 3 = 3.3333 ≈ 3.333", "3.338", "Share 10 among 3."),
        ("£81.60", "(4 × £24) − 15% = £81.60", "£95.85", "Buy 4 at £24, with 15% off."),
    ],
)  # fmt: skip
def test_signs_units_and_calendars_count(right, working, wrong, evidence):
    (found,), (other,) = (traced(f"It is {each}.", evidence).values() for each in (right, wrong))
    assert found.kind is not Kind.ABSENT
    assert found.working == working
    assert other.trust < min(0.5, found.trust)


def test_a_repeated_value_is_not_trusted_in_another_year_or_unit():
    found = traced("It opens on 5 March 2025, and shuts on 5 March 2031.", "Opens 5 March 2025.")
    assert found["5 March 2031"].kind is Kind.ABSENT
    found = traced("It is 175 km away and weighs 175 kg.", "It is 175 km away.")
    assert found["175 kg"].kind is Kind.ABSENT


def test_a_row_that_does_not_repeat_its_long_name_keeps_its_columns():
    rows = [
        f"The opens of {name} is {opens}. Its revenue_eur is {revenue}."
        for name, opens, revenue in (
            ("Spring lookbook", 8000, 4000),
            ("Free delivery weekend", 7500, 7200),
            ("Back in stock again", 2400, 5400),
        )
    ]
    mean = traced("They averaged about €5,500.", rows)["€5,500"]
    assert mean.working.startswith("(4000 + 7200 + 5400) ÷ 3")


def test_a_bound_has_a_direction():
    assert traced("Just under £950.", "We took £948.")["£950"].kind is Kind.ROUNDED
    assert traced("Just over £950.", "We took £948.")["£950"].kind is Kind.ABSENT


def test_operands_come_from_the_question_and_from_traced_quantities_only():
    evidence = "Seats cost £45 each. The full price is £240."
    found = traced("That is £180, a saving of £60.", evidence, "How much for 4 seats?")
    assert found["£180"].working == "4 × £45 = £180"
    assert found["£60"].kind is not Kind.ABSENT
    found = traced("That is £187, a saving of £53.", evidence)
    assert all(each.trust < 0.3 for each in found.values())


def test_a_value_that_is_stated_by_chance_gets_its_working():
    evidence = ["The ship is due on 19 March instead of 5 March.", "Of the crew, 14 will stay."]
    delay = traced("The ship is 14 days late.", evidence)["14 days"]
    assert (delay.kind, delay.working) == (Kind.STATED, "5 March to 19 March = 14 days")


def test_invented_numbers_cannot_vouch_for_each_other():
    found = traced("Rent is £413 and food £262, so £675 in all.", "The bus fare is £2.")
    assert {each.kind for each in found.values()} == {Kind.ABSENT}


def test_the_fields_of_yaml_are_columns():
    evidence = [f"name: {n} hours: {h}" for n, h in zip("abcde", (14, 6, 9, 21, 3), strict=True)]
    assert traced("That makes 53 hours in total.", evidence)["53 hours"].kind is Kind.TOTAL


def test_a_rate_and_a_verb_are_no_units():
    assert [*traced("It opens six days a week, and 4 has gone.", SALES)] == ["six days", "4"]


def test_citations_list_numbers_and_names_are_not_quantities():
    assert trace("1. One reviewer liked the A380 [2] (Source 3).", SALES) == []


def test_a_match_among_many_small_numbers_is_trusted_less():
    few = traced("We sold 175 loaves.", SALES[:2])["175"]
    many = traced("We sold 13 loaves.", "We sold 2, 3, 5, 7, 8 and 11 loaves.")["13"]
    assert few.trust > many.trust


def test_the_operands_are_those_that_the_answer_speaks_of():
    evidence = ["Tea is £12.", "Cake is £25.", "Parking is £30.", "Towels are £7."]
    found = traced("Parking and towels come to £37.", evidence)["£37"]
    assert sorted(found.working.split(" = ")[0].split(" + ")) == ["£30", "£7"]
    assert found.trust > traced("It comes to £37.", evidence)["£37"].trust


def test_sums_are_found_and_near_misses_are_not():
    choose = random.Random(0)
    for _ in range(100):
        a, b = (choose.randrange(1001, 9000) / 100 for _ in range(2))
        evidence = [f"The fare is ${a:.2f}.", f"The toll is ${b:.2f}."]
        assert trace(f"Pay ${a + b:.2f}.", evidence)[0].kind is Kind.SUM
        assert trace(f"Pay ${a + b + 0.1:.2f}.", evidence)[0].kind is Kind.ABSENT


PIECES = """0 1 12 31 2099 99999999999999999999999 .5 1e99 - , . : % $ k M days months hours min
    am pm May 2024-02-29 T 23:59 half a of and to third past ten one million about under | ſ İ ½ °F
    3rd ٣ ² cents 100% 0%"""


def test_any_text_gives_ordered_traces_and_the_same_ones_again():
    choose, pieces = random.Random(0), [*PIECES.split(), "\n", "The a of b is"]

    def text(length):
        return "".join(p + choose.choice(["", " ", " "]) for p in choose.choices(pieces, k=length))

    for _ in range(300):
        answer, evidence, question = text(15), [text(30), text(20)], text(8)
        found = trace(answer, evidence, question)
        assert found == trace(answer, evidence, question)
        assert all(a.end <= b.start for a, b in pairwise(found))
        assert all(0 <= t.trust <= 1 for t in found)


def test_hundreds_of_numbers_are_all_traced():
    choose = random.Random(0)
    evidence = [f"The price of part {n} is {choose.randrange(9999)}." for n in range(400)]
    answer = " ".join(f"costs {choose.randrange(99999)}" for _ in range(30))
    assert len(trace(answer, evidence)) == 30
