"""Which columns make up each model's predictions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from cvcompare._util.text import listing, plain
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.cells import canonical
from cvcompare.read.names import is_prediction, parse
from cvcompare.read.opening.lists import refuse_lists
from cvcompare.read.sheet import Sheet, is_nameless, without
from cvcompare.read.tidy import TargetColumn, Values
from cvcompare.read.values.class_columns import class_probabilities, columns_by_label
from cvcompare.read.values.classes import Classes, assign_classes, classes_of
from cvcompare.read.values.confidence import label_beside, with_confidence
from cvcompare.read.values.scores import could_hold_scores, picked_columns, with_own_names
from cvcompare.read.values.targets import Found, find_targets
from cvcompare.read.vocabulary import Form


def find_predictions(
    sheets: Sequence[Sheet], truth: Sheet | None, metric: Metric, options: Options
) -> tuple[list[list[Values]], list[TargetColumn]]:
    """The models' columns in each sheet, and the targets."""
    targets = find_targets(sheets, truth, metric)
    firsts = [found[0] for found in targets]
    names = [column for _, column in firsts]
    refuse_lists(firsts[0][0], names[:1])
    is_numeric = metric.takes is Takes.NUMBERS or (
        metric.takes is Takes.AS_SAVED and _is_quantity(*firsts[0])
    )
    classes = None if is_numeric else classes_of(*firsts[0], metric)
    values = [_prediction_columns(sheet, metric, names, classes, options) for sheet in sheets]
    positive, labels = None, list[str]()
    if classes and len(targets) > 1:
        _check_binary(firsts, metric)
        positive = "1"
    elif classes:
        values, positive, labels = assign_classes(sheets, values, classes, metric, options)
    return values, [_as_target(found, is_numeric, positive, labels) for found in targets]


def _as_target(found: Found, is_numeric: bool, positive: str | None, classes: list[str]) -> TargetColumn:
    name = "" if is_nameless(found[0][1]) else found[0][1]
    return TargetColumn(name, {sheet.plan: column for sheet, column in found}, is_numeric, positive, classes)


def _is_quantity(sheet: Sheet, column: str) -> bool:
    """For the user's own function, whole numbers with many values are no classes."""
    return sheet.has_fractions(column) or (sheet.is_whole(column) and sheet.count(column) > 1000)


def _check_binary(targets: Found, metric: Metric) -> None:
    for sheet, column in targets:
        if not set(classes_of(sheet, column, metric).names) <= {"0", "1"} or metric.takes is Takes.TOP_LABELS:
            raise InputError(
                f"With several targets, {metric.label} needs each to be 0 or 1, and {column} is not.",
                "Compare one --target at a time.",
            )


def _prediction_columns(
    sheet: Sheet, metric: Metric, targets: Sequence[str], classes: Classes | None, options: Options
) -> list[Values]:
    """`classes` is None where the target is a number."""
    picked = picked_columns(sheet, options)
    offered = (
        picked
        or sheet.plan.submitted
        or without(sheet.free, without(filter(metric_in, sheet.free), sheet.flags))
    )
    wants_labels = bool(metric.takes and metric.takes.wants_labels and options.threshold is None)
    if len(targets) > 1:
        found = _by_target(sheet, offered, targets)
    elif classes is None:
        found = list(map(_alone, sheet.having(could_hold_scores, offered)))
    else:
        found = with_confidence(sheet, _of_classes(sheet, offered, metric, classes), wants_labels)
    named = found if picked else _named_as_predictions(sheet, found)
    values = _one_form_a_model(sheet, named or found, wants_labels)
    refuse_lists(sheet, list(chain(*(each.columns for each in values))) or offered)
    _record(sheet, values, is_named=bool(named))
    places = {column: place for place, column in enumerate(sheet.columns)}
    return with_own_names(sorted(values, key=lambda each: places[each.column]))


