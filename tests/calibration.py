"""How often is a winner called when there is none? `make calibration` prints the table.

Each design draws one study in which the models are equally good. It returns whether cvcompare, through its
API, called a difference, and whether a plain t-test did.
"""

import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from scipy import stats

import cvcompare

RUNS = 4000
TARGET = 0.065


def called(result):
    return any(comparison.verdict in ("better", "worse") for comparison in result.comparisons)


def plain(a, b):
    return bool(np.any(a != b) and stats.ttest_rel(a, b).pvalue < 0.05)


def losses(a, b, *, columns=None, **options):
    table = pd.DataFrame({"id": np.arange(len(a)), "a_loss": a, "b_loss": b, **(columns or {})})
    return cvcompare.compare_rows(table, **options)


def two_noisy(rng, shared, scale=1.0):
    return shared + rng.normal(scale=scale, size=(2, len(shared)))


def independent_rows(rng):
    a, b = two_noisy(rng, rng.normal(size=500)) ** 2
    return called(losses(a, b)), plain(a, b)


def zero_or_one(rng):
    a, b = (two_noisy(rng, rng.normal(1.5, size=200), 0.4) > 0).astype(float)
    return called(cvcompare.compare_rows({"a": a, "b": b}, metric="accuracy")), plain(a, b)


def classifier(rng, metric):
    truth = rng.random(500) < 0.15
    a, b = 1 / (1 + np.exp(-two_noisy(rng, 2 * truth - 1.5 + rng.normal(size=500), 0.7)))
    result = cvcompare.compare_rows({"a": a, "b": b}, truth=truth, metric=metric)
    return called(result), plain((a - truth) ** 2, (b - truth) ** 2)


def auc(rng):
    return classifier(rng, "auc")


def f1(rng):
    return classifier(rng, "f1")


def rmse(rng):
    truth = rng.normal(size=300)
    a, b = two_noisy(rng, truth + rng.standard_t(5, 300), 0.5)
    result = cvcompare.compare_rows({"a": a, "b": b}, truth=truth, metric="rmse")
    return called(result), plain((a - truth) ** 2, (b - truth) ** 2)


def uneven_groups(rng):
    site = np.repeat(np.arange(20), 1 + rng.lognormal(3, 1, 20).astype(int))
    a, b = 5 + rng.normal(scale=0.5, size=(2, 20))[:, site] + rng.normal(size=(2, len(site)))
    return called(losses(a, b, columns={"site": site}, group="site")), plain(a, b)


def autocorrelated(rng):
    shocks = rng.normal(size=(2, 2200))
    a, b = (np.convolve(each, 0.8 ** np.arange(200), "valid")[:2000] ** 2 for each in shocks)
    return called(losses(a, b, blocks=20)), plain(a, b)


def repeated_folds(rng):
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
    return called(cvcompare.compare_splits({"a": a, "b": b}, metric="mse", folds=10)), plain(a, b)


def twenty_models(rng):
    scores = rng.exponential(size=200) + rng.normal(scale=0.3, size=(20, 200))
    result = cvcompare.compare_rows(pd.DataFrame(scores.T).add_suffix("_loss").add_prefix("m"))
    leader = scores.mean(axis=1).argmin()
    others = np.delete(scores, leader, axis=0)
    return called(result), bool(np.any(stats.ttest_1samp(others - scores[leader], 0, axis=1).pvalue < 0.05))


def gap(rng, of_gain):
    a, b = two_noisy(rng, rng.normal(size=2000), 0.3) ** 2
    result = losses(a, b, public_ids=np.arange(100))
    found, values = (result.comparisons[0].gap, a - b) if of_gain else (result.models[0].gap, a)
    return found.beyond_noise, stats.ttest_ind(values[:100], values[100:], equal_var=False).pvalue < 0.05


def gap_of_a_model(rng):
    return gap(rng, of_gain=False)


def gap_of_the_gain(rng):
    return gap(rng, of_gain=True)


def heavily_skewed(rng):
    """Equal means, but one model's comes from rare huge losses, which most samples lack."""
    a, b = rng.lognormal(-2, 2, 200), rng.exponential(size=200)
    return called(losses(a, b)), plain(a, b)


DESIGNS = {
    "500 independent rows": independent_rows,
    "0/1 scores, 200 rows": zero_or_one,
    "AUC, 500 rows, 15% positive": auc,
    "F1, the same rows": f1,
    "RMSE, 300 rows": rmse,
    "20 uneven groups, `--group`": uneven_groups,
    "Autocorrelated rows, `--blocks 20`": autocorrelated,
    "10x10 folds, refitted learners, `--folds 10`": repeated_folds,
    "20 equal models, ranked": twenty_models,
    "A model's gap, no shift, 100 public rows": gap_of_a_model,
    "The gain's gap, the same rows": gap_of_the_gain,
    "A heavily skewed loss, 200 rows (no target)": heavily_skewed,
}


def rates(design, runs=RUNS):
    rng = np.random.default_rng(list(design.__name__.encode()))
    return np.mean([design(rng) for _ in range(runs)], axis=0)


def main():
    print(f"| No real difference, {RUNS:,} runs each | cvcompare | Plain t-test |\n|---|--:|--:|")
    missed = []
    with ProcessPoolExecutor() as pool:
        for (name, design), (ours, theirs) in zip(
            DESIGNS.items(), pool.map(rates, DESIGNS.values()), strict=True
        ):
            print(f"| {name} | {ours:.1%} | {theirs:.1%} |", flush=True)
            if ours > TARGET and design is not heavily_skewed:
                missed.append(name)
    if missed:
        sys.exit(f"Above the target of {TARGET:.1%}: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
