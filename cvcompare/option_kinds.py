"""The kinds of value that an option takes: how each is checked, and the form in which it is kept.

The command, the Python API and any other source of options all pass their values through these.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from enum import StrEnum, auto
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, get_args

from cvcompare._util.text import listing
from cvcompare.errors import InputError

Direction = Literal["lower", "higher"]
Requirement = Literal["better", "not-worse", "consistent"]
MOST_METRICS = 100


class Role(StrEnum):
    ID = auto()
    SPLIT = auto()
    RUN = auto()
    TIME = auto()
    GROUP = auto()
    SEGMENT = auto()
    MODEL = auto()
    METRIC = auto()
    VALUE = auto()
    PREDICTION = auto()
    TARGET = auto()
    WEIGHT = auto()
    SIZE = auto()
    USAGE = auto()
    ARGUMENT = auto()  # Of the user's function, which asks for it by name.
    UNUSED = auto()


@dataclass(frozen=True)
class ColumnFlag:
    """A flag that names a column. --column has no role: it may name scores or predictions."""

    flag: str
    name: str
    role: Role | None


@dataclass(frozen=True, eq=False)
class SideArray:
    """A value for each row, passed from Python in place of a column's name."""

    name: str
    role: Role
    data: object


@dataclass(frozen=True)
class Margin:
    amount: float = 0.0
    is_share: bool = False  # Of the baseline's score.


@dataclass(frozen=True)
class Floor:
    """What a candidate's own interval must clear: >=0.8 or, where lower is better, <=200."""

    sign: str
    bound: float

    def __str__(self) -> str:
        return f"{self.sign}{self.bound:.15g}"


@dataclass(frozen=True)
class Condition:
    """One --where."""

    column: str
    sign: str
    value: str

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"


@dataclass(frozen=True)
class Kind:
    """A kind of value.

    Attributes:
        parse: From the keyword and what was given for it, to the value that is kept. Raises `InputError`.
        typed_as: What the command line makes of the flag's text first. `bool` makes the flag a switch.
        unset: The value that is kept where the option is not given.
        repeats: Whether the flag may be given several times.
        choices: The only words that the flag takes, if it has such a list.
        nargs: How many arguments follow the flag.
    """

    parse: Callable[[str, Any], Any]
    typed_as: type = str
    unset: Any = None
    repeats: bool = False
    choices: tuple[str, ...] = ()
    nargs: int = 1


def flag_of(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def number(valid: Callable[[Any], bool], must_be: str) -> Kind:
    """A number for which `valid` holds. `must_be` says the same in words."""
    return Kind(partial(_number, Real, valid, must_be), float)


def whole_number(valid: Callable[[Any], bool], must_be: str) -> Kind:
    """As `number`, for an integer."""
    return Kind(partial(_number, Integral, valid, must_be), int)


def one_of(*choices: str) -> Kind:
    return Kind(partial(_choice, choices), choices=choices)


def some_of(*choices: str) -> Kind:
    """As `one_of`, for a flag that repeats."""
    return Kind(partial(_choices, choices), unset=(), repeats=True)


def columns(role: Role | None, *, repeats: bool = True) -> Kind:
    """Names of columns, which are to have this role."""
    return Kind(partial(_column_names, role, repeats), unset=(), repeats=repeats)


def columns_or_arrays(role: Role, *, repeats: bool = True) -> Kind:
    """As `columns`, where Python may pass the values themselves."""
    return Kind(partial(_columns_or_arrays, role, repeats), unset=(), repeats=repeats)


def _several(value: object) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _choice(choices: tuple[object, ...], key: str, value: Any) -> Any:
    if not (isinstance(value, Hashable) and value in choices):
        allowed = listing(map(repr, choices), 20, last="or")
        raise InputError(f"{flag_of(key)} must be {allowed}, not {value!r}.")
    return value


def _choices(choices: tuple[str, ...], key: str, value: object) -> tuple[str, ...]:
    return tuple(_choice(choices, key, each) for each in _names(key, value))


def _number(kind: type, valid: Callable[[Any], bool], must_be: str, key: str, value: Any) -> float:
    if isinstance(value, bool) or not issubclass(type(value), kind) or not valid(value):
        raise InputError(f"{flag_of(key)} must be {must_be}, not {value}.")
    return int(value) if kind is Integral else float(value)


def _switch(key: str, value: Any) -> bool:
    return bool(_choice((True, False), key, value))


def _text(key: str, value: object) -> str:
    if not isinstance(value, str) and isinstance(value, Iterable):
        raise InputError(f"{key} takes one name, not a {type(value).__name__}.")
    return str(value)


def _names(_key: str, value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, _several(value))))


