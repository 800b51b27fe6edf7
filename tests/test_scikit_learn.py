"""scikit-learn's searches and splitters as inputs."""

import numpy as np
import pytest
from sklearn import model_selection as ms
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, Ridge

from cvcompare import compare_splits
from tests.support import refused

X, Y = load_diabetes(return_X_y=True)
SCORES = dict(zip("ab", np.random.default_rng(0).normal(0.8, 0.02, (2, 12)), strict=True))


def search(alphas=(0.1, 1.0), model=Ridge, groups=None, **more):
    return ms.GridSearchCV(model(), {"alpha": alphas}, **more).fit(X, Y, groups=groups)


@pytest.mark.parametrize(
    ("cv", "design"),
    [
        (4, {"folds": 4}),
        (ms.KFold(12), {"folds": 12}),
        (ms.StratifiedGroupKFold(6), {"folds": 6}),
        (ms.RepeatedStratifiedKFold(n_splits=4, n_repeats=3), {"folds": 4}),
        (ms.ShuffleSplit(12), {"test_fraction": 0.1}),
        (ms.GroupShuffleSplit(12), {"test_fraction": 0.2}),
        (ms.StratifiedShuffleSplit(12, test_size=0.3), {"test_fraction": 0.3}),
        (ms.ShuffleSplit(12, train_size=0.75), {"test_fraction": 0.25}),
        (ms.ShuffleSplit(12, test_size=0.1, train_size=0.3), {"test_fraction": 0.25}),
        (ms.ShuffleSplit(12, test_size=50, train_size=200), {"test_fraction": 0.2}),
        (ms.TimeSeriesSplit(12), {"rolling": True}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_splitter_stands_for_its_keyword(cv, design):
    assert compare_splits(SCORES, metric="r2", cv=cv) == compare_splits(SCORES, metric="r2", **design)


@pytest.mark.parametrize(
    "cv", [ms.LeavePOut(2), ms.LeaveOneGroupOut(), ms.ShuffleSplit(test_size=50), [([0], [1])], "5"], ids=str
)
def test_a_splitter_that_fits_no_test_is_refused(cv):
    with refused("folds=K"):
        compare_splits(SCORES, metric="r2", cv=cv)


@pytest.mark.parametrize(
    ("more", "folds"),
    [
        ({}, 5),
        ({"cv": ms.RepeatedKFold(n_splits=4, n_repeats=2, random_state=0)}, 4),
        ({"cv": ms.LeaveOneGroupOut(), "groups": np.arange(len(Y)) % 7}, 7),
    ],
)
def test_a_search_brings_its_own_design(more, folds):
    fitted = search(**more)
    result = compare_splits(fitted)
    assert result.comparisons == compare_splits(fitted.cv_results_, folds=folds).comparisons
    assert (result.design.folds, result.models[0].score) == (
        folds,
        pytest.approx(fitted.cv_results_["mean_test_score"][0]),
    )


def test_a_search_on_splits_of_your_own_needs_a_keyword():
    fitted = search(cv=list(ms.KFold(3).split(X)))
    with refused("search's cv", "folds=K"):
        compare_splits(fitted)
    assert compare_splits(fitted, folds=3).design.folds == 3


@pytest.mark.parametrize(
    ("alphas", "shown"),
    [(np.logspace(-2.5, 0.5, 2), [0.00316, 3.16]), ([1.00012345, 1.00023456], [1.0001, 1.0002])],
)
def test_settings_are_rounded_as_far_as_they_still_differ(alphas, shown):
    assert [model.name for model in compare_splits(search(alphas)).models] == [
        str({"alpha": a}) for a in shown
    ]


def test_several_searches_keep_their_names():
    ridge, lasso = search(), search(model=Lasso)
    assert "search=Lasso alpha=0.1" in str(compare_splits(ridge, lasso))
    assert "search=sparse alpha=0.1" in str(compare_splits({"dense": ridge, "sparse": lasso}))


def test_what_contradicts_a_search_is_refused():
    with refused("folds=10 and folds=5"):
        compare_splits(search(), folds=10)
    with refused("folds=5 and folds=3"):
        compare_splits(search(), search(cv=3))
    with refused("scored differently"):
        compare_splits(search(), search(scoring="neg_mean_squared_error"))
    with refused("not been fitted"):
        compare_splits(ms.GridSearchCV(Ridge(), {"alpha": [1, 2]}))
