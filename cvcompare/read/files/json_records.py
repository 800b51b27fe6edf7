"""Records in JSON: which lists of a document hold them, and which fields they have."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.files.numbers import looks_numeric
from cvcompare.read.names import is_score

Path = tuple[str, ...]  # The keys that lead to a value.
Lists = dict[Path, list[Any]]

_NO_RESULTS = {"params", "schema"}  # scikit-learn's settings, and pandas' account of its columns.


def holding(content: dict[str, Any], kind: type) -> dict[str, Any]:
    """The fields that hold a list, or an object, with something in it."""
    return {name: value for name, value in content.items() if isinstance(value, kind) and value}


def are_numbered(keys: Iterable[str]) -> bool:
    return all(map(vocabulary.NUMBERED.fullmatch, keys))


def record_lists(content: dict[str, Any], above: Path = (), shortest: int = 0) -> Lists:
    """The lists of objects that are inside no other list, by their paths.

    Lists of numbers are a table too, so a list that lies deeper than they do must be longer to count.
    """
    content = content | dict.fromkeys(_NO_RESULTS)
    found, numbers = {}, [shortest]
    for name, items in holding(content, list).items():
        if isinstance(items[0], dict) and len(items) > shortest:
            found[*above, name] = items
        elif looks_numeric(str(items[0])):
            numbers.append(len(items))
    objects = holding(content, dict)
    if len(objects) < 2 or not are_numbered(objects):  # Numbered objects are records themselves.
        for name, inner in objects.items():
            found |= record_lists(inner, (*above, name), max(numbers))
    return found


def longest_and_its_like(lists: Lists, label: str) -> Lists:
    """Those with about the same fields as the longest are the other models, metrics or stages."""
    longest = max(lists, key=lambda path: len(lists[path]))
    fields, alike = set(lists[longest][0]), {}
    for path, items in lists.items():
        if 2 * len(fields & items[0].keys()) >= len(fields | items[0].keys()):
            alike[path] = items
        elif len(items) == len(lists[longest]):
            one, other = ".".join(longest), ".".join(path)
            raise InputError(
                f"{label} has {len(items):,} records under {one}, and as many of another kind under {other}.",
                f"Name the list to read: '{label}#{one}' or '{label}#{other}'.",
            )
    return alike


def value_at(content: Any, part: str, label: str) -> Any:
    """The list or object that `FILE#results.rows` names. A key may have dots of its own."""
    found = dict(_containers(content))
    if part not in found:
        raise InputError(
            f"{label} names no list or object in the file.",
            f"It has {listing(sorted(found, key=lambda path: path.count('.')), 12) or 'none'}.",
        )
    return found[part]


def _containers(content: Any, above: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(content, dict):
        for name, value in (holding(content, list) | holding(content, dict)).items():
            yield above + name, value
            yield from _containers(value, f"{above}{name}.")


def fields_of(records: Sequence[Any], label: str, above: Path = ()) -> list[Path]:
    """The fields of the records, and of the objects within them. Of lists, only scores count."""
    if set(map(type, records)) - {dict}:
        raise InputError(
            f"{label} mixes records with other values.", "Save one object for each split or row."
        )
    by_name = defaultdict(list)
    for name, value in chain.from_iterable(map(dict.items, records)):
        by_name[name].append(value)
    if above and len(by_name) > 20 + 10 * max(map(len, records), default=0):
        return []  # Each record has keys of its own, such as the hashes of its attachments.
    found = []
    for name, values in by_name.items():
        path = (*above, name)
        objects = [value for value in values if isinstance(value, dict)]
        if name == "params" or any(map(partial(_is_a_cell, name), values)):
            found.append(path)
        if name != "params":
            found += fields_of(objects, label, path)
    return found


def _is_a_cell(name: str, value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and is_score(name) and looks_numeric(str(value[0]))
    return not isinstance(value, dict)


def field_values(records: Sequence[Any], path: Path) -> list[Any]:
    """One field of each record, or None where it has none."""
    for name in path:
        records = [record.get(name) if isinstance(record, dict) else None for record in records]
    return list(records)
