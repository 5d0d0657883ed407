"""`predict -m base --scheduler` on short pairs, whole process"""

from collections.abc import Iterator

import corpora
from distributed import LocalCluster

from speed.inputs import Inputs
from speed.measuring import Timing, command
from speed.table import Line, times


def lines(inputs: Inputs) -> Iterator[Line]:
    """The workers have judged before, as those of a cluster that stays up have."""
    count = inputs.scaled(1600)
    rows = inputs.pairs(count + 100, *corpora.RTE_TEST)
    warm_up, pairs = inputs.write("first.jsonl", rows[:100]), inputs.write("in.jsonl", rows[100:])
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    timings = []
    for workers in (1, 2):
        with LocalCluster(n_workers=workers, silence_logs=50, **options) as local:
            for file in (warm_up, pairs):
                done = command(
                    "predict", file, "--scheduler", local.scheduler_address, "-m", "base"
                )
        timings.append(Timing(done.seconds))
    one, two = timings
    yield Line(
        f"One one-thread Dask worker, {count:,} pairs",
        one,
        f"{count / one.seconds:.0f} pairs a second",
    )
    yield Line("Two", two, times(two, one, "one"))
