"""The classes of a target, and which of them each column speaks of."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.values.positive import Found, with_positive_class
from cvcompare.table import Column, Holds, Table
from cvcompare.table.labels import MISSING_LABELS, canonical, natural

MOST_CLASSES = 100_000
_WHOLE = re.compile(r"-?\d{1,18}")


@dataclass(frozen=True)
class Classes:
    names: list[str]  # Sorted by value.
    typed_text: bool = False

    @property
    def are_numbers(self) -> bool:
        return all(map(_WHOLE.fullmatch, self.names))


def _class_names(table: Table, column: Column) -> list[str]:
    return sorted(
        {canonical(name) for name in table.distinct(column) if name not in MISSING_LABELS}, key=natural
    )


def classes_of(draft: Draft, column: Column, metric: Metric) -> Classes:
    """--where may leave one class, and the others still have their columns."""
    if draft.holds(column) is Holds.FRACTIONS:
        raise InputError(
            f"{metric.label} needs classes, and the target has values such as {listing(column.head[:3])}.",
            "Choose a metric for numbers, such as --metric rmse, or name the column with --target COL.",
        )
    names = _class_names(draft.table, column)
    if len(names) < 2 and draft.unfiltered:
        names = _class_names(draft.unfiltered, column)
    if len(names) > MOST_CLASSES and metric.takes is not Takes.TOP_LABELS and metric.name != "accuracy":
        raise InputError(
            f"The target has {len(names):,} classes, and the limit is {MOST_CLASSES:,}.",
            "Name the right column with --target COL.",
        )
    if metric.takes is Takes.ORDERED_LABELS and not _are_ordered(names):
        raise InputError(
            f"{metric.label} needs the order of the classes, which {listing(names, 5)} do not show.",
            "Number the classes in their order, in the target and the predictions.",
        )
    return Classes(names, column.place in draft.table.source.typed_text)


def _are_ordered(names: list[str]) -> bool:
    """Numbers, single letters, or one word with numbers. As text, high would come before low."""
    return (
        len(names) < 3
        or all(len(name) == 1 for name in names)
        or len({re.sub(r"-?\d+", "", name) for name in names}) == 1
    )


def _spelling(name: str) -> str:
    return re.sub(r"[\s_.]+", "_", name.casefold())


def columns_by_label(columns: Sequence[Column], names: Sequence[str]) -> dict[str, tuple[Column, ...]]:
    """Sets of columns that are named after `names`, in that order, by what their headers have in common."""
    if not 0 < len(names) <= len(columns):
        return {}
    by_header = {_spelling(column.header): column for column in columns}
    first, found = _spelling(names[0]), {}
    for header in by_header:
        for match in re.finditer(f"(?={re.escape(first)})", header):
            before, after = header[: match.start()], header[match.start() + len(first) :]
            wanted = [before + _spelling(name) + after for name in names]
            if len(set(wanted) & by_header.keys()) == len(names):
                found[f"{before}{after}"] = tuple(by_header[name] for name in wanted)
    return found


def assign_classes(
    found: Found, classes: Classes, metric: Metric, options: Options
) -> tuple[list[ModelColumns], str | None]:
    """Each model's columns with the class that each speaks of, and the positive class if there is one."""
    assert metric.takes is not None
    takes, names = metric.takes, classes.names
    many = len(names) > 2 or any(len(values.columns) > 2 for _, values in found)
    if many and takes in (Takes.BINARY_LABELS, Takes.BINARY_SCORES):
        other = f"{metric.name}_macro" if takes is Takes.BINARY_LABELS else "auc"
        raise InputError(
            f"{metric.label} is for two classes, and there are more: the target has {listing(names)}.",
            f"Use a metric for several, as in --metric {other}.",
        )
    settled = []
    for draft, values in found:
        if len(values.columns) > 1:
            settled.append((draft, replace(values, classes=_classes_of_columns(draft, values, classes))))
        else:
            settled.append((draft, _settle_form(draft, values, classes, metric, options, many)))
    _check_same_order(settled)
    cuts_scores = options.threshold is not None or any(values.is_one_score for _, values in settled)
    treats_classes_alike = takes in (Takes.LABELS, Takes.ORDERED_LABELS) and not cuts_scores
    if many or takes is Takes.TOP_LABELS or treats_classes_alike:
        return [values for _, values in settled], None
    return with_positive_class(settled, names, metric, options)


