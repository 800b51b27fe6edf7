"""Each model's score on a set of units, over all its runs and targets."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from cvcompare._util import progress
from cvcompare._util.arrays import Array, Floats, Ints, lines_by_code
from cvcompare._util.parallel import in_threads
from cvcompare.data import ModelValues, PairedData, Unit
from cvcompare.metrics import Padding, Predictions, Score, Takes, Undefined
from cvcompare.options import Options
from cvcompare.stats.estimates import BootstrapEstimate, Estimate, MeanEstimate

LARGEST = 1e140  # Squares of sums must stay finite.
BOOTSTRAP_DRAWS = 400


@dataclass(frozen=True)
class RunSpread:
    """How the scores of a model's runs vary."""

    count: int
    variance: float
    from_rows: float  # The part of that variance which the choice of rows already explains.


@dataclass(frozen=True, eq=False)
class ModelScore:
    model: ModelValues
    score: Score  # The mean over its runs.
    estimate: Estimate
    run_scores: tuple[float, ...]
    run_spread: RunSpread | None
    fold_scores: Floats | None  # NaN where the metric has no value.

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def value(self) -> float:
        return self.score.value


def score_models(data: PairedData, options: Options) -> tuple[ModelScore, ...]:
    """Raises `Undefined` where the metric has no value on these units."""
    weights = data.values(Unit.WEIGHT)
    if not len(data) or (weights is not None and not weights.any()):
        raise Undefined("no row has any weight")
    folds = data.columns(Unit.FOLD)
    fold_rows = cache(lambda: lines_by_code(folds[0].values, len(folds[0].labels)))
    score = partial(_score_model, data, options, fold_rows)
    return tuple(in_threads(score, data.models, size_for_threads(data)))


def size_for_threads(data: PairedData) -> int:
    """The user's own function may not be safe in threads."""
    return 0 if data.metric.takes is Takes.AS_SAVED else len(data)


def score_run(data: PairedData, run: Array, clip: float, rows: Ints | slice | None = None) -> Score:
    """One run's score. On some `rows`, a fold or a draw, only its value is wanted."""

    def part(values: Array) -> Array:
        return values if rows is None else values[rows]

    weights = data.values(Unit.WEIGHT)
    weights = None if weights is None else part(weights)
    if weights is not None and not weights.any():
        raise Undefined("no row has any weight")
    values, metric = part(run), data.metric
    with np.errstate(all="ignore"):
        if data.target is None or metric.score is None:
            return Score(_mean(values, weights), values, is_mean=True)
        predictions = Predictions(
            part(data.target.y_true), values, weights, clip, metric.parameter, value_only=rows is not None
        )
        if len(data.target.names) == 1:
            return metric.score(predictions)
        scores = [
            metric.score(replace(predictions, y_true=y_true, y_pred=np.ascontiguousarray(y_pred)))
            for y_true, y_pred in zip(predictions.y_true.T, values.T, strict=True)
        ]
        return replace(_mean_score(scores), padding=_joined_padding(scores))


def _mean(values: Floats, weights: Floats | None) -> float:
    return float(values.sum() / len(values) if weights is None else np.average(values, weights=weights))


def _score_model(
    data: PairedData, options: Options, fold_rows: Callable[[], list[Ints]], model: ModelValues
) -> ModelScore:
    scores = [score_run(data, run, options.clip) for run in model.runs]
    score = _mean_score(scores)
    weights = data.values(Unit.WEIGHT)
    estimate: Estimate
    runs: Sequence[Estimate]
    if score.pseudo_values is None:
        estimate, runs = _resample(data, model, scores, options)
        size = 0.0
    else:
        estimate = MeanEstimate(score.value, score.pseudo_values, weights)
        runs = [MeanEstimate(each.value, np.asarray(each.pseudo_values), weights) for each in scores]
        size = max(float(score.pseudo_values.max()), -float(score.pseudo_values.min()))
    if not abs(score.value) + size < LARGEST:
        raise Undefined(f"the values of {model.name} are too large to work with")
    if score.pseudo_values is not None and not score.is_mean:
        _check_mean(data.metric.name, score.value, _mean(score.pseudo_values, weights), size)
    return ModelScore(
        model=model,
        score=score,
        estimate=estimate,
        run_scores=tuple(each.value for each in scores),
        run_spread=_run_spread(estimate, runs),
        fold_scores=_fold_scores(data, model, score, options, fold_rows),
    )


def _check_mean(metric: str, value: float, mean: float, size: float) -> None:
    """The gain is taken from the pseudo-values, so a metric that gets them wrong would get it wrong."""
    if abs(mean - value) > 1e-6 * size:
        raise ValueError(
            f"The pseudo-values of {metric} have a mean of {mean:g}, and its score is {value:g}. "
            "For an influence function, whose mean is zero, return with_influence(value, influence)."
        )


