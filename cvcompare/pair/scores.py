"""Scores as they were saved, and whether they can be the metric that they are called."""

import math
from collections.abc import Sequence

import numpy as np

from cvcompare.arrays import Floats
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.plan.plans import MetricPlan, ModelPlan, Plan
from cvcompare.table import Table, labels

_SLACK = 1e-6
_GLANCE = 1000
_OFTEN_IN_PERCENT = ("mape", "smape", "wape")  # And as often not, with no bound to show which.


def read_scores(table: Table, model: ModelPlan) -> Floats:
    column, grades = model.values.columns[0], model.values.grades
    if grades is None:
        return table.numbers(column)
    codes, words = labels.coded(table.labels(column))
    return np.array([grades.get(word.lower(), math.nan) for word in words])[codes]


def check_scales(plan: Plan, measure: MetricPlan, values: Sequence[Sequence[Floats]]) -> None:
    """Values that the metric cannot take usually mean a flipped sign, and so a reversed answer."""
    _check_percent_signs(measure, values)
    if measure.own_metrics:
        return
    by_place = {model.place: own for model, own in zip(measure.models, values, strict=True)}
    _check_signs_agree(measure.metric, by_place)
    if not plan.trusts_range:
        check_range(measure.metric, by_place)


def _check_signs_agree(metric: Metric, values: dict[str, Sequence[Floats]]) -> None:
    """No direction suits one model's loss beside another's negated one."""
    if metric.vague or 0 not in (metric.low, metric.high):
        return
    negative = [place for place, runs in values.items() if np.all(runs[0][:_GLANCE] < 0)]
    positive = [place for place, runs in values.items() if np.all(runs[0][:_GLANCE] > 0)]
    if negative and positive:
        raise InputError(
            f"{metric.label} is negative in {negative[0]} and positive in {positive[0]}.",
            "Save both with the same sign. (scikit-learn negates losses, so that higher is better.)",
        )


def check_range(metric: Metric, values: dict[str, Sequence[Floats]]) -> None:
    if math.isinf(metric.low) and math.isinf(metric.high):
        return
    scale = 100 if metric.high == 1 and metric.low >= -1 else 1  # A share may be in percent.
    highest = {}
    for place, runs in values.items():
        low, high = min(float(np.nanmin(run)) for run in runs), max(float(np.nanmax(run)) for run in runs)
        if low < scale * metric.low - _SLACK or high > scale * metric.high + _SLACK:
            odd = low if low < scale * metric.low - _SLACK else high
            residuals = " If they are residuals, save their absolute values." if low < 0 < high else ""
            raise InputError(
                f"{place} has the value {odd:g}, which {metric.label} cannot take. Is the sign flipped?",
                "Say which way is better: --better higher or --better lower. (scikit-learn negates losses, "
                f"so that higher is better.){residuals}",
            )
        highest[place] = high
    percents = [place for place, high in highest.items() if high > 1 + _SLACK]
    shares = [place for place, high in highest.items() if 0 < high <= 1 + _SLACK]
    is_hundredfold = percents and shares and highest[percents[0]] > 30 * highest[shares[0]]
    if (scale == 100 and percents and shares) or (metric.name in _OFTEN_IN_PERCENT and is_hundredfold):
        raise InputError(
            f"{percents[0]} has {metric.label} in percent, and {shares[0]} seems to have it as a fraction.",
            f"Save both on one scale. If they are on one already, pass --better {metric.better}.",
        )


def _check_percent_signs(measure: MetricPlan, values: Sequence[Sequence[Floats]]) -> None:
    """14.5% is read as 0.145, which must not meet a 10.2 that is also in percent."""
    signed = [
        not model.values.grades
        and next(iter(model.runs.values())).store.numbers(model.values.columns[0]).has_percent
        for model in measure.models
    ]
    if all(signed) or not any(signed):
        return
    sizes = [float(np.nanmedian(np.abs(own[0]))) for own in values]
    with_sign = signed.index(True)
    for model, has_sign, size in zip(measure.models, signed, sizes, strict=True):
        if not has_sign and size > 10 * sizes[with_sign]:
            raise InputError(
                f"{measure.models[with_sign].place} has percent signs, and {model.place} seems to be in "
                "percent without them.",
                "Save both on one scale, with the sign in both or in neither.",
            )
