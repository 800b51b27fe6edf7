"""`--require not-worse`. With no gain the candidate is worse by just the margin, so a pass is false."""

import numpy as np
import pandas as pd
from scipy import special

from cvcompare import InputError, compare_rows
from tests.calibration.lines import GATE_BOUND, Call, Line, t_test, two_noisy
from tests.support import losses

MARGIN = 0.02
GATE = {"require": "not-worse", "margin": MARGIN}


def _t_test_passes(a, b):
    return np.mean(a - b) > -MARGIN and t_test(a + MARGIN, b)


def _passed(result, a, b):
    return Call(result.gate.holds, result.gate.holds, _t_test_passes(a, b))


def folds(rng, gain):
    """Each fold is a fit, with luck of its own."""
    fold = np.arange(1000) % 5
    a, b = two_noisy(rng, 5 + rng.exponential(size=1000), 0.3) + rng.normal(0, 0.04, (2, 5))[:, fold]
    b += MARGIN - gain
    return _passed(losses(a, b, {"fold": fold}, **GATE), a, b)


def tuned_on_public_rows(rng, gain):
    """The best on the public rows of 50 candidates that are all alike."""
    a = 5 + rng.exponential(size=600)
    tried = a + MARGIN - gain + rng.normal(scale=0.3, size=(50, 600))
    b = tried[tried[:, :200].mean(axis=1).argmin()]
    return _passed(losses(a, b, public_ids=np.arange(200), **GATE), a, b)


def drop_incomplete(rng, gain):
    """The worse candidate has no result for its hardest rows. The better one has every row."""
    a, b = two_noisy(rng, 5 + rng.exponential(size=300), 0.3)
    b += MARGIN - gain
    kept = np.ones(300, bool) if gain else b - a < np.quantile(b - a, 0.95)
    files = {
        "a": pd.DataFrame({"id": np.arange(300), "loss": a}),
        "b": pd.DataFrame({"id": np.flatnonzero(kept), "loss": b[kept]}),
    }
    plain = _t_test_passes(a[kept], b[kept])
    try:
        holds = compare_rows(files, drop_incomplete=True, **GATE).gate.holds
    except InputError as error:
        if "--drop-incomplete" not in str(error):
            raise
        return Call(False, False, plain)
    return Call(True, holds, plain)  # Any answer at all is false, where it should have refused.


def auc_gate_on_few_positives(rng, gain):
    """With no gain, the candidate's AUC is worse by just the margin."""
    truth = np.arange(200) < 12
    separation = np.array([[2.5], [1.75 + gain]])
    a, b = separation * truth + two_noisy(rng, rng.normal(size=200), 0.7)
    high, low = special.ndtr(np.array([2.5, 1.75]) / np.sqrt(2 * (1 + 0.7**2)))
    result = compare_rows({"a": a, "b": b}, truth=truth, metric="auc", require="not-worse", margin=high - low)
    return Call(result.gate.holds, result.gate.holds)


LINES = (
    Line("A fold column", folds, 0.13, GATE_BOUND),
    Line("A candidate tuned on the public rows", tuned_on_public_rows, 0.05, GATE_BOUND),
    Line("`--drop-incomplete` drops rows, and is not refused", drop_incomplete, 0.085, 0, studies=200),
    Line("AUC, 12 positives", auc_gate_on_few_positives, 1.5, GATE_BOUND),
)
