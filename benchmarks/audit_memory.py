"""The peak memory of an audit as a log of finished verdicts grows.

Usage: python benchmarks/audit_memory.py [--baseline] [ROWS...]
"""

import json
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import command

EXAMPLE = Path(__file__).parents[1] / "examples" / "log.jsonl"


def main(arguments: list[str]) -> None:
    sizes = [int(word) for word in arguments if word != "--baseline"] or [20_000, 1_000_000]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "verdicts.jsonl")
        command("predict", EXAMPLE, "--model", "classic", "--output", log)
        rows = [json.loads(line) for line in log.read_bytes().splitlines()]
        more = ["--baseline", log] if "--baseline" in arguments else []
        for size in sizes:
            with log.open("w") as file:
                for number, row in enumerate(islice(cycle(rows), size)):
                    print(json.dumps(row | {"id": f"r{number}"}), file=file)
            seconds, memory = command("audit", log, "--json", "--by", "topic", *more)
            megabytes = log.stat().st_size / 1e6
            print(f"{size:,} rows ({megabytes:,.0f} MB): {seconds:.1f} s, {memory:.0f} MB at peak")


if __name__ == "__main__":
    main(sys.argv[1:])
