"""Independent rows."""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from cvcompare import compare_rows
from tests.calibration.lines import Call, Line, t_test, two_noisy, verdict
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


def three_contenders(rng, gain):
    """Three equal models above ten poor ones, which are soon ruled out and leave fewer pairs to allow for."""
    scores = rng.exponential(size=200) + rng.normal(scale=0.3, size=(13, 200))
    scores[3:] += 0.3
    scores[0] -= gain
    result = compare_rows(pd.DataFrame(scores.T).add_prefix("m"), better="lower")
    contenders = {model.name for model in result.models if model.contender}
    return Call(not contenders >= {"m0", "m1", "m2"}, contenders == {"m0"})


def one_exact_zero(rng, gain):
    """The log odds are off by noise, the baseline's by `gain` more. The candidate has one exact zero."""
    odds = np.r_[-8, rng.normal(scale=2, size=1999)]
    truth = rng.random(2000) < special.expit(odds)
    a, b = special.expit(rng.normal(odds, [[0.4 + gain], [0.4]]))
    b[0] = 0
    result = compare_rows({"a": a, "b": b}, truth=truth, metric="logloss")
    return verdict(result, t_test(_log_loss(truth, a), _log_loss(truth, b)))


def one_huge_miss(rng, gain):
    """The baseline has the miss. Where the models are equal, it is as likely to be the candidate's."""
    errors = rng.normal(scale=[[1 + gain], [1]], size=(2, 300))
    errors[0 if gain else rng.integers(2), 0] = 100
    a, b = errors**2
    return verdict(losses(a, b), t_test(a, b))


def ten_near_the_margin(rng, gain):
    """Ten candidates are each worse by just the margin, less the gain. To call any equivalent is false."""
    scores = 5 + rng.exponential(size=200) + rng.normal(scale=0.3, size=(11, 200))
    scores[1:] += 0.15 - gain
    result = compare_rows(pd.DataFrame(scores.T).add_prefix("m"), better="lower", baseline="m0", margin=0.15)
    verdicts = [each.verdict for each in result.comparisons]
    return Call("equivalent" in verdicts, verdicts[0] == "equivalent")


LINES = (
    Line("500 independent rows", independent_rows, 0.55),
    Line("0/1 scores, 200 rows", zero_or_one, 0.55),
    Line("Skewed differences, 100 rows", skewed, 0.4),
    Line("Lognormal weights, 500 rows", weighted, 0.95),
    Line("Log loss, a forest's exact zeros, 500 rows", partial(exact_zeros, 500), 0.6),
    Line("The same, 5,000 rows", partial(exact_zeros, 5000), 0.06),
    Line("20 models, ranked", twenty_models, 0.19, studies=600),
    Line("The sole winner of 20, by a narrow lead", twenty_models, 0.125, studies=600),
    Line("Three equal models above ten poor ones", three_contenders, 0.1, studies=600),
    Line("Log loss with one exact zero, 2,000 rows", one_exact_zero, 0.45),
    Line("One huge miss in 300 rows", one_huge_miss, 0.6),
    Line("`equivalent`, 10 candidates", ten_near_the_margin, 0.15, studies=600),
)
