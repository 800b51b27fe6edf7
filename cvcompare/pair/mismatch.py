"""The errors of pairing. Each names the file and the ids, and shows the flag that settles it."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.text import counted, shortened
from cvcompare.errors import InputError
from cvcompare.plan.plans import Plan
from cvcompare.table import Column, Table
from cvcompare.table.numbers import is_ambiguous, is_missing

_NOT_UNDER_A_GATE = "A gate does not take --drop-incomplete, which would judge a model only where it worked."


def unequal_lengths(baseline: Table, other: Table, plan: Plan) -> InputError:
    """For inputs that were to pair by position."""
    empty = [
        table
        for table in (baseline, other)
        if len(table.columns) == 1 and "" in table.cells(table.columns[0], np.arange(min(len(table), 1000)))
    ]
    fix = "Save an id column in each, or name it with --id COL."
    return InputError(
        f"{baseline.label} has {counted(len(baseline), plan.unit)} and {other.label} has {len(other):,}, so "
        "they cannot be paired by position.",
        f"{empty[0].label} has empty lines, which count as missing values. Remove them."
        if empty
        else fix + _runs_hint(plan),
    )


def _runs_hint(plan: Plan) -> str:
    could_be_runs = plan.per_split and (plan.split_by_seed or not plan.key.row)
    return " If each value is one training run on the same test set, pass --runs." if could_be_runs else ""


def missing_ids(lacks: dict[Table, str], has: Table, other: Table, common: int, plan: Plan) -> InputError:
    """`lacks` gives the ids that either input has no value for."""
    fixes = ["Add what is missing" if common else "Name the right column with --id COL"]
    if common and not plan.gated:
        fixes.append(f"pass --drop-incomplete to compare the {common:,} that they share")
    if len(has) == len(other):
        fixes.append("pass --by-position if the lines are in the same order and only labelled differently")
    return InputError(
        ", and ".join(f"{table.label} has no value for {ids}" for table, ids in lacks.items())
        + f" ({has.label} has {counted(len(has), plan.unit)}, {other.label} has {len(other):,}).",
        f"{', or '.join(fixes)}.{_runs_hint(plan)}"
        + (f" {_NOT_UNDER_A_GATE}" if plan.gated and common else ""),
    )


def refuse_shift_by_one(
    baseline: Table, ours: Sequence[Column], other: Table, theirs: Sequence[Column]
) -> None:
    """Dropping the two ends would pair each line with its neighbour."""
    if len(baseline) != len(other):
        return
    for a, b in zip(baseline.key(ours), other.key(theirs), strict=True):
        are_numbers = isinstance(a, np.ndarray) and isinstance(b, np.ndarray)
        if are_numbers and {int(a.min()), int(b.min())} == {0, 1} and np.ptp(a) == np.ptp(b):
            raise InputError(
                f"Of {baseline.label} and {other.label}, one counts from 0 and the other from 1.",
                "Number them alike, or pass --by-position if the lines are in the same order.",
            )


def repeated_ids(table: Table, key: Sequence[Column], plan: Plan) -> InputError:
    return InputError(
        table.name_repeats(key, plan.unit),
        "Remove the repeats, or keep one kind of line with --where COL=VALUE.",
    )


def refuse_gaps(
    table: Table, column: Column, key: Sequence[Column], places: Ints, holds_labels: bool, plan: Plan
) -> None:
    """Refuse the cells at `places`, which have no value, unless they are gaps that may be dropped."""
    part = table.take(places)
    at, written = (np.empty(0, np.intp), []) if holds_labels else part.words(column)
    if words := [(place, word) for place, word in zip(at, written, strict=True) if not is_missing(word)]:
        cell, ids = words[0][1], table.name_lines(key, places[[place for place, _ in words]], plan.unit)
        if is_ambiguous(cell):
            raise InputError(
                f"{table.label} has {cell!r} in {column.name} for {ids}, where the mark may be for decimals "
                "or for thousands.",
                "Say which mark is the decimal one: --decimal , or --decimal .",
            )
        raise InputError(
            f"{table.label} has {shortened(cell)!r} in {column.name} for {ids}, and that is not a number.",
            "Correct it." if plan.gated else "Correct it, or empty the cell and pass --drop-incomplete.",
        )
    if not plan.drop_incomplete:
        cell = table.cells(column, places[:1])[0]
        dropping = f", or pass --drop-incomplete to compare only the {plan.unit}s that every model has."
        raise InputError(
            f"{table.label} has no usable value in {column.name} for "
            f"{table.name_lines(key, places, plan.unit)}: the cell is "
            f"{repr(cell) if cell else 'empty or NaN'}.",
            f"Fill it in. {_NOT_UNDER_A_GATE}" if plan.gated else f"Fill it in{dropping}",
        )


def dropped_under_gate(dropped: Sequence[str]) -> InputError:
    return InputError(
        f"--drop-incomplete would leave out {'; '.join(dropped[:3])}, and a gate must not judge a model "
        "only where it worked.",
        "Fill in what is missing, or choose the lines on purpose with --where.",
    )
