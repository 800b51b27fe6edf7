"""--blend."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special
from sklearn import metrics

from cvcompare import compare_rows
from cvcompare.analysis import blending
from tests.support import codes, losses, refused

N = 600
RNG = np.random.default_rng(3)
FOLD = np.arange(N) % 4
TRUTH = RNG.normal(scale=3, size=N)
NAMES = ["knn", "lgb", "mlp"]
GUESSES = TRUTH + RNG.normal(scale=[[2], [1], [1.2]], size=(3, N))


def table(truth, predictions, **columns):
    models = {f"{name}_pred": each for name, each in zip(NAMES, predictions, strict=True)}
    return pd.DataFrame({"id": range(N), "target": truth, **models, **columns})


def fitted(predictions, truth, rows, weights):
    """By a general optimiser. The last axis of `predictions` is the models."""

    def error(shares):
        squares = np.square(predictions[rows] @ shares - truth[rows]).reshape(rows.sum(), -1).sum(axis=1)
        return np.average(squares, weights=weights[rows])

    sums_to_one = {"type": "eq", "fun": lambda shares: shares.sum() - 1}
    return optimize.minimize(error, np.ones(3) / 3, bounds=[(0, 1)] * 3, constraints=sums_to_one, tol=1e-14).x


def by_folds(predictions, truth, weights=None):
    predictions, blend = np.moveaxis(predictions, 0, -1), np.empty(np.shape(truth))
    for fold in range(4):
        shares = fitted(predictions, truth, fold != FOLD, np.ones(N) if weights is None else weights)
        blend[fold == FOLD] = predictions[fold == FOLD] @ shares
    return blend


@pytest.mark.parametrize("weights", [None, RNG.exponential(size=N)], ids=["plain", "weighted"])
def test_each_fold_is_blended_with_the_weights_of_the_others(weights):
    result = compare_rows(table(TRUTH, GUESSES, fold=FOLD), metric="rmse", blend=True, weight=weights)
    found, blend = result.comparisons[0], by_folds(GUESSES, TRUTH, weights)
    assert (found.baseline, found.candidate, found.verdict) == ("lgb", "blend", "better")
    assert found.candidate_score == pytest.approx(
        metrics.root_mean_squared_error(TRUTH, blend, sample_weight=weights)
    )
    shares = fitted(GUESSES.T, TRUTH, np.ones(N, bool), np.ones(N) if weights is None else weights)
    assert [each.name for each in result.blend.weights] == ["lgb", "mlp", "knn"]
    assert [each.weight for each in result.blend.weights] == pytest.approx(shares[[1, 2, 0]], abs=1e-5)
    assert f"{shares[1]:.4f}" in repr(result)


@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("auc", metrics.roc_auc_score),
        ("logloss", metrics.log_loss),
        ("f1", lambda truth, chances: metrics.f1_score(truth, chances > 0.5)),
        ("accuracy", lambda truth, chances: metrics.accuracy_score(truth, chances > 0.5)),
    ],
)
def test_probabilities_are_blended_before_any_cut(metric, reference):
    truth, chances = TRUTH > 0, special.expit(GUESSES)
    given = table(np.where(truth, "spam", "ham"), chances, fold=FOLD)
    found = compare_rows(given, metric=metric, positive="spam", blend=True).comparisons[0]
    assert found.candidate_score == pytest.approx(reference(truth, by_folds(chances, truth)), abs=1e-5)


@pytest.mark.parametrize("metric", ["logloss", "accuracy", "map@1"])
def test_a_column_for_each_class_is_blended(metric):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=N)
    chances = special.softmax(2 * np.eye(3)[truth] + rng.normal(scale=2, size=(3, N, 3)), axis=2)
    models = {
        name: pd.DataFrame(own).add_prefix("p").assign(id=range(N), fold=FOLD, target=truth)
        for name, own in zip(NAMES, chances, strict=True)
    }
    blend = by_folds(chances, np.eye(3)[truth])
    score = metrics.log_loss(truth, blend) if metric == "logloss" else np.mean(blend.argmax(axis=1) == truth)
    assert compare_rows(models, metric=metric, blend=True).models[1].score == pytest.approx(score, abs=1e-5)


@pytest.mark.parametrize(("fold", "count"), [(FOLD, 5), (np.arange(N) // 150, 4)], ids=["parted", "whole"])
@pytest.mark.parametrize("options", [{}, {"group": "patient_id"}], ids=["undeclared", "declared"])
def test_folds_keep_groups_whole(monkeypatch, fold, count, options):
    used, original = [], blending.blend_by_folds
    monkeypatch.setattr(blending, "blend_by_folds", lambda *given: used.append(given[2]) or original(*given))
    patients = np.arange(N) // 10
    compare_rows(table(TRUTH, GUESSES, fold=fold, patient_id=patients), metric="mae", blend=True, **options)
    assert len(set(used[0])) == count
    assert (pd.Series(used[0]).groupby(patients).nunique() == 1).all()


def test_where_no_other_model_helps_it_says_so():
    error = GUESSES[1] - TRUTH
    result = compare_rows(table(TRUTH, TRUTH + error * [[1.5], [1], [2]]), metric="rmse", blend=True)
    assert [each.weight for each in result.blend.weights] == [1, 0, 0]
    assert "Blending gains nothing" in repr(result) and "identical" not in codes(result)


def test_several_metrics_share_the_leader_of_the_first():
    spiky = TRUTH + np.where(np.arange(N) % 50, 0.1, 12)
    result = compare_rows(table(TRUTH, [spiky, *GUESSES[1:]]), metric=["mae", "rmse"], blend=True)
    assert [each.models[0].name for each in (result, *result.other_metrics)] == ["knn", "knn"]


def test_what_cannot_be_blended_is_refused():
    with refused("predictions"):
        losses(GUESSES[0] ** 2, GUESSES[1] ** 2, blend=True)
    with refused("labels"):
        compare_rows(table(np.sign(TRUTH), np.sign(GUESSES)), metric="accuracy", blend=True)
    with refused("--blend needs probabilities"):
        compare_rows(table(TRUTH > 0, GUESSES), metric="auc", blend=True)
    with refused("too large"):
        compare_rows(table(TRUTH * 1e200, GUESSES * 1e200), metric="mae", blend=True)
    with refused("one run"):
        compare_rows({"a": list(GUESSES[:2]), "b": GUESSES[2]}, truth=TRUTH, metric="mae", blend=True)
    for options in {"baseline": "lgb"}, {"require": "better"}, {"per": "fold"}:
        with refused("cannot be used together"):
            compare_rows(table(TRUTH, GUESSES, fold=FOLD), metric="mae", blend=True, **options)
