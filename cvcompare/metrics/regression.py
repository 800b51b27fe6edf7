"""Metrics of the errors in predicted numbers."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from cvcompare._util.arrays import ratio
from cvcompare.metrics.base import (
    Domain,
    Parameter,
    Predictions,
    Score,
    Takes,
    Undefined,
    loss,
    mean_of,
    share,
    with_influence,
)


def _mse(rows: Predictions) -> Score:
    return mean_of(rows, np.square(rows.y_pred - rows.y_true))


def _mae(rows: Predictions) -> Score:
    return mean_of(rows, np.abs(rows.y_pred - rows.y_true))


def _mape(rows: Predictions) -> Score:
    return mean_of(rows, np.abs((rows.y_pred - rows.y_true) / rows.y_true))


def _smape(rows: Predictions) -> Score:
    errors = np.abs(rows.y_pred - rows.y_true)
    return mean_of(rows, ratio(2 * errors, np.abs(rows.y_true) + np.abs(rows.y_pred)))


def _pinball(rows: Predictions) -> Score:
    shortfall = rows.y_true - rows.y_pred
    return mean_of(rows, np.maximum(rows.parameter * shortfall, (rows.parameter - 1) * shortfall))


def _rmse(rows: Predictions) -> Score:
    squares = np.square(rows.y_pred - rows.y_true)
    root = math.sqrt(rows.mean(squares))
    pseudo_values = squares / (2 * root) + root / 2 if root else squares
    return Score(root, pseudo_values, row_loss=squares)


def _logged(rows: Predictions) -> Predictions:
    return replace(rows, y_true=np.log1p(rows.y_true), y_pred=np.log1p(rows.y_pred))


def _msle(rows: Predictions) -> Score:
    return _mse(_logged(rows))


def _rmsle(rows: Predictions) -> Score:
    return _rmse(_logged(rows))


def _r2(rows: Predictions) -> Score:
    squares = np.square(rows.y_pred - rows.y_true)
    deviations = np.square(rows.y_true - rows.mean(rows.y_true))
    variance = rows.mean(deviations)
    if rows.y_true.min() == rows.y_true.max() or not variance:
        raise Undefined("the target never varies")
    unexplained = rows.mean(squares) / variance
    influence = (unexplained * deviations - squares) / variance
    return with_influence(1 - unexplained, influence, row_loss=squares)


def _medae(rows: Predictions) -> Score:
    errors = rows.y_pred - rows.y_true
    np.abs(errors, out=errors)
    if rows.weights is None:
        # One partition, where np.median makes three and takes twice as long.
        middle = len(errors) // 2
        halves = np.partition(errors, middle)
        lower = halves[: (len(errors) + 1) // 2].max()
        return Score(float((lower + halves[middle]) / 2), row_loss=errors)
    order = np.argsort(errors)
    reached = rows.weights[order].cumsum()
    middles = [np.searchsorted(reached, reached[-1] / 2, side) for side in ("left", "right")]
    return Score(float(errors[order[middles]].mean()), row_loss=errors)


_NOT_ZERO = Domain("a target that is not zero", lambda values: values == 0)
_HAS_LOG = Domain("values above -1", lambda values: values <= -1)
_QUANTILE = Parameter("Q", "a quantile between 0 and 1, as in pinball@0.9", lambda q: 0 < q < 1)

_error = partial(loss, takes=Takes.NUMBERS)
_log_error = partial(_error, true_domain=_HAS_LOG, predicted_domain=_HAS_LOG)

METRICS = (
    _error(
        "MSE",
        "meansquarederror meansquareerror squarederror squareerror sqerror sqerr l2loss msep",
        score=_mse,
    ),
    _error("RMSE", "rootmeansquarederror rootmeansquareerror rmsep rmsd", score=_rmse, per_row=False),
    _error("MAE", "meanabsoluteerror absoluteerror abserror abserr meanabserror l1loss", score=_mae),
    _error(
        "MAPE", "meanabsolutepercentageerror meanabsolutepercenterror", score=_mape, true_domain=_NOT_ZERO
    ),
    _error("sMAPE", score=_smape),
    _log_error("MSLE", "meansquaredlogerror meansquaredlogarithmicerror", score=_msle),
    _log_error(
        "RMSLE", "rootmeansquaredlogerror rootmeansquaredlogarithmicerror", score=_rmsle, per_row=False
    ),
    _error(
        "pinball loss",
        "quantileloss meanpinballloss",
        name="pinball",
        score=_pinball,
        needs_parameter=_QUANTILE,
    ),
    _error("median absolute error", name="medae", score=_medae),
    share(
        "R2", "rsq rsquared rsquare", low=-math.inf, per_row=False, takes=Takes.NUMBERS, score=_r2, chance=0
    ),
)
