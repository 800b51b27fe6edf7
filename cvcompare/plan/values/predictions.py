"""Which columns make up each model's predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cvcompare._util.text import listing
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, names_of
from cvcompare.plan.names import parse, plain, words
from cvcompare.plan.plans import ModelColumns
from cvcompare.plan.values.classes import Classes, columns_by_label
from cvcompare.plan.values.confidence import is_confidence, with_confidence
from cvcompare.plan.values.scores import (
    could_hold_scores,
    name_models,
    picked_columns,
    without_details,
)
from cvcompare.plan.values.summaries import without_summaries
from cvcompare.plan.vocabulary import Form
from cvcompare.table import Column, Holds
from cvcompare.table.labels import canonical

SUMS_TO_ONE = 0.021  # Probabilities may have been rounded to two places.
_BARE = "a column beside the target, where none is named as a prediction"


def prediction_columns(
    draft: Draft,
    metric: Metric,
    targets: Sequence[str],
    classes: Classes | None,
    options: Options,
) -> list[ModelColumns]:
    """`classes` is None where the target is a number."""
    picked = picked_columns(draft, options)
    offered = picked or _offered(draft, options)
    wants_labels = bool(metric.takes and metric.takes.wants_labels and options.threshold is None)
    if len(targets) > 1:
        found = _by_target(draft, offered, targets)
    elif classes is None:
        found = [_alone(c) for c in offered if c in draft.flags or could_hold_scores(draft, c)]
    else:
        found = with_confidence(draft, _of_classes(draft, offered, metric, classes), wants_labels)
    named = found if picked else _named_as_predictions(draft, found)
    values = _one_form_a_model(draft, named or found, wants_labels)
    if not values:
        raise InputError(
            f"{draft.label} has no column of predictions.",
            f"Its columns are {names_of(draft.columns)}. Name the one that holds them: --column COL.",
        )
    for each in values:
        if len(each.columns) > 1 and len(targets) == 1:
            reason = "class probabilities"
        elif draft.submitted:
            reason = "it is named after the target"
        else:
            reason = "it is named as one" if named else _BARE
        draft.bare_role = Role.PREDICTION if reason is _BARE else draft.bare_role
        draft.assign(each.read, Role.PREDICTION, reason)
    return name_models(draft.label, sorted(values, key=lambda each: each.columns[0].place))


def _offered(draft: Draft, options: Options) -> list[Column]:
    free = draft.submitted or [c for c in draft.free if c in draft.flags or not parse(c.header).metric]
    free = without_details(draft, free)
    draft.table.prefetch(free)
    return without_summaries(draft, free, options)


def _alone(column: Column) -> ModelColumns:
    return ModelColumns(parse(column.header).model, (column,), predicts=True)


def _by_target(draft: Draft, offered: list[Column], targets: Sequence[str]) -> list[ModelColumns]:
    found = columns_by_label(offered, targets)
    if not found:
        raise InputError(
            f"{draft.label} does not have a column of predictions for each of {listing(targets)}. It has "
            f"{names_of(offered)}.",
            f"Name each after its target, as in {targets[0]} or pred_{targets[0]}.",
        )
    return [
        ModelColumns(parse(frame).model.strip("_"), columns, predicts=True)
        for frame, columns in found.items()
    ]


def _of_classes(draft: Draft, offered: list[Column], metric: Metric, classes: Classes) -> list[ModelColumns]:
    # --column may name the confidence without its label.
    called = [column for column in draft.columns if len(offered) == 1 and is_confidence(column, offered[0])]
    if called and not np.any(draft.table.numbers(offered[0]) < 0.5):
        offered = called + offered
    numeric = [column for column in offered if not draft.is_text(column)]
    found = _class_probabilities(draft, numeric, classes, metric)
    grouped = {column for each in found for column in each.columns}
    known = set(classes.names)
    for column in (column for column in offered if column not in grouped):
        if column in numeric:
            is_label = draft.holds(column) is Holds.WHOLE_NUMBERS and classes.are_numbers
            found.append(replace(_alone(column), is_label=is_label))
        elif _could_be_labels(draft, column, known, metric) or (not numeric and len(offered) == 1):
            found.append(replace(_alone(column), is_label=True))
    return found


def _could_be_labels(draft: Draft, column: Column, classes: set[str], metric: Metric) -> bool:
    if column in draft.flags or parse(column.header).is_prediction:
        return True
    cells = draft.table.distinct(column)[:1000]
    guesses = (
        guess for cell in cells for guess in (cell.split() if metric.takes is Takes.TOP_LABELS else [cell])
    )
    return not {name.casefold() for name in classes}.isdisjoint(
        canonical(guess).casefold() for guess in guesses
    )


def _class_probabilities(
    draft: Draft, columns: list[Column], classes: Classes, metric: Metric
) -> list[ModelColumns]:
    """Neighbouring columns that sum to 1 on every line, or else those named after all the classes."""
    groups = _summing_to_one(
        draft, [column for column in columns if not _is_setting(draft, column, classes)], classes
    )
    taken = {column for group in groups for column in group}
    by_name = columns_by_label([column for column in columns if column not in taken], classes.names)
    for frame, group in by_name.items():
        if "logit" in frame and (len(group) == 2 or metric.takes is Takes.CLASS_SCORES):
            raise InputError(
                f"{draft.label} has a logit for each class, {names_of(group)}. None is a score alone.",
                "Save their softmax, which gives the probabilities.",
            )
        if len(group) > 2 or not classes.are_numbers:  # pred_0 and pred_1 may be two models.
            groups.append(group)
    found = []
    for group in groups:
        own = [words(parse(column.header).model) for column in group]
        shared = [word for word in own[0] if all(word in each for each in own)]
        model = " ".join(word for word in shared if word not in vocabulary.CONFIDENCES)
        found.append(ModelColumns(model, group, predicts=True))
    return found


def _summing_to_one(draft: Draft, columns: list[Column], classes: Classes) -> list[tuple[Column, ...]]:
    """The columns' means show where a group may end, and its lines then confirm it."""
    if len(columns) < 2:
        return []
    values = [draft.table.numbers(column) for column in columns]
    means = [np.nansum(each) / np.maximum(1, np.count_nonzero(~np.isnan(each))) for each in values]
    reached = np.cumsum([0, *np.nan_to_num(means).clip(-9, 9)])
    longest = 2 * len(classes.names) + 8  # The rows may lack a class that the models have a column for.
    groups, start = [], 0
    while start < len(columns) - 1:
        misses = np.abs(reached[start + 2 : start + longest + 1] - reached[start] - 1).round(6)
        end = start + 1 + len(misses) - int(misses[::-1].argmin())
        group = tuple(columns[start:end])
        # Two models' hard calls may sum to 1 as well.
        is_telling = len(group) == len(classes.names) > 2 or Holds.FRACTIONS in map(draft.holds, group)
        if misses.min() <= SUMS_TO_ONE and is_telling and _sum_to_one(values[start:end]):
            groups.append(group)
            start = end
        else:
            start += 1
    return groups


