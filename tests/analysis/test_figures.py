"""The figures that describe two models, for splits and rows alike."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cvcompare import compare_rows, compare_splits
from cvcompare.findings import CODES
from cvcompare.render.formats import FORMATS
from cvcompare.render.screen import Screen
from cvcompare.report import Wins
from tests.analysis.studies import of_runs
from tests.support import A, B, codes, gains, losses, refused, story


def splits(a, b, metric="mse", **options):
    return compare_splits({"a": a, "b": b}, metric=metric, **options)


@pytest.mark.parametrize(
    ("name", "wins", "pattern", "gain", "median", "sd"),
    [
        ("reversal", Wins(4, 1, 0), "conflicting", 0.1, -0.15, 0.6174544518),
        ("near_ties", Wins(4, 4, 0), "mixed", 0, 0, 0.04985693819),
        ("consistent", Wins(0, 6, 0), "consistent", 0.09333333333, 0.095, 0.02160246899),
    ],
    ids=["reversal", "near ties", "consistent"],
)
def test_the_three_stories(name, wins, pattern, gain, median, sd):
    found = compare_splits(*story(name)).comparisons[0]
    assert (found.wins, found.pattern, found.test, found.verdict) == (wins, pattern, None, "untested")
    assert (found.gain, found.median, found.sd) == pytest.approx((gain, median, sd), abs=0, rel=1e-9)


@pytest.mark.parametrize("rows", [2, 7, 1000, 200_001])
def test_figures_equal_numpy_and_scipy(rows):
    rng = np.random.default_rng(rows)
    a, b = rng.exponential(size=(2, rows))
    found, d = losses(a, b).comparisons[0], a - b
    expected = (d.mean(), np.median(d), d.min(), d.max(), d.std(ddof=1), stats.sem(d))
    assert (found.gain, found.median, found.min, found.max, found.sd, found.paired_se) == pytest.approx(
        expected
    )
    assert found.unpaired_se == pytest.approx(np.hypot(stats.sem(a), stats.sem(b)))
    assert found.wins == Wins((d < 0).sum(), (d > 0).sum(), 0)
    reference = stats.ttest_rel(a, b)
    assert (found.test.p, found.test.df) == pytest.approx((reference.pvalue, reference.df))
    assert (found.test.low, found.test.high) == pytest.approx(reference.confidence_interval())
    bins = found.histogram
    assert sum(bins.counts) + bins.below + bins.above + bins.zeros == rows
    assert bins.below + sum(bins.counts[: round(-bins.start / bins.width)]) == (d < 0).sum()


def test_positive_favours_the_candidate_in_either_direction():
    assert splits([0.7, 0.8], [0.8, 0.95], "accuracy").comparisons[0].gain == pytest.approx(0.125)
    assert splits([0.7, 0.8], [0.8, 0.95], "mse").comparisons[0].gain == pytest.approx(-0.125)


def test_ties_are_relative():
    assert splits([0.3, 0.5], [0.1 + 0.2, 0.4]).comparisons[0].wins == Wins(0, 1, 1)
    assert splits([2e-14, 4e-14], [1e-14, 1e-14]).comparisons[0].wins == Wins(0, 2, 0)


def test_majority_pattern():
    assert splits([3, 3, 3], [1, 2, 3.5]).comparisons[0].pattern == "majority"


def test_one_unit_is_only_described():
    for found in (splits([2], [1], folds=5).comparisons[0], losses([2], [1]).comparisons[0]):
        assert (found.gain, found.sd, found.paired_se, found.test, found.verdict) == (
            1,
            None,
            None,
            None,
            "untested",
        )


def test_identical_models():
    result = splits(A, A, folds=5)
    assert (result.comparisons[0].verdict, result.comparisons[0].test) == ("identical", None)
    assert "identical" in codes(result)


def test_a_constant_gain_on_splits_has_no_test():
    assert splits([0.7, 0.8], [0.8, 0.9], "accuracy", folds=2).comparisons[0].verdict == "untested"


def test_values_too_large_to_square_are_refused():
    with refused("too large"):
        losses([1e200, 1], [1, 2])


VALUES = st.one_of(st.floats(0, 1e6), st.sampled_from([0.0, 1.0, 1e-30, 1e30]))
PAIRS = st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=12)


@given(PAIRS)
def test_swapping_the_models_negates_the_gain(pairs):
    a, b = zip(*pairs, strict=True)
    there, back = (losses(*pair, allow=CODES).comparisons[0] for pair in ((a, b), (b, a)))
    assert (there.gain, there.median, there.wins.baseline) == (-back.gain, -back.median, back.wins.candidate)
    assert back.verdict == {"better": "worse", "worse": "better"}.get(there.verdict, there.verdict)


@given(PAIRS, st.sampled_from([0, 0.5]), st.sampled_from([40, 80]))
def test_every_format_copes_with_any_values(pairs, margin, width):
    models = dict(zip("ab", zip(*pairs, strict=True), strict=True))
    for result in (
        compare_splits(models, metric="mse", independent=True, margin=margin, allow=CODES),
        compare_rows(models, metric="mse", margin=margin, public_size=10, allow=CODES),
    ):
        texts = {form: render(result.report, Screen(width)) for form, render in FORMATS.items()}
        assert json.loads(texts["json"], parse_constant=pytest.fail) == result.to_dict()
        assert max(map(len, texts["table"].splitlines())) <= width


def test_whole_scores_that_repeat_evenly_are_still_scores():
    result = compare_splits({"a": [0, 0, 1, 1], "b": [1, 0, 0, 0]}, metric="mse")
    assert result.comparisons[0].gain == 0.25


def test_the_default_on_splits_prints_no_test():
    text = repr(splits(A, B))
    assert "interval" not in text and "p-value" not in text and "For a test" in " ".join(text.split())


@pytest.mark.parametrize(("apart", "ties"), [(0.5e-12, 1), (2e-12, 0)])
def test_values_tie_within_one_part_in_a_trillion(apart, ties):
    assert splits([1 + apart, 3], [1, 2]).comparisons[0].wins.ties == ties


def test_the_worst_rows_are_those_lost_by_most_and_never_one_that_is_won():
    worst = losses([1, 1, 5, 1], [2, 4, 1, 1], worst=4).comparisons[0].worst
    assert [(row.id, row.baseline, row.candidate, row.gain) for row in worst] == [
        ("1", 1, 4, -3),
        ("0", 1, 2, -1),
    ]


@pytest.mark.parametrize("huge", [1e14, 1e20])
@pytest.mark.parametrize(
    "more", [{}, {"public_ids": range(50)}, {"blocks": 20}], ids=["plain", "public rows", "blocks"]
)
def test_one_huge_tied_row_changes_nothing(huge, more):
    def figures(tied):
        a, b = np.r_[tied, 2 + np.random.default_rng(0).normal(0, 0.1, 199)], np.r_[tied, np.full(199, 2.3)]
        a[1:50] += 0.2
        result = losses(a, b, {"fold": np.arange(200) % 5}, require="not-worse", margin=0.05, **more)
        found = result.comparisons[0]
        assert (found.verdict, result.gate.holds) == ("worse", False)
        gaps = [found.gap.beyond_noise] if found.gap else []
        return [found.gain, found.median, found.sd, found.test.se, found.interval.low, *gains(result), *gaps]

    assert figures(huge) == pytest.approx(figures(1))


def test_a_huge_tied_row_does_not_hide_the_luck_of_training():
    def error(tied):
        a, b = (
            5
            + np.random.default_rng(1).normal(size=(2, 5, 1))
            + np.random.default_rng(2).normal(size=(2, 5, 80))
        )
        a[:, 0] = b[:, 0] = tied
        return of_runs(a, b).comparisons[0].test.se

    assert error(1e20) == pytest.approx(error(1))


def test_a_huge_untied_row_does_not_round_the_median_to_zero():
    assert losses([1e20, 2.3, 2.4, 2.2], [1, 2, 2, 2]).comparisons[0].median == pytest.approx(0.35)


def test_models_that_swap_their_labels_between_two_targets_are_not_identical():
    labels = [0, 1] * 20
    right, wrong = (
        {"id": range(40), "cat": own, "dog": [1 - label for label in own]}
        for own in (labels, [1, 0, *labels[2:]])
    )
    models = {"old": pd.DataFrame(right), "new": pd.DataFrame(wrong)}
    result = compare_rows(models, truth=pd.DataFrame(right), target=["cat", "dog"], metric="f1")
    assert (result.comparisons[0].gain, result.comparisons[0].verdict) == (pytest.approx(-0.05), "undecided")
