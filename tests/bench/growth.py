"""What ten times the size costs along each axis, through the Python API."""

import timeit
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd

from cvcompare import compare_rows

ROWS = 100_000
rng = np.random.default_rng(0)


def losses(rows=ROWS, **more):
    return pd.DataFrame({"id": np.arange(rows), **more, "loss": rng.exponential(size=rows)})


def rows(count):
    return partial(compare_rows, losses(count), losses(count))


def models(count):
    return partial(compare_rows, *(losses() for _ in range(count)))


def runs(count):
    return partial(compare_rows, {name: [losses() for _ in range(count)] for name in "ab"})


def segments(count):
    shop = rng.integers(0, count, ROWS)
    return partial(compare_rows, losses(shop=shop), losses(), by="shop", independent=True)


def metrics(count):
    asked = [f"pinball@{share:.3f}" for share in np.linspace(0.01, 0.99, count)]
    truth, a, b = rng.normal(size=(3, ROWS))
    return partial(compare_rows, {"a": a, "b": b}, truth=truth, metric=asked)


def classes(count):
    chances = {name: rng.dirichlet(np.ones(count), ROWS) for name in "ab"}
    return partial(compare_rows, chances, truth=rng.integers(0, count, ROWS), metric="logloss")


def columns(count):
    features = {f"x{number}": rng.normal(size=ROWS // 10) for number in range(count)}
    return partial(compare_rows, losses(ROWS // 10, **features), losses(ROWS // 10))


AXES = {rows: 1_000_000, models: 10, runs: 5, segments: 100, metrics: 10, classes: 10, columns: 300}


def cost(work):
    """Seconds, and the peak of what numpy and Python allocate."""
    seconds = min(timeit.repeat(work, number=1, repeat=3))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


if __name__ == "__main__":
    print("\n| Axis | Sizes | Time | Memory |\n|---|---|--:|--:|")
    for axis, size in AXES.items():
        time, memory = cost(axis(10 * size)) / cost(axis(size))
        print(f"| {axis.__name__} | {size:,} to {10 * size:,} | {time:.1f}x | {memory:.1f}x |", flush=True)
