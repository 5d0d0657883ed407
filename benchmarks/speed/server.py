"""`serve -m base` on loopback, with short pairs; the time is for one"""

import json
import os
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection

from corpora import Row

from speed import meter, ways
from speed.inputs import Inputs
from speed.measuring import COMMAND, Timing, Work, in_turns, new_meter, race
from speed.table import Line, duration, times

Reply = tuple[int, float]
"""Its status, and the seconds that it took."""


@contextmanager
def serving(**environment: str) -> Iterator[int]:
    """The port of a new server."""
    line = [*COMMAND, "serve", "--port", "0", "-m", "base"]
    options = {"stderr": subprocess.PIPE, "text": True, "env": os.environ | environment}
    with subprocess.Popen(line, **options) as process:
        try:
            yield next(int(m[1]) for x in process.stderr if (m := re.search(r"0\.0\.1:(\d+)", x)))
        finally:
            process.terminate()


def ask(port: int, path: str, body: object = None) -> Reply:
    started, connection = time.perf_counter(), HTTPConnection("127.0.0.1", port, timeout=300)
    content = json.dumps(body).encode() if body else None
    connection.request(
        "POST" if body else "GET", path, content, {"Content-Type": "application/json"}
    )
    reply = connection.getresponse()
    reply.read()
    connection.close()
    return reply.status, time.perf_counter() - started


def _judge(port: int, row: Row) -> Reply:
    return ask(port, "/v1/judge", {"text": row["text"], "hypothesis": row["hypothesis"]})


@contextmanager
def clients(count: int) -> Iterator[Work]:
    with serving() as port, ThreadPoolExecutor(count) as pool:
        yield lambda rows: list(pool.map(partial(_judge, port), rows))


def _waits(replies: list[Reply]) -> str:
    seconds = sorted(taken for _, taken in replies)
    tail = seconds[len(seconds) * 99 // 100]
    return f"p50 {duration(statistics.median(seconds))}, p99 {duration(tail)}"


def _under_strain(inputs: Inputs, rows: list[Row], pace: float) -> Iterator[Line]:
    with new_meter() as path, serving(**{meter.VARIABLE: str(path)}) as port:
        source = "\n\n".join(row["text"] for row in inputs.pairs(inputs.scaled(20_000)))
        body = {"answer": " ".join(row["hypothesis"] for row in rows[:40]), "sources": source}
        with ThreadPoolExecutor(1) as other:
            large, small, health = other.submit(ask, port, "/v1/check", body), [], []
            while not (small and large.done()):
                small.append(_judge(port, rows[len(small) % len(rows)]))
                health.append(ask(port, "/health"))
        timing = Timing(statistics.median(s for _, s in small), megabytes=meter.read(path)[1])
        work = f"One client, beside a check of 40 claims on {len(source) / 1e6:.1f} MB"
        yield Line(work, timing, f"{_waits(small)}; `/health` {_waits(health)}")

        with ThreadPoolExecutor(400) as pool:
            sent, seconds = [], inputs.scaled(6)
            for number in range(int(10 * seconds / pace)):
                sent.append(pool.submit(_judge, port, rows[number % len(rows)]))
                time.sleep(pace / 10)
        statuses = Counter(each.result()[0] for each in sent)
        after = statistics.median(_judge(port, row)[1] for row in inputs.pairs(20, "rte1_test"))
        work = f"One client, after {seconds} s of ten times its capacity"
        counts = f"{statuses[200]:,} were served and {statuses[429]:,} shed, of {len(sent):,}"
        yield Line(work, Timing(after, megabytes=meter.read(path)[1]), counts)


def lines(inputs: Inputs) -> Iterator[Line]:
    rows = inputs.pairs(8 + inputs.scaled(300, 40))
    warm_up, rows = rows[:8], rows[8:]
    entrants = {"library": partial(ways.one_by_one, "base"), "server": partial(clients, 1)}
    own, lone = race(entrants, warm_up, in_turns(rows[:60], 10)).values()
    yield Line("One client", lone, f"{duration(lone.seconds - own.seconds)} more than the library")
    entrants = {"library": partial(ways.many, "base"), "server": partial(clients, 32)}
    own, busy = race(entrants, warm_up, in_turns(rows, 150)).values()
    yield Line("32 clients", busy, f"{times(busy, own, '`judge_many`')}; {_waits(busy.results)}")
    yield from _under_strain(inputs, rows, busy.seconds)
