"""A column that says how sure a model is of its label, which is no probability of any one class."""

from dataclasses import replace
from itertools import product

import numpy as np

from cvcompare._util.text import plain
from cvcompare.errors import Choice
from cvcompare.options import Role
from cvcompare.read import vocabulary
from cvcompare.read.names import is_prediction, parse
from cvcompare.read.questions import as_role, question
from cvcompare.read.sheet import Sheet, without
from cvcompare.read.tidy import Values

_TELLING_LINES = 12  # Enough that a pattern in the values is no accident.


def _is_confidence(label: str, score: str) -> bool:
    """Whether the two are named as a label and how sure the model is of it."""
    is_called_so = plain(score) in vocabulary.CONFIDENCES and is_prediction(label)
    return is_called_so or (plain(label), plain(score)) in vocabulary.LABELS_WITH_CONFIDENCE


def label_beside(sheet: Sheet, score: str) -> list[str]:
    """The column of labels, if `score` is their confidence."""
    labels = [column for column in without(sheet.columns, [score]) if _is_confidence(column, score)]
    return labels if labels and not np.any(sheet.numbers(score) < 0.5) else []


def with_confidence(sheet: Sheet, found: list[Values], wants_labels: bool) -> list[Values]:
    """Join a label to its confidence. A metric of labels needs only the label, and so has no doubts."""
    labels = [each for each in found[:20] if each.is_label]
    for label, score in product(labels, [each for each in found[:20] if each.is_one_score]):
        if _is_confidence(label.column, score.column):
            if not wants_labels:
                _check_confidence(sheet, label.column, score.column)
            return [replace(label, model="", confidence=score.column), *without(found, [label, score])]
        if not wants_labels and label.model == score.model and score.column not in sheet.flags:
            _check_probability(sheet, label.column, score.column)
    return found


def _as_probability(score: str) -> Choice:
    label = f"{score} is the probability of the positive class"
    # --column would leave out the file's other models.
    return (
        as_role([score], Role.PREDICTION, label) if parse(score).model else Choice(label, ["--column", score])
    )


def _check_confidence(sheet: Sheet, label: str, score: str) -> None:
    """With a low threshold a confidence may fall below a half, but not on every line of one label."""
    values = sheet.numbers(score)
    for lines in sheet.parts(label).values() if np.any(values < 0.5) else ():
        others = np.delete(values, lines)
        if len(others) and np.all(values[lines] < min(np.nanmin(others, initial=1), 0.75)):
            problem = (
                f"{score} in {sheet.label} should be the confidence of {label}, and yet it is low for one "
                "label and high for the other."
            )
            raise question(sheet, problem, [_as_probability(score)], [label, score])


def _check_probability(sheet: Sheet, label: str, score: str) -> None:
    """The probability of one class would fall below a half where the other is called."""
    values = sheet.numbers(score)
    if len(sheet) >= _TELLING_LINES and sheet.varies(label) and not np.any((values < 0.5) | (values > 1)):
        problem = (
            f"{score} in {sheet.label} is never below 0.5. It may be the probability of the positive class, "
            f"or how sure the model is of {label}."
        )
        fix = "If it is how sure the model is, call it confidence, or save the probability in its place."
        raise question(sheet, problem, [_as_probability(score)], [label, score], fix)
