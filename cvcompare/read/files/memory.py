"""DataFrames, Series, arrays, lists and dicts of them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.read.cells.labels import texts
from cvcompare.read.files.table import Table, from_columns


def read_object(data: Any, label: str) -> Table:
    if isinstance(data, Set | bytes) or not (isinstance(data, Iterable) or hasattr(data, "__array__")):
        raise InputError(
            f"{label} is a {type(data).__name__}.", "Pass a path, DataFrame, Series, array, list or dict."
        )
    try:
        data = _as_pandas(data)
    except (ValueError, TypeError) as error:
        raise InputError(f"{label} does not make a table: {error}.", "Pass a DataFrame.") from error
    if isinstance(data, pd.Series):
        data = data.to_frame("value" if data.name is None else data.name)
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, label)
    if isinstance(data, Mapping):
        lists = {
            str(name): v for name, v in data.items() if np.iterable(v) and not isinstance(v, str | Mapping)
        }
        return from_columns(label, list(lists), list(map(_sliceable, lists.values())), _to_arrow)
    return from_array(_sliceable(data), label)


def _as_pandas(data: Any) -> Any:
    """Whatever has an index or names its records, as pandas reads it."""
    if hasattr(data, "to_pandas"):  # Polars and Arrow.
        return data.to_pandas()
    if isinstance(data, Mapping) and not any(map(np.iterable, data.values())):
        return pd.Series(data)
    if isinstance(data, Mapping) and all(isinstance(column, pd.Series) for column in data.values()):
        return pd.DataFrame(data)
    return pd.DataFrame(data) if isinstance(data, list) and data and isinstance(data[0], Mapping) else data


def from_array(array: Any, label: str) -> Table:
    if isinstance(array, list):
        if not array or not isinstance(array[0], list | tuple | np.ndarray):
            return from_columns(label, [""], [array], _to_arrow)
        return from_columns(label, [""] * len(array[0]), _transposed(array, label), _to_arrow)
    if array.dtype.names:
        return from_columns(
            label, list(array.dtype.names), [array[name] for name in array.dtype.names], _to_arrow
        )
    if array.ndim > 2:
        raise InputError(f"{label} has {array.ndim} dimensions.", "Save one line for each split or row.")
    columns = list(array.T) if array.ndim == 2 and len(array) > 1 else [array.ravel()]
    return from_columns(label, [""] * len(columns), columns, _to_arrow)


def _transposed(lines: list[Any], label: str) -> list[Any]:
    try:
        return [list(column) for column in zip(*lines, strict=True)]
    except (ValueError, TypeError):
        raise InputError(
            f"The lines of {label} differ in length.", "Give each line the same cells."
        ) from None


def _sliceable(values: Any) -> Any:
    return (
        values
        if np.ma.isMaskedArray(values)
        else np.asarray(values)
        if hasattr(values, "__array__")
        else list(values)
    )


def _from_frame(frame: pd.DataFrame, label: str) -> Table:
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns: list[Any] = [column.array for _, column in frame.items()]
    levels = [level for level in range(frame.index.nlevels) if str(frame.index.names[level]) not in names]
    index_names = ["" if (name := frame.index.names[level]) is None else str(name) for level in levels]
    index = [frame.index.get_level_values(level) for level in levels]
    table = from_columns(label, index_names + names, index + columns, _to_arrow)
    return replace(table, has_header=True)


def _to_arrow(column: Any) -> Any:
    if isinstance(column, pd.arrays.NumpyExtensionArray):
        column = np.asarray(column)
    if type(column) is np.ndarray and column.dtype.kind == "f" and column.ndim == 1:
        # No search for NaN, which would be made a null only to be made NaN again.
        return pa.array(column.astype(np.float64, copy=False))
    try:
        if len(column) and isinstance(column[0], Mapping):
            raise TypeError("Arrow would give each dict the keys of all the others")
        array = pa.array(column, from_pandas=True)
        if isinstance(array.type, pa.ExtensionType):
            raise TypeError("periods and intervals are read as they are written")
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, OverflowError, TypeError):
        return texts(["" if cell is None else str(cell) for cell in column])
