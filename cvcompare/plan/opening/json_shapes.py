"""The table within a JSON document: records, an object of arrays, or what pandas writes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from cvcompare.errors import InputError
from cvcompare.files.json_files import JsonDocument, field_values, fields_of, to_text
from cvcompare.plan import vocabulary
from cvcompare.plan.names import is_known, is_summary, parse
from cvcompare.table.numbers import looks_numeric
from cvcompare.table.source import TableSource, from_columns

Columns = dict[tuple[str, ...], list[Any]]  # By the path of each field.


def read_document(document: JsonDocument) -> TableSource:
    """Its columns, as text."""
    columns = _columns(document.content, document.label)
    source = _as_source(columns, document.label)
    nested = frozenset(place for place, path in enumerate(columns) if len(path) > 1)
    return replace(source, nested=nested, typed_text=frozenset())


def _as_source(columns: Columns, label: str) -> TableSource:
    return from_columns(label, [".".join(path) for path in columns], list(columns.values()), "JSON", to_text)


def _columns(content: Any, label: str) -> Columns:
    if isinstance(content, list):
        return _of_list(content, label)
    lists = {name: value for name, value in content.items() if isinstance(value, list) and value}
    tables = {name: value for name, value in lists.items() if isinstance(value[0], dict) and name != "params"}
    if {"columns", "data"} <= lists.keys() and all(isinstance(line, list) for line in lists["data"]):
        records = [dict(zip(map(str, lists["columns"]), line, strict=False)) for line in lists["data"]]
        return ({("",): lists["index"]} if "index" in lists else {}) | _of_list(records, label)
    if tables:
        return _by_model(tables, label)
    objects = {name: value for name, value in content.items() if isinstance(value, dict) and value}
    if lists or not objects:
        return {(name,): values for name, values in lists.items()} or _of_list([content], label)
    return _of_objects(objects, label)


def _of_list(items: list[Any], label: str) -> Columns:
    if items and all(isinstance(line, list) for line in items):
        if len({len(line) for line in items}) > 1 or len(items[0]) > len(items):
            raise InputError(
                f"{label} is a list of lists with no names.", 'Name them, as in {"a": [...], "b": [...]}.'
            )
        return {(f"column {place}",): list(cells) for place, cells in enumerate(zip(*items, strict=True), 1)}
    if not any(isinstance(line, dict) for line in items):
        return {("",): items}
    records = [line for record in items for line in _one_a_split(record)]
    return {path: field_values(records, path) for path in fields_of(records, label)}


def _one_a_split(record: Any) -> list[Any]:
    """A record such as {"model": "rf", "scores": [...]} stands for one record a split."""
    fields = record.items() if isinstance(record, dict) else ()
    lists = {
        name: values
        for name, values in fields
        if isinstance(values, list) and values and _measures(name) and looks_numeric(str(values[0]))
    }
    if not lists:
        return [record]
    labels = {name: value for name, value in fields if not (_measures(name) or is_summary(name))}
    return [labels | dict(zip(lists, line, strict=True)) for line in zip_longest(*lists.values())]


def _measures(name: str) -> bool:
    return parse(name).is_score


def _are_numbered(keys: Iterable[str]) -> bool:
    return all(key.isdigit() or vocabulary.SPLIT_LABEL.fullmatch(key) for key in keys)


def _of_objects(objects: dict[str, dict[str, Any]], label: str) -> Columns:
    """An object of objects holds a table for each model, a record for each line, or columns."""
    inner = list(dict.fromkeys(key for part in objects.values() for key in part))
    as_records = len(objects) > 1 and _are_numbered(objects)
    deeper = {name: part for name, part in objects.items() if name != "params" and _is_nested(part)}
    if deeper and not as_records:
        return _by_model(deeper, label)
    if as_records or _are_fields(inner, list(objects)):
        return {("",): list(objects)} | _of_list(list(objects.values()), label)
    return {("",): inner} | {(name,): [part.get(key) for key in inner] for name, part in objects.items()}


def _is_nested(part: dict[str, Any]) -> bool:
    return any(isinstance(value, list | dict) for value in part.values())


def _are_fields(inner: list[str], outer: list[str]) -> bool:
    """Whether the inner keys name columns, and the outer ones lines."""
    if len(outer) < 2 or _are_numbered(inner):
        return False
    if any(map(_measures, outer)) and not any(map(is_known, inner[:100])):
        return False
    return any(map(_measures, inner[:100])) or len(outer) > len(inner)


def _by_model(parts: dict[str, Any], label: str) -> Columns:
    """Several tables are those of the models that they are named after, or of the metrics or the stages."""
    tables = {name: _columns(part, label) for name, part in parts.items()}
    if len(tables) == 1:
        return next(iter(tables.values()))
    are_stages = all(
        vocabulary.TRAIN_STAGE.fullmatch(name) or vocabulary.TEST_STAGE.fullmatch(name) for name in tables
    )
    are_metrics = all(_measures(name) and not parse(name).model for name in tables)
    outer = ("stage" if are_stages else "metric" if are_metrics else "model",)
    joined: Columns = {outer: []}
    joined |= {path: [] for columns in tables.values() for path in columns}
    for name, columns in tables.items():
        _as_source(columns, label)  # Refuses lists of unequal length.
        count = len(next(iter(columns.values())))
        for path, cells in joined.items():
            cells += columns.get(path, [name if path == outer else None] * count)
    return joined
