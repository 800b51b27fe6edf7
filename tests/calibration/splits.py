"""One score a split, or a run."""

from functools import partial

import numpy as np

from cvcompare import compare_splits
from tests.calibration.lines import Line, persistent, t_test, verdict


def repeated_folds(rng, gain):
    """Two least-squares learners, refitted on every split. Each sees half of ten equally useful features."""
    x = rng.normal(size=(200, 10))
    y = x.sum(axis=1) / 3 + rng.normal(size=200)
    held_out = np.array([rng.permutation(200) % 10 for _ in range(10)])[:, None] == np.arange(10)[:, None]
    held_out = held_out.reshape(100, 200)
    scores = []
    for own in (x[:, :5], x[:, 5:]):
        training = ~held_out[:, None, :] * own.T
        weights = np.linalg.solve(training @ own, (training @ y)[..., None])[..., 0]
        scores.append(((weights @ own.T - y) ** 2 * held_out).sum(axis=1) / 20)
    a, b = scores
    return verdict(compare_splits({"a": a + gain, "b": b}, metric="mse", folds=10), t_test(a, b))


def unpaired_runs(rng, gain):
    """The model with fewer runs varies more, which is the hard case."""
    scores = {"a": rng.normal(0.8, 0.005, 10), "b": rng.normal(0.8 + gain, 0.015, 5)}
    return verdict(compare_splits(scores, metric="accuracy", runs=True))


def backtest(count, memory, rng, gain):
    a, b = 5 + 0.1 * persistent(rng, count, memory)
    return verdict(compare_splits({"a": a + gain, "b": b}, metric="mse", rolling=True), t_test(a, b))


LINES = (
    Line("10x10 folds, refitted learners, `--folds 10`", repeated_folds, 0.75),
    Line("10 runs against 5, `--runs`", unpaired_runs, 0.03),
    Line("`--rolling`, 5 splits with no memory", partial(backtest, 5, 0), 0.55),
    Line("`--rolling`, 12 splits with a memory of 0.5", partial(backtest, 12, 0.5), 0.4),
    Line("`--rolling`, 60 splits with a memory of 0.8", partial(backtest, 60, 0.8), 0.3),
)
