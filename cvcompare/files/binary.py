"""Parquet, Arrow and Feather, and numpy's arrays."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any

import numpy as np
import pyarrow as pa

from cvcompare._util import progress
from cvcompare.errors import InputError
from cvcompare.files.unpack import check_size, first_bytes, unless_damaged
from cvcompare.table.source import (
    HEAD_LINES,
    Batch,
    TableSource,
    check_width,
    from_arrow_head,
    from_columns,
    no_data,
)

_BATCH = 1 << 18

# Reads the named fields, in batches of about the given size.
Reading = Callable[[list[str], int], Iterable[Any]]


def read_parquet(file: IO[bytes], label: str) -> TableSource:
    """Only the columns that are asked for are read."""
    import pyarrow.parquet

    with unless_damaged(label, "read as Parquet"):
        source = pyarrow.parquet.ParquetFile(file, pre_buffer=False)

    def read(fields: list[str], size: int) -> Any:
        return source.iter_batches(size, columns=fields, use_threads=False)

    return _from_batches(label, "Parquet", source.schema_arrow, source.metadata.num_rows, read)


def read_arrow(file: IO[bytes], label: str) -> TableSource:
    """An Arrow file, which is what Feather is, or an Arrow stream."""
    with unless_damaged(label, "read as Arrow"):
        if first_bytes(file).startswith(b"ARROW1"):
            reader = pa.ipc.open_file(file)
            batches = map(reader.get_batch, range(reader.num_record_batches))
        else:
            reader = batches = pa.ipc.open_stream(file)
        parts, size = [], 0
        for part in batches:
            parts.append(part)
            size += part.nbytes
            check_size(label, size)
        table = pa.Table.from_batches(parts, reader.schema)
    return _from_batches(
        label, "Arrow", table.schema, len(table), lambda fields, size: table.select(fields).to_batches(size)
    )


def _from_batches(label: str, kind: str, schema: Any, rows: int, read: Reading) -> TableSource:
    fields = [field.name for field in schema if not pa.types.is_nested(field.type)]
    check_width(label, len(fields))
    if not rows or not fields:
        raise no_data(label)
    if len(set(fields)) < len(fields):
        raise InputError(f"{label} has two columns of one name.", "Give each a name of its own.")
    with unless_damaged(label, f"read as {kind}"):
        ranges = _index_ranges(schema, fields, rows)
    names = [*ranges, *fields]

    def columns(batch: Any, start: int, places: Sequence[int]) -> list[Any]:
        own = [ranges[names[at]][start : start + len(batch)] if at < len(ranges) else None for at in places]
        return [
            batch[names[at]] if index is None else pa.array(np.arange(index.start, index.stop, index.step))
            for at, index in zip(places, own, strict=True)
        ]

    def batches(places: Sequence[int], size: int = _BATCH) -> Iterator[Batch]:
        wanted = list(dict.fromkeys(names[place] for place in places if place >= len(ranges))) or fields[:1]
        with unless_damaged(label, f"read as {kind}"), progress.task(f"Reading {label}", rows) as task:
            check_size(label, 8 * rows * len(places) if size == _BATCH else 0)
            for batch in read(wanted, size):
                yield partial(columns, batch, task.done, places)
                task.done += len(batch)

    with unless_damaged(label, f"read as {kind}"):
        return from_arrow_head(label, names, next(batches(range(len(names)), HEAD_LINES))(), batches, kind)


def _index_ranges(schema: Any, fields: list[str], rows: int) -> dict[str, range]:
    """pandas keeps an evenly spaced index in the metadata, and not as a column."""
    described = (schema.pandas_metadata or {}).get("index_columns", [])
    ranges = {
        str(entry["name"] or ""): range(entry["start"], entry["stop"], entry["step"])
        for entry in described
        if isinstance(entry, dict)
    }
    return {name: index for name, index in ranges.items() if name not in fields and len(index) == rows}


def read_npy(file: IO[bytes], label: str) -> TableSource:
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


def from_array(array: Any, label: str, to_arrow: Callable[[Any], Any]) -> TableSource:
    """A numpy array with a line for each unit."""
    if array.dtype.names:
        names = list(array.dtype.names)
        return from_columns(label, names, [array[name] for name in names], "an array", to_arrow)
    if array.ndim > 2:
        raise InputError(f"{label} has {array.ndim} dimensions.", "Save one line for each split or row.")
    columns = list(array.T) if array.ndim == 2 and len(array) > 1 else [array.ravel()]
    return from_columns(label, [""] * len(columns), columns, "an array", to_arrow)
