"""A paired t-test in each country. Arguments: the two models' files."""

import sys

import pandas as pd
import scipy.stats

old, new = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2], usecols=["id", "loss"])
rows = old.merge(new, on="id", suffixes=("_old", "_new"), validate="one_to_one")
rows["gain"] = rows.loss_old - rows.loss_new
countries = rows.groupby("country").gain.agg(["size", "mean", "median", "sem"])
countries["p"] = 2 * scipy.stats.t.cdf(-abs(countries["mean"] / countries["sem"]), countries["size"] - 1)
print(countries.nsmallest(50, "mean"))
