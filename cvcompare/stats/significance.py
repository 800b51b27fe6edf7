"""Tests of a gain, in each part."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask, quotient
from cvcompare.stats.distributions import Number, cdf, special
from cvcompare.stats.standard_errors import Interval, StandardError, outer


@dataclass(frozen=True, eq=False)
class TestResult:
    """A test in each part.

    Attributes:
        method: Its name, by part.
        error: Its standard error, where it has one.
        p: The two-sided p-value. NaN where there is no test.
        interval: Takes alpha, which is 1 - level, for all the parts or for each.
    """

    method: Array
    error: StandardError
    p: Floats
    interval: Callable[[Number], Interval]

    @property
    def exists(self) -> Mask:
        return ~np.isnan(self.p)

    def where(self, chosen: Mask, other: TestResult) -> TestResult:
        """This test in the chosen parts, and the other in the rest."""
        se, df = (
            np.where(chosen, getattr(self.error, key), getattr(other.error, key)) for key in ("se", "df")
        )
        return TestResult(
            np.where(chosen, self.method, other.method),
            StandardError(se, df),
            np.where(chosen, self.p, other.p),
            lambda alpha: self.interval(alpha).where(chosen, other.interval(alpha)),
        )


def no_test(count: int) -> TestResult:
    nothing = np.full(count, np.nan)
    return TestResult(
        np.full(count, ""), StandardError(nothing, nothing), nothing, lambda _: Interval(nothing, nothing)
    )


def t_test(method: str, gain: Floats, error: StandardError) -> TestResult:
    p = 2 * cdf(-quotient(np.abs(gain), error.se), error.df)
    return TestResult(np.full(len(gain), method), error, p, lambda alpha: error.interval(gain, alpha))


def bootstrap_test(gain: Floats, error: StandardError, draws: Floats) -> TestResult:
    """The outer ends of the percentile interval and of Student's. `draws` has a line for each part."""
    student = t_test("bootstrap", gain, error)

    def interval(alpha: Number) -> Interval:
        ends, alphas = np.full((2, len(gain)), np.nan), np.full(len(gain), alpha)
        for part in np.flatnonzero(error.exists & (alphas > 0)):
            ends[:, part] = np.nanquantile(draws[part], [alphas[part] / 2, 1 - alphas[part] / 2])
        return outer(student.interval(alpha), Interval(*ends))

    crossing = quotient(np.sum(draws * gain[:, None] <= 0, axis=1), np.isfinite(draws).sum(axis=1))
    return TestResult(student.method, error, np.minimum(np.maximum(2 * crossing, student.p), 1), interval)


def sign_p(wins: Array | int, losses: Array | int) -> Floats:
    """The exact two-sided p of the sign test."""
    most, fewest = np.maximum(np.maximum(wins, losses), 1), np.minimum(wins, losses)
    return np.asarray(np.minimum(1.0, 2 * special().betainc(most, fewest + 1, 0.5)))


def sign_test(wins: Ints, losses: Ints, n: Ints, size: Floats, se: Floats) -> TestResult:
    """McNemar's exact p, for differences that are all of one `size` or tied.

    The interval is the outer ends of Clopper and Pearson's, and of Bonett and Price's.
    """
    normal = np.full(len(n), np.inf)

    def interval(alpha: Number) -> Interval:
        share_low = np.where(wins, special().betaincinv(np.maximum(wins, 1), losses + 1, alpha / 2), 0)
        share_high = 1 - np.where(losses, special().betaincinv(np.maximum(losses, 1), wins + 1, alpha / 2), 0)
        untied = (wins + losses) / n
        exact = Interval((2 * share_low - 1) * untied, (2 * share_high - 1) * untied)
        u, v = (wins + 1) / (n + 2), (losses + 1) / (n + 2)
        wald = StandardError(np.sqrt((u + v - (u - v) ** 2) / (n + 2)), normal).interval(u - v, alpha)
        low, high = outer(exact, wald)
        return Interval(size * low, size * high)

    return TestResult(np.full(len(n), "sign"), StandardError(se, normal), sign_p(wins, losses), interval)
