"""Every computed metric: its score against scikit-learn or scipy, and its SE against a bootstrap."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn import metrics
from statsmodels.stats.weightstats import DescrStatsW

from cvcompare import compare_rows, compare_splits
from cvcompare.metrics import COMPUTED, Predictions, Takes
from tests.support import refused


def smape(y, p, sample_weight=None):
    terms = [2 * abs(a - b) / (abs(a) + abs(b)) if a or b else 0 for a, b in zip(y, p, strict=True)]
    return np.average(terms, weights=sample_weight)


def wape(y, p, sample_weight=None):
    return metrics.mean_absolute_error(y, p, sample_weight=sample_weight) / np.average(
        abs(y), weights=sample_weight
    )


def pearson(y, p, sample_weight=None):
    if sample_weight is None:
        return stats.pearsonr(y, p).statistic
    return DescrStatsW(np.column_stack([y, p]), sample_weight).corrcoef[0, 1]


def spearman(y, p, sample_weight=None):
    """A whole weight stands for that many copies of its row."""
    copies = 1 if sample_weight is None else sample_weight
    return stats.spearmanr(y.repeat(copies), p.repeat(copies)).statistic


def medae(y, p, sample_weight=None):
    copies = 1 if sample_weight is None else sample_weight
    return metrics.median_absolute_error(y.repeat(copies), p.repeat(copies))


def map_at_2(y, p, sample_weight=None):
    guesses = np.unique(y)[np.argsort(-p, axis=1, kind="stable")]
    return np.average((guesses[:, 0] == y) + (guesses[:, 1] == y) / 2, weights=sample_weight)


def gini(y, p, sample_weight=None):
    return 2 * metrics.roc_auc_score(y, p, sample_weight=sample_weight) - 1


OF_A_CLASS = {"f1": metrics.f1_score, "precision": metrics.precision_score, "recall": metrics.recall_score}
BY_KIND = {
    "numbers": {
        "mse": metrics.mean_squared_error,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "mape": metrics.mean_absolute_percentage_error,
        "smape": smape,
        "wape": wape,
        "msle": metrics.mean_squared_log_error,
        "rmsle": metrics.root_mean_squared_log_error,
        "pinball@0.9": partial(metrics.mean_pinball_loss, alpha=0.9),
        "medae": medae,
        "r2": metrics.r2_score,
        "pearson": pearson,
        "spearman": spearman,
    },
    "binary labels": OF_A_CLASS,
    "binary scores": {
        "logloss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "auc": metrics.roc_auc_score,
        "gini": gini,
        "average_precision": metrics.average_precision_score,
    },
    "labels": {
        "accuracy": metrics.accuracy_score,
        "error_rate": metrics.zero_one_loss,
        "balanced_accuracy": metrics.balanced_accuracy_score,
        "mcc": metrics.matthews_corrcoef,
        "kappa": metrics.cohen_kappa_score,
        "qwk": partial(metrics.cohen_kappa_score, weights="quadratic"),
        **{
            f"{name}_{average}": partial(score, average=average)
            for name, score in OF_A_CLASS.items()
            for average in ("micro", "macro", "weighted")
        },
    },
    "probabilities": {
        "logloss": metrics.log_loss,
        "brier": metrics.brier_score_loss,
        "auc": partial(metrics.roc_auc_score, multi_class="ovr"),
        "auc_ovr": partial(metrics.roc_auc_score, multi_class="ovr"),
        "map@2": map_at_2,
    },
}
CASES = [pytest.param(kind, name, id=f"{name} of {kind}") for kind in BY_KIND for name in BY_KIND[kind]]
# The first to come up is not the least, and as text 10 would sort before 2.
NUMBERED, NAMED = np.array([1, 2, 10, 11]), np.array(["ant", "bee", "cat", "dog"])


def draw(kind, rows=300, classes=NUMBERED):
    """The truth and two models' predictions, all with ties."""
    rng = np.random.default_rng(3)
    if kind == "numbers":
        y = rng.uniform(6, 15, rows).round(1)
        return y, *(y + rng.normal(scale=[[1.2], [0.9]], size=(2, rows))).round(2)
    if kind.startswith("binary"):
        y = (rng.random(rows) < 0.3).astype(int)
        chances = special.expit(2 * y - 1.2 + rng.normal(size=rows) + rng.normal(size=(2, rows)))
        chances = chances.round(2).clip(0.01, 0.99)
        return y, *(chances if kind == "binary scores" else (chances > 0.5).astype(int))
    y = np.r_[2, 0, 3, 1, rng.choice(4, rows - 4, p=[0.4, 0.3, 0.2, 0.1])]
    strengths = 1.5 * np.eye(4)[y] + rng.normal(size=(2, rows, 4))
    if kind == "labels":
        return classes[y], *classes[strengths.argmax(axis=-1)]
    votes = 1 + rng.multinomial(60, special.softmax(strengths, axis=-1))
    # Rows tie with each other. Classes on one row do not, since map@K has no one right order for them.
    return classes[y], *(votes / 64 + np.array([3, 1, -1, -3]) / 4096)


