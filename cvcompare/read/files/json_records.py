"""Records in JSON: which lists of a document hold them, and which fields they have."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import methodcaller
from typing import Any

from cvcompare._util.text import counted, listing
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
        elif _lists_numbers(items):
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
                f"{label} has {counted(len(items), 'record')} under {one}, and as many of another kind "
                f"under {other}.",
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
    names = dict.fromkeys(chain.from_iterable(records))
    if above and len(names) > 20 + 10 * max(map(len, records)):
        return []  # Each record has keys of its own, such as the hashes of its attachments.
    found = []
    for name in names:
        path, values = (*above, name), list(map(methodcaller("get", name, []), records))
        types = set(map(type, values))
        if name == "params" or types - {dict, list} or (is_score(name) and any(map(_lists_numbers, values))):
            found.append(path)
        if name != "params" and dict in types:
            found += fields_of([value for value in values if isinstance(value, dict)], label, path)
    return found


def _lists_numbers(value: Any) -> bool:
    return isinstance(value, list) and any(map(looks_numeric, map(str, value[:1])))


def field_values(records: Sequence[Any], path: Path) -> list[Any]:
    """One field of each record, or None where it has none."""
    for name in path:
        records = [record.get(name) if isinstance(record, dict) else None for record in records]
    return list(records)
