"""--fill: a value in place of each that a model lacks, whether its cell is empty or its line is missing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Ints
from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.files.numbers import is_missing
from cvcompare.read.pairing.gaps import find_gaps
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.sheet import Sheet, among, without
from cvcompare.read.tidy import Model
from cvcompare.read.values.choosing import Contest

Align = Callable[[Sequence[Sheet], Options], Paired]


def on_every_row(align: Align, runs: Sequence[Sheet], baseline: Model, options: Options) -> Paired:
    """Pair the runs, each with an empty line for every row that only others have."""
    # This refuses ids that are no mere gaps: those that repeat, are shifted by one, or have none in common.
    shared = align(runs, replace(options, drop_incomplete=True))
    if not shared.dropped and not shared.incomplete.any():
        return shared
    if not runs[0].plan.key:
        return align(runs, options)
    whole, shortest = reduce(_with_lines_of, runs), min(baseline.runs.values(), key=len)
    if options.gated and len(shortest) < len(whole):
        rows = whole.name_lines(whole.plan.key, _lacking(shortest, whole), "row")
        raise InputError(
            f"The baseline, {baseline.name}, has no line for {rows}, and a gate does not --fill rows that "
            "the baseline never saw.",
            "Score the baseline on those rows, or leave them out with --where.",
        )
    paired = align([_with_lines_of(run, whole) for run in runs], options)
    return replace(paired, sheets=dict(zip(shared.sheets, paired.every, strict=True)))


def _lacking(sheet: Sheet, other: Sheet) -> Ints:
    return np.flatnonzero(~other.key().are_in(sheet.key()))


def _with_lines_of(sheet: Sheet, other: Sheet) -> Sheet:
    """What describes a row, such as its target, is copied from the other input."""
    if not len(lines := _lacking(sheet, other)):
        return sheet
    added = other.take(lines)
    copied = without(sheet.columns, sheet.with_role(Role.VALUE, Role.PREDICTION))
    theirs = dict(zip([*copied, *sheet.plan.key], [*copied, *other.plan.key], strict=True))
    frame = {
        column: cells.as_column(cells.as_array(sheet[column]), added.cells_or_gaps(theirs.get(column, "")))
        for column in sheet.columns
    }
    return replace(sheet, frame=pd.DataFrame(frame).set_axis(sheet.frame.index.append(added.frame.index)))


def with_gaps_filled(paired: Paired, contest: Contest, value: str) -> Paired:
    """A target is never filled, and nor is a word among numbers."""
    gaps, sheets, marks = find_gaps(paired, contest), dict(paired.sheets), defaultdict(list)
    for model in contest.models:
        for run in model.runs.values():
            sheet, filled = paired.sheets[run], np.zeros(len(paired.baseline), bool)
            for _, column in among(((sheet, column) for column in model.values.read), gaps):
                lines = np.flatnonzero(gaps[sheet, column])
                lines = lines[list(map(is_missing, cells.as_strings(sheet[column].iloc[lines])))]
                sheets[run] = _with_value(sheets[run], column, lines, value, is_label=model.values.is_label)
                filled[lines] = True
            marks[model.name].append(filled)
    return replace(paired, sheets=sheets, filled=marks)


def _with_value(sheet: Sheet, column: str, lines: Ints, value: str, *, is_label: bool) -> Sheet:
    number = cells.as_numbers(cells.from_strings([value]))[0]
    if not is_label and not np.isfinite(number):
        raise InputError(f"{flag('--fill', value)} is not a number, and {column} in {sheet.label} needs one.")
    if is_label or sheet.is_string(column):
        own = cells.as_text(sheet[column]).copy()
        own.iloc[lines] = cells.spelled_as_label(value)
    else:
        own = sheet[column].copy()
        own.iloc[lines] = number
    return replace(sheet, frame=sheet.frame.assign(**{column: own.array}))
