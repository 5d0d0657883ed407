"""Rows of delimited text put into words, so that each number has its column's name; and counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from entails.language.arithmetic.derivation import figure
from entails.language.arithmetic.mentions import FIELD, PERCENT, PLAIN, Mention, stems

_BRIEF = re.compile(r"(?<=\. )Its ([^.\n]{1,60}?) is ")
_BARE_COMMA = re.compile(r"[^\W\d],\w|\d,[^\W\d]")
_NUMERIC = re.compile(r"\W{0,2}\d")
_VALUE = re.compile(r"[^\n]{1,80}?(?=\.(?:\s|$)|\n|$)")
_WEEKDAY = re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_LIST = re.compile(r"(?:, [^,.:;\n]{1,40}){1,20}?,? (?:and|or) [^,.:;\n]{1,30}")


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


def tallies(text: str) -> list[Mention]:
    """How many rows have each field, and each value of it; how many items each list has."""

    def tally(count: int, what: str, kind: str, words: str) -> Mention:
        near = stems(words)
        return Mention(
            0, 0, f"{count} {what}", count, PLAIN, beside=(kind,), near=near, around=near
        )

    columns: Counter[str] = Counter()
    values: Counter[str] = Counter()
    for field in FIELD.finditer(text):
        columns[field[1]] += 1
        if value := _VALUE.match(text, field.end()):
            values[f"{field[1]} {value[0]}"] += 1
    sizes = {count: column for column, count in reversed(columns.items()) if count > 1}
    found = [
        tally(n, f"entries for {name}", "rows", " ".join(columns)) for n, name in sizes.items()
    ]
    found += [
        tally(n, f"entries with {name}", "alike", name) for name, n in values.items() if n > 1
    ]
    for items in _LIST.finditer(text):
        count = items[0].count(",") + 2 - bool(re.search(r", (?:and|or) ", items[0]))
        before = text[max(0, items.start() - 60) : items.start()].rpartition(". ")[2]
        what = f"items in “… {before.rpartition(' ')[2]}{items[0]}”"
        found.append(tally(count, what, "list", before + items[0]))
    if len(days := set(_WEEKDAY.findall(text))) > 1:
        found.append(tally(len(days), "days of the week are listed", "weekdays", "days week open"))
    return found


def column_sums(found: Iterable[Mention]) -> list[Mention]:
    columns = defaultdict(list)
    for mention in found:
        if mention.column and not mention.is_moment and mention.dimension != PERCENT:
            if not mention.in_total_row:
                columns[mention.column, mention.unit].append(mention.sign * mention.value)
    return [
        Mention(0, 0, f"{figure(total)} (total {name})", total, unit, near=words, around=words)
        for (name, unit), values in columns.items()
        if len(values) > 2
        for total, words in [(abs(sum(values)), stems(name))]
    ]
