"""Does this text entail that statement, how sure are we, and where is the evidence?

>>> import entails
>>> entails.load("classic").judge("Ada wrote the report in May.", "Ada wrote the report.").entailed
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from entails.core.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from entails.core.errors import EntailsError, InputError, ModelError
    from entails.core.labels import Label
    from entails.core.pairs import Case, Pair
    from entails.core.verdict import Claim, Evidence, Verdict
    from entails.documents.document import Document
    from entails.documents.files import read_sources
    from entails.evaluation.metrics import evaluate
    from entails.evidence.index import Sources
    from entails.features.paper import pair_features
    from entails.members.function import FunctionMember
    from entails.members.protocol import Member
    from entails.pipeline.judge import Judge
    from entails.runs.audit import audit
    from entails.runs.disk_index import DiskIndex
    from entails.store.presets import load
    from entails.tables.pair_files import read_pairs
    from entails.training.train import Training, train

__all__ = [
    "Case",
    "Claim",
    "DiskIndex",
    "Document",
    "EntailsError",
    "Evidence",
    "FunctionMember",
    "InputError",
    "Judge",
    "Label",
    "Member",
    "ModelError",
    "Pair",
    "Sources",
    "Training",
    "Verdict",
    "audit",
    "evaluate",
    "load",
    "pair_features",
    "read_pairs",
    "read_sources",
    "train",
]

_HOMES = {
    "core.errors": "EntailsError InputError ModelError",
    "evaluation.metrics": "evaluate",
    "documents.document": "Document",
    "evidence.index": "Sources",
    "features.paper": "pair_features",
    "documents.files": "read_sources",
    "tables.pair_files": "read_pairs",
    "pipeline.judge": "Judge",
    "core.labels": "Label",
    "members.function": "FunctionMember",
    "members.protocol": "Member",
    "core.pairs": "Case Pair",
    "runs.audit": "audit",
    "runs.disk_index": "DiskIndex",
    "store.presets": "load",
    "training.train": "Training train",
    "core.verdict": "Claim Evidence Verdict",
}


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that a command loads only what it needs."""
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"entails.{module}"), name)
    raise AttributeError(f"module 'entails' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
