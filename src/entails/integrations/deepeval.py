"""A faithfulness metric for deepeval that needs no LLM."""

import asyncio
from typing import Any

from deepeval.errors import MissingTestCaseParamsError
from deepeval.metrics import BaseMetric

from entails.core.errors import EntailsError
from entails.core.resources import DEFAULT
from entails.documents.document import Document
from entails.integrations.shared import faithfulness, judge_for
from entails.pipeline.judge import Judge
from entails.report.wording import reason


class Faithfulness(BaseMetric):  # type: ignore[misc]
    """The share of the output's claims that its retrieval context supports: all, to pass."""

    def __init__(self, threshold: float = 1.0, judge: str | Judge = DEFAULT) -> None:
        # deepeval copies a metric from the attributes that are named like these arguments.
        self.threshold, self.judge = threshold, judge
        self.evaluation_model = f"entails {judge if isinstance(judge, str) else judge.name}"

    def measure(self, test_case: Any, *args: Any, **kwargs: Any) -> float:
        self.success = False
        self.error: str | None = None
        if not test_case.actual_output or test_case.retrieval_context is None:
            missing = "retrieval_context" if test_case.actual_output else "actual_output"
            self.error = f"The metric '{self.__name__}' needs the test case's '{missing}'."
            raise MissingTestCaseParamsError(self.error)
        sources = [
            item if isinstance(item, str) else Document(item.context, file=item.source)
            for item in test_case.retrieval_context
        ]
        try:
            verdict = judge_for(self.judge).check(
                test_case.actual_output, sources, question=test_case.input
            )
        except EntailsError as error:
            self.error = str(error)
            raise
        self.score, self.reason = faithfulness(verdict), reason(verdict)
        self.success = self.score >= self.threshold
        return self.score

    async def a_measure(self, test_case: Any, *args: Any, **kwargs: Any) -> float:
        return await asyncio.to_thread(self.measure, test_case)

    def is_successful(self) -> bool:
        return bool(self.success)

    @property
    def __name__(self) -> str:
        return "Faithfulness (entails)"
