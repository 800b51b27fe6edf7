"""The table within a JSON document: records, an object of arrays, or what pandas writes."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.files.labels import TEXT, Text, as_text, to_text
from cvcompare.read.files.numbers import looks_numeric
from cvcompare.read.files.opened import Opened, from_columns
from cvcompare.read.names import is_known, is_score, parse

Path = tuple[str, ...]  # The keys that lead to a field.
Columns = dict[Path, list[Any]]


def read_document(content: Any, label: str) -> Opened:
    """Its columns, as text."""
    columns = _columns(content, label)
    nested = frozenset(place for place, path in enumerate(columns) if any(path[1:]))
    return replace(_opened(columns, label), nested=nested, typed_text=frozenset())


def _opened(columns: Columns, label: str) -> Opened:
    return from_columns(
        label, [".".join(path) * any(path) for path in columns], list(columns.values()), "JSON", to_column
    )


def to_column(cells: list[Any]) -> Text:
    """JSON's values as text."""
    try:
        return as_text(pa.array(cells, TEXT))
    except pa.ArrowException, UnicodeEncodeError:
        return to_text(list(map(_written, cells)))


def _written(cell: Any) -> str:
    if cell is None:
        return ""
    text = cell if isinstance(cell, str) else json.dumps(cell)
    return text.encode(errors="backslashreplace").decode()


def fields_of(records: Sequence[Any], label: str) -> list[Path]:
    """The fields of the records and of the objects directly within them. Of lists, only scores count."""
    found: dict[Path, None] = {}
    for record in records:
        if not isinstance(record, dict):
            raise InputError(
                f"{label} mixes records with other values.", "Save one object for each split or row."
            )
        for name, value in record.items():
            if isinstance(value, dict) and name != "params":
                found |= {(name, inner): None for inner in value if not _is_nested(value[inner])}
            elif not isinstance(value, list) or _are_scores(name, value):
                found[name,] = None
    return list(found)


def _are_scores(name: str, values: list[Any]) -> bool:
    return bool(values) and is_score(name) and looks_numeric(str(values[0]))


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def field_values(records: Sequence[Any], path: Path) -> list[Any]:
    """One field of each record, or None where it has none."""
    for name in path:
        records = [record.get(name) if isinstance(record, dict) else None for record in records]
    return list(records)


def _holding(content: dict[str, Any], kind: type) -> dict[str, Any]:
    """The fields that hold a list, or an object, with something in it."""
    return {name: value for name, value in content.items() if isinstance(value, kind) and value}


def _columns(content: Any, label: str) -> Columns:
    if isinstance(content, list):
        return _of_list(content, label)
    lists, objects = _holding(content, list), _holding(content, dict)
    if {"columns", "data"} <= lists.keys() and _are_lists(lists["data"]):
        return _of_split_frame(lists, label)
    tables = {name: value for name, value in lists.items() if isinstance(value[0], dict) and name != "params"}
    if tables:
        return _stacked(tables, label)
    if lists:
        return {(name,): values for name, values in lists.items()}
    return _of_objects(objects, label) if objects else _of_list([content], label)


def _are_lists(items: list[Any]) -> bool:
    return set(map(type, items)) == {list}


def _of_split_frame(lists: dict[str, list[Any]], label: str) -> Columns:
    """What pandas writes with orient="split"."""
    records = [dict(zip(map(str, lists["columns"]), line, strict=False)) for line in lists["data"]]
    index: Columns = {("",): lists["index"]} if "index" in lists else {}
    return index | _of_list(records, label)


def _of_list(items: list[Any], label: str) -> Columns:
    if _are_lists(items):
        if len(set(map(len, items))) > 1 or len(items[0]) > len(items):
            raise InputError(
                f"{label} is a list of lists with no names.", 'Name them, as in {"a": [...], "b": [...]}.'
            )
        return {("",) * place: list(cells) for place, cells in enumerate(zip(*items, strict=True), 1)}
    if dict not in map(type, items):
        return {("",): items}
    return {path: field_values(items, path) for path in fields_of(items, label)}


def _are_numbered(keys: Iterable[str]) -> bool:
    return all(map(vocabulary.NUMBERED.fullmatch, keys))


def _of_objects(objects: dict[str, dict[str, Any]], label: str) -> Columns:
    """An object of objects holds a table for each model, a record for each line, or columns."""
    inner = list(dict.fromkeys(chain(*objects.values())))
    are_records = len(objects) > 1 and _are_numbered(objects)
    deeper = {name: part for name, part in objects.items() if any(map(_is_nested, part.values()))}
    deeper.pop("params", None)
    if deeper and not are_records:
        return _stacked(deeper, label)
    if are_records or _are_fields(inner, list(objects)):
        return {("",): list(objects)} | _of_list(list(objects.values()), label)
    return {("",): inner} | {(name,): list(map(part.get, inner)) for name, part in objects.items()}


def _are_fields(inner: list[str], outer: list[str]) -> bool:
    """Whether the inner keys name columns, and the outer ones lines."""
    if len(outer) < 2 or _are_numbered(inner):
        return False
    if any(map(is_score, outer)) and not any(map(is_known, inner[:100])):
        return False
    return any(map(is_score, inner[:100])) or len(outer) > len(inner)


def _stacked(parts: dict[str, Any], label: str) -> Columns:
    """Several tables are those of the models that they are named after, or of the metrics or the stages."""
    tables = {name: _columns(part, label) for name, part in parts.items()}
    if len(tables) == 1:
        return next(iter(tables.values()))
    outer = (_what_they_name(list(tables)),)
    stacked: Columns = {path: [] for path in chain([outer], *tables.values())}
    for name, columns in tables.items():
        _opened(columns, label)  # Refuses lists of unequal length.
        count = len(next(iter(columns.values())))
        for path, cells in stacked.items():
            cells += columns.get(path, [name if path == outer else None] * count)
    return stacked


def _what_they_name(keys: list[str]) -> str:
    if all(map(vocabulary.STAGE.fullmatch, keys)):
        return "stage"
    return "metric" if all(is_score(key) and not parse(key).model for key in keys) else "model"
