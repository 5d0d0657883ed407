"""Time every way of using entails, each beside a peer or the encoder's own time.

Usage: make bench [DATA=folder] [PARTS="answers pairs"] [SCALE=1]
It prints one Markdown table. Run it on an otherwise idle Linux machine.
"""

import argparse
import os
import re
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

from speed import table
from speed.inputs import Inputs

PARTS = "answers pairs commands interfaces server sources rows cluster classic".split()


def _machine() -> str:
    described = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", described)
    vnni = "with" if "vnni" in described else "without"
    return f"{len(os.sched_getaffinity(0))} cores of {name[1] if name else 'a CPU'}, {vnni} VNNI"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of: {', '.join(PARTS)}. All by default.")
    parser.add_argument("--data", type=Path, help="The folder that docs/results.md describes.")
    parser.add_argument("--scale", type=float, default=1, help="So many times the usual input.")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"There is no part {', '.join(unknown)}. Choose from: {', '.join(PARTS)}.")
    for name in list(os.environ):  # Every process starts as a user's would.
        if name.endswith("_NUM_THREADS") or name in ("PYTHONDONTWRITEBYTECODE", "ENTAILS_INDEX_MB"):
            del os.environ[name]
    os.environ |= {"RAGAS_DO_NOT_TRACK": "true", "DEEPEVAL_TELEMETRY_OPT_OUT": "1"}

    texts = "public sets" if given.data else "the model-written texts of `scripts/scenes`"
    print(f"On {_machine()}; with {texts}.\n\n{table.HEADER}", flush=True)
    failed = False
    for name in given.parts or PARTS:
        started, part = time.perf_counter(), import_module(f"speed.{name}")
        print(table.Line(f"**`{name}`**: {str(part.__doc__).splitlines()[0]}"), flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                for line in part.lines(Inputs(given.data, given.scale, Path(scratch))):
                    print(line, flush=True)
            except Exception:  # The other parts are still worth having.
                traceback.print_exc()
                failed = True
        print(f"{name} took {time.perf_counter() - started:.0f} s.", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