def compare(y, a, b, **options):
    if a.ndim == 2:  # The columns are not in the order of the classes.
        names = [f"prob_{name}" for name in np.unique(y)]
        a, b = (pd.DataFrame(each, columns=names).iloc[:, [2, 0, 3, 1]] for each in (a, b))
    return compare_rows({"a": a, "b": b}, truth=y, **options)


def scores(result):
    return [model.score for model in result.models]


def test_every_computed_metric_has_a_reference():
    """Those that need --per have theirs in test_per_query.py."""
    assert {name.partition("@")[0] for kind in BY_KIND.values() for name in kind} == set(COMPUTED) - {
        "ndcg",
        "mrr",
    }


@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize(("kind", "name"), CASES)
def test_scores(kind, name, weighted):
    y, a, b = draw(kind)
    weights = np.random.default_rng(4).integers(0, 5, len(y)) if weighted else None
    result = compare(y, a, b, metric=name, weight=weights, draws=100)
    before, after = (BY_KIND[kind][name](y, each, sample_weight=weights) for each in (a, b))
    assert scores(result) == pytest.approx([before, after])
    gain = after - before if result.metric.better == "higher" else before - after
    assert result.comparisons[0].gain == pytest.approx(gain)


@pytest.mark.parametrize(
    ("kind", "name"),
    [case for case in CASES if case.values[0] in ("labels", "probabilities") and case.values[1] != "qwk"],
)
def test_scores_of_text_classes(kind, name):
    y, a, b = draw(kind, classes=NAMED)
    assert scores(compare(y, a, b, metric=name)) == pytest.approx([BY_KIND[kind][name](y, p) for p in (a, b)])


def test_qwk_sorts_numbers_saved_as_text_by_value():
    y, a, b = draw("labels")
    result = compare(*(each.astype(str) for each in (y, a, b)), metric="qwk")
    assert scores(result) == pytest.approx([BY_KIND["labels"]["qwk"](y, p) for p in (a, b)])


def test_qwk_refuses_words_that_have_no_order():
    with refused("order"):
        compare(*draw("labels", classes=NAMED), metric="qwk")


