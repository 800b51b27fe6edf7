"""Which columns make up each model's predictions."""

from dataclasses import replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.metrics import COMPUTED, Takes
from cvcompare.read import vocabulary
from cvcompare.read.cells.numbers import looks_numeric, sample_numbers
from cvcompare.read.layout.columns import Column, with_role
from cvcompare.read.layout.measure import asked_metric
from cvcompare.read.layout.value import Company, Value
from cvcompare.read.options import Options
from cvcompare.read.vocabulary import Role
from cvcompare.text import listing

_READABLE = ("mse", "rmse", "mae", "rmsle", "r2", "logloss", "brier", "accuracy", "f1", "auc")
SUMS_TO_ONE = 0.021  # Probabilities may have been rounded to two places.
_TELLING_LINES = 12  # Enough that a pattern in the values is no accident.


def prediction_values(
    label: str, offered: list[Column], columns: list[Column], options: Options, company: Company
) -> list[Value]:
    if not offered:
        return []
    metric = asked_metric(options)
    if metric is None or metric.name not in COMPUTED or metric.name not in _READABLE:
        targets = listing(column.name for column in with_role(columns, Role.TARGET)) or "a target"
        problem = f"cvcompare cannot compute {options.metric} from them" if metric else "they need a metric"
        raise InputError(
            f"{label} holds predictions of {targets}, and {problem}.",
            f"Pass --metric with {listing(_READABLE, 20, last='or')}. "
            "If the values are scores already, pass --column COL and --better lower or higher.",
        )
    if len(offered) == 1 and _is_never_unsure(
        offered[0]
    ):  # --column may name the confidence without its label.
        offered = [c for c in columns if vocabulary.is_confidence(c.header, offered[0].header)] + offered
    numeric = [column for column in offered if not column.is_text]
    if metric.takes is Takes.NUMBERS:
        values = [_alone(column) for column in offered if column.flagged or not column.is_text]
        return _evident(values, columns, company)
    wants_labels = metric.takes in (Takes.LABELS, Takes.BINARY_LABELS)
    classes = {cell for target in with_role(columns, Role.TARGET) for cell in target.filled}
    values = [replace(v, is_label=wants_labels and _holds_words(v)) for v in _by_classes(numeric, classes)]
    values += [
        replace(_alone(c), is_label=True)
        for c in offered
        if c.is_text and (c.parsed.prediction or not classes.isdisjoint(c.filled) or not numeric)
    ]
    values = _evident(_with_confidence(values, wants_labels), columns, company)
    return sorted(_one_form_a_model(values, wants_labels), key=lambda value: value.columns[0].place)


def _alone(column: Column) -> Value:
    return Value(column.parsed.model, (column,))


def _holds_words(value: Value) -> bool:
    cells = value.columns[0].filled
    fractions = (cell for cell in cells if "." in cell and looks_numeric(cell))
    return len(value.columns) == 1 and not all(map(looks_numeric, cells)) and not any(fractions)


def _is_hard(value: Value) -> bool:
    """Whether it gives labels only."""
    column = value.columns[0]
    return len(value.read) == 1 and (
        value.is_label or column.is_whole or column.all_match(vocabulary.TRUE_OR_FALSE)
    )


def _by_classes(columns: list[Column], classes: set[str]) -> list[Value]:
    """Neighbouring columns that sum to 1 on each line are one model's class probabilities."""
    if len(columns) < 2:
        return list(map(_alone, columns))
    shares = [sample_numbers(column.cells) for column in columns]
    values, start = [], 0
    while start < len(columns):
        end, total = start + 1, np.zeros(1)
        for at in range(start, len(columns)):
            total = total + shares[at]
            impossible = np.any(total > 1 + SUMS_TO_ONE) or np.any(shares[at] < 0) or np.all(np.isnan(total))
            if impossible or _is_setting(columns[at], classes):
                break
            if not np.any(total < 1 - SUMS_TO_ONE) and not all(c.is_whole for c in columns[start : at + 1]):
                end = at + 1
        run = columns[start:end]
        words = [vocabulary.words(column.parsed.model) for column in run]
        shared = " ".join(word for word in words[0] if all(word in own for own in words))
        values.append(Value(shared, tuple(run)) if len(run) > 1 else _alone(run[0]))
        start = end
    return values


