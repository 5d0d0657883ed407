import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import kinds
import pytest
from conftest import cli, made_up_rows, serving

PAIR = ["A spaniel is asleep on the porch.", "A dog is asleep."]
BODY = {"text": PAIR[0], "hypothesis": PAIR[1]}
LONG_ANSWER = {
    "answer": " ".join(f"The caretaker cleaned {n} rooms." for n in range(2, 50)),
    "sources": kinds.buried("The caretaker cleaned every room of the old hotel.", 0),
}


@pytest.fixture(scope="module")
def client():
    with (
        serving("-m", "small", "--max-body", "200000") as (address, _),
        httpx.Client(base_url=address, timeout=120) as client,
    ):
        yield client


def metric(client, name):
    return next(
        float(x.split()[1])
        for x in client.get("/metrics").text.splitlines()
        if x.startswith(f"{name} ")
    )


def wait_for_work(client):
    while not metric(client, "te_queue_size"):
        time.sleep(0.01)


def test_verdicts_are_the_librarys(client, small):
    assert client.post("/v1/judge", json=BODY).json() == small.judge(*PAIR).to_dict()
    answer, sources = "Sure! A dog is asleep. It is red.", [PAIR[0], "The porch is wide."]
    reply = client.post("/v1/check", json={"answer": answer, "sources": sources, "explain": True})
    assert reply.json() == small.check(answer, sources, explain=True).to_dict()


def test_the_shapes_of_text_embeddings_inference(client):
    one = client.post("/predict", json={"inputs": PAIR}).json()
    assert [entry["label"] for entry in one] == ["entailment", "neutral", "contradiction"]
    assert client.post("/", json={"inputs": [PAIR], "truncate": True}).json() == [one]
    assert client.post("/predict", json={"inputs": PAIR, "raw_scores": True}).json()[0]["score"] < 0
    assert client.get("/info").json()["model_type"]["classifier"]["id2label"]["0"] == "entailment"
    assert client.get("/health").content == b""
    far_in = [kinds.buried("It rained.", 0, 1000) + " " + PAIR[0], PAIR[1]]
    assert client.post("/predict", json={"inputs": far_in}).json()[0]["label"] == "entailment"


@pytest.mark.parametrize(
    ("inputs", "status", "kind", "words"),
    [
        ("Just a text.", 422, "Validation", "hypothesis"),
        ([PAIR, ["Just a text."]], 422, "Validation", "hypothesis"),
        (["a", "b", "c"], 422, "Validation", "hypothesis"),
        ([], 422, "Validation", "hypothesis"),
        (["", ""], 400, "Empty", "empty"),
        ([PAIR] * 33, 422, "Validation", "batch size 33"),
        (["A cat.", "A cat sat. " * 1001], 422, "Validation", "1,001 claims"),
        (["a " * 100_000, "b"], 413, "Validation", "200,000 bytes"),
    ],
)
def test_errors(client, inputs, status, kind, words):
    reply = client.post("/predict", json={"inputs": inputs})
    assert (reply.status_code, reply.json()["error_type"]) == (status, kind)
    assert words in reply.json()["error"]


@pytest.mark.parametrize(
    "headers", [{"Origin": "https://other.example"}, {"Origin": "null"}, {"Host": "other.example"}]
)
def test_another_sites_page_is_refused(client, headers):
    assert client.post("/v1/judge", json=BODY, headers=headers).status_code == 403


def test_clients_share_batches_and_get_their_own_verdicts(client, small):
    rows, before = made_up_rows(48), metric(client, "te_batch_next_size_count")
    bodies = [{name: row[name] for name in ("id", "text", "hypothesis")} for row in rows]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda body: client.post("/v1/judge", json=body).json(), bodies))
    assert replies == [verdict.to_dict() for verdict in small.judge_many(rows)]
    assert metric(client, "te_batch_next_size_count") - before < len(rows)


def test_a_small_request_overtakes_a_large_one(client):
    with ThreadPoolExecutor(1) as pool:
        large = pool.submit(client.post, "/v1/check", json=LONG_ANSWER)
        wait_for_work(client)
        assert client.post("/v1/judge", json=BODY).status_code == 200
        assert not large.done()
        assert len(large.result().json()["claims"]) == 48


def test_it_sheds_load_finishes_on_sigterm_and_logs_no_text():
    with (
        serving("-m", "small", "--max-queue", "1") as (address, process),
        httpx.Client(base_url=address, timeout=120) as client,
    ):
        with ThreadPoolExecutor(1) as pool:
            client.post("/v1/judge", json={"text": "caretaker"})
            accepted = pool.submit(client.post, "/v1/check", json=LONG_ANSWER)
            wait_for_work(client)
            assert client.post("/v1/judge", json=BODY).json()["error_type"] == "Overloaded"
            process.terminate()
            assert accepted.result().status_code == 200
        assert "caretaker" not in "".join(process.communicate())
        assert process.returncode == 0


def test_another_address_needs_a_key():
    assert "--api-key" in cli("serve", "--host", "0.0.0.0", "-m", "classic", code=2).stderr


def test_with_a_key_only_health_and_metrics_are_open():
    with (
        serving("-m", "classic", "--api-key", "sesame") as (address, _),
        httpx.Client(base_url=address) as client,
    ):
        statuses = [client.get(path).status_code for path in ("/health", "/metrics", "/info")]
        for key in ("wrong", "sesame"):
            statuses.append(
                client.post(
                    "/v1/judge", json=BODY, headers={"Authorization": f"Bearer {key}"}
                ).status_code
            )
    assert statuses == [200, 200, 401, 401, 200]


def test_schemathesis_finds_no_server_error(tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with serving("-m", "classic") as (address, _):
        arguments = [
            "run",
            f"{address}/openapi.json",
            "--checks",
            checks,
            "--max-examples",
            "40",
            "--seed",
            "1",
        ]
        program = [
            sys.executable,
            "-c",
            "from schemathesis.cli import schemathesis; schemathesis()",
        ]
        done = subprocess.run([*program, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout
