"""What a sample of some size can show, were these rows the population."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from cvcompare._util.arrays import PIECE, Floats
from cvcompare._util.parallel import in_threads
from cvcompare.stats.distributions import cdf, critical, quantile

WANTED_POWER = 0.8
BATCH = 16 * PIECE  # Units drawn from one seed, so that the output does not depend on the threads.


@dataclass(frozen=True)
class Population:
    """What samples are drawn from. Its units are rows, or whole groups.

    Attributes:
        gain: The true gain.
        spread: The SD of one row's difference, as the test implies it.
        baseline_spread: The same for the baseline's own score.
        unpaired_spread: The same for the difference, were the models scored on different rows.
        units: For each unit, the baseline's value and the difference, both centred. A group has their
            sums. None where there is nothing to draw, and only the normal formula can serve.
        sizes: The size of each group. None where the units are rows.
        rows_per_unit: How many distinct rows a unit stands for.
        untied_share: The share of rows on which the models differ.
        sign: 1 if a higher score is better, and else -1.
    """

    gain: float
    spread: float
    baseline_spread: float
    unpaired_spread: float
    units: Floats | None
    sizes: Floats | None
    rows_per_unit: float
    untied_share: float
    sign: int


@dataclass(frozen=True)
class Chances:
    """What samples of one size show."""

    gap_spread: float  # The SD of the baseline's score.
    looks_worse: float
    paired_detects: float
    unpaired_detects: float
    gains: Floats  # The gain in each of many samples.


def detectable_gain(se: float, alpha: float) -> float:
    """The least gain that a test with this SE finds 80% of the time."""
    return float(critical(alpha) + quantile(WANTED_POWER)) * se


def rows_needed(gain: float, spread: float, alpha: float) -> int | None:
    """The rows at which a gain of this size is found 80% of the time."""
    if not gain:
        return None
    return max(1, math.ceil(min(1e150, detectable_gain(spread, alpha) / abs(gain)) ** 2))


def chances_by_formula(population: Population, size: int, alpha: float) -> Chances:
    """Takes the gain in a sample to be normal."""
    root, z, lead = math.sqrt(size), float(critical(alpha)), abs(population.gain)
    se = population.spread / root

    def chance(margin: float) -> float:
        return float(cdf(margin / se)) if se else float(margin > 0)

    curve = quantile((np.arange(1000) + 0.5) / 1000)
    return Chances(
        gap_spread=population.baseline_spread / root,
        looks_worse=chance(-lead),
        paired_detects=chance(lead - z * se),
        unpaired_detects=chance(lead - z * population.unpaired_spread / root),
        gains=population.gain + se * curve,
    )


def chances_by_drawing(
    population: Population, size: int, alpha: float, draws: int, seed: tuple[int, ...]
) -> Chances:
    """Draws samples with replacement, and tests each."""
    count = round(size / population.rows_per_unit)
    step = max(1, BATCH // count)
    batches = [(min(step, draws - start), (*seed, start)) for start in range(0, draws, step)]
    drawn = in_threads(partial(_batch, population, count), batches)
    baseline_errors, gain_errors, paired_se, unpaired_se = np.concatenate(list(drawn), axis=1)
    gains, z = population.gain + gain_errors, float(critical(alpha))
    leads = math.copysign(1, population.gain) * gains
    return Chances(
        gap_spread=float(baseline_errors.std(ddof=1)),
        looks_worse=float(np.mean(leads < 0)),
        paired_detects=float(np.mean(leads > z * paired_se)),
        unpaired_detects=float(np.mean(leads > z * unpaired_se)),
        gains=gains,
    )


def _batch(population: Population, count: int, batch: tuple[int, tuple[int, ...]]) -> Floats:
    """For each sample: how far the baseline's score and the gain fall from the truth, and the two SEs."""
    draws, seed = batch
    assert population.units is not None
    generator, step = np.random.default_rng(seed), max(1, PIECE // count)
    found = []
    for start in range(0, draws, step):
        picks = generator.integers(len(population.units), size=(min(step, draws - start), count))
        units = np.take(population.units, picks, axis=0)
        a, d = units[..., 0], units[..., 1]
        sizes = None if population.sizes is None else population.sizes[picks]
        (mean_a, se_a), (_, se_b), (mean_d, se_d) = (
            _estimates(v, sizes) for v in (a, a + population.sign * d, d)
        )
        found.append(np.array([mean_a, mean_d, se_d, np.hypot(se_a, se_b)]))
    return np.concatenate(found, axis=1)


def _estimates(values: Floats, sizes: Floats | None) -> tuple[Floats, Floats]:
    """The mean and its SE for each line of drawn units."""
    sums, count = values.sum(axis=1), values.shape[1]
    if sizes is not None:  # The jackknife by groups.
        n = sizes.sum(axis=1)
        deltas = (values - sizes * (sums / n)[:, None]) / (n[:, None] - sizes)
        return sums / n, np.sqrt((count - 1) / count * np.square(deltas).sum(axis=1))
    squares = np.einsum("ij,ij->i", values, values) - sums * sums / count
    return sums / count, np.sqrt(np.maximum(squares, 0) / (count * (count - 1)))
