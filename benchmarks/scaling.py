"""How time and memory grow with a source's size, a file's rows, and a cluster's workers.

Usage: PYTHONPATH=scripts python benchmarks/scaling.py DATA sources|rows|cluster
"""

import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

import corpora
from measuring import command


def sources(data: Path, scratch: Path) -> None:
    """Ten claims on the first 10 kB, with more and more real text after it."""
    news = corpora.whole(data, "qags_cnndm")
    pages = [
        row["text"]
        for name in ("qags_cnndm", "wice_dev", "wice_test")
        for row in corpora.whole(data, name)
    ]
    text = "\n\n".join(islice(cycle(dict.fromkeys(pages)), 3000))
    (scratch / "answer.txt").write_text("\n".join(row["hypothesis"] for row in news[:10]))
    for size in (10_000, 1_000_000, 10_000_000):
        (scratch / "source.txt").write_text(text[:size])
        seconds, memory = command(
            "check", scratch / "answer.txt", "-s", scratch / "source.txt", "-m", "base"
        )
        print(f"{len(text[:size]):,} characters: {seconds:.1f} s, {memory:.0f} MB", flush=True)


def rows(data: Path, scratch: Path) -> None:
    """classic on SICK's pairs, each text made distinct by a tag."""
    pairs = corpora.whole(data, "sick_train")
    for size in (100_000, 1_000_000):
        with (scratch / "in.jsonl").open("w") as file:
            for number, row in enumerate(islice(cycle(pairs), size)):
                print(
                    json.dumps(row | {"id": number, "text": f"{row['text']} (x{number})"}),
                    file=file,
                )
        seconds, memory = command(
            "predict", scratch / "in.jsonl", "-o", scratch / "out.jsonl", "-m", "classic"
        )
        print(
            f"{size:,} rows: {seconds:.0f} s, {size / seconds:.0f} rows/s, {memory:.0f} MB",
            flush=True,
        )


def cluster(data: Path, scratch: Path) -> None:
    """base on the three RTE test files, from the command's start to its end, on new workers."""
    from distributed import LocalCluster

    pairs = [row for name in corpora.RTE_TEST for row in corpora.whole(data, name)]
    (scratch / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in pairs))
    times = []
    for workers in (1, 2):
        options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
        with LocalCluster(n_workers=workers, **options) as local:
            address = local.scheduler_address
            times.append(
                command("predict", scratch / "in.jsonl", "--scheduler", address, "-m", "base")[0]
            )
        print(
            f"{workers} one-thread workers: {len(pairs) / times[-1]:.1f} pairs/s, a ratio of "
            f"{times[0] / times[-1]:.2f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        {"sources": sources, "rows": rows, "cluster": cluster}[sys.argv[2]](
            Path(sys.argv[1]), Path(folder)
        )
