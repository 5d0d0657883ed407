"""The clues of ``features.clues``, where the answer or the evidence is not English."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from entails.evidence.passages import Passage, joined
from entails.evidence.windows import Window
from entails.features.clues import NAMES, with_values
from entails.language.arithmetic import Kind, Trace, trace
from entails.language.detect import guess
from entails.language.fragments import fragmented, fragments
from entails.language.local_numbers import Respelled, with_english_numbers


def _of_words(text: str, evidence: str, question: str, translated: bool) -> NDArray[np.float32]:
    """Of a translation, only names and numbers can be found, and only numbers can be missed."""
    table = np.zeros((len(text), len(NAMES)), np.float32)
    table[:, 1:3] = np.inf
    stated = [word.fragments for word in fragmented(evidence)]
    offered, asked = {each for word in stated for each in word}, fragments(question)
    pairs, last = set(pairwise(stated)), tuple[str, ...]()
    for start, end, own, weight in fragmented(text):
        rows = table[start:end]
        if weight:
            found, given = (sum(f in known for f in own) / len(own) for known in (offered, asked))
            missing = min(1.3 * (1 - max(found, given)), 1) * (max(found, given) < 0.7)
            missing *= own[0][0].isdigit() or not translated
            rows[:, 0] = np.maximum(rows[:, 0], found >= 0.7)
            rows[:, 1:3] = np.minimum(rows[:, 1:3], (missing, missing * weight))
            rows[:, 3] = given >= 0.7 > found
        rows[:, 4], last = (last, own) in pairs, own
    return np.nan_to_num(table, posinf=0)


def _figures(text: str) -> set[str]:
    return {fragment for fragment in fragments(text) if fragment[0].isdigit()}


def in_english_numbers(text: str, window: Window) -> tuple[Respelled, list[Passage], str]:
    """The text, the window's evidence and its question."""
    language = guess(text) or window.language or "en"
    question = with_english_numbers(window.question, guess(window.question) or language).text
    passages = [
        each._replace(
            text=with_english_numbers(each.text, window.source_languages[each.source]).text
        )
        for each in window.evidence
    ]
    return with_english_numbers(text, language), passages, question


def foreign_clues(text: str, window: Window) -> tuple[NDArray[np.float32], list[Trace]]:
    """A row for each character of the text, and the trace of each of its quantities."""
    answer, passages, question = in_english_numbers(text, window)
    languages = {window.source_languages[passage.source] for passage in passages}
    evidence = joined(passages)
    figures = _figures(evidence)
    traces = [
        found
        for found in trace(answer.text, [passage.text for passage in passages], question)
        # Figures that are there, under a unit or a month that was not recognised, are not absent.
        if found.kind is not Kind.ABSENT
        or not figures.issuperset(_figures(answer.text[found.start : found.end]) or {""})
    ]
    words = _of_words(
        answer.text, evidence, question, bool(languages - {guess(text) or window.language or "en"})
    )
    rows = with_values(words, traces, evidence)
    table = np.zeros((len(text), len(NAMES)), np.float32)
    np.maximum.at(table, answer.places[:, 0], rows)
    for start, end in {(a, b) for a, b in answer.places.tolist() if b - a > 1}:
        table[start:end] = table[start]
    starts, ends = answer.places.T.tolist()
    return table, [replace(t, start=starts[t.start], end=ends[t.end - 1]) for t in traces]
