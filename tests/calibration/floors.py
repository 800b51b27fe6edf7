"""Floors and ceilings. With no gain the bound is the candidate's true score, so a pass is false."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from cvcompare import compare_rows
from tests.calibration.lines import GATE_BOUND, Call, Line, t_test


def _passed(result, plain=np.nan):
    return Call(result.gate.holds, result.gate.holds, plain)


def _of_scores(a, b, metric, sign, bound, **columns):
    table = pd.DataFrame({"id": np.arange(len(a)), f"a_{metric}": a, f"b_{metric}": b, **columns})
    is_past = b.mean() > bound if sign == ">=" else b.mean() < bound
    plain = is_past and (not np.ptp(b) or t_test(b, bound))
    return _passed(compare_rows(table, require=f"{metric}{sign}{bound}"), plain)


def _of_predictions(a, b, truth, require, **options):
    metric = require.partition("=")[0][:-1]
    return _passed(compare_rows({"a": a, "b": b}, truth=truth, metric=metric, require=require, **options))


def right_or_wrong(rows, share, rng, gain):
    a, b = (rng.random((2, rows)) < share).astype(float)
    return _of_scores(a, b, "accuracy", ">=", share - gain)


def right_or_wrong_by_patient(rng, gain):
    patient = np.arange(400) // 10
    a, b = (rng.random((2, 400)) < rng.beta(4, 1, 40)[patient]).astype(float)
    return _of_scores(a, b, "accuracy", ">=", 0.8 - gain, patient_id=patient)


def squared_errors(rows, rng, gain):
    return _of_scores(*rng.chisquare(1, (2, rows)), "mse", "<=", 1 + gain)


def lognormal_loss(rows, rng, gain):
    return _of_scores(*rng.lognormal(-0.5, 1, (2, rows)), "loss", "<=", 1 + gain)


def loss_of_five_runs(rng, gain):
    runs = rng.exponential(size=300) + rng.normal(2, 0.15, (2, 5, 1)) + rng.normal(0, 0.1, (2, 5, 300))
    result = compare_rows(
        {"a": list(runs[0]), "b": list(runs[1])}, metric="loss", require=f"loss<={3 + gain}"
    )
    return _passed(result, runs[1].mean() < 3 + gain and t_test(runs[1].mean(axis=0), 3 + gain))


def sharp_log_loss(rng, gain):
    """Calibrated log odds, for classes four SDs apart. Most samples hold few confident misses."""
    truth = rng.random(100) < 0.5
    a, b = special.expit(np.where(truth, 8, -8) + 4 * rng.normal(size=(2, 100)))
    points, weights = np.polynomial.hermite_e.hermegauss(100)
    true_loss = np.average(np.logaddexp(0, -8 - 4 * points), weights=weights)
    return _of_predictions(a, b, truth, f"logloss<={true_loss + gain}")


def auc(positives, true_auc, rng, gain):
    """The positives' scores vary twice as much as the others', so a few of them make most of the loss."""
    truth = np.arange(positives + 400) < positives
    separation = special.ndtri(true_auc) * np.sqrt(5)
    a, b = separation * truth + (1 + truth) * rng.normal(size=(2, len(truth)))
    return _of_predictions(a, b, truth, f"auc>={true_auc - gain}")


def auc_blind_to_some(positives, rng, gain):
    """One positive in five looks like a negative."""
    truth = np.arange(positives + 400) < positives
    a, b = 3 * truth * (rng.random((2, len(truth))) > 0.2) + rng.normal(size=(2, len(truth)))
    return _of_predictions(a, b, truth, f"auc>={0.1 + 0.8 * special.ndtr(3 / np.sqrt(2)) - gain}")


def recall(rng, gain):
    truth = np.arange(300) < 30
    a, b = rng.random((2, 300)) < np.where(truth, 0.85, 0.1)
    return _of_predictions(a, b, truth, f"recall>={0.85 - gain}")


def r2(rng, gain):
    truth = rng.normal(size=100)
    return _of_predictions(*(truth + rng.normal(0, 0.5, (2, 100))), truth, f"r2>={0.75 - gain}")


def median_error(rng, gain):
    truth = rng.normal(size=100)
    a, b = truth + rng.exponential(size=(2, 100))
    return _of_predictions(a, b, truth, f"medae<={np.log(2) + gain}", draws=100)


LINES = (
    *(
        Line(name, design, gain, GATE_BOUND)
        for name, design, gain in [
            ("0/1 scores, 50 rows, 90% right", partial(right_or_wrong, 50, 0.9), 0.2),
            ("0/1 scores, 500 rows, 80% right", partial(right_or_wrong, 500, 0.8), 0.06),
            ("0/1 scores of 40 patients, no flag", right_or_wrong_by_patient, 0.13),
            ("Squared errors, 100 rows", partial(squared_errors, 100), 0.65),
            ("A lognormal loss, 1,000 rows", partial(lognormal_loss, 1000), 0.16),
            ("A loss, 5 runs", loss_of_five_runs, 0.35),
            ("Log loss of a sharp model, 100 rows", sharp_log_loss, 0.3),
            ("AUC of 0.9, 20 positives", partial(auc, 20, 0.9), 0.25),
            ("AUC of 0.75, 35 positives", partial(auc, 35, 0.75), 0.2),
            ("AUC of 0.97, 50 positives", partial(auc, 50, 0.97), 0.09),
            ("AUC, blind to a fifth of 30 positives", partial(auc_blind_to_some, 30), 0.18),
            ("The same, 200 positives", partial(auc_blind_to_some, 200), 0.06),
            ("Recall, 30 positives", recall, 0.3),
            ("R2, 100 rows", r2, 0.2),
        ]
    ),
    Line("Bootstrap of the median error, 100 rows", median_error, 0.35, GATE_BOUND),
    Line("A lognormal loss, 30 rows", partial(lognormal_loss, 30), 1.5, None),
)
