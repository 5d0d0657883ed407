import asyncio
import json
import runpy
from pathlib import Path

import pytest

import entails
from entails.integrations import promptfoo
from entails.testing import assert_entailed

SOURCES = ["The depot opened in 1987.", "Parking is free."]
GOOD, HALF = "Parking is free.", "Parking is free. The depot opened in 1978."


def test_assert_entailed_shows_each_failing_claim_with_its_evidence():
    assert assert_entailed(GOOD, SOURCES, model="small").entailed
    with pytest.raises(
        AssertionError,
        match=r'(?s)contradicted.*"The depot opened in 1978\.".*source 1: "The depot opened in 1987\."',
    ):
        assert_entailed(HALF, SOURCES, model="small")


def test_promptfoo_calls_get_assert_from_a_file():
    get_assert = runpy.run_path(
        str(Path(__file__).parents[2] / "examples" / "promptfoo_assert.py")
    )["get_assert"]
    config = {"sources": "docs", "model": "small"}
    context = {"vars": {"docs": SOURCES}, "prompt": "Summarise.", "config": config}
    assert get_assert(GOOD, context)["pass"] is True
    result = get_assert(HALF, context)
    assert (result["pass"], result["score"]) == (False, 0.5)
    assert "1978" in result["reason"]
    assert "no variable 'context'" in get_assert(GOOD, context | {"config": None})["reason"]


def test_ragas_evaluate():
    ragas = pytest.importorskip("ragas")
    from entails.integrations.ragas import Faithfulness

    metric = Faithfulness(model="small")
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
    deepeval.assert_test(good, [Faithfulness(judge="small")])
    with pytest.raises(AssertionError, match="opened in 1978"):
        deepeval.assert_test(half, [Faithfulness(judge="small")])
    assert Faithfulness(threshold=0.5, judge="small").measure(half) == 0.5


def test_retrieved_passages_keep_their_names_in_a_reason():
    passages = [{"page_content": text, "metadata": {"source": "faq.md"}} for text in SOURCES]
    with pytest.raises(AssertionError, match=r"faq\.md"):
        assert_entailed(HALF, passages, model="small")
    for given in (passages, json.dumps(passages)):
        context = {"vars": {"context": given}, "config": {"model": "small"}}
        assert "faq.md" in promptfoo.get_assert(HALF, context)["reason"]


def test_a_ragas_experiment():
    ragas = pytest.importorskip("ragas")
    from entails.integrations.ragas import Faithfulness

    metric = Faithfulness(model="small")
    rows = [{"response": answer, "retrieved_contexts": SOURCES} for answer in (GOOD, HALF)]
    assert [result.value for result in metric.batch_score(rows)] == [1, 0.5]

    @ragas.experiment()
    async def grounded(row):
        return {"faithfulness": (await metric.ascore(**row)).value}

    results = asyncio.run(grounded.arun(ragas.Dataset("answers", "inmemory", data=rows)))
    assert sorted(row["faithfulness"] for row in results) == [0.5, 1]


def test_ragas_finds_a_missing_model_before_the_first_row(tmp_path, monkeypatch):
    pytest.importorskip("ragas")
    from entails.integrations.ragas import Faithfulness

    (tmp_path / "file").touch()
    monkeypatch.setenv("ENTAILS_CACHE", str(tmp_path / "file"))
    with pytest.raises(entails.ModelError, match="ENTAILS_CACHE"):
        Faithfulness(model=entails.load("small", threads=5)).init(None)


def test_deepeval_can_skip_a_case_with_no_context(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pytest.importorskip("deepeval")
    from deepeval.errors import MissingTestCaseParamsError
    from deepeval.test_case import LLMTestCase

    from entails.integrations.deepeval import Faithfulness

    for missing, given in [
        ("retrieval_context", {"actual_output": GOOD}),
        ("actual_output", {"retrieval_context": SOURCES}),
    ]:
        with pytest.raises(MissingTestCaseParamsError, match=missing):
            Faithfulness(judge="classic").measure(LLMTestCase(input="Well?", **given))
