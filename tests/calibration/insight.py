"""Searches and blends, which are fitted on some rows and tested on others."""

import numpy as np
import pandas as pd

from cvcompare import compare_rows
from cvcompare.stats.blends import least_squares_weights
from cvcompare.stats.cuts import worst_cut
from tests.calibration.lines import Call, Line, t_test, two_noisy
from tests.support import losses


def _search(a, b, features, **others):
    """The plain test takes the worst cut, and tests it on the rows that chose it."""
    columns = {f"x{number}": values for number, values in enumerate(features, 10)}
    comparison = losses(a, b, columns | others, by="auto").comparisons[0]
    worse = [segment.by for segment in comparison.segments if segment.verdict == "worse"]
    lowest = min(worst_cut(a - b, values, 30).score for values in features)
    return Call(bool(worse), "x10" in worse, lowest < -1.96 * np.std(a - b))


def fault_in_a_tail(rng, fault):
    features = rng.normal(size=(10, 10_000))
    a, b = two_noisy(rng, 6 + rng.exponential(size=10_000), 0.5**0.5)
    return _search(a, b + fault * (features[0] > 2.054), features)


def features_of_patients(rng, fault):
    """Luck and features are the same on all ten rows of a patient. A fifth of the patients have the fault."""
    patient = np.arange(300).repeat(10)
    features = rng.normal(size=(5, 300))[:, patient]
    a, b = 9 + rng.normal(scale=0.5, size=(2, 300))[:, patient] + rng.normal(size=(2, 3000))
    return _search(a, b + fault * (features[0] > 0.84), features, patient_id=patient)


def blend_of_many(rng, own_error):
    """With no error of its own, the first model is the best there can be. The plain test uses no folds."""
    signal = rng.normal(scale=2, size=200)
    truth = signal + rng.normal(size=200)
    models = signal + rng.normal(size=(50, 200)) * np.r_[own_error, np.full(49, 0.7)][:, None]
    result = compare_rows(pd.DataFrame(models.T).add_prefix("pred_m"), truth=truth, metric="mse", blend=True)
    errors = models - truth
    best, blend = (
        errors[np.square(errors).mean(axis=1).argmin()],
        least_squares_weights(errors @ errors.T) @ errors,
    )
    is_better = result.comparisons[0].verdict == "better"
    return Call(is_better, is_better, t_test(best**2, blend**2))


LINES = (
    Line("`--by auto`, 10 columns, a fault in 2% of 10,000 rows", fault_in_a_tail, 0.5, studies=600),
    Line("`--by auto`, with a `patient_id` column", features_of_patients, 0.9, studies=600),
    Line("`--blend` of 50 models on 200 rows", blend_of_many, 0.7, studies=400),
)
