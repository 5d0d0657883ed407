"""A logged conversation as a row: what the model was shown, was asked, and answered last.

It reads the messages of OpenAI's Chat Completions and Responses APIs and Anthropic's Messages API.
"""

import ast
import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple

from entails.core.errors import InputError
from entails.tables.cells import unpacked
from entails.tables.columns import Layout

_REPLIES = ("response", "output", "choices", "completion", "answer")
_HOLDERS = frozenset(["messages", "request", "body", "input"])
_PROMPTS = {"system": ("system",), "messages": ("system", "user")}
"""Choices of text column that make sources of the prompts too."""

Kind = Literal["system", "user", "assistant", "source", "lost", "other"]
_ROLES: dict[str, Kind] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "tool": "source",
    "function": "source",
}
_TEXTS = ("text", "input_text", "output_text", "refusal")
_OWN_WORK = re.compile(r".*(?:thinking|reasoning|tool_use|_call)|tool_reference|tool_search_.*")
_PAYLOADS = {
    "text": ("text",),
    "input_text": ("text",),
    "document": ("source",),
    "image": ("source", "data"),
    "input_image": ("image_url", "file_id"),
    "image_url": ("image_url",),
    "computer_screenshot": ("image_url", "file_id"),
    "input_file": ("file_data", "file_id", "file_url"),
    "search_result": ("content",),
    "web_search_result": ("url",),
    "web_fetch_result": ("content",),
    "tool_reference": ("tool_name",),
}
"""The blocks that a tool may return. Without one of these fields, an object is the tool's data."""


class Part(NamedTuple):
    """A piece of a conversation. For one that has no text, ``text`` says what it is.

    A source whose text is not in the log is "lost"; a picture or a sound is "other".
    """

    kind: Kind
    text: str
    name: str | None = None
    """What an answer may cite a source by."""


def _parsed(value: Any) -> Any:
    """A list or an object in a table's cell is text, as JSON or as Python prints it."""
    if isinstance(value, str) and re.match(r"""\s*(?:\[\s*)?\{\s*["']""", value):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(value.strip())
    return value


def _named(cells: dict[str, Any], *names: str) -> str | None:
    found = {str(name).lower(): name for name, value in cells.items() if value not in (None, "")}
    return next((found[name] for name in names if name in found), None)


def _field(value: Any, *names: str) -> Any:
    name = _named(value, *names) if isinstance(value, dict) else None
    return None if name is None else value[name]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _request(cells: dict[str, Any]) -> tuple[Any, list[Any]] | None:
    """The system prompt, and the messages; None for a row that is not a conversation."""
    if _HOLDERS.isdisjoint(map(str.lower, cells)):
        return None
    for body in (cells, _parsed(_field(cells, "request", "body"))):
        body = _field(body, "body") if isinstance(_field(body, "body"), dict) else body
        system = _field(body, "system", "instructions")
        if isinstance(messages := _parsed(_field(body, "messages")), list):
            return system, messages
        items = _field(body, "input")
        if isinstance(items, list) and any(_field(item, "role") for item in items):
            return system, items
        if isinstance(items, str):  # A usual name, so only the reply tells that it is a chat.
            output = _field(_field(cells, "response") or cells, "output")
            if isinstance(output, list) and any(_field(item, "role") for item in output):
                return system, [{"role": "user", "content": items}]
    return None


def is_chat(cells: dict[str, Any]) -> bool:
    """False for an object of columns, one of which holds many conversations."""
    request = _request(cells)
    return request is not None and not any(isinstance(item, list) for item in request[1])


def _titled(block: Any, text: str) -> Part:
    def strings(*names: str) -> list[str]:
        return [value for name in names if isinstance(value := _field(block, name), str)]

    name = next(iter(strings("source", "url", "filename", "title")), None)
    return Part("source", "\n\n".join([*strings("title", "context"), text]), name)


