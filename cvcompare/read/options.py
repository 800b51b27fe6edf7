"""What the user asked for, checked once for the command and the Python API alike."""

import math
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from numbers import Integral, Real
from typing import Any, Literal, TypedDict

from cvcompare.errors import InputError
from cvcompare.text import listing

Direction = Literal["lower", "higher"]
Requirement = Literal["better", "not-worse", "consistent"]
Names = str | Sequence[str]


class InputKeywords(TypedDict, total=False):
    baseline: str | None
    candidate: Names
    metric: str | None
    better: Direction | None
    units: str | None
    column: Names
    id: Names
    model_column: str | None
    where: Names | Mapping[str, object]
    decimal: Literal[".", ","] | None
    by_position: bool
    drop_incomplete: bool
    level: float
    margin: float
    require: Requirement | None


class SplitsKeywords(InputKeywords, total=False):
    folds: int | None
    test_fraction: float | None
    independent: bool


class PerRowKeywords(InputKeywords, total=False):
    truth: object
    target: str | None
    positive: str | int | bool | None
    clip: float
    group: str | None
    blocks: int | None


class RowsKeywords(PerRowKeywords, total=False):
    public_ids: object
    public_size: int | None
    public_scores: Sequence[str | float] | None


class DrawKeywords(TypedDict, total=False):
    sizes: Sequence[int]
    draws: int | None
    seed: int


class PowerKeywords(PerRowKeywords, DrawKeywords, total=False):
    gain: float | None


class DemoKeywords(DrawKeywords, total=False):
    level: float
    write: str | os.PathLike[str] | None


@dataclass(frozen=True, kw_only=True)
class Options:
    command: str
    baseline: str | None = None
    candidate: tuple[str, ...] = ()
    metric: str | None = None
    better: Direction | None = None
    units: str | None = None
    column: tuple[str, ...] = ()
    id: tuple[str, ...] = ()
    model_column: str | None = None
    where: tuple[tuple[str, str], ...] = ()
    decimal: str | None = None
    by_position: bool = False
    drop_incomplete: bool = False
    level: float = 0.95
    margin: float = 0.0
    require: Requirement | None = None
    folds: int | None = None
    test_fraction: float | None = None
    independent: bool = False
    truth: object = None
    target: str | None = None
    positive: str | None = None
    clip: float = 1e-15
    group: str | None = None
    blocks: int | None = None
    public_ids: object = None
    public_size: int | None = None
    public_scores: tuple[Decimal, ...] = ()
    sizes: tuple[int, ...] = (250, 1000, 4000, 16000)
    draws: int | None = None
    seed: int = 0
    gain: float | None = None
    write: str | os.PathLike[str] | None = None

    @property
    def per_split(self) -> bool:
        return self.command == "splits"

    @property
    def unit(self) -> str:
        return "split" if self.per_split else "row"

    @property
    def picks(self) -> tuple[str, ...]:
        """The models that -a and -b name."""
        return self.candidate if self.baseline is None else (self.baseline, *self.candidate)

    @property
    def has_design(self) -> bool:
        return self.folds is not None or self.test_fraction is not None or self.independent


