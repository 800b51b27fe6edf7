"""What the user passed, as sources: whether a list or a dict is one table, several models, or runs."""

import os
from collections.abc import Mapping, Sequence
from itertools import chain, count

import numpy as np
import pandas as pd

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.names import kind_of
from cvcompare.read.vocabulary import Kind
from cvcompare.sources import Source, expand, from_argument

MOST_FILES = 10_000
_TABLE_KINDS = (Kind.ID, Kind.FOLD, Kind.REPEAT, Kind.SEED, Kind.TARGET)


def sources_of(inputs: Sequence[object]) -> list[Source]:
    """The arguments of the API, as sources."""
    if len(inputs) == 1 and isinstance(items := inputs[0], list | tuple) and all(map(_is_input, items)):
        inputs = items
    if len(inputs) == 1 and isinstance(models := inputs[0], Mapping) and not _is_one_table(models):
        groups = map(_sources_of_model, map(str, models), models.values(), strict=True)
    else:
        groups = map(from_argument, inputs, (f"input {number}" for number in count(1)), strict=False)
    sources = list(chain.from_iterable(groups))
    if not sources:
        raise InputError("There is nothing to compare.", "Pass the results of two models or more.")
    if len(sources) > MOST_FILES:
        raise InputError(
            f"There are {len(sources):,} files, and the limit is {MOST_FILES:,}.", "Join them into fewer."
        )
    return sources


def _sources_of_model(name: str, item: object) -> list[Source]:
    """A list of inputs, or of arrays longer than the list, is the model's runs."""
    if isinstance(item, list | tuple) and item and all(_is_run(each, len(item)) for each in item):
        return [
            source
            for run, each in enumerate(item, 1)
            for source in expand(each, f"run {run} of {name}", name)
        ]
    return expand(item, name, name)


def _is_run(item: object, runs: int) -> bool:
    if isinstance(item, str):
        return os.path.isfile(item)
    return _is_input(item) or (isinstance(item, np.ndarray) and item.ndim > 0 and len(item) > runs)


def _is_input(item: object) -> bool:
    """Whether an item of a list is one model's results, and not one line of a table."""
    if isinstance(item, Mapping):
        return not vocabulary.SKLEARN_COLUMNS.isdisjoint(item) and np.iterable(item.get("fit_time"))
    return isinstance(item, str | os.PathLike | pd.DataFrame | pd.Series)


def _is_one_table(data: Mapping[object, object]) -> bool:
    """Whether a dict holds columns, as `cv_results_` does, and not one entry for each model."""
    if any(isinstance(item, str | Mapping) or getattr(item, "ndim", 1) > 1 for item in data.values()):
        return False
    names = list(map(str, data))
    has_key = len(names) > 2 and any(kind_of(name) in _TABLE_KINDS for name in names)
    return has_key or not vocabulary.SKLEARN_COLUMNS.isdisjoint(names)
