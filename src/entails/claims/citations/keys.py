"""What the inside of a citation mark names, if it holds nothing else."""

import re

from entails.claims.citations.names import FILE, NOUN, URL, Catalogue, number_of

_LEAD = re.compile(r"(?:see|from|per|cf\.|according to) (?:also )?", re.IGNORECASE)
_NOUN = re.compile(rf"{NOUN}(?: ?[:：#] ?| )", re.IGNORECASE)
_LOCATOR = re.compile(
    r"(?:[,:] ?| |#)\(?(?:pp?\.|pages?|sections?|sec\.|§|steps?|lines?|para(?:graph)?s?\.?|slides?"
    r"|chapters?|rows?)[ =]?\d[\d.]{0,8}(?:[-–]\d{1,5})?\)?",
    re.IGNORECASE,
)
_SEPARATOR = re.compile(r"[,;，、] ?(?:and |& )?| (?:and|&|und|et|en|[eyи]) ")
_RANGE = re.compile(r"(.{0,20}?[0-9]) ?(?:[-–—]|to) ?([0-9]{1,3})")
_WIDEST_RANGE = 20
_LARGEST_PLACE = 99
"""A greater number is a year or an amount, unless a source has it or there are that many."""


def _numbers(part: str, sources: Catalogue) -> list[int]:
    first = last = number_of(part)
    if first is None and (span := _RANGE.fullmatch(part)):
        first, last = number_of(span[1]), int(span[2])
    if first is None or last is None or last - first > _WIDEST_RANGE:
        return []
    if last > max(_LARGEST_PLACE, len(sources.texts)) and not sources.has_number(last):
        return []
    return list(range(first, last + 1))


def _is_name(part: str, sources: Catalogue, cued: bool) -> bool:
    if cued and (URL.fullmatch(part) or FILE.fullmatch(part)):
        return True
    return sources.knows(part) or sources.is_id(part)


def is_cued(inside: str) -> bool:
    """Whether it says that it is a citation: "Source: …", "see passage 2", "doc2"."""
    return bool(re.match(rf"(?i)(?:{_LEAD.pattern})?{NOUN}(?![a-z])", inside.strip(" *_")))


def keys_of(inside: str, sources: Catalogue, cued: bool = False) -> tuple[str, ...]:
    """Numbers as digits, and names as written. Empty if any part of it names no source."""
    text = " ".join(inside.split()).strip("*_")
    cued = cued or is_cued(text)
    text = _LOCATOR.sub("", text[lead.end() :] if (lead := _LEAD.match(text)) else text)
    for parts in ([text], _SEPARATOR.split(text)):
        keys = [_part_keys(part, sources, cued) for part in parts]
        if all(keys):
            return tuple(dict.fromkeys(key for each in keys for key in each))
    return ()


def _part_keys(part: str, sources: Catalogue, cued: bool) -> list[str]:
    part = part.strip(' ^*`"“”')
    for name in (part, part[noun.end() :].strip('`"“”') if (noun := _NOUN.match(part)) else ""):
        if numbers := _numbers(name, sources):
            return [str(number) for number in numbers]
        if name and _is_name(name, sources, cued):
            return [name]
    return []
