"""The leader's luck, and the two submissions to keep."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cvcompare
from cvcompare import compare_rows, compare_splits
from cvcompare.stats.selection import best_pair
from tests.support import codes

RNG = np.random.default_rng(4)
EQUALS = 5 + RNG.normal(size=600) + RNG.normal(scale=0.5, size=(8, 600))


def ranking(losses, columns=None, **options):
    table = pd.DataFrame(losses.T).add_prefix("m").add_suffix("_loss").assign(**(columns or {}))
    return compare_rows(table, **options)


def luck_of(result):
    return abs(result.models[0].expected - result.models[0].score)


def test_two_level_leaders_owe_the_mean_of_the_larger_of_two_normals():
    a, b = EQUALS[:2] - EQUALS[:2].mean(axis=1, keepdims=True) + 5
    result = ranking(np.array([a, b, a + 1 + EQUALS[2]]))
    luck = stats.sem(a - b) / np.sqrt(2 * np.pi)
    assert result.models[0].expected == pytest.approx(5 + luck, abs=0.04 * luck)
    assert [model.expected for model in result.models[1:]] == [None, None]


def test_the_luck_is_that_of_the_winner_among_resampled_rows():
    means = EQUALS.mean(axis=1)
    resampled = RNG.multinomial(600, np.full(600, 1 / 600), 20_000) @ EQUALS.T / 600
    noise = resampled - resampled.mean(axis=0)
    luck = -noise[np.arange(20_000), (means + noise).argmin(axis=1)].mean()
    result = ranking(EQUALS)
    assert result.models[0].expected == pytest.approx(means.min() + luck, abs=0.08 * luck)
    assert f"expect about {result.models[0].expected:.3f} on fresh data" in result.cautions[0].message


def test_a_higher_score_is_expected_to_fall():
    leader = compare_rows(dict(zip("abc", EQUALS, strict=False)), better="higher").models[0]
    assert leader.expected < leader.score


def test_a_sure_leader_owes_nothing():
    result = ranking(EQUALS + np.arange(8)[:, None])
    assert luck_of(result) == 0
    assert "luck added little" in result.cautions[0].message


@pytest.mark.parametrize("options", [{"group": "patient_id"}, {}])
def test_copies_of_rows_in_groups_do_not_lessen_the_luck(options):
    patients = np.arange(600).repeat(9)
    nearly_copied = EQUALS[:, patients] + RNG.normal(scale=1e-3, size=(8, len(patients)))
    result = ranking(nearly_copied, {"id": range(len(patients)), "patient_id": patients}, **options)
    assert luck_of(result) == pytest.approx(luck_of(ranking(EQUALS)), rel=0.02)


def test_there_is_no_figure_for_a_bootstrap_for_splits_or_for_a_named_baseline():
    models = dict(zip("abc", EQUALS, strict=False))
    by_bootstrap = compare_rows(models, truth=EQUALS[3], metric="medae", draws=20)
    assert "picked-best" in codes(by_bootstrap)
    for result in by_bootstrap, compare_splits(models, metric="mse", folds=5), ranking(EQUALS, baseline="m0"):
        assert result.models[0].expected is None


@pytest.mark.parametrize("seed", range(5))
def test_the_best_pair_has_the_highest_simulated_maximum(seed):
    rng = np.random.default_rng(seed)
    means, root = rng.normal(scale=0.5, size=5), rng.normal(size=(5, 3))
    draws = means + rng.normal(size=(200_000, 3)) @ root.T
    maxima = {pair: draws[:, pair].max(axis=1).mean() for pair in combinations(range(5), 2)}
    first, second = best_pair(means, root @ root.T)
    assert maxima[min(first, second), max(first, second)] == pytest.approx(max(maxima.values()), abs=0.005)
    assert means[first] >= means[second]


def test_behind_a_sure_winner_the_second_pick_is_the_next_best_and_not_the_noisiest():
    assert best_pair(np.array([-30.0, 0, -15]), np.diag([9.0, 0, 1])) == (1, 2)


def _entries():
    rng = np.random.default_rng(0)
    own = rng.normal(size=(4, 2000))
    noise = np.array([own[0], own[0] + 0.01 * rng.normal(size=2000), *own[1:]])
    means = {"lgb": 9.0, "twin": 9.001, "net": 9.004, "tree": 9.6, "knn": 9.7}
    return {name: mean + each - each.mean() for (name, mean), each in zip(means.items(), noise, strict=True)}


ENTRIES = _entries()


def tracked(**public):
    scores = {name: f"{losses.mean() + 0.01:.3f}" for name, losses in ENTRIES.items()} | public
    log = pd.DataFrame({"name": list(scores), "public": list(scores.values())})
    result = cvcompare.track(log, ENTRIES, better="lower", public_size=800)
    suspects = [each.name for each in result.track.submissions if each.suspect]
    return result.track.picks, suspects, " ".join(repr(result).split())


def test_the_second_pick_is_unlike_the_first():
    picks, suspects, text = tracked()
    assert (picks, suspects) == (("lgb", "net"), [])
    assert "Trust lgb" in text and "keep lgb and net" in text


def test_a_suspect_gap_and_a_missing_public_score_are_left_out():
    assert tracked(tree="7.100")[:2] == (("lgb", "net"), ["tree"])
    assert tracked(net=None)[0] == ("lgb", "twin")


def test_where_the_best_falls_it_alone_is_blamed_and_left_out():
    picks, suspects, text = tracked(lgb="9.900")
    assert (picks, suspects) == (("twin", "net"), ["lgb"])
    assert "Do not trust lgb" in text and "keep twin and net" in text
    assert "For lgb, the gap differs from that of most others" in text


def test_one_that_leads_on_both_scores_is_kept_whatever_its_gap():
    picks, suspects, text = tracked(lgb="8.300")
    assert (picks[0], suspects) == ("lgb", ["lgb"])
    assert "Look into lgb," in text and "Trust" not in text


def test_gaps_beyond_noise_on_both_sides_do_not_blame_the_best():
    assert tracked(twin="9.5", net="9.900", tree="9.100")[1] == ["twin", "net", "tree"]


def test_a_bootstrap_has_picks_too_and_a_log_alone_has_none():
    log = pd.DataFrame({"name": ["lgb", "twin", "net"], "public": ["9.0"] * 3})
    truth, models = ENTRIES["knn"] - 0.7, {name: ENTRIES[name] for name in log.name}
    picks = cvcompare.track(log, models, truth=truth, metric="medae", public_size=800, draws=50).track.picks
    assert len(picks) == 2 and "net" in picks
    assert cvcompare.track(log.assign(cv=9), metric="mse").track.picks is None
