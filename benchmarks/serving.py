"""The server on loopback, against predict and the library call, all with base.

Usage: python benchmarks/serving.py DATA
"""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from measuring import COMMAND, command, timed

import entails


def ask(port: int, path: str, body: object = None) -> tuple[int, float]:
    """The reply's status, and the milliseconds that it took."""
    started, connection = time.perf_counter(), HTTPConnection("127.0.0.1", port, timeout=300)
    content = json.dumps(body).encode() if body else None
    connection.request(
        "POST" if body else "GET", path, content, {"Content-Type": "application/json"}
    )
    reply = connection.getresponse()
    reply.read()
    connection.close()
    return reply.status, 1000 * (time.perf_counter() - started)


def spread(replies: list[tuple[int, float]]) -> str:
    return "p50 {:.0f} ms, p99 {:.0f} ms".format(
        *np.percentile([ms for _, ms in replies], [50, 99])
    )


def measure(port: int, pid: int, file: Path) -> None:
    bodies = [{"text": p.text, "hypothesis": p.hypothesis} for p in entails.read_pairs(file)]

    def judge(body: object) -> tuple[int, float]:
        return ask(port, "/v1/judge", body)

    def memory() -> int:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) // 256

    library = entails.load("base")
    library.judge("A cat sat.", "A cat sat.")
    extra = [judge(b)[1] - 1000 * timed(lambda b=b: library.judge(**b))[1] for b in bodies[:60]]
    print(f"A lone request: {np.median(extra):.1f} ms more than the library call")

    predict = command("predict", file, "-m", "base")[0]
    with ThreadPoolExecutor(32) as clients:
        replies, seconds = timed(lambda: list(clients.map(judge, bodies)))
    rate = len(bodies) / seconds
    print(
        f"32 clients: {rate:.1f} pairs/s, {predict / seconds:.0%} of predict's; {spread(replies)}"
    )

    source = "\n\n".join(body["text"] for body in bodies) * 30
    answer = " ".join(body["hypothesis"] for body in bodies[:40])
    with ThreadPoolExecutor(1) as other:
        large = other.submit(ask, port, "/v1/check", {"answer": answer, "sources": source})
        small, health = [], []
        while not large.done():
            small.append(judge(bodies[len(small) % len(bodies)]))
            health.append(ask(port, "/health"))
    print(
        f"Beside 40 claims on {len(source) / 1e6:.0f} MB: pairs {spread(small)}; /health "
        f"{spread(health)}"
    )

    with ThreadPoolExecutor(400) as clients:
        sent, sizes = [], [memory()]
        for number in range(int(10 * rate * 20)):
            sent.append(clients.submit(judge, bodies[number % len(bodies)]))
            time.sleep(1 / (10 * rate))
            sizes += [memory()] if number % 1000 == 999 else []
    print(
        f"Ten times that rate for 20 s: {dict(Counter(s.result()[0] for s in sent))}; MB over "
        f"time {sizes}"
    )
    print(f"Afterwards: {spread([judge(body) for body in bodies[:20]])}")


if __name__ == "__main__":
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", "-m", "base"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(
                m for line in server.stderr if (m := re.search(r"127\.0\.0\.1:(\d+)", line))
            )
            measure(int(address[1]), server.pid, Path(sys.argv[1]) / "rte" / "rte2_test.xml")
        finally:
            server.terminate()
