"""The figures of rows_pandas.py, but for the p-value and the check for repeated ids, from Polars."""

import sys

import polars as pl

first, second = (pl.scan_csv(path) for path in sys.argv[1:3])
listed = pl.scan_csv(sys.argv[3], has_header=False, new_columns=["id"]).with_columns(listed=True)
a, b = pl.col("loss"), pl.col("loss_right")
gains = a - b
figures = [pl.len(), a.mean(), b.mean(), gains.mean(), gains.median(), gains.std()]
figures += [(gains > 0).sum(), (gains < 0).sum()]
sides = first.join(second, on="id").join(listed, on="id", how="left").group_by("listed")
print(sides.agg(figure.alias(str(place)) for place, figure in enumerate(figures)).collect().rows())
