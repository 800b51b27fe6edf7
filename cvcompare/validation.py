"""From keywords to a `Request`, checked once for the command and the Python API alike."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields
from decimal import Decimal, InvalidOperation
from numbers import Integral, Real
from typing import Any, get_args

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.keywords import KEYWORDS
from cvcompare.options import (
    ColumnFlag,
    Leaderboard,
    Margin,
    ReadOptions,
    Request,
    Requirement,
    Role,
    Sampling,
    SideArray,
    Splitting,
)

_SWITCHES = ("by_position", "drop_incomplete", "independent", "runs", "explain")
_CHOICES: dict[str, tuple[object, ...]] = {
    "better": ("lower", "higher"),
    "require": get_args(Requirement),
    "decimal": (".", ","),
    "role": tuple(role.value for role in Role),
    **dict.fromkeys(_SWITCHES, (True, False)),
}
# The kind of number, the open range that it must lie in, and that range in words.
_RANGES: dict[str, tuple[type, float, float, str]] = {
    "level": (Real, 0.499999, 1, "at least 0.5 and below 1, such as 0.95"),
    "margin": (Real, -math.ulp(0), 1e100, "zero or more, or a share such as 1%"),
    "folds": (Integral, 1, 1e12, "a whole number, 2 or more"),
    "test_fraction": (Real, 0, 1, "between 0 and 1, such as 0.2"),
    "clip": (Real, 0, 0.5, "between 0 and 0.5"),
    "threshold": (Real, -1e100, 1e100, "a number, such as 0.3"),
    "blocks": (Integral, 1, 1e12, "a whole number, 2 or more"),
    "public_size": (Integral, 0, 1e15, "a whole number of rows, 1 or more"),
    "sizes": (Integral, 1, 1e15, "whole numbers of rows, each 2 or more"),
    "draws": (Integral, 9, 1e6 + 1, "a whole number from 10 to 1,000,000"),
    "seed": (Integral, -1, math.inf, "a whole number, zero or more"),
    "gain": (Real, 1e-100, 1e100, "above zero"),
    "worst": (Integral, 0, 1e6 + 1, "a whole number from 1 to 1,000,000"),
}
_EXCLUSIVE = [("folds", "test_fraction", "runs"), ("public_ids", "public_size"), ("id", "by_position")]
_COLUMN_FLAGS = {
    "column": None,
    "id": Role.ID,
    "model_column": Role.MODEL,
    "target": Role.TARGET,
    "group": Role.GROUP,
    "by": Role.SEGMENT,
    "weight": Role.WEIGHT,
    "fold": Role.SPLIT,
}
_TAKE_ARRAYS = ("group", "by", "weight", "fold")
MOST_METRICS = 100


def validate_options(command: str, keywords: Mapping[str, Any]) -> Request:
    """The request, or the error that says what is wrong with it."""
    if unknown := sorted(keywords.keys() - KEYWORDS[command].__optional_keys__):
        raise TypeError(f"{command} takes no keyword {listing(unknown, last='or')}")
    given = {key: _normalise(key, value) for key, value in keywords.items() if not _is_unset(value)}
    for keys in _EXCLUSIVE:
        clash = [_flag(key) for key in keys if given.get(key, False) is not False]
        if len(clash) > 1:
            raise InputError(f"{listing(clash)} cannot be used together.", "Keep one of them.")
    if "public_scores" in given and "public_size" not in given:
        raise InputError(
            "--public-scores needs the number of rows on the public leaderboard.", "Add --public-size M."
        )
    if len(given.get("metric", ())) > MOST_METRICS:
        raise InputError(
            f"--metric is given over {MOST_METRICS} times, which is the limit.", "Ask for fewer."
        )
    named = [each for key in (*_COLUMN_FLAGS, "role") for each in given.get(key, ())]
    reading = ReadOptions(
        per_split=command == "splits",
        columns=tuple(each for each in named if isinstance(each, ColumnFlag)),
        arrays=tuple(each for each in named if isinstance(each, SideArray)),
        gated="require" in given,
        **_fields_of(ReadOptions, given),
    )
    if twice := set(reading.named_by("--column")) & {
        *reading.named_by("--id"),
        *reading.named_by("--model-column"),
    }:
        raise InputError(
            f"{twice.pop()} cannot both hold the values and label the lines.", "Name another column."
        )
    return Request(
        command=command,
        reading=reading,
        splitting=Splitting(**_fields_of(Splitting, given)),
        sampling=Sampling(**_fields_of(Sampling, given)),
        leaderboard=Leaderboard(**_fields_of(Leaderboard, given)),
        **_fields_of(Request, given),
    )


def flags_given(keywords: Mapping[str, Any]) -> set[str]:
    """The flags that these keywords set."""
    return {_flag(key) for key, value in keywords.items() if not _is_unset(value) and value is not False}


def _fields_of(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: given[field.name] for field in fields(kind) if field.name in given}


def _is_unset(value: object) -> bool:
    return value is None or (isinstance(value, tuple) and not value)


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _several(value: object) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _normalise(key: str, value: Any) -> Any:
    if key in _COLUMN_FLAGS:
        return _columns_or_arrays(key, value)
    match key:
        case "candidate":
            return tuple(dict.fromkeys(map(str, _several(value))))
        case "metric":
            return _metrics(value)
        case "baseline" | "units" | "positive":
            if not isinstance(value, str) and isinstance(value, Iterable):
                raise InputError(f"{key} takes one name, not a {type(value).__name__}.")
            return str(value)
        case "role":
            return _roles(value)
        case "where":
            return _conditions(value)
        case "require":
            return tuple(dict.fromkeys((name, _choice(key, gate)) for name, gate in _pairs(value)))
        case "margin":
            return _margins(value)
        case "public_scores":
            return _typed_scores(_several(value))
        case "sizes":
            if sizes := tuple(dict.fromkeys(_number(key, size) for size in _several(value))):
                return sizes
            raise InputError("sizes is empty.", "Give one size or more, or leave it out.")
    if key in _CHOICES:
        return bool(_choice(key, value)) if key in _SWITCHES else _choice(key, value)
    return _number(key, value) if key in _RANGES else value


def _choice(key: str, value: Any) -> Any:
    if not (isinstance(value, Hashable) and value in _CHOICES[key]):
        choices = listing(map(repr, _CHOICES[key]), 20, last="or")
        raise InputError(f"{_flag(key)} must be {choices}, not {value!r}.")
    return value


def _number(key: str, value: Any) -> float:
    kind, low, high, words = _RANGES[key]
    number: Any = value
    if not isinstance(value, kind) or not low < number < high:
        raise InputError(f"{_flag(key)} must be {words}, not {number}.")
    return int(number) if kind is Integral else float(number)


def _metrics(value: object) -> tuple[Any, ...]:
    if isinstance(value, Mapping):
        raise InputError("metric takes names and functions, and no dict.", "Pass them in a list.")
    metrics = tuple(dict.fromkeys(each if callable(each) else str(each) for each in _several(value)))
    # A report, a margin and a gate all go by the metric's name.
    names = [_metric_name(each) for each in metrics]
    for metric, name in zip(metrics, names, strict=True):
        if (callable(metric) or ".py:" in metric) and names.count(name) > 1:
            raise InputError(f"Two of the metrics are called {name}.", "Give each function its own name.")
    return metrics


def _metric_name(metric: Any) -> str:
    if callable(metric):
        metric = getattr(getattr(metric, "func", metric), "__name__", "metric").strip("<>")
    return str(metric).rpartition(".py:")[2].lower()


def _roles(value: object) -> tuple[ColumnFlag, ...]:
    roles: dict[str, Role] = {}
    for name, typed in _pairs(value, "--role", "COL=ROLE"):
        role = Role(_choice("role", typed))
        if (earlier := roles.setdefault(str(name), role)) is not role:
            raise InputError(f"--role makes {name} both {earlier} and {role}.", "Keep one.")
    return tuple(ColumnFlag("--role", name, role) for name, role in roles.items())


def _columns_or_arrays(key: str, value: Any) -> tuple[ColumnFlag | SideArray, ...]:
    role = _COLUMN_FLAGS[key]
    if role is None or key not in _TAKE_ARRAYS or _are_names(value):
        names = dict.fromkeys(map(str, _several(value)))
        if len(names) > 1 and key in ("model_column", "weight"):
            raise InputError(f"{key} takes one name, not {len(names)}.")
        return tuple(ColumnFlag(_flag(key), name, role) for name in names)
    found: list[ColumnFlag | SideArray] = []
    for name, data in _named_arrays(key, value):
        is_taken = any(each.name == name for each in found)
        if isinstance(data, str):
            found.append(ColumnFlag(_flag(key), data, role))
        else:
            found.append(
                SideArray(f"{name} {len(found) + 1}" if is_taken else name, role, _one_column(key, data))
            )
    if len(found) > 1 and key in ("weight", "fold"):
        raise InputError(
            f"{key} takes one value for each row, and here are {len(found)} columns.", "Pass one."
        )
    return tuple(found)


def _named_arrays(key: str, value: Any) -> list[tuple[str, Any]]:
    """One array, or several: a dict, a DataFrame's columns, or a list of arrays and names."""
    if isinstance(value, Mapping) or hasattr(value, "columns"):
        return [(str(name), value[name]) for name in getattr(value, "columns", value)]
    is_list = isinstance(value, list | tuple) and any(getattr(each, "ndim", 0) for each in value[:100])
    named = [(getattr(each, "name", None), each) for each in (value if is_list else [value])]
    return [(name if isinstance(name, str) else key, each) for name, each in named]


