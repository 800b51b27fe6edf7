"""The gain in macro F1, with an interval from 1,000 paired draws. Arguments: the two models' files."""

import sys

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

rows = pd.read_csv(sys.argv[1]).merge(pd.read_csv(sys.argv[2]), on=["id", "target"], validate="one_to_one")
target, old, new = rows[["target", "prediction_x", "prediction_y"]].to_numpy().T
rng, gains = np.random.default_rng(0), []
for _ in range(1000):
    drawn = rng.integers(len(rows), size=len(rows))
    before, after = (f1_score(target[drawn], calls[drawn], average="macro") for calls in (old, new))
    gains.append(after - before)
print(np.quantile(gains, [0.025, 0.5, 0.975]))
