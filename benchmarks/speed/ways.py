"""The library's ways of judging rows. Each gives every row's label and score."""

from typing import Any

import entails
from speed.measuring import Work


def many(model: str, **options: Any) -> Work:
    judge = entails.load(model, **options)
    return lambda rows: [(v.label, v.score) for v in judge.judge_many(rows)]


def one_by_one(model: str) -> Work:
    work = many(model)
    return lambda rows: [each for row in rows for each in work([row])]
