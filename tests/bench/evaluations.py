"""Times --per, --balance, --fill and --classes through the Python API, beside pandas."""

from functools import partial

import numpy as np
import pandas as pd
import scipy.stats
from sklearn.metrics import log_loss

from cvcompare import compare_rows
from cvcompare.metrics import COMPUTED, Takes
from tests.bench.api import MILLION, chances, frames, milliseconds, rng, show, t_test

ASKED = {"pinball": "pinball@0.9", "map": "map@2", "ndcg": "ndcg@10"}


def cheapest_apply(table):
    """The MAE of both models in one pass, on bare arrays. No metric would cost a `groupby.apply` less."""

    def errors(rows):
        values = rows.to_numpy()
        return np.abs(values[:, 1:] - values[:, :1]).mean(axis=0)

    scores = np.stack(table.groupby("query_id")[["target", "m0", "m1"]].apply(errors))
    return scipy.stats.ttest_rel(*scores.T).confidence_interval()


def each_metric_per_query(rows):
    query, truth = rng.permutation(rows) // 20, rng.integers(0, 2, rows)
    models, times = chances(truth, 2), {}
    for name, metric in COMPUTED.items():
        target = truth + 0.5 if metric.takes is Takes.NUMBERS and not metric.needs_per else truth
        given = models
        if metric.takes is Takes.TOP_LABELS:
            given = {model: np.column_stack([1 - p, p]) for model, p in models.items()}
        asked = ASKED.get(name, name)
        times[asked] = milliseconds(partial(compare_rows, given, truth=target, metric=asked, per=query))
    passes = {model: (p > 0.9).astype(int) for model, p in models.items()}
    times["pass@5"] = milliseconds(partial(compare_rows, passes, metric="pass@5", per=query))
    theirs = milliseconds(
        partial(cheapest_apply, pd.DataFrame({"query_id": query, "target": truth, **models}))
    )
    print(f"\nOn {rows:,} rows of {rows // 20:,} queries, the cheapest groupby.apply takes {theirs:,.0f} ms.")
    print("As a multiple of cvcompare's time under --per:")
    print(", ".join(f"{name} {theirs / times[name]:.1f}x" for name in sorted(times, key=times.get)))


def mean_over_tasks(a, b):
    rows = a.merge(b[["id", "loss"]], on="id", validate="one_to_one")
    tasks = (rows.loss_x - rows.loss_y).groupby(rows.task).agg(["mean", "median", "sem"])
    se = np.sqrt(np.square(tasks["sem"]).sum()) / len(tasks)
    return tasks, scipy.stats.norm.sf(abs(tasks["mean"].mean() / se))


def filled_t_test(a, b):
    return t_test(a, b.set_index("id").reindex(a.id).fillna(9).reset_index())


def log_losses(models, truth):
    return [log_loss(truth, own[:, [1, 2, 0]]) for own in models.values()]


def other_flags():
    print("\n| `compare_rows` | cvcompare | By hand | Ratio |\n|---|--:|--:|--:|")
    for rows in (10_000, MILLION):
        a, b = frames(rows, task=pd.Series(rng.integers(1, 50, rows) ** 2 // 120).map("t{}".format))
        show(
            f"`balance`, {rows:,} rows",
            partial(compare_rows, a, b, balance="task"),
            partial(mean_over_tasks, a, b),
        )
        a, b = frames(rows)
        b = b.sample(frac=0.99, random_state=0).sort_index().reset_index(drop=True)
        show(f"`fill`, {rows:,} rows", partial(compare_rows, a, b, fill=9), partial(filled_t_test, a, b))
        truth = pd.Series(rng.choice(["cat", "dog", "owl"], rows))
        models = {name: rng.dirichlet(np.ones(3), rows) for name in "ab"}
        ours = partial(compare_rows, models, truth=truth, metric="logloss", classes="owl,cat,dog")
        show(f"`classes`, {rows:,} rows", ours, partial(log_losses, models, truth))


if __name__ == "__main__":
    other_flags()
    each_metric_per_query(10_000)
    each_metric_per_query(MILLION)