def _mean_of(arrays: Sequence[Array | None]) -> Floats | None:
    present = [array for array in arrays if array is not None]
    if len(present) < len(arrays) or present[0].dtype == object:
        return None
    total = present[0].astype(np.float64)
    for array in present[1:]:
        total += array
    return total / len(present)


def _mean_score(scores: Sequence[Score]) -> Score:
    first = scores[0]
    if len(scores) == 1:
        return first
    paddings = [score.padding for score in scores if score.padding]
    padding = None
    if paddings and len({len(each.right) for each in paddings}) == 1:
        padding = Padding(np.mean([p.right for p in paddings], 0), np.mean([p.wrong for p in paddings], 0))
    losses = [score.loss_by_label for score in scores if score.loss_by_label]
    return replace(
        first,
        value=math.fsum(score.value for score in scores) / len(scores),
        pseudo_values=_mean_of([score.pseudo_values for score in scores]),
        row_loss=_mean_of([score.row_loss for score in scores]),
        y_pred=_mean_of([score.y_pred for score in scores]),
        padding=padding,
        testable=all(score.testable for score in scores),
        clipped=max(score.clipped for score in scores),
        loss_by_label=partial(_mean_loss, losses) if losses else None,
    )


def _mean_loss(losses: Sequence[Callable[[slice], Floats]], piece: slice) -> Floats:
    return np.asarray(_mean_of([loss(piece) for loss in losses]))


def _joined_padding(scores: Sequence[Score]) -> Padding | None:
    """Each target has imagined rows of its own."""
    paddings = [score.padding for score in scores if score.padding]
    if not paddings:
        return None
    right, wrong = np.concatenate([p.right for p in paddings]), np.concatenate([p.wrong for p in paddings])
    return Padding(right / len(scores), wrong / len(scores))


def _run_spread(mean: Estimate, runs: Sequence[Estimate]) -> RunSpread | None:
    if len(runs) < 2:
        return None
    residuals = [run.minus(mean).standard_error() for run in runs]
    from_rows = sum(error.se**2 for error in residuals if error) / (len(runs) - 1)
    return RunSpread(len(runs), float(np.var([run.value for run in runs], ddof=1)), from_rows)


def _fold_scores(
    data: PairedData, model: ModelValues, score: Score, options: Options, fold_rows: Callable[[], list[Ints]]
) -> Floats | None:
    folds = next(iter(data.columns(Unit.FOLD)), None)
    if folds is None or not folds.labels:
        return None
    if not score.is_mean:
        return np.array([np.mean(_values_on(data, model, options, rows)) for rows in fold_rows()])
    assert score.pseudo_values is not None
    weights, count = data.values(Unit.WEIGHT), len(folds.labels)
    sums = np.bincount(
        folds.values, score.pseudo_values if weights is None else score.pseudo_values * weights, count
    )
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / np.bincount(folds.values, weights, count))


def _values_on(data: PairedData, model: ModelValues, options: Options, rows: Ints) -> list[float]:
    """Each run's score on these rows, or NaN."""
    try:
        if len(rows):
            return [score_run(data, run, options.clip, rows).value for run in model.runs]
    except Undefined:
        pass
    return [math.nan] * len(model.runs)


def _resample(
    data: PairedData, model: ModelValues, scores: Sequence[Score], options: Options
) -> tuple[BootstrapEstimate, list[BootstrapEstimate]]:
    """The model's estimate and those of its runs. Nothing is drawn until it is asked for."""
    drawn: dict[int, Floats] = {}

    def draw(runs: slice, groups: Ints | None) -> Floats:
        if id(groups) not in drawn:
            drawn[id(groups)] = _bootstrap(data, model, options, groups)
        return np.asarray(drawn[id(groups)][:, runs].mean(axis=1))

    def estimate(runs: slice) -> BootstrapEstimate:
        value = float(np.mean([score.value for score in scores[runs]]))
        return BootstrapEstimate(value, len(data), partial(draw, runs), data.values(Unit.WEIGHT))

    return estimate(slice(None)), [estimate(slice(run, run + 1)) for run in range(len(scores))]


def _bootstrap(data: PairedData, model: ModelValues, options: Options, groups: Ints | None) -> Floats:
    """A line for each draw, and a column for each run."""
    generator = np.random.default_rng(options.seed)
    if groups is not None:
        groups = np.unique(groups, return_inverse=True)[1]
    count = len(data) if groups is None else int(groups.max()) + 1
    # For `power`, --draws counts the public samples.
    draws = BOOTSTRAP_DRAWS if options.command == "power" else options.draws or BOOTSTRAP_DRAWS
    found = []
    with progress.task(f"Resampling {model.name}", draws) as task:
        for _ in range(draws):
            rows = generator.integers(count, size=count)
            if groups is not None:
                rows = np.arange(len(data)).repeat(np.bincount(rows, minlength=count)[groups])
            found.append(_values_on(data, model, options, rows))
            task.done += 1
    return np.array(found)
