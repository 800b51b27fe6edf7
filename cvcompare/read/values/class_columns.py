"""Several columns that together are one model's probabilities, and the class of each."""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from cvcompare._util.text import counted, listing, words
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.read import cells, vocabulary
from cvcompare.read.names import parse
from cvcompare.read.sheet import Sheet, is_nameless, without
from cvcompare.read.tidy import Values

SUMS_TO_ONE = 0.021  # Probabilities may have been rounded to two places.

Columns = tuple[str, ...]


def _spelling(name: str) -> str:
    return "" if is_nameless(name) else re.sub(r"[\s_.]+", "_", name.casefold())


def columns_by_label(columns: Sequence[str], labels: Sequence[str]) -> dict[str, Columns]:
    """Sets of columns that are named after the labels, in that order, by what their names have in common."""
    if not 0 < len(labels) <= len(columns):
        return {}
    by_spelling = dict(zip(map(_spelling, columns), columns, strict=True))
    first, found = _spelling(labels[0]), {}
    for spelling in by_spelling:
        for match in re.finditer(f"(?={re.escape(first)})", spelling):
            before, after = spelling[: match.start()], spelling[match.start() + len(first) :]
            wanted = [before + _spelling(label) + after for label in labels]
            if len(by_spelling.keys() & wanted) == len(labels):
                found[before + after] = tuple(map(by_spelling.__getitem__, wanted))
    return found


def class_probabilities(
    sheet: Sheet, columns: list[str], classes: list[str], are_numbers: bool, metric: Metric
) -> list[Values]:
    """Neighbouring columns that sum to 1 on every line, or else those named after all the classes."""
    settings = sheet.having(_is_a_setting, columns, classes)
    groups = _summing_to_one(sheet, without(columns, settings), len(classes))
    for frame, group in columns_by_label(without(columns, chain(*groups)), classes).items():
        if "logit" in frame and (len(group) == 2 or metric.takes is Takes.CLASS_SCORES):
            raise InputError(
                f"{sheet.label} has a logit for each class, {listing(group)}. No one of them is a score by "
                "itself.",
                "Apply softmax to them, and save the probabilities.",
            )
        if len(group) > 2 or not are_numbers:  # pred_0 and pred_1 may be two models.
            groups.append(group)
    return [Values(_shared_words(group), group, predicts=True) for group in groups]


def _shared_words(columns: Columns) -> str:
    first, *others = (words(parse(_spelling(column)).model) for column in columns)
    return " ".join(
        without(first, set(first).difference(set(first).intersection(*others)) | vocabulary.CONFIDENCES)
    )


def _summing_to_one(sheet: Sheet, columns: list[str], classes: int) -> list[Columns]:
    """The columns' means show where a group may end, and its lines then confirm it."""
    if len(columns) < 2:
        return []
    values = list(map(sheet.numbers, columns))
    means = sheet.frame[columns].head(1000).apply(cells.as_numbers).mean().to_numpy()
    reached = np.cumsum([0, *np.nan_to_num(means).clip(-9, 9)])
    longest = 2 * classes + 8  # The rows may lack a class that the models have a column for.
    groups, start = [], 0
    while start < len(columns) - 1:
        misses = np.abs(reached[start + 2 : start + longest + 1] - reached[start] - 1).round(6)
        end = start + 1 + len(misses) - int(misses[::-1].argmin())
        group = tuple(columns[start:end])
        # Two models' hard calls may sum to 1 as well.
        is_telling = len(group) == classes > 2 or any(map(sheet.has_fractions, group))
        if misses.min() <= SUMS_TO_ONE and is_telling and _sum_to_one(values[start:end]):
            groups.append(group)
            start = end
        else:
            start += 1
    return groups


def _sum_to_one(columns: list[np.ndarray]) -> bool:
    with np.errstate(invalid="ignore"):
        misses = np.abs(sum(columns) - 1)
    return not np.any(misses > SUMS_TO_ONE) and not any(np.any(column < 0) for column in columns)


def _is_a_setting(sheet: Sheet, column: str, classes: list[str]) -> bool:
    """caret writes its tuning values, such as a `cp` of 0.01, beside the probabilities."""
    could_be_a_class = column in classes or not column.isalpha() or parse(column).form
    return (
        not could_be_a_class and len(sheet) > 3 and not sheet.varies(column) and sheet.numbers(column)[0] != 0
    )


def classes_of_columns(
    sheet: Sheet, values: Values, classes: list[str], given: Sequence[str], *, may_sort_as_text: bool
) -> Columns:
    """By name, or by the order that --classes has `given`, or by order where the classes are 0, 1, 2."""
    columns, spellings = values.columns, list(map(_spelling, values.columns))
    in_order, by_name = tuple(map(str, range(len(columns)))), _classes_by_name(columns, classes)
    numbers = [list(map(int, re.findall(r"\d{1,18}", spelling))) for spelling in spellings]
    if given and (not by_name or all(map(str.isdigit, classes))):
        return _as_given(sheet, values, classes, given)
    if (
        may_sort_as_text
        and len(columns) > 10
        and all(own in ([], [place]) for place, own in enumerate(numbers))
    ):
        raise InputError(
            f"The target's classes are digits stored as text, so the columns of {sheet.label} may run 0, 1, "
            "2 or, as scikit-learn sorts text, 0, 1, 10.",
            "You can also name each column after its class, with columns=model.classes_.",
            _in_some_order(classes, columns),
        )
    if by_name:
        return by_name
    if set(classes) <= set(in_order) and (not all(numbers) or numbers == sorted(numbers)):
        return in_order
    raise InputError(
        f"The columns {values.name} in {sheet.label} do not match the target's classes, {listing(classes)}.",
        "Give each column's class in order, with --classes A,B,C, or name the columns after the classes.",
        _in_some_order(classes, columns),
    )


def _in_some_order(classes: list[str], columns: Columns) -> list[Choice]:
    """As scikit-learn sorts them: as text, or as numbers."""
    orders = dict.fromkeys(map(",".join, (sorted(classes), classes)))
    choices = [Choice("the columns are in this order", ["--classes", order]) for order in orders]
    return choices if len(classes) == len(columns) else []


def _as_given(sheet: Sheet, values: Values, classes: list[str], given: Sequence[str]) -> Columns:
    spelled = tuple(map(cells.canonical, map(cells.spelled_as_label, given)))
    if len(given) != len(values.columns) or len(set(spelled)) < len(given) or without(classes, spelled):
        raise InputError(
            f"--classes has {listing(given)}. The target has {listing(classes)}, and {sheet.label} has "
            f"{counted(len(values.columns), 'column')} of probabilities.",
            "Give a class for each column, spelled as in the target, and leave none of the target's out.",
        )
    return spelled


def _classes_by_name(columns: Columns, classes: list[str]) -> Columns:
    """A column for a class that the rows lack goes by its own name."""
    for one, zero in vocabulary.ONE_AND_ZERO:
        spelled = [{"1": one, "0": zero}.get(name, name) for name in classes]
        for frame, matched in columns_by_label(columns, spelled).items():
            if all(len(each) > len(frame) and set(frame) <= set(each) for each in map(_spelling, columns)):
                class_of = dict(zip(matched, classes, strict=True))
                return tuple(map(class_of.get, columns, columns, strict=True))
    return ()
