"""Each check against its formula, with a case where it decides. The verdict and the gates must agree."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from cvcompare import compare_rows, compare_splits
from tests.analysis.studies import (
    against_old,
    ar1_interval,
    check,
    even,
    in_groups,
    jackknife_variance,
    of_differences,
    of_runs,
    standard,
    with_t,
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
NOISY_TRUTH = TRUTH ^ (ROWS[:200] >= 140)
SMOOTH = np.where(TRUTH, 0.7, 0.3) + 0.02 * standard(200)
SURE = np.where(ROWS[:200] < 40, TRUTH, SMOOTH)  # Certain on 40 rows, and so far right on them.
TWO_RUNS = (
    5 + standard(200) + np.array([[[0.6], [0.5]], [[0.1], [0.0]]]) + 0.01 * standard(800).reshape(2, 2, -1)
)

DECIDES = {
    "skew": ("skew", lambda **more: of_differences(SKEWED, **more)),
    "tail": (
        "tail",
        lambda **more: compare_rows({"a": SMOOTH, "b": SURE}, truth=NOISY_TRUTH, metric="logloss", **more),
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


def stretched(se, step, t):
    """The h at which the mean is t SEs off, if its variance there is SE^2 + step h."""
    return optimize.brentq(lambda h: h * h - t * t * (se * se + step * h), 1e-12, 1e3)


def test_skew_stretches_the_side_of_the_long_tail_alone():
    se, t = stats.sem(SKEWED), stats.t.ppf(0.975, 49)
    down = stretched(se, -stats.skew(SKEWED) * se / np.sqrt(50), t)
    assert check(of_differences(SKEWED), "skew") == pytest.approx((0.29 - down, 0.29 + t * se))
    assert check(of_differences(-SKEWED), "skew") == pytest.approx((-0.29 - t * se, down - 0.29))


def test_with_groups_skew_is_that_of_the_column_with_the_fewest():
    d, patient = in_groups(SKEWED[::2], 40)
    result = of_differences(d, {"patient": patient, "visit": ROWS // 4}, group=["visit", "patient"])
    test = result.comparisons[0].test
    down = stretched(test.se, -stats.skew(SKEWED[::2]) * test.se / 5, stats.t.ppf(0.975, test.df))
    assert check(result, "skew")[0] == pytest.approx(d.mean() - down)


def test_with_weights_skew_is_that_of_the_jackknife():
    weights = 1 + np.arange(50) % 3
    gain = np.average(SKEWED, weights=weights)
    deltas = [gain - np.average(np.delete(SKEWED, row), weights=np.delete(weights, row)) for row in range(50)]
    result = of_differences(SKEWED, weight=weights)
    test = result.comparisons[0].test
    down = stretched(test.se, -stats.skew(deltas) * test.se / np.sqrt(50), stats.t.ppf(0.975, test.df))
    assert check(result, "skew")[0] == pytest.approx(gain - down)


def test_with_runs_skew_goes_by_the_rows_alone():
    luck = np.array([[0.3], [-0.3], [0.1], [-0.1], [0]])
    result = of_runs(50 + SKEWED + luck, np.full((5, 50), 50.0) + luck / 2)
    test = result.comparisons[0].test
    down = stretched(
        test.se, -stats.skew(SKEWED) * stats.sem(SKEWED) / np.sqrt(50), stats.t.ppf(0.975, test.df)
    )
    assert check(result, "skew")[0] == pytest.approx(0.29 - down)


def test_the_sign_test_and_the_bootstrap_have_no_skew():
    signs = compare_rows({"a": TRUTH * 1.0, "b": (ROWS[:200] % 3 > 0) * 1.0}, metric="accuracy")
    drawn = compare_rows({"a": SMOOTH, "b": SURE}, truth=ROWS[:200] / 200, metric="medae", draws=20)
    assert [(each.comparisons[0].test.method, each.comparisons[0].checks) for each in (signs, drawn)] == [
        ("sign", ()),
        ("bootstrap", ()),
    ]


def tail_below(a, b, truth, weights, test, rows_se):
    """How far `tail` reaches below the gain. The predictions have a column for each class."""
    before, after = -np.log(np.clip([a, b], 1e-15, 1 - 1e-15))
    rows, possible, shares = np.arange(len(truth)), before - after, weights / weights.sum()
    fit = optimize.minimize_scalar(
        lambda power: -special.log_softmax(-power * before, axis=1)[rows, truth].sum(),
        bounds=(0, 10),
        options={"xatol": 1e-9},
    )
    chances = special.softmax(-fit.x * before, axis=1)
    variances = (chances * possible**2).sum(axis=1) - (chances * possible).sum(axis=1) ** 2
    t, gain = stats.t.ppf(0.975, test.df), shares @ possible[rows, truth]
    by_worst_row = stretched(test.se, np.max(shares * (gain - possible.min(axis=1))), t)
    return by_worst_row, t * np.sqrt(shares**2 @ variances + max(test.se**2 - rows_se**2, 0))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("design", ["plain", "weight", "group"])
@pytest.mark.parametrize("sureness", [0.5, 2, 6])
def test_tail_is_the_lesser_of_one_worst_row_and_the_spread_that_the_rival_expects(classes, design, sureness):
    rng = np.random.default_rng(classes)
    logits = 1.5 * rng.normal(size=(300, classes))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    a, b = special.softmax([logits + rng.normal(size=logits.shape), sureness * logits], axis=2)
    weights = 1.0 + ROWS[:300] % 3 if design == "weight" else np.ones(300)
    more = {"plain": {}, "weight": {"weight": weights}, "group": {"group": truth * 5 + ROWS[:300] % 5}}[
        design
    ]
    result = compare_rows({"a": a, "b": b}, truth=truth, metric="logloss", **more)
    found = result.comparisons[0]
    down, up = (
        min(tail_below(*pair, truth, weights, found.test, found.paired_se)) for pair in ((a, b), (b, a))
    )
    assert check(result, "tail") == pytest.approx((found.gain - down, found.gain + up), rel=1e-4)


def test_one_exact_zero_does_not_block_a_clear_gain():
    rng = np.random.default_rng(0)
    odds = np.r_[-9, 2 * rng.normal(size=1999)]
    truth, rough = (
        rng.random(2000) < special.expit(odds),
        special.expit(odds + np.r_[0, rng.normal(size=1999)]),
    )
    sharp = np.r_[0, special.expit(odds[1:])]
    assert (
        compare_rows({"a": rough, "b": sharp}, truth=truth, metric="logloss").comparisons[0].verdict
        == "better"
    )


def test_tail_on_two_copies_of_a_target_takes_their_labels_to_be_apart():
    models = {
        name: pd.DataFrame({"id": range(200), "u": p, "v": p}) for name, p in (("a", SMOOTH), ("b", SURE))
    }
    truth = pd.DataFrame({"id": range(200), "u": NOISY_TRUTH * 1, "v": NOISY_TRUTH * 1})
    twice = compare_rows(models, truth=truth, target=["u", "v"], metric="logloss")
    once = DECIDES["tail"][1]()
    assert check(once, "tail")[0] <= check(twice, "tail")[0] < twice.comparisons[0].test.low


def scores_with_positives(positives):
    rng = np.random.default_rng(3)
    truth = ROWS[:400] < positives
    return truth, *(np.array([[2.0], [2.6]]) * truth + rng.normal(size=400) + 0.6 * rng.normal(size=(2, 400)))


def test_rare_class_is_the_bar_that_the_gain_just_clears_on_the_logit_scale():
    truth, a, b = scores_with_positives(12)
    wins = np.array([scores[truth, None] > scores[~truth] for scores in (a, b)], float)
    aucs, cov = wins.mean(axis=(1, 2)), np.cov(wins.mean(axis=2)) / 12 + np.cov(wins.mean(axis=1)) / 388
    gains = wins[1] - wins[0] - (aucs[1] - aucs[0])
    terms = np.r_[gains.mean(axis=1) / np.sqrt(12 * 11), gains.mean(axis=0) / np.sqrt(388 * 387)]
    t = stats.t.ppf(0.975, min(11, 2 * np.sum(terms**2) ** 2 / np.sum(terms**4)))

    def z(behind, ahead, bar):
        at = np.array([aucs[behind] + bar, aucs[ahead]])
        slopes = np.array([-1, 1]) / (at * (1 - at))
        order = np.ix_([behind, ahead], [behind, ahead])
        return np.diff(special.logit(at))[0] / np.sqrt(slopes @ cov[order] @ slopes)

    auc, gini = (compare_rows({"a": a, "b": b}, truth=truth, metric=name) for name in ("auc", "gini"))
    low, high = check(auc, "rare-class")
    assert (z(0, 1, low), z(1, 0, -high)) == pytest.approx((t, t), rel=1e-5)
    assert check(gini, "rare-class") == pytest.approx((2 * low, 2 * high))


@pytest.mark.parametrize(("positives", "applies"), [(49, True), (50, False), (350, False), (351, True)])
def test_rare_class_is_for_under_fifty_rows_of_either_class(positives, applies):
    truth, a, b = scores_with_positives(positives)
    checks = compare_rows({"a": a, "b": b}, truth=truth, metric="auc").comparisons[0].checks
    assert ("rare-class" in [each.name for each in checks]) is applies


def test_folds_is_a_t_test_of_equal_folds():
    expected = stats.ttest_1samp(BY_FOLD.reshape(-1, 5).mean(axis=0), 0).confidence_interval()
    assert check(DECIDES["folds"][1](), "folds") == pytest.approx(expected)


def among_many(t, others_luck):
    """One candidate whose five folds have this t, among 18 that have so much luck from fold to fold."""
    d, fold = in_groups(0.1 * with_t(t, 5), 200)
    others = {f"m{seed}": in_groups(others_luck * even(5, seed), 200)[0] for seed in range(18)}
    return against_old({"new": d, **others}, {"fold": fold}).comparisons[0].verdict


def test_folds_is_adjusted_on_the_degrees_of_freedom_of_the_whole_family():
    """Alone on 4 df the bar would be 6.7, and on 4 sqrt(19) df it is 3.5."""
    assert [among_many(t, 0.05) for t in (3.4, 3.6)] == ["undecided", "better"]


def test_luck_in_the_other_candidates_folds_counts_against_a_steady_one_but_cannot_drown_it():
    assert [among_many(t, 5) for t in (6.5, 6.9)] == ["undecided", "better"]


def test_structure_takes_the_variance_by_groups():
    se = np.sqrt(jackknife_variance(BY_PATIENT, PATIENT))
    assert check(DECIDES["groups"][1](), "structure") == pytest.approx(stats.t.interval(0.95, 19, 0.3, se))


def test_time_blocks_follow_the_dates_and_not_the_lines():
    order = np.random.default_rng(0).permutation(1000)
    expected = stats.ttest_1samp(BY_PERIOD.reshape(10, -1).mean(axis=1), 0).confidence_interval()
    d, columns = BY_PERIOD[order], {"date": DAYS[order]}
    test = of_differences(d, columns, blocks=10).comparisons[0].test
    assert (test.low, test.high) == pytest.approx(expected)


def by_time(d, day):
    """The interval of the mean of d, from up to 30 blocks of the distinct days."""
    rank = np.unique(day, return_inverse=True)[1]
    count = min(30, rank.max() + 1)
    return ar1_interval(
        d.mean() + count * np.bincount(rank * count // (rank.max() + 1), d - d.mean()) / len(d)
    )


def test_a_column_of_times_adds_what_its_series_reaches_beyond_the_rows():
    day = np.random.default_rng(1).integers(100, size=1000)
    d = 0.3 + standard(20)[day // 5] + standard(1000)
    assert check(of_differences(d, {"date": DAYS[day]}), "structure") == pytest.approx(
        by_time(d, day), rel=1e-5
    )


def test_times_add_to_the_groups_that_count():
    day = ROWS % 50
    d = BY_PATIENT + standard(10)[day // 5]
    by_rows, by_groups = stats.t.ppf(0.975, [999, 19]) * [
        stats.sem(d),
        np.sqrt(jackknife_variance(d, PATIENT)),
    ]
    down, up = np.sqrt(by_groups**2 + (np.array(by_time(d, day)) - d.mean()) ** 2 - by_rows**2)
    result = of_differences(d, {"date": DAYS[day], "patient_id": PATIENT})
    assert check(result, "structure") == pytest.approx((d.mean() - down, d.mean() + up), rel=1e-5)


def test_times_are_cut_anew_in_each_segment():
    columns = {"date": DAYS, "half": np.where(ROWS < 500, "early", "late")}
    for segment in of_differences(BY_PERIOD, columns, by="half").comparisons[0].segments:
        rows = columns["half"] == segment.value
        found = next(each for each in segment.checks if each.name == "structure")
        assert (found.low, found.high) == pytest.approx(by_time(BY_PERIOD[rows], ROWS[rows]), rel=1e-5)


def test_a_bootstrap_takes_the_times_in_ten_blocks():
    truth = 100 + standard(1000, 2)
    table = pd.DataFrame({"date": DAYS, "y": truth, "a_pred": truth + 9 + BY_PERIOD, "b_pred": truth + 9})
    undeclared, declared = (
        compare_rows(table, metric="medae", draws=50, **more) for more in ({}, {"blocks": 10})
    )
    test, gain = declared.comparisons[0].test, declared.comparisons[0].gain
    assert check(undeclared, "structure") == pytest.approx(stats.t.interval(0.95, 9, gain, test.se))


@pytest.mark.parametrize(("name", "values"), [("site", np.arange(9)), ("date", DAYS[:9])])
@pytest.mark.parametrize("count", [4, 5, 9])
def test_a_column_counts_from_five_values_and_a_few_times_are_groups(name, values, count):
    d, group = in_groups(with_t(1, count), 100)
    checks = {
        each.name: (each.low, each.high)
        for each in of_differences(d, {name: values[group]}).comparisons[0].checks
    }
    expected = stats.ttest_1samp(with_t(1, count), 0).confidence_interval()
    assert checks.get("structure") == (pytest.approx(expected) if count >= 5 else None)


def test_a_column_that_counts_on_all_the_rows_counts_in_every_segment():
    """Within the first region the patients are all alike, on 9 df."""
    d, patient = in_groups(np.r_[np.zeros(10), even(10)], 50)
    columns = {"patient_id": patient, "region": np.where(patient < 10, "calm", "wild")}
    calm = next(
        each
        for each in of_differences(d, columns, by="region").comparisons[0].segments
        if each.value == "calm"
    )
    assert calm.interval.high == pytest.approx(stats.t.ppf(0.975, 9) * calm.test.se)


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


@pytest.mark.parametrize("counts", [(2, 2), (3, 5), (6, 4), (1, 4), (8, 1)], ids=str)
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
        # A lone run is taken to vary as the other model's runs do.
        banerjee += stats.t.ppf(0.975, r - 1) ** 2 * (v / r + v * (1 in counts))
    result = of_runs(a, b)
    found = result.comparisons[0]
    assert (found.test.method, found.n, tuple(model.runs for model in result.models)) == ("runs", 80, counts)
    assert (found.gain, found.test.se**2) == pytest.approx((d.mean(), variance))
    assert found.test.df == pytest.approx(max(1, variance**2 / below))
    if min(counts) < 4:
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


@pytest.mark.parametrize(
    "spelling",
    ["%m/%d/%Y %I:%M %p", "%A, %B %d %Y %Hh", "%d.%m.%y %I %p", "%m-%d-%y %I %p", "%Y-%m-%dT%H:%M+0100"],
)
def test_times_in_any_spelling_are_put_in_order(spelling):
    order = np.random.default_rng(0).permutation(1000)
    times = pd.date_range("2023-01-01", periods=1000, freq="526min")[order].floor("h")
    result = of_differences(BY_PERIOD[order], {"date": times.strftime(spelling)})
    assert check(result, "structure") == pytest.approx(by_time(BY_PERIOD, ROWS), rel=1e-5)


def test_times_with_no_order_are_groups():
    result = of_differences(BY_PATIENT, {"period": [f"wave {chr(65 + each)}" for each in PATIENT]})
    assert check(result, "structure") == pytest.approx(check(DECIDES["groups"][1](), "structure"))


def test_a_row_with_no_time_goes_with_the_line_above():
    day = ROWS // 10
    result = of_differences(BY_PERIOD, {"date": DAYS[day].where((ROWS % 10 < 7) & (ROWS > 0))})
    assert check(result, "structure") == pytest.approx(by_time(BY_PERIOD, day), rel=1e-5)
