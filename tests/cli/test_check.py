import json
from pathlib import Path

from conftest import cli

EXAMPLES = Path(__file__).parents[2] / "examples"
FACT = "The depot opened in 1987."


def test_the_demo_finds_the_wrong_number_and_the_invented_fact():
    done = cli(
        "check", EXAMPLES / "answer.md", "--source", EXAMPLES / "source.md", "--json", code=1
    )
    claims = json.loads(done.stdout)["claims"]
    assert [c["label"] == "entailment" for c in claims] == [True, True, False, True, False]
    assert claims[2]["label"] == "contradiction"
    assert [(e["text"], e["line"]) for e in claims[2]["evidence"]] == [
        ("The new reading room seats 120 people.", 6)
    ]


def test_judge_takes_a_bullet_as_text():
    verdict = json.loads(cli("judge", "-", f"- {FACT}", "--json", stdin=FACT.encode()).stdout)
    assert (verdict["entailed"], verdict["claims"][0]["start"]) == (True, 2)


def test_a_supported_answer_exits_0_and_prints_no_escapes(tmp_path):
    (tmp_path / "source.txt").write_text(f"{FACT[:-1]} \x1b[31m[bold].")
    done = cli("check", "-", "-s", tmp_path / "source.txt", stdin=FACT.encode())
    assert "source.txt, line 1" in done.stdout
    assert "\\x1b[31m[bold]" in done.stdout


def test_an_answer_in_the_source_folder_does_not_support_itself(tmp_path):
    (tmp_path / "source.txt").write_text(FACT)
    (tmp_path / "answer.txt").write_text("The depot has a rail link.")
    cli("check", tmp_path / "answer.txt", "-s", tmp_path, code=1)
