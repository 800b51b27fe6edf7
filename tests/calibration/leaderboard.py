"""Gaps between public and local scores. Here the gain is a real shift on the public rows."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import cvcompare
from tests.calibration.lines import Call, Line, t_test, two_noisy, verdict
from tests.support import losses

NAMES = [f"exp{number:02}" for number in range(20)]


def gap(of_gain, rng, shift):
    a, b = two_noisy(rng, rng.normal(size=2000), 0.3) ** 2
    a[:100] += shift
    result = losses(a, b, public_ids=np.arange(100))
    found, values = (result.comparisons[0].gap, a - b) if of_gain else (result.models[0].gap, a)
    plain = stats.ttest_ind(values[:100], values[100:], equal_var=False).pvalue < 0.05
    return Call(found.beyond_noise, found.beyond_noise, plain)


def twenty_submissions(rng, shift):
    """They differ in skill. The last is the weakest, and the one that shifts."""
    noise = np.linspace(0.3, 0.5, 20)[:, None]
    errors = (rng.normal(size=1500) + noise * rng.normal(size=(20, 1500))) ** 2
    public = errors[:, 1000:].mean(axis=1)
    public[-1] -= shift
    log = pd.DataFrame({"name": NAMES, "public": public.round(5)})
    local = dict(zip(NAMES, errors[:, :1000], strict=True))
    submissions = cvcompare.track(log, local, metric="mse", public_size=500).track.submissions
    return Call(any(each.beyond_noise for each in submissions), submissions[-1].beyond_noise)


def log_alone(rng, leak):
    """The rule of thumb that doubts the best local score. A leak lifts the first model's, and no other."""
    skill = rng.normal(0.8, 0.01, 20)
    local, public = skill + rng.normal(0, [[0.002], [0.005]], (2, 20))
    local[0] += leak
    log = pd.DataFrame({"name": NAMES, "cv": local.round(5), "lb": public.round(5)})
    doubted = cvcompare.track(log, metric="auc").track.best_local_suspect
    return Call(doubted, doubted)


def _patients(rng, count):
    """Two models' losses on 20 rows of each patient, with luck of their own in each."""
    patient = np.arange(count).repeat(20)
    return *(
        9 + rng.normal(scale=0.5, size=(2, count))[:, patient] + rng.normal(size=(2, len(patient)))
    ), patient


def gap_with_patients(rng, shift):
    """A fifth of the patients are public."""
    a, b, patient = _patients(rng, 100)
    a[:400] += shift
    found = losses(a, b, {"patient_id": patient}, public_ids=np.arange(400)).comparisons[0].gap
    plain = stats.ttest_ind((a - b)[:400], (a - b)[400:], equal_var=False).pvalue < 0.05
    return Call(found.beyond_noise, found.beyond_noise, plain)


def as_many_rows_as_planned(rng, gain):
    """`power` plans for a gain of 0.25 from 60 patients. A new study then has the rows that it asks for."""
    a, b, patient = _patients(rng, 60)
    pilot = pd.DataFrame({"patient_id": patient, "a_loss": a, "b_loss": b})
    rows = cvcompare.power(pilot, gain=0.25, sizes=[10**6]).power.rows_needed.paired
    a, b, patient = _patients(rng, -(-rows // 20))
    return verdict(losses(a + gain, b, {"patient_id": patient}), t_test(a, b))


LINES = (
    Line("A model's gap, 100 public rows", partial(gap, False), 0.55),
    Line("The gain's gap, the same rows", partial(gap, True), 0.3),
    Line("Any `beyond_noise` among 20 submissions", twenty_submissions, 0.35, studies=300),
    Line('"Do not trust", from a log of 20 alone', log_alone, 0.05, studies=500),
    Line("The gain's gap, with a `patient_id` column", gap_with_patients, 0.65),
    Line("As many rows as `power` asks for, with patients", as_many_rows_as_planned, 0.25),
)
