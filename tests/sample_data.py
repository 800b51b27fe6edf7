"""Writes `sample_data/`. Everything in it is synthetic: `python -m tests.sample_data` makes it again."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, RepeatedKFold, cross_val_predict

FOLDER = Path(__file__).parent.parent / "sample_data"
STORIES = {
    "reversal": ([4.0, 4.2, 3.8, 4.1, 5.4], [4.1, 4.35, 4.0, 4.35, 4.2]),
    "near_ties": ([3.92, 4.04, 3.97, 4.06, 3.98, 4.05, 3.96, 4.02], [4.0] * 8),
    "consistent": ([3.8, 4.1, 3.95, 4.2, 4.0, 4.15], [3.68, 4.02, 3.85, 4.14, 3.91, 4.04]),
}


def save(name, **columns):
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(FOLDER / name, index=False)


def classification(rng, rows):
    x = rng.normal(size=(rows, 5))
    return x, (rng.random(rows) < 1 / (1 + np.exp(-x @ [1.0, -0.8, 0.5, 0.3, 0.4]))).astype(int)


def main():
    for story, models in STORIES.items():
        for name, scores in zip("ab", models, strict=True):
            save(f"{story}/{name}.csv", split=range(1, len(scores) + 1), mse=scores)

    rng = np.random.default_rng(1)
    x, y = classification(rng, 2000)
    ids, folds = np.arange(1, 2001), np.arange(2000) % 5
    public_x, public_y = classification(rng, 300)
    save("contest/train.csv", id=ids, fold=folds, target=y)
    for name, width in (("old", 4), ("new", 5)):
        model, splits = LogisticRegression(), PredefinedSplit(folds)
        chances = cross_val_predict(model, x[:, :width], y, cv=splits, method="predict_proba")
        save(f"contest/{name}.csv", id=ids, prediction=chances[:, 1].round(4))
        save(f"losses/{name}.csv", id=ids, loss=-np.log(chances[np.arange(2000), y]).round(4))
        submitted = model.fit(x[:, :width], y).predict_proba(public_x[:, :width])[:, 1]
        print(f"{name}: AUC {roc_auc_score(public_y, submitted):.4f} on 300 further rows")
    np.savetxt(FOLDER / "losses/public_ids.txt", np.sort(rng.choice(ids, 400, replace=False)), "%d")

    x = rng.normal(size=(200, 30))
    y = x @ rng.normal(scale=0.4, size=30) + rng.normal(scale=2, size=200)
    search = GridSearchCV(
        Ridge(),
        {"alpha": [1, 10, 30, 100, 300, 1000]},
        scoring="r2",
        cv=RepeatedKFold(n_splits=5, n_repeats=2, random_state=0),
    )
    results = pd.DataFrame(search.fit(x, y).cv_results_).round(4)
    results.drop(columns=results.filter(like="_time").columns).to_csv(FOLDER / "grid_search.csv")


if __name__ == "__main__":
    main()
