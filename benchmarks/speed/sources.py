"""`check` of five claims against large sources, whole process"""

import html
import textwrap
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

import entails
from entails.encoder.cache import cache_root
from speed.inputs import Inputs
from speed.measuring import Timing, command, timed
from speed.table import Line, duration, times


def _write_pdf(path: Path, text: str) -> None:
    """Text alone, uncompressed, so the file is a little larger than its text."""
    from fpdf import FPDF

    report, lines = FPDF(), []
    report.set_compression(False)
    report.set_font("helvetica", size=10)
    for paragraph in text.encode("latin-1", "replace").decode("latin-1").splitlines():
        lines += [*textwrap.wrap(paragraph, 100), ""]
    for number, line in enumerate(lines):
        if number % 56 == 0:
            report.add_page()
        if line:
            report.text(15, 20 + number % 56 * 4.6, line)
    report.output(str(path))


def _write_as(path: Path, text: str) -> None:
    if path.suffix == ".pdf":
        _write_pdf(path, text)
    elif path.suffix == ".docx":
        import docx

        document = docx.Document()
        for paragraph in text.splitlines():
            document.add_paragraph("".join(filter(str.isprintable, paragraph)))
        document.save(str(path))
    elif path.suffix == ".html":
        path.write_text("".join(f"<p>{html.escape(x)}</p>\n" for x in text.splitlines()), "utf-8")
    else:
        path.write_text(text, "utf-8")


def _pdfium_alone(path: Path) -> Timing:
    import pypdfium2

    pages = pypdfium2.PdfDocument(path)
    return timed(lambda: sum(len(page.get_textpage().get_text_range()) for page in pages))


def lines(inputs: Inputs) -> Iterator[Line]:
    pages = inputs.pages()
    said = [p.text for p in entails.Sources(pages[:20]).passages if 80 < len(p.text) < 200]
    first, second = (inputs.write(f"{n}.md", " ".join(said[n : n + 5])) for n in (0, 5))

    # An index of its own, beside the usual graphs.
    command("check", first, "-s", second, "-m", "large")
    command("check", first, "-s", second, "-m", "base")
    (cache := inputs.scratch / "cache").mkdir()
    for graph in cache_root().glob("*int8*"):
        (cache / graph.name).symlink_to(graph)

    def check(answer: Path, source: Path, model: str) -> Timing:
        return command("check", answer, "-s", source, "-m", model, ENTAILS_CACHE=cache)

    def twice(work: str, source: Path, model: str, compared: str = "") -> Iterator[Line]:
        command("index", "--clear", ENTAILS_CACHE=cache)
        yield Line(f"{work}, `{model}`", cold := check(first, source, model), compared)
        again = check(second, source, model)
        yield Line("Another answer against the same", again, times(again, cold, "the first"))

    text = "\n\n".join(islice(cycle(pages), 200_000 if len(pages) < 500 else 8000))
    source = inputs.write("source.txt", text[:10_000])
    yield Line("10 kB of text, `base`", check(first, source, "base"))
    size = inputs.scaled(10_000_000)
    yield from twice(f"{size / 1e6:g} MB of text", inputs.write("source.txt", text[:size]), "base")

    _write_pdf(pdf := inputs.scratch / "report.pdf", text[: size * 2 // 3])
    peer = f"PDFium alone takes {duration(_pdfium_alone(pdf).seconds)} to give its letters"
    yield from twice(f"A PDF of {pdf.stat().st_size / 1e6:.1f} MB, all text", pdf, "base", peer)

    count = inputs.scaled(1000)
    longer = ["\n\n".join(islice(cycle(pages), at, at + 4)) for at in range(0, 4 * count, 4)]
    for name, texts, kinds, models in (
        ("short Markdown", pages, ["md"], ["base"]),
        ("Markdown", longer, ["md"], ["base", "large"]),
        ("Markdown, HTML, PDF and Word", longer, ["md", "html", "pdf", "docx"], ["large"]),
    ):
        (folder := inputs.scratch / name).mkdir()
        for number, page, kind in zip(range(count), cycle(texts), cycle(kinds)):
            _write_as(folder / f"{number}.{kind}", page)
        total = sum(map(len, islice(cycle(texts), count))) / 1e6
        for model in models:
            yield from twice(f"{count:,} {name} files, {total:.1f} MB of text", folder, model)
