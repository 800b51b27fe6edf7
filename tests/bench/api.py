"""Times the Python API on data in memory, beside pandas, scipy and scikit-learn, with the imports done."""

import timeit
from functools import partial

import numpy as np
import pandas as pd
import scipy.stats
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

from cvcompare import compare_rows, compare_splits
from cvcompare.metrics import COMPUTED, Takes

MILLION = 1_000_000
rng = np.random.default_rng(0)


def t_test(a, b):
    rows = a.merge(b, on="id", validate="one_to_one")
    gains = rows.loss_x - rows.loss_y
    test = scipy.stats.ttest_rel(rows.loss_x, rows.loss_y)
    figures = gains.mean(), gains.median(), gains.std(), gains.min(), gains.max()
    return figures, gains.gt(0).sum(), gains.lt(0).sum(), test.confidence_interval()


def t_test_by_country(a, b):
    rows = a.merge(b[["id", "loss"]], on="id", validate="one_to_one")
    table = (rows.loss_x - rows.loss_y).groupby(rows.country).agg(["size", "mean", "median", "sem"])
    return table, scipy.stats.t.sf(abs(table["mean"] / table["sem"]), table["size"] - 1)


def aucs(models, truth):
    return [roc_auc_score(truth, predictions) for predictions in models.values()]


def milliseconds(work):
    return 1000 * np.median(timeit.repeat(work, number=1, repeat=5))


def show(name, ours, theirs):
    ours, theirs = milliseconds(ours), milliseconds(theirs)
    print(f"| {name} | {ours:,.1f} ms | {theirs:,.1f} ms | {theirs / ours:.1f}x |", flush=True)


def frames(rows, **more):
    return [pd.DataFrame({"id": np.arange(rows), **more, "loss": rng.exponential(size=rows)}) for _ in "ab"]


def chances(target, count):
    signal = target + rng.normal(size=len(target))
    return {f"m{n}": 1 / (1 + np.exp(-signal - rng.normal(0, 0.2, len(target)))) for n in range(count)}


def beside_scripts():
    print("\n| `compare_rows` | cvcompare | By hand | Ratio |\n|---|--:|--:|--:|")
    for rows, shuffled in ((100, False), (100_000, False), (10 * MILLION, False), (10 * MILLION, True)):
        a, b = frames(rows)
        b = b.sample(frac=1, random_state=0, ignore_index=True) if shuffled else b
        name = f"{rows:,} rows{', shuffled' if shuffled else ''}"
        show(name, partial(compare_rows, a, b), partial(t_test, a, b))
    for rows, count in ((10_000, 10), (5 * MILLION, 50)):
        a, b = frames(rows, country=pd.Series(rng.integers(0, count, rows)).map("c{}".format))
        name = f"{count} segments of {rows:,} rows"
        show(name, partial(compare_rows, a, b, by="country"), partial(t_test_by_country, a, b))
    for rows in (10_000, MILLION):
        truth = rng.integers(0, 2, rows)
        models = chances(truth, 20)
        ours = partial(compare_rows, models, truth=truth, metric="auc")
        show(f"AUC of 20 models, {rows:,} rows", ours, partial(aucs, models, truth))


def ceiling(a, b):
    return t_test(a, b), scipy.stats.ttest_1samp(b.loss, 0).confidence_interval().high <= 2


def corrected_t_tests(search):
    scores = pd.DataFrame(search.cv_results_).filter(regex=r"split\d+_test")
    gains = scores - scores.iloc[search.best_index_]
    errors = gains.std(axis=1) * np.sqrt(1 / 5 + 1 / 4)
    return scipy.stats.t.sf(abs(gains.mean(axis=1) / errors), 4)


def gates_and_searches():
    for rows in (100, MILLION):
        a, b = frames(rows)
        ours = partial(compare_rows, a, b, require="loss<=2")
        show(
            f"A ceiling and `check()`, {rows:,} rows",
            lambda ours=ours: ours().check(),
            partial(ceiling, a, b),
        )
    features = rng.normal(size=(100, 3))
    search = GridSearchCV(Ridge(), {"alpha": np.logspace(-2, 2, 100)}).fit(features, features[:, 0] ** 3)
    show(
        "`compare_splits`, a search of 100",
        partial(compare_splits, search),
        partial(corrected_t_tests, search),
    )


def each_metric():
    """Every built-in metric on the same million rows. The bootstrap of medae is a job of its own."""
    truth = rng.integers(0, 2, MILLION)
    models, times = chances(truth, 2), {}
    for name, metric in COMPUTED.items():
        if name == "medae" or metric.needs_per:
            continue
        asked = name + {"pinball": "@0.9", "map": "@2"}.get(name, "")
        target = truth + 0.5 if metric.takes is Takes.NUMBERS else truth
        given = models
        if metric.takes is Takes.TOP_LABELS:
            given = {model: np.column_stack([1 - p, p]) for model, p in models.items()}
        times[asked] = milliseconds(partial(compare_rows, given, truth=target, metric=asked))
    print(f"\nOn a million rows AUC takes {times['auc']:.0f} ms. As a multiple of that:")
    print(", ".join(f"{name} {times[name] / times['auc']:.1f}" for name in sorted(times, key=times.get)))


if __name__ == "__main__":
    beside_scripts()
    gates_and_searches()
    each_metric()
