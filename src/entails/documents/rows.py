"""A table's rows put into words, so that each value is read with its row's and column's names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from entails.documents.inline import shortened
from entails.language.readable import ALPHANUMERIC

_MARKS = dict.fromkeys(map(ord, "✓✔✅☑"), "yes") | dict.fromkeys(map(ord, "✗✘❌✕✖❎☒🚫⛔"), "no")
_MARKS[0xFE0F] = ""
_UNNAMED = ("value", "details", "detail", "description")
_NUMBER = re.compile(r"#?\d{1,20}\.?")
_SHORT_NAME = 12


class Saying(NamedTuple):
    text: str
    brief: str
    """The same, for when its owner has just been named."""
    owner: str = ""


def saying(owner: str, name: str, value: str) -> Saying:
    stop = "" if value.endswith((".", "!", "?")) else "."
    if not (owner and name):
        text = f"{owner or name}: {value}{stop}" if owner or name else f"{value}{stop}"
        return Saying(text, text)
    text = f"The {name} of {owner} is {value}{stop}"
    return Saying(text, f"Its {name} is {value}{stop}" if is_long(owner) else text, owner)


def in_words(cell: str) -> str:
    """With "yes" and "no" for ticks and crosses."""
    return cell if cell.isascii() else cell.translate(_MARKS)


def is_long(owner: str) -> bool:
    return len(owner) > _SHORT_NAME


def in_a_row(sayings: Iterable[Saying]) -> Iterator[str]:
    """A long name is not repeated from one saying to the next."""
    owner = ""
    for said in sayings:
        yield said.brief if said.owner == owner else said.text
        owner = said.owner


@dataclass(frozen=True, slots=True)
class Table:
    columns: tuple[str, ...]
    keys: int = 1
    """How many cells, from the left, it takes to say which row is meant."""
    grouped: bool = False
    """Whether the first cell names a group of rows, and the second names the row by itself."""

    @classmethod
    def of(cls, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> "Table":
        """Only the first two cells of each row are looked at."""
        full = [row for row in rows if len(row) > 1]
        repeats = len({row[0] for row in full} - {""}) < len(full)
        numbered = all(_NUMBER.fullmatch(row[0]) and row[1][:1].isalpha() for row in full)
        short = all(len(row[1]) <= 40 for row in full)
        keys = 2 if len(columns) > 2 and short and (repeats or numbered) else 1
        names = {row[1] for row in full if row[1][:1].isalpha()}
        grouped = keys == 2 and repeats and len(names) == len(full)
        return cls(tuple(map(shortened, columns)), keys, grouped)

    def fits(self, cells: Sequence[str]) -> bool:
        """A row with a cell too many has shifted, and no one can say where."""
        return not any(cells[len(self.columns) :])

    def owner(self, cells: Sequence[str]) -> str:
        return ", ".join(
            f"{name} {cell}".strip() if _NUMBER.fullmatch(cell) else shortened(cell)
            for name, cell in zip(self.columns[: self.keys], cells, strict=False)
            if cell
        )

    def sayings(self, cells: Sequence[str]) -> Iterator[tuple[int, Saying]]:
        """What each cell after the first says, with the cell's number."""
        fits, first = self.fits(cells), self.owner(cells[:1])
        whole = cells[1] if self.grouped and cells[1:] else self.owner(cells[: self.keys])
        for number, cell in enumerate(cells[1:], 1):
            value = in_words(cell)
            if not ALPHANUMERIC.search(value):
                continue
            if not fits:
                yield number, saying(first, "", value)
                continue
            name = self.columns[number]
            if len(self.columns) == 2 and name.lower() in _UNNAMED:
                name = ""
            yield number, saying(first if number < self.keys else whole, name, value)
