"""Weighted means of several models' predictions, with the weights that give the least squared error."""

from collections.abc import Sequence

import numpy as np
lazy from scipy.optimize import nnls

from cvcompare._util.arrays import PIECE, Floats, Ints, lines_by_code, pieces


def error_products(
    predictions: Sequence[Floats], y_true: Floats, rows: Ints, weights: Floats | None
) -> Floats:
    """For each pair of models, the sum over these rows of the product of their errors."""
    products = np.zeros((len(predictions), len(predictions)))
    for piece in pieces(len(rows), size=PIECE // 16):
        own = rows[piece]
        errors = np.array([each.take(own, axis=0) for each in predictions], np.float64)
        errors -= y_true[own]
        errors = errors.reshape(len(predictions), len(own), -1)  # There may be several classes or targets.
        if weights is not None:
            errors *= np.sqrt(weights[own, None])
        errors = errors.reshape(len(predictions), -1)
        products += errors @ errors.T
    return products


def least_squares_weights(products: Floats) -> Floats:
    """From `error_products`: the weights, none negative and summing to 1, with the least squared error."""
    count = len(products)
    variances, axes = np.linalg.eigh(products / (np.median(products.diagonal()) or 1))
    root = (axes * np.sqrt(np.maximum(variances, 0))).T
    # The last line pulls the sum toward 1. It falls short of that, but the proportions are exact.
    weights = nnls(np.vstack([root, np.ones(count)]), np.append(np.zeros(count), 1), maxiter=30 * count)[0]
    weights[weights < 1e-9 * weights.max()] = 0
    return np.asarray(weights / weights.sum())


def blend_by_folds(
    predictions: Sequence[Floats], y_true: Floats, folds: Ints, weights: Floats | None
) -> tuple[Floats, Floats]:
    """The blend, with each fold's weights fitted on the other folds, and the weights from all the rows."""
    rows_by_fold = lines_by_code(folds, int(folds.max()) + 1)
    products = np.array([error_products(predictions, y_true, rows, weights) for rows in rows_by_fold])
    by_fold = [
        least_squares_weights(np.delete(products, at, axis=0).sum(axis=0)) for at in range(len(products))
    ]
    blend = np.zeros(predictions[0].shape)
    for shares, own in zip(np.transpose(by_fold), predictions, strict=True):
        if shares.any():
            blend += (own.T * shares.take(folds)).T
    return blend, least_squares_weights(products.sum(axis=0))
