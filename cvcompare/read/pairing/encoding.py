"""The truth and each model's predictions, in the form that the metric takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cvcompare._util.arrays import Array, Floats, Ints
from cvcompare.data import Blendable, Target
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.metrics.base import Domain
from cvcompare.read import cells
from cvcompare.read.pairing.agreement import target_holders
from cvcompare.read.pairing.guesses import hits_of_probabilities, hits_of_text
from cvcompare.read.pairing.origins import origins_of
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.sheet import Sheet
from cvcompare.read.tidy import TargetColumn, Values
from cvcompare.read.values.class_columns import SUMS_TO_ONE

_PROBABILITY = Domain("probabilities from 0 to 1, and not logits or percentages", lambda p: (p < 0) | (p > 1))

Fit = tuple[Sheet, Values]  # One run of one model.


def encode(
    paired: Paired, fits: Sequence[Fit], targets: list[TargetColumn], metric: Metric, threshold: float | None
) -> tuple[Target, list[Array]]:
    """The target, and each fit's predictions. With several targets, each array has a column for each."""
    found, classes, cut = [], [], None
    for place, target in enumerate(targets):
        own = fits
        if len(targets) > 1:
            own = [
                (sheet, replace(each, columns=(each.columns[place],), classes=("1",))) for sheet, each in fits
            ]
        encoder = _Encoder(paired, metric, target, threshold)
        found.append(encoder.encode(own))
        classes.append(encoder.classes)
        cut = encoder.cut
    y_true, *y_preds = found[0] if len(found) == 1 else map(np.column_stack, zip(*found, strict=True))
    truth, column = target_holders(paired, targets[0])[0]
    origin = origins_of(truth, [column])[0]
    names = tuple(target.name for target in targets)
    return Target(names, y_true, cut, tuple(classes), origin, targets[0].positive), y_preds


def blendable(
    paired: Paired, fits: Sequence[Fit], targets: list[TargetColumn], metric: Metric, threshold: float | None
) -> Blendable:
    """For --blend, which takes the mean of probabilities, and not of the labels called from them."""
    for sheet, values in fits:
        if values.is_label and not values.confidence:
            raise InputError(
                f"--blend needs predictions that are numbers or probabilities, and {sheet.label} has labels "
                f"in {values.column}.",
                "Save each model's probabilities.",
            )
    as_chances = replace(metric, takes=Takes.PROBABILITIES, label="--blend")
    truth, predictions = encode(paired, fits, targets, as_chances, None)
    encoders = [
        _Encoder(paired, metric, target, threshold, classes=classes)
        for target, classes in zip(targets, truth.classes, strict=True)
    ]

    def as_run(blend: Array) -> Array:
        if metric.takes is Takes.TOP_LABELS:
            return hits_of_probabilities(truth.y_true, list(blend.T), int(metric.parameter))
        if len(encoders) == 1:
            return encoders[0].from_scores(blend)
        return np.column_stack(list(map(_Encoder.from_scores, encoders, blend.T, strict=True)))

    return Blendable(truth.y_true, predictions, as_run)


