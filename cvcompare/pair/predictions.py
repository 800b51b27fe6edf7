"""The truth and each model's predictions, in the form that the metric takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints, Mask
from cvcompare.data import Target
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.metrics.base import Domain
from cvcompare.pair.alignment import Alignment
from cvcompare.pair.guesses import hits_of_probabilities, hits_of_text
from cvcompare.plan.plans import MetricPlan, ModelColumns, Plan, TargetPlan
from cvcompare.table import Column, Table, labels
from cvcompare.table.labels import canonical

SUM_SLACK = 0.042  # Probabilities may have been rounded to two places.
_PROBABILITY = Domain("probabilities from 0 to 1, and not logits or percentages", lambda p: (p < 0) | (p > 1))

Fit = tuple[Table, ModelColumns]  # One run of one model.


def encode_predictions(
    plan: Plan, measure: MetricPlan, aligned: Alignment
) -> tuple[Target, list[list[Array]]]:
    """The target, and each run of each model."""
    fits = [(aligned.of(run), model.values) for model in measure.models for run in model.runs.values()]
    found, cut = [], None
    for place, target in enumerate(measure.targets):
        own = fits
        if len(measure.targets) > 1:
            own = [(t, replace(v, columns=v.columns[place : place + 1], classes=("1",))) for t, v in fits]
        encoder = _Encoder(aligned, measure.metric, target, plan.threshold)
        found.append(encoder.encode(own))
        cut = encoder.cut
    y_true, *y_preds = (
        found[0] if len(found) == 1 else (np.column_stack(parts) for parts in zip(*found, strict=True))
    )
    remaining = iter(y_preds)
    names = tuple(target.name for target in measure.targets)
    return Target(names, y_true, cut), [[next(remaining) for _ in model.runs] for model in measure.models]


@dataclass
class _Encoder:
    aligned: Alignment
    metric: Metric
    target: TargetPlan
    threshold: float | None
    cut: float | None = None  # The threshold, once it has been used.

    def encode(self, fits: Sequence[Fit]) -> list[Array]:
        """`y_true`, and then each fit's `y_pred`."""
        table, (column,) = next(self.aligned.holders(self.target.link))
        takes, positive = self.metric.takes, self.target.positive
        if self.target.is_numeric:
            truth = self._numbers(table, column, self.metric.true_domain)
            return [truth, *(self._numbers(t, v.columns[0], self.metric.predicted_domain) for t, v in fits)]
        if takes is Takes.TOP_LABELS:
            return self._guesses(table, column, fits)
        classes = _all_classes(table, column, fits, positive)
        y_true = _class_numbers(table, column, classes)
        if takes is Takes.AS_SAVED:
            return [_as_saved(y_true, classes), *(self._as_saved(*fit, classes) for fit in fits)]
        if takes in (Takes.LABELS, Takes.ORDERED_LABELS):
            return [y_true, *(self._calls(*fit, classes) for fit in fits)]
        if positive is None:
            return [y_true, *(self._matrix(*fit, classes) for fit in fits)]
        number = classes.index(positive)
        if takes is Takes.BINARY_LABELS:
            return [y_true == number, *(self._calls(*fit, classes) == number for fit in fits)]
        return [y_true == number, *(self._of_positive(*fit) for fit in fits)]

    def _numbers(self, table: Table, column: Column, domain: Domain | None) -> Floats:
        values = table.numbers(column)
        if domain and len(bad := np.flatnonzero(domain.rejects(values))):
            raise InputError(
                f"{table.label} has {values[bad[0]]:.10g} in {column.name} for "
                f"{self.aligned.name_units(bad)}, and {self.metric.label} needs {domain.needs}.",
                "Mend those rows, or choose another --metric.",
            )
        return values

    @property
    def _needs_probabilities(self) -> bool:
        """Any score will do for ranking, or for a threshold that the user chose."""
        takes = self.metric.takes
        return takes is Takes.PROBABILITIES or bool(takes and takes.wants_labels and self.threshold is None)

    def _columns(self, table: Table, values: ModelColumns) -> list[Floats]:
        is_checked = self.metric.takes is Takes.PROBABILITIES or (
            self._needs_probabilities and len(values.columns) == 1
        )
        columns = [self._numbers(table, c, _PROBABILITY if is_checked else None) for c in values.columns]
        if (
            is_checked
            and len(columns) > 1
            and len(bad := np.flatnonzero(np.abs(sum(columns) - 1) > SUM_SLACK))
        ):
            raise InputError(
                f"The class probabilities in {table.label} ({values.name}) do not sum to 1 for "
                f"{self.aligned.name_units(bad)}.",
                "Save a probability for every class on every line.",
            )
        return columns

    def _matrix(self, table: Table, values: ModelColumns, classes: list[str]) -> Floats:
        """A column for each class. One that only another model knows of gets no chance."""
        by_class = dict(zip(values.classes, self._columns(table, values), strict=True))
        return np.array([by_class[name] if name in by_class else np.zeros(len(table)) for name in classes]).T

    def _of_positive(self, table: Table, values: ModelColumns) -> Floats:
        positive = self.target.positive
        if values.confidence:
            sure = self._numbers(table, values.confidence, _PROBABILITY)
            return np.where(_are(table, values.columns[0], positive), sure, 1 - sure)
        columns = self._columns(table, values)
        if positive in values.classes:
            return columns[values.classes.index(positive or "")]
        if self.metric.takes in (Takes.BINARY_SCORES, Takes.CLASS_SCORES):
            return -columns[0]
        return 1 - columns[0]

    def _calls(self, table: Table, values: ModelColumns, classes: list[str]) -> Ints:
        """The number of the class that the model calls on each row."""
        if values.is_label and not values.confidence:
            return _class_numbers(table, values.columns[0], classes)
        positive = self.target.positive
        if positive is None:
            if self.threshold is not None:
                raise InputError(
                    "--threshold is for two classes, and here there are more.",
                    "Leave it out: the likeliest class is called.",
                )
            return np.asarray(self._matrix(table, values, classes).argmax(axis=1))
        self.cut = 0.5 if self.threshold is None else self.threshold
        negative = next((number for number, name in enumerate(classes) if name != positive), len(classes))
        return np.where(self._of_positive(table, values) > self.cut, classes.index(positive), negative)

    def _as_saved(self, table: Table, values: ModelColumns, classes: list[str]) -> Array:
        """As scikit-learn's metrics take them: labels, one score for the positive class, or a matrix."""
        if (values.is_label and not values.confidence) or self.threshold is not None:
            return _as_saved(self._calls(table, values, classes), classes)
        if self.target.positive is not None:
            return self._of_positive(table, values)
        if len(values.columns) > 1:
            return self._matrix(table, values, classes)
        return table.numbers(values.columns[0])

    def _guesses(self, table: Table, column: Column, fits: Sequence[Fit]) -> list[Array]:
        k, truth = int(self.metric.parameter), labels.as_text(table.labels(column))
        found: list[Array] = []
        right: Ints = np.ones(len(table), np.int64)
        for own, values in fits:
            if values.is_label:
                right, hits = hits_of_text(truth, labels.as_text(own.labels(values.columns[0])), k)
            else:
                # Ties go by the classes' order, and so alike in every file.
                by_class = dict(zip(values.classes, self._columns(own, values), strict=True))
                classes = sorted(by_class, key=labels.natural)
                y_true = _class_numbers(table, column, classes)
                hits = hits_of_probabilities(y_true, [by_class[name] for name in classes], k)
            found.append(hits)
        return [right, *found]


def _all_classes(table: Table, column: Column, fits: Sequence[Fit], positive: str | None) -> list[str]:
    """Those of the target and of every model, sorted by value."""
    names = set(map(canonical, table.distinct(column))) | set(filter(None, [positive]))
    for own, values in fits:
        names.update(map(canonical, own.distinct(values.columns[0])) if values.is_label else values.classes)
    return sorted(names, key=labels.natural)


def _class_numbers(table: Table, column: Column, classes: list[str]) -> Ints:
    numbers = {name: number for number, name in enumerate(classes)}
    by_code = np.array([numbers[canonical(name)] for name in table.distinct(column)], np.int32)
    return by_code.take(table.codes(column))


def _are(table: Table, column: Column, name: str | None) -> Mask:
    return np.array([canonical(each) == name for each in table.distinct(column)]).take(table.codes(column))


def _as_saved(numbers: Ints, classes: list[str]) -> Array:
    """Class numbers as the labels themselves: integers where they are, and else text."""
    names = labels.whole_if_plain(labels.texts([*classes, classes[0]]))
    return np.asarray(names if isinstance(names, np.ndarray) else np.array(names.to_pylist(), object))[
        numbers
    ]
