import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import made_up_rows, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import entails
from entails.runs.faults import apart

# The real command, with a fault put into the scoring of any claim that holds a word.
FAULTY = """
import sys
from entails.cli.main import main
from entails.pipeline.judge import Judge

word, score = sys.argv.pop(1), Judge.score

def faulty(self, runs):
    if any(word in claim.case.hypothesis for run in runs for claim in run.claims):
        raise BaseException("a panic")
    return score(self, runs)

Judge.score = faulty
main()
"""


def faulty(word, *arguments):
    command = [sys.executable, "-c", FAULTY, word, *arguments, "-m", "classic"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    return done


@given(st.lists(st.sampled_from([1, 2, 0, None])))
def test_each_item_gets_its_own_outcome(items):
    outcomes = apart(lambda some: [2 // item for item in some], items)
    assert [None if isinstance(o, entails.InputError) else o for o in outcomes] == [
        2 // item if item else None for item in items
    ]


def test_no_row_ends_a_run(tmp_path, classic):
    rows = made_up_rows(20)
    expected = [verdict.score for verdict in classic.judge_many(rows)]
    rows[3]["hypothesis"] = "The poison is here."
    rows[9]["premise"] = "A second text, which only this row has."
    expected[3] = expected[9] = None
    data = write_jsonl(tmp_path / "in.jsonl", rows)

    results = [json.loads(line) for line in faulty("poison", "predict", data).stdout.splitlines()]
    assert [result.get("score") for result in results] == expected
    assert "line 4" in results[3]["error"] and "a panic" in results[3]["error"]
    assert json.loads(faulty("poison", "evaluate", data, "--json").stdout)["errors"] == 2


def test_a_judge_that_fails_on_everything_records_no_rows(labelled, tmp_path):
    assert "a panic" in faulty("", "predict", labelled, "-o", tmp_path / "out.jsonl").stderr
    assert list(tmp_path.iterdir()) == [labelled]


@pytest.mark.parametrize("change", ["code", "citations"])
def test_a_run_is_not_resumed_by_other_code_or_options(labelled, tmp_path, change):
    copy = shutil.copytree(Path(entails.__file__).parent, tmp_path / "entails")
    with labelled.open("a") as file:
        file.write(json.dumps({"text": "A cat.", "hypothesis": "A last row."}))
    command = ["predict", labelled, "-o", "out.jsonl", "-m", "classic"]
    interrupted = FAULTY.replace('BaseException("a panic")', "KeyboardInterrupt")
    subprocess.run([sys.executable, "-c", interrupted, "last", *command], cwd=tmp_path)
    if change == "code":
        with (copy / "pipeline" / "judge.py").open("a") as file:
            file.write("MORE = 1\n")
    else:
        command.append("--no-citations")
    done = subprocess.run(
        [sys.executable, "-m", "entails", *command], cwd=tmp_path, capture_output=True, text=True
    )
    what = "version of entails" if change == "code" else "choice of options"
    assert f"{what} has changed" in done.stderr
