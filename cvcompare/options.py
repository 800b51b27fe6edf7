"""What the user asked for, in small sets. Each part of the program is handed only the set that it needs."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum, auto
from typing import Any, Literal

Direction = Literal["lower", "higher"]
Requirement = Literal["better", "not-worse", "consistent"]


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


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    per_split: bool = False
    columns: tuple[ColumnFlag, ...] = ()
    baseline: str | None = None
    candidate: tuple[str, ...] = ()
    metric: tuple[str | Callable[..., Any], ...] = ()
    better: Direction | None = None
    where: tuple[tuple[str, str], ...] = ()
    decimal: str | None = None
    by_position: bool = False
    drop_incomplete: bool = False
    gated: bool = False
    truth: object = None
    public_ids: object = None
    arrays: tuple[SideArray, ...] = ()
    positive: str | None = None
    threshold: float | None = None
    blocks: int | None = None
    folds: int | None = None
    independent: bool = False
    runs: bool = False

    @property
    def unit(self) -> str:
        return "split" if self.per_split else "row"

    @property
    def picks(self) -> tuple[str, ...]:
        """The models that -a and -b name."""
        return self.candidate if self.baseline is None else (self.baseline, *self.candidate)

    @property
    def filters(self) -> dict[str, list[str]]:
        """The values that --where allows, by column."""
        return {name: [value for other, value in self.where if other == name] for name, _ in self.where}

    def named_by(self, flag: str) -> list[str]:
        return [each.name for each in self.columns if each.flag == flag]


@dataclass(frozen=True, kw_only=True)
class Splitting:
    """How the splits were made."""

    folds: int | None = None
    test_fraction: float | None = None
    independent: bool = False
    runs: bool = False


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """The random draws of a bootstrap, or of a power study."""

    sizes: tuple[int, ...] = (250, 1000, 4000, 16000)
    draws: int | None = None
    seed: int = 0
    gain: float | None = None


@dataclass(frozen=True)
class Margin:
    amount: float = 0.0
    is_share: bool = False

    def beside(self, baseline_score: float) -> float:
        """The margin in the metric's units."""
        return self.amount * abs(baseline_score) if self.is_share else self.amount


@dataclass(frozen=True)
class Decision:
    """What counts as a difference on one metric, and which gates bind it."""

    level: float = 0.95
    margin: Margin = Margin()
    gates: tuple[Requirement, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    public_size: int | None = None
    public_scores: tuple[Decimal, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Request:
    """One call. A margin or a gate comes with the metric that it is for, or with None for all."""

    command: str
    reading: ReadOptions
    splitting: Splitting
    sampling: Sampling
    leaderboard: Leaderboard
    level: float = 0.95
    margin: tuple[tuple[str | None, Margin], ...] = ()
    require: tuple[tuple[str | None, Requirement], ...] = ()
    clip: float = 1e-15
    units: str | None = None
    worst: int | None = None
    explain: bool = False
    write: str | os.PathLike[str] | None = None
