# The public names. Each is imported on first use.
from .core.errors import EntailsError as EntailsError
from .core.errors import InputError as InputError
from .core.errors import ModelError as ModelError
from .core.labels import Label as Label
from .core.pairs import Case as Case
from .core.pairs import Pair as Pair
from .core.verdict import Claim as Claim
from .core.verdict import Evidence as Evidence
from .core.verdict import Verdict as Verdict
from .documents.document import Document as Document
from .documents.files import read_sources as read_sources
from .evaluation.metrics import evaluate as evaluate
from .evidence.index import Sources as Sources
from .features.paper import pair_features as pair_features
from .members.function import FunctionMember as FunctionMember
from .members.protocol import Member as Member
from .pipeline.judge import Judge as Judge
from .runs.audit import audit as audit
from .runs.disk_index import DiskIndex as DiskIndex
from .store.presets import load as load
from .tables.pair_files import read_pairs as read_pairs
from .training.train import Training as Training
from .training.train import train as train

__version__: str
