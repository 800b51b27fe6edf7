"""Gaps, power and the demo."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.power import NormalIndPower

import cvcompare
from cvcompare.analysis import power
from tests.support import codes, losses, refused

RNG = np.random.default_rng(8)
A = RNG.exponential(size=3000)
B = A - 0.008 + RNG.normal(scale=0.12, size=3000)
D, S = A - B, np.std(A - B, ddof=1)


def test_public_and_local_rows():
    result = losses(A, B, public_ids=range(1000))
    found, own = result.comparisons[0], result.models[0].gap
    assert (found.n, found.public.n, found.local.n) == (3000, 1000, 2000)
    assert found.local.test.p == pytest.approx(stats.ttest_1samp(D[1000:], 0).pvalue)
    assert found.gap.gap == pytest.approx(D[:1000].mean() - D[1000:].mean())
    assert found.gap.se == pytest.approx(S * np.sqrt(1 / 1000 + 1 / 2000))
    assert (own.public_se, own.local_se) == pytest.approx(A.std(ddof=1) / np.sqrt([1000, 2000]))
    assert found.looks_worse == pytest.approx(stats.norm.cdf(0, D.mean(), S / np.sqrt(1000)))
    assert not codes(result)


def test_a_shift_is_flagged():
    on_public = np.arange(3000) < 1000
    assert codes(losses(A + on_public, B + on_public, public_ids=range(1000))) == {"gap-beyond-noise"}
    assert "gain-shift" in codes(losses(A, B + 0.05 * on_public, public_ids=range(1000)))


def test_every_row_public_has_no_gap():
    found = losses(A, B, public_ids=range(3000)).comparisons[0]
    assert (found.public.n, found.local, found.gap, found.verdict) == (3000, None, None, found.public.verdict)


USAGE = ["Public", "Private", "Ignored", "public", "Private"]


@pytest.mark.parametrize("place", ["files", "truth", "public_ids"])
def test_usage_columns(place):
    table = pd.DataFrame({"id": list("vwxyz"), "y": 0.0, "a": [1, 2, np.nan, 3, 4], "b": 0.5})
    usage = pd.DataFrame({"id": list("vwxyz"), "Usage": USAGE})[::-1]
    inputs = table.assign(Usage=USAGE) if place == "files" else table
    result = cvcompare.compare_rows(inputs, metric="mae", **({} if place == "files" else {place: usage}))
    assert (result.comparisons[0].n, result.models[0].gap.public, result.models[0].gap.local) == (4, 2, 3)
    assert "Private" in repr(result)


@pytest.mark.parametrize(
    "text",
    [
        "2\n4\n",
        "\ufeffId\r\n2\r\n\r\n4 \r\n",
        "2,4",
        "[2, 4]",
        ",0\n0,2\n1,4\n",
        "id,is_public\n1,0\n2,1\n4,1\n",
        "4.0\n2\n2\n",
    ],
    ids=["lines", "from Windows", "commas", "JSON", "pandas index", "flag column", "repeats"],
)
def test_ways_to_list_public_ids(write, text):
    found = losses(np.arange(6.0), np.zeros(6), public_ids=write("ids.txt", text)).comparisons[0]
    assert (found.public.n, found.public.gain) == (2, 3)


def test_an_unknown_public_id_is_no_header(write):
    with refused("k77"):
        losses(A, B, public_ids=write("ids.txt", "k77\n2\n4\n"))


def test_the_size_alone():
    gap = losses(A, B, public_size=500).comparisons[0].gap
    assert (gap.public, gap.gap, gap.beyond_noise) == (None, None, None)
    assert gap.se == pytest.approx(S * np.sqrt(1 / 500 + 1 / 3000))


@pytest.mark.parametrize(
    ("size", "typed", "beyond"),
    [(200, ("1.000", "1.001"), False), (10**6, ("1.000", "1.001"), True), (10**6, ("1.00", "1.00"), False)],
    ids=["within noise", "beyond noise", "within rounding"],
)
def test_typed_scores_allow_for_noise_and_rounding(size, typed, beyond):
    result = losses(A, B, public_size=size, public_scores=typed)
    assert result.comparisons[0].gap.beyond_noise is beyond
    assert ("close enough to the local result to be luck" in " ".join(repr(result).split())) is not beyond


def test_floats_keep_the_finer_of_their_two_precisions():
    assert losses(A, B, public_size=1000, public_scores=[1.0, 1.04]).comparisons[0].gap.beyond_noise


def test_a_leader_must_also_lead_on_the_local_rows():
    tuned = B + np.where(np.arange(3000) < 1500, -0.5, 0.2)
    table = pd.DataFrame({"id": range(3000), "old_loss": A, "other_loss": B, "tuned_loss": tuned})
    assert all(model.contender for model in cvcompare.compare_rows(table, public_ids=range(1500)).models)


def test_one_row_says_nothing_of_noise():
    found = losses([1], [2], public_size=100, public_scores=["1.0", "0.9"]).comparisons[0]
    assert (found.gap.beyond_noise, found.looks_worse) == (None, None)
    with refused("nothing to plan from"):
        study({"a": [1], "b": [2]})


def test_a_stated_gain_on_mostly_tied_rows_is_found_more_often_with_more_rows():
    sizes = study({"a": np.arange(500) == 0, "b": np.zeros(500)}, gain=0.001).sizes
    assert [size.paired_detects for size in sizes] == sorted(size.paired_detects for size in sizes)


def study(table=None, **options):
    return cvcompare.power(table or {"a": A, "b": B}, better="lower", **options).power


def test_rows_needed_equals_statsmodels():
    expected = NormalIndPower().solve_power(D.mean() / S, alpha=0.05, power=0.8, ratio=0)
    assert study(sizes=[100]).rows_needed.paired == pytest.approx(expected, abs=1)


def test_an_undecided_report_says_how_many_rows_would_settle_it():
    found = losses(A[:200], B[:200]).comparisons[0]
    assert found.verdict == "undecided"
    assert found.rows_needed == study({"a": A[:200], "b": B[:200]}, sizes=[100]).rows_needed.paired


GROUPED = {
    "id": np.arange(3000),
    "site": np.arange(3000) // 5,
    "a": A,
    "b": B + np.repeat(RNG.normal(0, 0.05, 600), 5),
}
LABELS = RNG.random(3000) < 0.4
RANKED = {"id": np.arange(3000), "y": LABELS, "a": LABELS + RNG.normal(size=3000)}
RANKED["b"] = RANKED["a"] + 0.04 * LABELS + RNG.normal(scale=0.2, size=3000)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ({"a": A, "b": B}, {"better": "lower"}),
        ({"a": B, "b": A}, {"better": "lower", "gain": 0.004}),
        (GROUPED, {"better": "lower", "group": "site"}),
        (RANKED, {"metric": "auc"}),
    ],
    ids=["losses", "stated gain", "groups", "AUC"],
)
def test_drawn_and_closed_form_figures_agree(monkeypatch, table, options):
    drawn = cvcompare.power(table, sizes=[1000], draws=4000, **options).power.sizes[0]
    monkeypatch.setattr(power, "BUDGET", 0)
    formula = cvcompare.power(table, sizes=[1000], **options).power.sizes[0]
    assert (drawn.method, formula.method) == ("drawn", "normal")
    assert drawn.gap_spread == pytest.approx(formula.gap_spread, rel=0.05)
    for name in ("looks_worse", "paired_detects", "unpaired_detects"):
        assert getattr(drawn, name) == pytest.approx(getattr(formula, name), abs=0.03)


def test_the_seed_fixes_the_draws():
    assert study(sizes=[300]) == study(sizes=[300]) != study(sizes=[300], seed=1)


def test_identical_models_need_no_number_of_rows():
    found = study({"a": A, "b": A}, sizes=[100])
    assert (found.rows_needed.paired, found.sizes[0].looks_worse) == (None, None)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_demo_lands_near_its_expected_figures(seed):
    result = cvcompare.demo(sizes=[1000], seed=seed)
    size = result.power.sizes[0]
    assert result.models[0].score == pytest.approx(0.5496, abs=0.004)
    assert result.power.gain == pytest.approx(0.0021, abs=0.0005)
    assert (size.gap_spread, size.unpaired_se) == pytest.approx((0.014, 0.020), rel=0.1)
    assert (size.looks_worse, size.paired_detects) == pytest.approx((0.16, 0.19), abs=0.07)


def test_the_demo_writes_files_and_overwrites_none(write):
    cvcompare.demo(sizes=[100], write="d")
    result = cvcompare.compare_rows("d/baseline.csv", "d/candidate.csv", public_ids="d/public_ids.txt")
    assert result.comparisons[0].public.n == 1000
    write("e/public_ids.txt", "mine")
    with refused("exists already"):
        cvcompare.demo(sizes=[100], write="e")
    assert [path.read_text() for path in Path("e").iterdir()] == ["mine"]


@pytest.mark.parametrize(("share", "beyond"), [(0.99, False), (1.01, True)])
def test_a_gap_is_set_against_students_t(share, beyond):
    a = np.array([5.0, 6, 7, 9, 8])
    public = a.mean() + share * stats.t.ppf(0.975, 4) * a.std(ddof=1) * np.sqrt(1 / 20 + 1 / 5)
    result = losses(a, a[::-1] + 1, public_size=20, public_scores=[f"{public:.8f}"] * 2)
    assert result.models[0].gap.beyond_noise is beyond


@pytest.mark.parametrize(("score", "beyond"), [(1.004, False), (1.006, True)])
def test_a_typed_score_may_be_off_by_half_its_last_digit(score, beyond):
    a = score + 1e-6 * stats.zscore(A)
    assert losses(a, B, public_size=1000, public_scores=["1.00", "1.00"]).models[0].gap.beyond_noise is beyond


def test_a_sample_of_under_five_groups_takes_the_formula():
    assert [size.method for size in study(GROUPED, group="site", sizes=[20, 25]).sizes] == ["normal", "drawn"]


PATIENTS = {"id": np.arange(3000), "patient_id": np.arange(3000) // 30, "fold": np.arange(3000) % 5}
PATIENTS |= {"a": A + np.repeat(RNG.normal(0, 0.5, 100), 30), "b": B}


def test_gaps_and_power_allow_for_an_undeclared_column_as_if_it_were_declared():
    def figures(**options):
        result = cvcompare.compare_rows(PATIENTS, better="lower", public_size=400, **options)
        found, plan = result.comparisons[0], study(PATIENTS, sizes=[400], **options)
        return (
            found.gap.se,
            result.models[0].gap.se,
            found.looks_worse,
            found.rows_needed,
            plan.rows_needed.paired,
        )

    assert figures() == pytest.approx(figures(group="patient_id"))
    assert figures()[0] > 2 * figures(independent=True)[0]
    assert study(PATIENTS, sizes=[400]).sizes[0].method == "normal"


def test_a_gap_takes_times_in_ten_blocks_and_ignores_folds():
    a = A + np.repeat(RNG.normal(0, 0.5, 10), 300)
    dated, folded = {"date": pd.date_range("2020-01-01", periods=3000)}, {"fold": np.arange(3000) // 300}

    def error(columns, **options):
        return losses(a, B, columns, public_size=400, **options).comparisons[0].gap.se

    assert error(dated) == pytest.approx(error(dated, blocks=10))
    assert error(folded) == error({}) < error(dated) / 2
