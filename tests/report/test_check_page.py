import re
from dataclasses import replace

import by_hand
import kinds
from by_hand import ABSTAINED, ANSWER, MIXED, QUESTION, REFUSAL, SOURCES
from conftest import cli
from looking import MARKUP, PHONE, fits_a_phone, in_sight, open_page
from markupsafe import Markup

from entails.documents.document import Document
from entails.report.pages import check_page, check_view


def test_marks_citations_working_and_asides(page, tmp_path):
    open_page(page, tmp_path, check_page(MIXED, ANSWER, SOURCES, "large", QUESTION))
    assert page.locator(".answer mark").all_inner_texts() == [
        *["five working", " days", "[1]", "£21", "cinema"]
    ]
    assert "**" not in page.inner_text("main")
    assert page.inner_text(".answer .aside") == "Happy to help!"
    assert page.locator(".sources .chosen").all_inner_texts() == ["Refunds take 10 working days."]
    assert "[1] names fares.md, which does not support this" in page.inner_text(".card.miscited")

    page.click(".answer td mark")
    assert "Islander, Change of sailing: £21" in page.inner_text(".card.chosen")
    assert page.locator(".sources .chosen").all_inner_texts() == ["Islander", "£12", "No refund"]
    page.click(".answer .claim.unsupported >> nth=0")
    assert not page.locator(".sources .chosen").count()
    page.click(".answer .claim.supported >> nth=0")
    assert "Working: 50% of 146 = 73" in page.inner_text(".card.chosen")
    assert fits_a_phone(page)

    open_page(page, tmp_path, check_page(ABSTAINED, REFUSAL, [], "large"))
    assert page.inner_text("h2") == "The answer makes no claim"
    assert REFUSAL in page.inner_text(".claims")


def test_a_failing_claim_at_the_end_of_a_long_answer_is_in_sight(page, tmp_path):
    answer = "Dogs travel free.\n\n" * 60 + "Refunds take 5 working days."
    evidence = [(0, "Refunds take 10 working days.")]
    claims = [
        by_hand.claim("Dogs travel free.", "entailment", 0.9, answer=answer),
        by_hand.claim(
            answer[-28:], "contradiction", 0.1, marks=["5"], evidence=evidence, answer=answer
        ),
    ]
    open_page(page, tmp_path, check_page(by_hand.verdict(claims), answer, SOURCES, "large"))
    for part in (".answer mark", ".card mark", ".card blockquote p"):
        assert in_sight(page.locator(part))
    page.set_viewport_size(PHONE)
    assert in_sight(page.locator(".card mark"))
    assert in_sight(page.locator(".card blockquote p"))


def test_a_failing_claims_evidence_comes_with_the_rest_of_its_paragraph():
    text = "# Library\n\nThe library reopened in March after a long renovation. The work cost\n$4.2 million.\n\nIt is shut."
    source, answer = Document(text), "The renovation cost $5 million."
    evidence = source.evidence(0, text.index("The library"), text.index(" The work"))
    claim = replace(by_hand.claim(answer, "neutral", 0.1, answer=answer), evidence=(evidence,))
    view = check_view(by_hand.verdict([claim]), answer, [source])
    quote = Markup(re.search(r"(?s)<blockquote>(.*?)<button", view)[1]).striptags()
    assert quote == " ".join(text.split("\n\n")[1].split())
    assert "The work cost $4.2 million" in view


def test_a_nested_field_says_whose_it_is():
    answer, read = '{"cafe": {"wifi": true}}', "cafe wifi: yes"
    claim = by_hand.claim('"wifi": true', "neutral", 0.1, answer=answer, judged_as=read)
    view = check_view(by_hand.verdict([claim]), answer, [])
    assert f"Read as: {read}" in view
    assert "There were no sources." in view


def test_the_commands_page_keeps_text_as_text_and_finds_far_evidence(page, tmp_path):
    fact, lures = (
        "The depot opened in 1987.",
        "![a](http://localhost:9/a.png) [b](javascript:alert(3))",
    )
    source, answer, out = (tmp_path / name for name in ("source.txt", "answer.md", "out.html"))
    source.write_text(f"{MARKUP} {lures}\n\n{kinds.buried('The yard is paved.', 0, 900)} {fact}")
    answer.write_text(f"Its yard has **mud** {MARKUP} {lures}.\n\n{fact}")
    cli("check", answer, "-s", source, "--html", out, "-m", "small", "--question", MARKUP, code=1)
    page.goto(out.as_uri())
    assert page.inner_text(".answer").count(MARKUP) == 2
    assert not page.locator("img, .view a").count()
    for internal in ("entailment", "neutral", "read as"):
        assert internal not in page.inner_text("main")
    page.click(".answer .claim >> nth=-1")
    page.click(".card.chosen button >> nth=-1")
    assert in_sight(page.locator(".sources .chosen", has_text=fact))
