"""The finished plan. `pair` carries it out, and guesses nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.text import listing
from cvcompare.data import Unit
from cvcompare.metrics import Metric
from cvcompare.table import Column, Table, TableSource

MOST_RUNS = 10_000

Link = Mapping[TableSource, Column]  # One column, in each input that has it.


@dataclass(frozen=True, eq=False)
class ModelColumns:
    """The column that holds a model's values, or one for each class or target."""

    model: str  # Its name within the table, if it has one there.
    columns: tuple[Column, ...]
    metric: Metric | None = None
    predicts: bool = False
    is_label: bool = False
    classes: tuple[str, ...] = ()  # The class that each column gives the probability of.
    confidence: Column | None = None  # How sure the model is of its label.
    grades: Mapping[str, float] | None = None  # What each word is worth.
    stacked: str | None = None  # The metric whose lines were kept.

    @property
    def read(self) -> tuple[Column, ...]:
        return (*self.columns, self.confidence) if self.confidence else self.columns

    @property
    def is_one_score(self) -> bool:
        return len(self.columns) == 1 and not self.is_label

    @property
    def name(self) -> str:
        columns = listing((column.name for column in self.read), 3)
        return columns if self.stacked is None else f"{columns} for {self.stacked}"

    def scores_in(self, table: Table) -> Floats:
        """The saved scores, with NaN for each gap."""
        column = self.columns[0]
        if self.grades is None:
            return table.numbers(column)
        worth = [self.grades.get(word.lower(), np.nan) for word in table.distinct(column)]
        return np.array(worth)[table.codes(column)]

    def place_in(self, table: Table) -> str:
        """Where these values are, for messages."""
        return f"{table.label} ({self.name})" if self.model else table.label


@dataclass(frozen=True, eq=False)
class ModelPlan:
    name: str
    runs: Mapping[str, Table]  # The lines of each run, by its name.
    values: ModelColumns
    file: str | None

    @property
    def first_run(self) -> Table:
        return next(iter(self.runs.values()))

    @property
    def column(self) -> str | None:
        return self.values.name if self.first_run.source.has_header else None


@dataclass(frozen=True)
class KeyPlan:
    """No links at all: the lines pair by position."""

    row: tuple[Link, ...] = ()  # What names a row or a split.
    within: tuple[Link, ...] = ()  # What tells the lines of one row apart.
    numbered: bool = False  # Lines that are alike in all of these pair in the order that they come.
    shown: tuple[Column, ...] = ()  # The baseline's own ids, where pairing is by position.

    def of(self, table: Table) -> list[Column]:
        return [link[table.source] for link in (*self.row, *self.within)]

    def naming(self, table: Table) -> list[Column]:
        """The columns by which the truth and the public ids know a row."""
        return [link[table.source] for link in self.row] or list(self.shown)


@dataclass(frozen=True, eq=False)
class SidePlan:
    """An input that says something of each row and holds no model: the truth, the public ids, an array."""

    table: Table
    ids: tuple[Column, ...]  # Empty where its lines go by position.
    unfiltered: Table | None = None  # Before --where, which takes the same rows from the models.
    is_array: bool = False


@dataclass(frozen=True)
class UsagePlan:
    link: Link
    meanings: Mapping[str, str]  # From each cell, in lower case, to public, private or ignored.


@dataclass(frozen=True)
class TargetPlan:
    name: str
    link: Link
    is_numeric: bool
    positive: str | None = None


@dataclass(frozen=True)
class UnitPlan:
    kind: Unit
    name: str
    links: tuple[Link, ...]  # Together they give its value.
    binds: bool = True
    quintiles: bool = False
    blocks: int = 0
    time_format: str = ""  # For times that do not sort as they are.


@dataclass(frozen=True)
class OwnMetrics:
    """Where each data set has a metric of its own: the column that names it, and what each name means."""

    link: Link
    metrics: Mapping[str, Metric]


@dataclass(frozen=True)
class MetricPlan:
    metric: Metric
    models: tuple[ModelPlan, ...]
    ranked: bool
    answers_to: Callable[[str], bool]
    targets: tuple[TargetPlan, ...] = ()
    own_metrics: OwnMetrics | None = None
    dropped: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Plan:
    """One plan serves every metric, so they cost one read."""

    metrics: tuple[MetricPlan, ...]
    key: KeyPlan
    units: tuple[UnitPlan, ...] = ()
    sides: tuple[SidePlan, ...] = ()
    listed: SidePlan | None = None  # --public-ids
    usage: UsagePlan | None = None
    must_agree: tuple[Link, ...] = ()  # These describe the unit itself.
    other_ids: tuple[Link, ...] = ()  # These must not pair the lines in another way.
    summaries: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    split_by_seed: bool = False
    per_split: bool
    as_runs: bool
    drop_incomplete: bool
    gated: bool
    threshold: float | None

    @property
    def unit(self) -> str:
        return "split" if self.per_split else "row"

    @property
    def segments(self) -> list[UnitPlan]:
        return [each for each in self.units if each.kind is Unit.SEGMENT]
