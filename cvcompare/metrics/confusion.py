"""Metrics of the confusion matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cvcompare._util.arrays import Floats, ratio
from cvcompare.metrics.base import Metric, Predictions, Score, Takes, Undefined, share
from cvcompare.metrics.jackknife import Classes, Confusion, jackknife

OfClass = Callable[[Classes], Floats]


def _precision(classes: Classes) -> Floats:
    return ratio(classes.hit, classes.predicted)


def _recall(classes: Classes) -> Floats:
    return ratio(classes.hit, classes.true)


def _f1(classes: Classes) -> Floats:
    return ratio(2 * classes.hit, classes.true + classes.predicted)


def _of_positive_class(of_class: OfClass, rows: Predictions) -> Score:
    if not rows.y_true.any():
        raise Undefined("no row is of the positive class")
    return jackknife(lambda matrix: matrix.sum(lambda c: of_class(c) * (c.number == 1)), rows)


def _macro(of_class: OfClass, matrix: Confusion) -> Floats:
    """Over the true classes. A label that no row has scores 0, and is only a miss of the row's own class."""
    return matrix.sum(of_class) / matrix.sum(lambda c: c.true > 0)


def _weighted(of_class: OfClass, matrix: Confusion) -> Floats:
    return matrix.sum(lambda c: of_class(c) * c.true) / matrix.n


def _mcc(matrix: Confusion) -> Floats:
    agreement = matrix.n * matrix.sum(lambda c: c.hit) - matrix.sum(lambda c: c.true * c.predicted)
    true_spread = matrix.n**2 - matrix.sum(lambda c: c.true**2)
    predicted_spread = matrix.n**2 - matrix.sum(lambda c: c.predicted**2)
    return ratio(agreement, np.sqrt(np.maximum(true_spread * predicted_spread, 0)))


def _kappa(matrix: Confusion) -> Floats:
    expected_misses = matrix.n - matrix.sum(lambda c: c.true * c.predicted) / matrix.n
    return 1 - ratio(matrix.n - matrix.sum(lambda c: c.hit), expected_misses)


def _quadratic_kappa(matrix: Confusion) -> Floats:
    squares = matrix.sum(lambda c: (c.true + c.predicted) * c.number**2)
    product = matrix.sum(lambda c: c.true * c.number) * matrix.sum(lambda c: c.predicted * c.number)
    return 1 - ratio(matrix.squared_distance(), squares - 2 * product / matrix.n)


def _beyond_chance(of_matrix: Callable[[Confusion], Floats], rows: Predictions) -> Score:
    if rows.y_true.min() == rows.y_true.max():
        raise Undefined("the target has only one class")
    return jackknife(of_matrix, rows)


def _agreement(label: str, aliases: str, of_matrix: Callable[[Confusion], Floats], **more: Any) -> Metric:
    settings = {"low": -1, "per_row": False, "takes": Takes.LABELS, "chance": 0} | more
    return share(label, aliases, score=partial(_beyond_chance, of_matrix), **settings)


def _with_averages(label: str, aliases: str, of_class: OfClass, **more: Any) -> list[Metric]:
    """The metric of the positive class, and its means over all the classes."""
    binary = share(
        label, aliases, takes=Takes.BINARY_LABELS, score=partial(_of_positive_class, of_class), **more
    )
    means = [
        share(f"{label} {name}", takes=Takes.LABELS, score=partial(jackknife, partial(average, of_class)))
        for name, average in (("macro", _macro), ("weighted", _weighted))
    ]
    return [binary, *means]


METRICS = (
    *_with_averages("F1", "fscore fmeasure fmeas", _f1),
    *_with_averages("precision", "prec ppv positivepredictivevalue pospredvalue", _precision),
    # Calling every row positive has a perfect recall, and is no yardstick.
    *_with_averages("recall", "sensitivity sens tpr truepositiverate", _recall, chance=0),
    share(
        "balanced accuracy",
        "bacc balacc balaccuracy balancedacc",
        takes=Takes.LABELS,
        score=partial(jackknife, partial(_macro, _recall)),
    ),
    _agreement("MCC", "matthewscorrcoef matthewscorrelation", _mcc),
    _agreement("kappa", "kap cohenkappa cohenskappa", _kappa),
    _agreement("QWK", "quadratickappa quadraticweightedkappa", _quadratic_kappa, takes=Takes.ORDERED_LABELS),
)
