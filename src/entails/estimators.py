"""The features, learners and ensembles as scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from entails.core.labels import THREE_WAY, Label, Matrix, decide, label_named
from entails.core.pairs import Case, as_pair
from entails.ensemble import folds as cv
from entails.ensemble.panel import Combiner, Panel
from entails.ensemble.stack import Stack
from entails.ensemble.vote import Vote
from entails.features import catalogue, paper
from entails.language.readable import require_readable
from entails.members.learned import FeatureMember
from entails.members.learners import Learner
from entails.members.protocol import Targets
from entails.training.recipes import PAPER_MEMBERS

__all__ = ["LearnerClassifier", "PairFeatures", "StackClassifier", "VoteClassifier"]

Columns = Mapping[str, Sequence[int]]


class PairFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Pairs to features: f1 to f17 by default, or a named set, or a list of names.

    ``X`` is a list of pairs, or a table whose first two columns are text and hypothesis.
    """

    def __init__(self, features: str | Sequence[str] = "all") -> None:
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        catalogue.resolve(self.features)
        return self

    def transform(self, X: Any) -> Matrix:
        if {"text", "hypothesis"} <= set(getattr(X, "columns", ())):
            X = X[["text", "hypothesis"]]
        pairs = map(as_pair, np.asarray(X, object)[:, :2] if getattr(X, "ndim", 1) == 2 else X)
        cases = [
            Case(
                require_readable(p.text, f"Text {i}"),
                require_readable(p.hypothesis, f"Hypothesis {i}"),
            )
            for i, p in enumerate(pairs, 1)
        ]
        return catalogue.measure(catalogue.resolve(self.features), cases)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.array(catalogue.resolve(self.features), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """``y`` has any two classes, or entailment, neutral and contradiction."""

    def _targets(self, X: Any, y: Any) -> tuple[Matrix, Targets]:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        named = [label_named(str(name)) for name in self.classes_]
        if len(named) == 2:
            self.columns_ = [0, 1] if named[0] is Label.ENTAILMENT else [1, 0]
        elif len(named) == 3 and set(named) == set(THREE_WAY):
            self.columns_ = [THREE_WAY.index(label) for label in named]
        else:
            raise ValueError(
                "Only binary classification is supported, or entailment, neutral and "
                f"contradiction; y has {len(named)} class(es)."
            )
        return X, Targets(np.array(self.columns_)[classes], np.ones(len(y)))

    def _probabilities(self, features: Matrix) -> Matrix:
        raise NotImplementedError

    def _checked(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, dtype=np.float64, reset=False))

    def predict_proba(self, X: Any) -> Matrix:
        return self._checked(X)[:, self.columns_]

    def predict(self, X: Any) -> Any:
        labels = decide(self._checked(X))
        return self.classes_[np.argsort(self.columns_)[labels]]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LearnerClassifier(_Classifier):
    """One of the paper's learners: "svm", "knn" or "maxent". ``gamma=0`` is a linear SVM."""

    def __init__(
        self, learner: str = "svm", C: float = 1.0, gamma: float = 0.0, neighbours: int = 25
    ) -> None:
        self.learner, self.C, self.gamma, self.neighbours = learner, C, gamma, neighbours

    def fit(self, X: Any, y: Any) -> Self:
        self.model_ = Learner(self.learner, self.C, self.gamma, self.neighbours).fit(
            *self._targets(X, y)
        )
        return self

    def _probabilities(self, features: Matrix) -> Matrix:
        return self.model_.probabilities(features)


class _Ensemble(_Classifier):
    """``members`` names the paper's sets among f1 to f17, or maps names to columns. By default
    they are the paper's four sets if there are 17 columns, and else one for each column."""

    members: Sequence[str] | Columns | None
    learner: str
    C: float
    gamma: float
    cv: int
    random_state: int

    def _combiner(self, names: tuple[str, ...]) -> Combiner:
        raise NotImplementedError

    def _member_columns(self, width: int) -> dict[str, list[int]]:
        if isinstance(self.members, Mapping):
            return {name: list(columns) for name, columns in self.members.items()}
        if width == len(paper.NAMES):
            names = self.members or PAPER_MEMBERS
            return {
                n: [paper.NAMES.index(f) for f in catalogue.resolve(n.split("+"))] for n in names
            }
        if self.members:
            raise ValueError(f"Members by name need the 17 columns of PairFeatures(), not {width}.")
        return {str(column): [column] for column in range(width)}

    def _measurements(self, features: Matrix) -> dict[str, Matrix]:
        return {name: features[:, columns] for name, columns in self.member_columns_.items()}

    def fit(self, X: Any, y: Any) -> Self:
        features, targets = self._targets(X, y)
        self.member_columns_ = self._member_columns(features.shape[1])
        learner = Learner(self.learner, self.C, self.gamma)
        members = [
            FeatureMember(n, tuple(map(str, c)), learner) for n, c in self.member_columns_.items()
        ]
        measurements = self._measurements(features)
        folds = cv.draw_folds(targets.entailed, None, self.cv, self.random_state)
        panel = cv.out_of_fold(members, measurements, targets, folds)
        self.combiner_ = self._combiner(tuple(self.member_columns_)).fit(panel, targets)
        self.members_ = cv.fit_members(members, measurements, targets)
        return self

    def _probabilities(self, features: Matrix) -> Matrix:
        return self.combiner_.combine(Panel.recorded(self.members_, self._measurements(features)))


class StackClassifier(_Ensemble):
    """The paper's stack, over out-of-fold answers. The defaults are those of ``reproduce``."""

    def __init__(
        self,
        members: Sequence[str] | Columns | None = None,
        learner: str = "svm",
        C: float = 1.0,
        gamma: float = 0.0,
        final_learner: str = "svm",
        cv: int = 10,
        random_state: int = 0,
    ) -> None:
        self.members, self.learner, self.C, self.gamma = members, learner, C, gamma
        self.final_learner, self.cv, self.random_state = final_learner, cv, random_state

    def _combiner(self, names: tuple[str, ...]) -> Combiner:
        return Stack(names, learner=Learner(self.final_learner), classes=True)


class VoteClassifier(_Ensemble):
    """A vote by "majority", or by the surest member by "entropy" or "prototype"."""

    def __init__(
        self,
        members: Sequence[str] | Columns | None = None,
        rule: str = "majority",
        learner: str = "svm",
        C: float = 1.0,
        gamma: float = 0.0,
        cv: int = 10,
        random_state: int = 0,
    ) -> None:
        self.members, self.rule, self.learner, self.C, self.gamma = members, rule, learner, C, gamma
        self.cv, self.random_state = cv, random_state

    def _combiner(self, names: tuple[str, ...]) -> Combiner:
        return Vote(names, self.rule)
