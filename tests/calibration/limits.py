"""Where the methods are known to fail. These lines have no bound."""

import numpy as np
import pandas as pd
from scipy import special

from cvcompare import compare_rows, compare_splits
from tests.calibration.breakdown import compare_segments
from tests.calibration.lines import Call, Line, persistent, t_test, two_noisy, verdict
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
    return verdict(compare_splits({"a": a + gain, "b": b}, metric="mse", folds=10), t_test(a, b))


def lucky_folds(rng, gain):
    """Only the folds show the luck of training, and their check does not allow for the number of models."""
    fold = np.arange(1000) % 5
    scores = 5 + rng.normal(scale=0.3, size=(11, 1000)) + rng.normal(scale=0.04, size=(11, 5))[:, fold]
    scores[-1] -= gain
    table = pd.DataFrame(scores.T).add_prefix("m").assign(fold=fold)
    return verdict(compare_rows(table, better="lower", baseline="m0"))


def small_skewed_segments(rng, gain):
    """Rare huge errors again: each segment is a small sample, and any of them may lack its share."""
    return compare_segments(rng.lognormal(-0.125, 0.5, 1000), rng.lognormal(-0.5, 1, 1000), gain)


def auc_gate_on_few_positives(rng, gain):
    """With no gain, the candidate's AUC is worse by just the margin."""
    truth = np.arange(200) < 12
    separation = np.array([[2.5], [1.75 + gain]])
    a, b = separation * truth + two_noisy(rng, rng.normal(size=200), 0.7)
    high, low = special.ndtr(np.array([2.5, 1.75]) / np.sqrt(2 * (1 + 0.7**2)))
    result = compare_rows({"a": a, "b": b}, truth=truth, metric="auc", require="not-worse", margin=high - low)
    return Call(result.gate.holds, result.gate.holds)


LINES = (
    Line("Rare huge errors, 200 rows", rare_huge_errors, 1, None, 400),
    Line("One run in ten diverges, 5 runs", diverging_runs, 1, None, 400),
    Line("Slow drift over 10 time splits, `--folds 10`", slow_drift, 0.4, None, 400),
    Line("10 candidates, with luck from fold to fold", lucky_folds, 0.13, None, 400),
    Line("Any of 20 segments of 50 lognormal losses", small_skewed_segments, 1.2, None, 400),
    Line("`not-worse` on AUC, 12 positives", auc_gate_on_few_positives, 1, None),
)
