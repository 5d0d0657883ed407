import base64
import csv
import json

import pytest
from conftest import cli, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import entails
from entails.tables.chat_logs import flattened
from entails.tables.columns import Layout

ASKED, FOUND, SAID = "When do you open?", "The shop opens at 9.", "The shop opens at 9 daily."
SYSTEM = {"role": "system", "content": "Parking is free."}
USER = {"role": "user", "content": ASKED}
CALL = {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "type": "function"}]}
TOOL = {"role": "tool", "tool_call_id": "1", "content": FOUND}
REPLY = {"role": "assistant", "content": SAID}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
COMPLETION = {"object": "chat.completion", "choices": [{"index": 0, "message": REPLY}]}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def user(*blocks):
    return {"role": "user", "content": list(blocks)}


def assistant(*blocks):
    return {"role": "assistant", "content": list(blocks)}


def document(**source):
    return {"type": "document", "source": source}


USE = assistant(text("Let me look."), {"type": "tool_use", "id": "1", "name": "find", "input": {}})
PLAIN = document(type="text", media_type="text/plain", data=FOUND)
ENCODED = f"data:text/plain;base64,{base64.b64encode(FOUND.encode()).decode()}"
OUTPUT = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": SAID}],
}
SHAPES = {
    "chat completions": {"messages": [SYSTEM, USER, CALL, TOOL, REPLY]},
    "as many tools as messages": {"messages": [USER, TOOL, REPLY], "tools": [{}, {}, {}]},
    "parts": {"messages": [user(text(ASKED), IMAGE), CALL, TOOL | {"content": [text(FOUND)]}, assistant(text(SAID))]},
    "functions": {"messages": [USER, {"role": "function", "name": "find", "content": FOUND}, REPLY]},
    "a refusal": {"messages": [USER, TOOL, {"role": "assistant", "content": None, "refusal": SAID}]},
    "a file": {"messages": [user({"type": "file", "file": {"file_data": ENCODED}}, text(ASKED)), REPLY]},
    "earlier turns": {"messages": [user(text("Hi")), CALL, TOOL, assistant(text("Hello")), USER, REPLY]},
    "later turns": {"messages": [USER, TOOL, REPLY, user(text("Thanks"), document(type="url", url="x"))]},
    "an empty result": {"messages": [USER, TOOL | {"content": "[]"}, TOOL, REPLY]},
    "a completion": {"messages": [USER, CALL, TOOL], "response": COMPLETION, "source": "web"},
    "a reply as text": {"messages": [USER, CALL, TOOL], "response": SAID, "source": "web"},
    "a reply twice": {"messages": [USER, CALL, TOOL, REPLY], "response": SAID},
    "request and response": {"request": {"messages": [USER, TOOL]}, "response": COMPLETION},
    "a batch": {"body": {"messages": [USER, TOOL]}, "response": {"body": COMPLETION}},
    "contexts beside": {"messages": [USER, REPLY], "contexts": [FOUND]},
    "responses": {
        "input": [USER, {"type": "function_call"}, {"type": "function_call_output", "output": FOUND}],
        "output": [{"type": "reasoning", "summary": []}, OUTPUT],
    },
    "file search": {
        "request": {"input": ASKED},
        "response": {"object": "response", "output": [{"type": "file_search_call", "results": [{"text": FOUND}]}, OUTPUT]},
    },
    "tool_result": {"system": "Be brief.", "messages": [USER, USE, user({"type": "tool_result", "content": FOUND}), REPLY]},
    "result blocks": {"messages": [USER, USE, user({"type": "tool_result", "content": [text(FOUND)]}), REPLY]},
    "a document, cited": {
        "messages": [
            user(PLAIN, text(ASKED)),
            assistant({"type": "thinking", "thinking": "Hm."}, text(SAID[:-1], citations=[{"cited_text": FOUND}]), text(".")),
        ]
    },
    "a document of blocks": {"messages": [user(text(ASKED), document(type="content", content=[text(FOUND)])), REPLY]},
    "a message": {"messages": [user(PLAIN, text(ASKED))], "response": {"type": "message"} | assistant(text(SAID))},
    "web fetch": {
        "messages": [
            USER,
            assistant(
                text("Fetching."),
                {"type": "server_tool_use", "name": "web_fetch"},
                {"type": "web_fetch_tool_result", "content": {"type": "web_fetch_result", "content": PLAIN}},
                text(SAID),
            ),
        ]
    },
}  # fmt: skip


def read(tmp_path, row, **columns):
    [pair] = entails.read_pairs(write_jsonl(tmp_path / "log.jsonl", [row]), **columns)
    return pair


