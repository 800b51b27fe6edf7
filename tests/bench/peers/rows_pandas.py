"""A merge and a paired t-test on each side. Arguments: two files of `id,loss`, and the public ids."""

import sys

import pandas as pd
import scipy.stats


def read(path):
    if path.endswith(".parquet"):
        return pd.read_parquet(path)
    return pd.read_json(path, lines=True) if path.endswith(".jsonl") else pd.read_csv(path)


rows = pd.merge(read(sys.argv[1]), read(sys.argv[2]), on="id", validate="one_to_one")
is_public = rows["id"].isin(pd.read_csv(sys.argv[3], names=["id"])["id"])
for side in (rows[is_public], rows[~is_public]):
    a, b = side.loss_x, side.loss_y
    gains = a - b
    print(len(side), a.mean(), b.mean(), gains.mean(), gains.median(), gains.sem())
    print(gains.gt(0).sum(), gains.lt(0).sum(), scipy.stats.ttest_rel(a, b).pvalue)
