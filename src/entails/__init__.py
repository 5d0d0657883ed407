"""Does this text entail that statement, how sure are we, and where is the evidence?

>>> import entails
>>> entails.load("classic").judge("Ada wrote the report in May.", "Ada wrote the report.").entailed
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from entails.errors import EntailsError, InputError, ModelError
    from entails.evaluation.metrics import evaluate
    from entails.evidence.index import Document, Sources
    from entails.features.paper import pair_features
    from entails.formats.documents import read_sources
    from entails.formats.pair_files import read_pairs
    from entails.judge import Judge
    from entails.labels import Label
    from entails.members.function import FunctionMember
    from entails.members.protocol import Member
    from entails.pairs import Case, Pair
    from entails.presets import load
    from entails.training.train import Training, train
    from entails.verdict import Claim, Evidence, Verdict

__all__ = [
    "Case",
    "Claim",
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
    "evaluate",
    "load",
    "pair_features",
    "read_pairs",
    "read_sources",
    "train",
]

_HOMES = {
    "errors": "EntailsError InputError ModelError",
    "evaluation.metrics": "evaluate",
    "evidence.index": "Document Sources",
    "features.paper": "pair_features",
    "formats.documents": "read_sources",
    "formats.pair_files": "read_pairs",
    "judge": "Judge",
    "labels": "Label",
    "members.function": "FunctionMember",
    "members.protocol": "Member",
    "pairs": "Case Pair",
    "presets": "load",
    "training.train": "Training train",
    "verdict": "Claim Evidence Verdict",
}


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that a command loads only what it needs."""
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"entails.{module}"), name)
    raise AttributeError(f"module 'entails' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