@dataclass
class _Encoder:
    paired: Paired
    metric: Metric
    target: TargetColumn
    threshold: float | None
    cut: float | None = None  # The threshold, once it has been used.
    classes: Sequence[str] = ()  # What the class numbers stand for, once they are given.

    def encode(self, fits: Sequence[Fit]) -> list[Array]:
        """`y_true`, and then each fit's `y_pred`."""
        truth, column = target_holders(self.paired, self.target)[0]
        if self.target.is_numeric:
            y_true = self._numbers(truth, column, self.metric.true_domain)
            return [
                y_true,
                *(self._numbers(sheet, each.column, self.metric.predicted_domain) for sheet, each in fits),
            ]
        if self.metric.takes is Takes.TOP_LABELS:
            return self._guesses(truth, column, fits)
        classes = self.classes = _all_classes(truth, column, fits, self.target.positive)
        y_true = self._in_form(_class_numbers(truth, column, classes), classes)
        return [y_true, *(self._predictions(*fit, classes) for fit in fits)]

    def _in_form(self, class_numbers: Ints, classes: list[str]) -> Array:
        """Labels as the metric takes them."""
        takes, positive = self.metric.takes, self.target.positive
        if takes is Takes.AS_SAVED:
            return _as_saved(classes)[class_numbers]
        if positive is None or takes in (Takes.LABELS, Takes.ORDERED_LABELS):
            return class_numbers
        return np.asarray(class_numbers == classes.index(positive))

    def _predictions(self, sheet: Sheet, values: Values, classes: list[str]) -> Array:
        """Labels, one score for the positive class, or a column for each class."""
        takes = self.metric.takes
        assert takes is not None
        if values.is_label and not values.confidence and takes.may_cut:
            return self._in_form(_class_numbers(sheet, values.column, classes), classes)
        if self.target.positive is not None:
            return self.from_scores(self._of_positive(sheet, values))
        if len(values.columns) > 1 or takes.wants_labels:
            return self.from_scores(self._matrix(sheet, values, classes))
        return self.from_scores(sheet.numbers(values.column))

    def from_scores(self, scores: Floats) -> Array:
        """The scores themselves or, where the metric takes labels, those that they call."""
        takes, classes = self.metric.takes, list(self.classes)
        assert takes is not None
        is_cut = takes.wants_labels or (takes.may_cut and self.threshold is not None)
        return self._in_form(self._labels(scores, classes), classes) if is_cut and classes else scores

    def _numbers(self, sheet: Sheet, column: str, domain: Domain | None) -> Floats:
        values = sheet.numbers(column)
        if domain and len(bad := np.flatnonzero(domain.rejects(values))):
            raise InputError(
                f"{sheet.label} has {values[bad[0]]:.10g} in {column} for {self.paired.name_units(bad)}, and "
                f"{self.metric.label} needs {domain.needs}.",
                "Correct those rows, or choose another --metric.",
            )
        return values

    def _columns(self, sheet: Sheet, values: Values) -> list[Floats]:
        """Any score will do for ranking, or for a threshold that the user chose."""
        takes = self.metric.takes
        assert takes is not None
        is_cut_at_a_half = takes.wants_labels and self.threshold is None and len(values.columns) == 1
        domain = _PROBABILITY if takes is Takes.PROBABILITIES or is_cut_at_a_half else None
        columns = [self._numbers(sheet, column, domain) for column in values.columns]
        if domain and columns[1:] and len(bad := np.flatnonzero(np.abs(sum(columns) - 1) > 2 * SUMS_TO_ONE)):
            raise InputError(
                f"The class probabilities in {sheet.label} ({values.name}) do not sum to 1 for "
                f"{self.paired.name_units(bad)}.",
                "Save a probability for every class on every line.",
            )
        return columns

    def _matrix(self, sheet: Sheet, values: Values, classes: list[str]) -> Floats:
        """A column for each class. One that only another model knows of gets no chance."""
        by_class = dict(zip(values.classes, self._columns(sheet, values), strict=True))
        no_chance = np.zeros(len(sheet))
        return np.array([by_class.get(name, no_chance) for name in classes]).T

    def _of_positive(self, sheet: Sheet, values: Values) -> Floats:
        positive = self.target.positive
        assert positive is not None
        if values.confidence:
            sure = self._numbers(sheet, values.confidence, _PROBABILITY)
            return np.where(_class_numbers(sheet, values.column, [positive]) == 0, sure, 1 - sure)
        columns = self._columns(sheet, values)
        if positive in values.classes:
            return columns[values.classes.index(positive)]
        return (
            -columns[0] if self.metric.takes in (Takes.BINARY_SCORES, Takes.CLASS_SCORES) else 1 - columns[0]
        )

    def _labels(self, scores: Floats, classes: list[str]) -> Ints:
        """The number of the class that the model calls on each row."""
        positive = self.target.positive
        if positive is None and self.threshold is not None:
            raise InputError(
                "--threshold is for two classes, but the target has more.",
                "Leave it out, and the likeliest class is taken as the prediction.",
            )
        if positive is None:
            return np.asarray(scores.argmax(axis=1))
        self.cut = 0.5 if self.threshold is None else self.threshold
        number = classes.index(positive)
        return np.where(scores > self.cut, number, int(number == 0))

    def _guesses(self, truth: Sheet, column: str, fits: Sequence[Fit]) -> list[Array]:
        k, labels = int(self.metric.parameter), cells.as_array(cells.as_text(truth[column]))
        found: list[Array] = []
        hits: Array
        right: Ints = np.ones(len(truth), np.int64)
        for sheet, values in fits:
            if values.is_label:
                right, hits = hits_of_text(labels, cells.as_array(cells.as_text(sheet[values.column])), k)
            else:
                classes = list(values.classes)
                scores = list(self._matrix(sheet, values, classes).T)
                hits = hits_of_probabilities(_class_numbers(truth, column, classes), scores, k)
            found.append(hits)
        return [right, *found]


def _all_classes(truth: Sheet, column: str, fits: Sequence[Fit], positive: str | None) -> list[str]:
    """Those of the target and of every model, sorted by value."""
    names = set(map(cells.canonical, truth.distinct(column))) | set(filter(None, [positive]))
    for sheet, values in fits:
        names.update(
            map(cells.canonical, sheet.distinct(values.column)) if values.is_label else values.classes
        )
    return sorted(names, key=cells.natural)


def _class_numbers(sheet: Sheet, column: str, classes: list[str]) -> Ints:
    """-1 for a label that is none of the classes."""
    numbers = dict(zip(classes, range(len(classes)), strict=True))
    by_code = np.array(
        [numbers.get(cells.canonical(label), -1) for label in sheet.distinct(column)], np.int32
    )
    return by_code.take(sheet.codes(column))


def _as_saved(classes: list[str]) -> Array:
    """The labels themselves: integers where they are, and else text. One class stands for the other too."""
    labels = cells.tightened(cells.from_strings([*classes, classes[0]]))
    return np.array(labels.tolist(), object) if cells.is_string(labels) else labels.to_numpy()
