"""The intervals of the checks. Each allows for one way in which the test's own can be too narrow."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.stats.distributions import Number, critical, special
from cvcompare.stats.standard_errors import Interval, RunSpread, StandardError


def score_half_width(se: Floats, step: Floats, t: Floats) -> Floats:
    """Wilson's idea, for any mean: take the variance that the mean would have at the interval's end.

    If the mean gets there by rows that each move it by `step`, the half-width h solves
    h^2 = t^2 (SE^2 + step h).
    """
    half_stretch = t * t * np.maximum(step, 0) / 2
    return np.asarray(half_stretch + np.hypot(t * se, half_stretch))


def skew_interval(gain: Floats, error: StandardError, steps: Sequence[Floats], alpha: Number) -> Interval:
    """The test's interval, stretched on the side of a long tail alone. `steps` are signed by that side."""
    t = critical(alpha, error.df)
    down, up = -np.min(steps, axis=0), np.max(steps, axis=0)
    return Interval(gain - score_half_width(error.se, down, t), gain + score_half_width(error.se, up, t))


def clopper_pearson(successes: int, trials: int, alpha: float) -> tuple[float, float]:
    """The exact interval for a share."""
    failures, inverse = trials - successes, special().betaincinv
    low = inverse(successes, failures + 1, alpha / 2) if successes else 0
    high = inverse(successes + 1, failures, 1 - alpha / 2) if failures else 1
    return float(low), float(high)


def logit_interval(value: Floats, error: StandardError, ends: tuple[float, float], alpha: float) -> Interval:
    """For a figure that must lie between two `ends`. Near one, its SE is small just because it is near."""
    start, span = ends[0], ends[1] - ends[0]
    share = (value - start) / span
    centre, half_width = special().logit(share), error.half_width(alpha) / (span * share * (1 - share))
    return Interval(*(start + span * special().expit([centre - half_width, centre + half_width])))


def auc_interval(aucs: Floats, variances: Floats, df: Floats, alpha: Number) -> Interval:
    """For the gain in AUC where a class is rare, from DeLong's covariance on the logit scale.

    An AUC near 1 has a small SE just because it is near 1. So each end is the bar that the gain only just
    clears, when the bar is added to one AUC and both are taken as logits.

    Args:
        aucs: A line for the baseline and one for the candidate.
        variances: Lines for the baseline, the candidate and the gain.
        df: The degrees of freedom.
        alpha: 1 - level.
    """
    # The high end is the low end with the models swapped, so both are found at once.
    behind, ahead = aucs, np.clip(aucs[::-1], 1e-6, 1 - 1e-6)
    covariance = (variances[0] + variances[1] - variances[2]) / 2
    t, ahead_slope = critical(alpha, df), 1 / (ahead * (1 - ahead))
    ahead_logit, ahead_variance = np.log(ahead / (1 - ahead)), ahead_slope**2 * variances[1::-1]
    low, high = np.full(aucs.shape, -1.0), aucs[::-1] - aucs
    for _ in range(32):
        bar = (low + high) / 2
        raised = np.minimum(np.maximum(behind + bar, 1e-6), 1 - 1e-6)
        slope = 1 / (raised * (1 - raised))
        variance = slope * (slope * variances[:2] - 2 * ahead_slope * covariance) + ahead_variance
        clears = ahead_logit - np.log(raised / (1 - raised)) > t * np.sqrt(np.maximum(variance, 0))
        low, high = np.where(clears, bar, low), np.where(clears, high, bar)
    return Interval(low[0], -low[1])


def fold_half_width(
    by_folds: StandardError, test_se: Floats, family: tuple[int, float], alpha: float, adjusted: Number
) -> Floats:
    """The half-width from fold to fold, where a family of comparisons pool their evidence of such luck.

    On its own 4 df, an adjusted interval would reject even a model that wins every fold. The family's mean
    ratio of variances has more. No comparison is held to more than its own adjusted interval, so that a wild
    model cannot drown a steady one.

    Args:
        by_folds: The jackknife by folds.
        test_se: The SE of the test.
        family: How many comparisons have folds, and their mean of (SE by folds / SE of the test)^2.
        alpha: 1 - level.
        adjusted: The same, divided for the number of comparisons.
    """
    size, mean_ratio = family
    t = np.maximum(critical(alpha, by_folds.df), critical(adjusted, by_folds.df * np.sqrt(size)))
    pooled = t * np.maximum(by_folds.se, test_se * np.sqrt(mean_ratio))
    return np.asarray(np.minimum(pooled, by_folds.half_width(adjusted)))


def with_times(by_groups: Floats, by_rows: Floats, by_times: Sequence[Floats]) -> Floats:
    """How far one end reaches: each column of times adds what it reaches beyond the rows alone."""
    squares = by_groups**2
    for half_width in by_times:
        squares = squares + np.fmax(half_width**2 - by_rows**2, 0)
    return np.asarray(np.sqrt(squares))


def few_runs_half_width(rows: StandardError, spreads: Sequence[RunSpread], alpha: Number) -> Floats:
    """Banerjee's, in which each source of variance takes its own t.

    Where only one of the two models has `spreads`, the other's lone run is taken to vary as those runs do.
    """
    squares, lone_runs = rows.half_width(alpha) ** 2, 2 - len(spreads)
    for runs in spreads:
        squares = squares + critical(alpha, runs.df) ** 2 * runs.variance * (1 / runs.count + lone_runs)
    return np.asarray(np.sqrt(squares))
