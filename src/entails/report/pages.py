"""Self-contained HTML pages. Everything is escaped, and nothing is fetched."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from entails.core.verdict import Verdict
from entails.documents.document import Document
from entails.features.paper import MEANINGS
from entails.report import findings, tables, wording
from entails.report.view import view_of

if TYPE_CHECKING:
    from entails.evaluation.metrics import Evaluation

_TEMPLATES = Path(__file__).parent / "templates"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"wording": wording, "tables": tables, "meanings": MEANINGS}
    return environment


def render_page(template: str, scripts: Sequence[str] = (), **values: Any) -> str:
    """The page's policy lets only its own script run."""
    style, script = (
        "\n".join((_TEMPLATES / name).read_text("utf-8") for name in names)
        for names in (["style.css"], scripts)
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template(template)
    return page.render(style=Markup(style), script=Markup(script), script_hash=digest, **values)


def check_view(
    verdict: Verdict, answer: str, documents: Sequence[Document], question: str | None = None
) -> str:
    """The answer beside its evidence, as a fragment of a page."""
    view = view_of(verdict, answer, documents, question)
    return _environment().get_template("view.html").render(view=view)


def check_page(
    verdict: Verdict,
    answer: str,
    documents: Sequence[Document],
    model: str,
    question: str | None = None,
) -> str:
    view = view_of(verdict, answer, documents, question)
    return render_page("check.html", ["view.js"], model=model, view=view)


def evaluation_page(evaluation: "Evaluation", data: str) -> str:
    from entails.report.threshold_tables import threshold_tables

    helpers = {"findings": findings, "threshold_tables": threshold_tables}
    return render_page("evaluation.html", (), evaluation=evaluation, data=data, **helpers)
