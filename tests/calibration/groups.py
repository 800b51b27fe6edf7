"""Rows that go together, with the flag that says so and without it."""

import numpy as np
import pandas as pd

from cvcompare import compare_rows
from tests.calibration.lines import Line, persistent, t_test, two_noisy, verdict
from tests.support import losses

DAYS = pd.date_range("2020-01-01", periods=1000).to_numpy()
ID_COLUMNS = ("patient_id", "site", "store_id", "user_id", "customer_id", "device_id")


def _with_luck(rng, group, scale):
    """Each model has luck of its own in each group."""
    luck = rng.normal(scale=scale, size=(2, group.max() + 1))
    return 9 + luck[:, group] + rng.normal(size=(2, len(group)))


def uneven_groups(rng, gain):
    site = np.repeat(np.arange(20), 1 + rng.lognormal(3, 1, 20).astype(int))
    a, b = _with_luck(rng, site, 0.5)
    return verdict(losses(a + gain, b, {"site": site}, group="site"), t_test(a, b))


def patients(rng, gain):
    patient = np.repeat(np.arange(60), 1 + rng.poisson(9, 60))
    a, b = _with_luck(rng, patient, 0.5)
    return verdict(losses(a + gain, b, {"patient_id": patient}), t_test(a, b))


def blocks(rng, gain):
    a, b = persistent(rng, 2000) ** 2
    return verdict(losses(a + gain, b, blocks=20), t_test(a, b))


def dates(rng, gain):
    a, b = persistent(rng, 1000) ** 2
    return verdict(losses(a + gain, b, {"date": DAYS}), t_test(a, b))


def stores_by_dates(rng, gain):
    store, day = np.divmod(np.arange(2000), 100)
    a, b = _with_luck(rng, store, 0.2) + 0.2 * persistent(rng, 100, 0.5)[:, day]
    return verdict(losses(a + gain, b, {"store_id": store, "date": DAYS[day]}), t_test(a, b))


def irrelevant_ids(rng, gain):
    """The rows and the gain of `rows.independent_rows`, so the two powers show what such columns cost."""
    a, b = two_noisy(rng, rng.normal(size=500)) ** 2
    columns = {name: rng.integers(12 + 8 * place, size=500) for place, name in enumerate(ID_COLUMNS)}
    return verdict(losses(a + gain, b, columns), t_test(a, b))


def lucky_folds(rng, gain):
    """Only the folds show the luck of training."""
    fold = np.arange(1000) % 5
    scores = 5 + rng.normal(scale=0.3, size=(11, 1000)) + rng.normal(scale=0.04, size=(11, 5))[:, fold]
    scores[-1] -= gain
    table = pd.DataFrame(scores.T).add_prefix("m").assign(fold=fold)
    return verdict(compare_rows(table, better="lower", baseline="m0"))


def six_sites(rng, gain):
    site = np.arange(6).repeat(100)
    a, b = _with_luck(rng, site, 0.3)
    return verdict(losses(a + gain, b, {"site": site}), t_test(a, b))


def long_memory(rng, gain):
    """Each day keeps nine tenths of the luck of the day before."""
    a, b = 9 + persistent(rng, 100, 0.9)
    return verdict(losses(a + gain, b, {"date": DAYS[:100]}), t_test(a, b))


LINES = (
    Line("20 uneven groups, `--group`", uneven_groups, 0.95),
    Line("A `patient_id` column, no flag", patients, 0.4),
    Line("Errors that persist, `--blocks 20`", blocks, 0.35),
    Line("Errors that persist, a date column, no flag", dates, 0.5),
    Line("20 stores by 100 dates, no flag", stores_by_dates, 0.35),
    Line("Six id columns that do not matter", irrelevant_ids, 0.55),
    Line("Six sites, no flag", six_sites, 0.8, 0.08),
    Line("100 dates with long memory, no flag", long_memory, 4),
    Line("10 candidates, with luck from fold to fold", lucky_folds, 0.16, studies=600),
)
