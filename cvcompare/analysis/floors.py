"""A model's own interval, which a floor such as auc>=0.8 is held to."""

import math
from collections.abc import Iterable

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.analysis import design
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import ModelScore
from cvcompare.analysis.segments import FEWEST_ROWS
from cvcompare.data import PairedData
from cvcompare.metrics import Takes
from cvcompare.report import Bounds
from cvcompare.stats import intervals
from cvcompare.stats.differences import TIE
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.standard_errors import StandardError, outer, with_runs, with_structure

# What one confident miss costs: the mean square of such rows' losses over their mean.
_MISS = 2 / 3  # Of the whole range, where the loss is uniform.
_MISS_IN_LOG_LOSS = 2.0  # There it is exponential.


def score_interval(scored: ScoredData, model: ModelScore) -> Bounds | None:
    """On all the rows. None where they are too few or too alike to show how far the score could move."""
    alpha, estimate, n = 1 - scored.options.level, model.estimate, len(scored.data)
    plain = design.unit_error(scored, estimate).only(model.testable)
    counted = design.counted_errors(scored, estimate, plain)
    low, high = _range(scored.data, model)
    has_spread = plain.se[0] * math.sqrt(n) > TIE * abs(model.value)
    # Scores that never vary cannot show whether an undeclared column counts.
    may_go_together = counted if has_spread else design.undeclared_columns(scored)
    if not may_go_together and (full_mark := _full_mark(scored, model, high)):
        ends = intervals.clopper_pearson(round(n * model.value / full_mark), n, alpha)
        return Bounds(full_mark * ends[0], full_mark * ends[1])
    is_perfect_in_groups = model.value == high and (
        scored.declared_groups or design.undeclared_columns(scored)
    )
    if not has_spread or is_perfect_in_groups or n / scored.data.lines_per_row < FEWEST_ROWS:
        return None
    return _approximate(scored, model, plain, counted.values(), (low, high))


def _approximate(
    scored: ScoredData,
    model: ModelScore,
    plain: StandardError,
    by_columns: Iterable[StandardError],
    ends: tuple[float, float],
) -> Bounds:
    """Student's interval, stretched toward a long tail, and away from an end of the metric's range."""
    alpha, value, (low, high) = 1 - scored.options.level, model.estimate.value, ends
    skewness, df = _shape(scored, model)
    miss = _unseen_miss(scored.data, model)
    # Few df and an unseen miss both allow for rows that the sample lacks, so one of them is enough.
    error = with_structure(
        plain if miss else StandardError(plain.se, np.fmin(plain.df, df)), plain, by_columns
    )
    error = _with_other_luck(error, model)
    steps = [skewness * plain.se, np.array([miss])]
    if low == -math.inf and model.value < high:  # R2. This is the log scale of 1 - R2, to first order.
        steps.append(np.minimum(steps[0], 0) - error.se**2 / (high - value))
    found = intervals.skew_interval(value, error, steps, alpha)
    if math.isfinite(high - low) and low < model.value < high:
        found = outer(found, intervals.logit_interval(value, error, ends, alpha))
    return Bounds(max(low, found.low.item()), min(high, found.high.item()))


def _range(data: PairedData, model: ModelScore) -> tuple[float, float]:
    """The values that the score can take. Saved shares may be in percent, or with --better anything."""
    metric = data.metric
    if data.target:
        return metric.low, metric.high
    least = min(float(run.min()) for run in model.model.runs)
    most = max(float(run.max()) for run in model.model.runs)
    for scale in (1, 100):
        if scale * metric.low <= least and most <= scale * metric.high:
            return scale * metric.low, scale * metric.high
    return -math.inf, math.inf


def _full_mark(scored: ScoredData, model: ModelScore, high: float) -> float | None:
    """1, or 100 in percent, where the rows are independent trials that score that or else 0."""
    is_plain = not (scored.declared_groups or model.run_spread) and scored.parts.weights is None
    if not (is_plain and model.score.is_mean):
        return None
    values, mark = np.asarray(model.score.pseudo_values), high if high == 100 else 1.0
    return mark if np.all((values == 0) | (values == mark)) else None


def _shape(scored: ScoredData, model: ModelScore) -> tuple[Floats, Floats]:
    """The skewness of the score from sample to sample, and the df of a variance that a few rows may carry."""
    estimate = model.estimate
    groups = min(scored.declared_groups, key=lambda each: len(each.codes), default=None)
    if isinstance(estimate, MeanEstimate):
        shape = (estimate if groups is None else estimate.by_groups(groups)).shape
        return shape.skewness / np.sqrt(shape.count), 2 * shape.effective_n
    draws = estimate.draws(groups)
    standardised = (draws - np.nanmean(draws)) / np.nanstd(draws)
    return np.nanmean(standardised**3, axis=1), np.full(1, np.inf)


def _with_other_luck(error: StandardError, model: ModelScore) -> StandardError:
    """That of the rows which a metric of the confusion matrix imagines, and that of training."""
    if padding := model.paddings[0]:
        imagined = np.square([padding.right, padding.wrong]).sum()
        error = StandardError(np.sqrt(error.se**2 + imagined), error.df)
    return with_runs(error, [model.run_spread]) if model.run_spread else error


def _unseen_miss(data: PairedData, model: ModelScore) -> float:
    """How far one more bad row would move a classifier's score.

    A model may be blind to a few rows in a hundred, and a small sample can lack them altogether.
    """
    metric = data.metric
    if data.target is None:
        return 0.0
    if padding := model.paddings[0]:  # Short of a perfect score, the logit scale allows for it.
        return float(padding.wrong.min()) if model.value >= metric.high else 0.0
    if metric.takes is Takes.PROBABILITIES:
        return (_MISS_IN_LOG_LOSS if model.score.loss_by_label else _MISS) * data.lines_per_row / len(data)
    if metric.takes not in (Takes.CLASS_SCORES, Takes.BINARY_SCORES):
        return 0.0
    rows = math.inf  # Of the rarest class, times the number of scores that the metric is a mean of.
    for y_true in data.target.y_true.reshape(len(data), -1).T:
        counts = [count for count in np.bincount(y_true).tolist() if count]
        scores = len(data.target.names) * (len(counts) if len(counts) > 2 else 1)
        rows = min(rows, scores * min(counts) / data.lines_per_row)
    return -_MISS * (model.value - metric.low) / rows
