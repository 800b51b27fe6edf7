"""The columns of one source, each read in full when it is first needed, as labels or as numbers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from cvcompare._util.parallel import in_threads
from cvcompare.table import labels
from cvcompare.table.growing import GrowingNumbers, GrowingText
from cvcompare.table.labels import Text
from cvcompare.table.numbers import Marks, Numbers, to_numbers, to_whole_numbers
from cvcompare.table.source import Batch, TableSource


@dataclass(frozen=True, eq=False)
class Column:
    place: int
    header: str
    head: list[str]  # Its first cells.

    @property
    def name(self) -> str:
        return self.header or f"column {self.place + 1}"


@dataclass(frozen=True)
class _Job:
    """How one column is read, and where it is kept."""

    column: Column
    convert: Callable[[Any], Any]
    growing: GrowingText | GrowingNumbers
    home: dict[Column, Any]


class Store:
    def __init__(self, source: TableSource, marks: Callable[[Column], Marks]) -> None:
        self.source = source
        self.columns = [
            Column(place, *each) for place, each in enumerate(zip(source.names, source.head, strict=True))
        ]
        self._marks = marks
        self._labels: dict[Column, Text | Numbers] = {}
        self._numbers: dict[Column, Numbers] = {}

    def __len__(self) -> int:
        read = next(chain(self._numbers.values(), self._labels.values()), None)
        read = self.labels(self.columns[0]) if read is None else read
        return len(read.values if isinstance(read, Numbers) else read)

    def has(self, column: Column) -> bool:
        return column in self._labels or column in self._numbers

    def has_numbers(self, column: Column) -> bool:
        return column in self._numbers

    def labels(self, column: Column) -> Text | Numbers:
        """A column that starts with whole numbers is held as those, so a closing Mean costs nothing."""
        self.load([column], [])
        return self._labels[column]

    def numbers(self, column: Column) -> Numbers:
        cells, marks = self._labels.get(column), self._marks(column)
        # As labels, 2.000 is 2. That is right unless the point may mark thousands.
        is_whole = isinstance(cells, Numbers) and not len(cells.words) and marks.point == "decimal"
        if cells is not None and is_whole and column not in self._numbers:
            self._numbers[column] = Numbers(cells.values.astype(np.float64))
        self.load([], [column])
        return self._numbers[column]

    def written(self, columns: Sequence[Column]) -> list[Text]:
        """The cells as they were written."""
        parts = [batch() for batch in self.source.batches([column.place for column in columns])]
        return [pa.concat_arrays([labels.as_text(part[at]) for part in parts]) for at in range(len(columns))]

    def load(self, as_labels: Iterable[Column], as_numbers: Iterable[Column]) -> None:
        """Read, in one pass, those of these columns that have not been read in that form."""
        jobs = [self._label_job(column) for column in as_labels if column not in self._labels]
        jobs += [self._number_job(column) for column in as_numbers if column not in self._numbers]
        if not jobs:
            return

        def convert(batch: Batch) -> list[Any]:
            return [job.convert(cells) for job, cells in zip(jobs, batch(), strict=True)]

        for parts in in_threads(convert, self.source.batches([job.column.place for job in jobs])):
            for job, part in zip(jobs, parts, strict=True):
                job.growing.add(part)
        for job in jobs:
            job.home[job.column] = job.growing.whole()

    def _label_job(self, column: Column) -> _Job:
        lines = self.source.usual_lines
        if isinstance(labels.to_labels(labels.texts(column.head)), np.ndarray):
            return _Job(column, to_whole_numbers, GrowingNumbers(lines), self._labels)
        growing = GrowingText(lines, len("".join(column.head)) // len(column.head))
        return _Job(column, lambda cells: labels.as_text(labels.to_labels(cells)), growing, self._labels)

    def _number_job(self, column: Column) -> _Job:
        convert = partial(to_numbers, marks=self._marks(column))
        return _Job(column, convert, GrowingNumbers(self.source.usual_lines), self._numbers)
