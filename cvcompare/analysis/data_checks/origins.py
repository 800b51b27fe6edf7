"""Checks on where the values came from: which file, and whether the run that made them failed."""

import re

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.text import counted, listing, words
from cvcompare.data import Measured, ModelValues, StatusColumn
from cvcompare.findings import Finding
from cvcompare.options import Options

_FAILED_STATUS = re.compile(
    r"(?i)\b(oom|out of memory|fail\w*|error\w*|exception|time ?out|timed out"
    r"|crash\w*|diverged|killed|[45]\d\d)\b"
)
_NO_FAILURE = re.compile(r"(?i)|0|false|no|ok|none|null|nan|n/?a|<na>|-|success\w*|\[\]|\{\}")


def truth_as_a_model(measured: Measured, _: Options) -> Finding | None:
    target = measured.data.target
    for model in measured.data.models:
        for origin in model.origins:
            if target and origin == target.origin:
                problem = f"The target in {origin.label} is also read as the predictions of {model.name}."
                return Finding("same-input", problem, "Check the paths and patterns.", models=[model.name])
    return None


def one_file_as_two_models(measured: Measured, options: Options) -> Finding | None:
    """With one file each and no gate, the report itself shows that the two are identical."""
    owners: dict[object, ModelValues] = {}
    for model in measured.data.models:
        for origin in model.origins:
            other = owners.setdefault(origin, model)
            if other is not model and (options.gated or len(model.origins + other.origins) > 2):
                problem = f"{origin.label} is read twice, for both {other.name} and {model.name}."
                return Finding("same-input", problem, "Check the paths and patterns.")
    return None


def failed_rows(measured: Measured, options: Options) -> Finding | None:
    """A call that failed is often saved with a score of 0, which makes the other model win."""
    data = measured.data
    failures = [(model, column, _failures(column)) for model in data.models for column in model.statuses]
    for model, column, marks in failures:
        alike = [other for other, _, theirs in failures if np.array_equal(marks, theirs)]
        is_of_the_rows = len(alike) >= len(data.models) and set(alike) == set(data.models)
        if marks.any() and not is_of_the_rows and not _is_the_grade(column, marks, data.metric.sign):
            lines = np.flatnonzero(marks)
            return Finding(
                "failed-rows",
                f"{column.name} marks {counted(len(lines), 'line')} of {model.name} as failed, and yet each "
                f"has a value{_examples(measured, lines, options)}.",
                "Run those lines again, or empty their values and pass --drop-incomplete.",
                models=[model.name],
            )
    return None


def _examples(measured: Measured, lines: Ints, options: Options) -> str:
    """Under --runs, the models' lines are not paired, and so have no names."""
    return "" if options.runs else f": {listing(measured.notes.name_rows(lines[:4]), 3, len(lines))}"


def _failures(column: StatusColumn) -> Mask:
    """A status says failed in so many words. In a column of errors, anything but "none" is one."""
    if words(column.name)[-1] in ("status", "state"):
        is_failure = [bool(_FAILED_STATUS.search(label.replace("_", " "))) for label in column.labels]
    else:
        is_failure = [not _NO_FAILURE.fullmatch(label) for label in column.labels]
    return np.asarray(np.take(is_failure, column.codes) & column.has_value)


def _is_the_grade(column: StatusColumn, marks: Mask, sign: int) -> bool:
    """As where the status is "fail" for each wrong answer."""
    if column.scores is None:
        return False
    scores = sign * column.scores
    return np.array_equal(marks, scores < np.nanmax(scores))
