"""plain pairs in the library, warm; the time is for one"""

import statistics
from collections.abc import Iterator
from functools import partial

from corpora import Row

from speed import peers, ways
from speed.inputs import Inputs
from speed.measuring import in_turns, race
from speed.table import Line, times

_PEER = "`CrossEncoder` in fp32"


def _batches(rows: list[Row], count: int) -> list[list[Row]]:
    """Some of the batches that the peer would make of all the rows, from short to long. Given a
    small sample, it would spend more of its time on padding than it does on a file."""
    every = in_turns(sorted(rows, key=lambda row: len(row["text"] + row["hypothesis"])), 32)
    count = min(count, len(every))
    return [every[(2 * n + 1) * len(every) // (2 * count)] for n in range(count)]


def _short(inputs: Inputs, model: str, count: int) -> Iterator[Line]:
    turns = _batches(inputs.pairs(800), inputs.scaled(count, 1))
    warm_up = [row | {"text": row["text"][:60]} for row in inputs.pairs(4, "rte1_dev")]
    entrants = {
        "peer": partial(peers.cross_encoder, model, "float32"),
        "int8": partial(ways.many, model),
        "tuned": partial(peers.cross_encoder, model, "bfloat16", batch_size=16),
        "alone": partial(ways.one_by_one, model),
    } | ({"fp32": partial(ways.many, model, precision="fp32")} if model == "base" else {})
    found = race(entrants, warm_up, turns)
    peer, ours, alone = found["peer"], found["int8"], found["alone"]
    yield Line(
        f"`CrossEncoder` on `{model}`'s checkpoint, fp32",
        peer,
        f"{sum(map(len, turns))} short pairs",
    )
    yield Line(
        "The same in bf16, in batches of 16", found["tuned"], times(found["tuned"], peer, _PEER)
    )
    yield Line(f"`{model}`, `judge_many`", ours, times(ours, peer, _PEER))
    moved = max(abs(a[1] - b[1]) for a, b in zip(ours.results, alone.results, strict=True))
    yield Line(
        f"`{model}`, one pair at a time", alone, f"No score differs by more than {moved:.6f}"
    )
    if exact := found.get("fp32"):
        same = statistics.mean(
            a[0] == b[0] for a, b in zip(ours.results, exact.results, strict=True)
        )
        compared = f"{times(exact, peer, _PEER)}; int8 has its label on {same:.1%}"
        yield Line(f"`{model}`, `judge_many` in fp32", exact, compared)


def lines(inputs: Inputs) -> Iterator[Line]:
    yield from _short(inputs, "base", 4)
    yield from _short(inputs, "large", 3)
    entrants = {"peer": peers.every_window, "ours": partial(ways.many, "base")}
    rows = inputs.long_claims(inputs.scaled(3, 1))
    peer, ours = race(entrants, inputs.pairs(4), [rows]).values()
    yield Line("`CrossEncoder` over every window of a web page", peer, f"{len(rows)} claims")
    yield Line("`base` on the same", ours, times(ours, peer, _PEER))
