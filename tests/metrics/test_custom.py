"""The user's own function as a metric, and the bootstrap."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cvcompare import compare_rows
from tests.support import refused

RNG = np.random.default_rng(9)
Y = RNG.normal(10, 2, 200)
A, B = Y + RNG.normal(scale=[[1.3], [0.9]], size=(2, 200))
TABLE = pd.DataFrame({"id": range(200), "y": Y, "a_pred": A, "b_pred": B})
D = np.abs(A - Y) - np.abs(B - Y)


def miss(y_true, y_pred, sample_weight=None):
    return np.average(np.abs(y_true - y_pred), weights=sample_weight)


def own(function=miss, table=TABLE, **options):
    return compare_rows(table, metric=function, better="lower", **options).comparisons[0]


@pytest.fixture
def run_file(write, command):
    def run_file(source, name="miss"):
        table, script = write("t.csv", TABLE.to_csv(index=False)), write("mine.py", source)
        return command("rows", table, "--metric", f"{script}:{name}", "--better", "lower", "--format", "json")

    return run_file


def test_a_callable_agrees_with_the_t_test():
    found = own(draws=2000)
    assert (found.gain, found.test.method, found.verdict) == (pytest.approx(D.mean()), "bootstrap", "better")
    assert (found.test.low, found.test.high) == pytest.approx(
        stats.ttest_1samp(D, 0).confidence_interval(), abs=0.2 * stats.sem(D)
    )


def test_the_interval_is_never_narrower_than_students():
    found = own(lambda y, p: np.abs(y - p).max())
    low, high = stats.t.interval(0.95, found.test.df, found.gain, found.test.se)
    assert found.test.low <= low + 1e-12 and high - 1e-12 <= found.test.high


def test_the_seed_fixes_the_draws():
    assert own().test == own().test != own(seed=1).test


def test_groups_are_drawn_whole():
    four_copies = pd.concat([TABLE.assign(site=TABLE.id)] * 4).assign(id=range(800))
    assert own(table=four_copies, group="site").test.se == pytest.approx(stats.sem(D), rel=0.1)


def test_weights_reach_the_function():
    weights = 1.0 + np.arange(200) % 4
    assert own(weight=weights).gain == pytest.approx(np.average(D, weights=weights))


def test_a_function_that_changes_its_arguments_harms_nothing():
    def in_place(y_true, y_pred):
        y_pred -= y_true
        return np.abs(y_pred).mean()

    assert own(in_place).test.se == pytest.approx(own().test.se)


def test_a_function_needs_a_direction():
    with refused("--better"):
        compare_rows(TABLE, metric=miss)


def test_an_error_in_a_callable_is_the_users():
    with refused("Your metric", "ZeroDivisionError"):
        own(lambda y, p: 1 / 0)


def test_a_function_in_a_file_is_that_function(run_file):
    outcome = run_file("def miss(y, p):\n    return abs(y - p).mean()\n")
    assert outcome.status == 0
    assert outcome.report["comparisons"][0]["test"]["se"] == pytest.approx(own().test.se)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        pytest.param("def miss(y, p):\n    return {}['k']\n", ["KeyError", "line 2", "mine.py"], id="raises"),
        pytest.param("import not_a_module\n", ["ModuleNotFoundError", "mine.py"], id="fails to load"),
        pytest.param("def miss(y, p):\n    raise SystemExit(0)\n", ["SystemExit"], id="exits"),
        pytest.param("def miss(y, p):\n    return y - p\n", ["one number"], id="returns an array"),
        pytest.param("def miss(y, p):\n    return float('nan')\n", ["returned nan"], id="returns NaN"),
        pytest.param("def other(y, p):\n    return 1\n", ["no function miss", "other"], id="is absent"),
    ],
)
def test_a_fault_in_the_file_is_bad_input(run_file, source, words):
    outcome = run_file(source)
    assert (outcome.status, outcome.out) == (2, "")
    assert [word for word in words if word not in " ".join(outcome.err.split())] == []
    assert "Traceback" not in outcome.err


def test_the_bootstraps_p_is_two_sided():
    test = own(table=TABLE[:40], draws=4000).test
    assert 0.01 < test.p == pytest.approx(stats.ttest_1samp(D[:40], 0).pvalue, rel=0.25)


def scripted(gains):
    """The comparison whose gain is 1, and whose draws give these gains in turn."""
    remaining = iter([1, *gains])
    return own(lambda y, p: next(remaining) if p[0] in A else 0, draws=len(gains))


def test_a_long_tail_of_draws_sets_the_p_and_the_interval():
    """Student's interval alone would be past zero."""
    gains = [-0.01] * 4 + [1] * 96
    test = scripted(gains).test
    assert (test.p, test.low, test.df) == pytest.approx((0.08, -0.01, 99))
    assert test.high == pytest.approx(1 + stats.t.ppf(0.975, 99) * np.std(gains, ddof=1))


@pytest.mark.parametrize(("undefined", "is_tested"), [(10, True), (11, False)])
def test_the_metric_may_have_no_value_on_a_tenth_of_the_draws(undefined, is_tested):
    assert bool(scripted([np.nan] * undefined + list(np.linspace(0, 2, 100 - undefined))).test) is is_tested


def test_a_bootstrap_of_few_groups_is_corrected_for_their_number():
    site = np.arange(200) // 50
    test = own(table=TABLE.assign(site=site), group="site", draws=4000).test
    assert (test.se, test.df) == pytest.approx((stats.sem(D.reshape(4, -1).mean(axis=1)), 3), rel=0.04)


