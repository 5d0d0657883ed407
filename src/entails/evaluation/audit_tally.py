"""Count a log's verdicts as they come, in memory that does not grow with the log."""

import heapq
from collections import Counter
from collections.abc import Mapping, Sequence

from entails.core.verdict import Verdict
from entails.evaluation import audit
from entails.evaluation.audit import AuditedRow, BadRow, Counts
from entails.evaluation.scores import wilson

MOST_VALUES = 1000
"""Of one column in a breakdown. Later ones are counted together."""
OTHER_VALUES = "(other values)"

_ORDER = ("unsupported", "supported", "abstained")
_CLAIM_SIZE = 500  # What a claim's figures and offsets weigh, in characters.


def outcome(verdict: Verdict) -> str:
    return "abstained" if verdict.abstained else _ORDER[verdict.entailed]


def _counts(seen: Counter[str]) -> Counts:
    rated = seen["supported"] + seen["unsupported"]
    rate = seen["supported"] / rated if rated else None
    return Counts(
        rows=rated + seen["abstained"] + seen["errors"],
        supported=seen["supported"],
        unsupported=seen["unsupported"],
        abstained=seen["abstained"],
        errors=seen["errors"],
        miscited=seen["miscited"],
        rate=rate,
        interval=None if rate is None else wilson(rate, rated),
    )


def _size(row: AuditedRow) -> int:
    evidence = (evidence.text for claim in row.verdict.claims for evidence in claim.evidence)
    texts = (row.id, row.question or "", row.answer, *row.sources, *row.groups.values(), *evidence)
    return sum(map(len, texts)) + _CLAIM_SIZE * len(row.verdict.claims)


class Worst:
    """The worst rows that fit the limits: no row left out is worse than one kept."""

    def __init__(self, most: int) -> None:
        self._most, self._size, self._seen = most, 0, 0
        self._heap: list[tuple[tuple[int, float, int], int, AuditedRow]] = []
        self._worst_dropped = (-len(_ORDER), 0.0, 0)

    def add(self, row: AuditedRow) -> None:
        self._seen += 1
        badness = (-_ORDER.index(outcome(row.verdict)), -row.verdict.score, -self._seen)
        if badness < self._worst_dropped:
            return
        heapq.heappush(self._heap, (badness, size := _size(row), row))
        self._size += size
        while len(self._heap) > self._most or (
            self._size > audit.MOST_KEPT_CHARACTERS and len(self._heap) > 1
        ):
            self._worst_dropped, size, _ = heapq.heappop(self._heap)
            self._size -= size

    def rows(self) -> tuple[AuditedRow, ...]:
        return tuple(row for *_, row in sorted(self._heap, reverse=True))


class AuditTally:
    def __init__(self, by: Sequence[str], keep: int) -> None:
        self.worst = Worst(keep)
        self.histogram = [0] * audit.BINS
        self.bad_rows: list[BadRow] = []
        self._all: Counter[str] = Counter()
        self._by: dict[str, dict[str, Counter[str]]] = {column: {} for column in by}

    def _count(self, groups: Mapping[str, str], *what: str) -> None:
        self._all.update(what)
        for column, value in groups.items():
            values = self._by[column]
            name = value if value in values or len(values) < MOST_VALUES else OTHER_VALUES
            (values.get(name) or values.setdefault(name, Counter())).update(what)

    def add(self, row: AuditedRow) -> None:
        verdict = row.verdict
        miscited = any(claim.miscited for claim in verdict.claims)
        self._count(row.groups, outcome(verdict), *["miscited"] * miscited)
        if not verdict.abstained:
            self.histogram[min(int(verdict.score * audit.BINS), audit.BINS - 1)] += 1
        self.worst.add(row)

    def add_bad(self, row: BadRow, groups: Mapping[str, str]) -> None:
        self._count(groups, "errors")
        if len(self.bad_rows) < audit.MOST_LISTED:
            self.bad_rows.append(row)

    def counts(self) -> Counts:
        return _counts(self._all)

    def breakdowns(self) -> dict[str, dict[str, Counts]]:
        def lowest_first(values: dict[str, Counter[str]]) -> dict[str, Counts]:
            rows = [(name, _counts(seen)) for name, seen in values.items()]
            return dict(sorted(rows, key=lambda r: (r[1].rate is None, r[1].rate, r[0])))

        return {column: lowest_first(values) for column, values in self._by.items()}
