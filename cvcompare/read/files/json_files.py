"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import IO, Any

import numpy as np
import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.read.cells.labels import TEXT, Text, as_text, texts
from cvcompare.read.cells.numbers import looks_numeric
from cvcompare.read.files.blocks import BLOCK, as_utf8, blocks
from cvcompare.read.files.table import Batch, Table, check_width, from_columns, head_lines, no_data
from cvcompare.read.files.unpack import first_bytes
from cvcompare.read.vocabulary import SPLIT_LABEL, parse

DEEPEST = 100
Path = tuple[str, ...]

# A comment or a fence before it makes for a clearer error as JSON than as delimited text.
_JSON = re.compile(rb'(?:\s*(?://|```|# ).*\n)?\s*(\{\s*["}]|\[\s*[\[{"\]])')
_PRINTED_LIST = re.compile(rb"\s*(?:array\()?\[([^\[\]{}\"]*)(?:\]\)?\s*)?")
_R_PRINT = re.compile(rb"(?m)^ *\[\d+\] (?=.*\d)")
_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")


def is_json(file: IO[bytes]) -> bool:
    start = as_utf8(first_bytes(file, 4096))
    return bool(_JSON.match(start) or _PRINTED_LIST.fullmatch(start) or _R_PRINT.match(start))


def read_json(file: IO[bytes], label: str) -> Table:
    start = as_utf8(first_bytes(file, BLOCK))
    if re.match(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", start):
        return _read_lines(file, label)
    data = as_utf8(file.read())
    data = b"[%b]" % _R_PRINT.sub(b"", data) if _R_PRINT.match(data) else data
    if (
        printed := _PRINTED_LIST.fullmatch(data)
    ) and b"]" in data:  # JSON's list, or numpy's or R's as printed.
        cells = printed[1].decode()
        return from_columns(label, [""], [texts(cells.split(",") if "," in cells else cells.split())])
    if re.match(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", data):
        return _read_lines(file, label)
    columns = _columns(_loads(data, label), label)
    return from_columns(label, list(columns), list(columns.values()), _to_text)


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
    """Numbers stay text, so that long ids keep every digit."""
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
            f"{label} is not valid JSON: {error.msg}, near {near!r}.", "Mend it or save it again."
        ) from None


def _object(label: str, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        names = [name for name, _ in pairs]
        twice = next(name for place, name in enumerate(names) if name in names[:place])
        raise InputError(
            f"{label} has the key {twice!r} twice in one object.", "Give each a name of its own."
        )
    return found


def _to_text(cells: list[Any]) -> Text:
    try:
        return as_text(pa.array(cells, TEXT))
    except (pa.ArrowException, UnicodeEncodeError):
        written = (
            "" if cell is None else cell if isinstance(cell, str) else json.dumps(cell) for cell in cells
        )
        return texts([cell.encode(errors="backslashreplace").decode() for cell in written])


def _fields(records: Sequence[Any], label: str) -> list[Path]:
    """The fields that hold one value each. Of a nested object, only those that name a metric."""
    found: dict[Path, None] = {}
    for record in records:
        if not isinstance(record, dict):
            raise InputError(
                f"{label} mixes records with other values.", "Save one object for each split or row."
            )
        for name, value in record.items():
            if isinstance(value, dict) and name != "params":
                found |= {(name, inner): None for inner in value if parse(inner).metric and name != "doc"}
            elif not isinstance(value, list):
                found[name,] = None
    return list(found)


def _field(records: Sequence[Any], path: Path) -> list[Any]:
    for name in path:
        records = [record.get(name) if isinstance(record, dict) else None for record in records]
    return list(records)


def _columns(document: Any, label: str) -> dict[str, list[Any]]:
    if isinstance(document, list):
        if document and all(isinstance(line, list) for line in document):
            if len({len(line) for line in document}) > 1 or len(document[0]) > len(document):
                raise InputError(
                    f"{label} is a list of lists with no names.", 'Name them, as in {"a": [...], "b": [...]}.'
                )
            return {
                f"column {place + 1}": list(cells) for place, cells in enumerate(zip(*document, strict=True))
            }
        if not any(isinstance(line, dict) for line in document):
            return {"": document}
        document = [line for record in document for line in _one_a_split(record)]
        return {".".join(path): _field(document, path) for path in _fields(document, label)}
    lists = {name: value for name, value in document.items() if isinstance(value, list) and value}
    tables = [value for name, value in lists.items() if isinstance(value[0], dict) and name != "params"]
    if {"columns", "data"} <= lists.keys() and all(isinstance(line, list) for line in lists["data"]):
        records = [dict(zip(map(str, lists["columns"]), line, strict=False)) for line in lists["data"]]
        return ({"": lists["index"]} if "index" in lists else {}) | _columns(records, label)
    if len(tables) == 1:
        return _columns(tables[0], label)
    if tables:  # Records for each model.
        named = [(name, line) for name, lines in lists.items() for line in lines if isinstance(line, dict)]
        return _columns([{"model": name} | line for name, line in named], label)
    objects = {name: value for name, value in document.items() if isinstance(value, dict) and value}
    if lists or not objects:
        return lists or _columns([document], label)
    return _nested(objects, label)


def _one_a_split(record: Any) -> list[Any]:
    """A record such as {"model": "rf", "scores": [...]} stands for one record a split."""
    lists = {name: v for name, v in record.items() if isinstance(v, list)} if isinstance(record, dict) else {}
    lists = {
        n: v
        for n, v in lists.items()
        if (parse(n).metric or parse(n).generic) and v and looks_numeric(str(v[0]))
    }
    if not lists:
        return [record]
    labels = {
        name: v
        for name, v in record.items()
        if not (parse(name).metric or parse(name).centre or parse(name).spread)
    }
    return [labels | dict(zip(lists, line, strict=True)) for line in zip_longest(*lists.values())]


def _nested(objects: dict[str, dict[str, Any]], label: str) -> dict[str, list[Any]]:
    """An object of objects: lists by model, records by split, or pandas' values by column and index."""
    if all(name.isdigit() or SPLIT_LABEL.fullmatch(name) for name in objects) and len(objects) > 1:
        return {"": list(objects)} | _columns(list(objects.values()), label)
    deeper = (
        name for name, part in objects.items() if any(isinstance(v, list | dict) for v in part.values())
    )
    parts = {name: objects[name] for name in deeper if name != "params"}
    if len(parts) == 1:
        return _columns(next(iter(parts.values())), label)
    if parts:
        records = []
        for name, part in parts.items():
            columns = _columns(part, label)
            from_columns(label, list(columns), list(columns.values()), _to_text)
            lines = zip(*columns.values(), strict=True)
            records += [{"model": name} | dict(zip(columns, line, strict=True)) for line in lines]
        return _columns(records, label)
    index = list(dict.fromkeys(key for values in objects.values() for key in values))
    return {"": index} | {name: [values.get(key) for key in index] for name, values in objects.items()}


def _records(block: bytes, label: str, most: int | None = None) -> list[Any]:
    lines = [line for line in block.splitlines() if line.strip()]
    return list(_loads(b"[%b]" % b",".join(lines[:most]), label))


def _read_lines(file: IO[bytes], label: str) -> Table:
    start = next(blocks(file, label))
    records = _records(start, label, 2000)
    paths = _fields(records, label)
    if not paths:
        raise no_data(label)
    check_width(label, len(paths))
    first = json.loads(start.lstrip().splitlines()[0])

    def batches(places: Sequence[int]) -> Iterator[Batch]:
        wanted = [paths[place] for place in places]
        for block in blocks(file, label):
            yield partial(_cells, block, wanted, first, label)

    head = [_to_text(_field(records[: head_lines(len(paths))], path)).to_pylist() for path in paths]
    return Table(label, [".".join(path) for path in paths], head, batches)


def _cells(block: bytes, paths: list[Path], first: dict[str, Any], label: str) -> list[Any]:
    """Arrow's parser reads a block whose types are those of the first record; Python's reads any other."""
    import pyarrow.json

    _check_depth(block, label)
    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: TEXT}
    kinds = [types.get(type(first.get(path[0]))) for path in paths]
    if all(kind is not None for kind in kinds):
        schema = pa.schema([(path[0], kind) for path, kind in zip(paths, kinds, strict=True)])
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(block),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(block) + 1),
                pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
            )
            return [column.combine_chunks() for column in table.columns]
        except pa.ArrowInvalid:
            pass
    records = _records(block, label)
    return [_to_text(_field(records, path)) for path in paths]
