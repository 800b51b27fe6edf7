"""Fits a depth-2 tree to the differences, and tests nothing. Arguments: the truth, and the two models."""

import sys

import pandas as pd
from sklearn.tree import DecisionTreeRegressor, export_text

truth, a, b = (pd.read_csv(path, index_col="id") for path in sys.argv[1:])
target = truth.pop("target")
gains = (a.prediction - target) ** 2 - (b.prediction - target) ** 2
tree = DecisionTreeRegressor(max_depth=2, min_samples_leaf=30).fit(truth, gains.reindex(truth.index))
print(export_text(tree, feature_names=list(truth)))