KEYWORDS: dict[str, Any] = {
    "splits": SplitsKeywords,
    "rows": RowsKeywords,
    "power": PowerKeywords,
    "demo": DemoKeywords,
}
_CHOICES: dict[str, tuple[object, ...]] = {
    "better": ("lower", "higher"),
    "require": ("better", "not-worse", "consistent"),
    "decimal": (".", ","),
    **dict.fromkeys(("by_position", "drop_incomplete", "independent"), (True, False)),
}
# The kind of number, the open range that it must lie in, and that range in words.
_RANGES: dict[str, tuple[type, float, float, str]] = {
    "level": (Real, 0.499999, 1, "at least 0.5 and below 1, such as 0.95"),
    "margin": (Real, -math.ulp(0), 1e100, "zero or more"),
    "folds": (Integral, 1, 1e12, "a whole number, 2 or more"),
    "test_fraction": (Real, 0, 1, "between 0 and 1, such as 0.2"),
    "clip": (Real, 0, 0.5, "between 0 and 0.5"),
    "blocks": (Integral, 1, 1e12, "a whole number, 2 or more"),
    "public_size": (Integral, 0, 1e15, "a whole number of rows, 1 or more"),
    "sizes": (Integral, 1, 1e15, "whole numbers of rows, each 2 or more"),
    "draws": (Integral, 9, 1e6 + 1, "a whole number from 10 to 1,000,000"),
    "seed": (Integral, -1, math.inf, "a whole number, zero or more"),
    "gain": (Real, 1e-100, 1e100, "above zero"),
}
_EXCLUSIVE = [
    ("folds", "test_fraction", "independent"),
    ("group", "blocks"),
    ("public_ids", "public_size"),
    ("id", "by_position"),
]


def checked(command: str, keywords: Mapping[str, Any]) -> Options:
    """Options from the keywords of one command, or the error that says what is wrong with them."""
    if unknown := sorted(keywords.keys() - KEYWORDS[command].__optional_keys__):
        raise TypeError(f"{command} takes no keyword {listing(unknown, last='or')}")
    given = {key: _plain(key, value) for key, value in keywords.items() if value is not None}
    given = {key: value for key, value in given.items() if not (isinstance(value, tuple) and not value)}
    for keys in _EXCLUSIVE:
        if len(clash := [_flag(key) for key in keys if given.get(key, False) is not False]) > 1:
            raise InputError(f"{listing(clash)} cannot be used together.", "Keep one of them.")
    options = Options(command=command, **given)
    if twice := set(options.column) & {*options.id, options.model_column}:
        raise InputError(
            f"{twice.pop()} cannot both hold the values and label the lines.", "Name another column."
        )
    if options.public_scores and options.public_size is None:
        raise InputError(
            "--public-scores needs the number of rows on the public leaderboard.", "Add --public-size M."
        )
    if options.per_split and options.require in ("better", "not-worse") and not options.has_design:
        raise InputError(
            f"--require {options.require} needs a test, and a test needs to know how the splits were made.",
            "Add --folds K, --test-fraction F or --independent.",
        )
    return options


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _several(value: object) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _plain(key: str, value: Any) -> Any:
    if key in _CHOICES and not (isinstance(value, Hashable) and value in _CHOICES[key]):
        choices = listing(map(repr, _CHOICES[key]), last="or")
        raise InputError(f"{_flag(key)} must be {choices}, not {value!r}.")
    match key:
        case "candidate" | "column" | "id":
            return tuple(dict.fromkeys(map(str, _several(value))))
        case "baseline" | "metric" | "units" | "model_column" | "target" | "positive" | "group":
            if not isinstance(value, str) and isinstance(value, Iterable):
                raise InputError(f"{key} takes one name, not a {type(value).__name__}.")
            return str(value)
        case "by_position" | "drop_incomplete" | "independent":
            return bool(value)
        case "where":
            return _conditions(value)
        case "public_scores":
            return _typed_scores(_several(value))
        case "sizes":
            return tuple(dict.fromkeys(_number(key, size) for size in _several(value)))
    return _number(key, value) if key in _RANGES else value


def _number(key: str, value: Any) -> float:
    kind, low, high, words = _RANGES[key]
    number: Any = value
    if not isinstance(value, kind) or not low < number < high:
        raise InputError(f"{_flag(key)} must be {words}, not {number}.")
    return int(number) if kind is Integral else float(number)


def _conditions(where: object) -> tuple[tuple[str, str], ...]:
    if isinstance(where, Mapping):
        return tuple((str(name), str(value)) for name, values in where.items() for value in _several(values))
    parts = [str(condition).partition("=") for condition in _several(where)]
    for name, equals, _ in parts:
        if not equals:
            raise InputError(f"--where {name} names no value.", "Write it as --where COL=VALUE.")
    return tuple((name, value) for name, _, value in parts)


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
