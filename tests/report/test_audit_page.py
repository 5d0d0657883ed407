import json
from dataclasses import replace

from by_hand import ANSWER, FACT, QUESTION, SOURCES, audit
from conftest import cli
from looking import MARKUP, fits_a_phone, open_page

import entails
from entails.evaluation.audit import BadRow, Baseline, Change, Gate
from entails.report.audit_page import audit_page


def test_reviews_by_keyboard_outlive_a_reload_and_export_for_evaluate(page, tmp_path):
    open_page(page, tmp_path, audit_page(audit(2)))
    assert page.inner_text("h2") == "The sources support 50.0% of the answers"
    for key in "acaackukjj":  # The fifth review is cleared again.
        page.keyboard.press(key)
    page.wait_for_selector("#result h2:has-text('makes no claim')")
    page.reload()
    page.select_option("#review", "corrected")
    assert "corrected it to supported" in page.inner_text("#place")
    assert page.inner_text("#count") == "1 to 1 of 1"
    with page.expect_download() as download:
        page.get_by_role("button", name="Export 4 reviews").click()
    assert download.value.suggested_filename == "log-reviewed.jsonl"
    download.value.save_as(file := tmp_path / "reviewed.jsonl")

    pairs = list(entails.read_pairs(file))
    assert [(pair.id, pair.label) for pair in pairs] == [
        ("bad-0", "not_entailment"),
        *[(name, "entailment") for name in ("bad-1", "good-0", "good-1")],
    ]
    assert (pairs[0].hypothesis, pairs[0].question, pairs[2].hypothesis) == (ANSWER, QUESTION, FACT)
    assert pairs[0].text == [source.text for source in SOURCES]
    assert json.loads(cli("evaluate", file, "-m", "classic", "--json").stdout)["pairs"] == 4


def test_filters_search_and_paging(page, tmp_path):
    whole = audit(60, left_out=7)
    change = Change("good-59", None, FACT, 0.1, 0.9)
    old = Baseline("old.jsonl", whole, "id", 120, 0, 0, 0, 0, 1, 0.01, 1.0, False, (), (change,))
    open_page(page, tmp_path, audit_page(replace(whole, baseline=old)))
    assert "The other 7 count in the figures" in page.inner_text("main")
    assert page.locator("#list li").count() == 50
    page.click("#later")
    assert page.inner_text("#count") == "51 to 100 of 180"

    page.keyboard.press("/")
    page.keyboard.type("a cinema")  # These keys review nothing here.
    assert page.inner_text("#count").endswith("of 60")
    assert page.is_disabled("#export")
    page.get_by_label("team").select_option("app")
    page.select_option("#verdict", "miscited")
    assert page.inner_text("#count").endswith("of 30")
    page.select_option("#verdict", "abstained")
    assert page.inner_text("#count") == "No answer matches."
    assert page.is_hidden("#result")

    page.get_by_text("1 answer got better").click()
    page.get_by_role("button", name="good-59").click()
    page.wait_for_selector("#result h2:has-text('The sources support this answer')")
    assert "id good-59" in page.inner_text("#place")
    assert fits_a_phone(page)


def test_a_logs_text_stays_text_and_an_empty_log_says_so(page, tmp_path):
    plain = audit()
    row = replace(plain.kept[0], id=MARKUP, question=f"{MARKUP}\ud800", groups={MARKUP: MARKUP})
    hostile = replace(
        plain,
        name=MARKUP,
        kept=(row,),
        by={MARKUP: {MARKUP: plain}},
        bad_rows=(BadRow(MARKUP, MARKUP),),
        gates=(Gate("rate", False, MARKUP),),
    )
    open_page(page, tmp_path, audit_page(hostile))
    assert MARKUP in page.inner_text(".question")
    assert not page.locator("img").count()

    open_page(page, tmp_path, audit_page(replace(plain, rate=None, interval=None, kept=())))
    page.keyboard.press("a")
    assert page.inner_text("h2") == "No answer in this log could be rated"
