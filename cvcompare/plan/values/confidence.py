"""A column that says how sure a model is of its label, which is no probability of any one class."""

from dataclasses import replace

import numpy as np

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import parse, plain
from cvcompare.plan.plans import ModelColumns
from cvcompare.table import Column

_TELLING_LINES = 12  # Enough that a pattern in the values is no accident.


def is_confidence(label: Column, score: Column) -> bool:
    """Whether the two are named as a label and how sure the model is of it."""
    names = plain(label.header), plain(score.header)
    is_called_so = names[1] in vocabulary.CONFIDENCES and parse(label.header).is_prediction
    return is_called_so or names in vocabulary.LABELS_WITH_CONFIDENCE


def with_confidence(draft: Draft, found: list[ModelColumns], wants_labels: bool) -> list[ModelColumns]:
    """Join a label to its confidence. A metric of labels needs only the label, and so has no doubts."""
    single = [each for each in found if len(each.columns) == 1][:20]
    for label in (each for each in single if each.is_label):
        for score in (each for each in single if not each.is_label):
            called, sure = label.columns[0], score.columns[0]
            if is_confidence(called, sure):
                if not wants_labels:
                    _check_confidence(draft, called, sure)
                both = replace(label, model="", confidence=sure)
                return [both, *(each for each in found if each not in (label, score))]
            if not wants_labels and label.model == score.model and sure not in draft.flags:
                _check_probability(draft, called, sure)
    return found


def _check_confidence(draft: Draft, called: Column, sure: Column) -> None:
    """With a low threshold a confidence may fall below a half, but not on every line of one label."""
    values = draft.table.numbers(sure)
    for _, lines in draft.table.parts([called]) if np.any(values < 0.5) else []:
        others = np.delete(values, lines)
        if len(others) and np.nanmax(values[lines]) < min(np.nanmin(others), 0.75):
            raise InputError(
                f"{sure.name} in {draft.label} should be the confidence of {called.name}, and yet it is low "
                "for one label and high for the other.",
                f"If it is the probability of the positive class, pass {flag('--column', sure.name)}.",
            )


def _check_probability(draft: Draft, called: Column, sure: Column) -> None:
    """The probability of one class would fall below a half where the other is called."""
    table, values = draft.table, draft.table.numbers(sure)
    if len(table) < _TELLING_LINES or not table.varies(called) or np.any((values < 0.5) | (values > 1)):
        return
    first, second = flag("--column", sure.name), "rename it confidence"
    if parse(sure.header).model:  # There are other models in the file, which --column would leave out.
        first, second = flag("--role", sure.name, "prediction"), "save that of the positive class"
    raise InputError(
        f"{sure.name} in {draft.label} is never below 0.5. It may be the probability of the positive "
        f"class, or how sure the model is of {called.name}.",
        f"For the first, pass {first}. For the second, {second}.",
    )
