import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from saved import said

import entails
from entails.documents.blocks import Kind, blocks, cells, plain
from entails.documents.records import statements
from entails.evidence.passages import joined, passages

YORK = "The stores of York is 7. The staff of York is 35."
MARKS = [*"\n\n\n\n \t|,>#-*_`[]{}\":", "\r\n", "\r", "\f", "- ", "1. ", "```", "~~~", "---", "    ", "|-|-|\n", "• ", "===", "[^1]: ", "<div>", "\ufeff"]  # fmt: skip
TEXTS = st.lists(st.sampled_from([*MARKS, "é wörd", "Wörd é.", " 2024 "]), max_size=40).map("".join)


def layout(text):
    return [(b.kind.name, text[b.start : b.end], b.depth) for b in blocks(text)]


def test_blocks_leave_out_their_markers():
    text = "# Kit #\r\n\r\n1. Tent:\r\n- poles\r\n2. Stove\r\n   * gas\r\n\r\n> Quoted.\r\n```py\r\nx = 1\r\n```"
    assert layout(text) == [
        ("HEADING", "Kit", 1),
        ("ITEM", "Tent:", 0),
        ("ITEM", "poles", 1),
        ("ITEM", "Stove", 0),
        ("ITEM", "gas", 1),
        ("PROSE", "Quoted.", 0),
        ("CODE", "x = 1", 0),
    ]


@pytest.mark.parametrize(
    "text",
    ["42.", "1984. A year.", "> 5 mg is too much", "[^1]: A note", "[a]: http://a.example", "<div>Hi</div>"],
)  # fmt: skip
def test_what_only_looks_like_markup_is_kept(text):
    assert layout(f"{text}\n") == layout(f"    {text}\n") == [("PROSE", text, 0)]


def test_nesting_past_the_parsers_limit_is_kept():
    text = "".join(f"{'  ' * n}- item{n}\n" for n in range(80)) + "\n" + ">" * 300 + " end"
    assert [text[b.start : b.end].strip("> ") for b in blocks(text)] == re.findall(r"\w+", text)


@settings(max_examples=400)
@given(TEXTS)
def test_every_word_is_in_one_block(text):
    found = blocks(text)
    assert all(b.start < b.end for b in found)
    assert all(a.end <= b.start for a, b in zip(found, found[1:], strict=False))  # noqa: RUF007
    kept = " ".join(text[b.start : b.end] for b in found)
    unfenced = re.sub(r"(?:```|~~~) ?2024", "", text)
    assert kept.count("é") == text.count("é")
    assert kept.count("2024") >= unfenced.count("2024")
    assert all(0 <= p.start < p.end <= len(text) and p.text for p in passages(0, text))


@pytest.mark.parametrize("text", ["```python\n```", "```json\n{}\n```", "{}", "[[]]", "```"])
def test_an_empty_fence_or_record_says_nothing(text):
    assert (blocks(text), said(text)) == ([], [])


@pytest.mark.parametrize(
    ("marked", "seen"),
    [
        ("**A** _b_ [c](http://d.example) `e_f` &amp; <b>g</b>", "A b c e_f & g"),
        ("2*3*4 and 2**10 in List<int>", "2*3*4 and 2**10 in List<int>"),
        ("~~$90~~ <del>$80</del> $35 <!-- $5 --><span hidden>$6</span>", "$35"),
        ("120<sup>3</sup>, 120³, 10⁶, 1½, 1<sup>st</sup>", "120 [3], 120 [3], 10^6, 1 ½, 1st"),
        ("from ~5 to ~9", "from ~5 to ~9"),
    ],
)
def test_plain_text_is_what_a_person_sees(marked, seen):
    assert plain(marked) == seen


def test_what_is_struck_or_commented_out_may_span_sentences_and_paragraphs():
    assert said("~~Old one. Old two.~~ New.\n\n<!-- Draft.\n\nMore. -->\n\nEnd.") == [
        "New.",
        "End.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "| city | stores | staff |\n|---|--:|---|\n| Leeds | 4 | 90 |\n| York | 7 | 35 |",
        "city | stores | staff\n--- | ---\nYork | 7 | 35",
        " city | stores | staff\n------+--------+------\n York |      7 |    35\n(1 row)",
        "+------+--------+-------+\n| city | stores | staff |\n+------+--------+-------+\n| York | 7 | 35 |\n+------+--------+-------+",
        'Here it is.\n```csv\ncity,stores,staff\n"Leeds, West",4,90\nYork,7,35\n```',
        "city\tstores\tstaff\nYork\t7\t35",
        "Our sites\ncity | stores | staff\nLeeds | 4 | 90\nYork | 7 | 35",
        "| city | stores | staff |\n| York | 7 | 35 |\n| Leeds | 4 | 90 |",
        "city     stores   staff\nLeeds    4        90\nYork     7        35\nAs of May.",
        "Here it is.\n\n<table>\n<tr><th>city<th>stores<th>staff\n\n<tr><td>York<td>7<td>35</table>",
    ],
)
def test_a_table_in_a_string_is_read_as_one(text):
    row = next(p for p in passages(0, text) if p.text == YORK)
    assert re.findall(r"York|Leeds|\d+", text[row.start : row.end]) == ["York", "7", "35"]