@pytest.mark.parametrize("name", ["f1_macro", "recall_macro", "precision_weighted", "mcc", "kappa", "qwk"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_a_class_that_only_one_model_calls(name):
    y, a, b = draw("labels")
    b[:9] = 5
    result, is_macro = compare(y, a, b, metric=name), name.endswith("macro")
    true_classes = {"labels": NUMBERED} if is_macro else {}
    assert scores(result) == pytest.approx([BY_KIND["labels"][name](y, p, **true_classes) for p in (a, b)])
    assert any("predicted label 5." in note for note in result.notes) is is_macro


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_a_segments_macro_average_is_over_its_own_true_classes():
    y, a, b = draw("labels")
    result = compare(y, a, b, metric="f1_macro", by=y < 5)
    for segment in result.comparisons[0].segments:
        rows = (y < 5) == (segment.value.lower() in ("true", "1"))
        expected = metrics.f1_score(y[rows], a[rows], average="macro", labels=np.unique(y[rows]))
        assert segment.baseline_score == pytest.approx(expected)
    assert not any("label" in note for note in result.notes)


def test_map_from_labels_separated_by_spaces():
    guesses = {"a": ["x y z", "y y x", "z w y x"], "b": ["y x", "x", "x z"]}
    result = compare_rows(guesses, truth=["x", "x", "x z"], metric="map@3")
    assert scores(result) == pytest.approx([(1 + 1 / 3 + 1 / 2) / 3, (1 / 2 + 1 + 1) / 3])


def test_smape_of_zero_for_zero_is_zero():
    result = compare_rows({"a": [0, 1.5, 4], "b": [1, 0, 4.5]}, truth=[0, 0.5, 4], metric="smape")
    assert scores(result) == pytest.approx([1 / 3, (4 + 1 / 8.5) / 3])


def drawn_gains(name, kind, y, a, b, weights):
    """The gain on 200 resamples. The scores are cvcompare's own, which are faster and are checked above."""
    key, _, parameter = name.partition("@")
    metric = COMPUTED[key]
    if kind in ("labels", "probabilities"):
        y, a, b = (np.searchsorted(NUMBERED, each) if each.ndim == 1 else each for each in (y, a, b))
    elif kind != "numbers":
        y = y == 1

    def score(p, rows):
        own = None if weights is None else weights[rows]
        if metric.takes is Takes.TOP_LABELS:
            return map_at_2(y[rows], p[rows], own)
        return metric.score(Predictions(y[rows], p[rows], own, parameter=float(parameter or 0))).value

    return [
        score(b, rows) - score(a, rows)
        for rows in np.random.default_rng(5).integers(len(y), size=(200, len(y)))
    ]


# The other averages, and the other names of accuracy, share their arithmetic with these.
DISTINCT = [
    case for case in CASES if not case.values[1].startswith(("precision_", "recall_", "auc_", "f1_mi"))
]
WEIGHTED = [case for case in CASES if case.values[1] in ("mae", "r2", "pearson", "auc", "f1", "mcc")]


@pytest.mark.parametrize(
    ("kind", "name", "weighted"),
    [pytest.param(*case.values, False, id=case.id) for case in DISTINCT]
    + [pytest.param(*case.values, True, id=f"weighted {case.id}") for case in WEIGHTED],
)
def test_standard_errors_equal_a_bootstraps(kind, name, weighted):
    y, a, b = draw(kind, 600)
    weights = np.random.default_rng(4).lognormal(sigma=0.7, size=600) if weighted else None
    test = compare(y, a, b, metric=name, weight=weights).comparisons[0].test
    assert test.se == pytest.approx(np.std(drawn_gains(name, kind, y, a, b, weights)), rel=0.15)


@pytest.mark.parametrize(
    ("kind", "name", "weighted", "method"),
    [
        ("numbers", "medae", False, "bootstrap"),
        ("numbers", "pearson", False, "paired-t"),
        ("numbers", "pearson", True, "bootstrap"),
        ("numbers", "spearman", True, "bootstrap"),
        ("binary scores", "average_precision", True, "bootstrap"),
        ("binary scores", "auc", False, "delong"),
        ("binary scores", "auc", True, "paired-t"),
        ("labels", "f1_macro", True, "paired-t"),
    ],
)
def test_which_metrics_are_resampled(kind, name, weighted, method):
    weights = 1 + np.arange(300) % 3 if weighted else None
    assert compare(*draw(kind), metric=name, weight=weights, draws=100).comparisons[0].test.method == method


@pytest.mark.parametrize(("positives", "is_tested"), [(19, False), (20, True)])
def test_average_precision_needs_twenty_positives(positives, is_tested):
    _, a, b = draw("binary scores")
    found = compare(np.arange(300) < positives, a, b, metric="average_precision").comparisons[0]
    assert (found.verdict != "untested") is is_tested


@pytest.mark.parametrize("name", ["recall", "balanced_accuracy"])
def test_a_few_rows_of_a_rare_class_decide_nothing(name):
    """The candidate finds all three, which a coin does one time in eight."""
    y = (np.arange(500) < 3).astype(int)
    assert compare(y, np.roll(y, 3), y.copy(), metric=name).comparisons[0].verdict == "undecided"


@pytest.mark.parametrize("scorer", metrics.get_scorer_names())
def test_scikit_learns_scorers_are_better_when_higher(scorer):
    values = {"a": np.array([0.5, 0.6, 0.7]), "b": np.array([0.6, 0.8, 0.75])}
    sign = -1 if scorer.startswith("neg_") else 1
    result = compare_splits({name: {f"test_{scorer}": sign * each} for name, each in values.items()})
    assert result.metric.better == "higher"
    assert result.comparisons[0].gain == pytest.approx(sign * 0.35 / 3)


@pytest.mark.parametrize(
    ("kind", "scorer", "name"),
    [
        ("binary scores", "neg_log_loss", "logloss"),
        ("binary scores", "roc_auc", "auc"),
        ("numbers", "neg_root_mean_squared_error", "rmse"),
        ("numbers", "neg_median_absolute_error", "medae"),
        ("labels", "matthews_corrcoef", "mcc"),
        ("probabilities", "roc_auc_ovr", "auc"),
    ],
)
def test_a_scorers_name_computes_its_metric(kind, scorer, name):
    by_scorer, by_name = (compare(*draw(kind), metric=each, draws=100) for each in (scorer, name))
    assert by_scorer.comparisons[0].gain == by_name.comparisons[0].gain


@pytest.mark.parametrize(("threshold", "cut"), [(None, 0.5), (0.305, 0.305)], ids=["default", "given"])
@pytest.mark.parametrize("name", ["f1", "mcc", "accuracy"])
def test_a_threshold_cuts_probabilities(name, threshold, cut):
    y, a, b = draw("binary scores")
    result = compare(y, a, b, metric=name, threshold=threshold)
    score = (BY_KIND["labels"] | OF_A_CLASS)[name]
    assert scores(result) == pytest.approx([score(y, p > cut) for p in (a, b)])
    assert result.design.threshold == cut and str(cut) in repr(result)


@pytest.mark.parametrize(
    ("kind", "name"), [("numbers", "rmse"), ("binary scores", "auc"), ("binary labels", "f1")]
)
def test_several_targets_are_matched_by_name_and_averaged(kind, name):
    y, a, b = (each.reshape(2, 300) for each in draw(kind, 600))
    truth = pd.DataFrame({"id": range(300), "north": y[0], "south": y[1]})
    models = {
        model: pd.DataFrame({"id": range(300), "south": p[1], "north": p[0]})
        for model, p in (("a", a), ("b", b))
    }
    result = compare_rows(models, truth=truth, target=["north", "south"], metric=name)
    assert scores(result) == pytest.approx(
        [np.mean(list(map(BY_KIND[kind][name], y, p, strict=True))) for p in (a, b)]
    )
    assert result.comparisons[0].n == 300


def test_tied_classes_share_their_ranks_in_map():
    """The score is the mean over every order in which the ties could be broken."""
    rng, names = np.random.default_rng(0), [f"p_{name}" for name in NAMED]
    truth, votes = rng.integers(4, size=60), rng.multinomial(4, [0.25] * 4, size=60) / 4

    def in_order(order):
        guesses = np.array(order)[np.argsort(-votes[:, order], axis=1, kind="stable")]
        return np.mean((guesses[:, :3] == truth[:, None]) @ [1, 1 / 2, 1 / 3])

    models = {
        "a": pd.DataFrame(votes, columns=names),
        "b": pd.DataFrame(np.full((60, 4), 0.25), columns=names),
    }
    expected = np.mean([in_order(list(order)) for order in itertools.permutations(range(4))])
    result = compare_rows(models, truth=NAMED[truth], metric="map@3")
    assert scores(result) == pytest.approx([expected, (1 + 1 / 2 + 1 / 3) / 4])
