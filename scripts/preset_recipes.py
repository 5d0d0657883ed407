"""What the neural presets are made of, and how they are fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import corpora
import numpy as np

from entails.core.labels import Label, Matrix
from entails.core.pairs import as_pair
from entails.encoder.checkpoints import BASE, LARGE, MULTILINGUAL, XSMALL, Checkpoint
from entails.ensemble.folds import draw_folds, member_out_of_fold
from entails.ensemble.panel import Panel
from entails.ensemble.stack import Stack
from entails.ensemble.vote import Vote
from entails.evidence.index import Sources
from entails.members.learned import FeatureMember
from entails.members.learners import Learner, Model
from entails.members.neural import EncoderMember, HeadMember
from entails.members.probe import ProbeMember
from entails.members.protocol import Member, Rows, Targets
from entails.pipeline.judge import Judge, is_selected
from entails.pipeline.planning import Planner
from entails.training.dataset import Dataset, measure_all
from entails.training.recipes import member_named
from entails.training.train import fit_anew

FOLDS = 5
_CLAIM_SETS = corpora.CLAIM_SETS | corpora.OTHER_CLAIM_SETS
_FEATURES = ("overlap", "embeddings", "entities", "polarity")


@dataclass(frozen=True)
class Recipe:
    """The members that judge short pairs, and those that judge selected evidence."""

    pairs: Sequence[Member]
    documents: Sequence[Member]
    edited_weight: float = 1.0
    """How much the sets of edited sentences count in telling contradiction from neutral. They call
    far more pairs contradictions than labellers of news do."""
    judges_documents: bool = True
    """If not, the reader does, and those members only learn from them."""

    @property
    def members(self) -> list[Member]:
        return list({member.name: member for member in (*self.documents, *self.pairs)}.values())


def _pair_members(prefix: str, checkpoint: Checkpoint, views: tuple[int, ...]) -> list[Member]:
    return [
        EncoderMember(f"{prefix}encoder", checkpoint, views=views),
        HeadMember(f"{prefix}head", checkpoint, views=(2,), learner=Learner("maxent", c=0.002)),
        ProbeMember(f"{prefix}probe", checkpoint, views=(2,)),
        member_named("overlap"),
    ]


def _single(checkpoint: Checkpoint) -> Recipe:
    encoder, _, probe, _ = pairs = _pair_members("", checkpoint, (0, 1, 2))
    close = ProbeMember("close probe", checkpoint, views=(1,))
    return Recipe(pairs, [encoder, probe, close, *map(member_named, _FEATURES)])


def _large() -> Recipe:
    """Its reader is as good on a lone claim as three views would be, for less."""
    encoder, _, probe, _ = pairs = _pair_members("large ", LARGE, (2,))
    return Recipe(pairs, [encoder, probe], edited_weight=0.05, judges_documents=False)


RECIPES = {"small": _single(XSMALL), "base": _single(BASE), "large": _large()}


def multilingual(data: Path) -> Judge:
    """The checkpoint's own answer, calibrated. The other members know only English."""
    member = EncoderMember("encoder", MULTILINGUAL, by_value=False, views=(2,))
    pairs = [as_pair(row) for name in corpora.RTE_DEV for row in corpora.whole(data, name)]
    judge = fit_anew([member], Vote((member.name,)), Dataset.of(pairs, FOLDS)).judge
    return replace(judge, name="multilingual", two_way=False)


