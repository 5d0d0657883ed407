import json

import pytest
from conftest import cli, made_up_rows, rte_xml
from scipy.stats import binomtest

import entails
from entails.report.reproduction import reproduction_tables


@pytest.fixture(scope="module")
def noisy():
    rows = made_up_rows(120)
    for row in rows[::3]:
        row["label"] = "entailment" if row["label"] != "entailment" else "not_entailment"
    return rows


@pytest.fixture(scope="module")
def folder(noisy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rte")
    for number in "12":
        for split, rows in (("dev", noisy[:50]), ("test", noisy[50:])):
            spelling = ("value", ("TRUE", "FALSE")) if number == "1" else ()
            (folder / f"rte{number}_{split}.xml").write_text(rte_xml(rows, *spelling))
    return folder


@pytest.fixture(scope="module")
def result(folder):
    return json.loads(cli("reproduce", folder, "--json", "--html", folder / "out.html").stdout)


def test_the_tables_and_the_page(result, folder):
    assert [table["title"][:7] for table in result["tables"]] == [f"Table {n}" for n in "1234"]
    assert result["tables"][1]["rows"][-1]["paper"]["All"] == 54.87
    assert list(result["shift"]) == [f"f{n}" for n in range(8, 18)]
    assert (folder / "out.html").read_text().count("<figure>") == 5


@pytest.mark.parametrize(
    ("column", "recipe"),
    [
        ("test accuracy", {}),
        ("stack of 4", {"members": ["Sim", "Lex", "bLex", "bSim"], "combiner": "stack:paper"}),
    ],
)
def test_train_gives_the_same_systems(result, noisy, column, recipe):
    trained = entails.train(noisy[:50], "classic", **recipe).judge
    accuracy = entails.evaluate(trained, noisy[50:]).models[0].accuracy
    assert result["classic"]["RTE-2"][column] == pytest.approx(100 * accuracy, abs=0.01)


def test_published_figures_outside_our_intervals_are_marked(result):
    marked = set()
    for table, shown in zip(result["tables"], reproduction_tables(result), strict=False):
        for row, cells in zip(table["rows"], shown.rows, strict=True):
            if row["ours"] and row["paper"]:
                size = 70 if row["split"] == "test" else 50
                right = round(row["ours"]["All"] * size / 100)
                low, high = binomtest(right, size).proportion_ci(method="wilson")
                assert row["intervals"]["All"] == pytest.approx([100 * low, 100 * high], abs=0.01)
                outside = not low <= row["paper"]["All"] / 100 <= high
                assert ("All" in row["outside"]) == cells[1].endswith("*)") == outside
                marked.add(outside)
    assert marked == {True, False}
