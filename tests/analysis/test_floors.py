"""Floors such as auc>=0.8, and each model's own interval."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from cvcompare import compare_rows, compare_splits, power
from tests.support import codes, losses, refused

RNG = np.random.default_rng(3)


def scores(values, metric="accuracy", require=">=0.5", columns=None, **options):
    table = {
        "id": np.arange(len(values)),
        f"a_{metric}": values[::-1],
        f"b_{metric}": values,
        **(columns or {}),
    }
    return compare_rows(pd.DataFrame(table), require={metric: require}, **options)


def predictions(truth, values, metric, require=">=0.5", **options):
    models = {"a": np.roll(values, 1), "b": values}
    return compare_rows(models, truth=truth, metric=metric, require={metric: require}, **options)


def ends(result):
    return result.models[1].low, result.models[1].high


def prose(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize(("right", "rows"), [(20, 20), (0, 5), (43, 50), (700, 1000)])
@pytest.mark.parametrize("scale", [1, 100])
def test_right_or_wrong_takes_clopper_and_pearsons_interval(right, rows, scale):
    result = scores(
        scale * (np.arange(rows) < right), require=f">={scale / 2}" if right else ">=0.5", level=0.9
    )
    expected = stats.binomtest(right, rows).proportion_ci(0.9)
    assert ends(result) == pytest.approx(np.multiply(expected, scale if right else 1))


def test_the_interval_must_clear_the_floor_and_not_just_the_score():
    values, low = 1.0 * (np.arange(50) < 43), stats.binomtest(43, 50).proportion_ci().low
    passed, close, under = (scores(values, require=f">={x}") for x in (low - 1e-6, 0.74, 0.9))
    assert [each.gate.holds for each in (passed, close, under)] == [True, False, False]
    assert "is 0.8600, but could be as low as 0.7326, under the floor of 0.74" in prose(close)
    assert "is 0.860, under the floor of 0.9" in prose(under)


def test_a_ceiling_on_an_even_loss_is_students():
    values = 100 + np.linspace(-9, 9, 200)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    passed, failed = (scores(values, "mae", f"<={high + step}") for step in (0.001, -0.001))
    assert (ends(passed), passed.gate.holds, failed.gate.holds) == (pytest.approx((low, high)), True, False)


def test_a_long_tail_stretches_only_its_own_side():
    values = RNG.exponential(size=5000)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    stretch = 1.96**2 / 2 * stats.skew(values) * values.std() / 5000
    assert ends(scores(values, "mae", "<=2")) == pytest.approx((low, high + stretch), abs=stretch / 4)


def test_a_share_is_taken_on_the_logit_scale():
    values = np.linspace(0.01, 0.39, 40)
    reach = stats.t.ppf(0.975, 39) * stats.sem(values) / (0.2 * 0.8)
    assert ends(scores(values, "f1"))[1] == pytest.approx(special.expit(special.logit(0.2) + reach))


@pytest.mark.parametrize("column", ["site", "patient_id"])
def test_rows_that_go_together_count_for_less(column):
    values = 1.0 * (np.arange(400) // 20 % 4 > 0)
    options = {"group": column} if column == "site" else {}
    low, _ = ends(scores(values, columns={column: np.arange(400) // 20}, **options))
    assert low == pytest.approx(stats.binomtest(15, 20).proportion_ci().low, abs=0.04)


def test_the_luck_of_training_counts():
    rows = RNG.normal(10, 1, 2000)
    runs = [rows + shift for shift in (-1, -0.5, 0, 0.5, 1)]
    result = compare_rows({"a": [run + 1 for run in runs], "b": runs}, metric="mae", require="mae<=10.5")
    assert ends(result) == pytest.approx(
        stats.ttest_1samp(np.mean(runs, 1), 0).confidence_interval(), abs=0.01
    )


def test_auc_allows_for_positives_that_the_sample_lacks():
    """A model that is blind to a tenth of the positives has an AUC under 0.95, and often looks like this."""
    truth = np.arange(420) < 20
    values = 3 * truth + np.resize(stats.norm.ppf(np.linspace(0.03, 0.97, 19)), 420)
    auc, gini = (predictions(truth, values, metric) for metric in ("auc", "gini"))
    assert auc.models[1].score > 0.98 and 0.8 < ends(auc)[0] < 0.9
    assert 2 * ends(auc)[1] - 1 == pytest.approx(ends(gini)[1])
    assert 2 * ends(auc)[0] - 1 == pytest.approx(ends(gini)[0])


@pytest.mark.parametrize(("metric", "least"), [("logloss", 0.05), ("brier", 0.02)])
def test_sure_and_right_predictions_allow_for_a_miss(metric, least):
    truth = np.arange(100) % 2
    result = predictions(truth, np.abs(truth - np.linspace(0.001, 0.01, 100)), metric, "<=0.5")
    assert least < ends(result)[1] < 0.1


@pytest.mark.parametrize("positives", [30, 300])
def test_a_perfect_recall_is_bounded_as_a_share_of_the_positives(positives):
    truth = np.arange(1000) < positives
    low, _ = ends(predictions(truth, np.arange(1000) < positives + 50, "recall"))
    assert 1 - low == pytest.approx(1 - stats.binomtest(positives, positives).proportion_ci().low, rel=0.8)
    assert low < stats.binomtest(positives, positives).proportion_ci().low


@pytest.mark.parametrize(
    "compare",
    [
        pytest.param(lambda: scores(np.full(100, 0.9), "f1"), id="no spread"),
        pytest.param(lambda: scores(np.linspace(0.8, 0.9, 29), "f1"), id="29 rows"),
        pytest.param(lambda: scores(np.ones(99), columns={"patient_id": np.arange(99) // 9}), id="in groups"),
        pytest.param(lambda: predictions(np.arange(99) > 40, np.arange(99.0), "auc"), id="a perfect AUC"),
        pytest.param(
            lambda: predictions(np.arange(99) > 40, np.arange(99) > 30, "recall", group=np.arange(99) // 9),
            id="a perfect recall in groups",
        ),
    ],
)
def test_a_floor_fails_where_there_is_no_interval(compare):
    result = compare()
    assert (ends(result), result.gate.holds) == ((None, None), False)
    assert "too few or too alike" in prose(result)


def test_a_floor_binds_each_candidate_on_the_whole_and_never_the_baseline():
    noise = np.resize([-0.1, 0.1], 200)
    models = {"old": 9 + noise, "good": 1 + noise + (np.arange(200) < 40) * 2, "bad": 3 + noise}
    by = np.arange(200) // 40
    result = compare_rows(models, baseline="old", metric="mae", by=by, require="mae <= 2")
    assert [(part.candidate, part.by, part.holds) for part in result.gate.parts] == [
        ("good", None, True),
        ("bad", None, False),
    ]
    assert (result.gate.require, result.gate.failed) == ("mae<=2", ("bad",))


def test_without_a_floor_a_model_has_no_interval():
    assert ends(losses(*RNG.random((2, 50)), require="better")) == (None, None)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"require": "mae>=1"}, "'mae<=1'"),
        ({"require": "mae<=1", "better": "higher", "metric": "mae"}, "'mae>=1'"),
        ({"require": "recall>=0.5"}, "recall"),
        ({"require": "mae<1"}, ">= or <="),
        ({"require": "mae"}, "in quotes"),
        ({"require": "mae<=5%"}, "plain number"),
        ({"require": "mae<=nan"}, "plain number"),
        ({"require": {"mae": 1}}, ">= or <="),
        ({"require": "<=1"}, "'mae<=1'"),
    ],
)
def test_a_floor_that_is_unclear_is_refused(options, words):
    table = pd.DataFrame(RNG.random((40, 4)), columns=["a_mae", "b_mae", "a_mse", "b_mse"])
    with refused(words):
        compare_rows(table, **options)


@pytest.mark.parametrize("compare", [compare_splits, power])
def test_only_rows_takes_a_floor(compare):
    with refused("cvcompare rows"):
        compare(dict(zip("ab", RNG.random((2, 40)), strict=True)), metric="mae", require="mae<=1")


@pytest.mark.parametrize(
    ("metric", "top", "odd", "honest"),
    [
        ("accuracy", 100, ">=0.9", ">=30"),
        ("accuracy", 1, ">=90", ">=0.3"),
        ("error_rate", 1, "<=5", "<=0.8"),
        ("wer", 0.2, "<=15", "<=0.15"),
        ("bleu", 60, ">=0.25", ">=20"),
    ],
)
def test_a_floor_in_other_units_stops(metric, top, odd, honest):
    values = np.linspace(0, top, 60)
    with refused("in percent", "--allow unlike-units"):
        scores(values, metric, odd)
    assert "unlike-units" in codes(scores(values, metric, odd, allow="unlike-units"))
    assert scores(values, metric, honest).gate.holds


def test_a_floor_in_percent_stops_on_a_computed_metric():
    with refused("auc>=80", "in percent"):
        predictions(np.arange(60) % 2, RNG.random(60), "auc", ">=80")
