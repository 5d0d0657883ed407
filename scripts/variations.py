"""More rows out of faithful answers and their twins, which have one error each."""

import random
import re
from collections import defaultdict

from corpora import Row
from rapidfuzz.distance import Postfix, Prefix

from entails.language.writing import size_in_words

_NUMBER = re.compile(r"(?<![\w\[.,:^/-])\d[\d.,]*\d(?![\w\]:/-])", re.ASCII)
_SENTENCE = re.compile(r"[^\n]{20,}?(?:[.!?] |$)", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?])\s")
_SHORT = 600  # Characters of sources.


def families(rows: list[Row]) -> list[tuple[Row, list[Row]]]:
    """Each faithful answer, with its twins that have one error each."""
    by_answer = defaultdict(list)
    for row in rows:
        by_answer[row["id"].rpartition("-")[0]].append(row)
    return [(faithful, twins) for faithful, *twins in by_answer.values()]


def evened(rows: list[Row]) -> list[Row]:
    """Each faithful answer, and one of its twins."""
    chance = random.Random(0)
    return [r for ok, twins in families(rows) for r in (ok, *chance.sample(twins, bool(twins)))]


def _edit(faithful: str, twin: Row) -> tuple[int, int, str]:
    """The stretch of the faithful answer that the twin replaces, and with what."""
    wrong = twin["hypothesis"]
    start = min(Prefix.similarity(faithful, wrong), twin["spans"][0][0])
    tail = Postfix.similarity(faithful[start:], wrong[start:])
    tail = min(tail, len(wrong) - twin["spans"][-1][1])
    return start, len(faithful) - tail, wrong[start : len(wrong) - tail]


def _kind(right: str, wrong: str) -> str:
    """An added detail is neutral, and a few swapped words are taken to contradict."""
    sizes = size_in_words(right), size_in_words(wrong)
    if not sizes[0]:
        return "neutral"
    return "contradiction" if 0 < sizes[1] <= 4 and sizes[0] <= 4 else "not_entailment"


def with_errors(faithful: Row, twins: list[Row]) -> Row:
    """One answer with the errors of all the twins."""
    text, spans, kinds = faithful["hypothesis"], [], set()
    asides, limit = faithful["asides"], len(text)
    edits = [(*_edit(text, twin), twin) for twin in twins if twin["spans"]]
    for start, end, wrong, twin in sorted(edits, key=lambda edit: -edit[0]):
        if end <= limit:
            kinds.add(_kind(text[start:end], wrong))
            text, limit, shift = text[:start] + wrong + text[end:], start, len(wrong) - end + start
            spans = twin["spans"] + [[a + shift, b + shift] for a, b in spans]
            asides = [[a + shift, b + shift] if a >= end else [a, b] for a, b in asides]
    label = "entailment" if not kinds else kinds.pop() if len(kinds) == 1 else "not_entailment"
    return faithful | {"hypothesis": text, "spans": spans, "asides": asides, "label": label}


def _rivals(number: str, sources: list[str]) -> list[str]:
    """If the sources have the number: their others that look like it."""
    found = _NUMBER.findall("\n".join(sources))
    shape = re.sub(r"\d", "0", number)
    alike = {each for each in found if re.sub(r"\d", "0", each) == shape} - {number}
    return sorted(alike) if number in found else []


def _with_a_neighbours_value(faithful: Row, chance: random.Random) -> list[Row]:
    """A twin that has another of the sources' numbers in the place of one."""
    text = faithful["hypothesis"]
    options = [
        (found, rivals)
        for found in _NUMBER.finditer(text)
        if not any(start <= found.start() < end for start, end in faithful["asides"])
        if (rivals := _rivals(found[0], faithful["sources"]))
    ]
    if not options:
        return []
    found, rivals = chance.choice(options)
    wrong = text[: found.start()] + chance.choice(rivals) + text[found.end() :]
    return [faithful | {"hypothesis": wrong, "spans": [list(found.span())]}]


