"""An audit as one page, in which the answers can be searched and their verdicts reviewed."""

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from entails.documents.document import Document
from entails.evaluation.audit import Audit, AuditedRow
from entails.report import wording
from entails.report.audit_text import count_tables
from entails.report.pages import check_view, render_page

_BLOCK = 50
"""Rows whose views and sources are compressed together. The page unpacks a block when needed."""


def _entry(row: AuditedRow) -> dict[str, Any]:
    """What the list, the filters and the search need.

    A review is kept under the row's content, so it outlives a new run on the same log.
    """
    content = ascii((row.id, row.question, row.answer, row.sources))
    return {
        "key": hashlib.sha256(content.encode()).hexdigest()[:20],
        "id": row.id,
        "question": row.question,
        "answer": row.answer,
        "groups": row.groups,
        "passed": row.verdict.entailed,
        "standing": wording.standing(row.verdict),
        "claims": sorted(set(map(wording.standing, row.verdict.claims))),
    }


def _details(row: AuditedRow) -> dict[str, object]:
    """A source keeps its name, so that an exported review's citations still find it."""
    documents = [Document(text, name) for text, name in zip_longest(row.sources, row.files)]
    return {
        "view": check_view(row.verdict, row.answer, documents, row.question),
        "sources": [{"text": d.text, "name": d.file} if d.file else d.text for d in documents],
    }


def _packed(rows: Sequence[AuditedRow]) -> str:
    details = list(map(_details, rows))
    return base64.b64encode(gzip.compress(json.dumps(details).encode(), 5, mtime=0)).decode()


def audit_page(audit: Audit) -> str:
    kept = audit.kept
    data = {
        "name": audit.name,
        "rows": list(map(_entry, kept)),
        "symbols": {word: term.symbol for word, term in wording.TERMS.items()},
        "blockSize": _BLOCK,
        "blocks": [_packed(kept[at : at + _BLOCK]) for at in range(0, len(kept), _BLOCK)],
    }
    totals, *breakdowns = count_tables(audit)
    scripts = ["view.js", "audit.js"]
    return render_page(
        "audit.html", scripts, audit=audit, totals=totals, breakdowns=breakdowns, data=data
    )
