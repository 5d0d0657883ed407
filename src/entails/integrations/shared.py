"""What every integration needs: a judge that is loaded once, and a score for an answer."""

from functools import cache

import entails
from entails.core.verdict import Verdict
from entails.pipeline.judge import Judge

_load = cache(entails.load)


def judge_for(model: str | Judge) -> Judge:
    return model if isinstance(model, Judge) else _load(model)


def faithfulness(verdict: Verdict) -> float:
    """The share of claims that are supported, as ragas and deepeval define it."""
    return sum(claim.entailed for claim in verdict.claims) / len(verdict.claims)
