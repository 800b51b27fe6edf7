"""Writes `sample_data/`. Everything in it is synthetic: `python -m tests.sample_data` makes it again."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    RepeatedKFold,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, SplineTransformer
from sklearn.tree import DecisionTreeClassifier

FOLDER = Path(__file__).parent.parent / "sample_data"
STORIES = {
    "reversal": ([4.0, 4.2, 3.8, 4.1, 5.4], [4.1, 4.35, 4.0, 4.35, 4.2]),
    "near_ties": ([3.92, 4.04, 3.97, 4.06, 3.98, 4.05, 3.96, 4.02], [4.0] * 8),
    "consistent": ([3.8, 4.1, 3.95, 4.2, 4.0, 4.15], [3.68, 4.02, 3.85, 4.14, 3.91, 4.04]),
}


def save(name, /, **columns):
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(FOLDER / name, index=False)


def classification(rng, rows):
    x = rng.normal(size=(rows, 5))
    return x, (rng.random(rows) < 1 / (1 + np.exp(-x @ [1.0, -0.8, 0.5, 0.3, 0.4]))).astype(int)


def outcomes(rng, log_odds):
    return (rng.random(len(log_odds)) < 1 / (1 + np.exp(-log_odds))).astype(int)


def shoppers(rng, rows, *, leaks):
    """Six features, the channel, and a last column that gives the label away in the training rows only."""
    x, channel = rng.normal(size=(rows, 6)), rng.choice(3, rows, p=[0.5, 0.35, 0.15])
    curved = 1.3 * x[:, 0] * x[:, 1] + 0.8 * (x[:, 2] ** 2 - 1)
    y = outcomes(rng, x[:, :5] @ [0.9, -0.7, 0.3, 0.6, 0.4] + np.where(channel == 2, 0, curved))
    return np.column_stack([x, rng.normal(size=rows) + 0.85 * y * leaks]), channel, y


def experiments():
    """Each one's name, model and number of features."""

    def boosting(**settings):
        return HistGradientBoostingClassifier(**{"max_depth": 3, "random_state": 0} | settings)

    def forest(kind, leaf):
        return kind(100, min_samples_leaf=leaf, random_state=0)

    def network(*layers):
        return MLPClassifier(layers, alpha=1, learning_rate_init=0.01, max_iter=500, random_state=0)

    return [
        ("logreg_base", LogisticRegression(), 6),
        ("logreg_strong_l2", LogisticRegression(C=0.01), 6),
        ("naive_bayes", GaussianNB(), 6),
        ("tree_depth5", DecisionTreeClassifier(max_depth=5, min_samples_leaf=20, random_state=0), 6),
        ("knn_15", KNeighborsClassifier(15), 6),
        ("knn_50", KNeighborsClassifier(50), 6),
        ("forest_base", forest(RandomForestClassifier, 1), 6),
        ("forest_leaf10", forest(RandomForestClassifier, 10), 6),
        ("extra_trees", forest(ExtraTreesClassifier, 3), 6),
        ("hgb_base", boosting(max_depth=None), 6),
        ("hgb_depth3", boosting(), 6),
        ("hgb_depth4_slow", boosting(max_depth=4, learning_rate=0.04, max_iter=200), 6),
        ("logreg_splines", make_pipeline(SplineTransformer(), LogisticRegression()), 6),
        ("logreg_target_enc", LogisticRegression(), 7),
        ("mlp_16", network(16), 6),
        ("mlp_32x16", network(32, 16), 6),
        ("logreg_poly2", make_pipeline(PolynomialFeatures(2), LogisticRegression()), 6),
        ("logreg_poly3", make_pipeline(PolynomialFeatures(3), LogisticRegression(C=0.1)), 6),
        ("poly2_drop_noise", make_pipeline(PolynomialFeatures(2), LogisticRegression()), 5),
        ("mlp_drop_noise", network(16), 5),
    ]


def competition():
    rng = np.random.default_rng(3)
    x, channel, y = shoppers(rng, 2000, leaks=True)
    public_x, _, public_y = shoppers(rng, 600, leaks=False)
    ids, folds = np.arange(1, 2001), np.arange(2000) % 5
    segment = np.array(["web", "app", "store"])[channel]
    save("competition/train.csv", id=ids, fold=folds, segment=segment, target=y)
    log = []
    for number, (name, model, width) in enumerate(experiments(), 1):
        name = f"exp{number:02}_{name}"
        chances = cross_val_predict(model, x[:, :width], y, cv=PredefinedSplit(folds), method="predict_proba")
        chances = chances[:, 1].clip(0.0001, 0.9999).round(4)
        save(f"competition/oof/{name}.csv", id=ids, prediction=chances)
        submitted = model.fit(x[:, :width], y).predict_proba(public_x[:, :width])[:, 1]
        log.append((name, f"{roc_auc_score(y, chances):.4f}", f"{roc_auc_score(public_y, submitted):.4f}"))
    save("competition/log.csv", **dict(zip(("name", "cv", "lb"), zip(*log, strict=True), strict=True)))


