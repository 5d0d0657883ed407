"""one answer at a time with `base`, warm"""

import asyncio
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from corpora import Row

import entails
from speed.inputs import Inputs
from speed.measuring import COMMAND, Work, in_turns, race
from speed.server import ask, serving
from speed.table import Line, times

_MODEL = "base"


def _each(check: Callable[..., Any]) -> Work:
    def work(rows: list[Row]) -> None:
        for row in rows:
            check(answer=row["hypothesis"], sources=[row["text"]], question=row.get("question", ""))

    return work


def library() -> Work:
    return _each(entails.load(_MODEL).check)


@contextmanager
def server() -> Iterator[Work]:
    def check(**body: Any) -> None:
        if (status := ask(port, "/v1/check", body)[0]) != 200:
            raise RuntimeError(f"The server answered {status}.")

    with serving() as port:
        yield _each(check)


@contextmanager
def mcp() -> Iterator[Work]:
    from anyio.from_thread import start_blocking_portal
    from mcp import Client, StdioServerParameters

    arguments = [*COMMAND[1:], "mcp", "-m", _MODEL]
    started = StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))

    def check(**given: Any) -> None:
        if (result := portal.call(client.call_tool, "check", given)).is_error:
            raise RuntimeError(result.content)

    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(started)) as client,
    ):
        yield _each(check)


def pytest() -> Work:
    from entails.testing import assert_entailed

    def check(**given: Any) -> None:
        with suppress(AssertionError):
            assert_entailed(**given, model=_MODEL)

    return _each(check)


def promptfoo() -> Work:
    from entails.integrations.promptfoo import get_assert

    config = {"model": _MODEL, "sources": "sources"}
    return _each(lambda answer, **given: get_assert(answer, {"vars": given, "config": config}))


def ragas() -> Work:
    from entails.integrations.ragas import Faithfulness

    metric = Faithfulness(model=_MODEL)
    return _each(lambda **given: asyncio.run(metric.ascore(*given.values())))


def deepeval() -> Work:
    from deepeval.test_case import LLMTestCase

    from entails.integrations.deepeval import Faithfulness

    metric = Faithfulness(judge=_MODEL)
    return _each(
        lambda answer, sources, question: metric.measure(
            LLMTestCase(input=question, actual_output=answer, retrieval_context=sources)
        )
    )


def lines(inputs: Inputs) -> Iterator[Line]:
    entrants = {
        "The library": library,
        "`serve`, `/v1/check`": server,
        "`mcp`": mcp,
        "`assert_entailed`": pytest,
        "promptfoo": promptfoo,
    }
    optional = {way.__name__: way for way in (ragas, deepeval)}
    entrants |= {name: way for name, way in optional.items() if find_spec(name)}
    rows = inputs.answers(3 + inputs.scaled(12))
    results = race(entrants, rows[:3], in_turns(rows[3:], 3))
    own = results.pop("The library")
    yield Line("The library", own, f"{len(rows) - 3} answers")
    for name, timing in results.items():
        yield Line(name, timing, times(timing, own, "the library"))
    for name in sorted(optional.keys() - entrants.keys()):
        yield Line(name, compared="Not installed")
