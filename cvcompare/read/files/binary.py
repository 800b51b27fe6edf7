"""Parquet, Arrow and Feather, and numpy's arrays."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa
lazy from pyarrow import parquet

from cvcompare._util import progress
from cvcompare.errors import InputError
from cvcompare.read.files.opened import (
    HEAD_LINES,
    Block,
    Opened,
    check_width,
    from_arrow,
    from_columns,
    no_data,
)
from cvcompare.read.files.unpack import check_size, first_bytes, unless_damaged

_BATCH = 1 << 18

# Reads the named fields, in blocks of about the given size.
Reading = Callable[[list[str], int], Iterable[Any]]


def read_parquet(file: IO[bytes], label: str) -> Opened:
    """Only the columns that are asked for are read."""
    with unless_damaged(label, "read as Parquet"):
        source = parquet.ParquetFile(file, pre_buffer=False)

    def read(fields: list[str], size: int) -> Any:
        return source.iter_batches(size, columns=fields, use_threads=False)

    return _from_batches(label, "Parquet", source.schema_arrow, source.metadata.num_rows, read)


def read_arrow(file: IO[bytes], label: str) -> Opened:
    """An Arrow file, which is what Feather is, or an Arrow stream."""
    with unless_damaged(label, "read as Arrow"):
        if first_bytes(file).startswith(b"ARROW1"):
            reader = pa.ipc.open_file(file)
            blocks = map(reader.get_batch, range(reader.num_record_batches))
        else:
            reader = blocks = pa.ipc.open_stream(file)
        parts, size = [], 0
        for part in blocks:
            parts.append(part)
            size += part.nbytes
            check_size(label, size)
        table = pa.Table.from_batches(parts, reader.schema)
    return _from_batches(
        label, "Arrow", table.schema, len(table), lambda fields, size: table.select(fields).to_batches(size)
    )


def _from_batches(label: str, kind: str, schema: Any, rows: int, read: Reading) -> Opened:
    fields = [field.name for field in schema if not pa.types.is_nested(field.type)]
    check_width(label, len(fields))
    if not rows or not fields:
        raise no_data(label)
    if len(set(fields)) < len(fields):
        raise InputError(f"{label} has two columns of one name.", "Give each a name of its own.")
    with unless_damaged(label, f"read as {kind}"):
        ranges = _index_ranges(schema, fields, rows)
    names = [*ranges, *fields]

    def column(batch: Any, start: int, name: str) -> Any:
        if name not in ranges:
            return batch[name]
        index = ranges[name][start : start + len(batch)]
        return pa.array(np.arange(index.start, index.stop, index.step))

    def blocks(places: Sequence[int], size: int = _BATCH) -> Iterator[Block]:
        wanted = list(map(names.__getitem__, places))
        with unless_damaged(label, f"read as {kind}"), progress.task(f"Reading {label}", rows) as task:
            check_size(label, 8 * rows * len(places) if size == _BATCH else 0)
            for batch in read(sorted(set(wanted) - ranges.keys()) or fields[:1], size):
                yield partial(list, map(partial(column, batch, task.done), wanted))
                task.done += len(batch)

    with unless_damaged(label, f"read as {kind}"):
        return from_arrow(label, names, next(blocks(range(len(names)), HEAD_LINES))(), blocks, kind)


def _index_ranges(schema: Any, fields: list[str], rows: int) -> dict[str, range]:
    """pandas keeps an evenly spaced index in the metadata, and not as a column."""
    described = (schema.pandas_metadata or {}).get("index_columns", [])
    ranges = {
        str(entry["name"] or ""): range(entry["start"], entry["stop"], entry["step"])
        for entry in described
        if isinstance(entry, dict)
    }
    return {name: index for name, index in ranges.items() if name not in fields and len(index) == rows}


def read_npy(file: IO[bytes], label: str) -> Opened:
    """An array that numpy saved. Pickled objects are refused."""
    formats = np.lib.format
    with unless_damaged(label, "read as a numpy array"):
        if formats.read_magic(file) == (1, 0):
            shape, _, dtype = formats.read_array_header_1_0(file)
        else:
            shape, _, dtype = formats.read_array_header_2_0(file)
        if dtype.hasobject:
            raise InputError(
                f"{label} holds pickled objects, which cvcompare never loads: they can run code.",
                "Save an array of numbers, as in np.save(path, values.astype(float)).",
            )
        check_size(label, math.prod(shape) * dtype.itemsize)
        file.seek(0)
        array = np.load(file, allow_pickle=False)
        return from_array(array.astype(array.dtype.newbyteorder("="), copy=False), label, pa.array)


def from_array(array: Any, label: str, to_arrow: Callable[[Any], Any]) -> Opened:
    """A numpy array with a line for each unit."""
    if array.dtype.names:
        names = list(array.dtype.names)
        return from_columns(label, names, [array[name] for name in names], "an array", to_arrow)
    if array.ndim > 2:
        raise InputError(f"{label} has {array.ndim} dimensions.", "Save one line for each split or row.")
    columns = list(array.T) if array.ndim == 2 and len(array) > 1 else [array.ravel()]
    return from_columns(label, [""] * len(columns), columns, "an array", to_arrow)
