from datetime import date

import docx
import openpyxl
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from saved import said_by, saved

from entails.documents.formats.number_formats import shown

ROWS = [("Region", "City", "Stores"), ("North", "Leeds", "4"), ("", "York", "7")]
YORK = "The City of North is York. The Stores of York is 7."


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def word(inside):
    document = docx.Document()
    document.styles.add_style("Gone", 2).font.hidden = True
    document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{inside}</w:p>"))
    return document


@pytest.mark.parametrize(
    "middle",
    [
        run("12", "<w:strike/>") + run("90", '<w:strike w:val="0"/>'),
        run("12", "<w:vanish/>") + run("12", '<w:rStyle w:val="Gone"/>') + run("90"),
        f"<w:del><w:r><w:delText>12</w:delText></w:r></w:del><w:ins>{run('90')}</w:ins>",
        f"<w:moveFrom>{run('12')}</w:moveFrom><w:moveTo>{run('90')}</w:moveTo>",
        f'<w:fldSimple w:instr="REF a">{run("90")}</w:fldSimple>',
        f"{field('begin')}<w:r><w:instrText>REF a</w:instrText></w:r>{field('separate')}{run('90')}{field('end')}",
        f"<w:sdt><w:sdtContent><w:hyperlink>{run('9')}{run('0')}</w:hyperlink></w:sdtContent></w:sdt>",
    ],
    ids=range(7),
)
def test_word_is_read_with_its_changes_accepted(middle):
    document = word(run("The term is ") + middle + run(" months."))
    assert said_by(saved(document), "a.docx") == ["The term is 90 months."]


def test_word_keeps_notes_boxes_and_page_headers():
    above = run("3", '<w:vertAlign w:val="superscript"/>')
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run('Boxed.')}</w:p></w:txbxContent></w:pict></w:r>"
    document = word(
        run("It seats 120") + above + '<w:r><w:footnoteReference w:id="2"/></w:r>' + box
    )
    notes = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{run("Not now.")}</w:p></w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), "text/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.sections[0].header.paragraphs[0].text = "It ends in 2035."
    text = " ".join(said_by(saved(document), "a.docx"))
    assert all(s in text for s in ("It ends in 2035.", "120 [3] [1]", "[1] Not now.", "Boxed."))


def test_word_keeps_headings_lists_and_merged_cells():
    document = docx.Document()
    document.add_heading("Closed")
    document.add_paragraph("Shops", "List Bullet")
    document.add_paragraph("Bath", "List Bullet 2")
    table = document.add_table(3, 3)
    for number, text in enumerate(cell for row in ROWS for cell in row):
        table.cell(*divmod(number, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    found = said_by(saved(document), "a.docx")
    assert (found[2], found[-1]) == ("Closed: Shops: Bath", f"Closed: {YORK}")


def test_a_workbook_is_read_as_it_is_shown():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [("Report",), (), *ROWS, ("South", "Bath", 9), ("East", "Ely", "=1+1")]:
        sheet.append([None, *row])
    sheet.merge_cells("B1:D1")
    sheet.merge_cells("B4:B5")
    sheet.row_dimensions[6].hidden = True
    book.create_sheet("Draft").sheet_state = "hidden"
    book["Draft"]["A1"] = "Bath"
    rates = book.create_sheet("Rates")
    for row in [("Plan", "Old", "Rate"), ("Pro", 0.9, 0.35)]:
        rates.append(row)
    rates["C2"].number_format = "0%"
    rates.column_dimensions["B"].hidden = True
    with pytest.warns(UserWarning) as caught:
        found = said_by(saved(book), "a.xlsx")
    assert YORK in found[-5] and found[-1] == "Rates: The Rate of Pro is 35%."
    assert "Bath" not in " ".join(found)
    warned = " ".join(str(warning.message) for warning in caught)
    assert all(s in warned for s in ("D7 has no saved value", "hidden rows", "Draft: it is hidden"))


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (7.0, "General", "7"),
        (0.1 + 0.2, "General", "0.3"),
        (0.355, "0.0%", "35.5%"),
        (1250, '"$"#,##0.00', "$1,250.00"),
        (-1250, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "-$1,250"),
        (2.5, "#,##0 [$€-407]", "3 €"),
        (501, "00000", "00501"),
        (1_250_000, '0.0#,,"M"', "1.25M"),
        (12345, "0.00E+00", "12345"),
        (date(2025, 2, 1), "mm/dd/yy", "1 February 2025"),
        (date(2025, 2, 1), "mmm-yy", "February 2025"),
    ],
)
def test_a_number_is_read_in_its_format(value, code, text):
    assert shown(value, code) == text


@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#,.%";$[]\\_-', max_size=12))
def test_any_format_shows_some_number_with_its_sign(value, code):
    text = shown(value, code)
    assert any(map(str.isdigit, text)) and (value >= 0 or text.startswith("-"))


def test_slides_are_read_under_their_titles():
    deck = pptx.Presentation()
    first, hidden, last = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (1, 1, 6))
    first.shapes.title.text, first.placeholders[1].text = "Myths", "Cats need milk"
    struck = first.placeholders[1].text_frame.paragraphs[0].add_run()
    struck.text = " daily"
    struck.font._element.set("strike", "sngStrike")
    first.notes_slide.notes_text_frame.text = "Go slowly."
    hidden.shapes.title.text = "Secret"
    hidden.element.set("show", "0")
    table = last.shapes.add_table(3, 3, 0, 0, 900, 900).table
    for number, text in enumerate(cell for row in ROWS for cell in row):
        table.cell(*divmod(number, 3)).text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    data = CategoryChartData()
    data.categories = ["Bath"]
    data.add_series("Share", [0.35], "0%")
    last.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 1000, 900, 900, data)
    with pytest.warns(UserWarning, match="slide 2 is hidden"):
        found = said_by(saved(deck), "a.pptx")
    assert {
        "Myths: Cats need milk",
        "Myths: Speaker's notes: Go slowly.",
        f"Slide 3: {YORK}",
        "Slide 3: The Share of Bath is 35%.",
    } <= set(found)
    assert "Secret" not in found
