import csv
import json
import resource
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest
from conftest import COMMAND, cli, made_up_rows, write_jsonl
from openpyxl import load_workbook

CLASSIC = ("--model", "classic")


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def long_run(tmp_path_factory):
    """An input long enough to interrupt, and what one clean run makes of it."""
    data = write_jsonl(tmp_path_factory.mktemp("long") / "pairs.jsonl", made_up_rows(7000))
    return data, cli("predict", data, *CLASSIC, "--threads", 1).stdout.encode()


@contextmanager
def under_way(data, out, *more):
    """A run that has judged some rows but not all."""
    command = [*COMMAND, "predict", data, "-o", out, *CLASSIC, *more]
    partial = out.with_name(f"{out.name}.partial")

    def heed_ctrl_c():  # A shell's background job starts with SIGINT ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        while process.poll() is None and not (
            partial.exists() and partial.stat().st_size > 100_000
        ):
            time.sleep(0.01)
        yield process


def test_bad_rows_come_out_in_their_place():
    good = {"id": "a", "text": "A cat sat.", "hypothesis": "A cat sat.", "label": 7, "note": "mine"}
    content = f"{json.dumps(good)}\n{{broken\n{json.dumps(good | {'id': 'c', 'text': ''})}\n{json.dumps(good)}\n"
    done = cli("predict", "-", *CLASSIC, stdin=content.encode(), code=2)
    rows = lines(done.stdout)
    assert [(row["id"], "error" in row) for row in rows] == [
        ("a", False),
        ("2", True),
        ("c", True),
        ("a", False),
    ]
    assert (rows[0]["label"], rows[0]["input_label"], rows[0]["note"]) == ("entailment", 7, "mine")
    assert "2 of 4 rows" in done.stderr


def test_tables_keep_columns_and_disarm_formulas(tmp_path):
    from pyarrow import parquet

    formula, long = "=1+1 is two.", "A long note. " * 3000
    rows = [
        {"text": formula, "hypothesis": "It is two.", "n": -5, "code": "007"},
        {"text": "A cat.", "hypothesis": "A cat.", "late": long},
    ]
    data = write_jsonl(tmp_path / "in.jsonl", rows)
    for suffix in ("csv", "xlsx", "parquet"):
        cli("predict", data, "-o", tmp_path / f"out.{suffix}", *CLASSIC)

    first = next(csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines()))
    assert (first["text"], first["evidence"], first["n"], first["code"]) == (
        f"'{formula}",
        f"'{formula}",
        "-5",
        "007",
    )
    header, *cells = load_workbook(tmp_path / "out.xlsx").active.rows
    first, second = ({h.value: cell for h, cell in zip(header, row, strict=True)} for row in cells)
    assert (first["text"].value, first["text"].data_type, first["n"].value) == (formula, "s", -5)
    assert second["late"].value + second["late (continued)"].value == long
    first, second = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert (first["text"], first["n"], second["late"], second["entailed"]) == (
        formula,
        -5,
        long,
        True,
    )


def test_the_run_file_is_ranked(labelled):
    verdicts = sorted(
        lines(cli("predict", labelled, *CLASSIC).stdout), key=lambda row: -row["score"]
    )
    expected = ["ranked: yes", *(f"{v['id']} {'YES' if v['entailed'] else 'NO'}" for v in verdicts)]
    assert cli("predict", labelled, *CLASSIC, "--format", "run").stdout.splitlines() == expected


def test_output_never_overwrites_the_input(labelled, tmp_path):
    before = labelled.read_bytes()
    (tmp_path / "link.jsonl").symlink_to(labelled)
    assert (
        "also an input"
        in cli("predict", labelled, "-o", tmp_path / "link.jsonl", *CLASSIC, code=2).stderr
    )
    assert labelled.read_bytes() == before


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_resumes_to_the_same_bytes(long_run, tmp_path, how):
    (data, clean), out = long_run, tmp_path / "out.jsonl"
    with under_way(data, out) as process:
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    assert not out.exists()
    assert "Resuming after" in cli("predict", data, "-o", out, *CLASSIC).stderr
    assert out.read_bytes() == clean
    assert list(tmp_path.iterdir()) == [out]


def test_a_full_disk_loses_nothing(long_run, tmp_path):
    (data, clean), out = long_run, tmp_path / "out.jsonl"

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))

    assert (
        "same command" in cli("predict", data, "-o", out, *CLASSIC, code=2, preexec_fn=limit).stderr
    )
    assert not out.exists()
    cli("predict", data, "-o", out, *CLASSIC)
    assert out.read_bytes() == clean


def test_a_run_is_not_shared_nor_resumed_across_a_change(long_run, tmp_path):
    data, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    data.write_bytes(long_run[0].read_bytes())
    with under_way(data, out) as process:
        process.send_signal(signal.SIGSTOP)
        try:
            assert "Another run" in cli("predict", data, "-o", out, *CLASSIC, code=2).stderr
        finally:
            process.kill()
    assert (
        "model has changed"
        in cli("predict", data, "-o", out, *CLASSIC, "--threshold", 0.7, code=2).stderr
    )
    other = json.dumps(made_up_rows(1, seed=5)[0]).encode()
    data.write_bytes(other)
    assert "input has changed" in cli("predict", data, "-o", out, *CLASSIC, code=2).stderr
    cli("predict", data, "-o", out, *CLASSIC, "--restart")
    assert len(lines(out.read_text())) == 1


def test_a_closed_pipe_ends_quietly(long_run):
    command = [*COMMAND, "predict", long_run[0], *CLASSIC]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_cluster_survives_the_death_of_a_worker(long_run, tmp_path):
    import os

    from distributed import Client, LocalCluster

    (data, clean), out = long_run, tmp_path / "out.jsonl"
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": str(tmp_path / "dask"),
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        with under_way(data, out, "--scheduler", cluster.scheduler_address) as process:
            os.kill(victim, signal.SIGKILL)
            assert process.poll() is None
            assert process.wait() == 0, process.stderr.read()
        assert out.read_bytes() == clean

        # A trained judge reaches the workers over the wire; they run in another folder.
        few = write_jsonl(tmp_path / "few.jsonl", made_up_rows(40))
        cli("train", few, "-o", "mine", "--members", "Lex,small", "-m", "small", cwd=tmp_path)
        local, remote = (
            cli("predict", few, "-m", "mine", *more, cwd=tmp_path).stdout
            for more in ([], ["--scheduler", cluster.scheduler_address])
        )
        assert remote == local
