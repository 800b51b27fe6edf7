"""The tidy form: each model's name, lines and columns. After it, nothing knows the layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.text import listing
from cvcompare.metrics import Metric
from cvcompare.read import cells
from cvcompare.read.sheet import Plan, Sheet


@dataclass(frozen=True, eq=False)
class Values:
    """The column that holds a model's values, or one for each class or target."""

    model: str  # Its name within the table, if it has one there.
    columns: tuple[str, ...]
    metric: Metric | None = None
    predicts: bool = False
    is_label: bool = False
    classes: tuple[str, ...] = ()  # The class that each column gives the probability of.
    confidence: str | None = None  # The column of how sure the model is of its label.
    grades: dict[str, float] | None = None  # What each word is worth.
    stacked: str | None = None  # The metric whose lines were kept.

    @property
    def column(self) -> str:
        return self.columns[0]

    @property
    def read(self) -> tuple[str, ...]:
        return (*self.columns, self.confidence) if self.confidence else self.columns

    @property
    def is_one_score(self) -> bool:
        return len(self.columns) == 1 and not self.is_label

    @property
    def name(self) -> str:
        columns = listing(self.read, 3)
        return columns if self.stacked is None else f"{columns} for {self.stacked}"

    def scores_in(self, sheet: Sheet) -> Floats:
        """The saved scores, with NaN for each gap."""
        if self.grades is None:
            return sheet.numbers(self.column)
        worth = [self.grades.get(word.lower(), np.nan) for word in sheet.distinct(self.column)]
        numbers = cells.as_numbers(sheet.labels(self.column))  # --fill puts one among the grades.
        return np.asarray(np.fmax(worth, numbers)[sheet.codes(self.column)])


@dataclass(frozen=True, eq=False)
class Model:
    sheet: Sheet  # Its lines.
    values: Values
    inner_name: str  # Within the table, if it has one there.
    from_model_column: bool
    name: str = ""
    runs: dict[str, Sheet] = field(default_factory=dict)  # The lines of each run, once there is a key.

    @property
    def file(self) -> str | None:
        source = self.sheet.plan.sources[0]
        return source.label if source.path else None

    @property
    def column(self) -> str | None:
        return self.values.name if self.sheet.plan.has_header else None

    @property
    def place(self) -> str:
        """Where its values are, for messages."""
        return f"{self.sheet.label} ({self.values.name})" if self.values.model else self.sheet.label


@dataclass(frozen=True)
class TargetColumn:
    """The column of true values, by its name in each input that has it."""

    name: str
    columns: dict[Plan, str]
    is_numeric: bool
    positive: str | None = None
    classes: Sequence[str] = ()
