import asyncio
import json
import os
import subprocess

import pytest
from conftest import COMMAND

mcp = pytest.importorskip("mcp")

SOURCE, ANSWER = "The shop opens at 9. Parking is free.", "Parking is free. We sell hot soup."
SERVER = [*COMMAND, "mcp", "--model", "classic"]


def test_the_sdks_client(classic, tmp_path):
    """The client checks each result against the tool's output schema."""
    path = tmp_path / "source.txt"
    path.write_text(SOURCE)
    record = '{"parking": "free"}'
    calls = [
        {"answer": ANSWER, "sources": [SOURCE], "question": "Can I park?"},
        {"answer": "", "sources": [SOURCE]},
        {"answer": ANSWER},
        {"answer": "Parking is free.", "sources": str(path)},
        {"answer": "Parking is free.", "sources": record},
        {"answer": "Parking is free.", "sources": [{"text": SOURCE, "name": "faq"}]},
    ]

    async def talk():
        server = mcp.StdioServerParameters(command=SERVER[0], args=SERVER[1:], env=dict(os.environ))
        async with mcp.Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool("check", call) for call in calls]

    [tool], (mixed, empty, short, by_path, as_json, named) = asyncio.run(talk())
    assert tool.annotations.read_only_hint
    assert {"entailed", "score", "claims", "abstained"} <= set(tool.output_schema["properties"])
    expected = classic.check(ANSWER, [SOURCE], question="Can I park?").to_dict()
    assert mixed.structured_content == json.loads(mixed.content[0].text) == expected
    assert "hot soup" in mixed.content[1].text
    assert (mixed.is_error, empty.is_error, short.is_error) == (False, True, True)
    assert "is empty" in empty.content[0].text
    assert not by_path.structured_content["entailed"]
    assert as_json.structured_content == classic.check("Parking is free.", record).to_dict()
    assert named.structured_content["claims"][0]["evidence"][0]["file"] == "faq"


def test_standard_output_is_protocol_alone():
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    call = {"name": "check", "arguments": {"answer": ANSWER, "sources": SOURCE}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    replies = []
    with subprocess.Popen(
        SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            if "id" in message:
                replies.append(json.loads(server.stdout.readline()))
        assert server.communicate(timeout=30)[0] == ""
    assert server.returncode == 0
    assert replies[0]["result"]["serverInfo"]["name"] == "entails"
    assert len(replies[1]["result"]["structuredContent"]["claims"]) == 2
