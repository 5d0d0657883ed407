import numpy as np
import pytest
from conftest import made_up_rows
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from entails.estimators import LearnerClassifier, PairFeatures, StackClassifier, VoteClassifier

HALVES = {"first": [0], "last": [-1]}


@parametrize_with_checks(
    [
        *(LearnerClassifier(learner) for learner in ("svm", "knn", "maxent")),
        StackClassifier(HALVES, cv=2),
        VoteClassifier(HALVES, "entropy", cv=2),
    ]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("ensemble", "grid"),
    [
        (StackClassifier(cv=3), {"stackclassifier__members": [["Sim"], ["Sim", "Lex"]]}),
        (VoteClassifier(cv=3), {"voteclassifier__rule": ["majority", "prototype"]}),
    ],
)
def test_pipeline_and_grid_search(ensemble, grid):
    rows = made_up_rows(60)
    pairs, labels = [(r["text"], r["hypothesis"]) for r in rows], [r["label"] for r in rows]
    search = GridSearchCV(make_pipeline(PairFeatures(), ensemble), grid, cv=2).fit(pairs, labels)
    assert search.best_score_ > 0.85
    assert list(search.predict(np.array(pairs[:2]))) == labels[:2]


def test_a_large_svm_learns_a_curved_boundary_with_bounded_size():
    points = np.random.default_rng(0).normal(size=(6000, 2))
    inside = np.hypot(*points.T) < 1.2
    model = LearnerClassifier(gamma=1).fit(points, inside)
    assert model.score(points, inside) > 0.97
    assert len(model.model_.entailment.points) <= 300
