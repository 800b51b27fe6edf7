"""Checks that each line is a unit of its own: no summary of the others, and no copy."""

import math
import re
from collections.abc import Sequence

import numpy as np
lazy import pandas as pd

from cvcompare._util.arrays import Array
from cvcompare._util.text import listing, words
from cvcompare.data import Measured, PairedData, Unit
from cvcompare.findings import Finding
from cvcompare.metrics import Takes
from cvcompare.options import Options, Role

_AVERAGES = {"avg", "average", "mean", "overall"}
_TOTALS = {"total", "sum", "all", "median", "oof"}  # Only as a whole name: total_text is a data set.
_FEWEST_NAMED = 5  # Among fewer splits, one may well lie at the mean of the others.
_PROBES = 12
_BEYOND_CHANCE = 500


def named_as_a_summary(measured: Measured, options: Options) -> Finding | None:
    data = measured.data
    if Role.SPLIT in (column.role for column in options.columns) and options.per_split:
        return None  # The user has said that these are splits.
    if options.per_split:
        labels = [label for column in data.columns(Unit.SPLIT, Unit.SEGMENT) for label in column.labels]
        names = list(filter(_names_a_summary, dict.fromkeys(labels)))
    else:
        (last,) = measured.notes.name_rows(np.array([len(data) - 1]))
        names = [last] if last.lower() in (_AVERAGES | {"total", "sum"}) else []
    return (
        _summary(f"{listing(map(repr, names), 3)} is named like a summary", data, options) if names else None
    )


def _names_a_summary(label: str) -> bool:
    """The label of a split may be in several parts, as in `iris/Total`."""
    return not _AVERAGES.isdisjoint(words(label)) or not _TOTALS.isdisjoint(label.lower().split("/"))


def mean_of_the_others(measured: Measured, options: Options) -> Finding | None:
    """As where a suite has a line above those of its tasks."""
    data = measured.data
    splits = data.columns(Unit.SPLIT)
    if not splits or len(data) < _FEWEST_NAMED or all(map(re.compile(r".*\d").fullmatch, splits[0].labels)):
        return None
    table = np.array([model.runs[0] for model in data.models])
    for end in (0, -1):
        others = np.delete(table, end, axis=1)
        if np.all(np.abs(table[:, end] - others.mean(axis=1)) < others.std(axis=1) / 100):
            return _summary(f"{splits[0].labels[end]!r} is the mean of the other lines", data, options)
    return None


def _summary(seen: str, data: PairedData, options: Options) -> Finding:
    problem = f"In {data.models[0].origins[0].label}, {seen}, and would count as one more {options.unit}."
    return Finding("summary-line", problem, "Remove the line, or leave it out with --where 'COL!=NAME'.")


def copied_lines(measured: Measured, options: Options) -> Finding | None:
    """Copies make a test surer than it has cause to be."""
    if options.per_split:
        times = _copies_of_splits(measured.data, options)
        mend = "Keep one copy, with --where, and shuffle the rows anew for each repeat."
    else:
        times = _copies_of_rows(measured, options)
        mend = "Keep one copy or, if a row is scored several times, name its id with --id COL."
    if times == 1:
        return None
    what = "value of the target" if _shows_only_in_the_target(measured) else options.unit
    problem = (
        f"Every {what} comes up {times} times, or a multiple of that, and each would count as new evidence."
    )
    return Finding("copies", problem, mend)


def _copies_of_splits(data: PairedData, options: Options) -> int:
    is_one_test = options.independent and not data.columns(Unit.SEGMENT)
    is_tested = is_one_test or not options.given.isdisjoint(["folds", "test_fraction", "rolling"])
    return _times_over([model.runs[0] for model in data.models], fewest=4) if is_tested else 1


def _shows_only_in_the_target(measured: Measured) -> bool:
    """In repeated cross-validation with no ids, the predictions differ from repeat to repeat."""
    return measured.data.metric.takes is Takes.NUMBERS and not measured.notes.paired_by


def _copies_of_rows(measured: Measured, options: Options) -> int:
    data, target = measured.data, measured.data.target
    if options.independent or data.columns(Unit.GROUP) or data.lines_per_row > 1:
        return 1
    if target and _shows_only_in_the_target(measured):
        are_whole = np.array_equal(target.y_true[:1000], target.y_true[:1000].round())
        return _times_over([target.y_true], fewest=30 if are_whole else 10)
    arrays = [model.runs[0] for model in data.models] + ([target.y_true] if target else [])
    return _times_over(arrays, fewest=30)


def _times_over(arrays: Sequence[Array], fewest: int) -> int:
    """How many times over the lines are there, if `fewest` differ and it cannot be chance. Else 1."""
    columns = [array.reshape(len(array), -1)[:, 0] for array in arrays]
    times = len(columns[0])
    for line in range(min(times, _PROBES)):  # Nearly always, a line or two show that there are no copies.
        times = math.gcd(times, _count_like(columns, line))
        if times == 1:
            return 1
    frame = pd.DataFrame(dict(enumerate(columns)), copy=False)
    codes = frame.groupby(list(frame), sort=False, dropna=False).ngroup().to_numpy()
    counts = np.bincount(codes)
    times = int(np.gcd.reduce(counts))
    is_in_order = np.all(codes.reshape(times, -1) == codes[: len(codes) // times])
    is_no_chance = is_in_order or (len(counts) - 1) * math.log(times) > math.log(_BEYOND_CHANCE)
    return times if len(counts) >= fewest and is_no_chance else 1


def _count_like(columns: Sequence[Array], line: int) -> int:
    alike = np.flatnonzero(columns[0] == columns[0][line])
    for column in columns[1:]:
        alike = alike[column[alike] == column[line]]
    return len(alike)


def identical_runs(measured: Measured, options: Options) -> Finding | None:
    """A model with no randomness gives these too."""
    names = [model.name for model in measured.data.models if _are_identical(model.runs)]
    if options.per_split or not names:
        return None
    problem = f"The runs of {listing(names, 3)} are identical, so they show none of the luck of training."
    return Finding("copies", problem, "If training is random, check that the seed was used.", stops=False)


def _are_identical(runs: Sequence[Array]) -> bool:
    return len(runs) > 1 and all(np.array_equal(run, runs[0]) for run in runs[1:])
