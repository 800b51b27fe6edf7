"""Which column holds the true values, and with it each input's predictions."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options, Role
from cvcompare.plan.draft import Draft, names_of
from cvcompare.plan.names import is_remark, plain
from cvcompare.plan.plans import ModelColumns, TargetPlan
from cvcompare.plan.units.links import flagged, holders
from cvcompare.plan.values.classes import assign_classes, classes_of
from cvcompare.plan.values.predictions import prediction_columns
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Holds

Found = list[tuple[Draft, Column]]  # One target, in each input that has it.
_NO_TARGET = (Kind.INDEX, Kind.ID, Kind.FOLD, Kind.USAGE, Kind.EMPTY)


def plan_predictions(
    drafts: Sequence[Draft], truth: Draft | None, metric: Metric, options: Options
) -> tuple[list[list[ModelColumns]], tuple[TargetPlan, ...]]:
    """The models' columns in each draft, and the targets."""
    targets = _find_targets(drafts, truth, metric)
    names = [found[0][1].header for found in targets]
    holder, column = targets[0][0]
    is_numeric = metric.takes is Takes.NUMBERS or (
        metric.takes is Takes.AS_SAVED and all(_is_quantity(*found[0]) for found in targets)
    )
    classes = None if is_numeric else classes_of(holder, column, metric)
    values = [prediction_columns(draft, metric, names, classes, options) for draft in drafts]
    positive = None
    if classes and len(targets) > 1:
        _check_binary(targets, metric)
        positive = "1"
    elif classes:
        pairs = [(draft, each) for draft, own in zip(drafts, values, strict=True) for each in own]
        settled, positive = assign_classes(pairs, classes, metric, options)
        remaining = iter(settled)
        values = [[next(remaining) for _ in own] for own in values]
    links = [{draft.table.source: column for draft, column in found} for found in targets]
    return values, tuple(
        TargetPlan(name, link, is_numeric, positive) for name, link in zip(names, links, strict=True)
    )


def _is_quantity(draft: Draft, column: Column) -> bool:
    """For the user's own function, whole numbers with many values are no classes."""
    holds = draft.holds(column)
    return holds is Holds.FRACTIONS or (
        holds is Holds.WHOLE_NUMBERS and len(draft.table.distinct(column)) > 1000
    )


def _check_binary(targets: list[Found], metric: Metric) -> None:
    for draft, column in (found[0] for found in targets):
        if not set(classes_of(draft, column, metric).names) <= {"0", "1"} or metric.takes is Takes.TOP_LABELS:
            raise InputError(
                f"With several targets, {metric.label} needs each to be 0 or 1, and {column.name} is not.",
                "Compare one --target at a time.",
            )


def _find_targets(drafts: Sequence[Draft], truth: Draft | None, metric: Metric) -> list[Found]:
    inputs = [*filter(None, [truth]), *drafts]
    links = flagged(inputs, Role.TARGET)
    if len(links) > 1:
        targets = [holders(inputs, link) for link in links]
    else:
        targets = [_one_target(drafts, truth, metric)]
    for draft, column in (each for found in targets for each in found):
        is_named = draft.kinds[column] is Kind.TARGET
        reason = "its name is that of a target" if is_named else "the one column of the truth that fits"
        draft.assign([column], Role.TARGET, reason)
        draft.kinds[column] = Kind.TARGET
    return targets


def _one_target(drafts: Sequence[Draft], truth: Draft | None, metric: Metric) -> Found:
    in_files = [(draft, column) for draft in drafts if (column := _own_target(draft, metric))]
    in_truth = _target_of_truth(truth, drafts, bool(in_files)) if truth else None
    if truth is None or in_truth is None:
        return in_files
    # A column of the same name must agree with it. If it does not, it may be the predictions.
    copies = [(d, c) for d in drafts for c in d.of_kind(Kind.CONTEXT) if c.header == in_truth.header != ""]
    return [(truth, in_truth), *(in_files or copies)]


def _own_target(draft: Draft, metric: Metric) -> Column | None:
    targets = draft.of_kind(Kind.TARGET)
    worded = [column for column in targets if draft.is_text(column)] if len(targets) > 1 else []
    if metric.takes is Takes.NUMBERS and len(worded) < len(targets):  # Such words say what was predicted.
        draft.kinds |= dict.fromkeys(worded, Kind.CONTEXT)
        targets = draft.of_kind(Kind.TARGET)
    if len(targets) > 1:
        likeliest = min(targets, key=lambda column: column.name.lower() == "label")
        raise InputError(
            f"{draft.label} has several columns that could be the target: {names_of(targets)}.",
            f"Name it, as in {flag('--target', likeliest.name)}.",
        )
    return targets[0] if targets else None


def _target_of_truth(truth: Draft, drafts: Sequence[Draft], in_files: bool) -> Column | None:
    """By flag, else by the submissions' column, else by its name, else by being all that is left."""
    if named := truth.flagged(Role.TARGET):
        return named[0]
    _refuse_one_hot(truth, drafts[0])
    no_target = {*truth.of_kind(*_NO_TARGET), *truth.flagged(Role.GROUP, Role.WEIGHT, Role.UNUSED)}
    rest = [column for column in truth.columns if column not in no_target and not is_remark(column.header)]
    in_each = set.intersection(*({plain(column.header) for column in draft.submitted} for draft in drafts))
    submitted = [column for column in rest if plain(column.header) in in_each]
    found = submitted or _with_usual_names(truth, rest)
    if in_files and not found:
        return None
    found = found or _left_over(truth, rest, set(drafts[0].table.source.names) - {""})
    if len(found) == 1:
        return found[0]
    example = " ".join(flag("--target", column.name) for column in submitted) or "--target COL"
    raise InputError(
        f"Which column of {truth.label} is the target? It has {names_of(found or truth.columns)}.",
        f"Name it, or each of them, as in {example}.",
    )


def _with_usual_names(truth: Draft, columns: list[Column]) -> list[Column]:
    """Between x and z, y is a coordinate."""
    names = {plain(column.header) for column in columns}
    usual = [column for column in columns if truth.kinds[column] is Kind.TARGET]
    return [column for column in usual if plain(column.header) != "y" or not names >= {"x", "z"}]


def _left_over(truth: Draft, columns: list[Column], in_models: set[str]) -> list[Column]:
    copied = [column for column in columns if column.header in in_models and truth.kinds[column] is Kind.FREE]
    unflagged = [column for column in columns if column not in truth.flags]
    return (
        copied or [column for column in unflagged if _could_be_predicted(truth, column, in_models)] or columns
    )


def _could_be_predicted(truth: Draft, column: Column, in_models: set[str]) -> bool:
    """An id or a date is no target, but a weight or a year may be."""
    kind = truth.kinds[column]
    if kind in (Kind.WEIGHT, Kind.TIME):
        return column.header not in in_models and not truth.is_text(column)
    return kind not in KEY_KINDS


def _refuse_one_hot(truth: Draft, draft: Draft) -> None:
    """No one of its columns is the target."""
    names = {column.header for column in draft.submitted} - {""}
    columns = [column for column in truth.columns if column.header in names]
    if len(columns) < 2 or any(truth.holds(column) is not Holds.WHOLE_NUMBERS for column in columns):
        return
    marks = np.array([truth.table.numbers(column) for column in columns])
    if np.isin(marks, (0, 1)).all() and np.all(marks.sum(axis=0) == 1):
        raise InputError(
            f"{truth.label} marks the true class in a column for each class: {names_of(columns)}.",
            "Save the true class in one column, by its name. For the mean of a score over the columns, "
            "name each with --target.",
        )
