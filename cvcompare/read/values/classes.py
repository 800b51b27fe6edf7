"""The classes of a target, and whether each model's predictions are labels or scores of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cvcompare._util.text import listing
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options, Role
from cvcompare.read.cells import canonical, natural
from cvcompare.read.questions import as_role
from cvcompare.read.sheet import Sheet, is_nameless, without
from cvcompare.read.tidy import Values
from cvcompare.read.values.class_columns import classes_of_columns
from cvcompare.read.values.positive import Found, with_positive_class
from cvcompare.read.vocabulary import MAY_BE_CLASSES, MISSING_LABELS

MOST_CLASSES = 100_000
_WHOLE = re.compile(r"-?\d{1,18}")


@dataclass(frozen=True)
class Classes:
    names: list[str]  # Sorted by value.
    typed_text: bool
    are_guessed: bool  # A prediction is several of them, in order.
    doubtful: set[str]  # Such as NA: a class if a model predicts it too, and else a gap.

    @property
    def are_numbers(self) -> bool:
        return all(map(_WHOLE.fullmatch, self.names))


def _class_names(sheet: Sheet, column: str) -> list[str]:
    return sorted(set(map(canonical, without(sheet.distinct(column), MISSING_LABELS))), key=natural)


def classes_of(sheet: Sheet, column: str, metric: Metric) -> Classes:
    """--where may leave one class, and the others still have their columns."""
    if sheet.has_fractions(column):
        examples = listing(sheet.first_cells(column, 3))
        raise InputError(
            f"{metric.label} needs classes, and the target has values such as {examples}.",
            "Choose a metric for numbers, such as --metric rmse, or name the column with --target COL.",
        )
    names = _class_names(sheet, column)
    if len(names) < 2 and sheet.unfiltered:
        names = _class_names(sheet.unfiltered, column)
    are_guessed = metric.takes is Takes.TOP_LABELS
    if len(names) > MOST_CLASSES and not are_guessed and metric.name != "accuracy":
        raise InputError(
            f"The target has {len(names):,} classes, and the limit is {MOST_CLASSES:,}.",
            "Name the right column with --target COL.",
        )
    if metric.takes is Takes.ORDERED_LABELS and not _are_ordered(names):
        raise InputError(
            f"{metric.label} needs the order of the classes, which {listing(names, 5)} do not show.",
            "Number the classes in their order, in the target and the predictions.",
        )
    doubtful = MAY_BE_CLASSES.intersection(sheet.distinct(column) if sheet.is_text(column) else ())
    return Classes(names, column in sheet.plan.typed_text, are_guessed, doubtful)


def _are_ordered(names: list[str]) -> bool:
    """Numbers, single letters, or one word with numbers. As text, high would come before low."""
    return (
        len(names) < 3
        or set(map(len, names)) == {1}
        or len({re.sub(r"-?\d+", "", name) for name in names}) == 1
    )


def assign_classes(
    sheets: Sequence[Sheet], by_sheet: list[list[Values]], classes: Classes, metric: Metric, options: Options
) -> tuple[list[list[Values]], str | None, list[str]]:
    """Each model's columns with the class that each speaks of, the positive class if any, and all classes."""
    found = [(sheet, values) for sheet, own in zip(sheets, by_sheet, strict=True) for values in own]
    classes = _with_predicted(classes, found)
    many = len(classes.names) > 2 or any(len(values.columns) > 2 for _, values in found)
    if many and metric.takes in (Takes.BINARY_LABELS, Takes.BINARY_SCORES):
        other = f"{metric.name}_macro" if metric.takes is Takes.BINARY_LABELS else "auc"
        raise InputError(
            f"{metric.label} is for two classes, not more. The target has {listing(classes.names)}.",
            f"Use a metric for several, as in --metric {other}.",
        )
    found = [(sheet, _settled(sheet, values, classes, metric, options, many)) for sheet, values in found]
    _check_same_order(found)
    positive = None
    if not many and _has_a_positive_class(found, metric, options):
        found, positive = with_positive_class(found, classes.names, metric, options)
    by_input: dict[Sheet, list[Values]] = {}
    for sheet, values in found:
        by_input.setdefault(sheet, []).append(values)
    return list(by_input.values()), positive, classes.names


