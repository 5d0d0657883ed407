"""Self-contained HTML pages. Everything is escaped, and nothing is fetched."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from entails.core.verdict import Verdict
from entails.documents.document import Document
from entails.features.paper import MEANINGS
from entails.report import tables, wording

if TYPE_CHECKING:
    from entails.evaluation.metrics import Evaluation

_TEMPLATES = Path(__file__).parent / "templates"


class Stretch(NamedTuple):
    start: int
    text: str
    owners: list[int]


def _stretches(text: str, spans: Iterable[tuple[int, int, int]]) -> Iterator[Stretch]:
    """The whole text, cut wherever a (start, end, owner) span begins or ends."""
    changes: dict[int, list[tuple[int, int]]] = defaultdict(list, {0: [], len(text): []})
    for start, end, owner in spans:
        changes[start].append((owner, 1))
        changes[end].append((owner, -1))
    depth: dict[int, int] = defaultdict(int)
    for start, end in pairwise(sorted(changes)):
        for owner, step in changes[start]:
            depth[owner] += step
            if not depth[owner]:
                del depth[owner]
        yield Stretch(start, text[start:end], sorted(depth))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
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


def _check_values(verdict: Verdict, answer: str, documents: Sequence[Document]) -> dict[str, Any]:
    claims = list(enumerate(verdict.claims))
    spans = [(claim.start, claim.end, number) for number, claim in claims]
    spans += [(aside.start, aside.end, -1) for aside in verdict.set_aside]
    cited = defaultdict(list)
    for number, claim in claims:
        for evidence in claim.evidence:
            cited[evidence.source].append((evidence.start, evidence.end, number))
    sources = [
        (document.file or f"Source {number + 1}", list(_stretches(document.text, cited[number])))
        for number, document in enumerate(documents)
    ]
    return {"verdict": verdict, "answer": list(_stretches(answer, spans)), "sources": sources}


def check_view(verdict: Verdict, answer: str, documents: Sequence[Document]) -> str:
    """The answer beside its sources, as a fragment. The server's page shows the same one."""
    return (
        _environment().get_template("view.html").render(_check_values(verdict, answer, documents))
    )


def check_page(verdict: Verdict, answer: str, documents: Sequence[Document], model: str) -> str:
    return render_page(
        "check.html", ["view.js"], model=model, **_check_values(verdict, answer, documents)
    )


def evaluation_page(evaluation: "Evaluation", data: str) -> str:
    return render_page("evaluation.html", evaluation=evaluation, data=data)
