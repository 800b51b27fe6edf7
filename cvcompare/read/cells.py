"""What the cells of a column hold, and the forms in which they are compared."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare._util.parallel import gathered
from cvcompare.read import vocabulary
from cvcompare.read.files import labels
from cvcompare.read.files.loading import joined
from cvcompare.read.files.numbers import are_mostly_numbers, from_plain_text, is_missing

GLANCE = 200  # So many lines settle most questions about a column.


class Holds(Enum):
    """What most of a column's cells are."""

    NOTHING = auto()
    WHOLE_NUMBERS = auto()
    FRACTIONS = auto()
    TEXT = auto()


def is_string(column: pd.Series) -> bool:
    """Whether it is stored as text. It may still hold numbers, with a word among them."""
    return column.dtype.kind not in "if"


def as_array(column: pd.Series) -> Any:
    """Its own storage: numpy's numbers or Arrow's text."""
    return labels.in_one_piece(pa.array(column.array)) if is_string(column) else column.to_numpy()


def as_column(*parts: Any) -> pd.Series:
    """A column of these arrays, in turn."""
    return pd.Series(joined(parts), copy=False)


def taken(column: pd.Series, lines: Ints) -> Any:
    """Its values on these lines, for a new column."""
    return column.array.take(lines) if is_string(column) else gathered(column.to_numpy(), lines)


def from_strings(cells: Sequence[str]) -> pd.Series:
    return as_column(labels.to_text(cells))


def as_text(column: pd.Series) -> pd.Series:
    """1.0 is "1", and a gap is empty."""
    return column if is_string(column) else as_column(labels.as_text(as_array(as_labels(column))))


def as_strings(column: pd.Series) -> list[str]:
    strings: list[str] = labels.as_text(as_array(as_labels(column))).to_pylist()
    return strings


def shown(column: pd.Series, lines: Ints) -> str:
    """The cell on the first of these lines, for a message."""
    return as_strings(column.iloc[lines[:1]])[0] or "nothing"


def as_labels(column: pd.Series) -> pd.Series:
    """Integers where every cell is a whole number, since they are fast, and else text."""
    if column.dtype.kind != "f":
        return column
    return as_column(labels.to_labels(pa.array(column.to_numpy(), from_pandas=True)))


def as_numbers(column: pd.Series) -> Floats:
    """With NaN for gaps and words."""
    return from_plain_text(as_array(column)) if is_string(column) else column.to_numpy(np.float64)


def tightened(column: pd.Series) -> pd.Series:
    """Without a line such as Mean, a column of text may be one of whole numbers."""
    whole = labels.as_integers(as_array(column)) if is_string(column) else None
    return column if whole is None else pd.Series(whole, column.index, copy=False)


def comparable(ours: pd.Series, theirs: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Two columns as labels of one type."""
    ours, theirs = as_labels(ours), as_labels(theirs)
    return (ours, theirs) if is_string(ours) == is_string(theirs) else (as_text(ours), as_text(theirs))


def equal(ours: pd.Series, theirs: pd.Series) -> Mask:
    """Whether the labels are the same, line by line."""
    ours, theirs = comparable(ours, theirs)
    return np.asarray(ours.array == theirs.array, bool)


def among(column: pd.Series, wanted: Sequence[str] | set[str]) -> Mask:
    """Whether each label is one of these."""
    if column.dtype.kind == "i":
        return np.isin(column.to_numpy(), list(map(int, filter(re.compile(r"-?\d{1,18}").fullmatch, wanted))))
    return as_text(column).isin(wanted).to_numpy(bool)


def are_blank(column: pd.Series) -> Mask:
    return np.isnan(column.to_numpy()) if column.dtype.kind == "f" else among(column, [""])


def matching(column: pd.Series, pattern: str) -> Mask:
    """Whether each cell starts with the pattern."""
    return labels.matching(as_array(as_text(column)), f"(?i)^(?:{pattern})")


def holds(column: pd.Series) -> Holds:
    if column.dtype.kind == "i":
        return Holds.WHOLE_NUMBERS
    if is_string(column):
        sample = as_strings(column.iloc[:: 1 + len(column) // 1000])
        if not are_mostly_numbers(sample):
            return Holds.TEXT
        if any(map(vocabulary.TRUE_OR_FALSE.fullmatch, sample)):
            return Holds.TEXT
    values = as_numbers(column)
    if _has_fractions(values[:GLANCE]) or _has_fractions(values):
        return Holds.FRACTIONS
    is_empty = np.isnan(values).all() and all(map(is_missing, as_strings(column.iloc[:GLANCE])))
    return Holds.NOTHING if is_empty else Holds.WHOLE_NUMBERS


def _has_fractions(values: Floats) -> bool:
    return bool(np.any(np.floor(values) < values))


def rises_by_one(values: Array) -> bool:
    """Whether it is whole numbers that go up by one on every line."""
    is_likely = values.dtype.kind == "i" and int(values[-1]) - int(values[0]) == len(values) - 1
    return is_likely and bool(np.all(values[1:] > values[:-1]))


def spelled_as_label(cell: str) -> str:
    """A label that the user typed, as a file's would be read."""
    return as_strings(as_column(labels.to_labels(labels.to_text([cell]))))[0]


def canonical(label: str) -> str:
    """The one spelling of a class."""
    return {"true": "1", "false": "0"}.get(label.lower(), label)


def as_classes(column: pd.Series) -> Array:
    return np.array(list(map(canonical, as_strings(column))), object)


def natural(label: str) -> list[tuple[int, float, str]]:
    """A sort key that puts -1 before 0.5, and Fold2 before Fold10."""
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return [(0, float(label), label)]
    parts = re.findall(r"\d+|\D+", label)
    return [(0, float(part), part) if part.isdecimal() else (1, 0, part) for part in parts]


def typical_size(values: Floats) -> float:
    """The mean size of the values, by which two columns are on one scale or not."""
    finite = values[np.isfinite(values)]
    return float(np.abs(finite).mean()) if len(finite) else np.nan


def is_on_scale(values: Floats, others: Sequence[Floats], factor: float) -> bool:
    """Whether the values are about as large as some of the others, within this factor."""
    sizes = np.array(list(map(typical_size, others)))
    size = typical_size(values)
    return bool(np.any(sizes / factor < size) and np.any(size < sizes * factor))