class Corpus:
    """Every training claim, with its set, its row, its fold and its weight."""

    def __init__(self, data: Path) -> None:
        names = [*corpora.RTE_DEV, *corpora.PAIR_SETS, "constructed", *_CLAIM_SETS]
        self.rows = {
            name: corpora.constructed(data) if name == "constructed" else corpora.sample(data, name)
            for name in names
        }
        entries = []
        for name, rows in self.rows.items():
            gold = np.array([row["label"] == "entailment" for row in rows])
            folds = draw_folds(gold, [row.get("doc") or row["text"] for row in rows], FOLDS)
            for number, row in enumerate(rows):
                planner = Planner(row["hypothesis"], Sources(row["text"]), row.get("question"))
                for claim in planner.plan(*planner.split()).claims:
                    label, own = row["label"], claim.assertion
                    if "spans" in row:  # RAGTruth marks which part of an answer is wrong.
                        marked = any(a < own.end and b > own.start for a, b in row["spans"])
                        label = "not_entailment" if marked else "entailment"
                    entries.append((claim.case, Label(label), name, number, folds[number]))
        self.cases, labels, *columns = zip(*entries, strict=True)
        self.sets, self.row_of, self.folds = map(np.array, columns)
        self.selected = is_selected(self.cases)
        self.targets = Targets.of(labels)
        self.measured: dict[str, Matrix] = {}
        self._heads: dict[tuple[str, bytes], tuple[Member, Matrix]] = {}

        weights = np.where(np.isin(self.sets, corpora.RTE_DEV), 1.0, 0.3) * (
            self.sets != "constructed"
        )
        for name in _CLAIM_SETS:
            # Each set counts the same, and so does each class. But a whole answer fails on one
            # false alarm among its claims, so there the supported claims count for more.
            shares = (1.2, 0.4) if "ragtruth" in name else (0.75, 0.75)
            total = 380 if name in corpora.CLAIM_SETS else 150
            for entailed, share in zip((True, False), shares, strict=True):
                mask = (self.sets == name) & (self.targets.entailed == entailed)
                weights[mask] = total * share / mask.sum()
        self.weights = weights

    def measure(self, recipe: Recipe) -> None:
        """Members for pairs measure only those; members for documents learn from every case."""
        every = np.ones(len(self.cases), bool)
        for members, mask in ((recipe.documents, every), (recipe.pairs, ~self.selected)):
            if new := [member for member in members if member.name not in self.measured]:
                cases = [self.cases[i] for i in np.flatnonzero(mask)]
                for name, matrix in measure_all(new, cases).items():
                    self.measured[name] = np.zeros((len(every), matrix.shape[1]), matrix.dtype)
                    self.measured[name][mask] = matrix

    def _two_way(self, rows: Rows, members: Sequence[Member], *, documents: bool) -> Targets:
        # Short pairs teach the stack for documents that a claim can share every word with its
        # source and be wrong, but they count for less there.
        from_claims = np.isin(self.sets, list(_CLAIM_SETS))
        shares = np.where(from_claims | (not documents), 1, 0.25)
        # A mismatched value settles a case by rule, and the stack must not learn to undo that.
        for member in members:
            if isinstance(member, ProbeMember):
                shares = shares * (self.measured[member.name][:, 0] == 0)
        return Targets(np.where(self.targets.entailed, 0, 3), self.weights * shares)[rows]

    def _head(self, member: Member, rows: Rows) -> tuple[Member, Matrix]:
        """A head or a probe fitted on the rows, and its out-of-fold answers. Both routes share a
        probe, which learns from claims of every kind."""
        probe = isinstance(member, ProbeMember)
        if (key := (member.name, rows.tobytes())) not in self._heads:
            rows = rows if probe else rows & ~self.selected
            measured = self.measured[member.name][rows]
            targets = self._two_way(rows, [member], documents=probe)
            answers = np.zeros((len(rows), 3))
            answers[rows] = member_out_of_fold(member, measured, targets, self.folds[rows])
            self._heads[key] = member.fit(measured, targets), answers
        return self._heads[key]

    def _fit_route(
        self, recipe: Recipe, rows: Rows, *, documents: bool
    ) -> tuple[list[Member], Stack]:
        members, c = (recipe.documents, 0.01) if documents else (recipe.pairs, 1.0)
        heads = [member for member in members if not member.feature_names]
        learned = {member.name: self._head(member, rows) for member in heads}
        rows = rows if documents else rows & ~self.selected
        three_way, two_way = self.targets[rows], self._two_way(rows, members, documents=documents)
        measured = {member.name: self.measured[member.name][rows] for member in members}
        fitted, answers = [], {}
        for member in members:
            if member.name in learned:
                done, out_of_fold = learned[member.name]
                answers[member.name] = out_of_fold[rows]
            else:
                done = member.fit(measured[member.name], two_way)
                answers[member.name] = done.answer(measured[member.name])
            fitted.append(done)
        # An encoder's mean over its views carries from set to set better than each view apart.
        seen = tuple(member.name for member in members if isinstance(member, FeatureMember))
        heard = tuple(member.name for member in members if member.name not in seen)
        stack = Stack(heard, seen, Learner("maxent", c=c))
        entailment = stack.fit(Panel.recorded(members, measured, answers), two_way)

        # Three-way labels come from few domains, so contradiction is told from neutral by the
        # encoders and by word coverage alone. A constant input gets no weight.
        for member in members:
            if not isinstance(member, EncoderMember):
                kept = [name == "words covered or paraphrased" for name in member.feature_names]
                measured[member.name] = measured[member.name][:, : len(kept)] * kept
                answers[member.name] = np.full_like(answers[member.name], 1 / 3)
        weights = np.where(np.char.startswith(self.sets[rows], "negation"), 0.5, 1.0)
        weights[self.sets[rows] != "constructed"] *= recipe.edited_weight
        contradiction = stack.fit(
            Panel.recorded(members, measured, answers), replace(three_way, weights=weights)
        )
        model = Model(entailment.model.entailment, contradiction.model.contradiction)
        return fitted, replace(stack, model=model)

    def fit(self, name: str, recipe: Recipe) -> Judge:
        every = np.ones(len(self.cases), bool)
        pair_members, pair_stack = self._fit_route(recipe, every, documents=False)
        if not recipe.judges_documents:
            return Judge(name, tuple(pair_members), pair_stack)
        members, stack = self._fit_route(recipe, every, documents=True)
        return Judge(name, tuple(Recipe(members, pair_members).members), pair_stack, stack)

    def held_out(self, recipe: Recipe, parts: Rows) -> Matrix:
        """Each claim's probabilities from a judge that was fitted without the claim's part.
        Claims in part -1 are only learned from."""
        result = np.zeros((len(self.cases), 3))
        for documents in (False, True):
            route = self.selected == documents
            for part in np.unique(parts[route & (parts >= 0)]):
                fitted, stack = self._fit_route(recipe, parts != part, documents=documents)
                rows = route & (parts == part)
                measured = {member.name: self.measured[member.name][rows] for member in fitted}
                result[rows] = stack.combine(Panel.recorded(fitted, measured))
        return result

    def by_row(self, name: str, probabilities: Matrix) -> tuple[Rows, Matrix]:
        """One set's gold labels, and the score of each row: that of its weakest claim."""
        scores = np.ones(len(self.rows[name]))
        np.minimum.at(scores, self.row_of[self.sets == name], probabilities[self.sets == name, 0])
        return np.array([row["label"] == "entailment" for row in self.rows[name]]), scores
