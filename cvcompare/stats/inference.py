"""Standard errors, intervals and p-values."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints

Interval = tuple[float, float]


@dataclass(frozen=True)
class StandardError:
    se: float
    df: float | None  # None stands for the normal distribution.

    def interval(self, centre: float, alpha: float) -> Interval:
        half_width = critical(alpha, self.df) * self.se
        return centre - half_width, centre + half_width


@dataclass(frozen=True)
class TestResult:
    """A test of the gain. `interval` takes alpha, which is 1 - level."""

    method: str
    error: StandardError
    p: float
    interval: Callable[[float], Interval]


@dataclass(frozen=True)
class Adjusted:
    p: float
    multiplier: int


def special() -> Any:
    """scipy's special functions. Splits that are only described are spared its 0.06 s of import."""
    from scipy import special

    return special


def quantile(share: float, df: float | None = None) -> float:
    return float(special().ndtri(share) if df is None else special().stdtrit(df, share))


@lru_cache(maxsize=4096)
def critical(alpha: float, df: float | None = None) -> float:
    """How many standard errors a two-sided interval reaches."""
    return -quantile(alpha / 2, df)


def cdf(value: float, df: float | None = None) -> float:
    return float(special().ndtr(value) if df is None else special().stdtr(df, value))


def outer(*intervals: Interval) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def least_df(*errors: StandardError) -> float | None:
    return min((error.df for error in errors if error.df is not None), default=None)


def kish_df(sizes: Floats) -> float:
    """One less than the number of equal units that these unequal ones are worth."""
    return max(1.0, float(sizes.sum() ** 2 / np.einsum("i,i", sizes, sizes)) - 1)


def group_totals(values: Floats, codes: Ints, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The sum and the size of each group that has any."""
    if codes.max() > 4 * len(codes):  # A small segment holds few of many groups.
        codes = np.unique(codes, return_inverse=True)[1]
    codes = codes.astype(np.intp, copy=False)
    sizes = np.bincount(codes, weights).astype(np.float64)
    sums = np.bincount(codes, values if weights is None else values * weights).astype(np.float64)
    return sums[sizes > 0], sizes[sizes > 0]


def jackknife_se(sums: Floats, sizes: Floats) -> Array:
    """The leave-one-group-out SE of a mean, with the groups along the last axis."""
    count, n = sums.shape[-1], sizes.sum(axis=-1, keepdims=True)
    shifts = (sums - sizes * (sums.sum(axis=-1, keepdims=True) / n)) / (n - sizes)
    return np.asarray(np.sqrt((count - 1) / count * np.square(shifts).sum(axis=-1)))


def with_structure(
    whole: StandardError, plain: StandardError, by_columns: Sequence[StandardError]
) -> StandardError:
    """`whole`, plus the variance that each way of grouping adds to that of `plain`."""
    added = sum(max(error.se**2 - plain.se**2, 0) for error in by_columns)
    return StandardError(math.sqrt(whole.se**2 + added), least_df(whole, *by_columns))


def t_test(method: str, gain: float, error: StandardError) -> TestResult:
    p = 2 * cdf(-abs(gain) / error.se, error.df)
    return TestResult(method, error, p, lambda alpha: error.interval(gain, alpha))


def bootstrap_test(gain: float, error: StandardError, draws: Floats) -> TestResult:
    """The outer ends of the percentile interval and of Student's."""

    def interval(alpha: float) -> Interval:
        low, high = np.quantile(draws, [alpha / 2, 1 - alpha / 2])
        return outer((float(low), float(high)), error.interval(gain, alpha))

    crossing = float(np.mean(draws * gain <= 0))
    p = min(1.0, max(2 * crossing, t_test("bootstrap", gain, error).p))
    return TestResult("bootstrap", error, p, interval)


def sign_p(wins: Array | int, losses: Array | int) -> Any:
    """The exact two-sided p of the sign test."""
    most, fewest = np.maximum(np.maximum(wins, losses), 1), np.minimum(wins, losses)
    return np.minimum(1.0, 2 * special().betainc(most, fewest + 1, 0.5))


def sign_test(wins: int, losses: int, n: int, size: float, se: float) -> TestResult:
    """McNemar's exact p, with the outer ends of Clopper and Pearson's interval and Bonett and Price's."""
    b, c = wins, losses

    def interval(alpha: float) -> Interval:
        share_low = float(special().betaincinv(b, c + 1, alpha / 2)) if b else 0.0
        share_high = 1 - float(special().betaincinv(c, b + 1, alpha / 2)) if c else 1.0
        exact = (2 * share_low - 1) * (b + c) / n, (2 * share_high - 1) * (b + c) / n
        u, v = (b + 1) / (n + 2), (c + 1) / (n + 2)
        wald = StandardError(math.sqrt((u + v - (u - v) ** 2) / (n + 2)), None).interval(u - v, alpha)
        low, high = outer(exact, wald)
        return size * low, size * high

    return TestResult("sign", StandardError(se, None), float(sign_p(b, c)), interval)


def satterthwaite_df(variance: float, components: Sequence[tuple[float, float]]) -> float | None:
    """The degrees of freedom of a variance made of independent (variance, df) components."""
    denominator = sum((each / variance) ** 2 / df for each, df in components)
    return max(1.0, 1 / denominator) if denominator else None


def holm(p_values: Sequence[float]) -> list[Adjusted]:
    """For each p-value, Holm's adjusted one and the multiplier of its step."""
    adjusted, highest = {}, 0.0
    for step, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        multiplier = len(p_values) - step
        highest = max(highest, min(1.0, p_values[place] * multiplier))
        adjusted[place] = Adjusted(highest, multiplier)
    return [adjusted[place] for place in range(len(p_values))]


def all_pairs(p_values: Sequence[float]) -> list[Adjusted]:
    """As `holm`, where the data chose the baseline: any pair of the models could have come up."""
    pairs = math.comb(len(p_values) + 1, 2)
    return [Adjusted(min(1.0, p * pairs), pairs) for p in p_values]
