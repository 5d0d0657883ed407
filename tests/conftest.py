import json
import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from hypothesis import settings

import entails

os.environ |= {
    "RAGAS_DO_NOT_TRACK": "true",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
os.environ.pop("ENTAILS_API_KEY", None)
os.environ["ENTAILS_MODEL"] = "small"  # For the commands that name none.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

COMMAND = [sys.executable, "-m", "entails"]


def cli(*arguments, code=0, stdin=None, **options):
    """Run the real command, and check its exit status."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], input=stdin, capture_output=True, **options
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def made_up_rows(count, seed=0):
    """Labelled pairs that word overlap can mostly tell apart."""
    chance = random.Random(seed)
    who = ["farmer", "doctor", "pilot", "teacher", "sailor", "painter", "clerk", "miner"]
    did = ["sold", "washed", "found", "painted", "lifted", "dropped", "hid", "measured"]
    what = ["boat", "ladder", "table", "basket", "engine", "lamp", "carpet", "barrel"]
    rows = []
    for number in range(count):
        fact, other = (
            "The {} {} the {}".format(*map(chance.choice, (who, did, what))) for _ in range(2)
        )
        entailed = number % 2 == 0
        rows.append(
            {
                "id": f"r{number}",
                "text": f"{fact} in shed {number + 2}.",
                "hypothesis": f"{fact if entailed else other}.",
                "label": "entailment" if entailed else "not_entailment",
                "group": ("IE", "QA")[number % 4 // 2],
            }
        )
    return rows


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def rte_xml(rows, attribute="entailment", words=("YES", "NO")):
    pairs = "".join(
        f'<pair id="{r["id"]}" {attribute}="{words[r["label"] != "entailment"]}" '
        f'task="{r["group"]}">\n'
        f"<t>{r['text']}</t>\n<h>{r['hypothesis']}</h>\n</pair>\n"
        for r in rows
    )
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE entailment-corpus SYSTEM "rte.dtd">\n'
    return f"{head}<entailment-corpus>\n{pairs}</entailment-corpus>\n"


@contextmanager
def serving(*arguments):
    """A real server on a free loopback port: its address and its process."""
    command = [*COMMAND, "serve", "--port", "0", *arguments]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(
                m for line in process.stderr if (m := re.search(r"http://\S+:\d+", line))
            )
            yield address[0], process
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def classic():
    return entails.load("classic")


@pytest.fixture(scope="session")
def small():
    return entails.load("small")


@pytest.fixture(scope="session")
def base():
    return entails.load("base")


@pytest.fixture(scope="session")
def large():
    return entails.load("large")


@pytest.fixture
def labelled(tmp_path):
    return write_jsonl(tmp_path / "pairs.jsonl", made_up_rows(60))


@pytest.fixture
def page():
    """A page in headless Chromium. A script error, a dialog or a request elsewhere fails the test."""
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    faults = []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        tab = playwright.chromium.launch(executable_path=program, args=flags).new_page()
        tab.on("pageerror", faults.append)
        tab.on("dialog", faults.append)
        local = ("file:", "data:", "http://127.0.0.1:")
        tab.on(
            "request", lambda request: request.url.startswith(local) or faults.append(request.url)
        )
        yield tab
    assert not faults
