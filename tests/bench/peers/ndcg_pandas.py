"""nDCG@10 for each query by `groupby.apply`, with no regard for ties, and a t-test. Argument: the file."""

import sys

import numpy as np
import pandas as pd
import scipy.stats

DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def ndcgs(rows):
    values = rows.to_numpy()
    top = values[np.argsort(-values, axis=0)[:10], 0]
    ideal, old, new = DISCOUNTS[: len(top)] @ top
    return np.array([old, new]) / (ideal or np.nan)


table = pd.read_csv(sys.argv[1])
scores = np.stack(table.groupby("query_id")[["target", "old_pred", "new_pred"]].apply(ndcgs))
print(scipy.stats.ttest_rel(*scores.T, nan_policy="omit").confidence_interval())
