"""Times whole commands in turns with the scripts that a user would write, and prints a Markdown table.

Arguments choose the jobs whose name holds one of them, or "API", "evaluations" or "growth". The
100-million-row job, which needs 4 GB of disk, runs only when chosen. BENCH_DATA names a folder in which to
keep the files between runs.
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
TURNS = 5


@dataclass(frozen=True)
class Job:
    name: str
    data: str
    command: str
    peers: tuple[str, ...] = ()
    arguments: str = ""


def rows(name, data, *peers, ending="csv", more=""):
    files = f"{data}_a.{ending} {data}_b.{ending}"
    command = f"rows {files} --public-ids {data}_ids.txt {more}"
    return Job(name, data, command, tuple(f"rows_{peer}" for peer in peers), f"{files} {data}_ids.txt")


def by_country(name, data, *peers):
    files = f"{data}_?.csv"
    return Job(name, data, f"rows {files} --by country", tuple(f"segments_{peer}" for peer in peers), files)


def gate(name, data):
    """A rule file with a ceiling and segments, and three outputs."""
    files, outputs = f"{data}_?.csv", "--output r.json --output r.md --output r.xml"
    return Job(name, data, f"rows {files} --config {data}.toml {outputs}", ("gate_pandas",), files)


EXPERIMENTS = "ranking_??.csv --truth ranking.csv --metric auc"
FIVE_METRICS = ("auc", "logloss", "brier", "f1", "average_precision")
ON_BINARY = "rows truth_?.csv --truth truth_narrow.csv"

JOBS = [
    Job("5 splits", "splits", "splits splits_?.csv --folds 5", ("splits_scipy",), "splits_?.csv"),
    rows("100,000 rows", "100k", "pandas"),
    rows("1 million rows", "1m", "pandas", "polars", "duckdb"),
    rows("10 million rows", "10m", "pandas", "polars", "duckdb"),
    rows("100 million rows", "100m"),
    rows("10 million shuffled integer ids", "shuffled", "polars", "duckdb"),
    rows("10 million shuffled 18-digit ids", "sparse", "polars", "duckdb"),
    rows("5 million shuffled text ids", "text", "polars", "duckdb"),
    Job("AUC, 5 million rows", "auc", "rows auc_?.csv --metric auc", ("auc_scipy",), "auc_?.csv"),
    Job(
        "20 experiments of 1 million rows, AUC, with folds",
        "ranking",
        f"rows {EXPERIMENTS}",
        ("ranking_sklearn",),
        "ranking.csv ranking_??.csv",
    ),
    Job(
        "--by auto, 30 columns of 1 million rows",
        "features",
        "rows features_?.csv --truth features.csv --metric rmse --by auto",
        ("search_sklearn",),
        "features.csv features_?.csv",
    ),
    Job("Macro F1, 100,000 rows", "f1", "rows f1_?.csv --metric f1_macro", ("f1_bootstrap",), "f1_?.csv"),
    by_country("10 segments of 10,000 rows", "few", "pandas"),
    by_country("50 segments of 5 million rows", "countries", "pandas", "polars"),
    by_country("10,000 segments of 1 million rows", "many", "pandas"),
    gate("A gate and its outputs, 10 segments of 10,000 rows", "gate10k"),
    gate("A gate and its outputs, 50 segments of 1 million rows", "gate1m"),
    gate("A gate and its outputs, 10,000 segments of 1 million rows", "gatemany"),
    Job(
        "Your own metric with a third column, 100,000 rows",
        "own",
        "rows own_?.csv --metric costs.py:cost --better lower",
        ("own_bootstrap",),
        "own_?.csv",
    ),
    Job(
        "--per: nDCG@10, 1 million rows of 50,000 queries",
        "search",
        "rows search.csv --metric ndcg@10 --per query_id",
        ("ndcg_pandas",),
        "search.csv",
    ),
    Job(
        "Nested JSON, 100,000 records",
        "nested",
        "rows nested_?.json --id id --id epoch --column scores.match.value --better higher",
        ("nested_pandas",),
        "nested_?.json",
    ),
    rows("1M: Parquet", "formats", "pandas", ending="parquet"),
    rows("1M: gzip", "formats", "pandas", ending="csv.gz"),
    rows("1M: JSON Lines", "formats", "pandas", ending="jsonl"),
    Job("1M: pipes", "1m", "rows <(cat 1m_a.csv) <(cat 1m_b.csv) --public-ids 1m_ids.txt"),
    Job("1M: messy files", "formats", "rows messy_?.csv --public-ids formats_ids.txt"),
    Job("1M: long layout", "long", "rows long.csv --public-ids long_ids.txt"),
    rows("1M: 100,000 groups", "groups", more="--group patient"),
    Job("1M: 100 models", "wide", "rows wide.csv"),
    Job("1M: log loss, 10 classes", "multiclass", "rows multiclass_?.csv --metric logloss"),
    Job("1M: truth of 2 columns", "truth", "rows truth_?.csv --truth truth_narrow.csv --metric logloss"),
    Job("1M: truth of 52 columns", "truth", "rows truth_?.csv --truth truth_wide.csv --metric logloss"),
    Job("1M: 5 metrics", "truth", ON_BINARY + "".join(f" --metric {name}" for name in FIVE_METRICS)),
    Job("1M: weights", "regression", "rows regression_?.csv --metric rmse --weight weight"),
    Job("1M: --per, Spearman's correlation", "search", "rows search.csv --metric spearman --per query_id"),
    Job("1M: --per, pass@5 of JSON Lines", "tries", "rows tries_?.jsonl --metric pass@5 --per task_id"),
    Job("1M: --balance, 10,000 values", "many", "rows many_?.csv --balance country"),
    Job("1M: --fill, with 1% of the rows missing", "lacking", "rows lacking_?.csv --fill 9"),
    Job(
        "1M: --classes", "multiclass", "rows multiclass_?.csv --metric logloss --classes 9,8,7,6,5,4,3,2,1,0"
    ),
    Job("1M: WAPE", "regression", "rows regression_?.csv --metric wape"),
    Job("1M: 5 runs of each model", "seeds", "rows 'a=seeds_a?.csv' 'b=seeds_b?.csv'"),
    Job("1M: 1,000 stores by 1,000 dates", "dated", "rows dated_?.csv"),
    Job("1M: --blend of 20 experiments", "ranking", f"rows {EXPERIMENTS} --blend"),
    Job("1M: track 20 submissions", "ranking", f"track log.csv {EXPERIMENTS} --public-size 100000"),
    rows("1M: --explain", "1m", more="--explain"),
    *(rows(f"1M: --format {form}", "1m", more=f"--format {form}") for form in ("json", "csv", "markdown")),
    rows("1M: --plot", "1m", more="--plot plot.png"),
    Job("1M: power", "1m", "power 1m_?.csv"),
    Job("The bootstrap of medae, 100,000 rows", "medae", "rows medae_?.csv --metric medae"),
    Job("Grid search, 1,000 candidates", "grid", "splits grid.csv --folds 5"),
    Job("100 models on 100 data sets", "datasets", "splits datasets.csv --folds 10 --independent"),
    Job("demo", "splits", "demo"),
]


def measured(command):
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    with subprocess.Popen(["bash", "-c", f"exec {command}"], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def run(job):
    if not Path(f"{job.data}.made").exists():  # In a process of its own, so that this one stays small.
        subprocess.run([sys.executable, HERE / "data.py", job.data], check=True)
        Path(f"{job.data}.made").touch()
    commands = [f"'{Path(sys.executable).with_name('cvcompare')}' {job.command}"]
    commands += [f"'{sys.executable}' '{HERE}/peers/{peer}.py' {job.arguments}" for peer in job.peers]
    measured(commands[0])
    ours, *theirs = zip(*([measured(command) for command in commands] for _ in range(TURNS)), strict=True)

    def cost(turns):
        return f"{median(seconds for seconds, _ in turns):.2f} s, {max(peak for _, peak in turns):,.0f} MB"

    peers = [
        f"{peer.split('_')[1]} **{median(b[0] / a[0] for a, b in zip(ours, turns, strict=True)):.1f}x** "
        f"({cost(turns)})"
        for peer, turns in zip(job.peers, theirs, strict=True)
    ]
    print(f"| {job.name} | {cost(ours)} | {'; '.join(peers)} |", flush=True)


def main(wanted):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(os.environ.get("BENCH_DATA", scratch))
        folder.mkdir(exist_ok=True)
        os.chdir(folder)
        print("| Job | cvcompare | Peers, and their time as a multiple of cvcompare's |\n|---|---|---|")
        for job in JOBS:
            if any(part in job.name for part in wanted) if wanted else job.data != "100m":
                run(job)
        if not wanted or "API" in wanted:
            subprocess.run([sys.executable, HERE / "api.py"], check=True)
        if not wanted or "evaluations" in wanted:
            subprocess.run(
                [sys.executable, "-m", "tests.bench.evaluations"], cwd=HERE.parent.parent, check=True
            )
        if not wanted or "growth" in wanted:
            subprocess.run([sys.executable, HERE / "growth.py"], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
