import json
import os
import resource
import subprocess

import pytest
from conftest import COMMAND, cli

CLASSIC = ("--model", "classic")
TRUE, FALSE = "The depot opened in 1987.", "Visitors may borrow a bicycle."


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "depot.txt").write_text(f"{TRUE} It has two gates.")
    (tmp_path / "false.txt").write_text(FALSE)
    (tmp_path / "true.txt").write_text(TRUE)
    return folder


def test_what_a_check_wrote_is_no_source_of_the_next(docs):
    check = ("check", docs.parent / "false.txt", "-s", docs, *CLASSIC)
    for _ in range(2):
        with (docs / "verdict.json").open("wb") as out:
            command = [*COMMAND, *check, "--json", "--html", docs / "report.html"]
            assert subprocess.run(command, stdout=out).returncode == 1
    (docs / "printed.txt").write_text(cli(*check, code=1).stdout, "utf-8")
    done = cli(*check, "--json", code=1)
    assert json.loads(done.stdout) == json.loads((docs / "verdict.json").read_text())
    for name in ("report.html", "verdict.json", "printed.txt"):
        assert f"{name} is left out" in done.stderr


def test_a_page_does_not_replace_a_source(docs):
    page = docs / "index.html"
    page.write_text(markup := "<!doctype html><title>Depot</title><p>It is paved.")
    done = cli("check", docs.parent / "true.txt", "-s", docs, "--html", page, *CLASSIC, code=2)
    assert "also an input" in done.stderr
    assert page.read_text() == markup


def test_an_answer_in_the_folder_is_no_source_however_it_arrives(docs):
    os.link(docs.parent / "false.txt", answer := docs / "answer.md")
    cli("check", docs.parent / "false.txt", "-s", docs, *CLASSIC, code=1)
    command = ("check", "-", "-s", docs, *CLASSIC)
    with answer.open("rb") as file:
        assert subprocess.run([*COMMAND, *command], stdin=file).returncode == 1
    piped = f"{FALSE}\r\n".encode()
    assert "answer.md is left out" in cli(*command, stdin=piped, code=1).stderr
    cli(*command, "-s", answer, stdin=piped)
    (docs / "depot.txt").unlink()
    assert "no source but the answer" in cli(*command, stdin=piped, code=2).stderr


@pytest.mark.parametrize(
    ("answer", "more", "unbuffered", "code"),
    [
        ("false.txt", ["--json"], "", 1),
        ("false.txt", [], "", 1),
        ("true.txt", ["--json"], "1", 0),
        ("true.txt", [], "", 0),
        ("absent.txt", [], "", 2),
    ],
)
def test_the_status_is_the_same_if_nobody_reads(docs, answer, more, unbuffered, code):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, "check", docs.parent / answer, "-s", docs, *CLASSIC, *more]
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(command, stdout=writing, stderr=writing, env=environment)
    os.close(writing)
    assert done.returncode == code


def test_a_page_that_fails_leaves_the_last_one(docs):
    (page := docs.parent / "report.html").write_text("The last good report.")
    before = set(docs.parent.iterdir())

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    command = ("check", docs.parent / "true.txt", "-s", docs, "--html", page, *CLASSIC)
    assert "is as it was" in cli(*command, code=2, preexec_fn=limit).stderr
    assert (page.read_text(), set(docs.parent.iterdir())) == ("The last good report.", before)


def test_output_that_cannot_be_written_is_an_error(docs):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    command = [*COMMAND, "check", docs.parent / "true.txt", "-s", docs, "--json", *CLASSIC]
    with (docs.parent / "out.json").open("wb") as out:
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, preexec_fn=limit)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
