"""What every integration needs: a judge that is loaded once, and a score for an answer."""

from functools import cache
from typing import Any

import entails
from entails.core.verdict import Verdict
from entails.pipeline.judge import Judge
from entails.tables.cells import source_of, sources_of

load_once = cache(entails.load)


def judge_for(model: str | Judge) -> Judge:
    return model if isinstance(model, Judge) else load_once(model)


def as_sources(given: Any) -> Any:
    """Records and retrieved passages, as in a file of pairs, become sources with their names."""
    if isinstance(given, list | tuple):
        return [source_of(item) if isinstance(item, dict) else item for item in given]
    return sources_of(given) if isinstance(given, dict) else given


def faithfulness(verdict: Verdict) -> float:
    """The share of claims that are supported, as ragas and deepeval define it; 1 if it has none."""
    claims = verdict.claims
    return sum(claim.entailed for claim in claims) / len(claims) if claims else 1.0
