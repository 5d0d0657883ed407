import pytest
from conftest import serving
from looking import MARKUP, PHONE, fits_a_phone, in_sight

FACT = "The depot opened in 1987."


@pytest.fixture(scope="module")
def address():
    with serving("-m", "small", "--threads", "1", "--max-body", "200000") as (address, _):
        yield address


def upload(page, name, content, to="#source-files"):
    page.set_input_files(to, {"name": name, "mimeType": "text/plain", "buffer": content})


def check(page):
    page.get_by_role("button", name="Check", exact=True).click()


def test_two_pasted_sources_by_keyboard_at_phone_width(address, page):
    page.set_viewport_size(PHONE)
    page.goto(address)
    page.fill("#answer", "The depot opened in **1987**.")
    page.get_by_label("Source 1", exact=True).fill(FACT)
    page.get_by_role("button", name="Paste another source").press("Enter")
    page.keyboard.type("The depot opened in 1978.")
    page.get_by_label("Name of source 2").fill("brochure")
    page.keyboard.press("Enter")
    page.wait_for_selector(".summary:focus")
    page.keyboard.press("Tab")
    card = page.inner_text(".card:focus")
    for words in ("disputed", "source 1 (agrees)", "brochure, line 1 (disagrees)"):
        assert words in card
    assert in_sight(page.locator(".card blockquote p"))
    assert page.inner_text(".answer strong") == "1987"
    assert fits_a_phone(page)


def test_an_edit_dates_the_result_and_nothing_typed_is_lost(address, page):
    page.goto(address)
    page.fill("#answer", FACT)
    page.fill("#source-1", FACT)
    check(page)
    page.wait_for_selector(".summary.supported")
    page.fill("#question", "When?")
    assert page.is_visible("#stale")
    page.fill("#question", "")
    assert page.is_hidden("#stale")

    upload(page, "more.txt", b"It has two floors.")
    page.wait_for_selector("#stale")
    for example in ("Sources that disagree", "Numbers and dates"):
        page.get_by_role("button", name=example).click()
    page.wait_for_selector(".answer:has-text('The trail')")
    page.reload()
    assert "The trail" in page.input_value("#answer")
    page.get_by_role("button", name="Bring it back").click()
    texts = [page.input_value(f"#{name}") for name in ("answer", "source-1", "source-2")]
    assert texts == [FACT, FACT, "It has two floors."]
    assert page.is_hidden("#earlier")


def test_a_check_waits_for_an_upload_and_a_file_is_added_once(address, page):
    page.goto(address)
    page.fill("#answer", f"{FACT[:-1]} {MARKUP}.")
    held = []
    page.route("**/v1/read*", lambda route: held.append(route), times=1)
    upload(page, "<b>a.txt", f"{FACT} {MARKUP}".encode())
    check(page)
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    assert "Source 1: <b>a.txt" in page.inner_text(".sources")
    assert MARKUP in page.inner_text(".answer")
    assert not page.locator("img").count()
    upload(page, "copy.txt", f"{FACT} {MARKUP}".encode())
    page.wait_for_selector("#status:has-text('copy.txt is already here, as source 1')")
    assert page.locator(".source").count() == 1


def test_errors_say_what_to_do_and_a_scanned_page_is_named(address, page):
    from fpdf import FPDF

    page.goto(address)
    check(page)
    page.wait_for_selector("#error:has-text('Paste an answer')")
    upload(page, "empty.txt", b" ")
    page.wait_for_selector("#error:has-text('empty.txt is empty')")
    upload(page, "big.txt", b"a " * 110_000)
    page.wait_for_selector("#error:has-text('big.txt was not added. That is more than')")

    scan = FPDF()
    scan.set_font("helvetica")
    scan.add_page()
    scan.multi_cell(0, text=FACT)
    scan.add_page()
    scan.rect(10, 10, 150, 200, "F")
    upload(page, "scan.pdf", bytes(scan.output()))
    assert "page 2" in page.inner_text(".source .notice:not(:empty)")
    upload(page, "answer.txt", FACT.encode(), "#answer-file")
    check(page)
    assert "scan.pdf, page 1" in page.inner_text(".card")
