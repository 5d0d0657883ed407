import csv
import io
import json
import re
from dataclasses import replace

import pytest
from conftest import cli, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

import entails
from entails.core.verdict import Mark
from entails.tables.results import WRITERS, Result

ANSWER = "Sure! It opened in 1978."


def only_pair(tmp_path, kind, row):
    path = tmp_path / f"pairs.{kind}"
    if kind == "jsonl":
        write_jsonl(path, [row])
    elif kind == "parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), path)
    else:
        cells = [json.dumps(v) if isinstance(v, list) else v for v in row.values()]
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([row, cells])
    [pair] = entails.read_pairs(path)
    return pair


@pytest.mark.parametrize("kind", ["jsonl", "csv", "parquet"])
def test_spans_asides_and_empty_retrieval_are_read_alike(tmp_path, kind):
    row = {"sources": [], "answer": ANSWER, "label": "no", "spans": [[19, 23]], "asides": [[0, 5]]}
    pair = only_pair(tmp_path, kind, row)
    assert (pair.text, pair.spans, pair.asides) == ([], ((19, 23),), ((0, 5),))
    pair = only_pair(tmp_path, kind, row | {"spans": [], "asides": None})
    assert (pair.spans, pair.asides) == ((), None)


@pytest.mark.parametrize("spans", [[[19, 25]], [[-1, 3]], [[5, 2]], [3, 5], [["a", "b"]], "1978"])
def test_spans_that_are_not_in_the_hypothesis_are_an_error(tmp_path, spans):
    with pytest.raises(entails.InputError, match=r"line 1: 'spans' (has|must)"):
        only_pair(tmp_path, "jsonl", {"text": "It opened.", "answer": ANSWER, "spans": spans})


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
def test_retrieved_passages_keep_their_names(tmp_path, kind):
    generated = "3f2b8c1e-9d4a-4c6b-8e2f-1a7b5c9d0e3f"
    sources = [
        {"id": 7, "text": "One."},
        {"id": generated, "page_content": "Two.", "metadata": {"source": "faq.pdf"}},
        {"content": "Three.", "title": "Opening hours"},
        {"text": "Four."},
    ]
    *named, plain = only_pair(tmp_path, kind, {"contexts": sources, "answer": ANSWER}).text
    assert [(source.text, source.file) for source in named] == [
        ("One.", "7"),
        ("Two.", "faq.pdf"),
        ("Three.", "Opening hours"),
    ]
    assert plain == "Four."


def written(kind, *results):
    WRITERS[kind](results.__iter__, stream := io.BytesIO())
    return stream.getvalue().decode()


def test_a_table_shows_marks_miscitations_and_abstention(classic):
    verdict = classic.check("It is red. It opened in 1978.", "It is red. It opened in 1987.")
    red, year = verdict.claims
    claims = (
        replace(red, miscited=True, marks=()),
        replace(year, marks=(Mark(24, 28, "1978", 0.1),)),
    )
    verdicts = replace(verdict, claims=(), abstained=True), replace(verdict, claims=claims)
    results = (Result(v.to_dict(), {"abstained": "mine"}) for v in verdicts)
    rows = csv.DictReader(written("csv", *results).splitlines())
    assert [(r["abstained"], r["input_abstained"], r["marks"], r["miscited"]) for r in rows] == [
        ("true", "mine", "", ""),
        ("false", "mine", "1978", "It is red."),
    ]


@given(st.text(st.characters(max_codepoint=0xA0)), st.sampled_from(["csv", "tsv", "json", "run"]))
def test_no_control_character_reaches_a_pipe(text, kind):
    fields = {"id": text, "label": "neutral", "entailed": False, "score": 0.1}
    result = Result(fields | {"probabilities": {}, "claims": []}, {f"n{text}": text})
    output = written(kind, result)
    assert not re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", output.replace("\r\n", ""))
    assert kind != "json" or json.loads(output)[0]["id"] == text


def test_a_file_keeps_control_characters_and_its_extensions_promise(tmp_path):
    note = "\x1b[2Jgone"
    data = write_jsonl(tmp_path / "in.jsonl", [{"text": "A cat.", "claim": "A cat.", "note": note}])
    command = ("predict", data, "-m", "classic")
    assert r"\x1b[2Jgone" in cli(*command, "--format", "csv").stdout
    cli(*command, "-o", tmp_path / "out.csv")
    assert note in (tmp_path / "out.csv").read_text("utf-8")
    assert "--format" in cli(*command, "-o", tmp_path / "out.html", code=2).stderr
    assert not (tmp_path / "out.html").exists()
