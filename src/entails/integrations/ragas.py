"""A faithfulness metric for ragas that needs no LLM."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from ragas.metrics.base import MetricType, SingleTurnMetric
from ragas.metrics.collections.base import BaseMetric
from ragas.metrics.result import MetricResult

from entails.core.resources import DEFAULT
from entails.core.verdict import Verdict
from entails.integrations.shared import as_sources, faithfulness, judge_for
from entails.pipeline.judge import Judge
from entails.report.wording import reason
from entails.runs.faults import warm_up


@dataclass
class Faithfulness(BaseMetric, SingleTurnMetric):  # type: ignore[misc]
    """The share of the response's claims that the retrieved contexts support.

    It is a metric of ragas's collections, for experiments, and also one that ``evaluate`` takes.
    """

    name: str = "entails_faithfulness"
    allowed_values: tuple[float, float] = (0.0, 1.0)
    model: str | Judge = DEFAULT
    reasons: dict[tuple[str | None, str], str] = field(default_factory=dict, repr=False)
    """ragas's ``evaluate`` keeps only numbers, so reasons are here, by (user_input, response)."""
    _required_columns: dict[Any, set[str]] = field(
        default_factory=lambda: {
            MetricType.SINGLE_TURN: {"response", "retrieved_contexts", "user_input:optional"}
        }
    )

    def init(self, run_config: Any) -> None:
        """Fetch the model now, so that the download does not count against the rows' timeout."""
        warm_up(judge_for(self.model))

    async def ascore(
        self, response: str, retrieved_contexts: list[Any], user_input: str | None = None
    ) -> Any:
        """A ``MetricResult``, whose reason names the failing claims."""

        def check() -> Verdict:
            sources = as_sources(retrieved_contexts)
            return judge_for(self.model).check(response, sources, question=user_input)

        verdict = await asyncio.to_thread(check)
        return MetricResult(value=faithfulness(verdict), reason=reason(verdict))

    async def _single_turn_ascore(self, sample: Any, callbacks: Any) -> float:
        result = await self.ascore(sample.response, sample.retrieved_contexts, sample.user_input)
        self.reasons[sample.user_input, sample.response] = result.reason
        return float(result.value)
