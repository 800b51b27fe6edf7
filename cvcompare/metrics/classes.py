"""Metrics of classes that are means of rows."""

from functools import partial

import numpy as np

from cvcompare._util.arrays import Floats, Ints
from cvcompare.metrics.base import Parameter, Predictions, Score, Takes, loss, mean_of, share


def _chance_of_truth(rows: Predictions) -> Floats:
    if rows.y_pred.ndim == 1:
        return np.where(rows.y_true, rows.y_pred, 1 - rows.y_pred)
    return np.take_along_axis(rows.y_pred, rows.y_true[:, None], axis=1)[:, 0]


def _neg_log_prob(chances: Floats, clip: float) -> Floats:
    losses = np.clip(chances, clip, 1 - clip)
    np.log(losses, out=losses)
    return np.negative(losses, out=losses)


def _log_loss_by_label(rows: Predictions, piece: slice | Ints) -> Floats:
    chances = rows.y_pred[piece]
    by_label = np.array([1 - chances, chances]) if chances.ndim == 1 else chances.T
    return _neg_log_prob(by_label, rows.clip)[:, None]


def _log_loss(rows: Predictions) -> Score:
    chances = _chance_of_truth(rows)
    losses = _neg_log_prob(chances, rows.clip)
    return Score(
        rows.mean(losses),
        losses,
        is_mean=True,
        clipped=int(np.count_nonzero(chances < rows.clip)),
        loss_by_label=partial(_log_loss_by_label, rows),
    )


def _brier(rows: Predictions) -> Score:
    if rows.y_pred.ndim == 1:
        return mean_of(rows, np.square(rows.y_pred - rows.y_true))
    squares = np.einsum("ij,ij->i", rows.y_pred, rows.y_pred)
    return mean_of(rows, squares - 2 * _chance_of_truth(rows) + 1)


def _accuracy(rows: Predictions) -> Score:
    return mean_of(rows, (rows.y_true == rows.y_pred).astype(np.float64))


def _error_rate(rows: Predictions) -> Score:
    return mean_of(rows, (rows.y_true != rows.y_pred).astype(np.float64))


def _average_precision_at_k(rows: Predictions) -> Score:
    """A true class that ties with others has an equal share of each of the places that they span."""
    found, total = np.zeros((2, len(rows.y_true)))
    for place, is_right in enumerate(rows.y_pred.T, 1):
        found += is_right
        total += is_right * np.maximum(found, 1) / place
    return mean_of(rows, total / np.minimum(rows.y_true, rows.parameter))


_GUESSES = Parameter("K", "a number of guesses up to 1,000, as in map@3", lambda k: k in range(1, 1001))

METRICS = (
    loss(
        "log loss",
        "mlogloss mnlogloss binarylogloss multilogloss crossentropy crossentropyloss bce bceloss "
        "binarycrossentropy categoricalcrossentropy",
        name="logloss",
        takes=Takes.PROBABILITIES,
        score=_log_loss,
    ),
    loss(
        "Brier score",
        "brierscore brierloss brierscoreloss brierclass bbrier mbrier",
        name="brier",
        takes=Takes.PROBABILITIES,
        score=_brier,
    ),
    share("accuracy", "acc accuracies correct iscorrect", takes=Takes.LABELS, score=_accuracy),
    # On one label a row, each of these is the accuracy.
    *(share(f"{name} micro", takes=Takes.LABELS, score=_accuracy) for name in ("F1", "precision", "recall")),
    loss(
        "error rate",
        "classifce mmce misclassification misclassificationrate zerooneloss",
        high=1,
        takes=Takes.LABELS,
        score=_error_rate,
    ),
    share(
        "mAP",
        "meanaverageprecision",
        takes=Takes.TOP_LABELS,
        score=_average_precision_at_k,
        needs_parameter=_GUESSES,
    ),
)
