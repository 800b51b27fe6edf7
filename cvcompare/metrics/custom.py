"""The user's own function as a metric. Their code runs only when they name it."""

import inspect
import math
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.metrics.base import Metric, Predictions, Score, Takes, Undefined

Function = Callable[..., Any]


def names_a_function(metric: str) -> bool:
    """Whether --metric is FILE.py:FUNCTION."""
    return metric.rpartition(":")[0].endswith(".py")


def load_function(metric: str) -> Function:
    """Run the file of FILE.py:FUNCTION, and return the function."""
    path, _, name = metric.rpartition(":")
    if not Path(path).is_file():
        raise InputError(f"--metric names the file {path}, which does not exist.", "Check the path.")
    folder = str(Path(path).resolve().parent)
    sys.path.insert(0, folder)  # As for any script, so that it can import its neighbours.
    try:
        with _as_users_code(path):
            names = runpy.run_path(path)
    finally:
        sys.path.remove(folder)
    function = names.get(name)
    if not callable(function):
        functions = [key for key, value in names.items() if inspect.isfunction(value)]
        raise InputError(f"{path} has no function {name}.", f"It has {listing(functions) or 'none'}.")
    return function  # type: ignore[no-any-return]


def function_metric(function: Function) -> Metric:
    """A metric from `function(y_true, y_pred)`. It has no direction yet."""
    name = getattr(getattr(function, "func", function), "__name__", "metric").strip("<>")
    return Metric(
        name, name, None, per_row=False, takes=Takes.AS_SAVED, score=partial(_score, function, name)
    )


def _score(function: Function, name: str, rows: Predictions) -> Score:
    keywords = {} if rows.weights is None else {"sample_weight": rows.weights.copy()}
    with _as_users_code(f"Your metric {name}, given {len(rows.y_true):,} rows,"):
        # Copies, since the function may sort or clip them in place.
        value = float(function(rows.y_true.copy(), rows.y_pred.copy(), **keywords))
    if not math.isfinite(value):
        raise Undefined(f"your function returned {value}")
    return Score(value, y_pred=rows.y_pred)


@contextmanager
def _as_users_code(what: str) -> Iterator[None]:
    """What it prints stays out of the report, and what it raises is no bug in cvcompare."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = "" if frame.filename == __file__ else f" at line {frame.lineno} of {frame.filename}"
        raise InputError(
            f"{what} failed{place}: {type(error).__name__}: {error}",
            "It is called as f(y_true, y_pred), with sample_weight= under --weight, and must return one "
            "number for any sample of the rows, or NaN where it has none.",
        ) from error