def _record(sheet: Sheet, values: list[Values], *, is_named: bool) -> None:
    if not values:
        raise InputError(
            f"{sheet.label} has no column of predictions.",
            f"Its columns are {listing(sheet.plan.head, 12)}. Name the one that holds them: --column COL.",
        )
    if sheet.plan.submitted:
        reason = "it is named after the target"
    elif is_named:
        reason = "it is named as one"
    else:
        reason = "a column beside the target, where none is named as a prediction"
        sheet.plan.bare_role = Role.PREDICTION
    for each in values:
        is_one_of_several = len(each.columns) > 1 and not sheet.plan.submitted
        sheet.assign(
            each.read, Role.PREDICTION, "one of a model's several columns" if is_one_of_several else reason
        )


def _alone(column: str, *, is_label: bool = False) -> Values:
    return Values(
        "" if is_nameless(column) else parse(column).model, (column,), predicts=True, is_label=is_label
    )


def _by_target(sheet: Sheet, offered: list[str], targets: Sequence[str]) -> list[Values]:
    found = columns_by_label(offered, targets)
    if not found:
        raise InputError(
            f"{sheet.label} does not have a column of predictions for each of {listing(targets)}. It has "
            f"{listing(offered, 12)}.",
            f"Name each after its target, as in {targets[0]} or pred_{targets[0]}.",
        )
    return [Values(parse(frame).model.strip("_"), columns, predicts=True) for frame, columns in found.items()]


def _of_classes(sheet: Sheet, offered: list[str], metric: Metric, classes: Classes) -> list[Values]:
    if len(offered) == 1:  # --column may name the confidence without its label.
        offered = label_beside(sheet, offered[0]) + offered
    worded = list(filter(sheet.is_text, offered))
    found = class_probabilities(sheet, without(offered, worded), classes.names, classes.are_numbers, metric)
    for column in without(offered, chain(*(each.columns for each in found))):
        if column not in worded:
            found.append(_alone(column, is_label=sheet.is_whole(column) and classes.are_numbers))
        elif len(offered) == 1 or _could_be_labels(sheet, column, classes):
            found.append(_alone(column, is_label=True))
    return found


def _could_be_labels(sheet: Sheet, column: str, classes: Classes) -> bool:
    """A cell may hold several guesses, with spaces between."""
    if column in sheet.flags or is_prediction(column):
        return True
    labels = sheet.distinct(column)[:1000]
    guesses = " ".join(labels).split() if classes.are_guessed else labels
    return not set(map(str.casefold, classes.names)).isdisjoint(map(str.casefold, map(canonical, guesses)))


def _named_as_predictions(sheet: Sheet, found: list[Values]) -> list[Values]:
    """Where some columns are named as predictions, only those are. Empty where none is."""
    named = [
        each
        for each in found
        if len(each.read) > 1 or each.column in sheet.flags or is_prediction(each.column)
    ]
    rest = without(found, named) if named else []
    if all(each.is_label for each in named):  # As in `y_pred,y_score`.
        named += [each for each in rest if parse(each.column).form is Form.GENERIC]
    if not sheet.is_wide:
        return named
    # One model is no comparison, so a flag that names just one adds it to the bare ones.
    if len(named) == 1 and named[0].column in sheet.flags:
        return []
    return named + [
        each for each in without(rest, named) if vocabulary.USUALLY_A_MODEL.fullmatch(plain(each.column))
    ]


def _one_form_a_model(sheet: Sheet, found: list[Values], wants_labels: bool) -> list[Values]:
    """Of a model's labels and its probabilities, keep those that the metric needs."""
    forms: dict[str, list[Values]] = {}
    for each in found:
        names_a_class = len(found) == 2 and not each.is_label and parse(each.column).form is Form.PROBABILITY
        forms.setdefault("" if names_a_class else plain(each.model), []).append(each)

    def suits(each: Values) -> bool:
        if each.confidence:
            return True
        is_whole = len(each.columns) == 1 and sheet.is_whole(each.column)
        return each.is_label if wants_labels else not (each.is_label or is_whole)

    kept = []
    for same in forms.values():  # Class columns come first, and their name has lost its separators.
        kept += [
            replace(each, model=same[-1].model) if each.columns[1:] else each
            for each in list(filter(suits, same)) or same
        ]
    return kept
