"""Which column is which, and how a row's cells become a ``Pair``."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from entails.core.errors import InputError
from entails.core.labels import Label, label_named
from entails.core.pairs import Pair
from entails.tables.cells import ranges_of, sources_of, text_of, unpacked

_LISTS = "contexts retrievedcontexts retrievalcontext sources passages documents"
# For each role, the usual names in tiers. A lower tier counts only if no higher one is there.
_USUAL = {
    "text": [
        "text premise sentence1 sentencea text1 texta context document passage article "
        f"sourcetext {_LISTS}",
        "doc source evidence t",
    ],
    "hypothesis": [
        "hypothesis claim statement sentence2 sentenceb text2 textb textpair",
        "answer response summary output actualoutput completion h",
    ],
    "label": [
        "goldlabel",
        "label entailmentjudgment entailmentlabel",
        "gold",
        "entailment",
        "value",
    ],
    "id": ["id", "uid", "pairid", "idx", "index"],
    "group": ["group", "task", "dataset", "genre"],
    "doc": ["doc", "docid"],
    "question": ["question", "userinput", "query"],
}
_NO_GOLD = {"", "-", "-1", "hidden", "nan", "none", "null", "na", "n/a"}


class Record(NamedTuple):
    """A row as its file has it: cells by column name, or why it could not be parsed."""

    place: str
    cells: dict[str, Any]
    error: str | None = None


class AmbiguousInputError(InputError):
    """A fault of the whole file, unless earlier rows were read without it."""


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def parse_labels(labels: str) -> dict[str, Label]:
    """``0=entailment,1=not_entailment``, or just the labels in the order of their integers."""
    meanings = {}
    for number, entry in enumerate(labels.split(",")):
        value, _, name = entry.rpartition("=")
        if (label := label_named(name)) is None:
            raise InputError(
                f"--labels has '{name.strip()}', which is not one of {', '.join(Label)}. "
                "Write it like 0=entailment,1=not_entailment."
            )
        meanings[value.strip().lower() or str(number)] = label
    return meanings


@dataclass(frozen=True)
class Layout:
    """What the user says of a file. Whatever is left out is recognised by its usual names."""

    text: str | None = None
    hypothesis: str | None = None
    label: str | None = None
    id: str | None = None
    group: str | None = None
    doc: str | None = None
    question: str | None = None
    sheet: str | None = None
    labels: Mapping[str, Label] = field(default_factory=dict, hash=False)

    def candidates(self, role: str, names: Sequence[str]) -> list[str]:
        if chosen := getattr(self, role):
            return [chosen] if chosen in names else [n for n in names if _key(n) == _key(chosen)]
        taken = {_key(name) for other in _USUAL if (name := getattr(self, other))}
        for tier in _USUAL[role]:
            if found := [name for name in names if _key(name) in set(tier.split()) - taken]:
                return found
        return []

    def is_pair(self, names: Sequence[str]) -> bool:
        return bool(self.candidates("text", names) and self.candidates("hypothesis", names))

    def is_header(self, names: Sequence[str]) -> bool:
        """Of pairs, or of chat logs. "Messages" alone on its line is a title."""
        keys = {name.strip().lower() for name in names} if len(set(names) - {""}) > 1 else {*names}
        return self.is_pair(names) or "messages" in keys or keys >= {"request", "response"}

    def missing(self, names: Sequence[str]) -> str:
        role = "hypothesis" if self.candidates("text", names) else "text"
        wanted = f"'{chosen}'" if (chosen := getattr(self, role)) else f"for the {role}"
        have = ", ".join(name[:30] for name in names[:20]) or "none"
        return f"there is no field {wanted} (found: {have}). Name it with --{role}-column."

    def gold(self, value: Any) -> Label | None:
        written = re.sub(r"(?<=\d)[.,]0+$", "", str(value).strip().lower())
        if label := self.labels.get(written) or label_named(written):
            return label
        if written in _NO_GOLD:
            return None
        if written.isdigit() and not self.labels:
            raise AmbiguousInputError(
                f"the label is the integer {written}, and data sets disagree on what integers "
                "mean. "
                "Say it with --labels: 0=entailment,1=not_entailment for GLUE; "
                "0=not_entailment,1=entailment for LLM-AggreFact; "
                "0=entailment,1=neutral,2=contradiction for MNLI."
            )
        raise InputError(
            f"the label '{str(value)[:40]}' is unknown. Use one of {', '.join(Label)}, "
            f"or say what it means with --labels '{written[:40]}=entailment'."
        )


@lru_cache(256)
def roles(layout: Layout, names: tuple[str, ...]) -> dict[str, str]:
    """The column that plays each role."""
    if not layout.is_pair(names):
        raise InputError(layout.missing(names))
    found: dict[str, str] = {}
    for role in _USUAL:
        options = layout.candidates(role, names)
        if len(options) > 1 and role in ("text", "hypothesis", "label"):
            raise AmbiguousInputError(
                f"both '{options[0]}' and '{options[1]}' could be the {role}. Choose with "
                f"--{role}-column."
            )
        if not options and (chosen := getattr(layout, role)):
            raise InputError(f"there is no field '{chosen}' for --{role}-column.")
        if options and not (role == "doc" and options[0] == found["text"] and not layout.doc):
            found[role] = options[0]
    return found


def _ranges(cells: dict[str, Any], hypothesis: str) -> dict[str, Any]:
    return {
        _key(name): ranges_of(value, name, hypothesis)
        for name, value in cells.items()
        if name.strip().lower() in ("spans", "asides")
    }


def pair_of(cells: dict[str, Any], layout: Layout, number: int, *, gold: bool) -> Pair:
    columns = roles(layout, tuple(cells))
    values = {role: cells[name] for role, name in columns.items()}
    optional: dict[str, Any] = {
        role: str(values[role]).strip()
        for role in ("id", "group", "doc", "question")
        if values.get(role) not in (None, "")
    }
    is_list = _key(columns["text"]) in _LISTS.split()
    sources = sources_of(unpacked(values["text"]) if is_list else values["text"])
    hypothesis = text_of(values["hypothesis"], "hypothesis")
    optional = {"id": str(number)} | optional | (_ranges(cells, hypothesis) if gold else {})
    return Pair(
        sources,
        hypothesis,
        layout.gold(values.get("label")) if gold else None,
        **optional,
    )
