"""Metrics from predictions: scores against scikit-learn, and SEs against a bootstrap."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from cvcompare import compare_rows
from tests.support import codes, refused

REFERENCES = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "rmsle": metrics.root_mean_squared_log_error,
    "r2": metrics.r2_score,
    "logloss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "accuracy": lambda y, p: metrics.accuracy_score(y, p > 0.5),
    "f1": lambda y, p: metrics.f1_score(y, p > 0.5),
    "auc": metrics.roc_auc_score,
}


def study(metric, rows=600):
    rng = np.random.default_rng(5)
    if metric in ("mse", "rmse", "mae", "rmsle", "r2"):
        y = rng.uniform(5, 15, rows)
        return y, y + rng.normal(size=rows), y + rng.normal(scale=0.8, size=rows)
    y = (rng.random(rows) < 0.3).astype(int)
    signal = 2 * y - 1.2 + rng.normal(size=rows)
    a, b = 1 / (1 + np.exp(-signal - rng.normal(scale=[[0.9], [0.5]], size=(2, rows))))
    return y, a.round(2).clip(0.01, 0.99), b  # Rounding makes ties.


def scores(result):
    return [model.score for model in result.models]


@pytest.mark.parametrize("metric", REFERENCES)
def test_scores_equal_scikit_learns_on_all_rows_each_side_and_each_fold(metric):
    y, a, b = study(metric)
    table = pd.DataFrame({"id": range(600), "fold": np.arange(600) % 3, "y": y, "a": a, "b": b})
    result = compare_rows(table, metric=metric, public_ids=range(200))
    score, found = REFERENCES[metric], result.comparisons[0]
    assert scores(result) == pytest.approx([score(y, a), score(y, b)])
    assert abs(found.gain) == pytest.approx(abs(score(y, a) - score(y, b)))
    assert found.gain > 0
    gap = result.models[0].gap
    assert (gap.public, gap.local) == pytest.approx((score(y[:200], a[:200]), score(y[200:], a[200:])))
    assert found.splits[1].candidate == pytest.approx(score(y[1::3], b[1::3]))


@pytest.mark.parametrize("metric", ["rmse", "rmsle", "r2", "f1", "auc"])
def test_linearised_errors_equal_a_bootstraps(metric):
    y, a, b = study(metric)
    draws = np.random.default_rng(6).integers(600, size=(400, 600))
    drawn = np.array([[REFERENCES[metric](y[rows], model[rows]) for model in (a, b)] for rows in draws])
    found = compare_rows({"a": a, "b": b}, truth=y, metric=metric).comparisons[0]
    assert found.paired_se == pytest.approx(np.diff(drawn).std(), rel=0.1)
    assert found.unpaired_se == pytest.approx(np.hypot(*drawn.std(axis=0)), rel=0.1)
    assert (found.median, found.sd) == (None, None)
    assert (found.wins is None) == (metric in ("f1", "auc"))


def test_auc_is_delongs_test_exactly():
    y, a, b = study("auc", 120)
    ahead = [(np.sign(p[y == 1][:, None] - p[y == 0]) + 1) / 2 for p in (a, b)]
    change = ahead[1] - ahead[0]
    variance = sum(change.mean(axis).var(ddof=1) / change.shape[1 - axis] for axis in (0, 1))
    test = compare_rows({"a": a, "b": b}, truth=y, metric="auc").comparisons[0].test
    assert (test.se, test.df) == (pytest.approx(np.sqrt(variance)), None)


def test_one_positive_row_allows_no_test():
    models = {"a": np.linspace(0, 1, 50), "b": np.linspace(1, 0, 50) ** 2 % 0.3}
    assert compare_rows(models, truth=np.arange(50) == 7, metric="auc").comparisons[0].test is None


@pytest.mark.parametrize("metric", ["logloss", "brier", "accuracy"])
@pytest.mark.parametrize(
    ("classes", "columns", "order"),
    [
        pytest.param(["cat", "dog", "fox"], ["prob_fox", "prob_cat", "prob_dog"], [2, 0, 1], id="by name"),
        pytest.param(
            [0, 1, 2], ["prediction_cat", "prediction_dog", "prediction_fox"], [0, 1, 2], id="by order"
        ),
        pytest.param([1, 2, 3], ["3", "1", "2"], [2, 0, 1], id="by number"),
    ],
)
def test_class_columns_match_by_name_else_by_order(metric, classes, columns, order):
    rng = np.random.default_rng(7)
    y, models = rng.integers(3, size=60), rng.dirichlet([1, 1, 1], (2, 60))
    frames = [pd.DataFrame(p[:, order], columns=columns).assign(target=np.take(classes, y)) for p in models]
    score = REFERENCES[metric] if metric != "accuracy" else lambda y, p: np.mean(p.argmax(axis=1) == y)
    assert scores(compare_rows(*frames, metric=metric)) == pytest.approx([score(y, p) for p in models])


Y, P, Q = study("auc", 80)
WORDS = np.where(Y, "spam", "ham")
SAME_STUDY = {
    "true and false": ({"y": Y == 1, "a": P, "b": Q}, {}),
    "minus one": ({"y": 2 * Y - 1, "a": P, "b": Q}, {}),
    "words with --positive": ({"y": WORDS, "a": P, "b": Q}, {"positive": "spam"}),
    "named after the class": ({"y": WORDS, "a_prob_spam": P, "b_prob_spam": Q}, {}),
    "two columns a model": ({"y": WORDS, "a_spam": P, "a_ham": 1 - P, "b_ham": 1 - Q, "b_spam": Q}, {}),
    "numbered models": ({"y": Y, "pred_0": P, "pred_1": Q}, {}),
    "labels beside": ({"y": Y, "a_pred": P > 0.5, "a_proba": P, "b_pred": Q > 0.5, "b_proba": Q}, {}),
    "a blend beside": ({"y": Y, "age": P * 90, "xgb_oof": P, "blend": Q}, {}),
    "yes before no": ({"y": Y, "a_yes": P, "a_no": 1 - P, "b_yes": Q, "b_no": 1 - Q}, {}),
    "the class denied": ({"y": WORDS, "a_p_not_ham": P, "b_p_not_ham": Q}, {}),
    "features beside": ({"age": P * 90, "y": Y, "a_pred": P, "b_pred": Q}, {}),
}


@pytest.mark.parametrize("metric", ["auc", "logloss", "accuracy"])
@pytest.mark.parametrize("form", SAME_STUDY)
def test_ways_to_save_binary_predictions(form, metric):
    table, options = SAME_STUDY[form]
    result = compare_rows(pd.DataFrame(table), metric=metric, **options)
    assert scores(result) == pytest.approx([REFERENCES[metric](Y, p) for p in (P, Q)])


@pytest.mark.parametrize("metric", ["auc", "logloss", "f1"])
@pytest.mark.parametrize(
    "columns",
    [
        lambda p: {"prob_0": 1 - p},
        lambda p: {"prediction_label": (p > 0.5) * 1, "prediction_score": np.maximum(p, 1 - p)},
        lambda p: {"Label": (p > 0.5) * 1, "Score": np.maximum(p, 1 - p)},
        lambda p: {"pred": (p > 0.5) * 1, "confidence": np.maximum(p, 1 - p)},
        lambda p: {"y_pred": (p > 0.5) * 1, "y_score": p},
        lambda p: {"pred": (p > 0.5) * 1, "No": 1 - p, "Yes": p, "cp": 0.01},
    ],
    ids=["the other class", "PyCaret 3", "PyCaret 2", "a confidence", "labels and scores", "caret"],
)
def test_columns_that_are_not_the_probability_of_the_positive_class(columns, metric):
    result = compare_rows(*(pd.DataFrame({"y": Y, **columns(p)}) for p in (Q, Q**2)), metric=metric)
    assert scores(result) == pytest.approx([REFERENCES[metric](Y, p) for p in (Q, Q**2)])


def test_submissions_are_scored_on_the_truths_column_of_the_same_name(write):
    truth = write(
        "train.csv", 'PassengerId,Survived,Name,Age\n1,0,"A, Mr",22\n2,1,"B, Ms",\n3,1,C,9\n4,0,D,1\n'
    )
    a = write("a.csv", "PassengerId,Survived\n3,1\n1,1\n2,0\n")
    b = write("b.csv", "PassengerId,Survived\n1,0\n2,1\n3,1\n")
    result = compare_rows(a, b, truth=truth, metric="accuracy")
    assert scores(result) == pytest.approx([1 / 3, 1])
    assert "1 more row" in result.notes[0]


@pytest.mark.parametrize("name", ["loss", "trip_duration", "weight"])
def test_a_target_may_have_any_name(name):
    truth = pd.DataFrame({"id": [1, 2], "x": [7.5, 8.5], name: [10.5, 20.5]})
    submissions = [pd.DataFrame({"id": [1, 2], name: values}) for values in ([11.5, 23.5], [10.5, 21.5])]
    result = compare_rows(*submissions, truth=truth, metric="mae")
    assert (scores(result), result.target) == ([2, 0.5], name)


def test_a_feature_is_no_usage_column():
    truth = pd.DataFrame({"sector": np.where(P > 0.5, "Public", "Private"), "target": Y})
    assert compare_rows({"a": P, "b": Q}, truth=truth, metric="auc").comparisons[0].public is None


def test_a_probability_that_may_be_a_confidence_is_refused():
    files = (pd.DataFrame({"y": Y, "pred": (p > 0.5) * 1, "prob": np.maximum(p, 1 - p)}) for p in (P, Q))
    with refused("never below 0.5", "--column prob"):
        compare_rows(*files, metric="auc")


def test_a_one_hot_truth_is_refused():
    truth = pd.DataFrame(np.eye(3, dtype=int), columns=["cat", "dog", "fox"])
    with refused("a column for each class"):
        compare_rows(truth * 0.7 + 0.1, truth * 0.4 + 0.2, truth=truth, metric="logloss")


def test_a_zero_probability_is_clipped():
    result = compare_rows({"a": [0.0, 0.2], "b": [0.5, 0.5]}, truth=[1, 0], metric="logloss", clip=1e-3)
    assert scores(result)[0] == pytest.approx(-(np.log(1e-3) + np.log(0.8)) / 2)
    assert "clipped" in codes(result)


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        pytest.param("y,a,b\n1,.5,.4\n0,.2,.1", {}, ["--metric"], id="no metric"),
        pytest.param("y,a,b\n1,1.9,.4\n0,.2,.1", {"metric": "logloss"}, ["1.9"], id="no probability"),
        pytest.param("y,a,b\n1,.5,.4\n1,.2,.1", {"metric": "auc"}, ["one class"], id="one class"),
        pytest.param("y,a,b\nyes,.5,.4\nno,.2,.1", {"metric": "auc"}, ["--positive"], id="yes and no"),
        pytest.param("y,a,b\n1,.5,.4\n2,.2,.1", {"metric": "auc"}, ["--positive"], id="1 and 2"),
        pytest.param(
            "y,a,b\n0,.5,.4\n1,.2,.1\n2,.2,.1",
            {"metric": "auc"},
            ["a probability for each"],
            id="AUC of three",
        ),
        pytest.param(
            "y,a,b\n0,.5,.4\n1,.2,.1\n2,.2,.1", {"metric": "logloss"}, ["each class"], id="log loss of three"
        ),
        pytest.param("y,a,b\n1,0,1\n2,1,1", {"metric": "accuracy"}, ["predicts '0'"], id="shifted labels"),
        pytest.param("y,a,b\ncat,Cat,cat\ndog,dog,dog", {"metric": "accuracy"}, ["'Cat'"], id="letter case"),
        pytest.param("y,a,b\n1.5,1,1\n2.5,1,0", {"metric": "accuracy"}, ["needs classes"], id="no classes"),
        pytest.param("y,a,b\n1,-2,1\n2,1,1", {"metric": "rmsle"}, ["above -1"], id="below -1"),
        pytest.param("y,a,b\n1,2,1\n1,1,1", {"metric": "r2"}, ["never varies"], id="a constant target"),
        pytest.param("y,a,b\n1,2,1\n,1,1", {"metric": "mse"}, ["--drop-incomplete"], id="a missing target"),
        pytest.param(
            "id,pred_a,pred_b\n1,.5,.4\n2,.2,.1", {"metric": "mse"}, ["--truth"], id="named, no truth"
        ),
        pytest.param("id,a,b\n1,.5,.4\n2,.2,.1", {"metric": "auc"}, ["--truth"], id="bare, no truth"),
        pytest.param("id,a,b\n1,.5,.4\n2,.2,.1", {}, ["--truth", "--better"], id="no direction"),
        pytest.param(
            "repeat,y,a,b\n1,0,.5,.4\n1,1,.2,.1\n2,0,.5,.4\n2,1,.2,.1",
            {"metric": "mse"},
            ["--where repeat=1"],
            id="repeats",
        ),
        pytest.param(
            "id,fold,y,a,b\n1,1,0,.5,.4\n1,2,1,.2,.1\n2,1,1,0,1",
            {"metric": "mse"},
            ["different targets"],
            id="ids start again",
        ),
    ],
)
def test_refusals(write, table, options, words):
    with refused(*words):
        compare_rows(write("t.csv", table), **options)


def test_targets_that_differ_between_files_are_refused():
    frames = [pd.DataFrame({"target": y, "prediction": [0.5, 0.4]}) for y in ([1, 0], [0, 1])]
    with refused("target differs"):
        compare_rows(*frames, metric="mse")