def _attachment(block: dict[str, Any]) -> Iterator[Part]:
    """A document or a file, whose content may be text, blocks or base64, or kept elsewhere."""
    holder = _field(block, "source", "file") or block
    name = str(_field(block, "title") or _field(holder, "filename") or "document")
    data = _field(holder, "data", "file_data", "content")
    if data is None:
        yield Part("lost", f"the document '{name[:60]}'")
    elif _field(holder, "type") in ("text", "content"):
        parts = list(_content(data, "source"))
        yield _titled(block, "\n\n".join(part.text for part in parts if part.kind == "source"))
        yield from (part for part in parts if part.kind != "source")
    else:
        from entails.documents.files import parse_document

        try:
            content = base64.b64decode(str(data).rpartition(",")[2])
        except ValueError:
            raise InputError(f"the document '{name[:60]}' is not valid base64.") from None
        yield _titled(block, parse_document(content, name).text)


def _block(block: Any) -> Iterator[Part]:
    """Any block of content but plain text."""
    name = str(_field(block, "type") or "")
    if name in ("document", "file", "input_file"):
        yield from _attachment(block)
    elif name == "search_result":
        parts = _content(block.get("content"), "source")
        yield _titled(block, "\n\n".join(part.text for part in parts))
    elif name == "web_search_result":
        yield Part("lost", "the results of the provider's web search")
    elif _OWN_WORK.fullmatch(name):
        return
    elif name.endswith("tool_result") or name == "web_fetch_result":
        yield from _result(block.get("content"))
    else:
        yield Part("other", f"a block of type '{name[:40]}'")


def _is_text(block: Any) -> bool:
    return isinstance(block, str) or _field(block, "type") in _TEXTS


def _joined(blocks: list[Any]) -> str:
    """Citations cut a reply into blocks in mid-sentence. Other blocks each start a line."""
    texts = [b if isinstance(b, str) else str(_field(b, "text", "refusal") or "") for b in blocks]
    cited = any(_field(block, "citations") for block in blocks)
    return texts[0] + "".join(
        after if cited or before[-1:].isspace() or after[:1].isspace() else f"\n{after}"
        for before, after in pairwise(texts)
    )


def _content(content: Any, kind: Kind) -> Iterator[Part]:
    for is_text, blocks in groupby(_listed(content), _is_text):
        if is_text:
            yield Part(kind, _joined(list(blocks)))
        else:
            yield from (part for block in blocks for part in _block(block))


def _is_block(value: Any) -> bool:
    payloads = _PAYLOADS.get(str(_field(value, "type")))
    return isinstance(value, str) or bool(payloads and value.keys() & payloads)


def _result(content: Any) -> Iterator[Part]:
    """What a tool returned: text, blocks of content, or data."""
    yield Part("source", "")  # Even an empty result ends what the assistant said before it.
    for are_blocks, items in groupby(_listed(content), _is_block):
        if are_blocks:
            yield from _content(list(items), "source")
        else:
            data = list(items) if isinstance(content, list) else content
            yield Part("source", json.dumps(data, ensure_ascii=False, default=str, skipkeys=True))


def _item(item: dict[str, Any], name: str) -> Iterator[Part]:
    """The Responses API gives calls and their results no role."""
    if name.endswith("_call"):
        yield Part("assistant", "")
    if name in ("file_search_call", "web_search_call", "code_interpreter_call"):
        results = _field(item, "results", "outputs")
        if results is None:
            yield Part("lost", f"the results of the provider's {name[:-5].replace('_', ' ')}")
        for result in _listed(results):
            yield _titled(result, str(_field(result, "text", "snippet", "logs") or ""))
    elif name.endswith("_call_output") or name == "mcp_call":
        yield from _result(item.get("output"))


def _message(message: Any, number: int) -> Iterator[Part]:
    role, name = (str(_field(message, key) or "").lower() for key in ("role", "type"))
    if (kind := _ROLES.get(role or name)) is None:
        if role or not name:
            raise InputError(
                f"message {number} has {f'the role {role[:40]!r}' if role else 'no role'}. "
                "Use system, developer, user, assistant or tool."
            )
        yield from _item(message, name)
    elif kind == "source":
        yield from _result(message.get("content"))
    else:
        if kind == "assistant":
            yield Part(kind, str(message.get("refusal") or ""))
        yield from _content(message.get("content"), kind)


