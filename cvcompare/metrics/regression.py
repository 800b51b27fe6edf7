"""Metrics of the errors in predicted numbers."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from cvcompare._util.arrays import Floats, quotient, ratio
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
from cvcompare.metrics.queries import Queries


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


def _rmse_by_query(rows: Predictions, queries: Queries) -> Floats:
    return np.sqrt(queries.mean(np.square(rows.y_pred - rows.y_true)))


def _wape(rows: Predictions) -> Score:
    errors, sizes = np.abs(rows.y_pred - rows.y_true), np.abs(rows.y_true)
    if not (size := rows.mean(sizes)):
        raise Undefined("the target is zero throughout")
    wape = rows.mean(errors) / size
    return with_influence(wape, (errors - wape * sizes) / size, row_loss=errors)


def _wape_by_query(rows: Predictions, queries: Queries) -> Floats:
    return quotient(queries.sum(np.abs(rows.y_pred - rows.y_true)), queries.sum(np.abs(rows.y_true)))


def _logged(rows: Predictions) -> Predictions:
    return replace(rows, y_true=np.log1p(rows.y_true), y_pred=np.log1p(rows.y_pred))


def _msle(rows: Predictions) -> Score:
    return _mse(_logged(rows))


def _rmsle(rows: Predictions) -> Score:
    return _rmse(_logged(rows))


def _rmsle_by_query(rows: Predictions, queries: Queries) -> Floats:
    return _rmse_by_query(_logged(rows), queries)


def _r2(rows: Predictions) -> Score:
    squares = np.square(rows.y_pred - rows.y_true)
    deviations = np.square(rows.y_true - rows.mean(rows.y_true))
    variance = rows.mean(deviations)
    if rows.y_true.min() == rows.y_true.max() or not variance:
        raise Undefined("the target never varies")
    unexplained = rows.mean(squares) / variance
    influence = (unexplained * deviations - squares) / variance
    return with_influence(1 - unexplained, influence, row_loss=squares)


def _r2_by_query(rows: Predictions, queries: Queries) -> Floats:
    squares, deviations = np.square(rows.y_pred - rows.y_true), np.square(queries.centred(rows.y_true))
    unexplained = quotient(queries.sum(squares), queries.sum(deviations))
    return np.where(queries.varies(rows.y_true), 1 - unexplained, np.nan)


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


def _medae_by_query(rows: Predictions, queries: Queries) -> Floats:
    errors = np.abs(rows.y_pred - rows.y_true)
    middles = queries.starts + np.array([queries.sizes - 1, queries.sizes]) // 2
    return np.asarray(errors.take(queries.order(errors).take(middles)).mean(axis=0))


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
    _error(
        "RMSE",
        "rootmeansquarederror rootmeansquareerror rmsep rmsd",
        score=_rmse,
        by_query=_rmse_by_query,
        of_one_row="squared error",
        per_row=False,
    ),
    _error("MAE", "meanabsoluteerror absoluteerror abserror abserr meanabserror l1loss", score=_mae),
    _error(
        "MAPE", "meanabsolutepercentageerror meanabsolutepercenterror", score=_mape, true_domain=_NOT_ZERO
    ),
    _error("sMAPE", score=_smape),
    _error("WAPE", score=_wape, by_query=_wape_by_query),
    _log_error("MSLE", "meansquaredlogerror meansquaredlogarithmicerror", score=_msle),
    _log_error(
        "RMSLE",
        "rootmeansquaredlogerror rootmeansquaredlogarithmicerror",
        score=_rmsle,
        by_query=_rmsle_by_query,
        of_one_row="squared log error",
        per_row=False,
    ),
    _error(
        "pinball loss",
        "quantileloss meanpinballloss",
        name="pinball",
        score=_pinball,
        needs_parameter=_QUANTILE,
    ),
    _error(
        "median absolute error",
        name="medae",
        score=_medae,
        by_query=_medae_by_query,
        of_one_row="absolute error",
    ),
    share(
        "R2",
        "rsq rsquared rsquare",
        low=-math.inf,
        per_row=False,
        takes=Takes.NUMBERS,
        score=_r2,
        by_query=_r2_by_query,
        of_one_row="squared error",
        chance=0,
    ),
)
