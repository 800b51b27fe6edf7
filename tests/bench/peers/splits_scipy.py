"""What a user would write for five folds. Arguments: two files of `split,mse`."""

import sys

import pandas as pd
import scipy.stats

first, second = (pd.read_csv(path) for path in sys.argv[1:])
folds = pd.merge(first, second, on="split", suffixes=("_a", "_b"), validate="one_to_one")
gains = folds.mse_a - folds.mse_b
t = gains.mean() / (gains.var() * (1 / gains.size + 1 / 4)) ** 0.5
print(gains.mean(), gains.median(), gains.std(), gains.gt(0).sum(), gains.lt(0).sum())
print(2 * scipy.stats.t.sf(abs(t), gains.size - 1))
