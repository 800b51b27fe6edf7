"""Whether the values beside a target are predictions or scores. Where they could be either, it asks."""

import numpy as np

from cvcompare._util.text import listing, words
from cvcompare.errors import InputError
from cvcompare.metrics import Metric, Takes
from cvcompare.metrics.asked import Asked, could_be
from cvcompare.metrics.spelling import metric_in
from cvcompare.options import Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.names import Name, is_prediction, parse
from cvcompare.read.questions import as_metric, as_role, question
from cvcompare.read.sheet import Sheet, alike, among, find, only, without
from cvcompare.read.values.scores import grades_of, measured_columns, picked_columns
from cvcompare.read.vocabulary import Form, Kind

_FOR_NUMBERS = ["rmse", "mae", "r2"]
_FOR_LABELS = ["accuracy", "f1_macro"]


def holds_predictions(sheet: Sheet, asked: Asked | None, target: Sheet, options: Options) -> bool:
    """They are predictions unless they are named as scores. `target` is the input that holds the target."""
    picked = picked_columns(sheet, options)
    pool, computed = picked or sheet.free, asked.computed if asked else None
    if sheet.flagged(Role.VALUE):
        return False
    if among(pool, sheet.flagged(Role.PREDICTION)):
        return True
    if asked and find(pool, asked.name) and asked.metric.per_row:
        return False
    if scores := _named_as_scores(sheet, pool, asked, computed):
        return not picked and _are_beside_predictions(sheet, scores, asked)
    are_declared_scores = picked and options.given & {"better", "truth"} == {"better"} and not computed
    return not are_declared_scores and not sheet.having(_is_a_grade, pool, pool, target, computed)


def _named_as_scores(
    sheet: Sheet, pool: list[str], asked: Asked | None, computed: Metric | None
) -> dict[str, Name]:
    measured = only(measured_columns(sheet, asked), pool)
    scores = {column: name for column, name in measured.items() if name.model or _is_per_row(name)}
    either = sheet.having(_could_be_either, scores, computed)
    # Where other columns are named as predictions, these are scores, unless they are named so too.
    if either and (any(map(_says_prediction, either)) or not any(map(is_prediction, pool))):
        raise _predictions_or_scores(sheet, either)
    return scores


def _is_per_row(name: Name) -> bool:
    return name.metric is not None and name.metric.per_row


def _says_prediction(column: str) -> bool:
    return not vocabulary.PREDICTION.isdisjoint(words(column))


def _could_be_either(sheet: Sheet, column: str, computed: Metric | None) -> bool:
    """A model may be named after what it was trained for, as `resnet_bce` is."""
    metric = metric_in(column)
    if metric is None or not parse(column).model or words(column)[-1] in vocabulary.PLAIN_LOSS:
        return False
    if _says_prediction(column) or not metric.per_row:  # One row has no AUC.
        return True
    if metric.takes is None or metric.better != "lower":
        return False
    family = list(map(sheet.numbers, alike(sheet.free, metric_in, [metric])))
    return (computed or metric).takes is not Takes.PROBABILITIES or not np.any(np.concatenate(family) > 1)


def _predictions_or_scores(sheet: Sheet, columns: list[str]) -> InputError:
    problem = f"In {sheet.label}, {listing(columns)} may be predictions of the target, or each row's score."
    return question(
        sheet, problem, [as_role(columns, Role.PREDICTION), as_role(columns, Role.VALUE)], columns
    )


def _are_beside_predictions(sheet: Sheet, scores: dict[str, Name], asked: Asked | None) -> bool:
    """Whether there are predictions to compute the metric from, and no scores of it."""
    names = list(scores.values())
    if asked is None or asked.computed is None or asked.metric.name in (name.family for name in names):
        return False
    rest = without(sheet.free, scores)
    if any(map(is_prediction, rest)):
        return True
    # --metric may name a column called "loss", but hardly a feature such as "capital-loss".
    is_feature = len(names) == 1 and names[0].model
    could_be_it = asked.metric.per_row and all(could_be(name.metric, asked.metric) for name in names)
    return bool(is_feature or not could_be_it) and not all(map(sheet.is_text, rest))


def _is_a_grade(sheet: Sheet, column: str, pool: list[str], target: Sheet, computed: Metric | None) -> bool:
    """Whether a column called score grades each answer, and is no prediction of the target."""
    if parse(column).form is not Form.GENERIC or not (targets := target.of_kind(Kind.TARGET)):
        return False
    is_zero_or_one = sheet.is_whole(column) and not without(sheet.distinct(column), ["0", "1", ""])
    answers, grades = list(filter(is_prediction, pool)), grades_of(sheet, column)
    if answers and computed:  # Only a grader can say whether an answer in words is right.
        return (
            computed.name == "accuracy"
            and all(map(sheet.is_text, answers))
            and bool(is_zero_or_one or grades)
        )
    if grades:
        return bool(without(sheet.distinct(column), target.distinct(targets[0])))
    return _is_no_label(sheet, column, target, computed, is_zero_or_one)


def _is_no_label(
    sheet: Sheet, column: str, target: Sheet, computed: Metric | None, is_zero_or_one: bool
) -> bool:
    """One number a row cannot call one of many classes. With two classes, 0 and 1 can."""
    classes = target.of_kind(Kind.TARGET)[0]
    if not is_zero_or_one and (sheet.is_text(column) or not target.is_text(classes)):
        return False
    if target.count(classes) > 2:
        return True
    if is_zero_or_one and computed and computed.takes is Takes.LABELS:
        raise _predictions_or_scores(sheet, [column])
    return False


def needs_a_metric(sheet: Sheet, target: Sheet) -> InputError:
    """For predictions with no --metric. The choices suit the target and the predictions."""
    targets = target.of_kind(Kind.TARGET) or among(sheet.plan.submitted, target.columns)
    has_scores = any(map(sheet.has_fractions, sheet.free))
    if all(map(target.has_fractions, targets)):
        names = _FOR_NUMBERS
    elif target.is_whole(targets[0]) and target.count(targets[0]) > 2:
        names = _FOR_NUMBERS + _FOR_LABELS if has_scores else _FOR_LABELS + _FOR_NUMBERS
    else:
        names = ["auc", "logloss", "brier"] * has_scores + [*_FOR_LABELS, "f1"]
    problem = f"{sheet.label} holds predictions, and they need a metric."
    fix = "Other metrics work too. If the values are scores already, pass --column COL and --better."
    return question(sheet, problem, map(as_metric, names), targets + sheet.free, fix)
