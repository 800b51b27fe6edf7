"""Small studies with exactly known figures."""

import numpy as np
import pandas as pd
from scipy import optimize, stats

from cvcompare import compare_rows
from tests.support import losses


def standard(count, seed=0):
    """Noise with a mean of exactly 0 and an SD of exactly 1."""
    return stats.zscore(np.random.default_rng(seed).normal(size=count), ddof=1)


def of_differences(d, columns=None, **options):
    return losses(50 + d, np.full(len(d), 50.0), columns, **options)


def of_runs(a, b, **options):
    """Each model has a line of losses for each run."""
    tables = {}
    for name, runs in (("a", a), ("b", b)):
        seed, row = np.divmod(np.arange(runs.size), runs.shape[1])
        tables[name] = pd.DataFrame({"id": row, "seed": seed, "loss": runs.ravel()})
    return compare_rows(tables, **options)


def check(result, name):
    return next((each.low, each.high) for each in result.comparisons[0].checks if each.name == name)


def jackknife_variance(d, groups):
    left_out = np.array([d[groups != each].mean() for each in np.unique(groups)])
    return (len(left_out) - 1) * np.mean((left_out - d.mean()) ** 2)


def even(count, seed=0):
    """As `standard`, and with no skew at all."""
    quantiles = stats.norm.ppf((np.arange(count) + 0.5) / count)
    return np.random.default_rng(seed).permutation(stats.zscore(quantiles, ddof=1))


def with_t(t, count=400, seed=0):
    """Differences whose t statistic is exactly this. Their SE is 1 / sqrt(count)."""
    return t / np.sqrt(count) + even(count, seed)


def against_old(candidates, columns=None, **options):
    """Each candidate, by name, is given as its differences from the baseline."""
    table = pd.DataFrame({"old": 50.0, **{name: 50 - d for name, d in candidates.items()}, **(columns or {})})
    return compare_rows(table, better="lower", baseline="old", **options)


def in_groups(means, size):
    """Differences in groups with exactly these means, and each row's group."""
    group = np.arange(len(means)).repeat(size)
    return np.asarray(means)[group] + np.tile(even(size), len(means)), group


def ar1_cdf(series):
    """The posterior of an AR(1) series' mean, by generalised least squares on the whole covariance matrix."""
    n, ones, weights, components = len(series), np.ones(len(series)), [], []
    for memory in np.linspace(-0.975, 0.975, 40):
        cov = memory ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
        inverse = np.linalg.inv(cov)
        precision = ones @ inverse @ ones
        mean = ones @ inverse @ series / precision
        residuals = (series - mean) @ inverse @ (series - mean)
        weights.append((np.linalg.det(cov) * precision * residuals ** (n - 1)) ** -0.5)
        components.append((mean, np.sqrt(residuals / (n - 1) / precision)))
    return lambda x: np.average(stats.t.cdf(x, n - 1, *np.transpose(components)), weights=weights)


def ar1_interval(series):
    cdf = ar1_cdf(series)
    return tuple(
        optimize.brentq(lambda x, share: cdf(x) - share, -1e3, 1e3, args=share) for share in (0.025, 0.975)
    )