EVENT = np.arange(200) % 3


def miss_where(y_true, y_pred, event, scale=1):
    return scale * np.abs(y_true - y_pred)[event > 0].mean()


def test_a_function_asks_for_a_column_by_name():
    result = compare_rows(TABLE.assign(event=EVENT), metric=miss_where, better="lower", draws=2000)
    found = result.comparisons[0]
    assert found.gain == pytest.approx(D[EVENT > 0].mean())
    assert found.test.se == pytest.approx(
        stats.sem(D[EVENT > 0]), rel=0.06
    )  # Each draw keeps its rows' events.
    assert result.reading[0].columns[-1].role == "argument"


def test_the_column_is_paired_from_a_wide_truth_and_follows_the_segments():
    features = dict.fromkeys("pqrstu", 0.5)
    truth = TABLE[["id", "y"]].assign(Event=EVENT, half=np.arange(200) // 100, **features).sample(frac=1)
    found = own(miss_where, TABLE.drop(columns="y"), truth=truth, by="half")
    expected = {str(half): D.reshape(2, -1)[half][EVENT.reshape(2, -1)[half] > 0].mean() for half in (0, 1)}
    assert {each.value: each.gain for each in found.segments} == pytest.approx(expected)


def test_the_column_is_not_taken_for_a_model():
    table = TABLE.rename(columns={"a_pred": "a", "b_pred": "b"}).assign(naive=A[::-1])
    found = own(lambda y, p, *, naive: np.abs(y - p).mean() / np.abs(y - naive).mean(), table)
    assert found.gain == pytest.approx(D.mean() / np.abs(Y - A[::-1]).mean())


@pytest.mark.parametrize(
    "values",
    [[0, 1], [0.5, np.nan], [True, False], ["north", "7"], ["007", "07"], [3.0, np.nan], [-1, 2]],
    ids=str,
)
def test_a_column_arrives_as_it_was_saved(write, values):
    seen = []
    own(
        lambda y, p, extra: seen.append(extra) or miss(y, p),
        write("t.csv", TABLE.assign(extra=values * 100).to_csv(index=False)),
        draws=10,
    )
    assert repr(seen[0][:2].tolist()) == repr(values)


def test_a_column_that_is_missing_or_differs_between_models_is_refused():
    with refused("miss_where", "'event'", "a_pred"):
        own(miss_where)
    files = {
        name: TABLE[["id", "y"]].assign(pred=p, event=EVENT + (p is A)) for name, p in (("a", A), ("b", B))
    }
    with refused("event differs"):
        own(miss_where, files)


def test_in_python_standard_output_is_left_alone(capsys):
    own(lambda y, p: print("mine") or miss(y, p), draws=10)
    assert "mine" in capsys.readouterr().out


SCRIPT = """
import atexit, ctypes, gc, multiprocessing, os, sys
from concurrent.futures import ProcessPoolExecutor

def miss(y, p):
    import near
    assert gc.isenabled() and "OPENBLAS_NUM_THREADS" not in os.environ
    print("noise from print")
    sys.__stdout__.write("noise from the first stream\\n")
    return near.miss(y, p)

def in_a_child(y, p):
    return pool.submit(miss, y, p).result()

if multiprocessing.parent_process() is None:
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    os.system("echo noise from a child")
    ctypes.CDLL(None).puts(b"noise from C")
    atexit.register(print, "noise at exit")
    log = open("calls.log", "a")
    log.write("loaded")
"""


@pytest.mark.parametrize("name", ["mine", "my-metric"])
def test_a_file_runs_as_any_script_and_prints_nothing_into_the_report(write, name):
    write("lib/near.py", "def miss(y, p):\n    return abs(y - p).mean()\n")
    script, table = write(f"lib/{name}.py", SCRIPT), write("t.csv", TABLE.to_csv(index=False))
    flags = f"--metric {script}:miss --metric {script}:in_a_child --better lower --draws 10 --get gain"
    done = subprocess.run(
        [sys.executable, "-m", "cvcompare", "rows", table, *flags.split()],
        capture_output=True,
        text=True,
        env={"PATH": os.environ["PATH"]},
    )
    assert (done.returncode, list(map(float, done.stdout.split()))) == (0, pytest.approx([D.mean()] * 2))
    assert len({line for line in done.stderr.splitlines() if line.startswith("noise")}) == 5
    assert Path("calls.log").read_text() == "loaded"


def test_a_file_named_like_a_library_does_not_replace_it(write):
    script = write("lib/statistics.py", "def miss(y, p):\n    return abs(y - p).mean()\n")
    assert own(f"{script}:miss").gain == pytest.approx(D.mean())
    assert importlib.import_module("statistics").mean([1, 3]) == 2


def test_a_file_that_changes_folder_moves_neither_inputs_nor_outputs(write):
    write("lib/scale.txt", "ab")
    source = (
        "import os\nos.chdir('lib')\nmiss = lambda y, p: abs(y - p).mean() * os.path.getsize('scale.txt')"
    )
    table = write("t.csv", TABLE.to_csv(index=False))
    found = own(write("lib/moves.py", source) + ":miss", table, draws=10, output="r.md")
    assert (found.gain, Path("r.md").exists(), Path("t.csv").exists()) == (
        pytest.approx(2 * D.mean()),
        True,
        True,
    )