def _is_setting(column: Column, classes: set[str]) -> bool:
    """caret writes its tuning values, such as a `cp` of 0.01, beside the probabilities."""
    named_like_a_class = column.header in classes or not column.header.isalpha() or column.parsed.prediction
    return (
        len(set(column.cells)) == 1
        and len(column.cells) > 3
        and not named_like_a_class
        and "0" not in column.cells
    )


def _is_never_unsure(column: Column) -> bool:
    return bool(np.all(np.abs(sample_numbers(column.filled) - 0.75) <= 0.25))


def _with_confidence(values: list[Value], wants_labels: bool) -> list[Value]:
    """Join a label to the column that says how sure the model is of it."""
    known = [v for v in values if len(v.columns) == 1 and not v.columns[0].parsed.model.strip()][:10]
    known += [v for v in values if vocabulary.plain(v.columns[0].header) in ("confidence", "conf")]
    for label in filter(_is_hard, known):
        for score in known:
            called, sure = label.columns[0], score.columns[0]
            # The probability of one class would fall below a half where the other is called.
            by_values = (
                not _is_hard(score) and len(sure.cells) >= _TELLING_LINES and len(set(called.filled)) > 1
            )
            by_values = by_values and _is_never_unsure(sure)
            if score is not label and (by_values or vocabulary.is_confidence(called.header, sure.header)):
                both = Value("", (called,), is_label=True, confidence=None if wants_labels else sure)
                return [both, *(value for value in values if value not in (label, score))]
    return values


def _evident(values: list[Value], columns: list[Column], company: Company) -> list[Value]:
    """Where some columns are plainly predictions, the others are features, unless they look like those."""

    def is_plain(value: Value) -> bool:
        column = value.columns[0]
        return len(value.read) > 1 or column.flagged or column.parsed.prediction

    plain = [value for value in values if is_plain(value)]
    if not plain or len(plain) == len(values):
        return values
    if all(map(_is_hard, plain)):  # As in `y_pred,y_score`.
        plain += [value for value in values if value.columns[0].parsed.generic and value not in plain]
    if not company.alone or with_role(columns, Role.MODEL):
        return plain
    kept = set(plain)
    return [value for value in values if value in kept or _resembles(value, plain[0])]


def _resembles(value: Value, model: Value) -> bool:
    if value.is_label or model.is_label or len(model.read) > 1:
        return (
            value.is_label
            and model.is_label
            and not set(value.columns[0].cells).isdisjoint(model.columns[0].cells)
        )
    ours, theirs = (sample_numbers(each.columns[0].filled) for each in (value, model))
    ours, theirs = ours[np.isfinite(ours)], theirs[np.isfinite(theirs)]
    if not len(ours) or not len(theirs):
        return True
    reach = max(float(np.ptp(theirs)), abs(float(theirs.mean())))
    return bool(theirs.min() - reach <= ours.min() and ours.max() <= theirs.max() + reach)


def _one_form_a_model(values: list[Value], wants_labels: bool) -> list[Value]:
    """Of a model's labels and its probabilities, keep those that the metric needs."""
    forms: dict[str, list[Value]] = {}
    for value in values:
        names_a_class = not _is_hard(value) and len(values) == 2 and value.columns[0].parsed.probability
        forms.setdefault("" if names_a_class else value.model.lower(), []).append(value)
    return [
        value
        for same_model in forms.values()
        for value in [v for v in same_model if _is_hard(v) == wants_labels or v.columns[0].flagged]
        or same_model
    ]
