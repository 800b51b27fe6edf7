"""The table within a JSON document: records, an object of arrays, or what pandas writes."""

import json
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

import pyarrow as pa

from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.files.json_records import (
    Lists,
    Path,
    are_numbered,
    field_values,
    fields_of,
    holding,
    longest_and_its_like,
    record_lists,
)
from cvcompare.read.files.labels import TEXT, Text, as_text, to_text
from cvcompare.read.files.opened import Opened, from_columns
from cvcompare.read.names import is_known, is_score, parse

Columns = dict[Path, list[Any]]


def read_document(content: Any, label: str) -> Opened:
    """Its columns, as text."""
    lists = record_lists(content) if isinstance(content, dict) else {}
    if not lists:
        return _opened(_columns(content, label), label)
    chosen = longest_and_its_like(lists, label)
    if len(chosen) == 1 < len(lists):  # Messages and the report then say which list was read.
        label = f"{label}#{'.'.join(*chosen)}"
    return _opened(_of_record_lists(chosen, label), label)


def _opened(columns: Columns, label: str) -> Opened:
    names = [".".join(path) * any(path) for path in columns]
    opened = from_columns(label, names, list(columns.values()), "JSON", to_column)
    nested = frozenset(place for place, path in enumerate(columns) if any(path[1:]))
    return replace(opened, nested=nested, typed_text=frozenset())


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


def _of_record_lists(lists: Lists, label: str, depth: int = 0) -> Columns:
    """Each key at which their paths differ gives a column."""
    if len(lists) == 1:
        return _of_list(next(iter(lists.values())), label)
    branches = groupby(lists.items(), lambda item: item[0][depth])
    return _stacked({name: _of_record_lists(dict(own), label, depth + 1) for name, own in branches}, label)


def _columns(content: Any, label: str) -> Columns:
    """For a list, or an object that holds no list of records."""
    if isinstance(content, list):
        return _of_list(content, label)
    lists, objects = holding(content, list), holding(content, dict)
    if {"columns", "data"} <= lists.keys() and _are_lists(lists["data"]):
        return _of_split_frame(lists, label)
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


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _of_objects(objects: dict[str, dict[str, Any]], label: str) -> Columns:
    """An object of objects holds a table for each model, a record for each line, or columns."""
    inner = list(dict.fromkeys(chain(*objects.values())))
    are_records = len(objects) > 1 and are_numbered(objects)
    deeper = {name: part for name, part in objects.items() if any(map(_is_nested, part.values()))}
    deeper.pop("params", None)
    if deeper and not are_records:
        return _stacked({name: _columns(part, label) for name, part in deeper.items()}, label)
    if are_records or _are_fields(inner, list(objects)):
        return {("",): list(objects)} | _of_list(list(objects.values()), label)
    return {("",): inner} | {(name,): list(map(part.get, inner)) for name, part in objects.items()}


def _are_fields(inner: list[str], outer: list[str]) -> bool:
    """Whether the inner keys name columns, and the outer ones lines."""
    if len(outer) < 2 or are_numbered(inner):
        return False
    if any(map(is_score, outer)) and not any(map(is_known, inner[:100])):
        return False
    return any(map(is_score, inner[:100])) or len(outer) > len(inner)


def _stacked(tables: dict[str, Columns], label: str) -> Columns:
    """Several tables are those of the models that they are named after, or of the metrics or the stages."""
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
