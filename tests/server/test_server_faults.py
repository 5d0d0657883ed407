import asyncio
from dataclasses import fields

import httpx
import pytest
from conftest import made_up_rows

from entails.core.verdict import Claim, Verdict
from entails.evidence.index import Sources
from entails.pipeline.judge import Judge
from entails.server.app import create_app


def talk(judge, conversation):
    async def run():
        transport = httpx.ASGITransport(create_app(judge))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await conversation(client)

    return asyncio.run(run())


@pytest.mark.parametrize("stage", [(Judge, "score"), (Judge, "plan")])
def test_a_fault_reaches_only_its_own_request(classic, monkeypatch, stage):
    rows = [{name: row[name] for name in ("text", "hypothesis")} for row in made_up_rows(12)]
    expected = [verdict.score for verdict in classic.judge_many(rows)]
    rows[5]["hypothesis"], expected[5] = "The poison is here.", None
    real = getattr(*stage)

    def faulty(*arguments, **options):
        if "poison" in repr(arguments):
            raise BaseException("a panic")
        return real(*arguments, **options)

    monkeypatch.setattr(*stage, faulty)
    replies = talk(classic, lambda c: asyncio.gather(*(c.post("/v1/judge", json=r) for r in rows)))
    assert [reply.json().get("score") for reply in replies] == expected
    assert (replies[5].status_code, replies[5].json()["error_type"]) == (424, "Backend")


def test_planning_stops_when_the_client_leaves(classic, monkeypatch):
    searches, search = [], Sources.coverage
    monkeypatch.setattr(Sources, "coverage", lambda *a: searches.append(1) or search(*a))
    sources = [row["text"] for row in made_up_rows(900)]
    answer = " ".join(row["hypothesis"] for row in made_up_rows(900, seed=1))

    async def leave_then_ask(client):
        body = {"answer": answer, "sources": sources}
        request = asyncio.ensure_future(client.post("/v1/check", json=body))
        while not searches:
            await asyncio.sleep(0.001)
        request.cancel()
        return await client.post("/v1/check", json=body | {"answer": sources[0]})

    assert talk(classic, leave_then_ask).json()["entailed"]
    assert len(searches) < 450


def test_the_description_has_every_field_of_a_verdict(classic):
    schemas = talk(classic, lambda c: c.get("/openapi.json")).json()["components"]["schemas"]
    for kind in (Verdict, Claim):
        assert list(schemas[kind.__name__]["properties"]) == [f.name for f in fields(kind)]


def test_the_metrics_and_sagemaker_routes_of_text_embeddings_inference(classic):
    pair = ["A cat sat.", "A cat sat."]

    async def conversation(client):
        assert (await client.get("/ping")).status_code == 200
        for inputs in (pair, [pair], [pair], [pair] * 33, "A cat sat."):
            await client.post("/invocations", json={"inputs": inputs})
        return (await client.get("/metrics")).text.splitlines()

    assert {
        "# TYPE te_request_count counter",
        'te_request_count{method="single"} 1.0',
        'te_request_success{method="batch"} 2.0',
        'te_request_failure{err="batch_size"} 1.0',
        'te_request_failure{err="validation"} 1.0',
        "te_request_inference_duration_count 3.0",
    } <= set(talk(classic, conversation))


def test_sources_keep_their_names(classic):
    sources = [
        {"page_content": "The lid is red.", "metadata": {"source": "lids.pdf"}},
        {"text": "Parking is free.", "file": "faq.md"},
    ]
    body = {"answer": "The lid is red. Parking is free.", "sources": sources}
    claims = talk(classic, lambda c: c.post("/v1/check", json=body)).json()["claims"]
    assert [claim["evidence"][0]["file"] for claim in claims] == ["lids.pdf", "faq.md"]
