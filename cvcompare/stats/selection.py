"""Choosing among models whose scores are noisy: what the winner owes to luck, and which two to keep."""

import math
from collections.abc import Sequence

import numpy as np

from cvcompare._util.arrays import PIECE, Floats, pieces, ratio
from cvcompare.stats.distributions import cdf
from cvcompare.stats.estimates import MeanEstimate

_DRAWS = 4000


def gain_products(estimates: Sequence[MeanEstimate]) -> Floats:
    """The covariance of each estimate's gain over the first, up to a common factor. They have one part."""
    weights, means = estimates[0].parts.weights, np.array([each.value for each in estimates])
    products = np.zeros((len(estimates), len(estimates)))
    for rows in pieces(len(estimates[0].values), size=PIECE // 16):
        terms = np.array([each.values[rows] for each in estimates])
        terms -= terms[0].copy()
        terms -= means - means[0]
        if weights is not None:
            terms *= weights[rows]
        products += terms @ terms.T
    return products


def with_standard_errors(covariance: Floats, se: Floats) -> Floats:
    """The covariance that has the same correlations, and these standard errors."""
    scale = ratio(se, np.sqrt(covariance.diagonal()))
    return np.asarray(scale[:, None] * covariance * scale)


def leader_luck(gains: Floats, covariance: Floats, seed: int) -> float:
    """How much of its score the best of these models owes to luck, on average.

    The contest is run again many times, with the gains seen as the true ones and normal noise on top. The
    luck is the mean noise of whichever model wins. Higher gains are better.
    """
    variances, axes = np.linalg.eigh(covariance)
    root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
    noise = np.random.default_rng(seed).standard_normal((_DRAWS // 2, len(gains))) @ root
    noise = np.vstack([noise, -noise])  # So that a sure winner's luck is exactly zero.
    return max(0.0, float(noise[np.arange(_DRAWS), (gains + noise).argmax(axis=1)].mean()))


def best_pair(means: Floats, covariance: Floats) -> tuple[int, int]:
    """The two normal variables whose larger one is highest on average (Clark), the higher mean first.

    So a second pick is worth more the less it is like the first.
    """
    order = np.argsort(-means, kind="stable")
    first, second = order[np.array(np.triu_indices(len(means), 1))]
    variance = covariance[first, first] + covariance[second, second] - 2 * covariance[first, second]
    sd = np.sqrt(np.maximum(variance, 0))
    lead = ratio(means[first] - means[second], sd)
    from_second = sd * (np.exp(-lead * lead / 2) / math.sqrt(2 * math.pi) - lead * cdf(-lead))
    expected = means[first] + from_second
    # Where no second pick has a real chance, the next best mean is a better one than the noisiest model.
    best = np.argmax(expected >= expected.max() - 1e-6 * sd.max())
    return int(first[best]), int(second[best])
