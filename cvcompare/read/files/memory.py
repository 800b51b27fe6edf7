"""DataFrames, Series, arrays, lists and dicts of them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.read.files.binary import from_array
from cvcompare.read.files.labels import in_one_piece, to_text
from cvcompare.read.files.opened import Opened, from_columns


def read_object(data: Any, label: str) -> Opened:
    """Anything that the Python API takes in place of a path."""
    if isinstance(data, Set | bytes) or not (isinstance(data, Iterable) or hasattr(data, "__array__")):
        raise InputError(
            f"{label} is a {type(data).__name__}.", "Pass a path, DataFrame, Series, array, list or dict."
        )
    try:
        data = _as_table(data)
    except (ValueError, TypeError) as error:
        raise InputError(f"{label} does not make a table: {error}.", "Pass a DataFrame.") from error
    if isinstance(data, pd.Series):
        data = data.to_frame("value" if data.name is None else data.name)
    return _from_frame(data, label) if isinstance(data, pd.DataFrame) else from_array(data, label, _to_arrow)


def _as_table(data: Any) -> Any:
    """pandas' own where it has an index or names, and else an array."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    if hasattr(data, "to_pandas"):  # Polars and Arrow.
        return data.to_pandas()
    if isinstance(data, Mapping):
        columns = {name: column for name, column in data.items() if pd.api.types.is_list_like(column)}
        columns.pop("indices", None)  # cross_validate's, which is no column.
        return pd.DataFrame(columns, copy=False) if columns else pd.Series(data)
    if hasattr(data, "__array__"):
        return np.asanyarray(data)
    items = list(data)
    if items and isinstance(items[0], Mapping):
        return pd.DataFrame(items)
    if len(set(map(np.shape, items[:1000]))) > 1:
        raise ValueError("its lines differ in length")
    return np.array(items, object)


def _from_frame(frame: pd.DataFrame, label: str) -> Opened:
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns: list[Any] = [column.array for _, column in frame.items()]
    for level, name in reversed(list(enumerate(frame.index.names))):
        if str(name) not in names:
            names.insert(0, "" if name is None else str(name))
            columns.insert(0, frame.index.get_level_values(level).array)
    return replace(from_columns(label, names, columns, "a DataFrame", _to_arrow), has_header=True)


def _to_arrow(column: Any) -> Any:
    if isinstance(column, pd.arrays.NumpyExtensionArray):
        column = np.asarray(column)
    if type(column) is np.ndarray and column.dtype.kind == "f":
        # No search for NaN, which would be made a null only to be made NaN again.
        return pa.array(column.astype(np.float64, copy=False))
    try:
        array = pa.array(column, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError:
        array = None
    # Arrow would give each dict the keys of all the others. Periods and intervals read best as written.
    if array is None or isinstance(array.type, pa.BaseExtensionType | pa.StructType):
        return to_text(list(map(_written, column)))
    return in_one_piece(array)


def _written(cell: Any) -> str:
    if getattr(cell, "ndim", None) == 0:  # A tensor prints only four decimals.
        cell = cell.item()
    return "" if cell is None else str(cell)
