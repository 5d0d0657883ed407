"""files of many rows, whole process"""

import json
from collections.abc import Iterator
from itertools import cycle, islice

from speed.inputs import Inputs
from speed.measuring import Timing, command
from speed.table import Line


def _line(work: str, count: int, timing: Timing) -> Line:
    return Line(f"{work}, {count:,} rows", timing, f"{count / timing.seconds:,.0f} rows a second")


def lines(inputs: Inputs) -> Iterator[Line]:
    count, output = inputs.scaled(10_000), inputs.scratch / "verdicts.jsonl"
    for model, size in (("base", count), ("classic", count), ("classic", 3 * count)):
        rows = inputs.write("rows.jsonl", inputs.pairs(size, "sick_train"))
        timing = command("predict", rows, "-o", output, "-m", model)
        yield _line(f"`predict -m {model}` on brief pairs", size, timing)

    command("predict", inputs.write("log.jsonl", inputs.chats(20)), "-o", output, "-m", "classic")
    verdicts = [*map(json.loads, output.read_bytes().splitlines())]
    for size in (count, 3 * count):
        numbered = enumerate(islice(cycle(verdicts), size))
        log = inputs.write("log.jsonl", (row | {"id": f"r{n}"} for n, row in numbered))
        yield _line("`audit` of finished verdicts", size, command("audit", log, "--json"))
