"""An assertion for test suites."""

from entails.core.resources import DEFAULT
from entails.core.verdict import Verdict
from entails.integrations.shared import as_sources, judge_for
from entails.pipeline.judge import Judge
from entails.pipeline.planning import SourcesLike
from entails.report.wording import reason


def assert_entailed(
    answer: str, sources: SourcesLike, *, question: str | None = None, model: str | Judge = DEFAULT
) -> Verdict:
    """Fail unless the sources support every claim, showing each that fails with its evidence.

    An answer that asserts nothing passes; the verdict that is returned has ``abstained`` set.
    """
    __tracebackhide__ = True
    verdict = judge_for(model).check(answer, as_sources(sources), question=question)
    if not verdict.entailed:
        raise AssertionError(reason(verdict))
    return verdict
