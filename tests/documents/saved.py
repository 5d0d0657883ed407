"""Source files, made as the programs that people use make them, and what is read from them."""

import io

from entails.documents.files import parse_document
from entails.evidence.passages import joined, passages


def said(text):
    """Each passage as a model reads it when it is chosen alone."""
    return [joined([passage]) for passage in passages(0, text)]


def said_by(content, name):
    return said(
        parse_document(content.encode() if isinstance(content, str) else content, name).text
    )


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf(*pages, header="", footer=""):
    """Each page is a text, or a function that draws it."""
    from fpdf import FPDF

    class Report(FPDF):
        def header(self):
            self.set_font("helvetica", size=11)
            self.text(20, 10, header)
            self.text(90, 288, footer.format(self.page_no()))
            self.set_y(30)

    report = Report()
    for page in pages:
        report.add_page()
        if callable(page):
            page(report)
        else:
            report.multi_cell(0, 5, page)
    return bytes(report.output())
