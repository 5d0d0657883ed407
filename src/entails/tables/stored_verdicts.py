"""Read back what predict wrote: the verdict of a row, and the user's own cells."""

import re
from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields, is_dataclass
from functools import cache, lru_cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from entails.core.errors import InputError
from entails.core.labels import Label
from entails.core.verdict import Claim, Evidence, Verdict
from entails.tables.results import FORMULA, OURS

_CONTINUED = re.compile(r" \(continued\)_*$")
_PLACED = re.compile(r", [^:]{1,80} \d+: ")


def is_table(cells: dict[str, Any]) -> bool:
    return "weakest_claim" in cells and "entailed" in cells


def has_verdict(cells: dict[str, Any]) -> bool:
    own_shape = is_table(cells) or "claims" in cells or "probabilities" in cells
    return own_shape and "score" in cells and cells.get("entailed") not in (None, "")


def has_error(cells: dict[str, Any], among_verdicts: bool) -> bool:
    """A log may have an error column of its own. Ours name the row's place."""
    error = cells.get("error")
    if not isinstance(error, str) or not error or "id" not in cells:
        return False
    return among_verdicts or is_table(cells) or bool(_PLACED.search(error))


@lru_cache(256)
def _table_names(names: tuple[str, ...]) -> list[str] | None:
    keys = ["_".join(name.lower().split()) for name in names]
    if "weakest_claim" not in keys:
        return None
    return [key if key in OURS else name for name, key in zip(names, keys, strict=True)]


def unguarded(cells: dict[str, Any]) -> dict[str, Any]:
    """Undo what a spreadsheet needs or does: quoted formulas, long text cut up, headers in caps."""
    if (names := _table_names(tuple(cells))) is None:
        return cells
    whole: dict[str, Any] = {}
    for name, value in zip(names, cells.values(), strict=True):
        if (stem := _CONTINUED.sub("", name)) in whole:
            whole[stem] = f"{whole[stem]}{value}" if value else whole[stem]
        else:
            quoted = isinstance(value, str) and value[:1] == "'" and FORMULA.match(value[1:])
            whole[name] = value[1:] if quoted else value
    return whole


def own_cells(cells: dict[str, Any]) -> dict[str, Any]:
    """The row as it was before it was judged, with its id."""
    own = {"id": cells["id"]} if "id" in cells else {}
    for name, value in cells.items():
        if name not in OURS:
            plain = name.removeprefix("input_")
            own[plain if plain.lower() in OURS and plain.lower() != "id" else name] = value
    return own


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """The inverse of ``Verdict.to_dict``, for a field of this type."""
    origin, inner = get_origin(kind) or kind, get_args(kind)
    if origin is UnionType:
        read = _reader(next(option for option in inner if option is not NoneType))
        return lambda value: None if value is None else read(value)
    if origin is tuple:
        read = _reader(inner[0])
        return lambda value: tuple(map(read, value or ()))
    if origin is dict:
        read = _reader(inner[1])
        return lambda value: {name: read(item) for name, item in dict(value or {}).items()}
    if is_dataclass(kind) and isinstance(kind, type):
        hints = get_type_hints(kind)
        parts = [(f.name, _reader(hints[f.name]), f.default is MISSING) for f in fields(kind)]
        return lambda value: kind(
            **{name: read(value.get(name)) for name, read, due in parts if due or name in value}
        )
    if kind is str:
        return lambda value: "" if value is None else str(value)
    return _flag if kind is bool else kind


def _flag(value: Any) -> bool:
    return value if isinstance(value, bool) else {"true": True, "false": False}[str(value).lower()]


def _found(passages: str, sources: Sequence[str]) -> tuple[Evidence, ...]:
    evidence = []
    for text in filter(None, passages.split(" … ")):
        for number, source in enumerate(sources):
            if (start := source.find(text)) >= 0:
                evidence.append(Evidence(number, start, start + len(text), text))
                break
    return tuple(evidence)


def _from_table(cells: dict[str, Any], answer: str, sources: Sequence[str]) -> Verdict:
    """A table has only the weakest claim, and no offsets."""
    score, label = float(str(cells["score"]).replace(",", ".")), Label(cells["label"].lower())
    entailed, text = _flag(cells["entailed"]), str(cells["weakest_claim"] or "")
    start = answer.find(text)
    claim = Claim(
        text=text if start >= 0 or not answer else answer,
        start=max(start, 0),
        end=start + len(text) if start >= 0 else len(answer or text),
        label=label,
        score=score,
        probabilities={},
        evidence=_found(str(cells.get("evidence") or ""), sources),
        judged_as=text,
        miscited=bool(cells.get("miscited")),
    )
    abstained = entailed and not text
    return Verdict(label, entailed, score, {}, () if abstained else (claim,), abstained=abstained)


def fits(verdict: Verdict, answer: str, sources: Sequence[str]) -> bool:
    """Whether these are the texts that it was given for."""
    return all(
        answer[claim.start : claim.end] == claim.text
        and all(
            0 <= e.source < len(sources) and sources[e.source][e.start : e.end] == e.text
            for e in claim.evidence
        )
        for claim in verdict.claims
    )


def verdict_of(cells: dict[str, Any], answer: str, sources: Sequence[str]) -> Verdict:
    try:
        verdict: Verdict = (
            _from_table(cells, answer, sources) if is_table(cells) else _reader(Verdict)(cells)
        )
        if 0 <= verdict.score <= 1 and verdict.entailed == (verdict.label is Label.ENTAILMENT):
            return verdict
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        pass
    raise InputError("the row's verdict is not as predict writes it. Pass --rejudge to replace it.")
