from itertools import combinations
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

import entails
from entails import pair_features

WORDS = st.sampled_from(["cat", "dog", "tree", "hill", "milk"])


def in_order(wanted, words):
    remaining = iter(words)
    return all(word in remaining for word in wanted)


@given(st.lists(WORDS, min_size=1, max_size=14), st.lists(WORDS, min_size=3, max_size=8))
def test_skip_grams_and_lcs_match_enumeration(text, hypothesis):
    found, n = pair_features(" ".join(text), " ".join(hypothesis)), len(hypothesis)
    counts = [sum(in_order(c, text) for c in combinations(hypothesis, k)) for k in range(n + 1)]
    assert found["f3"] == pytest.approx(counts[2] / comb(n, 2))
    assert found["f4"] == pytest.approx(counts[3] / comb(n, 3))
    assert found["f2"] == pytest.approx(max(k for k, count in enumerate(counts) if count) / n)


@given(*[st.text("abc XY.,$%-'1209\n", max_size=60).map("Zed {}".format)] * 2)
def test_there_are_seventeen_features_from_zero_to_one(text, hypothesis):
    found = pair_features(text, hypothesis)
    assert list(found) == [f"f{n}" for n in range(1, 18)]
    assert all(0 <= value <= 1 + 1e-9 for value in found.values())


@pytest.mark.parametrize(
    ("name", "text", "hypothesis", "value"),
    [
        ("f1", "the red fox ran home", "red fox went home", 0.5),
        ("f2", "The dogs were running.", "The dog runs.", 1),
        ("f5", "He didn't go.", "He went.", 1),
        ("f6", "He didn't go.", "He went.", 0),
        ("f6", "He went.", "He can’t go.", 1),
        ("f7", "It has four-thousand seats.", "It has 4000 seats.", 1),
        ("f7", "It has more than 5 seats.", "It has 6 or more seats.", 1),
        ("f7", "It has 4 or less seats.", "It has less than 5 seats.", 1),
        ("f7", "It has 3 doors and 8 seats.", "It has 3 doors and 9 seats.", 0.5),
        ("f7", "It has seats.", "It has seats.", 0),
        ("f7", "It cost two million five hundred thousand euros.", "It cost €2.5m.", 1),
        ("f7", "It is 5 miles away.", "It is 8 km away.", 1),
        ("f7", "They won 2-1.", "They won 3-1.", 0),
        ("f7", "It rose from 10 to 20.", "It rose from 20 to 10.", 0),
        ("f8", "She lives in Mexico City.", "She lives in Mexico City.", 1),
        ("f8", "She lives in Mexico City.", "She lives in Mexico.", 0.5),
        ("f8", "She lives in Paris, France.", "She lives in France.", 1),
        ("f8", "She lives in Peru.", "She lives in Chile.", 0),
        ("f9", "He ran quickly.", "He ran quickly and quietly.", 0.5),
        ("f10", "It is a big house.", "It is a house.", 0),
        ("f11", "He bought an automobile.", "He bought a car.", 1),
        ("f12", "She saw a dog.", "She saw a cat.", 0.2),
        ("f14", "He purchased a car.", "He bought a car.", 1),
        ("f16", "She purchased a dog.", "She bought a cat.", 0.2),
        ("f17", "He bought a red car.", "He bought a blue car.", 0),
    ],
)
def test_worked_values(name, text, hypothesis, value):
    assert pair_features(text, hypothesis)[name] == pytest.approx(value)


def test_long_texts_are_counted_not_enumerated():
    text = " ".join(f"w{n}x" for n in range(20_000))
    assert pair_features(text, text[: text.index("w3000x")])["f4"] == 1  # Of 4.5 billion triples.


def test_an_empty_text_is_an_error():
    with pytest.raises(entails.InputError, match="hypothesis is empty"):
        pair_features("A text.", " ")
