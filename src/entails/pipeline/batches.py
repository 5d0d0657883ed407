"""Many pairs: planned one by one, and gathered into batches of bounded size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from entails.core.errors import InputError
from entails.core.pairs import PairLike, as_pair
from entails.evidence.index import Sources
from entails.members.protocol import BATCH_CASES
from entails.pipeline.planning import Plan, indexed

_BATCH_CHARACTERS = 5_000_000


class Planned(NamedTuple):
    plan: Plan | InputError
    """Or why the pair has none."""
    id: str | None


class _Planning(Protocol):
    def __call__(
        self, hypothesis: str, sources: Sources, question: str | None, *, one_text: bool
    ) -> Plan: ...


def planned(pairs: Iterable[PairLike], plan: _Planning) -> Iterator[Planned]:
    """A run of pairs with one text indexes it once."""
    text: object = None
    sources = None
    for value in pairs:
        identifier = None
        outcome: Plan | InputError
        try:
            pair = as_pair(value)
            identifier = None if pair.id is None else str(pair.id)
            one_text = isinstance(pair.text, str)
            own = pair.text if one_text or not isinstance(pair.text, Iterable) else [*pair.text]
            if sources is None or own != text:
                sources, text = indexed(own), own
            outcome = plan(pair.hypothesis, sources, pair.question, one_text=one_text)
        except InputError as error:
            outcome = error
        yield Planned(outcome, identifier)


def batches(entries: Iterable[Planned]) -> Iterator[list[Planned]]:
    batch: list[Planned] = []
    cases = characters = 0
    for entry in entries:
        batch.append(entry)
        if isinstance(plan := entry.plan, Plan):
            cases += max(len(plan.claims) - 1, 0)
            characters += sum(len(document.text) for document in plan.sources.documents)
        if cases + len(batch) >= BATCH_CASES or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, cases, characters = [], 0, 0
    yield batch
