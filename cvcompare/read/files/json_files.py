"""JSON and JSON Lines."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow import json as arrow_json

from cvcompare._util import progress
from cvcompare.errors import InputError
from cvcompare.read.files.json_records import Path, field_values, fields_of, value_at
from cvcompare.read.files.json_shapes import read_document, to_column
from cvcompare.read.files.labels import TEXT
from cvcompare.read.files.opened import Block, Opened, check_width, head_lines, no_data
from cvcompare.read.files.text import BLOCK, TextFile
from cvcompare.read.files.unpack import LONGEST_LINE, first_bytes, line_too_long, size_of

DEEPEST = 100

# A comment or a fence before it makes for a clearer error as JSON than as delimited text.
_JSON = re.compile(
    rb'(?:\s*(?://|```|# ).*\n)?\s*(\{\s*["}]|\[\s*([\[{"\]]|(-?\d[^,\]\s]*|null|NaN|true|false)\s*[,\]]))'
)
_LINES = re.compile(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{")
_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: TEXT}
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")


def is_json(text: TextFile) -> bool:
    """Whether the text starts as an object or a list does."""
    return bool(_JSON.match(first_bytes(text.file, 4096)))


def read_json(text: TextFile, part: str | None) -> Opened:
    """JSON Lines, or the table within one document. `part` is the dotted path to that table."""
    if not _LINES.match(first_bytes(text.file, text.longest_line + 4096)):
        content = _loads(text.whole(), text.label)
        return read_document(value_at(content, part, text.label) if part else content, text.label)
    if text.longest_line > LONGEST_LINE:
        raise line_too_long(text.label)
    return _read_lines(text)


def _check_depth(data: bytes, label: str) -> None:
    def depth(text: bytes) -> int:
        brackets = np.frombuffer(text.translate(None, _NOT_BRACKETS), np.uint8)
        return int(np.where(brackets & 2, 1, -1).cumsum().max(initial=0))  # [ and { have this bit.

    if depth(data) > DEEPEST and depth(re.sub(rb'"[^"\\]*(?:\\.[^"\\]*)*"', b"", data)) > DEEPEST:
        raise _too_deep(label)


def _too_deep(label: str) -> InputError:
    return InputError(
        f"{label} is nested more than {DEEPEST} deep.", "Save the scores as flat records or lists."
    )


def _loads(data: bytes, label: str) -> Any:
    """Its numbers stay text, so that long ids keep every digit."""
    _check_depth(data, label)
    try:
        return json.loads(
            data,
            parse_int=str,
            parse_float=str,
            parse_constant=str,
            object_pairs_hook=partial(_object, label),
        )
    except RecursionError:
        raise _too_deep(label) from None
    except json.JSONDecodeError as error:
        near = error.doc[max(0, error.pos - 30) : error.pos + 30]
        raise InputError(
            f"{label} is not valid JSON: {error.msg}, near {near!r}.", "Correct it, or save it again."
        ) from None


def _object(label: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise InputError(
            f"{label} has the key {twice!r} twice in one object.", "Give each a name of its own."
        )
    return found


def _records(block: bytes, label: str, most: int | None = None) -> list[Any]:
    lines = [line for line in block.splitlines() if line.strip()]
    return list(_loads(b"[%b]" % b",".join(lines[:most]), label))


def _blocks(text: TextFile) -> Iterator[bytes]:
    """A record never holds a line end, so the file can be cut at any."""
    with progress.task(f"Reading {text.label}", size_of(text.file)) as task:
        while block := text.file.read(BLOCK) + text.file.readline():
            task.done += len(block)
            yield block


def _read_lines(text: TextFile) -> Opened:
    label, start = text.label, next(_blocks(text))
    records = _records(start, label, 2000)
    paths = fields_of(records, label)
    if not paths:
        raise no_data(label)
    check_width(label, len(paths))
    first = json.loads(start.lstrip().splitlines()[0])

    def blocks(places: Sequence[int]) -> Iterator[Block]:
        for block in _blocks(text):
            yield partial(_cells, block, [paths[place] for place in places], first, label)

    head = [to_column(field_values(records[: head_lines(len(paths))], path)).to_pylist() for path in paths]
    nested = frozenset(place for place, path in enumerate(paths) if len(path) > 1)
    return Opened(label, [".".join(path) for path in paths], head, blocks, "JSON Lines", nested=nested)


def _cells(block: bytes, paths: list[Path], first: dict[str, Any], label: str) -> list[Any]:
    """Arrow's parser reads a block whose types are those of the first record; Python's reads any other."""
    _check_depth(block, label)
    try:
        table = arrow_json.read_json(
            pa.BufferReader(block),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block) + 1),
            arrow_json.ParseOptions(
                explicit_schema=pa.schema(_arrow_type(first, paths)), unexpected_field_behavior="ignore"
            ),
        )
        lines = table.to_struct_array().combine_chunks()
        return [pc.struct_field(lines, list(path)) for path in paths]
    except pa.ArrowInvalid, KeyError, TypeError:
        pass
    records = _records(block, label)
    return [to_column(field_values(records, path)) for path in paths]


def _arrow_type(value: Any, paths: list[Path]) -> Any:
    """For these fields of a value. Raises where it lacks one, or has no plain value there."""
    if () in paths:
        return _ARROW_TYPES[type(value)]
    inner = defaultdict(list)
    for name, *rest in paths:
        inner[name].append(tuple(rest))
    return pa.struct({name: _arrow_type(value[name], own) for name, own in inner.items()})
