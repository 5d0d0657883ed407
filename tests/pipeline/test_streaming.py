import asyncio
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import entails

SOURCES = ["The ferry leaves at noon and costs $4.50.", "Dr. Lee runs the café. Dogs ride free."]
ANSWER = (
    "## Ferry\n\nThe ferry leaves at noon. [1] It costs $4.50 (Source 1).\n\n"
    "- Dr. Lee runs the café [2]\n- Dogs pay $9\n\n| Item | Price |\n|---|---|\n| Ferry | $4.50 |\n"
)


@settings(max_examples=20)
@given(st.lists(st.integers(0, len(ANSWER)), max_size=12))
def test_the_claims_are_those_of_check_however_the_chunks_are_cut(classic, cuts):
    chunks = [ANSWER[a:b] for a, b in pairwise([0, *sorted(cuts), len(ANSWER)])]
    assert tuple(classic.check_stream(chunks, SOURCES)) == classic.check(ANSWER, SOURCES).claims


def test_the_reader_gives_the_same_claims_for_any_chunks(small):
    whole = list(small.check_stream([ANSWER], SOURCES))
    assert list(small.check_stream(ANSWER, SOURCES)) == whole
    assert [claim.text for claim in whole if not claim.entailed] == ["Dogs pay $9"]


def test_the_last_claim_is_judged_as_check_judges_it(small):
    answer = "Dogs ride free. The ferry costs $4.50."
    assert [*small.check_stream(answer, SOURCES)][-1] == small.check(answer, SOURCES).claims[-1]


@pytest.mark.parametrize(
    ("claim", "more"),
    [
        ("The ferry leaves at noon from the harbour.", " Dogs ride free."),
        ("Die Fähre legt um zwölf Uhr im Hafen ab.", " Hunde fahren kostenlos mit."),
    ],
)
def test_an_earlier_claim_is_allowed_for_breaking_off_in_any_language(small, claim, more):
    sources = [claim + more]
    [alone] = small.check_stream([claim], sources, question="?")
    assert next(small.check_stream([claim, more], sources, question="?")).score > alone.score


def test_a_claim_comes_before_the_rest_is_written(classic):
    words = iter(
        f"{word} " for word in "The ferry leaves at noon. It costs a lot of money.".split()
    )
    assert next(classic.check_stream(words, SOURCES)).text == "The ferry leaves at noon."
    assert next(words) == "costs "


def test_offsets_hold_in_a_long_stream(classic):
    answer = "".join(f"The ferry {n} leaves at noon, as it does on each day of the week [1].\n\n" for n in range(130))  # fmt: skip
    claims = list(classic.check_stream(answer.splitlines(True), SOURCES))
    assert claims == list(classic.check(answer, SOURCES).claims)


def test_a_json_answer_is_judged_field_by_field(classic):
    answer = json.dumps({"ferry": "It leaves. At noon", "price": 4.5}, indent=1)
    assert tuple(classic.check_stream(answer, SOURCES)) == classic.check(answer, SOURCES).claims


def test_the_async_stream_is_the_same(classic):
    async def chunks():
        for line in ANSWER.splitlines(True):
            yield line

    async def claims():
        return [claim async for claim in classic.acheck_stream(chunks(), SOURCES)]

    assert asyncio.run(claims()) == list(classic.check_stream([ANSWER], SOURCES))


@pytest.mark.parametrize(("chunks", "message"), [([], "is empty"), ([b"Hi"], "must be a string")])
def test_a_bad_stream_is_an_error(classic, chunks, message):
    with pytest.raises(entails.InputError, match=message):
        list(classic.check_stream(chunks, SOURCES))


def test_the_example_holds_back_a_reply_at_its_first_unsupported_claim(tmp_path):
    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()
            for word in "The ferry leaves at noon. It has a cinema. It costs $4.50.".split():
                event = {"choices": [{"delta": {"content": f"{word} "}}]}
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    (source := tmp_path / "source.txt").write_text(SOURCES[0])
    example = Path(__file__).parents[2] / "examples" / "guarded_stream.py"
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/chat/completions"
        shown = subprocess.check_output(
            [sys.executable, example, url, "mock", source, "When is the ferry?"],
            env=os.environ | {"ENTAILS_MODEL": "small", "no_proxy": "127.0.0.1"},
            text=True,
        )
    assert shown.startswith("The ferry leaves at noon.\n[The rest was held back")
