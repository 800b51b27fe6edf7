"""The tests across data sets."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from cvcompare import compare_splits


def across(models, metric="accuracy", **options):
    table = pd.DataFrame(models)
    table.insert(0, "dataset", [f"set{number}" for number in range(len(table))])
    return compare_splits(table, metric=metric, by="dataset", independent=True, **options)


@pytest.mark.parametrize("count", [6, 9, 14, 30, 50, 51, 85])
@pytest.mark.parametrize("step", [2**-30, 2**-6], ids=["no ties", "ties and zeros"])
def test_the_signed_rank_test_equals_scipys(count, step):
    rng = np.random.default_rng(count)
    a, b = np.rint((rng.uniform(0.5, 0.8, count) + rng.normal([[0], [0.01]], 0.02, (2, count))) / step) * step
    test = across({"a": a, "b": b}).comparisons[0].test
    assert (test.method, test.low) == ("signed-rank", None)
    method = stats.PermutationMethod() if count < 14 else "auto"  # Older scipy approximates with any tie.
    assert test.p == pytest.approx(stats.wilcoxon(b, a, zero_method="zsplit", method=method).pvalue)


def test_float_noise_does_not_break_tied_ranks():
    a, gains = np.arange(50, 70), np.tile([1, 1, -1, 2, 0], 4)
    test = across({"a": a / 100, "b": (a + gains) / 100}).comparisons[0].test
    assert test.p == pytest.approx(stats.wilcoxon(gains, zero_method="zsplit").pvalue)


def test_unlike_scales_get_the_sign_test_whatever_the_mean_says():
    a = 10.0 ** np.linspace(-2, 4, 15)
    b = a * np.r_[np.full(13, 0.9), 1, 1.5]
    found = across({"a": a, "b": b}, "rmse").comparisons[0]
    assert (found.test.method, found.verdict, found.n) == ("sign-datasets", "better", 15)
    assert found.test.p == pytest.approx(stats.binomtest(13, 14).pvalue)
    assert found.gain < 0


def test_a_ranking_goes_by_mean_rank_with_holm_over_all_pairs():
    scores = np.random.default_rng(3).normal([[0.7], [0.74], [0.72]], 0.02, (3, 20))
    result = across(dict(zip("abc", scores, strict=True)))
    ranks = stats.rankdata(-scores, axis=0).mean(axis=1)
    assert [(model.name, model.mean_rank) for model in result.models] == [
        (name, pytest.approx(ranks["abc".index(name)])) for name in "bca"
    ]
    raw = [stats.wilcoxon(scores[i], scores[j]).pvalue for i, j in ((1, 2), (1, 0), (0, 2))]
    adjusted = multipletests(raw, method="holm")[1]
    assert [each.test.p_adjusted for each in result.comparisons] == pytest.approx(adjusted[:2])


def test_the_unit_is_the_data_set_and_not_its_folds():
    a, b = np.random.default_rng(4).normal([[[0.7]], [[0.72]]], 0.02, (2, 8, 5))
    data_set, fold = np.divmod(np.arange(40), 5)
    table = pd.DataFrame({"dataset": data_set, "fold": fold, "a": a.ravel(), "b": b.ravel()})
    assert compare_splits(table, metric="accuracy", folds=5).comparisons[0].test is None
    found = compare_splits(table, metric="accuracy", folds=5, independent=True).comparisons[0]
    assert (found.n, found.test.p) == (8, pytest.approx(stats.wilcoxon((b - a).mean(axis=1)).pvalue))
    first = next(each for each in found.segments if each.value == "0")
    assert first.test.se == pytest.approx(np.std(b[0] - a[0], ddof=1) * np.sqrt(1 / 5 + 1 / 4))


@pytest.mark.parametrize(("lowest", "method"), [(0.1, "signed-rank"), (-0.1, "sign-datasets")])
def test_the_signed_rank_test_is_only_for_scores_from_zero_to_one(lowest, method):
    a = np.linspace(lowest, 0.8, 8)
    assert across({"a": a, "b": a + np.linspace(0.01, 0.08, 8)}, "r2").comparisons[0].test.method == method
