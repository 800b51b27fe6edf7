"""Times the Python API on data in memory, beside pandas and scipy, with the imports already done."""

import timeit

import numpy as np
import pandas as pd
import scipy.stats

import cvcompare


def by_hand(a, b):
    rows = a.merge(b, on="id", validate="one_to_one")
    gains = rows.loss_x - rows.loss_y
    test = scipy.stats.ttest_rel(rows.loss_x, rows.loss_y)
    figures = gains.mean(), gains.median(), gains.std(), gains.min(), gains.max()
    return figures, gains.gt(0).sum(), gains.lt(0).sum(), test.confidence_interval()


def seconds(work, *frames):
    return np.median(timeit.repeat(lambda: work(*frames), number=1, repeat=7))


def main():
    rng = np.random.default_rng(0)
    print("\n| `compare_rows` on two DataFrames | cvcompare | pandas and scipy | Ratio |\n|---|--:|--:|--:|")
    for rows, shuffled in ((100, False), (100_000, False), (10_000_000, False), (10_000_000, True)):
        a, b = (pd.DataFrame({"id": np.arange(rows), "loss": rng.exponential(size=rows)}) for _ in "ab")
        b = b.sample(frac=1, random_state=0, ignore_index=True) if shuffled else b
        ours, theirs = (1000 * seconds(work, a, b) for work in (cvcompare.compare_rows, by_hand))
        name = f"{rows:,} rows{', shuffled' if shuffled else ''}"
        print(f"| {name} | {ours:,.1f} ms | {theirs:,.1f} ms | {theirs / ours:.1f}x |")


if __name__ == "__main__":
    main()
