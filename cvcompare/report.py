"""The frozen result types. Their fields are the keys of the JSON report, but for those marked private."""

from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any, ClassVar, Literal

from cvcompare.options import Direction, Requirement

Pattern = Literal["identical", "consistent", "mixed", "conflicting", "majority"]
Verdict = Literal["identical", "untested", "better", "worse", "equivalent", "undecided"]
Guard = Literal["few-rows", "folds", "local", "untied"]


def _private(default: Any) -> Any:
    """A field that cautions and pictures draw on, and that the JSON leaves out."""
    return field(default=default, repr=False, metadata={"private": True})


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    better: Direction
    units: str | None


@dataclass(frozen=True)
class Design:
    """How the units were taken to relate, and what was asked of the test."""

    method: str | None
    level: float
    margin: float
    folds: int | None = None
    test_fraction: float | None = None
    group: str | None = None
    groups: int | None = None
    ranked: bool = False
    public_size: int | None = None
    local_name: str = _private("local")


@dataclass(frozen=True)
class Wins:
    baseline: int
    candidate: int
    ties: int


@dataclass(frozen=True)
class Test:
    method: str
    level: float
    se: float
    df: float | None
    low: float
    high: float
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Split:
    id: str
    baseline: float | None
    candidate: float | None
    gain: float | None


@dataclass(frozen=True)
class Gap:
    public: float | None
    local: float
    gap: float | None
    public_se: float | None
    local_se: float | None
    se: float | None
    beyond_noise: bool | None
    reach: float | None = _private(None)  # The largest gap that noise and rounding explain.


@dataclass(frozen=True)
class Histogram:
    """Counts in bins of one width. Zero is an edge; zeros, and values past the ends, are counted apart."""

    FINE: ClassVar[int] = 5  # This many bins together have round edges.

    start: float
    width: float
    counts: tuple[int, ...]
    below: int
    above: int
    zeros: int


@dataclass(frozen=True)
class Comparison:
    baseline: str
    candidate: str
    n: int
    baseline_score: float
    candidate_score: float
    wins: Wins | None
    pattern: Pattern | None
    gain: float
    median: float | None
    min: float | None
    max: float | None
    sd: float | None
    paired_se: float | None
    unpaired_se: float | None
    test: Test | None
    verdict: Verdict
    splits: tuple[Split, ...] | None = None
    public: "Comparison | None" = None
    local: "Comparison | None" = None
    gap: Gap | None = None
    looks_worse: float | None = None
    rows_needed: int | None = None
    unguarded: Verdict | None = _private(None)  # The verdict that `guards` lowered.
    guards: tuple[Guard, ...] = _private(())
    deciding_rows: float | None = _private(None)  # Set where a few rows carry the variance.
    not_worse: bool = _private(False)
    histogram: Histogram | None = _private(None)


@dataclass(frozen=True)
class Model:
    name: str
    score: float
    contender: bool | None = None
    gap: Gap | None = None
    file: str | None = None
    column: str | None = None


@dataclass(frozen=True)
class RowsNeeded:
    paired: int | None
    unpaired: int | None


@dataclass(frozen=True)
class Size:
    size: int
    method: str
    gap_spread: float
    paired_se: float
    unpaired_se: float
    looks_worse: float | None
    paired_detects: float | None
    unpaired_detects: float | None
    detectable_gain: float
    histogram: Histogram | None = _private(None)


@dataclass(frozen=True)
class Power:
    gain: float
    stated: bool
    draws: int
    local_spread: float | None
    rows_needed: RowsNeeded
    sizes: tuple[Size, ...]


@dataclass(frozen=True)
class Gate:
    require: Requirement
    holds: bool
    failed: tuple[str, ...]


@dataclass(frozen=True)
class Caution:
    code: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Report:
    schema: int = 1
    command: str
    metric: Measure
    design: Design
    paired_by: tuple[str, ...] = ()
    target: str | None = None
    models: tuple[Model, ...]
    comparisons: tuple[Comparison, ...] = ()
    power: Power | None = None
    gate: Gate | None = None
    cautions: tuple[Caution, ...] = ()
    notes: tuple[str, ...] = ()
    inputs: tuple[str, ...] = _private(())  # The paths that were read.


@cache
def public_fields(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in fields(kind) if not f.metadata) if is_dataclass(kind) else ()


def as_data(node: Any) -> Any:
    """Plain dicts, lists and numbers, as the JSON holds them."""
    if isinstance(node, tuple):
        return [as_data(item) for item in node]
    kind: type = type(node)
    if names := public_fields(kind):
        return {name: as_data(getattr(node, name)) for name in names}
    return node
