import csv
import gzip
import io
import json

import pytest
from conftest import made_up_rows, rte_xml
from hypothesis import assume, given
from hypothesis import strategies as st
from openpyxl import Workbook

import entails

ROWS = [
    ["text", "hypothesis", "label"],
    ["Zoë's café, in Besançon; it’s “shut”.", "None", "entailment"],
    ["NA", "007", "contradiction"],
    ['He said "go".\nShe left.', "She left.", "neutral"],
]
EXPECTED = [tuple(row) for row in ROWS[1:]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="pairs", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [
            (p.text, p.hypothesis, p.label) for p in entails.read_pairs(tmp_path / name, **options)
        ]

    return read


def table(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_tables_as_people_save_them(read, separator, encoding):
    messy = [
        ["Export of 3 May"],
        [],
        [" Text", "HYPOTHESIS", "Label"],
        ROWS[1],
        ["", "", ""],
        *ROWS[2:],
        [],
    ]
    assert read(table(messy, delimiter=separator).encode(encoding)) == EXPECTED


@pytest.mark.parametrize("around", [("```json\n", "\n```"), ("// Of 3 May\n", "\n# End\n")])
def test_fences_and_comments_around_json_are_no_rows(read, around):
    objects = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    for content in ("\n".join(map(json.dumps, objects)), json.dumps(objects, indent=1)):
        assert read(content.join(around)) == EXPECTED


def test_a_fenced_table_and_one_whose_first_column_is_a_hash(read):
    assert read(f"```csv\n{table()}```\n") == EXPECTED
    assert read(table([["#", *row] for row in ROWS])) == EXPECTED


def test_other_containers(read):
    import pyarrow as pa
    from pyarrow import parquet

    objects = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    columns, out = pa.Table.from_pylist(objects), io.BytesIO()
    parquet.write_table(columns, out)
    for content in (
        "\n\n".join(map(json.dumps, objects)).encode(),
        json.dumps(objects).encode(),
        json.dumps(objects, indent=2, ensure_ascii=False).encode("utf-16"),
        json.dumps({"version": 1, "data": objects}, indent=2).encode(),
        json.dumps(columns.to_pydict()).encode(),
        workbook(Notes=[["Read me"]], Data=[["Title"], [], *ROWS]),
        out.getvalue(),
    ):
        assert read(content) == read(gzip.compress(content)) == EXPECTED


def test_an_accent_far_into_a_file_settles_its_encoding(read):
    rows = [ROWS[0], *[["A cat.", "A cat.", "yes"]] * 9000, ROWS[1]]
    assert read(table(rows).encode("cp1252"))[-1] == EXPECTED[0]


def test_a_json_array_larger_than_a_chunk(read):
    assert len(read(json.dumps(made_up_rows(3000), indent=1))) == 3000


CELL = st.text("ab ,;\t\"\n\r'é", max_size=8).map("x{}y".format)


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, rows, separator):
    # In TSV, a quoted cell with a tab and a line break looks like two rows with stray quotes.
    cells = "".join(cell for row in rows for cell in row)
    assume(separator != "\t" or "\t" not in cells or not {"\n", "\r"} & set(cells))
    path = tmp_path_factory.getbasetemp() / "round.csv"
    path.write_bytes(table([("text", "hypothesis"), *rows], delimiter=separator).encode())
    assert [(p.text, p.hypothesis) for p in entails.read_pairs(path)] == rows


@pytest.mark.parametrize(
    ("content", "options", "label"),
    [
        ("index\tsentence1\tsentence2\tlabel\n0\tA b.\tB.\tnot_entailment\n", {}, "not_entailment"),
        (
            '{"premise": "A b.", "hypothesis": "B.", "label": 0, "idx": 0}',
            {"labels": "entailment,not_entailment"},
            "entailment",
        ),
        ('{"sentence1": "A b.", "sentence2": "B.", "gold_label": "-", "pairID": "7"}', {}, None),
        (
            '{"uid": "u", "context": "A b.", "hypothesis": "B.", "label": "c", "model_label": "e"}',
            {},
            "contradiction",
        ),
        (
            "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment\n1\tA "
            "b.\tB.\t4.5\tNEUTRAL\n",
            {},
            "neutral",
        ),
        ("A b.\tB.\tentails\n", {}, "entailment"),
        ("dataset,doc,claim,label\nX,A b.,B.,1\n", {"labels": {0: "no", 1: "yes"}}, "entailment"),
        ('{"text": "A b.", "hypothesis": "B.", "label": false}', {}, "not_entailment"),
        (
            "body,said,ok\nA b.,B.,Yes\n",
            {"text": "Body", "hypothesis": "said", "label": "ok"},
            "entailment",
        ),
    ],
)
def test_published_layouts(read, content, options, label):
    assert read(content, **options) == [("A b.", "B.", label)]


def test_quotes_in_unquoted_tsv_are_text(read):
    texts = ['"Go, he said.', 'A "big" cat.', '"Hello"', 'It ended."']
    content = "sentence1\tsentence2\n" + "".join(f"{text}\t{text}\n" for text in texts)
    assert read(content) == [(text, text, None) for text in texts]


def test_rag_logs(read):
    contexts = ["It's one.", 'The "other".']
    expected = [(contexts, "Yes.", None)]
    assert read(json.dumps({"question": "Q?", "contexts": contexts, "answer": "Yes."})) == expected
    for cell in (json.dumps(contexts), repr(contexts)):
        assert read(table([["retrieved_contexts", "response"], [cell, "Yes."]])) == expected


def test_both_spellings_of_rte_xml(read):
    rows = made_up_rows(4)
    expected = [(r["text"], r["hypothesis"], r["label"]) for r in rows]
    assert read(rte_xml(rows)) == read(rte_xml(rows, "value", ("TRUE", "FALSE"))) == expected


GOOD = '{"text": "A b.", "hypothesis": "B."}'
FAULTS = {
    "line 2: the JSON is broken": f"{GOOD}\n{{oops\n",
    "line 3: the JSON is broken": f"[\n{GOOD},\n{{oops}}]",
    "never closed": f"[{GOOD}",
    "line 3: the XML is broken": "<c>\n<pair><t>A</t>\n<h>B</pair></c>",
    "missing its <h>": "<c><pair><t>A</t></pair></c>",
    "entity 'x' is not expanded": '<!DOCTYPE c [<!ENTITY x SYSTEM "other.txt">]><c><pair><t>&x;</t></pair></c>',
    "entity 'y' is not expanded": '<!DOCTYPE c SYSTEM "c.dtd"><c><pair><t>A &y;</t><h>B</h></pair></c>',
    "--labels": "text,hypothesis,label\nA,B,1\n",
    "both 'text' and 'premise'": "text,premise,hypothesis\nA,B,C\n",
    "--hypothesis-column": "text,other\nA,B\n",
    "line 2: the row has 3 cells": "text,hypothesis\nA, b,C\n",
    "--sheet": workbook(One=ROWS, Two=ROWS),
    "holds no pairs": "\n",
    "cut short": gzip.compress(table().encode())[:-12],
    "not xlsx": b"PK\x03\x04 and no more",
    "nested more than 100": GOOD[:-1] + ', "x": ' + "[" * 100_000,
    "longer than the limit": gzip.compress(b"text,hypothesis\n" + b"abcdefg " * 5_000_000, 1),
    "expands to more than": gzip.compress((b" " * 1_000_000 + b"\n") * 40 + GOOD.encode()),
}


@pytest.mark.parametrize("message", FAULTS)
def test_faults_name_their_place_and_cause(read, message):
    with pytest.raises(entails.InputError, match=f"pairs.*{message}"):
        read(FAULTS[message], "pairs.jsonl" if "expands" in message else "pairs")
