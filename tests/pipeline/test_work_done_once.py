import kinds
import pytest

import entails
from entails.encoder.runner import Encoder

LONG = kinds.buried("The mill has 85 workers.|The mill makes paper.", seed=1)


@pytest.fixture
def calls(monkeypatch):
    """Records the first argument of each call of a method."""

    def watch(owner, name):
        seen, method = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda self, first: seen.append(first) or method(self, first))  # fmt: skip
        return seen

    return watch


def test_members_over_one_encoder_share_its_run(small, calls):
    runs = calls(Encoder, "outputs")
    pairs = [("The lid is red.", "It has a lid."), (LONG, "The mill, a paper mill, has 58 workers.")]  # fmt: skip
    verdicts = list(small.judge_many(pairs, explain=True))
    assert [len(verdict.claims[0].members) for verdict in verdicts] == [4, 7]
    inputs = [tokens for run in runs for tokens in run]
    assert len(inputs) == len(set(inputs)) > 2


def test_a_lone_sentence_is_looked_up_no_more_often_as_a_pair_than_as_an_answer(large, calls):
    searches, claim = calls(entails.Sources, "coverage"), "The mill makes paper and has 85 workers."
    as_answer, count = large.check(claim, LONG), len(searches)
    assert large.judge(LONG, claim) == as_answer
    assert len(searches) == 2 * count


@pytest.mark.parametrize("streamed", [False, True])
def test_a_long_question_is_indexed_once(small, calls, streamed):
    indexed = calls(entails.Sources, "__init__")
    answer = f"The mill makes paper{', and more paper' * 10}. " * 7  # Two windows.
    check = small.check_stream if streamed else lambda *a, **k: small.check(*a, **k).claims
    assert len(list(check(answer, ["The mill makes paper."], question=LONG))) == 7
    assert indexed.count(LONG) == 1
