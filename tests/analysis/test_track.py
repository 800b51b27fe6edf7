"""The figures of `track`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cvcompare
from tests.support import codes

LOG = pd.DataFrame(
    {
        "name": ["base", "deep", "wide", "stack", "blend", "unsent"],
        "cv": [0.80, 0.82, 0.82, 0.85, 0.83, 0.86],
        "lb": [0.79, 0.80, 0.83, 0.82, 0.81, np.nan],
    }
)
RNG = np.random.default_rng(1)
ERRORS = RNG.normal(size=2000) + RNG.normal(scale=[[0.6], [0.2], [0.4], [0.5]], size=(4, 2000))
LOSSES = dict(zip(["base", "best", "deep", "wide"], ERRORS**2, strict=True))


def test_the_log_alone():
    track, sent = cvcompare.track(LOG, metric="auc").track, LOG.dropna()
    assert (track.best_local, track.best_public) == ("unsent", "wide")
    assert [each.name for each in track.submissions] == list(LOG.name)
    assert [each.gap for each in track.submissions] == pytest.approx([*(sent.lb - sent.cv), None])
    assert track.usual_gap == pytest.approx(np.median(sent.lb - sent.cv))
    assert track.rank_correlation == pytest.approx(stats.spearmanr(sent.cv, sent.lb).statistic)
    assert {each.beyond_noise for each in track.submissions} == {None}


def test_a_loss_turns_the_best_round():
    track = cvcompare.track(LOG, metric="rmse").track
    assert (track.best_local, track.best_public) == ("base", "base")


def with_shifts(shifts, places=8):
    public = [f"{LOSSES[name].mean() + shift:.{places}f}" for name, shift in zip(LOSSES, shifts, strict=True)]
    log = pd.DataFrame({"name": list(LOSSES), "public": public})
    return cvcompare.track(log, LOSSES, metric="mse", public_size=500)


def flagged(result):
    return [each.name for each in result.track.submissions if each.beyond_noise]


def test_a_gap_that_all_share_is_no_shift():
    result = with_shifts([0.5] * 4)
    assert (flagged(result), result.track.usual_gap) == ([], pytest.approx(0.5))
    assert "gain-shift" not in codes(result)


@pytest.mark.parametrize(("share", "names"), [(0.99, []), (1.01, ["deep"]), (-1.01, ["deep"])])
def test_beyond_noise_is_paired_with_the_best_and_allows_for_all_pairs(share, names):
    se = np.std(LOSSES["deep"] - LOSSES["best"], ddof=1) * np.sqrt(1 / 500 + 1 / 2000)
    result = with_shifts([0, 0, share * se * stats.t.isf(0.025 / 6, 1999), 0])
    assert flagged(result) == names
    assert ("gain-shift" in codes(result)) is bool(names)


def test_rounding_is_allowed_for():
    shifts = [0, 0, 0.16, 0]
    assert (flagged(with_shifts(shifts)), flagged(with_shifts(shifts, places=1))) == (["deep"], [])


@pytest.mark.parametrize(("shifts", "suspect"), [([0, 0, -0.5, 0], False), ([-0.5, 0, -0.5, 0], True)])
def test_the_best_is_suspect_where_most_others_have_a_smaller_gap(shifts, suspect):
    assert with_shifts(shifts).track.best_local_suspect is suspect


@pytest.mark.parametrize(("fall", "suspect"), [(0.008, False), (0.010, True)])
def test_from_a_log_alone_the_best_must_fall_by_three_times_the_others_spread(fall, suspect):
    """The middle half of the other gaps spans 0.003."""
    local = np.array([0.801, 0.8, 0.8, 0.8, 0.8, 0.8])
    public = local + np.array([-fall, -0.002, -0.001, 0, 0.001, 0.002])
    log = pd.DataFrame({"name": list("uvwxyz"), "cv": local, "lb": public.round(4)})
    assert cvcompare.track(log, metric="auc").track.best_local_suspect is suspect


def test_an_undeclared_column_widens_the_noise():
    def is_flagged(**options):
        patient = np.arange(2000) // 50
        a, b = 5 + np.random.default_rng(2).normal(size=(2, 40))[:, patient] + ERRORS[:2]
        table = pd.DataFrame({"id": range(2000), "patient_id": patient, "u": a, "v": b})
        log = pd.DataFrame({"name": ["u", "v"], "public": [f"{a.mean():.6f}", f"{b.mean() + 0.5:.6f}"]})
        return bool(flagged(cvcompare.track(log, table, better="lower", public_size=500, **options)))

    assert (is_flagged(), is_flagged(independent=True)) == (False, True)
