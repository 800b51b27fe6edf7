"""One model's values in a table, and what the other inputs mean for finding them."""

from collections import Counter
from dataclasses import dataclass, replace

from cvcompare.metrics import Metric
from cvcompare.read.layout.columns import Column, repeated_name
from cvcompare.text import listing


@dataclass(frozen=True, eq=False)
class Value:
    """A column, or a column for each class."""

    model: str
    columns: tuple[Column, ...]
    metric: Metric | None = None
    is_label: bool = False
    confidence: Column | None = None  # How sure the model is of its label.
    stacked: str | None = None  # The metric whose lines were kept.

    @property
    def read(self) -> tuple[Column, ...]:
        return (*self.columns, self.confidence) if self.confidence else self.columns

    @property
    def name(self) -> str:
        columns = listing((column.name for column in self.read), 3)
        return columns if self.stacked is None else f"{columns} for {self.stacked}"


@dataclass(frozen=True)
class Company:
    alone: bool  # This input must hold two models by itself.
    has_target: bool
    in_truth: frozenset[str]  # The truth file's column names, in their plain form.


def with_names(label: str, values: list[Value]) -> list[Value]:
    """Give each of several models a name of its own."""
    if len(values) < 2:
        return values
    if twice := [name for name, count in Counter(value.name for value in values).items() if count > 1]:
        raise repeated_name(label, twice[0])
    models = [value.model for value in values]
    units = {model.rpartition(" (")[2] for model in models}
    if len(units) == 1 and all(" (" in model for model in models):
        models = [model.rpartition(" (")[0] for model in models]
    if len(set(models)) < len(models):
        models = [""] * len(values)
    named = zip(values, models, strict=True)
    return [
        replace(value, model=model if model and not model.isdigit() else value.name) for value, model in named
    ]
