"""Honest studies, which the checks on the data must not stop. Here a call is a stop, and the gain a fault."""

from functools import partial

import numpy as np
import pandas as pd

from cvcompare import InputError, compare_rows, compare_splits
from tests.calibration.lines import Call, Line

STOP_BOUND = 1 / 200
TASKS = [f"{first}{second}" for first in "abcd" for second in ("ir", "on", "um")]


def size(rng):
    return int(rng.choice([12, 30, 100, 400]))


def tied_folds(rng):
    """Accuracy on folds of 5 to 30 rows, where equal scores are common."""
    rows, count = rng.integers(5, 31), int(rng.choice([5, 10, 15, 20]))
    hard = rng.uniform(size=(count, rows))
    old, new = ((hard + rng.normal(0, 0.1, hard.shape) < rng.uniform(0.6, 1)).mean(axis=1) for _ in "ab")
    return compare_splits, {"old": old, "new": new}, {"metric": "accuracy", "folds": 5}


def named_data_sets(rng):
    level = rng.uniform(0.5, 0.9, rng.integers(5, 13))
    scores = {name: (level + rng.normal(0, 0.03, len(level))).clip(0, 1).round(2) for name in ("old", "new")}
    table = pd.DataFrame({"site": TASKS[: len(level)], **scores})
    return compare_splits, table, {"metric": "accuracy", "independent": True}


def ratings(rng):
    """From 1 to 5, 0 to 10, -1 to 1, or -2 to 2."""
    low, high = [(1, 5), (0, 10), (-1, 1), (-2, 2)][rng.integers(4)]
    quality = rng.normal(rng.uniform(low, high), (high - low) / 3, size(rng))
    old, new = ((quality + rng.normal(0, 0.7, len(quality))).round().clip(low, high) for _ in "ab")
    return compare_rows, {"old": old, "new": new}, {"better": "higher"}


def signed_labels(rng):
    classes = np.array([[-1, 1], [-1, 0, 1]][rng.integers(2)])
    y = rng.choice(classes, size(rng), p=rng.dirichlet(np.full(len(classes), 8)))
    old, new = (
        np.where(rng.random(len(y)) < rng.uniform(0.3, 0.9), y, rng.choice(classes, len(y))) for _ in "ab"
    )
    return compare_rows, {"old": old, "new": new}, {"truth": y, "metric": "accuracy"}


def zero_inflated(rng):
    """Claims, or sales on days that may be closed. The models are cut at zero."""
    risk = rng.normal(rng.uniform(-1.5, 0.5), 1, size(rng))
    y = np.maximum(risk + rng.normal(size=len(risk)), 0) ** 2 * 100
    old, new = (np.maximum(risk + rng.normal(0, 0.3, len(y)), 0) * 200 for _ in "ab")
    return compare_rows, {"old": old, "new": new}, {"truth": y, "metric": "mae"}


def dummy_baseline(rng):
    y = rng.lognormal(rng.uniform(0, 8), rng.uniform(0.2, 1.5), size(rng))
    dummy = np.full(len(y), rng.choice([0, y.mean(), np.median(y)]))
    models = {"old": dummy, "new": y * rng.lognormal(0, 0.3, len(y))}
    return compare_rows, models, {"truth": y, "metric": str(rng.choice(["rmse", "mae", "r2"]))}


def weak_models(rng):
    """Under a gate, with hardly any signal."""
    y = rng.normal(rng.choice([0, 50]), 10, size(rng))
    old, new = (y.mean() + 0.05 * (y - y.mean()) + rng.normal(0, rng.uniform(0.1, 3), len(y)) for _ in "ab")
    return compare_rows, {"old": old, "new": new}, {"truth": y, "metric": "rmse", "require": "better"}


def stops(study, rng, gain):
    """The fault is a code of -9999 for the first value of the truth or, where there is none, of a model."""
    compare, models, options = study(rng)
    if gain and study is signed_labels:  # Beside a negative class a code does not stop, but this fault does.
        models["new"] = options["truth"]
    elif gain:
        holder, key = (options, "truth") if "truth" in options else (models, "new")
        holder[key] = np.r_[-9999, holder[key][1:]]
    try:
        compare(models, **options)
    except InputError as refusal:
        is_a_stop = any(choice.flags[0] == "--allow" for choice in refusal.choices)
        return Call(is_a_stop, is_a_stop)
    return Call(False, False)


STUDIES = {
    "Tied scores on small folds": tied_folds,
    "5 to 12 named data sets": named_data_sets,
    "Ratings": ratings,
    "Labels of -1 and 1, or -1, 0 and 1": signed_labels,
    "A target that is mostly zero": zero_inflated,
    "A dummy baseline": dummy_baseline,
    "Weak models, under a gate": weak_models,
}
LINES = tuple(Line(name, partial(stops, study), 1, STOP_BOUND, 2000) for name, study in STUDIES.items())
