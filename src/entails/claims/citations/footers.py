"""Lists of references at the foot of an answer: "[1]: https://…", "Sources: [1] Handbook"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entails.claims.citations.code import without_code
from entails.claims.citations.keys import keys_of
from entails.claims.citations.names import (
    MISSING,
    SOURCE_ABROAD,
    URL,
    Catalogue,
    NamedSource,
    catalogue,
)

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS + "⁻˒", "0123456789-,")

_TITLE = (
    rf"(?:sources?(?: used| cited)?|references?|citations?|footnotes?|works cited|{SOURCE_ABROAD})"
)
_HEADER = re.compile(rf"[#*_ ]{{0,8}}{_TITLE}[*_]{{0,2}}(?: ?[:：][*_]{{0,2}}|\s*$)", re.IGNORECASE)
_TRAILING_HEADER = re.compile(rf"(?<=[.!?] )\**{_TITLE}:\**(?= \[\w+\]:? \w)", re.IGNORECASE)
_BULLET = re.compile(r"\s*(?:[-*•+] |(?P<number>[0-9]{1,3})[.)] )?\s*")
_LABEL = re.compile(rf"\[\^?([\w -]{{1,30}})\](?!\():?|(?<!\S)([{SUPERSCRIPTS}]{{1,3}})")
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\(([^\s()]{1,2000})\)")
_TRIM = ' \t\r,;.:*_-–—|()<>"“”'
_LONGEST_LINE = 4000


class Entry(NamedTuple):
    label: str | None
    """The key that it defines."""
    names: tuple[str, ...]
    """What it defines the key as, the surest first."""
    only_reference: bool
    """Whether it names a source that may be there, and says nothing else."""


class Footer(NamedTuple):
    entries: list[Entry]
    spans: list[tuple[int, int]]


def _entry(label: str | None, body: str, sources: Catalogue) -> Entry:
    body = _LINK.sub(r"\1 \2", body)
    addresses = [address.rstrip(".,;") for address in URL.findall(body)]
    words = URL.sub("", body).strip(_TRIM)
    keys = keys_of(words, sources, cued=True) if words else ()
    key = label and next(iter(keys_of(label, sources)), label)
    names = (*addresses, *keys)
    there = all(_may_be_there(name, sources) for name in names or [key or ""])
    named = keys or not words or sources.opens_with(words)
    return Entry(key, names, there and bool(named) and bool(names or key))


def _may_be_there(key: str, sources: Catalogue) -> bool:
    if key.isascii() and key.isdigit():
        count = len(sources.texts)
        return count < 2 or int(key) <= count or sources.has_number(int(key))
    return sources.find(key) is not MISSING


def _entries(line: str, listed: bool, sources: Catalogue) -> Iterator[Entry]:
    """Outside a list of references, only a line that opens with a label and defines it."""
    bullet = _BULLET.match(line)
    assert bullet
    line = line[bullet.end() :]
    labels = list(_LABEL.finditer(line))
    if labels and not line[: labels[0].start()].strip("*_"):
        ends = [label.start() for label in labels[1:]] + [len(line)]
        bodies = [line[label.end() : end] for label, end in zip(labels, ends, strict=True)]
        if listed or bodies[0].strip(_TRIM):
            for label, body in zip(labels, bodies, strict=True):
                name = label[1] or label[2].translate(FROM_SUPERSCRIPT)
                entry = _entry(name, body, sources)
                defines = label[0].endswith(":") and entry.names
                known = defines or keys_of(name, sources)
                yield entry if known else entry._replace(only_reference=False)
    elif listed:
        yield _entry(bullet["number"], line, sources)


def read_footer(answer: str, sources: Catalogue) -> Footer:
    footer = Footer([], [])
    listed, heading = False, None
    for match in re.finditer(r"[^\n]+", without_code(answer)):
        line, start = match[0].rstrip(), match.start()
        if not line or len(line) > _LONGEST_LINE:
            continue
        if header := _HEADER.match(line) or _TRAILING_HEADER.search(line):
            start, line = start + header.start(), line[header.start() :]
            rest = line[len(header[0]) :]
            if not rest.strip():
                listed, heading = True, start
                continue
            entries = list(_entries(rest, True, sources))
        else:
            entries = list(_entries(line, listed, sources))
        footer.entries.extend(entries)
        if entries and all(entry.only_reference for entry in entries):
            first = start if heading is None else heading
            if footer.spans and not answer[footer.spans[-1][1] : first].strip():
                first = footer.spans.pop()[0]
            footer.spans.append((first, start + len(line)))
        elif not any(entry.label for entry in entries):
            listed = False
        heading = None
    return footer


def footer_spans(answer: str, sources: Sequence[NamedSource] = ()) -> list[tuple[int, int]]:
    """The stretches that only list references to the sources, and so assert nothing.

    An entry with words that are no source's name is left out, since it may be a claim.
    """
    return read_footer(answer, catalogue(sources)).spans
