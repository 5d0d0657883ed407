import runpy
from pathlib import Path

import pytest

from entails.testing import assert_entailed

SOURCES = ["The depot opened in 1987.", "Parking is free."]
GOOD, HALF = "Parking is free.", "Parking is free. The depot opened in 1978."


def test_assert_entailed_shows_each_failing_claim_with_its_evidence():
    assert assert_entailed(GOOD, SOURCES).entailed
    with pytest.raises(
        AssertionError,
        match=r'(?s)contradicted.*"The depot opened in 1978\.".*source 1: "The depot opened in 1987\."',
    ):
        assert_entailed(HALF, SOURCES)


def test_promptfoo_calls_get_assert_from_a_file():
    get_assert = runpy.run_path(
        str(Path(__file__).parents[1] / "examples" / "promptfoo_assert.py")
    )["get_assert"]
    context = {"vars": {"docs": SOURCES}, "prompt": "Summarise.", "config": {"sources": "docs"}}
    assert get_assert(GOOD, context)["pass"] is True
    result = get_assert(HALF, context)
    assert (result["pass"], result["score"]) == (False, 0.5)
    assert "1978" in result["reason"]
    assert "no variable 'context'" in get_assert(GOOD, context | {"config": None})["reason"]


def test_ragas_evaluate():
    ragas = pytest.importorskip("ragas")
    from entails.integrations.ragas import Faithfulness

    metric = Faithfulness()
    rows = [
        {"user_input": "Tell me more.", "response": a, "retrieved_contexts": SOURCES}
        for a in (GOOD, HALF)
    ]
    result = ragas.evaluate(
        ragas.EvaluationDataset.from_list(rows),
        [metric],
        raise_exceptions=True,
        show_progress=False,
    )
    assert result[metric.name] == [1, 0.5]
    assert "The depot opened in 1978." in metric.reasons["Tell me more.", HALF]


def test_deepeval_assert_test(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    deepeval = pytest.importorskip("deepeval")
    from deepeval.test_case import LLMTestCase

    from entails.integrations.deepeval import Faithfulness

    good, half = (
        LLMTestCase(input="Tell me more.", actual_output=a, retrieval_context=SOURCES)
        for a in (GOOD, HALF)
    )
    deepeval.assert_test(good, [Faithfulness()])
    with pytest.raises(AssertionError, match="opened in 1978"):
        deepeval.assert_test(half, [Faithfulness()])
    assert Faithfulness(threshold=0.5).measure(half) == 0.5
