"""A pptx deck: each slide is a page, under its title."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from entails.documents.formats.number_formats import shown
from entails.documents.formats.parts import Cell, Part, Row, Sheet, Text, flattened, some, warn
from entails.documents.inline import raised

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def _paragraphs(body: Any, page: int, *, listed: bool = False) -> Iterator[Text]:
    for paragraph in body.iter(f"{_A}p"):
        pieces = [""]
        for run in paragraph.iterchildren(f"{_A}r", f"{_A}br", f"{_A}fld"):
            style = next(run.iterchildren(f"{_A}rPr"), run)
            if style.get("strike", "noStrike") == "noStrike" and run.get("type") != "slidenum":
                text = run.findtext(f"{_A}t", "\n")
                is_raised = float(style.get("baseline", "0").rstrip("%")) > 0
                pieces.append(raised(pieces[-1], text) if is_raised else text)
        level = next((int(p.get("lvl", 0)) for p in paragraph.iterchildren(f"{_A}pPr")), 0)
        marks = {child.tag.removeprefix(_A) for child in paragraph.iterfind(f"{_A}pPr/*")}
        is_item = level or marks & {"buChar", "buAutoNum"} or (listed and "buNone" not in marks)
        if text := "".join(pieces).strip():
            yield Text.of(text, page, item=level + 1 if is_item else 0)


def _words(body: Any) -> str:
    return flattened(list(_paragraphs(body, 0)))


def _table(table: Any, page: int) -> Sheet:
    sheet = Sheet()
    for number, row in enumerate(table.rows):
        heads = not number and table.first_row and len(table.columns) > 2
        cells = [
            Cell(_words(cell._tc), min(cell.span_width, 100), cell.span_height, heads)
            for cell in row.cells
            if not cell.is_spanned
        ]
        sheet.rows.append(Row(cells, page))
    return sheet


def _chart(chart: Any, page: int) -> Iterator[Part]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield Text.of(chart.chart_title.text_frame.text, page)
    for plot in chart.plots:
        names = [" ".join(labels) for labels in plot.categories.flattened_labels]
        columns = [["", *names]]
        for series in plot.series:
            code = series._element.findtext("{*}val//{*}formatCode")
            values = ("" if value is None else shown(value, code) for value in series.values)
            columns.append([series.name, *values])
        rows = enumerate(zip(*columns, strict=False))
        yield Sheet([Row([Cell(text, heads=not n) for text in row], page) for n, row in rows])


def _shapes(shapes: Iterable[Any], page: int) -> Iterator[Part]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if shape._element.xpath("./*/p:cNvPr[@hidden='1' or @hidden='true']"):
            continue
        if hasattr(shape, "shapes"):
            yield from _shapes(shape.shapes, page)
        elif getattr(shape, "has_table", False):
            yield _table(shape.table, page)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart, page)
        else:
            kind = shape.placeholder_format.type.name if shape.is_placeholder else ""
            yield from _paragraphs(shape._element, page, listed=kind in ("BODY", "OBJECT"))


def read(content: bytes, name: str) -> Iterator[Part]:
    from pptx import Presentation
    from pptx.oxml import parse_xml

    hidden = []
    for page, slide in enumerate(Presentation(io.BytesIO(content)).slides, 1):
        if slide.element.get("show") in ("0", "false"):
            hidden.append(str(page))
            continue
        title = slide.shapes.title
        heading = "" if title is None else _words(title.element)
        parts = list(_shapes((shape for shape in slide.shapes if shape != title), page))
        for link in slide.part.rels.values():
            if link.reltype.endswith("/diagramData"):
                parts += _paragraphs(parse_xml(link.target_part.blob), page, listed=True)
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        if notes is not None and (spoken := list(_paragraphs(notes.element, page))):
            parts += [Text.of("Speaker's notes", page, heading=2), *spoken]
        if heading or parts:
            yield Text.of(heading or f"Slide {page}", page, heading=1)
            yield from parts
    if hidden:
        warn(name, f"slide {some(hidden)} is hidden, and is not read. Unhide it if it should be.")
