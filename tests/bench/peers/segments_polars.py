"""The mean gain and its SE in each country, with no test or checks. Arguments: the two models' files."""

import sys

import polars as pl

old, new = pl.scan_csv(sys.argv[1]), pl.scan_csv(sys.argv[2]).select("id", new_loss="loss")
gains = old.join(new, on="id").select("country", gain=pl.col("loss") - pl.col("new_loss"))
gain = pl.col("gain")
figures = {"rows": pl.len(), "mean": gain.mean(), "median": gain.median(), "se": gain.std() / pl.len().sqrt()}
print(gains.group_by("country").agg(**figures).collect())
