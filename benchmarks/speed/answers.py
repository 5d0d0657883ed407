"""whole answers in the library, warm; the time is for one"""

import statistics
import time
from collections.abc import Iterator
from functools import partial

from corpora import Row

import entails
from speed import peers, ways
from speed.inputs import Inputs
from speed.measuring import Timing, Work, in_turns, race
from speed.table import Line, duration, times

_PEER = "ModernBERT in fp32"


def stream_delays(model: str) -> Work:
    """For each claim, the seconds from the word that completes it to its verdict."""
    judge, given = entails.load(model), [0.0]

    def words(answer: str) -> Iterator[str]:
        for word in answer.split(" "):
            given[0] = time.perf_counter()
            yield f"{word} "

    def delays(row: Row) -> Iterator[float]:
        chunks = words(row["hypothesis"])
        for _ in judge.check_stream(chunks, row["text"], question=row.get("question")):
            yield time.perf_counter() - given[0]
            given[0] = time.perf_counter()

    return lambda rows: [delay for row in rows for delay in delays(row)]


def lines(inputs: Inputs) -> Iterator[Line]:
    for model, count in (("base", 10), ("large", 6)):
        rows = inputs.answers(inputs.scaled(count))
        entrants = {
            f"ModernBERT {model}, torch fp32": partial(peers.modernbert, model, "float32"),
            f"ModernBERT {model}, torch bf16": partial(peers.modernbert, model, "bfloat16"),
            f"`{model}`, `judge_many`": partial(ways.many, model),
            f"`{model}`, one answer at a time": partial(ways.one_by_one, model),
        }
        results = race(entrants, inputs.chats(2), in_turns(rows, count // 2))
        peer = next(iter(results.values()))
        for name, timing in results.items():
            yield Line(
                name,
                timing,
                times(timing, peer, _PEER) if timing is not peer else f"{len(rows)} answers",
            )

        first, *chats = inputs.chats(1 + inputs.scaled(3, 1))
        [stream] = race({"": partial(stream_delays, model)}, [first], [chats]).values()
        median = Timing(statistics.median(stream.results), megabytes=stream.megabytes)
        longest = f"At most {duration(max(stream.results))}"
        yield Line(f"`{model}`, `check_stream`: a claim's median delay", median, longest)

    # Each language's way with numbers is loaded when it is first met, so the warm-up is long.
    drawn = inputs.foreign(32 + inputs.scaled(24))
    warm_up, rows = drawn[:32], drawn[32:]
    name = "Chat-style answers that are not English, one at a time"
    yield Line(name, race({name: partial(ways.one_by_one, "multilingual")}, warm_up, [rows])[name])