def _sum_to_one(columns: list[np.ndarray]) -> bool:
    total = columns[0] + columns[1]
    for column in columns[2:]:
        total += column
    total -= 1
    return not np.any(np.abs(total) > SUMS_TO_ONE) and not any(np.any(column < 0) for column in columns)


def _is_setting(draft: Draft, column: Column, classes: Classes) -> bool:
    """caret writes its tuning values, such as a `cp` of 0.01, beside the probabilities."""
    could_be_class = (
        column.header in classes.names or not column.header.isalpha() or parse(column.header).form
    )
    if could_be_class or len(set(column.head)) > 1 or len(draft.table) < 4:
        return False
    values = draft.table.numbers(column)
    return bool(values.min() == values.max() != 0)


def _named_as_predictions(draft: Draft, found: list[ModelColumns]) -> list[ModelColumns]:
    """Where some columns are named as predictions, only those are. Empty where none is."""

    def is_named(each: ModelColumns) -> bool:
        column = each.columns[0]
        return len(each.read) > 1 or column in draft.flags or parse(column.header).is_prediction

    named = [each for each in found if is_named(each)]
    rest = [each for each in found if not is_named(each)] if named else []
    if all(each.is_label for each in named):  # As in `y_pred,y_score`.
        named += [each for each in rest if parse(each.columns[0].header).form is Form.GENERIC]
    if not draft.is_wide:
        return named
    usual = [
        e for e in rest if e not in named and vocabulary.USUALLY_A_MODEL.fullmatch(plain(e.columns[0].header))
    ]
    # One model is no comparison, so a flag that names just one adds it to the bare ones.
    return [] if len(named) == 1 and named[0].columns[0] in draft.flags else named + usual


def _one_form_a_model(draft: Draft, found: list[ModelColumns], wants_labels: bool) -> list[ModelColumns]:
    """Of a model's labels and its probabilities, keep those that the metric needs."""
    forms: dict[str, list[ModelColumns]] = {}
    for each in found:
        names_a_class = (
            len(found) == 2 and not each.is_label and parse(each.columns[0].header).form is Form.PROBABILITY
        )
        forms.setdefault("" if names_a_class else each.model.lower(), []).append(each)

    def suits(each: ModelColumns) -> bool:
        if each.confidence or wants_labels:
            return each.is_label or bool(each.confidence)
        is_whole = len(each.columns) == 1 and draft.holds(each.columns[0]) is Holds.WHOLE_NUMBERS
        return not (each.is_label or is_whole)

    kept = []
    for same in forms.values():
        suitable = [each for each in same if suits(each)] if len(same) > 1 else []
        kept += suitable or same
    return kept
