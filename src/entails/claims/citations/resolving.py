"""From each key of a citation mark to the source that it names."""

from collections.abc import Iterable, Sequence

from entails.claims.citations.footers import read_footer
from entails.claims.citations.marks import CitationMark
from entails.claims.citations.names import (
    MISSING,
    UNRESOLVED,
    Catalogue,
    NamedSource,
    Unfound,
    catalogue,
    number_of,
    only,
)


class _Resolver:
    def __init__(
        self, marks: Sequence[CitationMark], answer: str, sources: Catalogue, ordered: bool
    ) -> None:
        self.sources, self.ordered = sources, ordered and len(sources.texts) > 1
        cited = {number_of(key) for mark in marks for key in mark.keys}
        self.from_zero = 0 in cited
        # A record's "id: 2" must not take the place of the second of several unnumbered sources.
        count = len(sources.texts)
        all_have_ids = len(set().union(*sources.ids.values())) == count
        uses_ids = any(n in cited and (all_have_ids or n > count) for n in sources.ids)
        self.own = sources.labels or (sources.ids if uses_ids else {})
        self.numbered = {index for indices in self.own.values() for index in indices}
        entries = read_footer(answer, sources).entries
        self.defined = {entry.label: self.first(entry.names) for entry in entries if entry.label}
        self.renumbered = any(
            isinstance(found, int) and number_of(label) is not None and found != self.plain(label)
            for label, found in self.defined.items()
        )

    def by_place(self, number: int, from_zero: bool) -> int | Unfound:
        if not self.ordered:
            return UNRESOLVED
        index = number if from_zero or self.from_zero else number - 1
        if index >= len(self.sources.texts):
            return MISSING
        return UNRESOLVED if index in self.numbered or index < 0 else index

    def plain(self, key: str, from_zero: bool = False) -> int | Unfound:
        if (number := number_of(key)) is None:
            return self.sources.find(key)
        if number in self.own:
            return only(self.own[number])
        if len(self.numbered) == len(self.sources.texts):
            return MISSING
        return self.by_place(number, from_zero)

    def first(self, names: Iterable[str]) -> int | Unfound:
        found = [self.plain(name) for name in names]
        indices = (each for each in found if isinstance(each, int))
        return next(indices, MISSING if MISSING in found else UNRESOLVED)

    def key(self, key: str, mark: CitationMark) -> int | Unfound:
        if mark.name:
            if (named := self.sources.find(mark.name)) is not UNRESOLVED:
                return named
        if (defined := self.defined.get(key, UNRESOLVED)) is not UNRESOLVED:
            return defined
        if self.renumbered and key in self.defined:
            return UNRESOLVED
        return self.plain(key, mark.from_zero)


def resolve(
    marks: Sequence[CitationMark],
    answer: str,
    sources: Sequence[NamedSource],
    *,
    ordered: bool = True,
) -> list[tuple[int | Unfound, ...]]:
    """For each mark, what each of its keys names: an index, ``MISSING`` or ``UNRESOLVED``.

    An address or name in the mark comes first, then the answer's footer, then a source's own
    number, id or name, and last its place in a list of two or more. Pass ``ordered=False``
    where places mean nothing, as in a folder. A name that several sources share is unresolved.
    """
    if not sources:
        return [(MISSING,) * len(mark.keys) for mark in marks]
    resolver = _Resolver(marks, answer, catalogue(sources), ordered)
    return [tuple(resolver.key(key, mark) for key in mark.keys) for mark in marks]
