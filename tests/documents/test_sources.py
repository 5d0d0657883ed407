import json
import time
from pathlib import Path

import docx
import pytest
from saved import pdf, said_by

import entails

FACT = "The depot opened in 1987."


def test_evidence_names_its_file_and_line_or_page(tmp_path):
    (tmp_path / "a.txt").write_bytes(f"Zoë wrote this.\r\n\r\n{FACT}\r\n".encode("cp1252"))
    (tmp_path / "b.html").write_text(
        "<html><script>let depot = 'opened';\n</script>\n<p>Hello &amp; "
        f"welcome.\n{FACT.replace('1987', '<b>1987</b>')}</p>"
    )
    (tmp_path / "c.json").write_text(json.dumps({"name": "The depot", "opened": 1987}, indent=1))
    (tmp_path / "d.csv").write_text("site;opened\nmill;1950\ndepot;1987\n")
    (tmp_path / "e.pdf").write_bytes(pdf("A first page.", FACT))
    word = docx.Document()
    word.add_heading("Notes")
    word.add_paragraph(FACT)
    word.save(tmp_path / "f.docx")
    (tmp_path / "g.srt").write_text(f"1\n00:00:01,000 --> 00:00:02,000\nHello.\n{FACT}\n")
    (tmp_path / "h.eml").write_text(f"Subject: News\n\n{FACT}")
    sources = entails.Sources(entails.read_sources(tmp_path))
    evidence = map(sources.evidence, range(len(sources.passages)))
    assert [Path(e.place).name for e in evidence if "1987" in e.text] == [
        "a.txt, line 3",
        "b.html, line 4",
        "c.json, line 3",
        "d.csv, line 3",
        "e.pdf, page 2",
        "f.docx, line 2",
        "g.srt, line 4",
        "h.eml",
    ]


def test_a_file_in_a_folder_has_no_place_that_a_citation_could_mean(tmp_path):
    (tmp_path / "a.txt").write_text(FACT)
    assert [d.listed for d in entails.read_sources(tmp_path, tmp_path / "a.txt")] == [False, True]


def test_empty_sources_and_skipped_files_are_named(tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8\x00")
    with (
        pytest.warns(UserWarning, match="photo.jpg"),
        pytest.raises(entails.InputError, match=r"empty\.txt is empty"),
    ):
        entails.read_sources(tmp_path)


SHAPES = {
    "long key.json": lambda n: json.dumps({"key " * n: list(range(n))}),
    "long name.json": lambda n: json.dumps({"columns": ["a", "b " * n], "rows": [["c", 1]] * n}),
    "long heading.md": lambda n: f"# {'word ' * n}\n" + "- item\n" * n,
    "unclosed tags.html": lambda n: "<div><b>x</i>" * n,
    "unclosed tables.html": lambda n: "<table><tr><td>x<td>" * n,
    "unfinished tags.html": lambda n: "x" + "<a <!-- <style " * n,
    "unfinished tags.md": lambda n: "x " + "<del><a <!-- ~~[*" * n,
    "long span.html": lambda n: f"<table><tr><td rowspan={n}>{'word ' * n}" + "<tr><td>1" * n,
    "wide row.csv": lambda n: "".join(f"c{i}," for i in range(n)) + f"\n{'word ' * n}" + ",1" * (n - 1),
    "wide header.md": lambda n: "|a" * n + "\n" + "|-" * n + "\n" + "|b|1\n" * n,
    "quotes.md": lambda n: "> # a\nb\n" * n,
}  # fmt: skip


@pytest.mark.parametrize("name", SHAPES)
def test_time_and_memory_grow_with_the_file_and_no_faster(name):
    def cost(size):
        content, started = SHAPES[name](size), time.process_time()
        written = sum(map(len, said_by(content, name)))
        return written, time.process_time() - started

    (small, quick), (large, slow) = cost(400), cost(4000)
    assert large < 13 * small
    assert slow < 30 * quick + 0.5
