"""A Python assertion for promptfoo. Its file needs one line:

from entails.integrations.promptfoo import get_assert
"""

import json
from typing import Any

from entails.core.errors import InputError
from entails.integrations.shared import faithfulness, judge_for
from entails.report.wording import reason


def get_assert(output: Any, context: dict[str, Any]) -> dict[str, Any]:
    """Passes if the test's ``context`` variable supports every claim of the output.

    The assertion's ``config`` may set ``model``, and name other variables as ``sources`` and
    ``question``.
    """
    config, variables = context.get("config") or {}, context.get("vars") or {}
    name = config.get("sources", "context")
    question = variables.get(config.get("question", "question"), variables.get("query"))
    try:
        if name not in variables:
            raise InputError(
                f"The test has no variable '{name}'. Name the sources' one in config.sources."
            )
        answer = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        verdict = judge_for(config.get("model", "base")).check(
            answer, variables[name], question=question
        )
    except InputError as error:
        return {"pass": False, "score": 0.0, "reason": str(error)}
    return {"pass": verdict.entailed, "score": faithfulness(verdict), "reason": reason(verdict)}
