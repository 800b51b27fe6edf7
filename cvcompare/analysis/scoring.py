"""Each model's score in each part of the units, over all its runs and targets."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from cvcompare._util import progress
from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare._util.parallel import in_threads
from cvcompare.data import ModelValues, PairedData, Unit
from cvcompare.metrics import Padding, Predictions, Score, Takes, Undefined
from cvcompare.options import Options
from cvcompare.stats.differences import differences
from cvcompare.stats.estimates import BootstrapEstimate, Estimate, MeanEstimate
from cvcompare.stats.parts import Grouping, Parts
from cvcompare.stats.standard_errors import RunSpread

LARGEST = 1e140  # Squares of sums must stay finite.
BOOTSTRAP_DRAWS = 400


@dataclass(frozen=True, eq=False)
class ModelScore:
    """One model, scored in each part.

    Attributes:
        score: What the metric says of each row, as a mean over the runs. Its own value is not that of a part.
        estimate: The score in each part, which is NaN where the metric has none.
        testable: Whether each part has the rows that a test needs.
        paddings: The imagined rows of each part, for a metric that has them.
        run_scores: A line for each run, and a column for each part. NaN where a part lacks the run.
        run_spread: None for a single run.
    """

    model: ModelValues
    score: Score
    estimate: Estimate
    testable: Mask
    paddings: Sequence[Padding | None]
    run_scores: Floats
    run_spread: RunSpread | None

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def value(self) -> float:
        """The score, where there is only one part."""
        return float(self.estimate.value.item())


def size_for_threads(data: PairedData) -> int:
    """The user's own function may not be safe in threads."""
    return 0 if data.metric.takes is Takes.AS_SAVED else len(data)


def score_whole(data: PairedData, parts: Parts, options: Options) -> tuple[ModelScore, ...]:
    """Each model on all the units, as one part. Raises `Undefined` where the metric has no value."""

    def score(model: ModelValues) -> ModelScore:
        runs = [score_run(data, run, options.clip) for run in model.runs]
        for run in runs:
            _check(data, model, run)
        return _model_score(data, parts, options, model, [[run] for run in runs], runs[0])

    return tuple(in_threads(score, data.models, size_for_threads(data)))


def score_parts(data: PairedData, parts: Parts, options: Options, like: Score) -> tuple[ModelScore, ...]:
    """Each model in each part. `like` is a score on all the units, which shows what the metric gives."""
    # A mean of rows is computed once for all the parts. Any other metric must see each by itself.
    stretches = [slice(0, len(data))] if like.is_mean else parts.slices

    def score(model: ModelValues) -> ModelScore:
        runs = [[_score_if_any(data, run, options.clip, rows) for rows in stretches] for run in model.runs]
        return _model_score(data, parts, options, model, runs, like)

    return tuple(in_threads(score, data.models, size_for_threads(data)))


def score_run(data: PairedData, run: Array, clip: float, rows: Ints | slice = slice(None)) -> Score:
    """One run's score on some rows. On scattered ones, a fold or a draw, only its value is worked out."""
    weights, values, metric = data.values(Unit.WEIGHT), run[rows], data.metric
    if weights is not None:
        weights = weights[rows]
    if not len(values) or (weights is not None and not weights.any()):
        raise Undefined("no row has any weight")
    with np.errstate(all="ignore"):
        if data.target is None or metric.score is None:
            return Score(float(np.average(values, weights=weights)), values, is_mean=True)
        value_only = not isinstance(rows, slice)
        columns = {column.name: column.values[rows] for column in data.columns(Unit.ARGUMENT)}
        predictions = Predictions(
            data.target.y_true[rows], values, weights, clip, metric.parameter, value_only, columns
        )
        if len(data.target.names) == 1:
            return metric.score(predictions)
        return _mean_of_targets(
            [
                metric.score(replace(predictions, y_true=y_true, y_pred=np.ascontiguousarray(y_pred)))
                for y_true, y_pred in zip(predictions.y_true.T, values.T, strict=True)
            ]
        )


def is_mean_of_rows(data: PairedData, clip: float) -> bool:
    """Whether the metric is the mean of each row's own score. One row is enough to show that."""
    if data.target and data.metric.takes is Takes.AS_SAVED:
        return False
    score = _score_if_any(data.without(Unit.WEIGHT), data.models[0].runs[0], clip, np.arange(1))
    return score is not None and score.is_mean


