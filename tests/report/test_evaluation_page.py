from conftest import made_up_rows
from looking import MARKUP, fits_a_phone, open_page

import entails
from entails.report.pages import evaluation_page


def test_the_finding_the_plots_and_the_terms(classic, page, tmp_path):
    rows = [row | {"text": f"{row['text']} {MARKUP}"} for row in made_up_rows(40)]
    rows[0]["label"] = rows[2]["label"] = "not_entailment"
    result = entails.evaluate([classic, entails.load("classic", threshold=0.99)], rows)
    open_page(page, tmp_path, evaluation_page(result, "pairs.jsonl"))
    first, strict = page.locator(".summary").all_inner_texts()
    assert f"agrees with the labels on {result.models[0].accuracy:.0%} of 40 pairs" in first
    assert "fails 100% of the supported pairs" in strict
    assert "no clear gain on always giving the commoner label (55%)" in strict
    lines = page.locator("figure >> nth=0").locator("svg[role=img] polyline")
    assert [len(line.get_attribute("points").split()) for line in lines.all()] == [99, 99]
    assert {"False alarms", "Misses", "ROC AUC", "Kappa"} <= {*page.locator("dt").all_inner_texts()}
    assert "entailment" not in page.inner_text("main")
    assert "<img src=x" in page.text_content("main")
    assert not page.locator("img").count()
    assert fits_a_phone(page)


def test_labels_of_one_kind_give_one_rate(classic):
    html = evaluation_page(entails.evaluate(classic, made_up_rows(8)[::2]), "pairs.jsonl")
    assert "(false alarms)" in html
    assert "(misses)" not in html