@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(shape, tmp_path):
    pair = read(tmp_path, SHAPES[shape] | ({} if "tools" in SHAPES[shape] else {"label": "yes"}))
    assert (pair.text, pair.question, pair.hypothesis) == ([FOUND], ASKED, SAID)


def test_a_search_result_keeps_its_title_and_address(tmp_path):
    result = {"type": "search_result", "source": "kb/7", "title": "Hours", "content": [text(FOUND)]}
    data = {"role": "tool", "content": {"open": 9}}
    pair = read(tmp_path, {"messages": [user(result, text(ASKED)), data, REPLY]})
    assert pair.text == [entails.Document(f"Hours\n\n{FOUND}", "kb/7"), '{"open": 9}']


def test_a_tools_data_is_not_taken_for_blocks(tmp_path):
    data = [{"type": "phone_call", "at": 9}, {"type": "document", "pages": 3}, {"type": "text"}]
    pair = read(tmp_path, {"messages": [USER, TOOL | {"content": data}, REPLY]})
    assert pair.text == [json.dumps(data)]


KEYS = "role type content text source data file output choices message body results".split()
WORDS = (
    "user assistant tool text document file content search_result tool_result mcp_call x".split()
)
JUNK = st.recursive(
    st.sampled_from([None, 1, "", *WORDS]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)
BLOCKS = st.fixed_dictionaries(
    {"type": st.sampled_from(WORDS)}, optional=dict.fromkeys(["content", "source", "text"], JUNK)
)


@given(st.sampled_from(["user", "tool", "assistant", None]), BLOCKS | JUNK, JUNK)
def test_any_shape_is_read_or_refused(role, block, response):
    message = {"role": role, "content": [block]} if role else block
    try:
        cells = flattened({"messages": [USER, TOOL, message], "response": response}, Layout())
    except entails.InputError:
        return
    assert cells["answer"].strip()
    assert cells["sources"][0] == FOUND


def test_prompts_are_sources_only_if_asked(tmp_path):
    row = {"messages": [SYSTEM, USER, REPLY]}
    assert read(tmp_path, row).text == []
    assert read(tmp_path, row, text="system").text == [SYSTEM["content"]]
    assert read(tmp_path, row, text="messages").text == [SYSTEM["content"], ASKED]


def test_a_row_with_its_own_pair_is_not_a_chat(tmp_path):
    pair = read(tmp_path, {"context": "A.", "answer": "B.", "messages": [USER, TOOL, REPLY]})
    assert (pair.text, pair.hypothesis, pair.question) == ("A.", "B.", None)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "ends before"),
        ([USER, REPLY, USER, CALL, TOOL], "ends before"),
        ([USER, REPLY, USER, REPLY | {"content": ""}], "ends before"),
        ([USER, {"role": "narrator", "content": "x"}, REPLY], "message 2 has the role 'narrator'"),
        (["hello"], "message 1 has no role"),
        ([user(IMAGE), REPLY], "'image_url'"),
        ([user(document(type="file", file_id="f")), TOOL, REPLY], "the document"),
        ([USER, assistant({"type": "web_search_tool_result", "content": [{"type": "web_search_result", "url": "x"}]}, text(SAID))], "web search"),
    ],
)  # fmt: skip
def test_what_cannot_be_judged_says_why(messages, cause, tmp_path):
    with pytest.raises(entails.InputError, match=f"line 1: .*{cause}"):
        read(tmp_path, {"messages": messages})


def test_messages_in_tables(tmp_path):
    import pyarrow
    from pyarrow import parquet

    messages = SHAPES["chat completions"]["messages"]
    with (tmp_path / "log.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["Messages"], ["id", "messages"], [1, json.dumps(messages)], [2, messages]]
        )
    parquet.write_table(pyarrow.table({"messages": [messages]}), tmp_path / "log.parquet")
    pairs = [
        pair for name in ("log.csv", "log.parquet") for pair in entails.read_pairs(tmp_path / name)
    ]
    assert [(pair.text, pair.hypothesis) for pair in pairs] == [([FOUND], SAID)] * 3


def test_predict_keeps_the_messages_for_an_audit(tmp_path, classic):
    log = write_jsonl(tmp_path / "log.jsonl", SHAPES.values())
    cli("predict", log, "-m", "classic", "-o", tmp_path / "out.jsonl")
    stored = entails.audit(tmp_path / "out.jsonl")
    assert stored.kept == entails.audit(log, classic).kept
    assert len(stored.kept) == len(SHAPES)


def test_a_claim_with_no_sources_is_unsupported(classic):
    result = entails.audit([{"messages": [SYSTEM, USER, REPLY]}], classic)
    assert (result.unsupported, result.errors) == (1, 0)
