"""Each check against its formula, with a case where it decides. The verdict and the gates must agree."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from cvcompare import compare_rows, compare_splits
from tests.analysis.studies import (
    check,
    even,
    in_groups,
    jackknife_variance,
    of_differences,
    of_runs,
    standard,
)
from tests.support import codes, refused

ROWS = np.arange(1000)
DAYS = pd.date_range("2020-01-01", periods=1000)


# Many small gains, and a few large misses.
SKEWED = 0.29 - stats.zscore(stats.expon.ppf((np.arange(50) + 0.5) / 50), ddof=1)
PATIENT, FOLD = ROWS // 50, ROWS % 5
BY_PATIENT = 0.3 + standard(20)[PATIENT] + standard(1000, 1)
BY_PERIOD = 0.3 + standard(10)[ROWS // 100] + standard(1000, 1)
BY_FOLD = 0.3 + standard(5)[FOLD] + standard(1000, 1)
ON_PUBLIC = np.r_[0.5 + standard(300), standard(700)]
TRUTH = ROWS[:200] % 2 == 0
SMOOTH = np.where(TRUTH, 0.7, 0.3) + 0.02 * standard(200)
SURE = np.where(ROWS[:200] < 40, TRUTH, np.where(TRUTH, 0.72, 0.28))
TWO_RUNS = (
    5 + standard(200) + np.array([[[0.6], [0.5]], [[0.1], [0.0]]]) + 0.01 * standard(800).reshape(2, 2, -1)
)

DECIDES = {
    "skew": ("skew", lambda **more: of_differences(SKEWED, **more)),
    "tail": (
        "tail",
        lambda **more: compare_rows({"a": SMOOTH, "b": SURE}, truth=TRUTH, metric="logloss", **more),
    ),
    "folds": ("folds", lambda **more: of_differences(BY_FOLD, {"fold": FOLD}, **more)),
    "groups": ("structure", lambda **more: of_differences(BY_PATIENT, {"patient_id": PATIENT}, **more)),
    "dates": ("structure", lambda **more: of_differences(BY_PERIOD, {"date": DAYS}, **more)),
    "few-runs": ("few-runs", lambda **more: of_runs(*TWO_RUNS, **more)),
    "local": ("local", lambda **more: of_differences(ON_PUBLIC, public_ids=range(300), **more)),
}


@pytest.mark.parametrize("case", DECIDES)
def test_a_check_holds_back_the_verdict_and_both_gates(case):
    name, compare = DECIDES[case]
    result = compare()
    found = result.comparisons[0]
    assert check(result, name)[0] < 0 < found.test.low
    assert (found.verdict, [doubt.name for doubt in found.doubts]) == ("undecided", [name])
    assert "not-confirmed" in codes(result)
    assert not compare(require="better").gate.holds
    assert not compare(require="not-worse").gate.holds


@pytest.mark.parametrize("case", DECIDES)
def test_not_worse_turns_at_the_checks_low_end(case):
    name, compare = DECIDES[case]
    reach = -check(compare(), name)[0]
    holds = [compare(require="not-worse", margin=reach * share).gate.holds for share in (0.99, 1.01)]
    assert holds == [False, True]


@pytest.mark.parametrize("seed", range(8))
def test_a_verdict_never_contradicts_a_gate(seed):
    rng = np.random.default_rng(seed)
    columns = {"fold": FOLD, "patient_id": PATIENT}
    d = rng.exponential(size=1000) - 1 + rng.normal(0, 0.1, 20)[PATIENT] + 0.06 * (seed - 3)
    options = {"margin": 0.15 * (seed % 2), "public_ids": range(300)}
    better, not_worse = (
        of_differences(d, columns, require=gate, **options) for gate in ("better", "not-worse")
    )
    found = better.comparisons[0]
    lowest = min(each.low for each in (found.test, *found.checks))
    assert better.gate.holds is (found.verdict == "better") is (lowest > options["margin"])
    assert not_worse.gate.holds is (lowest >= -options["margin"])


def test_skew_inverts_halls_transformation():
    centred = SKEWED - SKEWED.mean()
    a, q = np.sum(centred**3) / np.sum(centred**2) ** 1.5, stats.t.ppf(0.975, 49)
    roots = [
        optimize.brentq(lambda t, end: t + a * t**2 / 3 + a**2 * t**3 / 27 + a / 6 - end, -9, 9, args=end)
        for end in (q, -q)
    ]
    expected = SKEWED.mean() - stats.sem(SKEWED) * np.array(roots)
    assert check(of_differences(SKEWED), "skew") == pytest.approx(expected)


def test_tail_adds_the_worst_row_that_could_have_been():
    def loss(truth, chances):
        return -np.log(np.clip(np.where(truth, chances, 1 - chances), 1e-15, 1 - 1e-15))

    possible = [loss(label, SMOOTH) - loss(label, SURE) for label in (False, True)]
    d = np.append(loss(TRUTH, SMOOTH) - loss(TRUTH, SURE), np.min(possible))
    carrying = len(d) / stats.kurtosis(d, fisher=False)
    expected = stats.t.interval(0.95, carrying, d.mean(), stats.sem(d))[0]
    assert check(DECIDES["tail"][1](), "tail")[0] == pytest.approx(expected)


def test_tail_is_only_for_exact_zeros_and_ones():
    result = compare_rows({"a": SMOOTH, "b": SURE.clip(0.01, 0.99)}, truth=TRUTH, metric="logloss")
    assert result.comparisons[0].verdict == "better"


def test_folds_is_a_t_test_of_equal_folds():
    expected = stats.ttest_1samp(BY_FOLD.reshape(-1, 5).mean(axis=0), 0).confidence_interval()
    assert check(DECIDES["folds"][1](), "folds") == pytest.approx(expected)


def test_a_candidate_that_wins_every_fold_is_better_among_many():
    d = 1 + 0.7 * standard(5)[FOLD] + standard(1000)
    others = {f"m{seed}": 50 + standard(1000, seed) for seed in range(18)}
    table = pd.DataFrame({"fold": FOLD, "old": 50 + d, "new": 50.0, **others})
    found = compare_rows(table, better="lower", baseline="old").comparisons[0]
    assert (found.candidate, found.verdict) == ("new", "better")


def test_structure_takes_the_variance_by_groups():
    se = np.sqrt(jackknife_variance(BY_PATIENT, PATIENT))
    assert check(DECIDES["groups"][1](), "structure") == pytest.approx(stats.t.interval(0.95, 19, 0.3, se))


def test_time_blocks_follow_the_dates_and_not_the_lines():
    order = np.random.default_rng(0).permutation(1000)
    expected = stats.ttest_1samp(BY_PERIOD.reshape(10, -1).mean(axis=1), 0).confidence_interval()
    d, columns = BY_PERIOD[order], {"date": DAYS[order]}
    assert check(of_differences(d, columns), "structure") == pytest.approx(expected)
    test = of_differences(d, columns, blocks=10).comparisons[0].test
    assert (test.low, test.high) == pytest.approx(expected)


def test_a_column_that_does_not_matter_costs_nothing():
    d = stats.zscore(standard(1000).reshape(20, 50), axis=1).ravel()
    result = of_differences(d, {"patient_id": PATIENT})
    test = result.comparisons[0].test
    assert check(result, "structure") == pytest.approx((test.low, test.high))


def test_independent_turns_structure_off():
    assert DECIDES["groups"][1](independent=True).comparisons[0].verdict == "better"


def test_two_groups_add_their_variances():
    store = ROWS % 10
    d = BY_PATIENT + standard(10)[store]
    test = (
        of_differences(d, {"patient": PATIENT, "store": store}, group=["patient", "store"])
        .comparisons[0]
        .test
    )
    variance = jackknife_variance(d, PATIENT) + jackknife_variance(d, store) - stats.sem(d) ** 2
    assert (test.se**2, test.df) == pytest.approx((variance, 9))


def test_local_does_not_hold_back_worse():
    assert of_differences(-ON_PUBLIC, public_ids=range(300)).comparisons[0].verdict == "worse"


def test_local_holds_back_equivalent():
    d = np.r_[0.2 + standard(500), standard(500) - 0.2]
    found = of_differences(d, public_ids=range(500), margin=0.1).comparisons[0]
    assert (found.by_test, found.verdict) == ("equivalent", "undecided")


def test_a_check_is_adjusted_for_the_verdict_and_listed_unadjusted():
    table = pd.DataFrame({"patient_id": PATIENT, "old": 50.25 + BY_PATIENT, "new": 50.0})
    alone = compare_rows(table, better="lower").comparisons[0]
    table = table.assign(**{f"m{seed}": table.old + standard(1000, seed) for seed in range(9)})
    among_ten = compare_rows(table, better="lower", baseline="old").comparisons[0]
    assert (alone.verdict, among_ten.verdict) == ("better", "undecided")
    assert among_ten.checks == alone.checks


@pytest.mark.parametrize("counts", [(2, 2), (3, 5), (6, 5), (1, 4)], ids=str)
@pytest.mark.parametrize("luck", [0, 0.3], ids=["no luck of training", "much luck"])
def test_runs_follow_their_formula(counts, luck):
    rng = np.random.default_rng(sum(counts))
    a, b = (9 + rng.normal(size=80) + rng.normal(0, luck, (r, 1)) + rng.normal(size=(r, 80)) for r in counts)
    d = a.mean(axis=0) - b.mean(axis=0)
    variance = stats.sem(d) ** 2
    below, banerjee = variance**2 / 79, stats.t.ppf(0.975, 79) ** 2 * variance
    for runs in (each for each in (a, b) if len(each) > 1):
        r, v = len(runs), runs.mean(axis=1).var(ddof=1)
        residuals = runs - runs.mean(axis=0) - runs.mean(axis=1, keepdims=True) + runs.mean()
        e = np.sum(residuals**2) / ((r - 1) * 79) / 80
        variance += max(v - e, 0) / r
        below += (max(v, e) / r) ** 2 / (r - 1)
        banerjee += stats.t.ppf(0.975, r - 1) ** 2 * v / r
    result = of_runs(a, b)
    found = result.comparisons[0]
    assert (found.test.method, found.n, tuple(model.runs for model in result.models)) == ("runs", 80, counts)
    assert (found.gain, found.test.se**2) == pytest.approx((d.mean(), variance))
    assert found.test.df == pytest.approx(max(1, variance**2 / below))
    if min(counts) < 5:
        assert check(result, "few-runs") == pytest.approx(d.mean() + np.sqrt(banerjee) * np.array([-1, 1]))
    else:
        assert "few-runs" not in [each.name for each in found.checks]


@pytest.mark.parametrize("counts", [(5, 5), (3, 12), (2, 2)], ids=str)
def test_one_score_a_run_gets_welchs_test(counts):
    rng = np.random.default_rng(1)
    a, b = rng.normal(0.8, 0.01, counts[0]), rng.normal(0.83, 0.03, counts[1])
    result = compare_splits({"a": a, "b": b}, metric="accuracy", runs=True)
    found, reference = result.comparisons[0], stats.ttest_ind(b, a, equal_var=False)
    assert (found.test.p, found.test.df) == pytest.approx((reference.pvalue, reference.df))
    assert (found.test.low, found.test.high) == pytest.approx(reference.confidence_interval())
    assert (found.test.method, found.n, found.wins, found.paired_se) == ("welch", counts[0], None, None)
    assert "one-test-set" in codes(result)


def test_weights_get_the_jackknife():
    weights, d = np.random.default_rng(2).lognormal(size=200), standard(200)
    gain = np.average(d, weights=weights)
    left_out = np.array(
        [np.average(np.delete(d, row), weights=np.delete(weights, row)) for row in range(200)]
    )
    found = of_differences(d, weight=weights).comparisons[0]
    assert (found.gain, found.test.se**2) == pytest.approx((gain, 199 * np.mean((left_out - gain) ** 2)))
    assert found.test.df == pytest.approx(weights.sum() ** 2 / np.sum(weights**2) - 1)


def test_a_few_heavy_weights_allow_no_test():
    weights = np.where(ROWS < 10, 1e4, 1)
    assert of_differences(5 + standard(1000), weight=weights).comparisons[0].verdict == "untested"


def test_a_gate_refuses_to_drop_rows():
    d = np.where(ROWS == 7, np.nan, standard(1000))
    with refused("--drop-incomplete"):
        of_differences(d, drop_incomplete=True, require="not-worse")
    assert of_differences(1 + standard(1000), drop_incomplete=True, require="not-worse").gate.holds


@pytest.mark.parametrize(("columns", "counts"), [(1, True), (4, False)])
def test_the_bar_for_a_column_to_count_rises_with_the_number_of_columns(columns, counts):
    """The patients' variance is 1.4 times the rows'. The bar is 1.26 for one column, and 1.59 for four."""
    d, patient = in_groups(np.sqrt(1.4 / 50) * even(20), 50)
    idle = dict.fromkeys(("store_id", "user_id", "device_id")[: columns - 1], ROWS % 50 // 5)
    d = d - np.tile(even(50).reshape(10, 5).mean(axis=1).repeat(5), 20)
    result = of_differences(d, {"patient_id": patient, **idle})
    assert 1.3 < jackknife_variance(d, patient) / stats.sem(d) ** 2 < 1.58
    assert (check(result, "structure")[1] > 1.1 * result.comparisons[0].test.high) == counts


def test_a_group_column_never_lowers_the_variance():
    d, patient = in_groups(even(20), 50)
    columns = {"patient": patient, "twin": ROWS % 50}
    d -= np.tile(even(50), 20) - np.tile([1, -1], 500) * np.repeat([1, -1], 50)[ROWS % 100]
    test = of_differences(d, columns, group=list(columns)).comparisons[0].test
    assert jackknife_variance(d, columns["twin"]) == pytest.approx(0)
    assert test.se**2 == pytest.approx(jackknife_variance(d, patient))


@pytest.mark.parametrize(
    ("rows", "large", "applies"), [(1000, 28, True), (1000, 32, False), (200, 22, False)]
)
def test_few_rows_is_for_under_thirty_rows_and_under_a_tenth(rows, large, applies):
    d = np.where(np.arange(rows) < large, np.tile([1, -1], rows // 2), 1e-4 * even(rows))
    result = of_differences(d)
    assert ("few-rows" in [each.name for each in result.comparisons[0].checks]) is applies
    if applies:
        assert check(result, "few-rows") == pytest.approx(
            stats.t.interval(0.95, large, d.mean(), stats.sem(d)), rel=1e-4
        )


@pytest.mark.parametrize(("heavy", "is_tested"), [(15, False), (17, True)])
def test_weights_need_fifteen_degrees_of_freedom(heavy, is_tested):
    weights = np.where(heavy > ROWS, 1e6, 1)
    assert bool(of_differences(standard(1000), weight=weights).comparisons[0].test) is is_tested
