"""The keywords of each function of the API. They are the flags of its command."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from cvcompare.options import Direction

Names = str | Sequence[str]
MetricChoice = str | Callable[..., Any]


class ReadingKeywords(TypedDict, total=False):
    metric: MetricChoice | Sequence[MetricChoice] | None
    better: Direction | None
    units: str | None
    column: Names
    id: Names
    model_column: str | None
    role: Names | Mapping[str, str]
    where: Names | Mapping[str, object]
    decimal: Literal[".", ","] | None
    by_position: bool
    drop_incomplete: bool
    explain: bool
    weight: object
    level: float


class ChoosingKeywords(ReadingKeywords, total=False):
    baseline: str | None
    candidate: Names
    margin: float | Names | Mapping[str, float | str]
    require: Names | Mapping[str, Names] | None


class SplitsKeywords(ChoosingKeywords, total=False):
    by: object
    folds: int | None
    test_fraction: float | None
    independent: bool
    runs: bool


class DrawKeywords(TypedDict, total=False):
    draws: int | None
    seed: int


class PerRowKeywords(DrawKeywords, total=False):
    truth: object
    target: Names | None
    positive: str | int | bool | None
    threshold: float | None
    clip: float
    group: object
    fold: object
    blocks: int | None
    independent: bool


class RowsKeywords(ChoosingKeywords, PerRowKeywords, total=False):
    by: object
    public_ids: object
    public_size: int | None
    public_scores: Sequence[str | float] | None
    worst: int | None


class PowerKeywords(ChoosingKeywords, PerRowKeywords, total=False):
    sizes: Sequence[int]
    gain: float | None


class TrackKeywords(ReadingKeywords, PerRowKeywords, total=False):
    public_size: int | None


class DemoKeywords(DrawKeywords, total=False):
    sizes: Sequence[int]
    level: float
    write: str | os.PathLike[str] | None


KEYWORDS: dict[str, Any] = {
    "splits": SplitsKeywords,
    "rows": RowsKeywords,
    "power": PowerKeywords,
    "track": TrackKeywords,
    "demo": DemoKeywords,
}
