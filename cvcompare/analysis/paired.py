"""The paired differences of two models, and the figures that describe them."""

import math
from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Array, Floats, pieces
from cvcompare.analysis.scoring import ModelScore, RunSpread
from cvcompare.report import Pattern, Wins
from cvcompare.stats.estimates import Estimate, MeanEstimate

TIE = 1e-12


@dataclass(frozen=True, eq=False)
class Differences:
    values: Floats
    wins: Wins
    total: float
    min: float
    max: float
    rounding: float  # Anything smaller, beside the models' typical values, is float noise.

    @property
    def untied(self) -> int:
        return self.wins.baseline + self.wins.candidate


@dataclass(frozen=True, eq=False)
class Pair:
    baseline: ModelScore
    candidate: ModelScore
    gain: Estimate
    differences: Differences | None  # Only where the metric is a mean of the units' own scores.
    wins: Wins | None
    untied: int
    rounding: float

    @property
    def testable(self) -> bool:
        return self.baseline.score.testable and self.candidate.score.testable

    @property
    def run_spreads(self) -> list[RunSpread]:
        return [model.run_spread for model in (self.baseline, self.candidate) if model.run_spread]


def differences(baseline: Floats, candidate: Floats, sign: int) -> Differences:
    """Positive favours the candidate, and a tie is exactly zero."""
    n = len(baseline)
    values = np.empty(n)
    wins = losses = 0
    low, high, total, total_size = math.inf, -math.inf, 0.0, 0.0
    for piece in pieces(n):
        a, b, d = baseline[piece], candidate[piece], values[piece]
        np.subtract(*((b, a) if sign > 0 else (a, b)), out=d)
        size = np.abs(a)
        np.maximum(size, np.abs(b), out=size)
        total_size += float(size.sum())
        size *= TIE
        np.copyto(d, 0.0, where=np.abs(d) <= size)
        wins += int(np.count_nonzero(d > 0))
        losses += int(np.count_nonzero(d < 0))
        low, high, total = min(low, float(d.min())), max(high, float(d.max())), total + float(d.sum())
    return Differences(values, Wins(losses, wins, n - wins - losses), total, low, high, TIE * total_size / n)


def pair_models(baseline: ModelScore, candidate: ModelScore, sign: int) -> Pair:
    before, after = baseline.score, candidate.score
    found, gain = None, (candidate if sign > 0 else baseline).estimate
    if before.pseudo_values is None or after.pseudo_values is None:
        gain = gain.minus((baseline if sign > 0 else candidate).estimate)
        untied, rounding = gain.n, TIE * max(abs(before.value), abs(after.value))
    else:
        found = differences(before.pseudo_values, after.pseudo_values, sign)
        untied, rounding = found.untied, found.rounding
        mean = (
            found.total / gain.n if gain.weights is None else np.average(found.values, weights=gain.weights)
        )
        mean = unless_rounding(float(mean), rounding * untied / gain.n)
        gain = MeanEstimate(mean, found.values, gain.weights, _padding_variance(baseline, candidate))
    if found and before.is_mean:
        return Pair(baseline, candidate, gain, found, found.wins, untied, rounding)
    if before.row_loss is not None and after.row_loss is not None:
        by_loss = differences(before.row_loss, after.row_loss, -1)
        return Pair(baseline, candidate, gain, None, by_loss.wins, by_loss.untied, rounding)
    if before.y_pred is not None and after.y_pred is not None:
        untied = min(untied, _rows_that_differ(before.y_pred, after.y_pred))
    return Pair(baseline, candidate, gain, None, None, untied, rounding)


def _padding_variance(baseline: ModelScore, candidate: ModelScore) -> float:
    """From imagined rows that only the baseline gets right, and as many that only the candidate does."""
    a, b = baseline.score.padding, candidate.score.padding
    if a is None or b is None:
        return 0.0
    return float(np.square(b.wrong - a.right).sum() + np.square(b.right - a.wrong).sum())


def _rows_that_differ(a: Array, b: Array) -> int:
    if a.shape != b.shape:
        return len(a)
    return int(np.count_nonzero((a != b).reshape(len(a), -1).any(axis=1)))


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


def common_size(pair: Pair) -> float | None:
    """The size of the untied differences, where they all have the same."""
    found = pair.differences
    if found is None:
        return None
    size = max(found.max, -found.min)
    slack = 2 * max(found.rounding, TIE * size)
    for piece in pieces(len(found.values)):
        sizes = np.abs(found.values[piece])
        if np.any((sizes > 0) & (sizes < size - slack)):
            return None
    return size or None


def median(found: Differences) -> float:
    middle = len(found.values) // 2
    values = np.partition(found.values, middle)
    lower = values[middle] if len(values) % 2 else values[:middle].max()
    return unless_rounding(float(lower + values[middle]) / 2, found.rounding)


def zero_or_one(values: Floats | None) -> bool:
    if values is None:
        return False
    return all(np.all((values[piece] == 0) | (values[piece] == 1)) for piece in pieces(len(values)))
