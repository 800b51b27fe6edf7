"""DeLong's test from midranks. Arguments: two files of `id,target,prediction`."""

import sys

import pandas as pd
from scipy.stats import norm, rankdata

rows = pd.merge(pd.read_csv(sys.argv[1]), pd.read_csv(sys.argv[2]), on="id", validate="one_to_one")
classes = [rows.target_x.to_numpy() == label for label in (0, 1)]
outranked = []
for scores in (rows.prediction_x.to_numpy(), rows.prediction_y.to_numpy()):
    overall = rankdata(scores)
    outranked.append([(overall[own] - rankdata(scores[own])) / (~own).sum() for own in classes])
changes = [new - old for old, new in zip(*outranked, strict=True)]
se = sum(change.var(ddof=1) / change.size for change in changes) ** 0.5
print(changes[1].mean(), se, 2 * norm.sf(abs(changes[1].mean()) / se))
