"""plain pairs in the library, warm; the time is for one"""

import statistics
from collections.abc import Iterator
from functools import partial

from speed import peers, ways
from speed.inputs import Inputs
from speed.measuring import in_turns, race
from speed.table import Line, times

_PEER = "`CrossEncoder` in fp32"


def _short(inputs: Inputs, model: str, count: int) -> Iterator[Line]:
    rows = inputs.pairs(4 + inputs.scaled(count, 8))
    entrants = {
        "peer": partial(peers.cross_encoder, model, "float32"),
        "int8": partial(ways.many, model),
        "tuned": partial(peers.cross_encoder, model, "bfloat16", batch_size=16),
        "alone": partial(ways.one_by_one, model),
    } | ({"fp32": partial(ways.many, model, precision="fp32")} if model == "base" else {})
    found = race(entrants, rows[:4], in_turns(rows[4:], 128))
    peer, ours, alone = found["peer"], found["int8"], found["alone"]
    yield Line(
        f"`CrossEncoder` on `{model}`'s checkpoint, fp32", peer, f"{len(rows) - 4} short pairs"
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
    yield from _short(inputs, "base", 256)
    yield from _short(inputs, "large", 128)
    entrants = {"peer": peers.every_window, "ours": partial(ways.many, "base")}
    rows = inputs.long_claims(inputs.scaled(4))
    peer, ours = race(entrants, inputs.pairs(4), [rows]).values()
    yield Line("`CrossEncoder` over every window of a web page", peer, f"{len(rows)} claims")
    yield Line("`base` on the same", ours, times(ours, peer, _PEER))
