"""--per and --balance. The plain t-test takes every line as an independent row."""

import numpy as np
import pandas as pd
from scipy import special

from cvcompare import compare_rows
from tests.calibration.lines import Line, t_test, verdict


def _ranked(rng, sizes, gain):
    """Each model has a skill of its own on each query."""
    query = np.arange(len(sizes)).repeat(sizes)
    grade = rng.choice(3, len(query), p=[0.75, 0.15, 0.1])
    skill = rng.normal([[0.7], [0.7 + gain]], 0.4, (2, len(sizes)))
    a, b = skill[:, query] * grade + rng.normal(size=(2, len(query)))
    return pd.DataFrame({"query": query, "id": range(len(query)), "target": grade, "a_pred": a, "b_pred": b})


def queries(rng, gain):
    result = compare_rows(_ranked(rng, [20] * 50, gain), metric=["ndcg@10", "mrr"], per="query")
    return list(map(verdict, result.metrics))


def users(rng, gain):
    table = _ranked(rng, 2 + rng.lognormal(2, 1, 60).astype(int), gain)
    return verdict(compare_rows(table.assign(target=table.target > 0), metric="auc", per="query"))


def tries(rng, gain):
    task = np.arange(50).repeat(10)
    ease = rng.normal(-1, 2, 50) + rng.normal([[0], [gain]], 1, (2, 50))
    a, b = (rng.random((2, 500)) < special.expit(ease[:, task])).astype(int)
    models = {name: pd.DataFrame({"task_id": task, "passed": own}) for name, own in (("a", a), ("b", b))}
    return verdict(compare_rows(models, metric="pass@5", per="task_id"), t_test(a, b))


def _tasks(rng, sizes, leads):
    """The candidate's accuracy is ahead by so much on each task."""
    task = np.arange(len(sizes)).repeat(sizes)
    draws = np.where(rng.random((2, len(task))) < 0.6, rng.random(len(task)), rng.random((2, len(task))))
    a, b = (draws < [np.full(len(task), 0.6), 0.6 + np.asarray(leads)[task]]).astype(int)
    table = pd.DataFrame({"id": range(len(task)), "subject": task, "a_acc": a, "b_acc": b})
    return verdict(compare_rows(table, balance="subject", independent=True), t_test(a, b))


def uneven_tasks(rng, gain):
    return _tasks(rng, [1000, 200, 50, 20, 10], [gain] * 5)


def opposed_tasks(rng, gain):
    """The mean over the tasks is level, and the large one favours the candidate."""
    return _tasks(rng, [600, 50, 50, 50], gain + np.array([0.09, -0.03, -0.03, -0.03]))


LINES = (
    Line("`--per`: nDCG@10 and MRR, 50 queries", queries, 0.8),
    Line("`--per`: AUC, 60 users of uneven size", users, 0.7),
    Line("`--per`: pass@5, 50 tasks of 10 tries", tries, 1.2),
    Line("`--balance`: 5 tasks of 10 to 1,000 rows", uneven_tasks, 0.18),
    Line("`--balance`: the largest task goes the other way", opposed_tasks, 0.12),
)
