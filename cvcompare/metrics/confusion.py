"""Metrics of the confusion matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cvcompare._util.arrays import Floats, ratio
from cvcompare.metrics.base import Metric, Predictions, Score, Takes, Undefined, share
from cvcompare.metrics.jackknife import Classes, Confusion, jackknife
from cvcompare.metrics.queries import Queries
from cvcompare.metrics.query_confusions import QueryConfusions

OfClass = Callable[[Classes], Floats]
Matrix = Confusion | QueryConfusions
Formula = Callable[[Matrix], Floats]


def _precision(classes: Classes) -> Floats:
    return ratio(classes.hit, classes.predicted)


def _recall(classes: Classes) -> Floats:
    return ratio(classes.hit, classes.true)


def _f1(classes: Classes) -> Floats:
    return ratio(2 * classes.hit, classes.true + classes.predicted)


def _of_positive_class(of_class: OfClass, matrix: Matrix) -> Floats:
    return matrix.sum(lambda c: of_class(c) * (c.number == 1))


def _macro(of_class: OfClass, matrix: Matrix) -> Floats:
    """Over the true classes. A label that no row has scores 0, and is only a miss of the row's own class."""
    return matrix.sum(of_class) / matrix.sum(lambda c: c.true > 0)


def _weighted(of_class: OfClass, matrix: Matrix) -> Floats:
    return matrix.sum(lambda c: of_class(c) * c.true) / matrix.n


def _mcc(matrix: Matrix) -> Floats:
    agreement = matrix.n * matrix.sum(lambda c: c.hit) - matrix.sum(lambda c: c.true * c.predicted)
    true_spread = matrix.n**2 - matrix.sum(lambda c: c.true**2)
    predicted_spread = matrix.n**2 - matrix.sum(lambda c: c.predicted**2)
    return ratio(agreement, np.sqrt(np.maximum(true_spread * predicted_spread, 0)))


def _kappa(matrix: Matrix) -> Floats:
    expected_misses = matrix.n - matrix.sum(lambda c: c.true * c.predicted) / matrix.n
    return 1 - ratio(matrix.n - matrix.sum(lambda c: c.hit), expected_misses)


def _quadratic_kappa(matrix: Matrix) -> Floats:
    squares = matrix.sum(lambda c: (c.true + c.predicted) * c.number**2)
    product = matrix.sum(lambda c: c.true * c.number) * matrix.sum(lambda c: c.predicted * c.number)
    return 1 - ratio(matrix.squared_distance(), squares - 2 * product / matrix.n)


def _by_query(formula: Formula, rows: Predictions, queries: Queries) -> Floats:
    return formula(QueryConfusions(rows, queries))


def _with_positives(formula: Formula, rows: Predictions) -> Score:
    if not rows.y_true.any():
        raise Undefined("no row is of the positive class")
    return jackknife(formula, rows)


def _with_positives_by_query(formula: Formula, rows: Predictions, queries: Queries) -> Floats:
    return np.where(queries.sum(rows.y_true) > 0, _by_query(formula, rows, queries), np.nan)


def _beyond_chance(formula: Formula, rows: Predictions) -> Score:
    if rows.y_true.min() == rows.y_true.max():
        raise Undefined("the target has only one class")
    return jackknife(formula, rows)


def _beyond_chance_by_query(formula: Formula, rows: Predictions, queries: Queries) -> Floats:
    return np.where(queries.varies(rows.y_true), _by_query(formula, rows, queries), np.nan)


def _of_classes(label: str, aliases: str, formula: Formula) -> Metric:
    score, by_query = partial(jackknife, formula), partial(_by_query, formula)
    return share(label, aliases, takes=Takes.LABELS, score=score, by_query=by_query)


def _agreement(label: str, aliases: str, formula: Formula, **more: Any) -> Metric:
    settings = {"low": -1, "per_row": False, "takes": Takes.LABELS, "chance": 0} | more
    score, by_query = partial(_beyond_chance, formula), partial(_beyond_chance_by_query, formula)
    return share(label, aliases, score=score, by_query=by_query, **settings)


def _with_averages(label: str, aliases: str, of_class: OfClass, **more: Any) -> list[Metric]:
    """The metric of the positive class, and its means over all the classes."""
    formula = partial(_of_positive_class, of_class)
    score, by_query = partial(_with_positives, formula), partial(_with_positives_by_query, formula)
    return [
        share(label, aliases, takes=Takes.BINARY_LABELS, score=score, by_query=by_query, **more),
        _of_classes(f"{label} macro", "", partial(_macro, of_class)),
        _of_classes(f"{label} weighted", "", partial(_weighted, of_class)),
    ]


METRICS = (
    *_with_averages("F1", "fscore fmeasure fmeas", _f1),
    *_with_averages("precision", "prec ppv positivepredictivevalue pospredvalue", _precision),
    # Calling every row positive has a perfect recall, and is no yardstick.
    *_with_averages("recall", "sensitivity sens tpr truepositiverate", _recall, chance=0),
    _of_classes("balanced accuracy", "bacc balacc balaccuracy balancedacc", partial(_macro, _recall)),
    _agreement("MCC", "matthewscorrcoef matthewscorrelation", _mcc),
    _agreement("kappa", "kap cohenkappa cohenskappa", _kappa),
    _agreement("QWK", "quadratickappa quadraticweightedkappa", _quadratic_kappa, takes=Takes.ORDERED_LABELS),
)
