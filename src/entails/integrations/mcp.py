"""A Model Context Protocol server with one tool, with which an agent checks its own answer."""

import json
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import Field

import entails
from entails.core.errors import EntailsError, InputError
from entails.core.verdict import Verdict
from entails.pipeline.judge import Judge
from entails.report.wording import reason
from entails.tables.cells import sources_of

MOST_CHARACTERS = 16_000_000

_DESCRIPTION = """\
Check an answer against the sources that it should rest on, before you give it. Pass the text of \
the sources: paths and URLs are not opened. `entailed` is true if every claim is supported, and \
`score` is the probability of that. Each of `claims` has its `label`, the `evidence` nearest to \
it, and `marks`, the words in doubt. Correct or remove the claims that fail. `abstained` means \
that the answer asserts nothing. This tests support by the sources, not truth, and it can err."""

Answer = Annotated[
    str, Field(description="The answer as written, with any Markdown and citations.")
]
Texts = Annotated[
    list[str | dict[str, Any]] | dict[str, Any] | str,
    Field(
        description="The text of each source, in the order that citations like [1] count them. "
        'A source may also be a JSON record, or {"text": ..., "name": ...} if it is cited by name.'
    ),
]
Question = Annotated[str | None, Field(description="The question that was answered.")]


def _require_modest(texts: list[str]) -> None:
    if (size := sum(map(len, texts))) > MOST_CHARACTERS:
        raise InputError(
            f"The texts have {size:,} characters, past the limit of {MOST_CHARACTERS:,}. "
            "Pass only the sources that the answer rests on."
        )


def server_for(judge: Judge) -> MCPServer:
    server = MCPServer("entails", version=entails.__version__, log_level="WARNING")

    @server.tool(
        title="Check an answer against its sources",
        description=_DESCRIPTION,
        annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )
    def check(
        answer: Answer, sources: Texts, question: Question = None
    ) -> Annotated[CallToolResult, Verdict]:
        try:
            texts = sources_of(sources if isinstance(sources, list) else [sources])
            _require_modest([answer, question or "", *(getattr(t, "text", t) for t in texts)])
            verdict = judge.check(answer, texts, question=question)
        except EntailsError as error:
            raise ToolError(str(error)) from error
        fields = verdict.to_dict()
        # Some clients show a model only the text.
        shown = json.dumps(fields, ensure_ascii=False), reason(verdict)
        return CallToolResult(
            content=[TextContent(type="text", text=text) for text in shown],
            structured_content=fields,
        )

    return server