def _one_column(key: str, data: Any) -> Any:
    first = data[0] if isinstance(data, list | tuple) and data else None
    if getattr(data, "shape", ())[1:] not in ((), (1,)) or (
        isinstance(first, list | tuple) and len(first) > 1
    ):
        raise InputError(
            f"{key} has several columns with no names.",
            "Pass one value for each row, or a dict of such arrays.",
        )
    # The bins of pandas.cut are objects, which read best as pandas prints them.
    bins = getattr(getattr(data, "dtype", None), "categories", None)
    if str(getattr(bins, "dtype", "")).startswith("interval"):
        return getattr(data, "cat", data).rename_categories(str)
    return data


def _are_names(value: object) -> bool:
    """A list of groups repeats its labels, and a list of columns does not."""
    if isinstance(value, list | tuple):
        return all(isinstance(each, str) for each in value) and len(set(value)) == len(value)
    return isinstance(value, str)


def _pairs(value: object, flag: str = "", form: str = "") -> list[tuple[str | None, Any]]:
    """NAME=VALUE, one or several, or a dict. The name may be left out unless there is a `form` to show."""
    if isinstance(value, Mapping):
        return [(str(name), each) for name, values in value.items() for each in _several(values)]
    pairs: list[tuple[str | None, Any]] = []
    for each in _several(value):
        name, equals, rest = str(each).rpartition("=")
        if form and not equals:
            raise InputError(f"{flag} {each} has no = in it.", f"Write it as {flag} {form}.")
        pairs.append((name, rest) if equals else (None, each))
    return pairs


