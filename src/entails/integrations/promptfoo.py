"""A Python assertion for promptfoo. Its file needs one line:

from entails.integrations.promptfoo import get_assert
"""

import json
from typing import Any

from entails.core.errors import InputError
from entails.core.resources import DEFAULT
from entails.integrations.shared import as_sources, faithfulness, load_once
from entails.report.wording import reason
from entails.tables.cells import unpacked


def get_assert(output: Any, context: dict[str, Any]) -> dict[str, Any]:
    """Passes if the test's ``context`` variable supports every claim of the output.

    The assertion's ``config`` may set ``model``, ``threshold`` and ``citations``, and name other
    variables as ``sources`` and ``question``. A list of sources needs promptfoo's option
    ``disableVarExpansion``; without it, each source becomes a test of its own.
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
        options = {key: config[key] for key in ("threshold", "citations") if key in config}
        verdict = load_once(config.get("model", DEFAULT), **options).check(
            answer, as_sources(unpacked(variables[name])), question=question
        )
    except InputError as error:
        return {"pass": False, "score": 0.0, "reason": str(error)}
    return {"pass": verdict.entailed, "score": faithfulness(verdict), "reason": reason(verdict)}
