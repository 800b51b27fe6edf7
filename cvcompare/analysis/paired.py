"""Two scored models as a pair: the gain of one over the other in each part, and who wins where."""

from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import ModelScore
from cvcompare.metrics import Padding
from cvcompare.stats.differences import TIE, Differences, differences
from cvcompare.stats.estimates import BootstrapEstimate, Estimate, MeanEstimate
from cvcompare.stats.parts import Parts
from cvcompare.stats.standard_errors import RunSpread


@dataclass(frozen=True, eq=False)
class Pair:
    """A candidate beside the baseline.

    Attributes:
        gain: Positive favours the candidate.
        by_row: The differences of the rows' own scores or losses, if the metric has any.
        untied: The number of rows on which the two differ.
        rounding: Anything smaller is float noise.
    """

    baseline: ModelScore
    candidate: ModelScore
    gain: Estimate
    by_row: Differences | None
    untied: Ints
    rounding: Floats

    @property
    def differences(self) -> Differences | None:
        """Only where the gain is their mean."""
        return self.by_row if self.baseline.score.is_mean else None

    @property
    def testable(self) -> Mask:
        return self.baseline.testable & self.candidate.testable

    @property
    def run_spreads(self) -> list[RunSpread]:
        return [model.run_spread for model in (self.baseline, self.candidate) if model.run_spread]


def pair_models(scored: ScoredData, place: int = 1) -> Pair:
    """The model at this place, beside the baseline."""
    baseline, candidate, parts = scored.models[0], scored.models[place], scored.parts
    before, after = baseline.score, candidate.score
    gain: Estimate
    if isinstance(baseline.estimate, BootstrapEstimate) and isinstance(candidate.estimate, BootstrapEstimate):
        a, b = baseline.estimate, candidate.estimate
        gain, by_row = b.minus(a) if scored.data.metric.sign > 0 else a.minus(b), None
        untied, rounding = parts.sizes, TIE * np.maximum(np.abs(a.value), np.abs(b.value))
    else:
        found = differences(
            np.asarray(before.pseudo_values), np.asarray(after.pseudo_values), scored.sign, parts
        )
        padding = np.array(list(map(_padding_variance, baseline.paddings, candidate.paddings, strict=True)))
        gain, by_row = (
            MeanEstimate(found.mean, found.values, parts, padding),
            found if before.is_mean else None,
        )
        untied, rounding = found.untied, found.rounding
    if before.row_loss is not None and after.row_loss is not None:
        by_row = differences(before.row_loss, after.row_loss, -1, parts)
        untied = by_row.untied
    elif before.y_pred is not None and after.y_pred is not None:
        untied = np.minimum(untied, _rows_that_differ(before.y_pred, after.y_pred, parts))
    return Pair(baseline, candidate, gain, by_row, untied, rounding)


def _padding_variance(baseline: Padding | None, candidate: Padding | None) -> float:
    """From imagined rows that only the baseline gets right, and as many that only the candidate does."""
    if baseline is None or candidate is None:
        return 0.0
    return float(np.square([candidate.wrong - baseline.right, candidate.right - baseline.wrong]).sum())


def _rows_that_differ(a: Array, b: Array, parts: Parts) -> Ints:
    if a.shape != b.shape:
        return parts.sizes
    return parts.sum((a != b).reshape(len(a), -1).any(axis=1))
