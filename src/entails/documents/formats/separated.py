"""CSV and its kin, with any usual separator."""

import csv
import re
from collections import Counter
from itertools import islice

from entails.documents import streams
from entails.documents.formats.parts import Cell, Row, Sheet
from entails.documents.quoting import Rows

_DECLARED = re.compile(r'(?i)"?sep=(.)"?[,;\t]*\r?\n?')
_FENCE = re.compile(r"```\w*\s*")
_SAMPLE = 100


def _evenness(lines: list[str], separator: str) -> tuple[float, int]:
    """The share of the rows that it cuts into the usual number of cells, and that number."""
    widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    usual = max(widths.keys() - {0, 1}, key=lambda width: (widths[width], width), default=0)
    return widths[usual] / (widths.total() or 1), usual


def read(text: str) -> list[Sheet]:
    csv.field_size_limit(max(csv.field_size_limit(), streams.ROW_LIMIT))
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    lines = ["\n" if _FENCE.fullmatch(line) else line for line in lines]
    declared = _DECLARED.fullmatch(lines[0]) if lines else None
    first = int(bool(declared))
    sample = list(islice(filter(str.strip, lines[first:]), _SAMPLE))
    # Of those that do equally well a comma comes last, as it is also a decimal point.
    separator = declared[1] if declared else max("\t;|,", key=lambda s: _evenness(sample, s)[0])
    width = _evenness(sample, separator)[1]
    rows = Rows(iter(lines[first:]), separator, width, quoted_header=True).rows(first + 1)
    return [Sheet([Row(list(map(Cell, cells)), number) for number, cells in rows], headed=True)]
