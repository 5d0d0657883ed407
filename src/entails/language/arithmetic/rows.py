"""Rows of delimited text put into words, so that each number has its column's name."""

import re
from collections.abc import Iterable, Iterator

from entails.language.arithmetic.mentions import FIELD

_BRIEF = re.compile(r"(?<=\. )Its ([^.\n]{1,60}?) is ")
_BARE_COMMA = re.compile(r"[^\W\d],\w|\d,[^\W\d]")
_NUMERIC = re.compile(r"\W{0,2}\d")


def _cells(line: str) -> list[str]:
    if "|" in line or "\t" in line:
        return [cell.strip() for cell in re.split(r"[|\t]", line.strip("| "))]
    if ", " not in line and _BARE_COMMA.search(line):
        return line.split(",")
    cells = line.split(", ")
    listed = len(cells) > 2 and not line.endswith(".") and all(len(cell) < 25 for cell in cells)
    return cells if listed and (line.islower() or _NUMERIC.match(cells[-1])) else []


def worded(texts: Iterable[str]) -> Iterator[str]:
    """Each line of the texts, with "Monday,84" as "The loaves of Monday is 84."."""
    header: list[str] = []
    for text in texts:
        for line in text.splitlines():
            if ". Its " in line and (first := FIELD.match(line)):
                yield _BRIEF.sub(lambda brief: f"The {brief[1]} of {first[2]} is ", line)
                continue
            cells = _cells(line) if len(line) < 300 else []
            if len(cells) < 3 or any(len(cell) > 60 for cell in cells):
                yield line
            elif not any(_NUMERIC.match(cell) for cell in cells):
                header = cells
                yield line
            else:
                names = header
                if len(names) != len(cells):
                    names = [f"#{chr(ord('A') + n % 26)}" for n in range(len(cells))]
                row = next((cell for cell in cells if cell[:1].isalpha()), "the row")
                fields = zip(names, cells, strict=True)
                yield " ".join(f"The {name} of {row} is {cell}." for name, cell in fields if cell)