def _with_predicted(classes: Classes, found: Found) -> Classes:
    predicted: set[str] = set()
    for sheet, values in found if classes.doubtful else ():
        predicted.update(sheet.distinct(values.column) if values.is_label else values.columns)
    return replace(classes, names=sorted([*classes.names, *(classes.doubtful & predicted)], key=natural))


def _has_a_positive_class(found: Found, metric: Metric, options: Options) -> bool:
    if metric.takes in (Takes.LABELS, Takes.ORDERED_LABELS):
        return options.threshold is not None or any(values.is_one_score for _, values in found)
    return metric.takes is not Takes.TOP_LABELS


def _check_same_order(found: Found) -> None:
    """Where columns match the classes by order, `cat` must not be class 0 here and class 1 there."""
    first: dict[str, tuple[str, Sheet]] = {}
    for sheet, values in found:
        for column, name in zip(values.columns, values.classes, strict=False):
            other_name, other = first.setdefault(column, (name, sheet))
            if name != other_name and not is_nameless(column):
                raise InputError(
                    f"{column} stands for class {other_name} in {other.label}, and for class {name} in "
                    f"{sheet.label}.",
                    "Save the columns in the order of the classes, or write the target by their names.",
                )


def _settled(
    sheet: Sheet, values: Values, classes: Classes, metric: Metric, options: Options, many: bool
) -> Values:
    if len(values.columns) > 1:
        may_sort_as_text = classes.typed_text and classes.are_numbers
        return replace(
            values,
            classes=classes_of_columns(
                sheet, values, classes.names, options.classes, may_sort_as_text=may_sort_as_text
            ),
        )
    values = _as_label_or_score(sheet, values, metric, options)
    needs_each_class = classes.are_guessed or (many and metric.takes is not Takes.AS_SAVED)
    if needs_each_class and (values.is_one_score or values.confidence):
        raise InputError(
            f"The target has the classes {listing(classes.names, 6)}, and {sheet.label} does not have a "
            f"probability for each of them. It has {values.name}.",
            "Save one column for each class, summing to 1 on each line, or save whole labels and use a "
            "metric of labels.",
            _as_no_model(sheet, values.column),
        )
    if values.is_label and not classes.are_guessed:
        _check_labels(sheet, values.column, classes)
    return values


def _as_no_model(sheet: Sheet, column: str) -> list[Choice]:
    return [as_role([column], Role.UNUSED)] if sheet.is_wide and sheet.plan.bare_role else []


def _as_label_or_score(sheet: Sheet, values: Values, metric: Metric, options: Options) -> Values:
    takes = metric.takes
    assert takes is not None
    takes_labels = takes.may_cut or takes is Takes.TOP_LABELS
    if takes_labels and options.threshold is None:
        return values if takes is Takes.AS_SAVED else replace(values, confidence=None)
    if values.confidence:
        return values
    if sheet.is_text(values.column):
        raise InputError(
            f"{sheet.label} holds labels in {values.column}, and "
            f"{'--threshold' if takes_labels else metric.label} needs probabilities.",
            "Save the predicted probabilities, or use a metric of labels, such as --metric accuracy.",
        )
    return replace(values, is_label=False)


def _check_labels(sheet: Sheet, column: str, classes: Classes) -> None:
    """A stray label is just a wrong answer, but labels in another spelling would all count as wrong."""
    ours, theirs = set(classes.names) - MISSING_LABELS, set(_class_names(sheet, column))
    if theirs - ours and _are_spelled_otherwise(ours, theirs, classes.are_numbers):
        raise InputError(
            f"{sheet.label} ({column}) predicts {listing(map(repr, sorted(theirs - ours)), 4)}, and the "
            f"target's classes are {listing(map(repr, classes.names), 6)}.",
            "Write the predicted labels as the target writes them.",
            _as_no_model(sheet, column),
        )


def _are_spelled_otherwise(ours: set[str], theirs: set[str], are_numbers: bool) -> bool:
    strange = theirs - ours
    if len(ours) > 1 and theirs.isdisjoint(ours):
        return True
    if not set(map(str.casefold, strange)).isdisjoint(map(str.casefold, ours)):
        return True
    if not are_numbers:
        return False
    is_shifted = len(ours) > 1 and any({str(int(name) + step) for name in ours} == theirs for step in (-1, 1))
    return is_shifted or len(ours) == len(theirs) == 2 or not all(map(_WHOLE.fullmatch, strange))
