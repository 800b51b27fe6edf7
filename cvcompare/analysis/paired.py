"""Two scored models as a pair: the gain of one over the other, and who wins where."""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Array
from cvcompare.analysis.scoring import ModelScore, RunSpread
from cvcompare.report import Pattern, Wins
from cvcompare.stats.differences import TIE, Differences, differences, unless_rounding
from cvcompare.stats.estimates import Estimate, MeanEstimate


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
        return Pair(baseline, candidate, gain, found, _wins(found), untied, rounding)
    if before.row_loss is not None and after.row_loss is not None:
        by_loss = differences(before.row_loss, after.row_loss, -1)
        return Pair(baseline, candidate, gain, None, _wins(by_loss), by_loss.untied, rounding)
    if before.y_pred is not None and after.y_pred is not None:
        untied = min(untied, _rows_that_differ(before.y_pred, after.y_pred))
    return Pair(baseline, candidate, gain, None, None, untied, rounding)


def _wins(found: Differences) -> Wins:
    return Wins(found.losses, found.wins, len(found.values) - found.untied)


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


def pattern(wins: Wins, gain: float) -> Pattern:
    if not wins.baseline and not wins.candidate:
        return "identical"
    if not wins.baseline or not wins.candidate:
        return "consistent"
    if wins.baseline == wins.candidate or gain == 0:
        return "mixed"
    return "majority" if (wins.candidate > wins.baseline) == (gain > 0) else "conflicting"
