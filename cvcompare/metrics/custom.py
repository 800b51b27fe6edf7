"""The user's own function as a metric. Their code runs only when they name it."""

import inspect
import math
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from functools import partial, wraps
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.metrics.base import Metric, Predictions, Score, Takes, Undefined
from cvcompare.option_kinds import names_a_function

Function = Callable[..., Any]


@dataclass(frozen=True)
class _Script:
    """A file that has been run. It keeps a working folder of its own, so that it cannot move cvcompare's."""

    module: ModuleType
    folder: Path
    working_folder: Path


def load_functions(metrics: Sequence[str | Function]) -> tuple[str | Function, ...]:
    """The metrics, with the function itself in place of each FILE.py:FUNCTION. Each file runs once."""
    scripts: dict[Path, _Script] = {}
    loaded = []
    for metric in metrics:
        if isinstance(metric, str) and names_a_function(metric):
            typed, _, name = metric.rpartition(":")
            path = Path(typed).resolve()
            if path not in scripts:
                scripts[path] = _run_file(path, typed)
            metric = _function_in(scripts[path], name, typed)
        loaded.append(metric)
    return tuple(loaded)


def _run_file(path: Path, typed: str) -> _Script:
    """As a module that pickle and child processes can find again by its name."""
    if not path.is_file():
        raise InputError(f"--metric names the file {typed}, which does not exist.", "Check the path.")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # For its exit handlers and threads.
    spec = spec_from_file_location(_module_name(path), path)
    assert isinstance(spec, ModuleSpec)
    module = sys.modules[spec.name] = module_from_spec(spec)
    with chdir("."), _first_on_the_path(path.parent), _as_users_code(typed):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))  # An import would leave a __pycache__.
        return _Script(module, path.parent, Path.cwd())


def _module_name(path: Path) -> str:
    """The file's own name, unless that is a library's, as with statistics.py."""
    with suppress(ImportError, ValueError):
        found = find_spec(path.stem)
        if found and found.origin and Path(found.origin).resolve() == path:
            return path.stem
    return f"cvcompare_metric_{bytes(path).hex()}"


@contextmanager
def _first_on_the_path(folder: Path) -> Iterator[None]:
    """As for any script. Only while it runs, so that its neighbours cannot hide a library of cvcompare's."""
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(str(folder))


def _function_in(script: _Script, name: str, typed: str) -> Function:
    function = vars(script.module).get(name)
    if not callable(function):
        functions = [key for key, value in vars(script.module).items() if inspect.isfunction(value)]
        raise InputError(f"{typed} has no function {name}.", f"It has {listing(functions) or 'none'}.")

    @wraps(function, updated=())
    def call(*arrays: Any, **columns: Any) -> Any:
        with chdir(script.working_folder), _first_on_the_path(script.folder):
            return function(*arrays, **columns)

    call.__name__ = name
    return call


def name_of(function: Function) -> str:
    return str(getattr(getattr(function, "func", function), "__name__", "metric")).strip("<>")


def columns_asked_by(function: Function) -> list[str]:
    """Its parameters that have no default, after those for `y_true` and `y_pred`."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError, TypeError:  # Some compiled functions have no signature.
        return []
    return [
        each.name
        for place, each in enumerate(parameters)
        if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and place > 1)
        if each.default is each.empty and each.name != "sample_weight"
    ]


def function_metric(function: Function) -> Metric:
    """A metric from `function(y_true, y_pred)`. It has no direction yet."""
    name = name_of(function)
    score = partial(_score, function, name, tuple(columns_asked_by(function)))
    return Metric(name, name, None, per_row=False, takes=Takes.AS_SAVED, score=score)


def _score(function: Function, name: str, columns: Sequence[str], rows: Predictions) -> Score:
    # Copies, since the function may sort or clip them in place.
    keywords = {column: rows.columns[column].copy() for column in columns}
    if rows.weights is not None:
        keywords["sample_weight"] = rows.weights.copy()
    with _as_users_code(f"Your metric {name}, given {len(rows.y_true):,} rows,"):
        value = float(function(rows.y_true.copy(), rows.y_pred.copy(), **keywords))
    if not math.isfinite(value):
        raise Undefined(f"your function returned {value}")
    return Score(value, y_pred=rows.y_pred)


@contextmanager
def _as_users_code(what: str) -> Iterator[None]:
    """What it raises is no bug in cvcompare."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = "" if frame.filename == __file__ else f" at line {frame.lineno} of {frame.filename}"
        raise InputError(
            f"{what} failed{place}: {type(error).__name__}: {error}",
            "It is called as f(y_true, y_pred), with sample_weight= under --weight, and must return one "
            "number for any sample of the rows, or NaN where it has none.",
        ) from error
