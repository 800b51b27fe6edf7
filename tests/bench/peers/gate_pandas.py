"""A ceiling on the loss, and no country worse, saved in two formats. Arguments: the two files."""

import sys
from pathlib import Path

import pandas as pd
import scipy.stats

old, new = pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2], usecols=["id", "loss"])
rows = old.merge(new, on="id", suffixes=("_old", "_new"), validate="one_to_one")
countries = (rows.loss_old - rows.loss_new).groupby(rows.country).agg(["size", "mean", "sem"])
countries["low"] = countries["mean"] - scipy.stats.t.ppf(0.975, countries["size"] - 1) * countries["sem"]
ceiling = scipy.stats.ttest_1samp(rows.loss_new, 0).confidence_interval().high
countries.to_json("peer.json")
Path("peer.md").write_text(f"```\n{countries.to_string()}\n```")
sys.exit(int(ceiling > 0.6 or (countries.low < -0.1).any()))
