"""Several training runs of each model, on the same rows."""

from functools import partial

import numpy as np
import pandas as pd

from cvcompare import compare_rows
from tests.calibration.lines import Line, t_test, two_noisy, verdict

ROWS = 200


def compare_runs(rng, luck, gain):
    """`luck` is what each run of each of the two models adds to the loss of every row."""
    count = luck.shape[1]
    by_row = two_noisy(rng, 5 + rng.exponential(size=ROWS), 0.3)
    a, b = by_row[:, None] + luck[..., None] + rng.normal(scale=0.3, size=(2, count, ROWS))
    seed, row = np.divmod(np.arange(count * ROWS), ROWS)
    table = pd.DataFrame({"id": row, "seed": seed, "a_loss": a.ravel() + gain, "b_loss": b.ravel()})
    return verdict(compare_rows(table), t_test(a.mean(axis=0), b.mean(axis=0)))


def five_seeds(rng, gain):
    return compare_runs(rng, rng.normal(scale=0.2, size=(2, 5)), gain)


def one_steadier(count, rng, gain):
    """Unlike spreads are the hard case for few runs."""
    return compare_runs(rng, rng.normal(scale=[[0.03], [0.15]], size=(2, count)), gain)


def one_against_five(rng, gain):
    luck, by_row = rng.normal(scale=0.1, size=(6, 1)), 5 + rng.exponential(size=ROWS)
    *old, new = by_row + luck + rng.normal(scale=0.3, size=(6, ROWS))
    result = compare_rows({"a": [run + gain for run in old], "b": new}, better="lower")
    return verdict(result, t_test(np.mean(old, axis=0), new))


LINES = (
    Line("Five seeds of each model", five_seeds, 0.5),
    *(
        Line(f"{count} runs, one model steadier", partial(one_steadier, count), gain)
        for count, gain in ((2, 2.5), (3, 0.6), (5, 0.33), (10, 0.21))
    ),
    Line("One run against five", one_against_five, 0.45),
)
