"""One huge miss does not save a worse model."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cvcompare import compare_rows
from tests.analysis.studies import even, of_differences, of_runs


def with_miss(gain, rows=300):
    return gain + even(rows) + 200 * (np.arange(rows) == 17)


def tied(d, count):
    return np.where(d >= np.sort(d)[-count], 0, d)


@pytest.mark.parametrize(("rows", "count"), [(80, 1), (300, 3), (2000, 10)])
@pytest.mark.parametrize(("sign", "verdict"), [(1, "better"), (-1, "worse")])
def test_p_and_the_near_end_come_from_the_rows_less_the_misses(rows, count, sign, verdict):
    d = with_miss(0.8, rows)
    d[17] *= rows / 50
    found = compare_rows({"a": 1e4 + sign * d, "b": np.full(rows, 1e4)}, better="lower").comparisons[0]
    plain, excused = stats.ttest_1samp(d, 0), stats.ttest_1samp(tied(d, count), 0)
    assert (found.verdict, found.set_aside, found.gain) == (verdict, count, pytest.approx(sign * d.mean()))
    assert found.test.p == pytest.approx(excused.pvalue)
    ends = sign * np.array([excused.confidence_interval().low, plain.confidence_interval().high])
    assert (found.test.low, found.test.high) == pytest.approx(sorted(ends))
    assert found.interval.low <= found.test.low < found.test.high <= found.interval.high


def test_a_note_names_the_rows():
    table = pd.DataFrame({"id": [f"row{n}" for n in range(300)], "y": even(300)})
    table["old_pred"], table["new_pred"] = table.y + with_miss(0) * 1.5, table.y + even(300, 1)
    result = compare_rows(table, metric="rmse", require="better")
    assert result.gate.holds and any("old" in note and "(row17, " in note for note in result.notes)


def test_a_lead_that_rests_on_the_miss_stays_undecided():
    found = of_differences(with_miss(0.05)).comparisons[0]
    assert (found.verdict, found.set_aside) == ("undecided", 0)
    assert found.test.p == pytest.approx(stats.ttest_1samp(with_miss(0.05), 0).pvalue)


def test_the_leaders_own_miss_is_not_excused():
    d = with_miss(3)
    models = {"a": 500 + d, "b": 500 + 400 * (np.arange(300) == 18.0)}
    found = compare_rows(models, better="lower").comparisons[0]
    assert found.gain > 0 and (found.verdict, found.set_aside) == ("undecided", 0)


def test_a_comparison_that_is_decided_is_left_alone():
    assert of_differences(with_miss(20)).comparisons[0].set_aside == 0


def test_runs_are_left_alone():
    runs = 50 + with_miss(0.8) + 0.001 * even(5)[:, None]
    assert of_runs(runs, np.full((5, 300), 50.0) + 0.001 * even(5)[:, None]).comparisons[0].set_aside == 0


def test_the_misses_are_those_that_weigh_most():
    d, weights = with_miss(0.8), np.where(np.arange(300) == 5, 3.0, 1)
    d[5:8] = [4, 5, 6]
    assert any("(17, 5 and 7)" in note for note in of_differences(d, weight=weights).notes)


def test_the_family_is_decided_again():
    """With the first p so much smaller, the second is multiplied by 1 and not by 2."""
    d = with_miss(0.8)
    table = pd.DataFrame({"old": 500.0, "wild": 500 + d, "close": 500 + 2.1 / np.sqrt(300) + even(300, 1)})
    found = compare_rows(table, better="lower", baseline="old").comparisons
    assert [each.verdict for each in found] == ["worse", "worse"]


def test_a_segment_sets_its_own_misses_aside():
    d = np.r_[even(300), with_miss(0.8)]
    segments = (
        of_differences(d, {"region": np.repeat(["calm", "wild"], 300)}, by="region").comparisons[0].segments
    )
    assert [(each.value, each.verdict, each.set_aside) for each in segments] == [
        ("calm", "undecided", 0),
        ("wild", "better", 3),
    ]