def _reply(value: Any) -> list[Any]:
    """The messages in a reply that was logged beside its request, as text or as the API gave it."""
    if isinstance(value, list):
        if any(_field(item, "message") for item in value):
            if len(value) > 1:
                raise InputError(f"the reply has {len(value)} choices. Give each its own row.")
            return [_field(value[0], "message")]
        blocks = any(_is_text(item) for item in value)
        return [{"role": "assistant", "content": value}] if blocks else value
    if inner := _field(value, "body", "choices", "output", "message"):
        return _reply(inner)
    if isinstance(value, str) and _field(parsed := _parsed(value), "choices", "role", "object"):
        return _reply(parsed)
    return [{"role": "assistant"} | (value if isinstance(value, dict) else {"content": value})]


def _parts(system: Any, messages: list[Any], reply: Any) -> list[Part]:
    """Everything up to the assistant's last word."""
    parts = list(_content(system, "system"))
    for number, message in enumerate(messages, 1):
        parts += _message(message, number)
    if reply is not None and not (parts and parts[-1].kind == "assistant" and parts[-1].text):
        for number, message in enumerate(_reply(reply), len(messages) + 1):
            parts += _message(message, number)
    while parts and parts[-1].kind != "assistant":
        parts.pop()
    return parts


def _last_run(parts: list[Part], kind: Kind) -> str:
    spoken = (part for part in parts if part.kind != "other")
    runs = [list(run) for own, run in groupby(spoken, lambda part: part.kind == kind) if own]
    return "\n\n".join(part.text for part in runs[-1] if part.text) if runs else ""


def _sources(parts: list[Part], prompts: tuple[str, ...], elsewhere: bool) -> list[Any]:
    """An answer is not judged against less than the model saw, which would fail it unfairly."""
    sources = [
        {"text": part.text, "name": part.name} if part.name else part.text
        for part in parts
        if part.kind in ("source", *prompts) and re.search(r"[^\W_]", part.text)
    ]
    for part in parts:
        if not elsewhere and (part.kind == "lost" or (part.kind == "other" and not sources)):
            raise InputError(
                f"the answer may rest on {part.text}, and the log has no text for that. "
                "Put the text in a field named sources."
            )
    return sources


def flattened(cells: dict[str, Any], layout: Layout) -> dict[str, Any]:
    """A conversation's cells with plain sources, answer and question. Other rows are unchanged."""
    if (request := _request(cells)) is None:
        return cells
    names, prompts = list(cells), _PROMPTS.get((layout.text or "").lower(), ())
    texts, answers = (layout.candidates(role, names) for role in ("text", "hypothesis"))
    # A conversation's "source" is where it was logged, unless the user says otherwise.
    if not layout.text:
        texts = [name for name in texts if name.lower() not in ("source", "doc")]
    own = next((name for name in texts if cells[name] not in (None, "") and not prompts), None)
    if own and answers and isinstance(_parsed(cells[answers[0]]), str):
        return cells
    if (layout.text and not prompts and not texts) or (layout.hypothesis and not answers):
        return cells

    reply = cells[answers[0]] if layout.hypothesis else _field(cells, *_REPLIES)
    parts = _parts(*request, reply)
    answer = (
        reply if layout.hypothesis and isinstance(reply, str) else _last_run(parts, "assistant")
    )
    if not answer.strip():
        raise InputError("the conversation ends before the assistant gives an answer in text.")
    sources: Any = [] if own and layout.text else _sources(parts, prompts, own is not None)
    if own:
        sources = [*_listed(unpacked(cells[own])), *sources] if sources else cells[own]
    rest = {
        name: cells[name]
        for role in ("label", "id", "group", "doc", "question")
        for name in layout.candidates(role, names)
    } | {name: cells[name] for name in ("spans", "asides") if name in cells}
    if not any(rest.get(name) for name in layout.candidates("question", names)):
        rest[layout.question or "question"] = _last_run(parts, "user")
    return rest | {layout.text or own or "sources": sources, layout.hypothesis or "answer": answer}
