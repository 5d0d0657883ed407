"""An answer's citation marks, and the sources that they name."""

from entails.claims.citations.footers import footer_spans
from entails.claims.citations.marks import CitationMark, find_marks
from entails.claims.citations.names import MISSING, UNRESOLVED, NamedSource, Unfound
from entails.claims.citations.resolving import resolve

__all__ = [
    "MISSING",
    "UNRESOLVED",
    "CitationMark",
    "NamedSource",
    "Unfound",
    "find_marks",
    "footer_spans",
    "resolve",
]
