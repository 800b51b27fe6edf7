"""Ordinary tables of results, drawn from a seed, each with the answer that it holds."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

MODELS = [
    *("Time-LLM", "self_training", "lasso_aic", "xgb", "resnet50", "gpt-4o", "low_rank", "ridge", "N-BEATS"),
    *("LightGBM", "random_forest", "baseline", "AutoARIMA", "bert-base-uncased", "ViT-B-16", "knn_k5", "SVM"),
    *("llama-3.1-8b", "logreg_l2", "huber", "TimesNet", "mean_teacher", "zero_shot", "exp01_lgb_base", "v2"),
    *("DistilBERT", "max_pool", "PageRank", "resnet_at", "info_gain", "SeasonalNaive", "no_dropout"),
]
SPLIT_METRICS = {"rmse": "lower", "MAE": "lower", "accuracy": "higher", "roc_auc": "higher", "F1": "higher"}
SPLIT_METRICS |= {"log_loss": "lower", "r2": "higher", "test_balanced_accuracy": "higher"}
ROW_METRICS = {"loss": "lower", "log_loss": "lower", "abs_error": "lower", "squared_error": "lower"}
LAYOUTS = {
    "splits": ("wide", "bare", "long", "stacked", "files", "across"),
    "losses": ("wide", "bare", "long", "files"),
    "predictions": ("wide", "bare", "long", "files", "submissions"),
}
SHAPES = [(kind, layout) for kind, layouts in LAYOUTS.items() for layout in layouts]


@dataclass
class Case:
    command: str
    tables: dict[str, pd.DataFrame]  # By file name. One called truth.csv is given as --truth.
    options: dict[str, str]
    better: str
    scores: dict[str, float]
    roles: dict[str, str]  # Of the columns of the models' files. Any other is unused.
    values: dict[str, np.ndarray] = field(default_factory=dict)  # On each unit, if the score is their mean.


def draw(kind, layout, seed):
    rng = np.random.default_rng([seed, SHAPES.index((kind, layout))])
    models = [str(name) for name in rng.choice(MODELS, rng.integers(2, 5), replace=False)]
    if kind == "predictions":
        return _predictions(rng, layout, models)
    return _scores(rng, layout, models, per_split=kind == "splits")


def with_odd_names(case, seed):
    """The key, the column of models and the target may go by names that mean nothing to the reader."""
    rng = np.random.default_rng(seed)
    odd = {"id": "ref", "split": "part", "model": "arch", "target": "strength"}
    first_of = {role: column for column, role in reversed(case.roles.items())}
    names = {first_of[role]: name for role, name in odd.items() if role in first_of and rng.random() < 0.6}
    tables = {file: table.rename(columns=names) for file, table in case.tables.items()}
    roles = {names.get(column, column): role for column, role in case.roles.items()}
    return replace(case, tables=tables, roles=roles)


def _pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def _shuffled(rng, table):
    return table.iloc[rng.permutation(len(table))]


def _split_key(rng):
    count = _pick(rng, 4, 6, 10)
    return _pick(
        rng,
        {"fold": np.arange(count)},
        {"Fold": np.arange(1, count + 1)},
        {"split": np.arange(count)},
        {"Resample": [f"Fold{n:02}" for n in range(1, count + 1)]},
        {"repeat": np.arange(count) % 2, "fold": np.arange(count) // 2},
        {"seed": np.arange(42, 42 + count)},
    )


def _row_key(rng):
    ids = rng.choice(10_000, _pick(rng, 40, 75), replace=False)
    return _pick(
        rng,
        {"id": ids},
        {"row_id": np.arange(len(ids))},
        {"PassengerId": ids},
        {"image_id": [f"img_{n}.png" for n in ids]},
        {"ID_code": [f"train_{n}" for n in ids]},
    )


def _extras(rng, count, per_split):
    """Up to two columns that are no model."""
    if per_split:
        offered = {"fit_time": rng.uniform(1, 9, count), "n_test": 200, "n_train": 800, "n_features": 12}
        offered |= {"best_iteration": rng.integers(50, 900, count), "dataset": "adult", "notes": "ok"}
    else:
        offered = {"fold": np.arange(count) % 5, "country": rng.choice(["DE", "US", "NA"], count)}
        offered |= {"latency_ms": rng.uniform(5, 90, count), "text": [f"a, b {n % 7}" for n in range(count)]}
        offered |= {"date": [f"2024-03-{1 + n % 20:02}" for n in range(count)], "weight": 1.0}
    return {str(name): offered[name] for name in rng.choice(list(offered), rng.integers(3), replace=False)}


def _scores(rng, layout, models, per_split):
    metrics = SPLIT_METRICS if per_split else ROW_METRICS
    metric = _pick(rng, *metrics)
    key = pd.DataFrame(_split_key(rng) if per_split else _row_key(rng))
    values = {model: rng.uniform(0.3, 0.95, len(key)).round(5) for model in models}
    shared = key.assign(**_extras(rng, len(key), per_split))
    options = _pick(rng, {}, {"metric": metric})
    roles = dict.fromkeys(key, "split" if per_split else "id")
    if layout == "wide":
        frame = _pick(rng, "{model}_{metric}", "{metric}_{model}", "{model} {metric}", "{metric} ({model})")
        named = {frame.format(model=model, metric=metric): own for model, own in values.items()}
        tables = {"results.csv": shared.assign(**named)}
        roles |= dict.fromkeys(named, "value")
    elif layout == "bare":
        tables, options = {"results.csv": shared.assign(**values)}, {"metric": metric}
        roles |= dict.fromkeys(values, "value")
    elif layout == "files":
        tables = {f"{model}.csv": shared.assign(**{metric: own}) for model, own in values.items()}
        roles[metric] = "value"
    elif layout == "across":
        frame = _pick(rng, "fold{}", "Fold {}", "split_{}")
        table = pd.DataFrame(values, index=[frame.format(n) for n in range(len(key))]).T
        roles = {"model": "model"} | dict.fromkeys(table, "value")
        table = table.assign(**_pick(rng, {}, {"mean": table.mean(axis=1), "std": table.std(axis=1)}))
        tables, options = {"results.csv": table.reset_index(names="model")}, {"metric": metric}
    else:
        naming = _pick(rng, "model", "Model", "algorithm", "method", "model_name")
        table = pd.concat(shared.assign(**{naming: model, metric: own}) for model, own in values.items())
        roles |= {naming: "model", metric: "value"}
        if layout == "stacked":
            roles |= {"metric": "metric", "value": "value"}
            table = table.rename(columns={metric: "value"})
            table = pd.concat([table.assign(metric=metric), table.assign(metric="mape", value=0.5)])
            options = {"metric": metric}
        tables = {"results.csv": table}
    tables = {name: _shuffled(rng, table) for name, table in tables.items()}
    scores = {model: own.mean() for model, own in values.items()}
    return Case("splits" if per_split else "rows", tables, options, metrics[metric], scores, roles, values)


def _predictions(rng, layout, models):
    from sklearn import metrics

    key = pd.DataFrame(_row_key(rng))
    metric, better, score = _pick(
        rng,
        ("rmse", "lower", lambda y, p: metrics.mean_squared_error(y, p) ** 0.5),
        ("mae", "lower", metrics.mean_absolute_error),
        ("auc", "higher", metrics.roc_auc_score),
        ("logloss", "lower", metrics.log_loss),
        ("accuracy", "higher", metrics.accuracy_score),
    )
    if metric in ("rmse", "mae"):
        y = rng.normal(50, 10, len(key)).round(3)
        values = {model: (y + rng.normal(0, 4, len(y))).round(3) for model in models}
    elif metric == "accuracy":
        classes = _pick(rng, [0, 1], [1, 2, 3], ["cat", "dog", "fox"])
        y = rng.choice(classes, len(key))
        values = {m: np.where(rng.random(len(y)) < 0.6, y, rng.choice(classes, len(y))) for m in models}
    else:
        y = rng.permutation(np.arange(len(key)) % 2)
        values = {model: (0.25 * y + rng.uniform(0.02, 0.73, len(y))).round(4) for model in models}

    target = _pick(rng, "y", "target", "label", "y_true", "actual")
    column = _pick(rng, "pred", "prediction", "y_pred", "oof")
    shared = key.assign(**_extras(rng, len(key), per_split=False), **{target: y})
    roles = dict.fromkeys(key, "id") | {target: "target", column: "prediction", "model": "model"}
    if layout == "wide":
        frame = _pick(rng, "{}_pred", "pred_{}", "oof_{}")
        roles |= dict.fromkeys(map(frame.format, models), "prediction")
        tables = {"oof.csv": shared.assign(**{frame.format(model): own for model, own in values.items()})}
    elif layout == "bare":
        tables = {"oof.csv": shared.assign(**values)}
        roles |= dict.fromkeys(models, "prediction")
    elif layout == "long":
        tables = {"oof.csv": pd.concat(shared.assign(model=m, **{column: own}) for m, own in values.items())}
    elif layout == "files":
        tables = {f"{model}.csv": shared.assign(**{column: own}) for model, own in values.items()}
    else:
        target = _pick(rng, target, "SalePrice", "Survived")
        tables = {f"{model}.csv": key.assign(**{target: own}) for model, own in values.items()}
        roles = dict.fromkeys(key, "id") | {target: "prediction"}
        tables["truth.csv"] = key.assign(age=rng.integers(18, 90, len(y)), **{target: y})
    tables = {name: _shuffled(rng, table) for name, table in tables.items()}
    scores = {model: score(y, own) for model, own in values.items()}
    return Case("rows", tables, {"metric": metric}, better, scores, roles)
