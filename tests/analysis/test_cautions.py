"""Each caution fires with cause, and is silent without it."""

import numpy as np
import pandas as pd
import pytest

from cvcompare import compare_rows, compare_splits
from cvcompare.analysis.cautions import CAUTIONS
from tests.support import A, B, codes, losses

X, Y, Z = np.random.default_rng(9).normal(5, 1, (3, 400))
FIRST = np.arange(400) < 100


def splits(a=A, b=B, metric="mse", columns=None, **options):
    table = {"fold": range(len(a)), f"a_{metric}": a, f"b_{metric}": b, **(columns or {})}
    return compare_splits(pd.DataFrame(table), **options)


def with_folds(shift):
    return compare_rows(
        *(pd.DataFrame({"id": range(400), "fold": f, "loss": v}) for f, v in ((FIRST * 1, X), (shift, Y)))
    )


def predicted(lowest):
    return compare_rows({"a": [lowest, 0.0], "b": [0.5, 0.5]}, truth=[1, 0], metric="logloss")


def by_target(column):
    table = pd.DataFrame({"y": X, "z": Z, "a_pred": X + Y / 9, "b_pred": X - Y / 5})
    return compare_rows(table, metric="mae", by=column)


CASES = {
    "identical": (lambda: splits(A, A), splits),
    "by-target": (lambda: by_target("y"), lambda: by_target("z")),
    "failed-run": (
        lambda: compare_splits({"a": A, "b": B}, metric="mse", runs=True),
        lambda: compare_splits({"a": A[:4], "b": B}, metric="mse", runs=True),
    ),
    "worse-than-constant": (lambda: predicted(0.1), lambda: predicted(0.9)),
    "unlike-scales": (
        lambda: splits([1, 2, 50], [2, 1, 40], independent=True),
        lambda: splits([1, 2, 5], [2, 1, 4], independent=True),
    ),
    "one-test-set": (lambda: compare_splits({"a": A, "b": B}, metric="mse", runs=True), splits),
    "one-split-decides": (splits, lambda: splits([3, 4, 5], [2, 2, 5.5])),
    "unequal-sizes": (
        lambda: splits([2, 1], [1, 1.3], columns={"n_test": [10, 90]}),
        lambda: splits([2, 1], [1, 1.3], columns={"n_test": [90, 10]}),
    ),
    "overlapping-splits": (lambda: splits(folds=5), lambda: splits(independent=True)),
    "not-confirmed": (
        lambda: losses(X + 2 * FIRST, Y, public_ids=range(100)),
        lambda: losses(X + 1, Y, public_ids=range(100)),
    ),
    "few-rows-decide": (lambda: losses(np.r_[X, 90], np.r_[Y, 5]), lambda: losses(X, Y)),
    "small-sample": (lambda: losses(X, Y, blocks=9), lambda: losses(X[:30], Y[:30], blocks=10)),
    "filled": (lambda: losses([1, 2], [3, np.nan], fill=9), lambda: losses([1, 2], [3, 4], fill=9)),
    "picked-best": (
        lambda: compare_rows({"u": X, "v": Y, "w": Z}, better="lower"),
        lambda: compare_rows({"u": X, "v": Y, "w": Z}, better="lower", baseline="u"),
    ),
    "gap-beyond-noise": (
        lambda: losses(X + FIRST, Y, public_ids=range(100)),
        lambda: losses(X, Y, public_ids=range(100)),
    ),
    "gain-shift": (
        lambda: losses(X + FIRST, Y, public_ids=range(100)),
        lambda: losses(X + FIRST, Y + FIRST, public_ids=range(100)),
    ),
    "different-folds": (lambda: with_folds(np.arange(400) % 2), lambda: with_folds(FIRST + 1)),
    "clipped": (lambda: predicted(0.0), lambda: predicted(0.1)),
    "by-position": (
        lambda: compare_splits(A, B, metric="mse"),
        lambda: compare_splits(pd.DataFrame({"a": A, "b": B}), metric="mse"),
    ),
    "dropped": (
        lambda: splits([1, 2, np.nan], [2, 1, 3], drop_incomplete=True),
        lambda: splits(drop_incomplete=True),
    ),
    "skipped-summary": (lambda: splits(columns={"fold": [1, 2, 3, 4, "Mean"]}), splits),
}


@pytest.mark.parametrize("code", CAUTIONS)
def test_fires_and_stays_silent(code):
    fires, silent = CASES[code]
    assert code in codes(fires())
    assert code not in codes(silent())


def test_a_rare_class_is_a_small_sample():
    models = {"a": X, "b": Y}
    assert "small-sample" in codes(compare_rows(models, truth=np.arange(400) < 49, metric="auc"))
    assert "small-sample" not in codes(compare_rows(models, truth=np.arange(400) < 50, metric="auc"))
