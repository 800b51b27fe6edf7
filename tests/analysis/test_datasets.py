"""The tests across data sets."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from cvcompare import compare_splits
from tests.support import codes, refused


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


def test_a_ranking_goes_by_mean_rank_and_steps_down():
    scores = np.random.default_rng(3).normal([[0.7], [0.74], [0.72]], 0.02, (3, 20))
    result = across(dict(zip("abc", scores, strict=True)))
    ranks = stats.rankdata(-scores, axis=0).mean(axis=1)
    assert [(model.name, model.mean_rank) for model in result.models] == [
        (name, pytest.approx(ranks["abc".index(name)])) for name in "bca"
    ]
    raw = [stats.wilcoxon(scores[1], scores[other]).pvalue for other in (2, 0)]
    assert max(raw) < 0.05
    assert [each.test.p_adjusted for each in result.comparisons] == pytest.approx(raw)


def test_with_a_named_baseline_holms_method_adjusts():
    scores = np.random.default_rng(3).normal([[0.7], [0.74], [0.72]], 0.02, (3, 20))
    found = across(dict(zip("abc", scores, strict=True)), baseline="a").comparisons
    raw = [stats.wilcoxon(scores[0], scores[other]).pvalue for other in (1, 2)]
    assert [each.test.p_adjusted for each in found] == pytest.approx(multipletests(raw, method="holm")[1])


def ladder(count, steps):
    """Models that are each this far behind the first, on every data set."""
    noise = np.random.default_rng(0).normal(0, 0.001, (len(steps), count))
    return {f"m{at}": 0.8 - step + noise[at] for at, step in enumerate(steps)}


def test_a_winner_on_all_of_eight_data_sets_rules_out_the_others_and_stands_alone_in_the_diagram():
    result = across(ladder(8, [0, 0.02, 0.04, 0.06, 0.08]))
    assert {each.verdict for each in result.comparisons} == {"worse"}
    assert result.design.cliques == ((1, 4),) and not result.notes


@pytest.mark.parametrize(("count", "is_noted"), [(8, True), (9, False)])
def test_a_note_says_where_the_data_sets_are_too_few(count, is_noted):
    """Five models make 10 pairs, and 8 wins have a p of 0.0078."""
    notes = across(ladder(count, [0] * 5)).notes
    assert any("too few data sets" in note and "It takes 9" in note for note in notes) is is_noted


def test_the_ranks_and_the_mean_must_agree():
    gains = np.r_[-0.7, np.linspace(0.005, 0.02, 14)]
    result = across({"a": np.full(15, 0.8), "b": 0.8 + gains}, require="better")
    found = result.comparisons[0]
    assert found.test.p < 0.05 and (found.verdict, result.gate.holds) == ("undecided", False)
    assert "not-confirmed" in codes(result) and repr(result).startswith("Not confirmed")


def test_better_takes_no_margin():
    with refused("--margin"):
        across(ladder(8, [0.02, 0]), require="better", margin=0.01)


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