def _paths(key: str, value: object) -> tuple[Path, ...]:
    try:
        return tuple(map(Path, _several(value)))
    except TypeError:
        raise InputError(f"{key} takes a path, or a list of paths.") from None


def _classes(key: str, value: object) -> tuple[str, ...]:
    typed = value.split(",") if isinstance(value, str) else _several(value)
    classes = tuple(str(each).strip() for each in typed)
    if len(classes) < 2 or not all(classes) or len(set(classes)) < len(classes):
        raise InputError(f"{flag_of(key)} takes each class once, with commas between, as in cat,dog,owl.")
    return classes


def _sizes(key: str, value: object) -> tuple[float, ...]:
    sizes = _several(value)
    if isinstance(value, str):
        try:
            sizes = tuple(map(int, value.split(",")))
        except ValueError:
            raise InputError(
                f"{flag_of(key)} takes whole numbers with commas between, as in 250,1000."
            ) from None
    if not sizes:
        raise InputError(f"{key} is empty.", "Give one size or more, or leave it out.")
    one_size = whole_number(lambda rows: 2 <= rows < 1e15, "whole numbers of rows, each 2 or more")
    return tuple(dict.fromkeys(one_size.parse(key, size) for size in sizes))


def _metrics(key: str, value: object) -> tuple[Any, ...]:
    if isinstance(value, Mapping):
        raise InputError(f"{key} takes names and functions, not a dict.", "Pass them in a list.")
    metrics = tuple(dict.fromkeys(each if callable(each) else str(each) for each in _several(value)))
    if len(metrics) > MOST_METRICS:
        raise InputError(
            f"--metric is given over {MOST_METRICS} times, which is the limit.", "Ask for fewer."
        )
    # A report, a margin and a gate all go by the metric's name.
    names = list(map(_metric_name, metrics))
    for metric, name in zip(metrics, names, strict=True):
        if (callable(metric) or ".py:" in metric) and names.count(name) > 1:
            raise InputError(f"Two of the metrics are called {name}.", "Give each function its own name.")
    return metrics


def names_a_function(metric: object) -> bool:
    """Whether --metric is FILE.py:FUNCTION."""
    return isinstance(metric, str) and metric.rpartition(":")[0].endswith(".py")


def _metric_name(metric: Any) -> str:
    if callable(metric):
        metric = getattr(getattr(metric, "func", metric), "__name__", "metric").strip("<>")
    return str(metric).rpartition(".py:")[2].lower()


def _roles(key: str, value: object) -> tuple[ColumnFlag, ...]:
    roles: dict[str, Role] = {}
    for name, typed in _pairs(value):
        if name is None:
            raise InputError(f"--role {typed} has no = in it.", "Write it as --role COL=ROLE.")
        role = Role(_choice(tuple(str(each) for each in Role if each is not Role.ARGUMENT), key, typed))
        if (earlier := roles.setdefault(name, role)) is not role:
            raise InputError(f"--role makes {name} both {earlier} and {role}.", "Keep one.")
    return tuple(ColumnFlag("--role", name, role) for name, role in roles.items())


def _column_names(role: Role | None, repeats: bool, key: str, value: object) -> tuple[ColumnFlag, ...]:
    names = _names(key, value)
    if len(names) > 1 and not repeats:
        raise InputError(f"{key} takes one name, not {len(names)}.")
    return tuple(ColumnFlag(flag_of(key), name, role) for name in names)


