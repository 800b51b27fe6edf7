"""DataFrames, Series, arrays, lists and dicts of them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.files.binary import from_array
from cvcompare.table.labels import texts
from cvcompare.table.source import TableSource, from_columns


def read_object(data: Any, label: str) -> TableSource:
    """Anything that the Python API takes in place of a path."""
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
        return from_columns(label, list(lists), list(map(_sliceable, lists.values())), "a dict", _to_arrow)
    data = _sliceable(data)
    return _from_list(data, label) if isinstance(data, list) else from_array(data, label, _to_arrow)


def _as_pandas(data: Any) -> Any:
    """Whatever has an index or names its records, as pandas reads it."""
    if hasattr(data, "to_pandas"):  # Polars and Arrow.
        return data.to_pandas()
    if isinstance(data, Mapping) and not any(map(np.iterable, data.values())):
        return pd.Series(data)
    if isinstance(data, Mapping) and all(isinstance(column, pd.Series) for column in data.values()):
        return pd.DataFrame(data)
    return pd.DataFrame(data) if isinstance(data, list) and data and isinstance(data[0], Mapping) else data


def _sliceable(values: Any) -> Any:
    if np.ma.isMaskedArray(values):
        return values
    return np.asarray(values) if hasattr(values, "__array__") else list(values)


def _from_list(items: list[Any], label: str) -> TableSource:
    if not items or not (isinstance(items[0], list | tuple) or getattr(items[0], "ndim", 0) > 0):
        return from_columns(label, [""], [items], "a list", _to_arrow)
    try:
        columns = [list(column) for column in zip(*items, strict=True)]
    except (ValueError, TypeError):
        raise InputError(
            f"The lines of {label} differ in length.", "Give each line the same cells."
        ) from None
    return from_columns(label, [""] * len(columns), columns, "a list", _to_arrow)


def _from_frame(frame: pd.DataFrame, label: str) -> TableSource:
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns: list[Any] = [column.array for _, column in frame.items()]
    levels = [level for level in range(frame.index.nlevels) if str(frame.index.names[level]) not in names]
    index_names = ["" if (name := frame.index.names[level]) is None else str(name) for level in levels]
    index = [frame.index.get_level_values(level) for level in levels]
    source = from_columns(label, index_names + names, index + columns, "a DataFrame", _to_arrow)
    return replace(source, has_header=True)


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
        if isinstance(array.type, pa.BaseExtensionType):
            raise TypeError("periods, intervals and UUIDs are read as they are written")
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (pa.ArrowException, OverflowError, TypeError):
        return texts([_written(cell) for cell in column])


def _written(cell: Any) -> str:
    if getattr(cell, "ndim", None) == 0 and hasattr(cell, "item"):  # A tensor prints only four decimals.
        cell = cell.item()
    return "" if cell is None else str(cell)