def test_a_row_is_named_by_as_many_cells_as_tell_it_apart():
    assert said("city,year,staff\nYork,2023,4\nYork,2024,7")[-1].endswith("York, year 2024 is 7.")
    assert said("area,city,staff\nNorth,Ely,4\nNorth,York,7")[-1].endswith("staff of York is 7.")


@pytest.mark.parametrize(
    "text",
    [
        "Well, yes\nNo, never\nOh, dear",
        "Monday | 9 to 5\nTuesday | 9 to 6\nFriday | 9 to 4",
        "Home | About | Contact\nTerms | Privacy | Cookies\nHelp | Press | Jobs",
    ],
)
def test_lines_with_no_header_make_no_table(text):
    assert {b.kind for b in blocks(text)} == {Kind.PROSE}


def test_a_row_with_a_cell_too_many_loses_its_names_and_no_text():
    text = "| item | price | stock |\n|-|-|-|\n| Desk | 1 | 250 | 4 |"
    assert cells(text, blocks(text)[1]) == ["Desk", "1", "250", "4"]
    assert said(text)[1] == "Desk: 1. Desk: 250. Desk: 4."


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("# Home\n## Cover\n- fire\n## Exclusions\n- flood\n- theft", "Home: Exclusions: theft"),
        ("We pay fast. We don't cover:\n\n* flood\n* theft", "We don't cover: theft"),
        ("We don't cover these.\n- flood\n  - from a river", "We don't cover these. flood: from a river"),
        ("Myths\n\nCats need milk.\n\nBats are blind.", "Myths: Bats are blind."),
        ("Myths\n\nCats need milk.\n\nFacts\n\nBats can see.", "Facts: Bats can see."),
        ("EXCLUSIONS\nFlood.\n\nTheft.", "EXCLUSIONS: Theft."),
        ("Not covered:\nflood\ntheft", "Not covered: theft"),
        ("Not covered:\n- flood\n\nCall us.", "Call us."),
        ("Not covered:\n- flood, which is\n  very wet", "Not covered: flood, which is very wet"),
        ("**Myths**\n\nA is B.\n\nC is D.", "Myths: C is D."),
        ("| a | b |\n|-|-|\n| Closed |\n| York | 7 |", "Closed: The b of York is 7."),
    ],
)  # fmt: skip
def test_a_passage_is_read_with_what_it_stands_under(text, last):
    assert said(text)[-1] == last


def test_context_is_stated_once():
    found = list(passages(0, "# Home\n## Cover\n- fire\n- smoke\n## Exclusions\n- flood\n- theft"))
    assert found[-1].context == "Home: Exclusions"
    assert joined(found) == "Home: Cover: fire. smoke. Exclusions: flood. theft"
    assert joined([found[3], found[6]]) == "Home: Cover: smoke. Exclusions: theft"


@pytest.mark.parametrize(
    ("record", "last"),
    [
        ({"plans": {"pro": {"limits": {"seats": 35}}}}, "The limits seats of plans pro is 35."),
        ({"name": "Oslo", "country": "NO"}, "The country of Oslo is NO."),
        ({"name": "Ann", "allergies": []}, "The allergies of Ann is empty."),
        ({"excluded": [{"name": "flood", "code": 4}]}, "excluded: The code of flood is 4."),
        ({"columns": ["city", "staff"], "rows": [["York", 35]]}, "The staff of York is 35."),
        ({"data": [["York", 35]], "columns": [{"name": "city"}, {"name": "staff"}]}, "The columns is city, staff."),
        ([["city", "staff"], ["York", 35]], "The staff of York is 35."),
        ({"city": ["Leeds", "York"], "staff": [90, 35]}, "The staff of York is 35."),
        ([{"city": "Leeds", "staff": 90}, {"city": "York", "staff": 35}], "The staff of York is 35."),
    ],
)  # fmt: skip
def test_a_field_says_whose_it_is(record, last):
    text = json.dumps(record, indent=1)
    assert said(text)[-1] == said(f"```json\n{text}\n```")[-1] == last
    assert said(f"The tool returned: {text}")[-1] == f"The tool returned: {last}"


def test_a_long_name_is_not_repeated():
    record = json.dumps({"name": "Juniper Noodle Bar", "city": "Boise", "wifi": False})
    found = list(passages(0, record))
    assert joined(found[1:]) == "The city of Juniper Noodle Bar is Boise. It does not have wifi."


KEYS = st.sampled_from(["name", "id", "value", "columns", "rows", "data", ""]) | st.text(max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.text(max_size=4) | st.just(987654),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=4),
)


@settings(max_examples=80)
@given(st.dictionaries(KEYS, VALUES, max_size=4), st.booleans())
def test_every_number_of_a_record_is_stated_at_its_place(record, escaped):
    text = json.dumps(record, ensure_ascii=escaped)
    found = statements(text)
    for number in re.finditer("987654", text):
        assert any(s.start <= number.start() < s.end and "987654" in s.text for s in found)


def test_record_evidence_slices_the_json():
    record = json.dumps({"name": 'Café "Nord"', "wifi": False}, indent=2)
    evidence = entails.Sources(entails.Document(record, "a.json")).evidence(1)
    assert (evidence.text, evidence.line) == ('"wifi": false', 3)


def test_there_may_be_no_sources_but_no_empty_one():
    assert entails.Sources([]).passages == []
    with pytest.raises(entails.InputError, match="is empty"):
        entails.Sources([" "])
