"""JSON values that know where they stand in their text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from entails.language.sentences import Span

_TOKEN = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"|[\[\]{}]|[^\s,:\[\]{}"\ufeff]+')
_DECODER = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=str)
_GAP = re.compile(r"[\s\ufeff]*+")
_OPENING = re.compile(r'(?:\[\s*+){0,2}\{\s*+"|\[\s*+\[?\s*+"')
_BRACKET = re.compile(r"[\[{]")
_NESTED = re.compile(r"\{|\[\s*+\[")
_LINE_END = re.compile(r"[ \t.`]*+(?:[\r\n]|\Z)")
_DEEPEST = 100
_MOST_FAILURES = 200  # To word its error, the decoder counts the lines of the whole text.


@dataclass(slots=True)
class Node:
    start: int
    """Where its key begins, if it has one."""
    at: int
    end: int
    key: str = ""
    value: str | bool | None = None
    """A number is kept as it was written."""
    quoted: bool = False
    members: "list[Node] | None" = None
    items: "list[Node] | None" = None

    @property
    def is_scalar(self) -> bool:
        return self.members is None and self.items is None


def _node(token: re.Match[str], tokens: Iterator[re.Match[str]], depth: int) -> Node:
    node = Node(token.start(), *token.span(), quoted=token[0][0] == '"')
    if token[0] not in "[{":
        node.value = _DECODER.decode(token[0])
        return node
    if depth > _DEEPEST:
        raise RecursionError
    inner: list[Node] = []
    while (first := next(tokens))[0] not in "]}":
        inner.append(_node(next(tokens) if token[0] == "{" else first, tokens, depth + 1))
        if token[0] == "{":
            inner[-1].start, inner[-1].key = first.start(), _DECODER.decode(first[0])
    node.end = first.end()
    node.members, node.items = (inner, None) if token[0] == "{" else (None, inner)
    return node


def parse(text: str, start: int = 0, end: int | None = None) -> list[Node] | None:
    """The values of a JSON document or of JSON Lines; None for any other text."""
    end = len(text) if end is None else end
    nodes = []
    try:
        while (gap := _GAP.match(text, start, end)) and gap.end() < end:
            if text[gap.end()] not in "[{":
                return None
            _, start = _DECODER.raw_decode(text, gap.end())
            tokens = _TOKEN.finditer(text, gap.end(), start)
            nodes.append(_node(next(tokens), tokens, 0))
    except (ValueError, RecursionError):  # What is too deep for a record is read as plain text.
        return None
    return nodes


class Finder:
    """Finds JSON amid other text, from the top down."""

    def __init__(self, text: str) -> None:
        self.text, self.tried, self.failures = text, 0, 0

    def opening_in(self, start: int, end: int) -> Span | None:
        """A value that opens in this stretch, and ends its last line."""
        if start < self.tried or self.failures > _MOST_FAILURES:
            return None
        bracket = _BRACKET.search(self.text, start, end)
        while bracket and not _OPENING.match(self.text, bracket.start()):
            bracket = _BRACKET.search(self.text, bracket.end(), end)
        if not bracket:
            return None
        try:
            _, self.tried = _DECODER.raw_decode(self.text, bracket.start())
        except (ValueError, RecursionError) as error:
            self.tried, self.failures = getattr(error, "pos", end), self.failures + 1
            return None
        # A plain list in mid-line is part of a sentence, or of code.
        apart = bracket.start() == start or _NESTED.search(self.text, bracket.start(), self.tried)
        return (
            (bracket.start(), self.tried)
            if apart and _LINE_END.match(self.text, self.tried)
            else None
        )
