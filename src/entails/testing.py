"""An assertion for test suites."""

from entails.core.verdict import Verdict
from entails.integrations.shared import judge_for
from entails.pipeline.judge import Judge
from entails.pipeline.planning import SourcesLike
from entails.report.wording import reason


def assert_entailed(
    answer: str, sources: SourcesLike, *, question: str | None = None, model: str | Judge = "base"
) -> Verdict:
    """Fail unless the sources support every claim, showing each that fails with its evidence."""
    __tracebackhide__ = True
    verdict = judge_for(model).check(answer, sources, question=question)
    if not verdict.entailed:
        raise AssertionError(reason(verdict))
    return verdict
