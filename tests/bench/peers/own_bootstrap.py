"""A paired bootstrap of the user's own metric. Arguments: two files of `id,weight,target,prediction`."""

import sys

import numpy as np
import pandas as pd

rows = pd.merge(pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]), on="id", validate="one_to_one")
rng, gains = np.random.default_rng(0), []
for _ in range(400):
    drawn = rows.sample(frac=1, replace=True, random_state=rng)
    old, new = ((abs(drawn.target_x - drawn[f"prediction_{side}"]) * drawn.weight_x).mean() for side in "xy")
    gains.append(old - new)
print(np.quantile(gains, [0.025, 0.975]))
