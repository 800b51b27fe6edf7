"""The score of the best constant prediction, which any working model should beat."""

import numpy as np

from cvcompare._util.arrays import Array
from cvcompare.analysis.scoring import score_run
from cvcompare.data import PairedData, Unit
from cvcompare.metrics import Takes, Undefined

_SAMPLE = 20_000  # Rows enough to choose the constant on.


def constant_score(data: PairedData, clip: float) -> float | None:
    """None where the values are no predictions, or the metric is the user's own."""
    if data.columns(Unit.PER) and data.target is None:  # Each value of --per has been scored.
        return data.metric.chance
    if data.target is None or data.metric.takes in (Takes.AS_SAVED, Takes.TOP_LABELS):
        return None
    if data.metric.chance is not None:
        return data.metric.chance
    like, rows = data.models[0].runs[0], np.arange(0, len(data), 1 + len(data) // _SAMPLE)

    def score(constant: Array, rows: Array | slice) -> float:
        return score_run(data, np.broadcast_to(constant, like.shape), clip, rows).value

    try:
        candidates = _constants(data, data.target.y_true[rows])
        best = max(candidates, key=lambda constant: data.metric.sign * score(constant, rows))
        if data.metric.takes is Takes.BINARY_SCORES:  # A constant ranks nothing, so the sample will do.
            return score(best, rows)
        return score(best, slice(None))
    except Undefined:
        return None


def _constants(data: PairedData, y_true: Array) -> list[Array]:
    assert data.target is not None and data.metric.takes is not None
    like = data.models[0].runs[0]
    if data.metric.takes is Takes.NUMBERS:
        found = [y_true.mean(axis=0), *np.quantile(y_true, [data.metric.parameter or 0.5, 0.25], axis=0)]
        return found + ([np.expm1(np.log1p(y_true).mean(axis=0))] if y_true.min() >= 0 else [])
    if data.metric.takes is Takes.BINARY_LABELS:
        return [np.ones((), bool)]
    if data.metric.takes.wants_labels:
        return [np.apply_along_axis(lambda column: np.bincount(column).argmax(), 0, y_true)]
    if like.ndim > y_true.ndim:
        return [np.bincount(y_true, minlength=like.shape[1]) / len(y_true)]
    return [y_true.mean(axis=0)]
