"""The arguments of the API, as sources."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.vocabulary import Role
from cvcompare.sources import Source, from_argument, source_of

_TABLE_ROLES = (Role.ID, Role.FOLD, Role.REPEAT, Role.SEED, Role.TARGET)


def sources_of(inputs: Sequence[object]) -> list[Source]:
    if len(inputs) == 1 and isinstance(items := inputs[0], list | tuple) and all(map(_is_input, items)):
        inputs = items
    if len(inputs) == 1 and isinstance(models := inputs[0], Mapping) and not _is_one_table(models):
        sources = [source_of(item, str(name), str(name)) for name, item in models.items()]
    else:
        sources = [from_argument(item, f"input {number}") for number, item in enumerate(inputs, 1)]
    if not sources:
        raise InputError("There is nothing to compare.", "Pass the results of two models or more.")
    return sources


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
    return not vocabulary.SKLEARN_COLUMNS.isdisjoint(names) or (
        len(names) > 2 and any(vocabulary.role_of(name) in _TABLE_ROLES for name in names)
    )
