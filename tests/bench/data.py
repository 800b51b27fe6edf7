"""The benchmark's files. Run as a script in their folder, with the names of the sets to make."""

import gzip
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl

MILLION = 1_000_000
rng = np.random.default_rng(0)


def losses(rows):
    first = rng.exponential(0.5, rows)
    return first.round(6), np.abs(first + rng.normal(-0.001, 0.1, rows)).round(6)


def pair(name, ids, shuffled=False, **more):
    """Two files of `id,loss`, and three ids in ten as the public ones."""
    a, b = (pl.DataFrame({"id": ids, **more, "loss": loss}) for loss in losses(len(ids)))
    a.write_csv(f"{name}_a.csv")
    (b[rng.permutation(len(b))] if shuffled else b).write_csv(f"{name}_b.csv")
    a.select("id").filter(rng.random(len(a)) < 0.3).write_csv(f"{name}_ids.txt", include_header=False)
    return {"a": a, "b": b}


def splits():
    for side, scores in zip("ab", losses(5), strict=True):
        pl.DataFrame({"split": range(5), "mse": scores}).write_csv(f"splits_{side}.csv")


def grid():
    scores = {f"split{n}_test_score": rng.normal(0.8, 0.02, 1000) for n in range(10)}
    pl.DataFrame({"params": [f"{{'C': {n}}}" for n in range(1000)], **scores}).write_csv("grid.csv")


def formats():
    for side, frame in pair("formats", np.arange(MILLION)).items():
        frame.write_parquet(f"formats_{side}.parquet")
        frame.write_ndjson(f"formats_{side}.jsonl")
        with (
            open(f"formats_{side}.csv", "rb") as plain,
            gzip.open(f"formats_{side}.csv.gz", "wb", 6) as packed,
        ):
            shutil.copyfileobj(plain, packed)
        text = frame.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
        Path(f"messy_{side}.csv").write_bytes(f"Résultats\r\n\r\n{text};\r\nMean;0,5\r\n".encode("cp1252"))


def long():
    frames = pair("long", np.arange(MILLION))
    pl.concat(frame.with_columns(model=pl.lit(side)) for side, frame in frames.items()).write_csv("long.csv")


def wide():
    shared = rng.exponential(0.5, MILLION)
    models = {f"m{n}_loss": (shared + rng.exponential(0.1, MILLION)).round(6) for n in range(100)}
    pl.DataFrame({"id": np.arange(MILLION), **models}).write_csv("wide.csv")


def binary(name, rows, with_target):
    target = rng.integers(0, 2, rows)
    signal = target + rng.normal(size=rows)
    for side in "ab":
        chances = (1 / (1 + np.exp(-signal - rng.normal(0, 0.2, rows)))).round(6)
        known = {"target": target} if with_target else {}
        pl.DataFrame({"id": np.arange(rows), **known, "prediction": chances}).write_csv(f"{name}_{side}.csv")
    return target


def truth():
    target = binary("truth", MILLION, with_target=False)
    features = {f"x{n}": rng.normal(size=MILLION).round(4) for n in range(50)}
    frame = pl.DataFrame({"id": np.arange(MILLION), **features, "target": target})
    frame.write_csv("truth_wide.csv")
    frame.select("id", "target").write_csv("truth_narrow.csv")


def features():
    """The candidate has a fault in the top 2% of one feature."""
    columns = {f"x{n}": rng.normal(size=MILLION).round(4) for n in range(30)}
    ids, target = np.arange(MILLION), rng.normal(scale=3, size=MILLION).round(4)
    pl.DataFrame({"id": ids, **columns, "target": target}).write_csv("features.csv")
    for side, fault in (("a", 0), ("b", columns["x7"] > 2.054)):
        guesses = target + rng.normal(size=MILLION) + fault
        pl.DataFrame({"id": ids, "prediction": guesses.round(4)}).write_csv(f"features_{side}.csv")


def multiclass():
    target = rng.integers(0, 10, MILLION)
    for side in "ab":
        chances = {f"p{n}": column for n, column in enumerate(rng.dirichlet(np.ones(10), MILLION).T.round(6))}
        pl.DataFrame({"id": np.arange(MILLION), "target": target, **chances}).write_csv(
            f"multiclass_{side}.csv"
        )


def ranking():
    """Twenty experiments' out-of-fold predictions, and a truth with the folds."""
    target, ids = rng.integers(0, 2, MILLION), np.arange(MILLION)
    pl.DataFrame({"id": ids, "fold": rng.integers(0, 5, MILLION), "target": target}).write_csv("ranking.csv")
    signal = target + rng.normal(size=MILLION)
    for number in range(20):
        chances = 1 / (1 + np.exp(-signal - rng.normal(0, 0.2 + number / 100, MILLION)))
        pl.DataFrame({"id": ids, "prediction": chances.round(6)}).write_csv(f"ranking_{number:02}.csv")
    log = {"name": [f"ranking_{number:02}" for number in range(20)], "lb": rng.normal(0.75, 0.001, 20)}
    pl.DataFrame(log).write_csv("log.csv", float_precision=5)


def labels(name, rows):
    target = rng.integers(0, 10, rows)
    for side in "ab":
        calls = np.where(rng.random(rows) < 0.8, target, rng.integers(0, 10, rows))
        frame = pl.DataFrame({"id": np.arange(rows), "target": target, "prediction": calls})
        frame.write_csv(f"{name}_{side}.csv")


