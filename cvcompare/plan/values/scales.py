"""Whether the saved scores can be the metric that they are called. If not, the answer may be reversed."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options
from cvcompare.plan.plans import OwnMetrics
from cvcompare.plan.values.models import Model

_SLACK = 1e-6
_OFTEN_IN_PERCENT = ("mape", "smape", "wape")  # And as often not, with no bound to show which.
_NEGATED = "(scikit-learn negates losses, so that higher is better.)"

Ranges = Mapping[str, tuple[float, float]]  # The least and the greatest score, by the place that they are in.


def check_scales(models: Sequence[Model], metric: Metric, own: OwnMetrics | None, options: Options) -> None:
    """--better says that the user knows the range, but it cannot join two signs."""
    scores = {m: m.table.numbers(m.values.columns[0]) for m in models if not m.values.grades}
    _check_percent_signs(scores)
    if own:
        by_metric: dict[str, dict[Model, Floats]] = {}
        for model, values in scores.items():
            for name, lines in model.table.parts([own.link[model.table.source]]):
                by_metric.setdefault(name, {})[model] = values[lines]
        for name, part in by_metric.items():
            _check_range(own.metrics[name], _ranges(part), may_insist=False)
    elif math.isfinite(metric.low) or math.isfinite(metric.high):
        ranges = _ranges(scores)
        _check_signs(metric, ranges)
        if not options.better:
            _check_range(metric, ranges)


def _ranges(scores: Mapping[Model, Floats]) -> Ranges:
    ranges = {}
    for model, values in scores.items():
        low, high = values.min(initial=math.inf), values.max(initial=-math.inf)
        if not math.isfinite(high - low):  # Gaps are refused or dropped later.
            values = values[np.isfinite(values)]
            low, high = values.min(initial=math.inf), values.max(initial=-math.inf)
        if len(values):
            ranges[model.place] = float(low), float(high)
    return ranges


def _check_signs(metric: Metric, ranges: Ranges) -> None:
    negative = [place for place, (_, high) in ranges.items() if high < 0]
    positive = [place for place, (low, _) in ranges.items() if low > 0]
    if negative and positive and not metric.vague and 0 in (metric.low, metric.high):
        raise InputError(
            f"{metric.label} is negative in {negative[0]} and positive in {positive[0]}.",
            f"Save both with the same sign. {_NEGATED}",
        )


def _check_range(metric: Metric, ranges: Ranges, *, may_insist: bool = True) -> None:
    scale = 100 if metric.high == 1 and metric.low >= -1 else 1  # A share may be in percent.
    for place, (low, high) in ranges.items():
        odd = [
            end
            for end in (low, high)
            if not scale * metric.low - _SLACK <= end <= scale * metric.high + _SLACK
        ]
        if odd:
            fix = "Say which way is better: --better higher or --better lower."
            fix = fix if may_insist else f"If it is negated, call it neg_{metric.name}."
            residuals = " If they are residuals, save their absolute values." if low < 0 < high else ""
            raise InputError(
                f"{place} has the value {odd[0]:g}, which {metric.label} cannot take. Is the sign flipped?",
                f"{fix} {_NEGATED}{residuals}",
            )
    percents = [place for place, (_, high) in ranges.items() if high > 1 + _SLACK]
    shares = [place for place, (_, high) in ranges.items() if 0 < high <= 1 + _SLACK]
    if not percents or not shares:
        return
    is_hundredfold = ranges[percents[0]][1] > 30 * ranges[shares[0]][1]
    if scale == 100 or (metric.name in _OFTEN_IN_PERCENT and is_hundredfold):
        raise InputError(
            f"{percents[0]} has {metric.label} in percent, and {shares[0]} seems to have it as a fraction.",
            "Save both on one scale."
            + (f" If they are, pass --better {metric.better}." if may_insist else ""),
        )


def _check_percent_signs(scores: Mapping[Model, Floats]) -> None:
    """14.5% is read as 0.145, which must not meet a 10.2 that is also in percent."""
    signed = [model for model in scores if model.table.has_percent(model.values.columns[0])]
    for model in [model for model in scores if model not in signed] if signed else []:
        with_sign, without = (
            np.nansum(np.abs(scores[each])) / len(scores[each]) for each in (signed[0], model)
        )
        if without > 10 * with_sign:
            raise InputError(
                f"{signed[0].place} has percent signs, and {model.place} seems to be in percent without "
                "them.",
                "Save both on one scale, with the sign in both or in neither.",
            )
