"""The columns that matter, read in full, and views of some of their lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cvcompare.arrays import Floats, Ints
from cvcompare.errors import InputError
from cvcompare.parallel import in_threads
from cvcompare.read.cells import labels
from cvcompare.read.cells.growing import GrowingColumn
from cvcompare.read.cells.index import Index
from cvcompare.read.cells.labels import Key, Labels
from cvcompare.read.cells.numbers import Marks, marks_given, marks_shown, to_numbers
from cvcompare.read.files.table import Batch, Table, no_data
from cvcompare.read.layout.columns import Column, find
from cvcompare.read.layout.summaries import summaries_only, summary_lines, watched_for_summaries
from cvcompare.read.options import Options
from cvcompare.text import listing


@dataclass(frozen=True, eq=False)
class Sheet:
    """Lines of a table: all of them, one model's, or these in another file's order."""

    table: Table
    columns: list[Column]
    frame: pd.DataFrame  # Keyed by each column's place.
    written: dict[int, list["pd.Series[str]"]]  # By column, the cells that are no number, by their line.
    summaries: list[str]
    label: str
    lines: Ints | None = None
    _indexes: dict[tuple[Column, ...], Index] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.frame if self.lines is None else self.lines)

    def take(self, places: Ints | None, label: str | None = None) -> "Sheet":
        if places is None:
            return self
        lines = places if self.lines is None else self.lines[places]
        return replace(self, lines=lines, label=label or self.label)

    def line(self, place: int) -> int:
        """The place in the whole table."""
        return place if self.lines is None else int(self.lines[place])

    def has(self, column: Column) -> bool:
        return column.place in self.frame

    def labels(self, column: Column) -> Labels:
        series = self.frame[column.place]
        if isinstance(series.dtype, pd.ArrowDtype):
            whole = series.array.__arrow_array__().chunk(0)
        else:
            whole = series.to_numpy()
        return whole if self.lines is None else labels.take(whole, self.lines)

    def numbers(self, column: Column) -> Floats:
        return np.asarray(self.labels(column), np.float64)

    def key(self, columns: Sequence[Column]) -> Key:
        return [self.labels(column) for column in columns]

    def index(self, columns: Sequence[Column]) -> Index:
        if tuple(columns) not in self._indexes:
            self._indexes[tuple(columns)] = Index(self.key(columns))
        return self._indexes[tuple(columns)]

    def identifies(self, columns: Sequence[Column]) -> bool:
        return self.index(columns).firsts is None

    def varies(self, column: Column) -> bool:
        cells = self.labels(column)
        return not labels.same(
            [labels.take(cells, slice(1, None))], [labels.take(cells, slice(len(cells) - 1))]
        )

    def as_written(self, column: Column, places: Ints) -> "pd.Series[str]":
        """Of the cells at `places`, those that were neither a number nor empty."""
        cells = pd.concat(self.written.get(column.place) or [pd.Series([], dtype=str)])
        cells = cells.reindex(places if self.lines is None else self.lines[places])
        return cells.set_axis(list(places)).dropna()


@dataclass(frozen=True)
class _Part:
    columns: list[Any]
    written: dict[int, tuple[Ints, Any]]
    summaries: list[str]


def load(
    table: Table,
    columns: list[Column],
    as_labels: Sequence[Column],
    as_numbers: Sequence[Column],
    options: Options,
) -> Sheet:
    """Read these columns. Summary lines are left out, and --where is applied."""
    conditions = [(column, name) for name, _ in options.where if (column := find(columns, name, table.label))]
    numeric = dict(zip(as_numbers, _marks(table, as_numbers, options), strict=True))
    textual = [c for c in dict.fromkeys([*as_labels, *(c for c, _ in conditions)]) if c not in numeric]
    wanted = [*textual, *numeric]
    watched = watched_for_summaries(textual, options)
    growing = [GrowingColumn() for _ in wanted]
    written: dict[int, list[pd.Series[str]]] = {}
    summaries, count = [], 0
    convert = partial(_converted, textual, watched, numeric)
    for part in in_threads(convert, table.batches([column.place for column in wanted])):
        for place, (lines, cells) in part.written.items():
            written.setdefault(place, []).append(pd.Series(labels.to_pandas(cells), lines + count))
        for grown, more in zip(growing, part.columns, strict=True):
            grown.add(more)
        summaries += part.summaries
        count += len(part.columns[0])
    if not count:
        raise summaries_only(table.label) if summaries else no_data(table.label)
    frame = pd.DataFrame(
        {c.place: labels.to_pandas(grown.whole()) for c, grown in zip(wanted, growing, strict=True)},
        copy=False,
    )
    sheet = Sheet(table, columns, frame, written, list(dict.fromkeys(summaries)), table.label)
    for column, name in dict(conditions).items():
        sheet = _where(sheet, column, [value for other, value in options.where if other == name])
    return sheet


def _where(sheet: Sheet, column: Column, values: list[str]) -> Sheet:
    cells = sheet.labels(column)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
        cells = labels.to_labels(pa.array(cells))
    for value in values:
        if not labels.among(cells, [value]).any():
            raise InputError(
                f"No line of {sheet.label} has {column.name}={value}.",
                f"Give --where one of {listing(labels.coded(cells)[1], 12, last='or')}.",
            )
    return sheet.take(np.flatnonzero(labels.among(cells, values)))


def _marks(table: Table, columns: Sequence[Column], options: Options) -> list[Marks]:
    if options.decimal:
        return [marks_given(options.decimal)] * len(columns)
    if table.separator != ";" and not any("," in "".join(column.cells) for column in columns):
        return [Marks()] * len(columns)
    everywhere = marks_shown((cell for cells in table.head for cell in cells if "," in cell), table.separator)
    usual = everywhere or Marks("decimal" if table.separator == ";" else None)
    return [marks_shown(column.cells, table.separator) or usual for column in columns]


def _converted(
    textual: list[Column], watched: dict[Column, bool], numeric: dict[Column, Marks], batch: Batch
) -> _Part:
    raw = batch()
    found = [labels.to_labels(cells) for cells in raw[: len(textual)]]
    summaries: list[str] = []
    if seen := summary_lines(dict(zip(textual, found, strict=True)), watched):
        skipped, summaries = seen
        raw = [cells.filter(~skipped) for cells in raw]
        found = [labels.to_labels(cells) for cells in raw[: len(textual)]]
    written: dict[int, tuple[Ints, Any]] = {}
    for (column, marks), cells in zip(numeric.items(), raw[len(textual) :], strict=True):
        values, text = to_numbers(cells, marks)
        found.append(values)
        if text is not None and len(odd := np.flatnonzero(np.isnan(values) & (labels.edge(text) > 0))):
            written[column.place] = (odd, text.take(odd))
    return _Part(found, written, summaries)
