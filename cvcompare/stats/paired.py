"""The paired differences of two models, and the figures that describe them."""

import math
from dataclasses import dataclass

import numpy as np

from cvcompare.arrays import Floats, Ints, pieces
from cvcompare.metrics import Score
from cvcompare.report import Histogram, Pattern, Wins

TIE = 1e-12
BINS = 10


@dataclass(frozen=True)
class Scored:
    values: Floats
    basis: Floats | None = None
    basis_is_loss: bool = False
    normal: bool = False
    has_se: bool = True
    clipped: int = 0


def scored_rows(score: Score) -> Scored:
    assert score.influence is not None
    calls = score.influence if score.calls is None else score.calls.astype(np.float64)
    basis = None if score.is_mean else calls if score.row_loss is None else score.row_loss
    is_loss = score.row_loss is not None
    return Scored(score.influence, basis, is_loss, score.is_delong, score.testable, score.clipped)


@dataclass(frozen=True)
class Moments:
    n: int
    mean: float
    sd: float | None

    @property
    def se(self) -> float | None:
        return None if self.sd is None else self.sd / math.sqrt(self.n)


@dataclass(frozen=True)
class Differences:
    values: Floats
    wins: Wins
    min: float
    max: float
    rounding: float  # Anything smaller, beside the models' typical values, is float noise.

    @property
    def untied(self) -> int:
        return self.wins.baseline + self.wins.candidate


@dataclass(frozen=True)
class Paired:
    differences: Differences
    moments: Moments
    wins: Wins | None
    untied: int
    is_mean: bool  # The differences are real per-unit figures, not a linearised metric's influence values.


def moments(values: Floats) -> Moments:
    n, mean = len(values), float(values.sum()) / len(values)
    squares = sum(_sum_of_squares(values[piece] - mean) for piece in pieces(n))
    return Moments(n, mean, math.sqrt(squares / (n - 1)) if n > 1 else None)


def _sum_of_squares(values: Floats) -> float:
    # Not `@`: BLAS would start threads of its own, and its last digits vary by machine.
    return float(np.einsum("i,i", values, values))


def differences(baseline: Floats, candidate: Floats, sign: int) -> Differences:
    """Positive favours the candidate, and a tie is exactly zero."""
    n = len(baseline)
    values = np.empty(n)
    wins = losses = 0
    low, high, total_size = math.inf, -math.inf, 0.0
    for piece in pieces(n):
        a, b, d = baseline[piece], candidate[piece], values[piece]
        np.subtract(*((b, a) if sign > 0 else (a, b)), out=d)
        size = np.maximum(np.abs(a), np.abs(b))
        total_size += float(size.sum())
        size *= TIE
        np.copyto(d, 0.0, where=np.abs(d) <= size)
        wins, losses = wins + int(np.count_nonzero(d > 0)), losses + int(np.count_nonzero(d < 0))
        low, high = min(low, float(d.min())), max(high, float(d.max()))
    return Differences(values, Wins(losses, wins, n - wins - losses), low, high, TIE * total_size / n)


def pair(baseline: Scored, candidate: Scored, sign: int) -> Paired:
    found = differences(baseline.values, candidate.values, sign)
    basis, wins = found, found.wins
    if baseline.basis is not None and candidate.basis is not None:
        basis = differences(baseline.basis, candidate.basis, -1)
        wins = basis.wins
    raw = moments(found.values)
    gain = unless_rounding(raw.mean, found.rounding * found.untied / raw.n)
    sd = None if raw.sd is None or not baseline.has_se else unless_rounding(raw.sd, found.rounding)
    is_mean = baseline.basis is None
    has_wins = is_mean or baseline.basis_is_loss
    return Paired(found, Moments(raw.n, gain, sd), wins if has_wins else None, basis.untied, is_mean)


def unless_rounding(value: float, rounding: float) -> float:
    return 0.0 if abs(value) <= rounding else value


def pattern(wins: Wins, gain: float) -> Pattern:
    if not wins.baseline and not wins.candidate:
        return "identical"
    if not wins.baseline or not wins.candidate:
        return "consistent"
    if wins.baseline == wins.candidate or gain == 0:
        return "mixed"
    return "majority" if (wins.candidate > wins.baseline) == (gain > 0) else "conflicting"


def common_size(found: Differences) -> float | None:
    """The size of the untied differences, where they all have the same."""
    size = max(found.max, -found.min)
    slack = 2 * max(found.rounding, TIE * size)
    for piece in pieces(len(found.values)):
        sizes = np.abs(found.values[piece])
        if np.any((sizes > 0) & (sizes < size - slack)):
            return None
    return size or None


def carrying_rows(values: Floats, spread: Moments) -> float:
    """In effect, how many rows make up the variance: (sum c^2)^2 / sum c^4."""
    assert spread.sd
    fourths = sum(
        _sum_of_squares(np.square((values[piece] - spread.mean) / spread.sd)) for piece in pieces(spread.n)
    )
    return (spread.n - 1) ** 2 / fourths


def median_by_reordering(found: Differences) -> float:
    """Works in place to spare a copy, so call it last."""
    values, middle = found.values, len(found.values) // 2
    values.partition(middle)
    lower = values[middle] if len(values) % 2 else values[:middle].max()
    return unless_rounding(float(lower + values[middle]) / 2, found.rounding)


def zero_or_one(values: Floats) -> bool:
    return all(np.all((values[piece] == 0) | (values[piece] == 1)) for piece in pieces(len(values)))


def histogram(values: Floats) -> Histogram | None:
    """The untied values in round bins that span zero and the middle 98%, so that outliers flatten nothing."""
    sample = values[:: max(1, len(values) // 10_007)]
    if not len(sample := np.sort(sample[sample != 0] if sample.any() else values[values != 0])):
        return None
    trim = len(sample) // 100
    low, high = min(0.0, float(sample[trim])), max(0.0, float(sample[-1 - trim]))
    if not (least := (high - low) / BINS) > 1e-300:
        return None
    power = 10.0 ** math.floor(math.log10(least))
    width = next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= least)
    first = math.floor(low / width) * Histogram.FINE
    bins = (math.floor(high / width) + 1 if high else 0) * Histogram.FINE - first
    width /= Histogram.FINE
    counts: Ints = np.zeros(bins + 2, np.int64)
    zeros = 0
    for piece in pieces(len(values)):
        places = np.clip(np.floor(values[piece] / width) - (first - 1), 0, bins + 1).astype(np.intp)
        counts += np.bincount(places, minlength=bins + 2)
        zeros += int(np.count_nonzero(values[piece] == 0))
    counts[1 - first] -= zeros
    return Histogram(
        first * width, width, tuple(counts[1:-1].tolist()), int(counts[0]), int(counts[-1]), zeros
    )
