"""Members and combiners by name, and the recipe of ``classic``."""

from collections.abc import Sequence

from entails.core.errors import InputError
from entails.core.pairs import View
from entails.encoder.checkpoints import BASE, LARGE, XSMALL
from entails.ensemble.cascade import Cascade
from entails.ensemble.panel import Combiner
from entails.ensemble.stack import Stack
from entails.ensemble.vote import Vote
from entails.features import catalogue, paper
from entails.members.learned import FeatureMember
from entails.members.learners import Learner
from entails.members.neural import EncoderMember, HeadMember
from entails.members.probe import ProbeMember
from entails.members.protocol import Member
from entails.store.presets import checkpoint_named
from entails.training.fitting import Recipe

ENCODERS = {"small": XSMALL, "base": BASE, "large": LARGE}
COMBINERS = ("stack", "stack:paper", "vote", "vote:entropy", "vote:prototype", "cascade")
PAPER_MEMBERS = ("Sim", "Lex", "bLex", "bSim")
"""In the order in which the paper's stack grows."""
CLASSIC_SETS = ("alignment", "structure", "entities", "polarity", "quantities")


def member_named(name: str) -> Member:
    """``overlap``, ``Lex``, ``knn:Sim``, ``f2+f4``, ``base``, ``probe:base``, or a checkpoint."""
    kind, _, subject = name.partition(":") if not checkpoint_named(name) else ("", "", name)
    kind, subject = (kind, subject) if subject else ("", kind)
    if checkpoint := ENCODERS.get(subject) or checkpoint_named(subject):
        if kind == "head":
            return HeadMember(name, checkpoint, views=(View.COVERING,))
        if kind == "probe":
            return ProbeMember(name, checkpoint, views=(View.WIDE,))
        if kind:
            raise InputError(
                f"An encoder member is '{subject}', 'head:{subject}' or 'probe:{subject}', "
                f"not '{name}'."
            )
        return EncoderMember(name, checkpoint)
    try:
        features = catalogue.resolve(subject.split("+"))
    except InputError as error:
        raise InputError(
            f"{error} A member may also be {', '.join(ENCODERS)} or a checkpoint."
        ) from None
    default = "svm" if set(features) <= set(paper.NAMES) else "maxent"
    if kind == "rbf":
        return FeatureMember(name, features, Learner("svm"))
    return FeatureMember(name, features, Learner(kind or default, gamma=0))


def combiner_named(name: str, members: Sequence[Member]) -> Combiner:
    """A cascade asks the members in the order given, so put the cheapest first."""
    names = tuple(member.name for member in members)
    if name == "stack":
        return Stack(names)
    if name == "stack:paper":
        return paper_stack(names)
    if name == "cascade":
        return Cascade(tuple(Stack(names[:size]) for size in range(1, len(names) + 1)))
    if name in COMBINERS:
        return Vote(names, name.partition(":")[2] or "majority")
    raise InputError(f"There is no combiner '{name}'. Use one of: {', '.join(COMBINERS)}.")


def paper_stack(names: Sequence[str] = PAPER_MEMBERS) -> Stack:
    return Stack(tuple(names), learner=Learner("svm"), classes=True)


def classic() -> Recipe:
    """A linear and a curved learner over the same features. The surer of the two decides."""
    features = catalogue.resolve(CLASSIC_SETS)
    learners = {"MaxEnt": Learner("maxent", c=0.02), "SVM": Learner("svm", gamma=0.5)}
    members: list[Member] = [FeatureMember(name, features, x) for name, x in learners.items()]
    return Recipe(members, Vote(tuple(learners), "entropy"))
