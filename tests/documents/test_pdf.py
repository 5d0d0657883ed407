from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from saved import pdf, said_by

import entails
from entails.documents.files import parse_document

YORK = "The Stores of York is 7. The Staff of York is 35."
ROWS = [("City", "Stores", "Staff"), ("Leeds", "4", "90"), ("York", "7", "35")]


def table(rows, **options):
    def draw(report):
        with report.table(rows, **options):
            pass

    return draw


def by_column(report):
    for column, cells in enumerate(
        zip(*ROWS, *[(f"T{n}", "1", "2") for n in range(9)], strict=True)
    ):
        for row, cell in enumerate(cells):
            report.text(20 + 40 * column, 50 + 6 * row, cell)


def sideways(report):
    with report.rotation(90, 100, 150):
        for row, cells in enumerate(ROWS):
            for column, cell in enumerate(cells):
                report.text(20 + 40 * column, 120 + 6 * row, cell)


@pytest.mark.parametrize(
    "draw",
    [
        table(ROWS),
        table(ROWS, borders_layout="NONE", text_align=("LEFT", "RIGHT", "RIGHT")),
        table(ROWS, width=46, text_align=("LEFT", "RIGHT", "LEFT")),
        table([*ROWS[:2], ("Newcastle upon Tyne and Gateshead", "", "8"), ROWS[2]], width=80),
        table([ROWS[0], *[(f"T{n}", "1", "2") for n in range(40)], ROWS[2]]),
        table([ROWS[0], *[(f"T{n}", "1", "2") for n in range(40)], ROWS[2]], repeat_headings=0),
        by_column,
        sideways,
    ],
)
def test_cells_stay_apart_and_under_their_headers(draw):
    assert any(found.endswith(YORK) for found in said_by(pdf(draw, footer="{}"), "a.pdf"))


def test_a_blank_cell_shifts_nothing():
    assert (
        said_by(pdf(table([*ROWS[:2], ("York", "", "35")])), "a.pdf")[-1]
        == "The Staff of York is 35."
    )


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("The dose is 35-\n90 mg.", "The dose is 35-90 mg."),
        ("It is for the treat-\nment of dogs.", "It is for the treatment of dogs."),
        ("It lasts for forty-\nminute spells.", "It lasts for forty-minute spells."),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_is_kept_unless_it_breaks_a_word(text, read):
    assert said_by(pdf(text), "a.pdf") == [read]


@pytest.mark.parametrize("footer", ["{}", "Page {} of 2", "- {} -", "Acme Ltd, page {}"])
def test_a_sentence_runs_on_past_headers_and_footers(footer):
    content = pdf("The clinic will not", "treat a dog.", header="Valid until 2035.", footer=footer)
    found = said_by(content, "a.pdf")
    assert "The clinic will not treat a dog." in found
    assert " ".join(found).count("2035") == 1


def test_a_list_keeps_its_heading_from_page_to_page():
    def first(report):
        report.write_html("<h2>Exclusions</h2><ul><li>Flood</li><li>War</li></ul>")

    def second(report):
        report.write_html("<ul><li>Theft</li></ul>")

    assert "Exclusions: Theft" in said_by(pdf(first, second, header="Acme", footer="{}"), "a.pdf")


def test_struck_white_and_raised_text_is_read_as_seen():
    def draw(report):
        report.write_html("Pay <s>$90</s> $35 for 120<sup>3</sup> seats.")
        report.text(20, -50, "Off the page.")
        report.set_text_color(255)
        report.text(20, 100, "White on white.")
        report.rect(10, 140, 100, 20, "F")
        report.text(20, 150, "White on black.")

    assert said_by(pdf(draw), "a.pdf") == ["Pay $35 for 120 [3] seats.", "White on black."]


def scan(report):
    report.image(Image.new("L", (8, 8)), 0, 0, 210, 280)


def test_a_scan_is_named_even_with_a_page_number():
    with pytest.raises(entails.InputError, match=r"a\.pdf has no text"):
        said_by(pdf(scan), "a.pdf")
    with pytest.warns(UserWarning, match="no text on page 2"):
        said_by(pdf("It opened.", scan, footer="Page {}"), "a.pdf")


WORDS = st.sampled_from("the Leeds clinic will not treat 35 dogs, cats at weekends. Nobody".split())


@settings(max_examples=25)
@given(st.lists(WORDS, min_size=3, max_size=120), st.integers(50, 180), st.sampled_from("LJ"))
def test_wrapped_text_keeps_its_words_in_order(words, width, align):
    content = pdf(lambda report: report.multi_cell(width, 5, " ".join(words), align=align))
    assert parse_document(content, "a.pdf").text.split() == words


def test_many_threads_may_read_at_once():
    content = pdf(table(ROWS))
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: said_by(content, "a.pdf")[-1], range(40))) == {YORK}
