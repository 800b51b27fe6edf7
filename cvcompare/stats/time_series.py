"""The mean of a series whose luck lasts from one time to the next.

The series is taken to be AR(1): each value keeps a share r of the one before. A short series cannot pin r
down, and a t-test that plugs in an estimate is far too sure of itself. So the posterior of the mean is
averaged over all r, with flat priors on r, the mean and the log of the SD. For each r it is a t distribution.
"""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Floats, Mask, quotient
from cvcompare.stats.distributions import Number, quantile, special
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.parts import Parts
from cvcompare.stats.significance import TestResult
from cvcompare.stats.standard_errors import Interval, StandardError

MOST_BLOCKS = 30
_MEMORIES = (np.arange(40) + 0.5) / 20 - 1  # The values of r, evenly from -1 to 1.


def time_test(method: str, blocks: MeanEstimate, rounding: Floats) -> TestResult:
    """Test a mean, given by its consecutive `blocks` of time. There is no test where they barely vary."""
    parts, gain = blocks.parts, blocks.value
    counts = parts.sizes
    # Scaled so that the plain mean of the series is the gain, whatever the sizes of the blocks.
    series = np.asarray(parts.weights) * (blocks.values - parts.spread(gain))
    series *= parts.spread(quotient(counts, parts.total_weight))
    scale = np.sqrt(parts.sum(np.square(series)) / counts)
    exists = (counts > 1) & (scale > rounding)
    scale = np.where(exists, scale, np.nan)
    posterior = _posterior(series / parts.spread(scale), Parts(counts))

    def interval(alpha: Number) -> Interval:
        share = np.where(exists, alpha / 2, np.nan)
        return Interval(
            gain + scale * posterior.low_point(share), gain - scale * posterior.mirrored.low_point(share)
        )

    tails = posterior.cdf(-gain / scale, exists), posterior.mirrored.cdf(gain / scale, exists)
    p, nothing = np.full((2, len(gain)), np.nan)
    p[exists] = np.minimum(2 * np.minimum(*tails), 1)
    return TestResult(np.full(len(gain), method), StandardError(nothing, nothing), p, interval)


@dataclass(frozen=True, eq=False)
class _Mixture:
    """A mixture of t distributions for each part. The arrays have a line a part, and a column for each r."""

    weights: Floats
    centres: Floats
    scales: Floats
    df: Floats

    @property
    def mirrored(self) -> _Mixture:
        return _Mixture(self.weights, -self.centres, self.scales, self.df)

    def _standardised(self, x: Floats, parts: Mask) -> Floats:
        return np.asarray((x[parts, None] - self.centres[parts]) / self.scales[parts])

    def cdf(self, x: Floats, parts: Mask) -> Floats:
        """In the chosen parts alone, as `density` is."""
        each = special().stdtr(self.df[parts], self._standardised(x, parts))
        return np.asarray(np.sum(self.weights[parts] * each, axis=1))

    def density(self, x: Floats, parts: Mask) -> Floats:
        df, z = self.df[parts], self._standardised(x, parts)
        each = (1 + z * z / df) ** (-(df + 1) / 2) / (np.sqrt(df) * special().beta(df / 2, 0.5))
        return np.asarray(np.sum(self.weights[parts] * each / self.scales[parts], axis=1))

    def low_point(self, share: Floats) -> Floats:
        """The point with this share below it: by Newton's method on the log of the cdf, kept in a bracket."""
        points = self.centres + self.scales * quantile(share[:, None], self.df)
        low, high, x = points.min(axis=1), points.max(axis=1), np.sum(self.weights * points, axis=1)
        unsettled = ~np.isnan(x)
        for _ in range(60):
            if not unsettled.any():
                break
            at, below = x[unsettled], self.cdf(x, unsettled)
            excess = np.log(below / share[unsettled])
            low[unsettled] = np.where(excess < 0, at, low[unsettled])
            high[unsettled] = np.where(excess > 0, at, high[unsettled])
            x[unsettled] = at - excess * quotient(below, self.density(x, unsettled))
            x = np.where((low <= x) & (x <= high), x, (low + high) / 2)
            unsettled[unsettled] = np.abs(excess) > 1e-4  # The last step then leaves an error of about 1e-8.
        return np.asarray(x)


def _posterior(series: Floats, parts: Parts) -> _Mixture:
    """Of the true mean, where each part of `series` has a mean of 0."""
    r, n = _MEMORIES, parts.sizes[:, None]
    first, last = series[parts.starts, None], series[parts.ends - 1, None]
    with_next = series * np.roll(series, -1)
    with_next[parts.ends - 1] = 0
    squares, products = parts.sum(np.square(series))[:, None], parts.sum(with_next)[:, None]
    # Generalised least squares under each r: the precision of the mean, its estimate, and the residuals.
    precision = (1 - r) * (n - (n - 2) * r)
    centres = r * (1 - r) * (first + last) / precision
    residuals = squares - 2 * r * products + r * r * (squares - first**2 - last**2) - centres**2 * precision
    df = np.maximum(n - 1.0, 1)
    log_weights = np.log((1 - r * r) / precision) / 2 - df / 2 * np.log(residuals)
    weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    return _Mixture(
        weights / weights.sum(axis=1, keepdims=True), centres, np.sqrt(residuals / df / precision), df
    )
