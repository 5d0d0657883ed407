"""Pair the rows of two logs, and test whether the newer is worse. The rows wait on disk."""

import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Literal

from entails.core.errors import EntailsError
from entails.evaluation.audit import MOST_LISTED, AuditedRow, Baseline, Change, Counts
from entails.evaluation.audit_tally import outcome

Side = Literal["old", "new"]
SIGNIFICANCE = 0.05

_SHOWN = 300  # Characters of a question or an answer.


def _stored(text: str) -> str:
    return text.encode(errors="replace").decode()


def _start(text: str) -> str:
    return _stored(text if len(text) <= _SHOWN else f"{text[:_SHOWN]}…")


def _digest(question: str | None) -> bytes | None:
    plain = " ".join((question or "").casefold().split())
    return hashlib.sha256(plain.encode(errors="replace")).digest()[:16] if plain else None


def chance_of_drop(worse: int, better: int) -> float:
    """If a changed verdict were as likely to go either way: the chance of this many worse."""
    from scipy.special import bdtr

    return float(bdtr(better, worse + better, 0.5)) if worse else 1.0


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise EntailsError(
            f"The rows could not be paired with the baseline's ({error}). "
            "Make room in the temporary folder, or name another in TMPDIR."
        ) from error


class Pairing(ExitStack):
    """Rows pair by id, or by question if that pairs more. Repeats of a key pair in order."""

    def __init__(self) -> None:
        super().__init__()
        self.enter_context(_explained())
        # With no name, the database is a temporary file that only this process can see.
        self._db = self.enter_context(closing(sqlite3.connect("")))
        self._rows: Counter[Side] = Counter()
        self._named: set[Side] = set()
        self._asked: set[Side] = set()
        for side in ("old", "new"):
            self._db.execute(f"create table {side} (id, asked, outcome, score, question, answer)")

    def add(self, side: Side, row: AuditedRow, number: int) -> None:
        """``number`` is the row's place in its log, which is its id if it was given none."""
        self._rows[side] += 1
        if row.id != str(number):
            self._named.add(side)
        if asked := _digest(row.question):
            self._asked.add(side)
        new = side == "new"
        shown = (row.question and _start(row.question), _start(row.answer)) if new else (None, None)
        values = (_stored(row.id), asked, outcome(row.verdict), row.verdict.score, *shown)
        self._db.execute(f"insert into {side} values (?, ?, ?, ?, ?, ?)", values)

    @property
    def by_position(self) -> bool:
        """Whether there is nothing but the order of the rows to pair them by."""
        return not self._named and len(self._asked) < 2

    def _pair(self, key: str) -> int:
        for side in ("old", "new"):
            self._db.execute(
                f"""create table {side}_{key} as
                select rowid as place, {key} as name, asked,
                    row_number() over (partition by {key} order by rowid) as turn
                from {side} where {key} is not null"""
            )
        # Equal row numbers do not make two different questions the same.
        same = "1" if len(self._named) == 2 else "coalesce(n.asked = o.asked, 1)"
        self._db.execute(f"create index old_{key}_index on old_{key} (name, turn)")
        self._db.execute(
            f"""create table by_{key} as select n.place as new_place, o.place as old_place
            from new_{key} n join old_{key} o using (name, turn) where {same}"""
        )
        return int(self._db.execute(f"select count(*) from by_{key}").fetchone()[0])

    def result(self, name: str, counts: Counts) -> Baseline:
        key, matched = "id", self._pair("id")
        if matched < min(self._rows["old"], self._rows["new"]):
            if (by_question := self._pair("asked")) > matched:
                key, matched = "asked", by_question
        pairs = f"by_{key} join new n on n.rowid = new_place join old o on o.rowid = old_place"
        query = f"select o.outcome, n.outcome, count(*) from {pairs} group by 1, 2"
        seen = Counter({(old, new): count for old, new, count in self._db.execute(query)})

        def changes(old: str, new: str) -> tuple[Change, ...]:
            query = f"""select n.id, n.question, n.answer, o.score, n.score from {pairs}
                where o.outcome = ? and n.outcome = ?
                order by abs(n.score - o.score) desc, new_place limit ?"""
            return tuple(Change(*row) for row in self._db.execute(query, (old, new, MOST_LISTED)))

        worse, better = seen["supported", "unsupported"], seen["unsupported", "supported"]
        paired = sum(count for outcomes, count in seen.items() if "abstained" not in outcomes)
        p_value = chance_of_drop(worse, better)
        return Baseline(
            name=name,
            counts=counts,
            paired_by="id" if key == "id" else "question",
            paired=paired,
            only_new=self._rows["new"] - matched,
            only_old=self._rows["old"] - matched,
            newly_abstained=seen["supported", "abstained"],
            worse=worse,
            better=better,
            difference=(better - worse) / paired if paired else None,
            p_value=p_value,
            dropped=p_value < SIGNIFICANCE,
            got_worse=changes("supported", "unsupported"),
            got_better=changes("unsupported", "supported"),
        )