def customers(rng, count):
    """Three orders each. The last feature works the other way round in Brazil."""
    countries = rng.choice(["US", "DE", "IN", "JP", "BR"], count, p=[0.3, 0.2, 0.2, 0.15, 0.15])
    customer = np.repeat(np.arange(count), 3)
    x = rng.normal(size=(count, 4))[customer] * 0.6 + rng.normal(size=(3 * count, 4)) * 0.8
    last = np.where(countries[customer] == "BR", -0.4, 1.1) * x[:, 3]
    y = outcomes(rng, x[:, :3] @ [1.0, -0.8, 0.5] + last + rng.normal(scale=0.5, size=count)[customer] - 1)
    return x, customer, countries[customer], y


def production():
    rng = np.random.default_rng(4)
    train_x, _, train_country, train_y = customers(rng, 3000)
    x, customer, country, y = customers(rng, 1500)
    orders = {"id": np.arange(1, len(y) + 1), "customer_id": [f"c{each:04}" for each in customer]}

    def with_brazil(x, country):
        return np.column_stack([x, x[:, 3] * (country == "BR")])

    train_x, x = with_brazil(train_x, train_country), with_brazil(x, country)
    for name, width in (("old", 3), ("new", 4), ("fixed", 5)):
        chances = LogisticRegression().fit(train_x[:, :width], train_y).predict_proba(x[:, :width])[:, 1]
        save(f"production/{name}.csv", **orders, country=country, target=y, prediction=chances.round(4))


def benchmark():
    rng, lines = np.random.default_rng(5), []
    models = {
        "extra_trees": ExtraTreesClassifier(60, random_state=0),
        "random_forest": RandomForestClassifier(60, random_state=0),
        "knn": KNeighborsClassifier(),
        "logistic": LogisticRegression(),
        "decision_tree": DecisionTreeClassifier(random_state=0),
    }
    for number in range(1, 15):
        x, y = make_classification(
            int(rng.integers(300, 700)),
            int(rng.integers(10, 25)),
            n_informative=int(rng.integers(3, 8)),
            n_clusters_per_class=int(rng.integers(1, 4)),
            class_sep=rng.uniform(0.6, 1.3),
            flip_y=0.05,
            random_state=number,
        )
        for name, model in models.items():
            scores = cross_val_score(model, x, y, cv=StratifiedKFold(5, shuffle=True, random_state=0))
            lines += [
                (f"synth{number:02}", name, fold, score) for fold, score in enumerate(scores.round(4), 1)
            ]
    columns = zip(("dataset", "model", "fold", "accuracy"), zip(*lines, strict=True), strict=True)
    save("benchmark.csv", **dict(columns))


def seeds():
    x, _, y = shoppers(np.random.default_rng(6), 2000, leaks=False)
    ids = np.arange(1, 1001)
    save("seeds/test.csv", id=ids, target=y[1000:])
    for name, width in (("narrow", 4), ("wide", 32)):
        for seed in range(1, 6):
            model = MLPClassifier(
                [width], alpha=0.5, learning_rate_init=0.01, max_iter=500, random_state=seed
            )
            chances = model.fit(x[:1000], y[:1000]).predict_proba(x[1000:])[:, 1]
            save(f"seeds/{name}_seed{seed}.csv", id=ids, prediction=chances.round(4))


def evaluations():
    rng = np.random.default_rng(5)
    query, doc = np.indices((40, 10)).reshape(2, -1)
    grade = rng.choice(3, 400, p=[0.75, 0.15, 0.1])
    old, new = (grade * [[0.6], [1.3]] + rng.normal(size=(2, 400))).round(2)
    save("evals/search.csv", query_id=query, doc_id=doc, target=grade, old_pred=old, new_pred=new)

    store, week = np.indices((30, 8)).reshape(2, -1)
    level = rng.lognormal(3, 1, 30)[store]
    old, new = (level * rng.lognormal(0, [[0.3], [0.15]], (2, 240))).round(1)
    save("evals/sales.csv", store=store, week=week, target=rng.poisson(level), old_pred=old, new_pred=new)

    topics, ease = np.repeat(["sums", "logic", "code"], [40, 10, 10]), rng.normal(size=60)
    for name, skill in (("old", -0.3), ("new", 0.9)):
        samples = []
        for question, epoch in np.ndindex(60, 4):
            grade = "C" if rng.logistic() < ease[question] + skill else "I"
            scores = {} if name == "new" and rng.random() < 0.01 else {"match": {"value": grade}}
            about = {"id": question + 1, "epoch": epoch + 1, "metadata": {"topic": topics[question]}}
            samples.append(json.dumps(about | {"scores": scores}))
        (FOLDER / f"evals/{name}.json").write_text('{"samples": [\n' + ",\n".join(samples) + "\n]}\n")


def main():
    evaluations()
    competition()
    production()
    benchmark()
    seeds()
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