def _broken_off(row: Row, chance: random.Random) -> Row:
    """As a stream first sees it: up to the end of one of its sentences."""
    text = row["hypothesis"]
    ends = [
        end.start()
        for end in _SENTENCE_END.finditer(text)
        if not any(a < end.start() < b for a, b in row["spans"])
    ]
    end = chance.choice(ends or [len(text)])
    spans, asides = ([span for span in row[key] if span[0] < end] for key in ("spans", "asides"))
    label = row["label"] if spans else "entailment"
    return row | {"hypothesis": text[:end], "spans": spans, "asides": asides, "label": label}


def answers(rows: list[Row], chance: random.Random) -> list[Row]:
    """Each faithful answer, and its errors: one at a time, or if it is long, dealt between two
    rows. One in ten gets an unrelated source too, and one in ten breaks off."""
    found = []
    for faithful, twins in families(rows):
        twins = twins + _with_a_neighbours_value(faithful, chance)
        chance.shuffle(twins)
        short = sum(map(len, faithful["sources"])) < _SHORT
        groups = [[twin] for twin in twins] if short else [twins[::2], twins[1::2]]
        if chance.random() < 0.1 and (other := chance.choice(rows))["doc"] != faithful["doc"]:
            sources = [*faithful["sources"], other["sources"][0]]
            faithful = faithful | {"sources": chance.sample(sources, len(sources))}
        for group in ([], *filter(None, groups)):
            row = with_errors(faithful, group)
            found.append(_broken_off(row, chance) if chance.random() < 0.1 else row)
    return found


def with_altered_sources(faithful: list[Row], chance: random.Random) -> list[Row]:
    """With no label: the sources lose a sentence that the answer may need, or two of their numbers
    change places."""
    found = []
    for row in faithful:
        text, words = "\0".join(row["sources"]), set(row["hypothesis"].lower().split())
        pairs = [(n, r) for n in _NUMBER.findall(row["hypothesis"]) for r in _rivals(n, [text])]
        sentences = [each for each in _SENTENCE.findall(text) if "\0" not in each]
        if pairs and chance.random() < 0.4:
            one, other = chance.choice(pairs)
            swap = {one: other, other: one}
            text = _NUMBER.sub(lambda number, swap=swap: swap.get(number[0], number[0]), text)
        elif len(sentences) > 1:
            shared = [0.1 + len(words & set(each.lower().split())) ** 2 for each in sentences]
            text = text.replace(chance.choices(sentences, shared)[0], "")
        else:
            continue
        if sources := [source for source in text.split("\0") if any(map(str.isalpha, source))]:
            found.append(row | {"sources": sources, "label": None, "spans": None})
    return found


def without_their_sources(rows: list[Row], chance: random.Random) -> list[Row]:
    """Faithful answers after a retrieval that found nothing, or something else."""
    faithful = [row for row, _ in families(rows)]
    chat = [row for row in faithful if row["asides"]]
    found = []
    for number, row in enumerate(
        chance.sample(chat, len(chat) // 6) + chance.sample(faithful, len(faithful) // 20)
    ):
        edges = [0, *(edge for aside in row["asides"] for edge in aside), len(row["hypothesis"])]
        spans = [
            [a, b]
            for a, b in zip(edges[::2], edges[1::2], strict=True)
            if any(map(str.isalnum, row["hypothesis"][a:b]))
        ]
        other = chance.choice([each for each in faithful if each["doc"] != row["doc"]])
        label = "neutral" if spans else "entailment"
        sources = other["sources"] if number % 2 else []
        found.append(row | {"sources": sources, "spans": spans, "label": label})
    return found


def bare_replies(rows: list[Row]) -> list[Row]:
    """A faithful answer's opening "Yes" or "No" alone, and its opposite."""
    found = []
    for row, _ in families(rows):
        reply = re.match(r"\**(Yes|No)\**[,.!]", row["hypothesis"])
        if reply and len(row["hypothesis"]) > 10 and row.get("question", "").count("?") <= 1:
            other = "No" if reply[1] == "Yes" else "Yes"
            bare = row | {"asides": []}
            wrong = {
                "hypothesis": f"{other}.",
                "spans": [[0, len(other)]],
                "label": "contradiction",
            }
            found += [bare | {"hypothesis": f"{reply[1]}."}, bare | wrong]
    return found
