"""Standard errors, their intervals, and how those of several sources of luck combine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cvcompare._util.arrays import Floats, Mask, quotient
from cvcompare.stats.distributions import Number, critical, special


class Interval(NamedTuple):
    """An interval for each part."""

    low: Floats
    high: Floats

    def where(self, chosen: Mask, other: Interval) -> Interval:
        return Interval(np.where(chosen, self.low, other.low), np.where(chosen, self.high, other.high))


def outer(first: Interval, *others: Interval) -> Interval:
    """The outer ends. An end that is NaN is passed over."""
    low, high = first
    for other in others:
        low, high = np.fmin(low, other.low), np.fmax(high, other.high)
    return Interval(low, high)


@dataclass(frozen=True, eq=False)
class StandardError:
    """For each part an SE, which is NaN where there is none, and its degrees of freedom."""

    se: Floats
    df: Floats

    @property
    def exists(self) -> Mask:
        return ~np.isnan(self.se)

    def only(self, chosen: Mask) -> StandardError:
        return StandardError(np.where(chosen, self.se, np.nan), np.where(chosen, self.df, np.nan))

    def half_width(self, alpha: Number) -> Floats:
        return critical(alpha, self.df) * self.se

    def interval(self, centre: Floats, alpha: Number) -> Interval:
        half_width = self.half_width(alpha)
        return Interval(centre - half_width, centre + half_width)


def with_structure(
    whole: StandardError, plain: StandardError, by_columns: Iterable[StandardError]
) -> StandardError:
    """`whole`, plus the variance that each way of grouping adds to that of `plain`, on the least df."""
    variance, df = whole.se**2, whole.df
    for error in by_columns:
        variance = variance + np.fmax(error.se**2 - plain.se**2, 0)
        df = np.fmin(df, error.df)
    return StandardError(np.sqrt(variance), df)


def varies_beyond_chance(by_groups: StandardError, plain: StandardError, chance: float) -> Mask:
    """Whether the groups differ by more than groups that do not matter would, but for this `chance`."""
    bar = special().chdtri(by_groups.df, chance) / by_groups.df
    return np.asarray(by_groups.se**2 > bar * plain.se**2)


@dataclass(frozen=True, eq=False)
class RunSpread:
    """How the scores of one model's runs vary, in each part. Both variances are 0 where it has one run."""

    count: Floats
    variance: Floats
    from_rows: Floats  # The share of that variance which the choice of rows already explains.

    @property
    def df(self) -> Floats:
        return np.maximum(self.count - 1, 1)


def with_runs(rows: StandardError, spreads: Sequence[RunSpread]) -> StandardError:
    """Add the luck of training to that of the rows."""
    variance, components = rows.se**2, [(rows.se**2, rows.df)]
    for runs in spreads:
        variance = variance + np.maximum(runs.variance - runs.from_rows, 0) / runs.count
        components.append((np.maximum(runs.variance, runs.from_rows) / runs.count, runs.df))
    return StandardError(np.sqrt(variance), satterthwaite_df(variance, components))


def satterthwaite_df(variance: Floats, components: Iterable[tuple[Floats, Floats]]) -> Floats:
    """The degrees of freedom of a variance that is made of independent (variance, df) components."""
    denominator = np.sum([quotient(each, variance) ** 2 / df for each, df in components], axis=0)
    return np.where(denominator == 0, np.inf, np.maximum(quotient(1.0, denominator), 1))
