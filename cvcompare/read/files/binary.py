"""Parquet, numpy's arrays and workbooks."""

import csv
import datetime
import io
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa

from cvcompare import progress
from cvcompare.errors import InputError
from cvcompare.read.cells.numbers import looks_numeric
from cvcompare.read.files.delimited import read_delimited
from cvcompare.read.files.memory import from_array
from cvcompare.read.files.table import HEAD_LINES, Batch, Hints, Table, check_width, head_of, no_data
from cvcompare.read.files.unpack import check_size, first_bytes, one_part, unless_damaged


def read_parquet(file: IO[bytes], label: str) -> Table:
    import pyarrow.parquet

    reading = partial(unless_damaged, label, "read as Parquet")
    with reading():
        source = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
        fields = [field.name for field in source.schema_arrow if not pa.types.is_nested(field.type)]
        check_width(label, len(fields))
        rows = source.metadata.num_rows
        if not rows or not fields:
            raise no_data(label)
        # pandas keeps an evenly spaced index in the metadata, and not as a column.
        described = (source.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        ranges = [entry for entry in described if isinstance(entry, dict) and entry["name"] not in fields]
        ranges = [
            entry for entry in ranges if len(range(entry["start"], entry["stop"], entry["step"])) == rows
        ]

    def columns(batch: Any, start: int, places: Sequence[int]) -> list[Any]:
        lines = np.arange(start, start + len(batch))
        return [
            pa.array(ranges[at]["start"] + ranges[at]["step"] * lines)
            if at < len(ranges)
            else batch[names[at]]
            for at in places
        ]

    def batches(places: Sequence[int], size: int = 1 << 18) -> Iterator[Batch]:
        wanted = [names[place] for place in places if place >= len(ranges)]
        with reading(), progress.task(f"Reading {label}", rows) as task:
            for batch in source.iter_batches(size, columns=wanted, use_threads=False):
                yield partial(columns, batch, task.done, places)
                task.done += len(batch)

    def checked_batches(places: Sequence[int]) -> Iterator[Batch]:
        check_size(label, 8 * rows * len(places))
        return batches(places)

    names = [str(entry["name"] or "") for entry in ranges] + fields
    if len(set(fields)) < len(fields):
        raise InputError(f"{label} has two columns of one name.", "Give each a name of its own.")
    with reading():
        head = [head_of(column, len(names)) for column in next(batches(range(len(names)), HEAD_LINES))()]
    return Table(label, names, head, checked_batches)


def read_npy(file: IO[bytes], label: str) -> Table:
    with unless_damaged(label, "read as a numpy array"):
        old = np.lib.format.read_magic(file) == (1, 0)
        shape, _, dtype = (
            np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        )(file)
        if dtype.hasobject:
            raise InputError(
                f"{label} holds pickled objects, which cvcompare never loads: they can run code.",
                "Save an array of numbers, as in np.save(path, values.astype(float)).",
            )
        check_size(label, math.prod(shape) * dtype.itemsize)
        file.seek(0)
        return from_array(np.load(file, allow_pickle=False), label)


def read_workbook(file: IO[bytes], label: str, sheet: str | None, hints: Hints) -> Table:
    """A sheet has titles, gaps and totals as text files do, so it is read as one."""
    from python_calamine import CalamineWorkbook

    can_merge = b"opendocument" not in first_bytes(file, 128)
    with unless_damaged(label, "read as a workbook"):
        book = CalamineWorkbook.from_filelike(file)
        names = [sheet] if sheet in book.sheet_names else book.sheet_names
        sheets = {name: _lines(book.get_sheet_by_name(name, load_merged_cells=can_merge)) for name in names}
    filled = [name for name, lines in sheets.items() if lines]
    with_numbers = [name for name in filled if sum(map(_has_number, sheets[name][:HEAD_LINES])) > 1]
    lines = sheets[one_part(label, "sheet", with_numbers or filled, sheet)]
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, line) for line in lines if any(cell != "" for cell in line))
    return read_delimited(io.BytesIO(text.getvalue().encode()), label, hints, ",")


def _lines(sheet: Any) -> list[list[Any]]:
    """A label merged over several lines, as pandas writes a model's name, belongs to each of them."""
    lines: list[list[Any]] = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges or ():
        spanned = lines[first - top : last - top + 1] if first >= top and column >= left else []
        for line in spanned[1:]:
            line[column - left : column - left + 1] = spanned[0][column - left : column - left + 1]
    return lines


def _has_number(line: Sequence[object]) -> bool:
    return any(looks_numeric(str(cell)) for cell in line)


def _written(cell: object) -> object:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15:
        return int(cell)
    return cell.date() if isinstance(cell, datetime.datetime) and cell.time() == datetime.time() else cell
