import json
import re
from pathlib import Path

import pytest
from conftest import cli

import entails

EXAMPLES = Path(__file__).parents[1] / "examples"
FACT = "The depot opened in 1987."


def pdf(path, *pages):
    from fpdf import FPDF

    document = FPDF()
    document.set_font("helvetica")
    for text in pages:
        document.add_page()
        if text:
            document.multi_cell(0, text=text)
        else:
            document.rect(10, 10, 50, 50, "F")
    document.output(path)
    return path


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


def test_evidence_names_its_file_and_line_or_page(classic, tmp_path):
    from docx import Document

    (tmp_path / "a.txt").write_bytes(f"Zoë wrote this.\r\n\r\n{FACT}\r\n".encode("cp1252"))
    (tmp_path / "b.html").write_text(
        "<html><script>let depot = 'opened';\n</script>\n<p>Hello &amp; "
        f"welcome.</p>\n<p>{FACT.replace('1987', '<b>1987</b>')}</p>"
    )
    (tmp_path / "c.json").write_text(json.dumps({"name": "The depot", "opened": 1987}, indent=1))
    (tmp_path / "d.csv").write_text("site;opened\nmill;1950\ndepot;1987\n")
    pdf(tmp_path / "e.pdf", "A first page.", FACT)
    word = Document()
    word.add_heading("Notes")
    word.add_paragraph(FACT)
    word.save(tmp_path / "f.docx")
    places = []
    for document in entails.read_sources(tmp_path):
        evidence = classic.check(f"{FACT} {FACT}", document).claims[0].evidence
        places += [Path(e.place).name for e in evidence if "1987" in e.text]
    assert places == [
        "a.txt, line 3",
        "b.html, line 4",
        "c.json, line 3",
        "d.csv, line 3",
        "e.pdf, page 2",
        "f.docx, line 2",
    ]


def test_html_keeps_its_lists_and_tables(tmp_path):
    markup = "<h2>Plans</h2><ul><li>One<li>Two</ul><table><tr><th>Plan<th>Price<tr><td><p>Pro</p><td>$15</table><p>End"
    (tmp_path / "a.html").write_text(markup)
    text = entails.read_sources(tmp_path)[0].text
    assert (
        re.sub("\n+", "\n", text)
        == "## Plans\n- One\n- Two\n| Plan | Price\n|---|---|\n| Pro | $15\nEnd"
    )


def test_scans_empty_sources_and_skipped_files_are_named(tmp_path):
    with pytest.raises(entails.InputError, match=r"scan\.pdf has no text"):
        entails.read_sources(pdf(tmp_path / "scan.pdf", ""))
    with pytest.warns(UserWarning, match="no text on page 2"):
        entails.read_sources(pdf(tmp_path / "scan.pdf", FACT, ""))
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\x00")
    with (
        pytest.warns(UserWarning, match="photo.jpg"),
        pytest.raises(entails.InputError, match=r"empty\.txt is empty"),
    ):
        entails.read_sources(tmp_path)


def test_an_answer_in_the_source_folder_does_not_support_itself(tmp_path):
    (tmp_path / "source.txt").write_text(FACT)
    (tmp_path / "answer.txt").write_text("The depot has a rail link.")
    cli("check", tmp_path / "answer.txt", "-s", tmp_path, code=1)