def regression(name, rows):
    target, weight = rng.exponential(size=rows) + 1, rng.integers(1, 10, rows)
    for side in "ab":
        guesses = target * rng.lognormal(0, 0.2, rows)
        columns = {"id": np.arange(rows), "weight": weight, "target": target, "prediction": guesses}
        pl.DataFrame(columns).write_csv(f"{name}_{side}.csv", float_precision=5)


def segments(name, rows, count):
    names = pl.Series([f"c{number:02}" for number in range(count)])
    pair(name, np.arange(rows), country=names.gather(rng.integers(0, count, rows)))


def gated(name, rows, count):
    segments(name, rows, count)
    rule = 'by = "country"\nrequire = ["not-worse", "loss<=0.6"]\nmargin = 0.1\nmin_rows = 100\n'
    Path(f"{name}.toml").write_text(rule)


def own():
    regression("own", 100_000)
    Path("costs.py").write_text("def cost(y, p, weight):\n    return (abs(y - p) * weight).mean()\n")


def seeds():
    shared = rng.exponential(0.5, MILLION)
    for name in (f"{side}{seed}" for side in "ab" for seed in range(5)):
        loss = (shared + rng.exponential(0.1, MILLION)).round(6)
        pl.DataFrame({"id": np.arange(MILLION), "loss": loss}).write_csv(f"seeds_{name}.csv")


def dated():
    days, stores = np.divmod(np.arange(MILLION), 1000)
    for side, loss in zip("ab", losses(MILLION), strict=True):
        dates = np.datetime64("2020-01-01") + days
        pl.DataFrame({"store_id": stores, "date": dates, "loss": loss}).write_csv(f"dated_{side}.csv")


def datasets():
    sets, models, folds = np.indices((100, 100, 10)).reshape(3, -1)
    names = {"dataset": [f"d{n}" for n in sets], "model": [f"m{n}" for n in models], "fold": folds}
    scores = rng.uniform(0.6, 0.9, 100)[sets] + models / 5000 + rng.normal(0, 0.01, len(sets))
    pl.DataFrame({**names, "accuracy": scores.round(5)}).write_csv("datasets.csv")


def search():
    query, doc = np.divmod(np.arange(MILLION), 20)
    target = rng.choice(3, MILLION, p=[0.8, 0.15, 0.05])
    old, new = (target + rng.normal(size=(2, MILLION))).round(5)
    columns = {"query_id": query, "doc_id": doc, "target": target, "old_pred": old, "new_pred": new}
    pl.DataFrame(columns).write_csv("search.csv")


def tries():
    tasks = pl.Series([f"task/{number}" for number in range(50_000)]).gather(np.arange(MILLION) // 20)
    for side in "ab":
        pl.DataFrame({"task_id": tasks, "passed": rng.random(MILLION) < 0.2}).write_ndjson(
            f"tries_{side}.jsonl"
        )


def lacking():
    b = pair("lacking", np.arange(MILLION))["b"]
    b.filter(rng.random(MILLION) < 0.99).write_csv("lacking_b.csv")


def nested():
    for side in "ab":
        samples = [
            {
                "id": place // 4,
                "epoch": place % 4,
                "messages": [{"role": "user", "content": "What is six times seven?"}] * 2,
                "scores": {"match": {"value": value, "answer": "42"}},
            }
            for place, value in enumerate(rng.random(100_000).round(3).tolist())
        ]
        Path(f"nested_{side}.json").write_text(json.dumps({"samples": samples}))


SETS = {
    **{make.__name__: make for make in (search, tries, lacking, nested)},
    **{make.__name__: make for make in (splits, grid, formats, long, wide, truth, multiclass)},
    **{make.__name__: make for make in (ranking, features, seeds, dated, datasets)},
    "regression": lambda: regression("regression", MILLION),
    "medae": lambda: regression("medae", 100_000),
    "f1": lambda: labels("f1", 100_000),
    "countries": lambda: segments("countries", 5 * MILLION, 50),
    "few": lambda: segments("few", 10_000, 10),
    "many": lambda: segments("many", MILLION, 10_000),
    "gate10k": lambda: gated("gate10k", 10_000, 10),
    "gate1m": lambda: gated("gate1m", MILLION, 50),
    "gatemany": lambda: gated("gatemany", MILLION, 10_000),
    "own": own,
    "100k": lambda: pair("100k", np.arange(100_000)),
    "1m": lambda: pair("1m", np.arange(MILLION)),
    "10m": lambda: pair("10m", np.arange(10 * MILLION)),
    "100m": lambda: pair("100m", np.arange(100 * MILLION)),
    "shuffled": lambda: pair("shuffled", np.arange(10 * MILLION), shuffled=True),
    "sparse": lambda: pair("sparse", rng.integers(0, 2**62, 10 * MILLION), shuffled=True),
    "text": lambda: pair("text", [f"{n:016x}" for n in rng.integers(0, 2**63, 5 * MILLION)], shuffled=True),
    "groups": lambda: pair("groups", np.arange(MILLION), patient=rng.integers(0, 100_000, MILLION)),
    "auc": lambda: binary("auc", 5 * MILLION, with_target=True),
}

if __name__ == "__main__":
    for name in sys.argv[1:]:
        SETS[name]()