def _check_same_order(settled: Found) -> None:
    """Where columns match the classes by order, `cat` must not be class 0 here and class 1 there."""
    first: dict[str, tuple[str, Draft]] = {}
    for draft, values in settled:
        for column, name in zip(values.columns, values.classes, strict=False):
            other_name, other = first.setdefault(column.header, (name, draft))
            if column.header and name != other_name:
                raise InputError(
                    f"{column.name} stands for class {other_name} in {other.label}, and for class {name} in "
                    f"{draft.label}.",
                    "Save the columns in the order of the classes, or write the target by their names.",
                )


def _settle_form(
    draft: Draft, values: ModelColumns, classes: Classes, metric: Metric, options: Options, many: bool
) -> ModelColumns:
    """Whether one column holds labels or scores, for this metric."""
    takes, column = metric.takes, values.columns[0]
    assert takes is not None
    takes_labels = takes.wants_labels or takes in (Takes.TOP_LABELS, Takes.AS_SAVED)
    keeps_labels = takes_labels and options.threshold is None
    if values.is_label and not keeps_labels and not values.confidence:
        if draft.is_text(column):
            raise InputError(
                f"{draft.label} holds labels in {column.name}, and "
                f"{'--threshold' if takes_labels else metric.label} needs probabilities.",
                "Save the predicted probabilities, or use a metric of labels, such as --metric accuracy.",
            )
        values = replace(values, is_label=False)
    if keeps_labels and takes is not Takes.AS_SAVED:
        values = replace(values, confidence=None)
    gives_a_score = values.is_one_score or values.confidence
    needs_each_class = takes is Takes.TOP_LABELS or (many and takes is not Takes.AS_SAVED)
    if gives_a_score and needs_each_class:
        raise InputError(
            f"The target has the classes {listing(classes.names, 6)}, and {draft.label} has no probability "
            f"for each: it has {values.name}.",
            "Save one column for each class, summing to 1 on each line, or save whole labels and use a "
            "metric of labels.",
        )
    if values.is_label and takes is not Takes.TOP_LABELS:
        _check_labels(draft, column, classes)
    return values


def _check_labels(draft: Draft, column: Column, classes: Classes) -> None:
    """A stray label is just a wrong answer, but labels in another spelling would all count as wrong."""
    ours, theirs = set(classes.names), set(_class_names(draft.table, column))
    strange = theirs - ours
    if strange and _are_spelled_otherwise(classes, ours, theirs):
        raise InputError(
            f"{draft.label} ({column.name}) predicts {listing(map(repr, sorted(strange)), 4)}, and the "
            f"target's classes are {listing(map(repr, classes.names), 6)}.",
            "Write the predicted labels as the target writes them.",
        )


def _are_spelled_otherwise(classes: Classes, ours: set[str], theirs: set[str]) -> bool:
    strange = theirs - ours
    if len(ours) > 1 and theirs.isdisjoint(ours):
        return True
    if not {name.casefold() for name in strange}.isdisjoint(name.casefold() for name in ours):
        return True
    if not classes.are_numbers:
        return False
    is_shifted = len(ours) > 1 and any({str(int(name) + step) for name in ours} == theirs for step in (-1, 1))
    return is_shifted or len(ours) == len(theirs) == 2 or not all(map(_WHOLE.fullmatch, strange))


def _classes_of_columns(draft: Draft, values: ModelColumns, classes: Classes) -> tuple[str, ...]:
    """By name, or else by order where the classes are 0, 1, 2 and so on."""
    columns, names = values.columns, classes.names
    headers = [_spelling(column.header) for column in columns]
    in_number_order = all(
        re.fullmatch(rf"\D*{place}", header) or not header for place, header in enumerate(headers)
    )
    if classes.typed_text and classes.are_numbers and len(columns) > 10 and in_number_order:
        raise InputError(
            f"The target's classes are digits stored as text, so the columns of {draft.label} may run 0, 1, "
            "2 or, as scikit-learn sorts text, 0, 1, 10.",
            "Fit on a target of integers, or name each column after its class, as with "
            "columns=model.classes_.",
        )
    for one, zero in vocabulary.ONE_AND_ZERO:
        spelled = [{"1": one, "0": zero}.get(name, name) for name in names]
        for frame, matched in columns_by_label(columns, spelled).items():
            if all(len(header) > len(frame) and set(frame) <= set(header) for header in headers):
                own = dict(zip(matched, names, strict=True))
                return tuple(own.get(column, column.name) for column in columns)
    numbers = [[int(digits) for digits in re.findall(r"\d+", header)] for header in headers]
    if set(names) <= set(map(str, range(len(columns)))) and (not all(numbers) or numbers == sorted(numbers)):
        return tuple(map(str, range(len(columns))))
    raise InputError(
        f"The columns {values.name} in {draft.label} do not match the target's classes, {listing(names)}.",
        "Save a column for every class, named after it, or number the classes from 0 in the columns' order.",
    )