def _score_if_any(data: PairedData, run: Array, clip: float, rows: Ints | slice) -> Score | None:
    try:
        return score_run(data, run, clip, rows)
    except Undefined:
        return None


def values_on(data: PairedData, model: ModelValues, clip: float, rows: Ints | slice) -> list[float]:
    """Each run's score on these rows, or NaN."""
    scores = (_score_if_any(data, run, clip, rows) for run in model.runs)
    return [score.value if score else math.nan for score in scores]


def _check(data: PairedData, model: ModelValues, score: Score) -> None:
    values = score.pseudo_values
    size = 0.0 if values is None else max(float(values.max()), -float(values.min()))
    if not abs(score.value) + size < LARGEST:
        raise Undefined(f"the values of {model.name} are too large to work with")
    if values is None or score.is_mean:
        return
    # The gain is taken from the pseudo-values, so a metric that gets them wrong would get it wrong.
    mean = np.average(values, weights=data.values(Unit.WEIGHT))
    if abs(mean - score.value) > 1e-6 * size:
        raise ValueError(
            f"The pseudo-values of {data.metric.name} have a mean of {mean:g}, and its score is "
            f"{score.value:g}. For an influence function, return with_influence(value, influence)."
        )


def _model_score(
    data: PairedData,
    parts: Parts,
    options: Options,
    model: ModelValues,
    runs: Sequence[Sequence[Score | None]],
    like: Score,
) -> ModelScore:
    """`runs` has each run's score in each part or, for a mean of rows, just one on all the rows."""
    by_part = list(map(_mean_of_runs, zip(*runs, strict=True)))
    score = _joined(by_part, parts, like)
    if options.runs:  # Each run is one value. A data set may lack some of them.
        score = replace(score, pseudo_values=np.nanmean(model.runs, axis=0))
    run_scores = np.array([_values(run, parts, like) for run in runs])
    counts = np.isfinite(run_scores).sum(axis=0)
    value = np.nansum(run_scores, axis=0) / counts if options.runs else run_scores.mean(axis=0)
    estimate: Estimate
    if score.pseudo_values is None:
        draws = cache(partial(_bootstrap, data, parts, model, options))
        estimate = BootstrapEstimate(value, parts, lambda grouping: draws(grouping).mean(axis=2))
    else:
        estimate = MeanEstimate(value, score.pseudo_values, parts)

    def apart_from_mean(run: int) -> Estimate:
        if isinstance(estimate, BootstrapEstimate):
            return BootstrapEstimate(
                run_scores[run], parts, lambda grouping: draws(grouping)[..., run]
            ).minus(estimate)
        found = differences(
            estimate.values, np.asarray(_joined(runs[run], parts, like).pseudo_values), 1, parts
        )
        return MeanEstimate(found.mean, found.values, parts)

    spread = None
    if len(runs) > 1:
        spread = _run_spread(map(apart_from_mean, range(len(runs))), np.maximum(counts, 1))
    testable = np.array([each is not None and each.testable for each in by_part]) & ~np.isnan(value)
    paddings = [each.padding if each else None for each in by_part]
    return ModelScore(model, score, estimate, testable, paddings, run_scores, spread)


def _values(scores: Sequence[Score | None], parts: Parts, like: Score) -> Floats:
    if len(scores) < len(parts):
        return parts.mean(np.asarray(_joined(scores, parts, like).pseudo_values))
    return np.array([score.value if score else math.nan for score in scores])


def _joined(scores: Sequence[Score | None], parts: Parts, like: Score) -> Score:
    """The parts' figures for each row, end to end. A part that has no score has zeros."""
    if len(scores) == 1 and scores[0]:
        return scores[0]
    n, stretches = int(parts.ends[-1]), parts.slices

    def joined(key: str) -> Array | None:
        sample = getattr(like, key)
        if sample is None:
            return None
        found = [(rows, getattr(score, key)) for rows, score in zip(stretches, scores, strict=False) if score]
        sample = found[0][1] if found else sample
        values = np.zeros((n, *sample.shape[1:]), sample.dtype)
        for rows, own in found:
            values[rows] = own
        return values

    return Score(
        math.nan,
        joined("pseudo_values"),
        like.is_mean,
        joined("row_loss"),
        joined("y_pred"),
        is_delong=like.is_delong,
    )


