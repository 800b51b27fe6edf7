"""Tests and verdicts, against scipy, statsmodels and published numbers."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from cvcompare import compare_rows, compare_splits
from tests.analysis.studies import ar1_cdf, ar1_interval, even, with_t
from tests.support import A, B, codes, losses, refused, story

DATES = pd.date_range("2024-01-01", periods=5, freq="MS")


@pytest.mark.parametrize(
    ("design", "ratio"),
    [({"folds": 5}, 1 / 4), ({"test_fraction": 0.3}, 3 / 7), ({"independent": True}, 0)],
    ids=["folds", "hold-outs", "independent"],
)
def test_designs_follow_nadeau_and_bengio(design, ratio):
    a, b = np.random.default_rng(0).uniform(size=(2, 15))
    test = compare_splits({"a": a, "b": b}, metric="mse", level=0.9, **design).comparisons[0].test
    se = np.sqrt(np.var(a - b, ddof=1) * (1 / 15 + ratio))
    assert (test.se, test.df) == pytest.approx((se, 14))
    assert (test.low, test.high) == pytest.approx(stats.t.interval(0.9, 14, np.mean(a - b), se))
    assert test.p == pytest.approx(2 * stats.t.sf(abs(np.mean(a - b)) / se, 14))


def test_scikit_learns_published_example():
    """plot_grid_search_stats.py, rerun here. It prints the interval -0.016445 to 0.036445."""
    from sklearn.datasets import make_moons
    from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
    from sklearn.svm import SVC

    cv = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
    search = GridSearchCV(SVC(random_state=0), {"kernel": ["linear", "rbf"]}, scoring="roc_auc", cv=cv)
    search.fit(*make_moons(noise=0.352, random_state=1, n_samples=100))
    test = (
        compare_splits(search.cv_results_, baseline="linear", candidate="rbf", folds=10).comparisons[0].test
    )
    assert (test.low, test.high) == pytest.approx((-0.016445, 0.036445), abs=5e-7)


def test_folds_must_fit_the_splits(write):
    with refused("splits is 6", "--folds 5"):
        compare_splits(*story("consistent"), folds=5)
    lines = "".join(f"{r},{f},{r + f},{r * f}\n" for r in (1, 2) for f in (1, 2, 3))
    with refused("--folds 3"):
        compare_splits(write("t.csv", "repeat,fold,a_mse,b_mse\n" + lines), folds=6)
    with refused("cannot be used together"):
        compare_splits({"a": A, "b": B}, folds=5, independent=True, metric="mse")


@pytest.mark.parametrize(
    ("swap", "margin", "verdict"),
    [(False, 0, "better"), (True, 0, "worse"), (False, 0.1, "undecided"), (False, 0.2, "equivalent")],
)
def test_verdicts(swap, margin, verdict):
    files = story("consistent")[:: -1 if swap else 1]
    assert compare_splits(*files, folds=6, margin=margin).comparisons[0].verdict == verdict


def zero_one(wins, losses, rows, **options):
    a = np.r_[np.zeros(wins), np.ones(rows - wins)]
    b = np.r_[np.ones(wins), np.zeros(losses), np.ones(rows - wins - losses)]
    return compare_rows({"a": a, "b": b}, metric="accuracy", **options).comparisons[0]


@pytest.mark.parametrize(
    ("wins", "lost", "rows"), [(4, 0, 1000), (121, 59, 314), (3, 0, 3), (5, 5, 40), (0, 9, 10)]
)
def test_zero_one_scores_get_mcnemars_exact_test(wins, lost, rows):
    test = zero_one(wins, lost, rows).test
    assert test.p == pytest.approx(mcnemar([[0, wins], [lost, 0]], exact=True).pvalue)
    exact = (2 * np.array(stats.binomtest(wins, wins + lost).proportion_ci()) - 1) * (wins + lost) / rows
    u, v = (wins + 1) / (rows + 2), (lost + 1) / (rows + 2)
    wald = stats.norm.interval(0.95, u - v, np.sqrt((u + v - (u - v) ** 2) / (rows + 2)))
    assert (test.low, test.high) == pytest.approx((min(exact[0], wald[0]), max(exact[1], wald[1])))


def test_differences_of_one_size_get_the_sign_test():
    test = losses([0.3, 0.7, 0.9, 0.5], [0.2, 0.6, 0.8, 0.5]).comparisons[0].test
    assert (test.method, test.p) == ("sign", pytest.approx(0.25))


def test_groups_get_the_jackknife():
    rng = np.random.default_rng(1)
    site = rng.choice(8, 300, p=np.arange(1, 9) / 36)
    a, b = rng.exponential(size=(2, 300))
    test = losses(a, b, {"site": site}, group="site").comparisons[0].test
    left_out = np.array([(a - b)[site != each].mean() for each in range(8)])
    assert test.se == pytest.approx(np.sqrt(7 / 8 * np.sum((left_out - np.mean(a - b)) ** 2)))
    assert test.df == pytest.approx(300**2 / np.sum(np.bincount(site) ** 2) - 1)


def test_equal_blocks_equal_cluster_robust_errors():
    a, b = np.random.default_rng(2).exponential(size=(2, 240))
    fit = OLS(a - b, np.ones(240)).fit(cov_type="cluster", cov_kwds={"groups": np.arange(240) // 20})
    test = losses(a, b, blocks=12).comparisons[0].test
    assert (test.se, test.df) == pytest.approx((fit.bse[0], 11))


def repeated(a, b, **options):
    rows = len(a)
    table = {"id": np.tile(np.arange(rows), 3), "repeat": np.repeat([1, 2, 3], rows)}
    return compare_rows(pd.DataFrame(table | {"a_loss": np.tile(a, 3), "b_loss": np.tile(b, 3)}), **options)


@pytest.mark.parametrize(
    "options", [{}, {"blocks": 10}, {"public_size": 20}], ids=["plain", "blocks", "public size"]
)
def test_repeats_of_a_row_add_no_certainty(options):
    a, b = np.random.default_rng(3).exponential(size=(2, 50))
    once, thrice = losses(a, b, **options).comparisons[0], repeated(a, b, **options).comparisons[0]
    assert (thrice.test.se, thrice.test.df) == pytest.approx((once.test.se, once.test.df))
    assert thrice.looks_worse == pytest.approx(once.looks_worse)


NOISE = (np.arange(1000) % 7 - 3) / 100
GUARDED = {
    "few-rows": (np.where(np.arange(1000) < 5, 3 + np.arange(1000) / 10, 0) + NOISE / 3, {}, {}),
    "folds": (np.where(np.arange(1000) % 5, -0.01, 0.5) + NOISE, {"fold": np.arange(1000) % 5}, {}),
    "local": (np.where(np.arange(1000) < 300, 0.1, 0) + NOISE, {}, {"public_ids": range(300)}),
    "untied": (np.where(np.arange(1000) < 29, NOISE + 0.005, 0), {}, {"margin": 0.01}),
}


@pytest.mark.parametrize("guard", GUARDED)
def test_each_guard_lowers_the_verdict_and_keeps_the_test(guard):
    d, columns, options = GUARDED[guard]
    result = losses(9 + d, np.full(1000, 9.0), columns, **options)
    found = result.comparisons[0]
    assert (found.verdict, found.doubts[0].name) == ("undecided", guard)
    assert found.test.p == pytest.approx(stats.ttest_1samp(d, 0).pvalue)
    assert "not-confirmed" in codes(result)


def test_no_guard_lowers_a_broad_gain():
    result = losses(9.05 + NOISE, np.full(1000, 9.0), {"fold": np.arange(1000) % 5}, public_ids=range(300))
    assert (result.comparisons[0].verdict, codes(result)) == ("better", set())


def test_the_not_worse_gate_obeys_the_guards():
    for guard in ("few-rows", "untied"):
        d, _, options = GUARDED[guard]
        assert not losses(9 + d, np.full(1000, 9.0), require="not-worse", **options).gate.holds
    assert zero_one(2, 2, 5000, margin=0.01).verdict == "equivalent"


@pytest.fixture
def five():
    rng = np.random.default_rng(4)
    shared = rng.exponential(size=400)
    shifts = {"old": 0, "best": -0.08, "close": -0.07, "same": 0, "bad": 0.04}
    return {name: shared + shift + rng.normal(scale=0.2, size=400) for name, shift in shifts.items()}


def test_a_named_baseline_gets_holm(five):
    found = compare_rows(five, better="lower", baseline="old").comparisons
    raw = [stats.ttest_rel(five["old"], five[each.candidate]).pvalue for each in found]
    assert [each.test.p_adjusted for each in found] == pytest.approx(multipletests(raw, method="holm")[1])


def test_a_ranking_compares_each_model_with_the_leader(five):
    result = compare_rows(five, better="lower", level=0.99)
    order = sorted(five, key=lambda name: five[name].mean())
    assert [model.name for model in result.models] == order
    raw = [stats.ttest_rel(five[order[0]], five[name]).pvalue for name in order[1:]]
    assert [each.test.p for each in result.comparisons] == pytest.approx(raw)
    assert {model.name for model in result.models if model.contender} == {"best", "close"}


@pytest.mark.parametrize(
    ("ts", "multipliers", "worse"),
    [([2.1, 2.2, 2.3], [1, 1, 1], 3), ([1.5, 2.2, 2.3], [6, 6, 6], 0), ([1.5, 2.5, 9], [1, 3, 6], 2)],
    ids=["the leader beats each alone", "none is ruled out", "step by step"],
)
@pytest.mark.parametrize(
    "compare", [compare_rows, partial(compare_splits, independent=True)], ids=["rows", "splits"]
)
def test_a_ranking_steps_down(compare, ts, multipliers, worse):
    models = {"leader": np.full(400, 50.0)} | {f"m{at}": 50 + with_t(t, 400, at) for at, t in enumerate(ts)}
    found = compare(models, better="lower").comparisons
    assert [each.test.p_adjusted / each.test.p for each in found] == pytest.approx(multipliers)
    assert sum(each.verdict == "worse" for each in found) == worse


@pytest.mark.parametrize("count", [2, 12, 75])
def test_a_backtest_takes_the_posterior_of_a_series(count):
    d = 0.5 + np.convolve(np.random.default_rng(count).normal(size=count + 2), np.ones(3), "valid")
    blocks = min(count, 30)
    series = d.mean() + blocks * np.bincount(np.arange(count) * blocks // count, d - d.mean()) / count
    found = compare_splits({"a": 50 + d, "b": np.full(count, 50.0)}, metric="mae", rolling=True).comparisons[
        0
    ]
    below = ar1_cdf(series)(0)
    assert (found.test.method, found.test.se, found.test.df, found.checks) == ("rolling", None, None, ())
    assert found.test.p == pytest.approx(2 * min(below, 1 - below))
    assert (found.test.low, found.test.high) == pytest.approx(ar1_interval(series), rel=1e-5)


def test_a_backtest_follows_the_baselines_lines():
    d, split = np.sort(even(12)) + 1, np.random.default_rng(0).permutation(12)
    old, new = pd.DataFrame({"split": split, "mae": 50 + d}), pd.DataFrame({"split": range(12), "mae": 50.0})
    test = compare_splits(old, new, rolling=True).comparisons[0].test
    assert (test.low, test.high) == pytest.approx(ar1_interval(d), rel=1e-5)


def test_a_backtest_has_a_series_in_each_data_set():
    d = np.r_[np.sort(even(12)), even(12)]
    table = pd.DataFrame({"dataset": ["u", "v"] * 12, "split": np.arange(24) // 2, "a": 50 + d, "b": 50.0})
    segments = compare_splits(table, metric="mae", rolling=True, allow="copies").comparisons[0].segments
    found = {each.value: (each.test.low, each.test.high) for each in segments}
    assert found == {
        "u": pytest.approx(ar1_interval(d[::2]), rel=1e-5),
        "v": pytest.approx(ar1_interval(d[1::2]), rel=1e-5),
    }


def test_a_backtest_with_one_gain_throughout_has_no_test():
    assert (
        compare_splits({"a": [0.3, 0.5, 0.8], "b": [0.2, 0.4, 0.7]}, metric="mae", rolling=True)
        .comparisons[0]
        .test
        is None
    )


@pytest.mark.parametrize(
    "dates", [DATES, DATES.strftime("%Y-%m-%d"), DATES.strftime("%d %b %Y")], ids=["times", "ISO", "words"]
)
def test_splits_that_are_dates_are_no_folds(dates):
    table = pd.DataFrame({"cutoff": dates, "a_mae": A, "b_mae": B})
    with refused("--rolling"):
        compare_splits(table, folds=5)
    with refused("cannot be used together"):
        compare_splits(table, folds=5, rolling=True)
    assert compare_splits(table, rolling=True, require="not-worse").design.method == "rolling"


def test_without_a_test_nobody_is_a_contender(five):
    assert {model.contender for model in compare_splits(five, better="lower").models} == {None}


def test_delongs_test_takes_the_normal_distribution():
    truth = np.arange(60) < 25
    a, b = truth + np.random.default_rng(5).normal(size=(2, 60))
    wins = [(scores[truth, None] > scores[~truth]).astype(float) for scores in (a, b)]
    gains = wins[1] - wins[0]
    se = np.hypot(stats.sem(gains.mean(axis=0)), stats.sem(gains.mean(axis=1)))
    test = compare_rows({"a": a, "b": b}, truth=truth, metric="auc").comparisons[0].test
    assert (test.df, test.se, test.p) == (
        None,
        pytest.approx(se),
        pytest.approx(2 * stats.norm.sf(abs(gains.mean()) / se)),
    )


def test_weighted_zero_one_scores_get_no_sign_test():
    assert zero_one(30, 10, 100, weight=1 + np.arange(100) % 3).test.method == "paired-t"


def test_a_backtest_needs_its_dates_in_order_either_way():
    table = pd.DataFrame({"cutoff": DATES, "a_mae": A, "b_mae": B})
    forward, backward = (
        compare_splits(each, rolling=True).comparisons[0].test.p for each in (table, table[::-1])
    )
    assert forward == pytest.approx(backward)
    with refused("Sort the lines by cutoff"):
        compare_splits(table.iloc[[0, 2, 1, 3, 4]], rolling=True)
