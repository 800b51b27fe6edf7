"""The columns of one source, each read in full when it is first needed, as labels or as numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from cvcompare.parallel import in_threads
from cvcompare.table import labels
from cvcompare.table.growing import GrowingLabels, GrowingNumbers
from cvcompare.table.labels import Labels, Text
from cvcompare.table.numbers import Marks, Numbers, to_numbers
from cvcompare.table.source import Batch, TableSource


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    header: str
    head: list[str]  # Its first cells.

    @property
    def name(self) -> str:
        return self.header or f"column {self.place + 1}"


class Store:
    def __init__(self, source: TableSource, marks: Callable[[Column], Marks]) -> None:
        self.source = source
        self.columns = [
            Column(place, *each) for place, each in enumerate(zip(source.names, source.head, strict=True))
        ]
        self._marks = marks
        self._labels: dict[Column, Labels] = {}
        self._numbers: dict[Column, Numbers] = {}

    def __len__(self) -> int:
        for numbers in self._numbers.values():
            return len(numbers.values)
        return len(next(iter(self._labels.values())) if self._labels else self.labels(self.columns[0]))

    def has(self, column: Column) -> bool:
        return column in self._labels or column in self._numbers

    def has_numbers(self, column: Column) -> bool:
        return column in self._numbers

    def labels(self, column: Column) -> Labels:
        self.load([column], [])
        return self._labels[column]

    def numbers(self, column: Column) -> Numbers:
        cells = self._labels.get(column)
        # As labels, 2.000 is 2. That is right unless the point may mark thousands.
        if column not in self._numbers and cells is not None and self._marks(column).point == "decimal":
            is_whole = isinstance(cells, np.ndarray)
            self._numbers[column] = (
                Numbers(cells.astype(np.float64)) if is_whole else to_numbers(cells, self._marks(column))
            )
        self.load([], [column])
        return self._numbers[column]

    def raw(self, columns: Sequence[Column]) -> list[Text]:
        """The cells as they were written."""
        parts = [batch() for batch in self.source.batches([column.place for column in columns])]
        return [pa.concat_arrays([labels.as_text(part[at]) for part in parts]) for at in range(len(columns))]

    def load(self, as_labels: Iterable[Column], as_numbers: Iterable[Column]) -> None:
        """Read, in one pass, those of these columns that have not been read in that form."""
        textual = [column for column in as_labels if column not in self._labels]
        numeric = [column for column in as_numbers if column not in self._numbers]
        if not textual and not numeric:
            return
        texts = {column: GrowingLabels() for column in textual}
        numbers = {column: GrowingNumbers() for column in numeric}
        convert = partial(_convert, len(textual), [self._marks(column) for column in numeric])
        batches = self.source.batches([column.place for column in textual + numeric])
        for found_labels, found_numbers in in_threads(convert, batches):
            for text, part in zip(texts.values(), found_labels, strict=True):
                text.add(part)
            for grown, values in zip(numbers.values(), found_numbers, strict=True):
                grown.add(values)
        self._labels |= {column: grown.whole() for column, grown in texts.items()}
        self._numbers |= {column: grown.whole() for column, grown in numbers.items()}


def _convert(textual: int, marks: list[Marks], batch: Batch) -> tuple[list[Labels], list[Numbers]]:
    cells: list[Any] = batch()
    numbers = [to_numbers(column, own) for column, own in zip(cells[textual:], marks, strict=True)]
    return [labels.to_labels(column) for column in cells[:textual]], numbers