def _run_spread(deviations: Iterable[Estimate], counts: Ints) -> RunSpread:
    """From each run less the mean of the runs."""
    squares = np.zeros((2, len(counts)))
    for deviation in deviations:
        squares += np.nan_to_num(np.square([deviation.value, deviation.standard_error().se]))
    variance, from_rows = squares / np.maximum(counts - 1, 1)
    return RunSpread(counts.astype(np.float64), variance, from_rows)


def _mean_of(arrays: Sequence[Array | None]) -> Floats | None:
    present = [array for array in arrays if array is not None and array.dtype != object]
    if len(present) < len(arrays):
        return None
    total = present[0].astype(np.float64)
    for array in present[1:]:
        total += array
    return total / len(arrays)


def _mean_score(scores: Sequence[Score]) -> Score:
    return replace(
        scores[0],
        value=math.fsum(score.value for score in scores) / len(scores),
        pseudo_values=_mean_of([score.pseudo_values for score in scores]),
        row_loss=_mean_of([score.row_loss for score in scores]),
        y_pred=_mean_of([score.y_pred for score in scores]),
        testable=all(score.testable for score in scores),
        clipped=max(score.clipped for score in scores),
    )


def _mean_of_runs(runs: Sequence[Score | None]) -> Score | None:
    scores = list(filter(None, runs))
    if len(scores) < len(runs):
        return None
    if len(scores) == 1:
        return scores[0]
    paddings, padding = [score.padding for score in scores if score.padding], None
    if len({len(each.right) for each in paddings}) == 1:
        padding = Padding(*np.mean([(each.right, each.wrong) for each in paddings], axis=0))
    return replace(_mean_score(scores), padding=padding, loss_by_label=_combined_losses(scores, _mean_of))


def _mean_of_targets(scores: Sequence[Score]) -> Score:
    """Each target has imagined rows of its own, and labels of its own."""
    paddings = [(score.padding.right, score.padding.wrong) for score in scores if score.padding]
    padding = Padding(*np.concatenate(paddings, axis=1) / len(scores)) if paddings else None
    losses = _combined_losses(scores, partial(np.concatenate, axis=1))
    # A mean over the targets could be the same for two models that differ.
    each_target = [score.y_pred for score in scores if score.y_pred is not None]
    y_pred = np.column_stack(each_target) if each_target else None
    return replace(_mean_score(scores), padding=padding, loss_by_label=losses, y_pred=y_pred)


def _combined_losses(
    scores: Sequence[Score], combine: Callable[[list[Floats]], Any]
) -> Callable[[slice | Ints], Floats] | None:
    losses = [score.loss_by_label for score in scores if score.loss_by_label]
    return (lambda rows: combine([loss(rows) for loss in losses])) if losses else None


def _bootstrap(
    data: PairedData, parts: Parts, model: ModelValues, options: Options, grouping: Grouping | None
) -> Floats:
    """The scores on draws of each part's rows, or of its groups. The axes are the parts, draws and runs."""
    # For `power`, --draws counts the public samples.
    draws = BOOTSTRAP_DRAWS if options.command == "power" else options.draws or BOOTSTRAP_DRAWS
    found = np.empty((len(parts), draws, len(model.runs)))
    # Once glibc has freed a block this large, it keeps each draw's arrays for the next, and does not hand
    # them back to the system. On 100,000 rows that halves the time.
    np.empty(30_000_000, np.uint8)
    with progress.task(f"Resampling {model.name}", len(parts) * draws) as task:
        for part, stretch in enumerate(parts.slices):
            generator, rows = np.random.default_rng(options.seed), np.arange(stretch.start, stretch.stop)
            groups = None if grouping is None else np.unique(grouping.of_row[stretch], return_inverse=True)[1]
            count = len(rows) if groups is None else int(groups.max()) + 1
            for draw in range(draws):
                picks = generator.integers(count, size=count)
                drawn = (
                    picks + stretch.start
                    if groups is None
                    else rows.repeat(np.bincount(picks, minlength=count)[groups])
                )
                found[part, draw] = values_on(data, model, options.clip, drawn)
                task.done += 1
    return found
