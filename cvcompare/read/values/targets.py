"""Which column holds the true values."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.text import listing, plain
from cvcompare.errors import Choice, InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Role
from cvcompare.read.files.numbers import are_mostly_numbers
from cvcompare.read.questions import as_target, question, repeated
from cvcompare.read.sheet import Sheet, alike, among, holders, is_nameless, named_in, without
from cvcompare.read.vocabulary import KEY_KINDS, LIKE_A_TARGET, Kind

Found = list[tuple[Sheet, str]]  # One target, in each input that has it.

_NO_TARGET = (Kind.INDEX, Kind.ID, Kind.FOLD, Kind.USAGE, Kind.EMPTY, Kind.REMARK)


def find_targets(sheets: Sequence[Sheet], truth: Sheet | None, metric: Metric) -> list[Found]:
    """Several only where --target names several."""
    inputs = [*filter(None, [truth]), *sheets]
    names = named_in(inputs, lambda sheet: sheet.flagged(Role.TARGET))
    if len(names) > 1:
        targets = [
            [pair for pair in holders(inputs, name) if pair[1] not in pair[0].plan.submitted]
            for name in names
        ]
    else:
        targets = [_one_target(sheets, truth, metric)]
    for found in targets:
        for sheet, column in found:
            is_named = sheet.kinds[column] is Kind.TARGET
            reason = "its name is that of a target" if is_named else "the one column of the truth that fits"
            sheet.plan.reasons.pop(column, None)
            sheet.assign([column], Role.TARGET, reason)
            sheet.kinds[column] = Kind.TARGET
    return targets


def _one_target(sheets: Sequence[Sheet], truth: Sheet | None, metric: Metric) -> Found:
    in_files = [(sheet, column) for sheet in sheets for column in _own_target(sheet, metric)]
    in_truth = truth and _target_of_truth(truth, sheets, bool(in_files))
    if not truth or not in_truth:
        return in_files
    # A column of the same name must agree with it. If it does not, it may be the predictions.
    copies = [(sheet, in_truth) for sheet in sheets if sheet.kinds.get(in_truth) is Kind.CONTEXT]
    return [(truth, in_truth), *(in_files or copies)]


def _own_target(sheet: Sheet, metric: Metric) -> list[str]:
    targets = sheet.of_kind(Kind.TARGET)
    worded = list(filter(sheet.is_text, targets))
    if metric.takes is Takes.NUMBERS and len(worded) < len(targets):  # Such words say what was predicted.
        sheet.set_kind(worded, Kind.CONTEXT)
        targets = without(targets, worded)
    if len(targets) > 1:
        targets.sort(key=lambda column: column.lower() == "label")
        problem = f"{sheet.label} has several columns that could be the target: {listing(targets)}."
        raise question(sheet, problem, map(as_target, targets), targets)
    return targets


def _target_of_truth(truth: Sheet, sheets: Sequence[Sheet], in_files: bool) -> str | None:
    """By flag, else by the submissions' column, else by its name, else by being all that is left."""
    if named := truth.flagged(Role.TARGET):
        return named[0]
    _refuse_one_hot(truth, sheets[0])
    kinds = truth.plan.kinds | truth.kinds  # Most features were not loaded.
    rest = without(kinds, alike(kinds, kinds.get, _NO_TARGET) + truth.flagged(Role.GROUP, Role.WEIGHT))
    in_each = set.intersection(*(set(map(plain, sheet.plan.submitted)) for sheet in sheets))
    submitted = alike(rest, plain, in_each)
    found = submitted or _with_usual_names(truth)
    if in_files and not found:
        return None
    found = found or _left_over(truth, rest, sheets[0])
    if len(found) == 1:
        return found[0]
    every = Choice(f"the score is the mean over {listing(found, 4)}", repeated("--target", found))
    found.sort(key=lambda column: not LIKE_A_TARGET.fullmatch(plain(column)))
    problem = f"Which column of {truth.label} is the target? It has {listing(found or kinds, 12)}."
    choices = list(map(as_target, found))
    raise question(truth, problem, [every, *choices] if submitted else choices, found)


def _with_usual_names(truth: Sheet) -> list[str]:
    """Between x and z, y is a coordinate."""
    usual = truth.of_kind(Kind.TARGET)
    return without(usual, ["y", "Y"]) if set(map(plain, truth.plan.head)) >= {"x", "z"} else usual


def _left_over(truth: Sheet, columns: list[str], baseline: Sheet) -> list[str]:
    in_models = set(without(baseline.plan.head, filter(is_nameless, baseline.plan.head)))

    def could_be_predicted(column: str) -> bool:
        """An id or a date is no target, but a weight or a year may be."""
        kind = truth.kinds.get(column)
        if kind in (Kind.WEIGHT, Kind.TIME):
            return column not in in_models and are_mostly_numbers(truth.plan.head[column])
        return kind not in KEY_KINDS

    copied = among(truth.free, in_models)
    return copied or list(filter(could_be_predicted, without(columns, truth.flags))) or columns


def _refuse_one_hot(truth: Sheet, sheet: Sheet) -> None:
    """No one of its columns is the target."""
    columns = among(sheet.plan.submitted, truth.columns)
    if len(columns) < 2 or not all(map(truth.is_whole, columns)):
        return
    marks = np.array(list(map(truth.numbers, columns)))
    if np.isin(marks, (0, 1)).all() and np.all(marks.sum(axis=0) == 1):
        raise InputError(
            f"{truth.label} marks the true class in a column for each class: {listing(columns)}.",
            "Save the true class in one column, by its name. For the mean of a score over the columns, "
            "name each with --target.",
        )
