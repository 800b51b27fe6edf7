"""Where the methods are known to fail. These lines have no bound."""

import numpy as np
import pandas as pd

from cvcompare import compare_rows, compare_splits
from tests.calibration.groups import DAYS
from tests.calibration.lines import Line, persistent, t_test, verdict
from tests.calibration.runs import compare_runs
from tests.support import losses


def rare_huge_errors(rng, gain):
    """Equal means, but one model's comes from rare huge losses, which most samples lack."""
    a, b = rng.lognormal(-2, 2, 200), rng.exponential(size=200)
    return verdict(losses(a + gain, b), t_test(a, b))


def diverging_runs(rng, gain):
    """The candidate is a little better in nine runs of ten, and gives it all back in the tenth."""
    luck = rng.normal(scale=0.03, size=(2, 5))
    luck[1] += 2 * (rng.random(5) < 0.1) - 0.2
    return compare_runs(rng, luck, gain)


def slow_drift(rng, gain):
    """Each model's luck lasts over many of the time splits."""
    a, b = 5 + 0.1 * persistent(rng, 10, 0.9)
    return verdict(compare_splits({"a": a + gain, "b": b}, metric="mse", rolling=True), t_test(a, b))


def shared_weeks(rng, gain):
    """Each model has luck of its own in each week, in all the stores at once."""
    store, week = np.indices((40, 8)).reshape(2, -1)
    a, b = rng.normal(scale=0.5, size=(2, 8))[:, week] + rng.normal(size=(2, 320))
    sales = 10 + rng.normal(size=320)
    table = pd.DataFrame({"store": store, "week": week, "target": sales})
    table = table.assign(a_pred=sales + a * (1 + gain), b_pred=sales + b)
    return verdict(compare_rows(table, metric="wape", per="store"))


def drift_under_noise(rng, gain):
    """Five rows a day, whose own noise hides how long the luck of the days lasts."""
    day = np.arange(100).repeat(5)
    a, b = 9 + 0.5 * persistent(rng, 100, 0.95)[:, day] + rng.normal(size=(2, 500))
    return verdict(losses(a + gain, b, {"date": DAYS[day]}), t_test(a, b))


LINES = (
    Line("Rare huge errors, 200 rows", rare_huge_errors, 1, None, 400),
    Line("One run in ten diverges, 5 runs", diverging_runs, 1, None, 400),
    Line("Slow drift over 10 time splits, `--rolling`", slow_drift, 0.4, None, 400),
    Line("Slow drift under noise, 100 dates", drift_under_noise, 1.8, None, 400),
    Line("`--per store`, with luck that 40 stores share in each of 8 weeks", shared_weeks, 0.5, None, 400),
)
