"""What reading hands to the statistics: each model's values on the same units, and how the units relate."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum, auto

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare._util.parallel import gathered
from cvcompare.findings import Finding
from cvcompare.metrics import Metric
from cvcompare.options import Role

MISSING = "(missing)"  # The label of a segment of empty cells.


class Unit(Enum):
    """What a column says of each unit. A unit is a split or a row."""

    SPLIT = auto()  # Its name, on `splits`.
    FOLD = auto()
    GROUP = auto()
    BLOCK = auto()
    REPEAT = auto()  # The row that it is one line of.
    UNDECLARED_GROUP = auto()
    UNDECLARED_TIME = auto()  # Its rank among the distinct times.
    SEGMENT = auto()
    FEATURE = auto()  # For --by auto to search: numbers or, if it has labels, their codes.
    WEIGHT = auto()
    SIZE = auto()  # A weight or a size that is not applied.
    PUBLIC = auto()
    ARGUMENT = auto()  # A column that the user's function asks for.
    PER = auto()
    BALANCE = auto()
    TASK = auto()  # Its task, data set or file, which --balance could be given.


@dataclass(frozen=True, eq=False)
class UnitColumn:
    kind: Unit
    name: str
    values: Array  # Codes, numbers or a mask.
    labels: Sequence[str] = ()  # What each code stands for, where reports show it.
    binds: bool = True  # For segments: whether a gate must hold in them.


@dataclass(frozen=True)
class Origin:
    """Where some values were read. Two are equal if they are the same cells of one file or object."""

    label: str = field(compare=False)
    cells: Hashable


@dataclass(frozen=True, eq=False)
class StatusColumn:
    """A column such as `status` or `error`, on the lines of one run."""

    name: str
    labels: Sequence[str]
    codes: Ints
    has_value: Mask
    scores: Floats | None  # None where the values are predictions.


@dataclass(frozen=True, eq=False)
class ModelValues:
    """One model. Each run holds its scores or, where there is a target, its predictions."""

    name: str
    runs: tuple[Array, ...]
    run_names: tuple[str, ...] = ()
    file: str | None = None
    column: str | None = None
    place: str = ""  # Where its values are, for messages.
    has_percent_signs: bool = False
    origins: tuple[Origin, ...] = ()
    statuses: tuple[StatusColumn, ...] = ()
    width: int = 1  # The number of columns that its values were read from.
    filled: int = 0  # The lines, over all its runs, that hold the value of --fill.
    shares: Mapping[str, float] | None = None  # For a blend: the weight of each model in it.


@dataclass(frozen=True, eq=False)
class Blendable:
    """For --blend: each run's numbers or probabilities, whatever the metric takes.

    Attributes:
        y_true: In the same terms or, beside a column for each class, as class numbers.
        as_run: Turns a blend of the predictions into what the metric takes, such as labels.
    """

    y_true: Array
    predictions: Sequence[Array]
    as_run: Callable[[Array], Array]


@dataclass(frozen=True, eq=False)
class Target:
    """`y_true` has a column for each name if there are several, and so then has each run."""

    names: tuple[str, ...]
    y_true: Array
    threshold: float | None = None  # Where probabilities were cut into labels.
    classes: tuple[Sequence[str], ...] = ()  # For each name: the label that each class number stands for.
    origin: Origin | None = None
    positive: str | None = None  # The class that true stands for.
    blendable: Blendable | None = None


@dataclass(frozen=True, eq=False)
class PairedData:
    """The baseline comes first, unless the models are to be `ranked`."""

    metric: Metric
    models: tuple[ModelValues, ...]
    target: Target | None = None
    units: tuple[UnitColumn, ...] = ()
    ranked: bool = False
    lines_per_row: float = 1.0  # Above 1 in repeated cross-validation.
    segment_metrics: tuple[Metric, ...] = ()  # Where each data set has a metric of its own.

    def __len__(self) -> int:
        return len(self.models[0].runs[0])

    def columns(self, *kinds: Unit) -> list[UnitColumn]:
        return [column for column in self.units if column.kind in kinds]

    @property
    def segments_by_target(self) -> list[str]:
        """The targets that --by names."""
        names = self.target.names if self.target else ()
        return [column.name for column in self.columns(Unit.SEGMENT) if column.name in names]

    def values(self, kind: Unit) -> Array | None:
        return next((column.values for column in self.units if column.kind is kind), None)

    def without(self, *kinds: Unit) -> PairedData:
        return replace(self, units=tuple(column for column in self.units if column.kind not in kinds))

    def take(self, units: Mask | Ints) -> PairedData:
        """Some of the units: a fold, a segment, the public rows or a bootstrap's draw."""
        places = np.asarray(np.flatnonzero(units) if units.dtype == bool else units, np.intp)

        def part(values: Array) -> Array:
            return gathered(values, places)

        return replace(
            self,
            models=tuple(replace(model, runs=tuple(map(part, model.runs))) for model in self.models),
            target=self.target and replace(self.target, y_true=part(self.target.y_true)),
            units=tuple(replace(column, values=part(column.values)) for column in self.units),
        )


@dataclass(frozen=True, kw_only=True)
class ReadNotes:
    """What the reader saw that the user should hear of."""

    paired_by: tuple[str, ...] = ()
    by_position: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    summaries: tuple[str, ...] = ()
    different_folds: bool = False
    split_by_seed: bool = False  # The splits are told apart by a seed alone.
    in_one_long_table: bool = False  # Only the order of its lines says which model is first.
    truth_lacks_ids: bool = False  # And the models have them.
    findings: tuple[Finding, ...] = ()
    local_name: str = "local"
    remarks: tuple[str, ...] = ()
    name_rows: Callable[[Ints], list[str]] = lambda rows: [str(row + 1) for row in np.asarray(rows)]


@dataclass(frozen=True)
class LogLine:
    """One submission. The public score keeps its digits, which say how far it was rounded."""

    name: str
    local: float | None
    public: Decimal | None


@dataclass(frozen=True)
class ColumnRole:
    name: str
    role: Role
    reason: str


@dataclass(frozen=True)
class InputReading:
    """How one input was read, as --explain shows it."""

    file: str
    layout: str | None
    dialect: str
    key: tuple[str, ...]
    columns: tuple[ColumnRole, ...]


@dataclass(frozen=True)
class Measured:
    """The paired data for one metric."""

    data: PairedData
    notes: ReadNotes
    answers_to: Callable[[str], bool]  # Whether a name in --margin or --require means this metric.
