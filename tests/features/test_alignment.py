import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entails.estimators import PairFeatures
from entails.language.alignment import align

WORDS = "the not dog dogs cat bought is in Anna U.S. UN 12 1,200 n't , . red é _ ’s".split()
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)


def features(text, claim):
    transformer = PairFeatures(["alignment", "structure"])
    values = transformer.transform([(text, claim)])[0]
    return dict(zip(transformer.get_feature_names_out(), values, strict=True))


def links(text, claim):
    found = align(text, claim)
    return {
        found.claim.words[found.claim.tokens[own].at].text: found.text.words[
            found.text.tokens[other].at
        ]
        for own, other in found.places.items()
    }


@pytest.mark.parametrize(
    ("text", "claim", "word", "match"),
    [
        ("Anna was buying milk.", "Anna bought milk.", "bought", "buying"),
        ("Anna has an automobile.", "Anna has a car.", "car", "automobile"),
        ("Bell is the inventor of it.", "Bell invented it.", "invented", "inventor"),
        ("Anna has a poodle.", "Anna has a dog.", "dog", "poodle"),
        ("Moammar spoke today.", "Muammar spoke.", "Muammar", "Moammar"),
        ("The United Nations spoke.", "The U.N. spoke.", "U.N.", "United"),
        ("The European Central Bank spoke.", "The ECB spoke.", "ECB", "European"),
        ("Today the ECB spoke.", "The European Central Bank spoke.", "Bank", "ECB"),
        ("The road is wide.", "The road is narrow.", "narrow", None),
        ("It has 12000 seats.", "It has 12001 seats.", "12001", None),
        ("Anna lives in Peru.", "Anna lives in Chile.", "Chile", None),
    ],
)
def test_what_stands_for_a_word(text, claim, word, match):
    assert getattr(links(text, claim).get(word), "text", None) == match


def test_a_repeated_word_is_matched_beside_its_neighbours():
    text = "A dog slept. " * 30 + "Then a dog chased Anna. " + "A dog slept. " * 30
    assert links(text, "A dog chased Anna.")["dog"].start == text.index("dog chased")


@pytest.mark.parametrize(
    ("name", "text", "claim", "value"),
    [
        ("words aligned", "Anna sold milk.", "Anna sold Peru milk.", 0.75),
        ("names unaligned", "Anna lives in Peru.", "Anna lives in Chile.", 1),
        ("subject unaligned", "Anna sold milk.", "Boris sold milk.", 1),
        ("predicate unaligned", "Anna sold milk.", "Boris sold milk.", 0),
        ("prepositions missing", "Anna flew to Peru.", "Anna flew from Peru.", 1),
        ("verbs skipped", "Anna said that Boris sold milk.", "Anna sold milk.", math.log(2)),
        ("subject under a preposition", "A friend of Anna sold milk.", "Anna sold milk.", 1),
        ("subject after its predicate", "Boris met Anna.", "Anna met Boris.", 1),
        ("order reversed", "Boris met Anna.", "Anna met Boris.", 1),
        ("match negated in the text only", "Anna didn't go.", "Anna went.", 1),
        ("negation in the claim only", "Anna went.", "Anna didn't go.", 1),
        ("one word swapped", "Anna sold a red car.", "Anna sold a blue car.", 1),
        ("one word swapped", "Anna sold an automobile.", "Anna sold a car.", 0),
        ("copied word for word", "At noon, Anna sold milk.", "Anna sold milk.", 1),
        ("copied word for word", "Anna never sold milk.", "Anna sold milk.", 0),
    ],
)
def test_worked_values(name, text, claim, value):
    assert features(text, claim)[name] == pytest.approx(value)


@given(SENTENCES, SENTENCES)
def test_any_words_align_within_bounds(text, claim):
    found = align(text, claim)
    assert all(0 <= strength <= 1 for strength in found.strengths)
    assert all(0 <= place < len(found.text.tokens) for place in found.places.values())
    # "The" keeps a jumble of short words from being refused as another language.
    values = features(f"The {text} of the", f"The {claim} of the").values()
    assert all(0 <= value < 5 for value in values)


@given(SENTENCES)
def test_a_sentence_aligns_with_itself_word_for_word(sentence):
    found = align(sentence, sentence)
    assert found.places == {number: number for number in range(len(found.claim.tokens))}


@pytest.mark.parametrize(
    ("claim", "entailed"),
    [
        ("The museum is open on Mondays.", True),
        ("The museum opened in 1932.", True),
        ("The museum is not open on Mondays.", False),
        ("The museum is open on Fridays.", False),
        ("The museum opened in 1923.", False),
        ("Whales eat plankton.", False),
    ],
)
def test_classic_gets_plain_cases_right(classic, claim, entailed):
    text = "The museum opened in 1932. The museum is open on Mondays."
    assert classic.judge(text, claim).entailed == entailed
