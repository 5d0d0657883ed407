import json

import pytest
from conftest import cli, made_up_rows, rte_xml

import entails


@pytest.fixture(scope="module")
def noisy():
    rows = made_up_rows(120)
    for row in rows[::7]:
        row["label"] = "entailment" if row["label"] != "entailment" else "not_entailment"
    return rows


def test_reproduce(noisy, tmp_path):
    for number in "12":
        for split, rows in (("dev", noisy[:50]), ("test", noisy[50:])):
            spelling = ("value", ("TRUE", "FALSE")) if number == "1" else ()
            (tmp_path / f"rte{number}_{split}.xml").write_text(rte_xml(rows, *spelling))
    result = json.loads(
        cli("reproduce", tmp_path, "--json", "--html", tmp_path / "out.html").stdout
    )
    assert [table["title"][:7] for table in result["tables"]] == [f"Table {n}" for n in "1234"]
    stack = next(
        r
        for r in result["tables"][1]["rows"]
        if (r["system"], r["split"]) == ("stack of 4", "test")
    )
    assert stack["paper"]["All"] == 54.87
    trained = entails.train(noisy[:50], "classic").judge
    assert stack["ours"]["All"] == pytest.approx(
        100 * entails.evaluate(trained, noisy[50:]).models[0].accuracy, abs=0.01
    )
    assert (tmp_path / "out.html").read_text().count("<figure>") == 5
