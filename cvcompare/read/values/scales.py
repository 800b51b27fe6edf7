"""Whether the saved scores can be the metric that they are called. If not, the answer may be reversed."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.read.cells import typical_size
from cvcompare.read.questions import directions
from cvcompare.read.tidy import Model
from cvcompare.read.values.stacked import OwnMetrics
from cvcompare.read.vocabulary import Kind

_SLACK = 1e-6
_OFTEN_IN_PERCENT = ("mape", "smape", "wape")  # And as often not, with no bound to show which.
_NEGATED = "scikit-learn negates losses, so that higher is better."

Ranges = Mapping[str, tuple[float, float]]  # The least and the greatest score, by the place that they are in.


def check_scales(models: Sequence[Model], metric: Metric, own: OwnMetrics | None, *, is_told: bool) -> None:
    """--better says that the user knows the range, but it cannot join two signs."""
    scores = {model: model.values.scores_in(model.sheet) for model in models}
    _check_percent_signs(scores)
    if own:
        by_metric: dict[str, dict[Model, Floats]] = {}
        for model, values in scores.items():
            for name, lines in model.sheet.parts(*model.sheet.of_kind(Kind.METRIC)[:1]).items():
                by_metric.setdefault(name, {})[model] = values[lines]
        for name, part in by_metric.items():
            _check_range(own.metrics[name], _ranges(part), may_insist=False)
    elif math.isfinite(metric.low) or math.isfinite(metric.high):
        ranges = _ranges(scores)
        _check_signs(metric, ranges)
        if not is_told:
            _check_range(metric, ranges, may_insist=True)


def _ranges(scores: Mapping[Model, Floats]) -> Ranges:
    ranges = {}
    for model, values in scores.items():
        low, high = float(values.min()), float(values.max())
        if not math.isfinite(high - low):  # Gaps are refused or dropped later.
            finite = values[np.isfinite(values)]
            low, high = finite.min(initial=math.inf), finite.max(initial=-math.inf)
        if low <= high:
            ranges[model.place] = low, high
    return ranges


def _check_signs(metric: Metric, ranges: Ranges) -> None:
    negative = [place for place, (_, high) in ranges.items() if high < 0]
    positive = [place for place, (low, _) in ranges.items() if low > 0]
    if negative and positive and not metric.vague and 0 in (metric.low, metric.high):
        raise InputError(
            f"{metric.label} is negative in {negative[0]} and positive in {positive[0]}.",
            f"Save both with the same sign. {_NEGATED}",
        )


def _check_range(metric: Metric, ranges: Ranges, *, may_insist: bool) -> None:
    scale = 100 if metric.high == 1 and metric.low >= -1 else 1  # A share may be in percent.
    for place, (low, high) in ranges.items():
        for end in (low, high):
            if not scale * metric.low - _SLACK <= end <= scale * metric.high + _SLACK:
                fix = "If they are residuals, save their absolute values." if low < 0 < high else _NEGATED
                raise InputError(
                    f"{place} has the value {end:g}, which {metric.label} cannot take. Is the sign flipped?",
                    fix if may_insist else f"If it is negated, call it neg_{metric.name}.",
                    directions(f"{metric.name}=")[::-1] if may_insist else [],
                )
    _check_percents(metric, ranges, scale)


def _check_percents(metric: Metric, ranges: Ranges, scale: int) -> None:
    percents = [place for place, (_, high) in ranges.items() if high > 1 + _SLACK]
    shares = [place for place, (_, high) in ranges.items() if 0 < high <= 1 + _SLACK]
    if not percents or not shares:
        return
    is_hundredfold = ranges[percents[0]][1] > 30 * ranges[shares[0]][1]
    if scale == 100 or (metric.name in _OFTEN_IN_PERCENT and is_hundredfold):
        raise InputError(
            f"{percents[0]} has {metric.label} in percent, and {shares[0]} seems to have it as a fraction.",
            f"Save both on one scale. If they are, pass --better {metric.better}.",
        )


def _check_percent_signs(scores: Mapping[Model, Floats]) -> None:
    """14.5% is read as 0.145, which must not meet a 10.2 that is also in percent."""
    signed = [model for model in scores if model.values.column in model.sheet.plan.percents]
    for model in scores if signed else ():
        if model not in signed and typical_size(scores[model]) > 10 * typical_size(scores[signed[0]]):
            raise InputError(
                f"{signed[0].place} has percent signs, and {model.place} seems to be in percent with none.",
                "Save both on one scale, with the sign in both or in neither.",
            )
