"""Independent rows."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from cvcompare import compare_rows
from tests.calibration.lines import Line, t_test, two_noisy, verdict
from tests.support import losses


def independent_rows(rng, gain):
    a, b = two_noisy(rng, rng.normal(size=500)) ** 2
    return verdict(losses(a + gain, b), t_test(a, b))


def zero_or_one(rng, gain):
    a, b = (two_noisy(rng, rng.normal(1.5, size=200), 0.4) > [[gain], [0]]).astype(float)
    return verdict(compare_rows({"a": a, "b": b}, metric="accuracy"), t_test(a, b))


def skewed(rng, gain):
    """Equal means and unlike shapes, so that the differences have one long tail."""
    a, b = rng.gamma(10, 0.1, 100), rng.exponential(size=100)
    return verdict(losses(a + gain, b), t_test(a, b))


def weighted(rng, gain):
    a, b = two_noisy(rng, rng.normal(size=500)) ** 2
    weights = rng.lognormal(size=500)
    return verdict(losses(a + gain, b, {"weight": weights}, weight="weight"))


def _forest(rng, rows):
    """Each row's true log odds, and the share of 50 trees that vote for it. That is often exactly 0 or 1."""
    odds = rng.normal(scale=3, size=rows)
    return odds, rng.binomial(50, special.expit(odds)) / 50


def _log_loss(truth, chances):
    chances = np.clip(chances, 1e-15, 1 - 1e-15)
    return -(truth * np.log(chances) + (1 - truth) * np.log1p(-chances))


@cache
def _noise_to_trail_the_forest_by(gain):
    rng = np.random.default_rng(0)
    odds, votes = _forest(rng, 500_000)
    truth, noise = special.expit(odds), rng.normal(size=len(odds))
    wanted = _log_loss(truth, votes).mean() + gain
    return optimize.brentq(
        lambda sd: _log_loss(truth, special.expit(odds + sd * noise)).mean() - wanted, 0, 9
    )


def exact_zeros(rows, rng, gain):
    """A forest against a smooth model that has the same log loss in the long run."""
    odds, forest = _forest(rng, rows)
    truth = rng.random(rows) < special.expit(odds)
    smooth = special.expit(rng.normal(odds, _noise_to_trail_the_forest_by(gain)))
    result = compare_rows({"smooth": smooth, "forest": forest}, truth=truth, metric="logloss")
    return verdict(result, t_test(_log_loss(truth, smooth), _log_loss(truth, forest)))


def twenty_models(rng, gain):
    scores = rng.exponential(size=200) + rng.normal(scale=0.3, size=(20, 200))
    scores[0] -= gain
    result = compare_rows(pd.DataFrame(scores.T).add_suffix("_loss").add_prefix("m"))
    leader = scores.mean(axis=1).argmin()
    others = np.delete(scores, leader, axis=0)
    return verdict(result, np.any(stats.ttest_1samp(others - scores[leader], 0, axis=1).pvalue < 0.05))


LINES = (
    Line("500 independent rows", independent_rows, 0.55),
    Line("0/1 scores, 200 rows", zero_or_one, 0.55),
    Line("Skewed differences, 100 rows", skewed, 0.4),
    Line("Lognormal weights, 500 rows", weighted, 0.95),
    Line("Log loss, a forest's exact zeros, 500 rows", partial(exact_zeros, 500), 0.6),
    Line("The same, 5,000 rows", partial(exact_zeros, 5000), 0.06),
    Line("20 models, ranked", twenty_models, 0.19, studies=600),
)