def _columns_or_arrays(role: Role, repeats: bool, key: str, value: Any) -> tuple[ColumnFlag | SideArray, ...]:
    if _are_names(value):
        return _column_names(role, repeats, key, value)
    found: list[ColumnFlag | SideArray] = []
    for name, data in _named_arrays(key, value):
        if isinstance(data, str):
            found.append(ColumnFlag(flag_of(key), data, role))
            continue
        is_taken = any(each.name == name for each in found)
        found.append(
            SideArray(f"{name} {len(found) + 1}" if is_taken else name, role, _one_column(key, data))
        )
    if len(found) > 1 and not repeats:
        raise InputError(
            f"{key} takes one value for each row, but it was given {len(found)} columns.", "Pass one."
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
    has_wide_lines = isinstance(first, list | tuple) and len(first) > 1
    if has_wide_lines or getattr(data, "shape", ())[1:] not in ((), (1,)):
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


def _pairs(value: object) -> list[tuple[str | None, Any]]:
    """NAME=VALUE, one or several, or a dict. A bare value has None for its name."""
    if isinstance(value, Mapping):
        return [(str(name), each) for name, values in value.items() for each in _several(values)]
    pairs: list[tuple[str | None, Any]] = []
    for each in _several(value):
        name, equals, rest = str(each).rpartition("=")
        pairs.append((name, rest) if equals else (None, each))
    return pairs


def _conditions(_key: str, where: object) -> tuple[Condition, ...]:
    if isinstance(where, Mapping):
        return tuple(Condition(str(name), "=", str(value)) for name, value in _pairs(where))
    return tuple(map(_condition, map(str, _several(where))))


def _condition(typed: str) -> Condition:
    """The first sign counts, so income=<=50K asks for the label <=50K."""
    parts = re.split(r"(!=|<=|>=|=|<|>)", typed, maxsplit=1)
    if len(parts) == 1:
        raise InputError(f"--where {typed} names no value.", "Write it as --where COL=VALUE.")
    return Condition(parts[0].strip(), *parts[1:])


def _directions(key: str, value: object) -> tuple[tuple[str | None, Direction], ...]:
    directions: dict[str | None, Direction] = {}
    for name, typed in _pairs(value):
        if directions.setdefault(name, _choice(get_args(Direction), key, typed)) != typed:
            raise InputError(
                "--better says both lower and higher.",
                "Keep one, or name each one's metric, as in --better METRIC=lower.",
            )
    return tuple(directions.items())


def _gates(_key: str, value: object) -> tuple[tuple[str | None, Requirement | Floor], ...]:
    if isinstance(value, Mapping):
        value = [f"{name}={gate}" for name, gate in _pairs(value)]
    return tuple(dict.fromkeys(map(_gate, map(str, _several(value)))))


def _gate(typed: str) -> tuple[str | None, Any]:
    """GATE, METRIC=GATE or METRIC>=X."""
    if floor := re.fullmatch(r"(.*?)=?\s*([<>]=)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)", typed):
        return floor[1].strip() or None, Floor(floor[2], float(floor[3]))
    ((name, gate),) = _pairs(typed)
    if gate not in get_args(Requirement):
        raise InputError(
            f"--require must be 'better', 'not-worse', 'consistent' or a floor, not {typed!r}.",
            "Write a floor in quotes, with >= or <= and a plain number, as in 'auc>=0.8'.",
        )
    return name, gate


def _margins(key: str, value: object) -> tuple[tuple[str | None, Margin], ...]:
    margins: dict[str | None, Margin] = {}
    for name, typed in _pairs(value):
        if name in margins:
            raise InputError(f"--margin is given twice{f' for {name}' if name else ''}.", "Keep one.")
        margins[name] = _margin(key, typed)
    return tuple(margins.items())


def _margin(key: str, typed: Any) -> Margin:
    is_share = str(typed).endswith("%")
    try:
        amount = float(typed.removesuffix("%"))
    except AttributeError, ValueError:  # A number already, or text for the check to refuse.
        amount = typed
    amount = _number(Real, lambda size: 0 <= size < 1e100, "zero or more, or a share such as 1%", key, amount)
    return Margin(amount / 100 if is_share else amount, is_share)


def _two_scores(key: str, value: object) -> tuple[Decimal, ...]:
    """Decimals keep the digits as typed, which say how far each score was rounded."""
    scores = _several(value)
    try:
        typed = tuple(Decimal(str(score)) for score in scores)
        if len(typed) == 2 and max(map(abs, typed)) < 1e100:
            if all(isinstance(score, str) for score in scores):
                return typed
            # A float forgets its trailing zeros, and a leaderboard rounds both scores alike.
            finest = min(typed, key=lambda score: score.as_tuple().exponent)
            return tuple(score.quantize(finest) for score in typed)
    except InvalidOperation:
        pass
    raise InputError(
        f"{flag_of(key)} takes two numbers, not {listing(map(str, scores))}.",
        "Give the baseline's score, then the candidate's, as in --public-scores 0.5610 0.5620.",
    )


ANYTHING = Kind(lambda _key, value: value)
SWITCH = Kind(_switch, bool, unset=False)
TEXT = Kind(_text)
NAMES = Kind(_names, unset=(), repeats=True)
PATH = Kind(lambda _key, value: value, Path)  # Python may pass the data itself, which the reader checks.
PATHS = Kind(_paths, Path, unset=(), repeats=True)
CLASSES = Kind(_classes, unset=())
SIZES = Kind(_sizes)
METRICS = Kind(_metrics, unset=(), repeats=True)
ROLES = Kind(_roles, unset=(), repeats=True)
CONDITIONS = Kind(_conditions, unset=(), repeats=True)
DIRECTIONS = Kind(_directions, unset=(), repeats=True)
GATES = Kind(_gates, unset=(), repeats=True)
MARGINS = Kind(_margins, unset=(), repeats=True)
TWO_SCORES = Kind(_two_scores, unset=(), nargs=2)
