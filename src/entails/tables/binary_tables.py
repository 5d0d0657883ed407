"""Rows of xlsx workbooks and Parquet files."""

import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO

from entails.core.errors import EntailsError, InputError, MissingExtraError
from entails.documents.streams import require_modest_expansion, require_modest_zip
from entails.tables.columns import Layout, Record
from entails.tables.delimited import HEADER_SEARCH, under_header

Expect = Callable[[int], None]
"""Told how many rows there are, once that is known."""


def _xlsx(file: IO[bytes], name: str, layout: Layout, expect: Expect) -> Iterator[Record]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    require_modest_zip(name, file)
    with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
        sheets = load_workbook(file, read_only=True, data_only=True).worksheets
    titles = ", ".join(sheet.title for sheet in sheets)
    tables, widest = [], list[str]()
    for sheet in sheets:
        if layout.sheet and sheet.title.lower() != layout.sheet.lower():
            continue
        size = sheet.max_row or 0
        sheet.reset_dimensions()  # Some programs state them wrongly, which would lose rows.
        rows = (
            (number, [unescape(cell) if isinstance(cell, str) else cell for cell in cells])
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1)
        )
        for _, cells in islice(rows, HEADER_SEARCH):
            names = [str(cell) for cell in cells if cell is not None]
            widest = max(widest, names, key=len)
            if layout.is_header(names):
                tables.append((sheet.title, size, cells, rows))
                break
    if len(tables) > 1 or (layout.sheet and not widest):
        problem = "several sheets hold pairs" if tables else f"there is no sheet '{layout.sheet}'"
        raise InputError(f"{name}: {problem}. Choose one of {titles} with --sheet.")
    if not tables:
        raise InputError(f"{name}: {layout.missing(widest)}")
    title, size, header, rows = tables[0]
    expect(size)
    yield from under_header(header, rows, f"{name}, sheet {title}, row")


def _parquet(file: IO[bytes], name: str, layout: Layout, expect: Expect) -> Iterator[Record]:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise MissingExtraError("Parquet", "parquet") from error

    table = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    if not layout.is_header(table.schema_arrow.names):
        raise InputError(f"{name}: {layout.missing(table.schema_arrow.names)}")
    metadata = table.metadata
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            require_modest_expansion(
                name, column.total_compressed_size, column.total_uncompressed_size
            )
    expect(metadata.num_rows)
    rows = (row for batch in table.iter_batches(16, use_threads=False) for row in batch.to_pylist())
    for number, row in enumerate(rows, 1):
        yield Record(f"{name}, row {number}", {k: None if v != v else v for k, v in row.items()})


def records(file: IO[bytes], name: str, layout: Layout, expect: Expect) -> Iterator[Record]:
    kind, read = ("Parquet", _parquet) if file.read(4) == b"PAR1" else ("xlsx", _xlsx)
    file.seek(0)
    try:
        yield from read(file, name, layout, expect)
    except EntailsError:
        raise
    except Exception as error:  # Both libraries let many kinds of error through.
        raise InputError(
            f"{name} is damaged, or is not {kind} ({error}). Save it again."
        ) from error
