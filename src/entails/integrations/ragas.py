"""A faithfulness metric for ragas that needs no LLM."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from ragas.metrics.base import MetricType, SingleTurnMetric
from ragas.metrics.result import MetricResult

from entails.integrations.shared import faithfulness, judge_for
from entails.pipeline.judge import Judge
from entails.report.wording import reason


@dataclass
class Faithfulness(SingleTurnMetric):  # type: ignore[misc]
    """The share of the response's claims that the retrieved contexts support."""

    name: str = "entails_faithfulness"
    model: str | Judge = "base"
    reasons: dict[tuple[str | None, str], str] = field(default_factory=dict, repr=False)
    """ragas's ``evaluate`` keeps only numbers, so reasons are here, by (user_input, response)."""
    _required_columns: dict[Any, set[str]] = field(
        default_factory=lambda: {
            MetricType.SINGLE_TURN: {"response", "retrieved_contexts", "user_input:optional"}
        }
    )

    def init(self, run_config: Any) -> None:
        judge_for(self.model)

    async def ascore(
        self, response: str, retrieved_contexts: list[str], user_input: str | None = None
    ) -> Any:
        """A ``MetricResult``, whose reason names the failing claims."""
        check = judge_for(self.model).check
        verdict = await asyncio.to_thread(check, response, retrieved_contexts, question=user_input)
        return MetricResult(value=faithfulness(verdict), reason=reason(verdict))

    async def _single_turn_ascore(self, sample: Any, callbacks: Any) -> float:
        result = await self.ascore(sample.response, sample.retrieved_contexts, sample.user_input)
        self.reasons[sample.user_input, sample.response] = result.reason
        return float(result.value)
