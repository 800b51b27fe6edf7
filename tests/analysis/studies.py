"""Small studies with exactly known figures."""

import numpy as np
import pandas as pd
from scipy import stats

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
