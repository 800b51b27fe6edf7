"""Ranks experiments by AUC, and gives no uncertainty. Arguments: the truth, then each experiment's file."""

import sys

import pandas as pd
from sklearn.metrics import roc_auc_score

truth_path, *paths = sys.argv[1:]
target = pd.read_csv(truth_path, usecols=["id", "target"]).set_index("id").target
aucs = {}
for path in paths:
    predictions = pd.read_csv(path).set_index("id").prediction
    aucs[path] = roc_auc_score(target, predictions.reindex(target.index))
print(pd.Series(aucs).sort_values(ascending=False))
