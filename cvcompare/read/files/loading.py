"""From an opened input to a DataFrame. Each block becomes numbers or labels as soon as it is parsed.

A column of the frame holds integers, floats with NaN for gaps, or text with an empty string for gaps.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvcompare._util.parallel import in_threads
from cvcompare.read.files.growing import Growing
from cvcompare.read.files.labels import as_text, to_labels
from cvcompare.read.files.numbers import Marks, marks_shown, to_numbers
from cvcompare.read.files.opened import Block, Opened

_MARKS_OF_FLAG = {",": Marks("decimal", "thousands"), ".": Marks("thousands", "decimal")}


def load(opened: Opened, places: Mapping[str, int], as_labels: set[str], decimal: str | None) -> pd.DataFrame:
    """The columns at these places, under these names. Those that are not `as_labels` are read as numbers."""
    marks_of = _marks(opened, decimal)
    converters: list[Callable[[Any], Any]] = [
        to_labels if name in as_labels else partial(to_numbers, marks=marks_of(opened.head[place]))
        for name, place in places.items()
    ]

    def convert(block: Block) -> list[Any]:
        return [converter(cells) for converter, cells in zip(converters, block(), strict=True)]

    blocks = in_threads(convert, opened.blocks(list(places.values())))
    columns = list(map(Growing, next(blocks)))
    for parts in blocks:
        for column, part in zip(columns, parts, strict=True):
            column.add(part)
    arrays = (joined([column.whole()]) for column in columns)
    return pd.DataFrame(dict(zip(places, arrays, strict=True)), copy=False)


def joined(parts: Sequence[Any]) -> Any:
    """The values of one column, from arrays of numpy or Arrow. They are text if any part is."""
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts) if parts[1:] else parts[0]
    text = pa.concat_arrays(list(map(as_text, parts))) if parts[1:] else parts[0]
    return pd.arrays.ArrowStringArray(text)


def _marks(opened: Opened, decimal: str | None) -> Callable[[list[str]], Marks]:
    """--decimal decides. Failing that the column's other numbers do, and then those of the whole table."""
    with_semicolons = opened.separator == ";"

    @cache
    def of_table() -> Marks:
        with_commas = (cell for cell in chain(*opened.head) if "," in cell)
        return marks_shown(with_commas, with_semicolons) or Marks("decimal" if with_semicolons else None)

    def of_column(cells: list[str]) -> Marks:
        if decimal:
            return _MARKS_OF_FLAG[decimal]
        if not with_semicolons and "," not in "".join(cells):
            return Marks()
        return marks_shown(cells, with_semicolons) or of_table()

    return of_column