def _conditions(where: object) -> tuple[tuple[str, str], ...]:
    if isinstance(where, Mapping):
        return tuple((str(name), str(value)) for name, value in _pairs(where))
    parts = [str(condition).partition("=") for condition in _several(where)]
    for name, equals, _ in parts:
        if not equals:
            raise InputError(f"--where {name} names no value.", "Write it as --where COL=VALUE.")
    return tuple((name, value) for name, _, value in parts)


def _margins(value: object) -> tuple[tuple[str | None, Margin], ...]:
    margins: dict[str | None, Margin] = {}
    for name, typed in _pairs(value):
        if name in margins:
            raise InputError(f"--margin is given twice{f' for {name}' if name else ''}.", "Keep one.")
        is_share = isinstance(typed, str) and typed.endswith("%")
        try:
            amount = float(typed.removesuffix("%")) if isinstance(typed, str) else typed
        except ValueError:
            amount = typed
        margins[name] = Margin(_number("margin", amount) / (100 if is_share else 1), is_share)
    return tuple(margins.items())


def _typed_scores(scores: tuple[object, ...]) -> tuple[Decimal, ...]:
    """Decimals keep the digits as typed, which say how far each score was rounded."""
    try:
        typed = tuple(Decimal(str(score)) for score in scores)
        if len(typed) == 2 and all(abs(score) < 1e100 for score in typed):
            if all(isinstance(score, str) for score in scores):
                return typed
            # A float forgets its trailing zeros, and a leaderboard rounds both scores alike.
            finest = min(typed, key=lambda score: score.as_tuple().exponent)
            return tuple(score.quantize(finest) for score in typed)
    except InvalidOperation:
        pass
    raise InputError(
        f"--public-scores takes two numbers, not {listing(map(str, scores))}.",
        "Give the baseline's score, then the candidate's, as in --public-scores 0.5610 0.5620.",
    )
