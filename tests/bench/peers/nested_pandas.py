"""A paired t-test of a nested score, with each question's tries averaged. Arguments: two JSON logs."""

import json
import sys
from pathlib import Path

import pandas as pd
import scipy.stats

old, new = (pd.json_normalize(json.loads(Path(path).read_bytes())["samples"]) for path in sys.argv[1:])
rows = old.merge(new, on=["id", "epoch"], validate="one_to_one")
questions = rows.groupby("id")[["scores.match.value_x", "scores.match.value_y"]].mean()
print(scipy.stats.ttest_rel(*questions.to_numpy().T).confidence_interval())
