"""How a test, its checks, the margin and the number of comparisons make a verdict, and what a gate reads."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cvcompare import compare_rows, compare_splits
from tests.analysis.studies import against_old, check, even, in_groups, of_differences, with_t

SIDES = pytest.mark.parametrize(("sign", "verdict"), [(1, "better"), (-1, "worse")])


def others(rows, count=9):
    return {f"m{seed}": even(rows, seed) for seed in range(1, count + 1)}


@SIDES
def test_a_verdict_goes_by_the_adjusted_p(sign, verdict):
    scores = {"old": np.full(40, 50.0), "new": 50 - with_t(2.4 * sign, 40)}
    design = {"better": "lower", "baseline": "old", "independent": True}
    alone = compare_splits(scores, **design).comparisons[0]
    among_ten = compare_splits(
        scores | {name: 50 + d for name, d in others(40).items()}, **design
    ).comparisons[0]
    assert among_ten.test.p < 0.05 < among_ten.test.p_adjusted
    assert (alone.verdict, among_ten.verdict) == (verdict, "undecided")


@SIDES
def test_a_check_is_adjusted_on_either_side(sign, verdict):
    d, patient = in_groups(sign * with_t(2.5, 20), 50)
    alone = against_old({"new": d}, {"patient_id": patient}).comparisons[0]
    among_ten = against_old({"new": d, **others(1000)}, {"patient_id": patient}).comparisons[0]
    assert (alone.verdict, among_ten.by_test, among_ten.verdict) == (verdict, verdict, "undecided")


@SIDES
@pytest.mark.parametrize(("share", "is_past"), [(0.99, True), (1.01, False)])
def test_the_test_must_clear_the_margin(sign, verdict, share, is_past):
    scores = {"old": np.full(40, 50.0), "new": 50 - with_t(8 * sign, 40)}
    margin = share * (8 - stats.t.ppf(0.975, 39)) / np.sqrt(40)
    found = compare_splits(scores, better="lower", independent=True, margin=margin).comparisons[0]
    assert found.verdict == (verdict if is_past else "undecided")


@SIDES
def test_a_check_must_clear_the_margin(sign, verdict):
    d, patient = in_groups(sign * with_t(5, 20), 50)
    near = min(np.abs(check(of_differences(d, {"patient_id": patient}), "structure")))
    found = [
        of_differences(d, {"patient_id": patient}, margin=near * share).comparisons[0]
        for share in (0.99, 1.01)
    ]
    assert [(each.by_test, each.verdict) for each in found] == [(verdict, verdict), (verdict, "undecided")]


@pytest.mark.parametrize("sign", [1, -1])
def test_equivalent_needs_both_ends_of_a_check(sign):
    d, patient = in_groups(sign * with_t(1, 20), 50)
    far = max(np.abs(check(of_differences(d, {"patient_id": patient}), "structure")))
    found = [of_differences(d, {"patient_id": patient}, margin=far * share) for share in (0.99, 1.01)]
    assert [each.comparisons[0].verdict for each in found] == ["undecided", "equivalent"]


@pytest.mark.parametrize(("untied", "verdict"), [(29, "undecided"), (30, "equivalent")])
def test_equivalent_needs_thirty_untied_rows(untied, verdict):
    d = np.r_[0.01 + even(untied), np.zeros(500)]
    assert of_differences(d, margin=1).comparisons[0].verdict == verdict


def test_a_segment_fails_better_by_its_test_though_a_check_doubts_it():
    weak, patient = in_groups(with_t(-1.5, 20), 50)
    columns = {"region": np.repeat(["weak", "strong"], 1000), "patient_id": np.r_[patient, patient + 20]}
    result = of_differences(np.r_[weak, 3 + even(1000)], columns, by="region", require="better")
    segment = result.comparisons[0].segments[0]
    assert (result.comparisons[0].verdict, segment.by_test, segment.verdict) == (
        "better",
        "worse",
        "undecided",
    )
    assert not result.gate.holds


def test_segments_that_nobody_asked_for_bind_no_gate():
    d, columns = np.r_[even(200) - 1, even(200) + 4], {"task": np.repeat(["hard", "easy"], 200)}
    unasked, asked = (of_differences(d, columns, require="better", **more) for more in ({}, {"by": "task"}))
    assert unasked.comparisons[0].segments[0].verdict == "worse"
    assert (unasked.gate.holds, asked.gate.holds) == (True, False)


def test_consistent_needs_a_win():
    assert not compare_splits({"a": [1, 2], "b": [1, 2]}, better="lower", require="consistent").gate.holds


def test_repeats_of_a_row_do_not_make_a_segment_large_enough():
    row = np.tile(np.arange(100), 3)
    table = {"id": row, "repeat": np.arange(300) // 100, "kind": np.where(row < 20, "rare", "usual")}
    table = pd.DataFrame(table | {"a_loss": 15 + even(300), "b_loss": 10.0})
    segments = compare_rows(table, by="kind").comparisons[0].segments
    assert {each.value: each.verdict for each in segments} == {"rare": "untested", "usual": "better"}


@pytest.mark.parametrize(
    ("gate", "margin", "distance"), [("better", 0.02, 0.03), ("not-worse", 0.02, 0.07), (None, 0.02, 0.03)]
)
def test_rows_needed_count_from_the_bar_that_is_to_be_cleared(gate, margin, distance):
    found = of_differences(with_t(1), require=gate, margin=margin).comparisons[0]
    assert found.rows_needed == pytest.approx((stats.norm.ppf([0.975, 0.8]).sum() / distance) ** 2, abs=1)


@pytest.mark.parametrize(("share", "verdict"), [(0.99, "undecided"), (1.01, "equivalent")])
def test_equivalent_allows_for_the_whole_family_and_not_worse_does_not(share, verdict):
    margin = share * stats.t.isf(0.025 / 10, 399) / 20
    result = against_old(others(400, 10), margin=margin, require="not-worse")
    assert {each.verdict for each in result.comparisons} == {verdict} and result.gate.holds


def test_the_checks_on_equivalent_allow_for_the_family_too():
    d, patient = in_groups(even(20), 50)
    margin = 1.1 * check(of_differences(d, {"patient_id": patient}), "structure")[1]
    alone = against_old({"new": d}, {"patient_id": patient}, margin=margin).comparisons[0]
    among_ten = against_old({"new": d, **others(1000)}, {"patient_id": patient}, margin=margin).comparisons[0]
    assert (alone.verdict, among_ten.by_test, among_ten.verdict) == ("equivalent", "equivalent", "undecided")


def test_a_metric_of_labels_needs_no_thirty_untied_rows():
    truth = np.arange(6000) % 2
    old, new = (truth * (np.arange(6000) > first) for first in (600, 594))
    assert (
        compare_rows({"a": old, "b": new}, truth=truth, metric="recall", margin=0.1).comparisons[0].verdict
        == "equivalent"
    )


@pytest.mark.parametrize("metric", ["brier", "auc"])
@pytest.mark.parametrize(("shift", "holds"), [(0, True), (0.1, False)])
def test_only_models_that_are_identical_everywhere_pass_in_a_segment_too_small_to_test(metric, shift, holds):
    """The small segment ties, and has one class."""
    truth, rare = np.arange(400) % 2 * (np.arange(400) >= 10), np.arange(400) < 10
    old = 0.5 + 0.1 * even(400)
    models = {"a": old, "b": old + shift * (truth - 0.5) * ~rare}
    assert compare_rows(models, truth=truth, metric=metric, by=rare, require="not-worse").gate.holds is holds


def test_the_interval_has_the_outer_ends_and_is_never_adjusted():
    d, patient = in_groups(with_t(2.5, 20), 50)
    alone = against_old({"new": d}, {"patient_id": patient})
    among_ten = against_old({"new": d, **others(1000)}, {"patient_id": patient}, require="not-worse")
    low, high = check(alone, "structure")
    for result in (alone, among_ten):
        assert result.to_dict()["comparisons"][0]["interval"] == {"low": low, "high": high}


def test_an_end_that_does_not_bind_stays_out_of_the_interval():
    result = of_differences(with_t(-4, 1000), public_ids=range(900))
    found, (low, high) = result.comparisons[0], check(result, "local")
    assert (found.verdict, found.interval.low) == ("worse", low)
    assert found.interval.high < 0 < high


def test_with_no_test_there_is_no_interval():
    assert compare_splits({"a": [1, 2, 4], "b": [2, 1, 1]}, better="lower").comparisons[0].interval is None
