"""Which rows go together: their groups, times, repeats and folds."""

from dataclasses import replace

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.text import plain
from cvcompare.data import Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.names import is_a_try, kind_of
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.questions import as_role, blank_cells, question
from cvcompare.read.sheet import Sheet, alike, named_in, without
from cvcompare.read.times import time_order
from cvcompare.read.units.keys import is_cutoff
from cvcompare.read.vocabulary import MISSING_LABELS, Kind

FEWEST_VALUES = 5  # For a column to count as groups or time without a flag.
FEWEST_IN_A_SERIES = 10  # Fewer times than this are taken as groups.


def rows_of_lines(paired: Paired) -> Ints | None:
    """Where a row may have several lines: the number of each line's row."""
    plan = paired.baseline.plan
    has_tries = plan.numbered and not paired.baseline.flagged(Role.GROUP)
    return paired.baseline.codes(*plan.ids) if len(plan.key) > len(plan.ids) or has_tries else None


def dependence_columns(paired: Paired, rows: Ints | None, options: Options) -> list[UnitColumn]:
    declared = named_in(paired.every, lambda sheet: sheet.flagged(Role.GROUP))
    columns = [_declared_groups(paired, name) for name in declared]
    times, unordered = (
        _times(paired, for_blocks=bool(options.blocks))
        if options.blocks or not options.independent
        else ([], [])
    )
    if options.blocks:
        columns.append(_declared_blocks(paired, times.pop(0) if times else None, rows, options.blocks))
    if (
        rows is not None
        and rows.max() + 1 < len(rows)
        and not any(_lies_within(rows, each.values) for each in columns)
    ):
        repeats = [UnitColumn(Unit.REPEAT, "/".join(paired.baseline.plan.ids), rows)]
    else:
        repeats = []
    if not options.independent:
        columns += _undeclared_groups(paired, declared, unordered) + list(map(_undeclared_times, times))
    return columns + repeats


def _lies_within(rows: Ints, groups: Ints) -> bool:
    """Whether the groups already keep the lines of each row together."""
    group_of = np.empty(int(rows.max()) + 1, groups.dtype)
    group_of[rows] = groups
    return np.array_equal(group_of[rows], groups)


def _declared_groups(paired: Paired, name: str) -> UnitColumn:
    (sheet, column), *others = paired.holders(name)
    paired.assign(name, Role.GROUP)
    if len(blank := np.flatnonzero(cells.are_blank(sheet[column]))):
        raise blank_cells(sheet, column, blank)
    for other, theirs in others:
        if not _cut_alike(sheet, [column], other, [theirs]):
            raise InputError(
                f"{sheet.label} and {other.label} put the rows in different groups of {name}.",
                "Save an id column in each, and check that the ids mean the same rows in both.",
            )
    if sheet.count(column) < 2:
        raise InputError(
            f"Every row has the same {name}, and --group needs two groups or more.", "Leave it out."
        )
    return UnitColumn(Unit.GROUP, name, sheet.codes(column))


def _cut_alike(sheet: Sheet, ours: list[str], other: Sheet, theirs: list[str]) -> bool:
    """Parts that are only labelled differently are the same."""
    return sheet.ids(ours).equals(other.ids(theirs)) or np.array_equal(
        sheet.codes(*ours), other.codes(*theirs)
    )


def _alone_where_missing(codes: Ints, missing: Ints) -> Ints:
    if not len(missing):
        return codes
    codes = codes.astype(np.int64)
    codes[missing] = codes.max() + 1 + np.arange(len(missing))
    return codes


def _undeclared_groups(paired: Paired, declared: list[str], unordered_times: list[str]) -> list[UnitColumn]:
    plan, found = paired.baseline.plan, []
    taken = [*declared, *without(plan.key, plan.ids), *plan.key[: len(plan.ids) == 1]]
    names = named_in(paired.every, lambda sheet: sheet.of_kind(Kind.ENTITY, Kind.ID))
    for name in without(dict.fromkeys([*names, *unordered_times]), taken):
        sheet, column = paired.holders(name)[0]
        is_own_key = sheet.plan.key == [column]
        if not is_own_key and not sheet.identified_by(column) and sheet.count(column) >= FEWEST_VALUES:
            missing = np.flatnonzero(cells.among(sheet[column], MISSING_LABELS))
            found.append(
                UnitColumn(Unit.UNDECLARED_GROUP, name, _alone_where_missing(sheet.codes(column), missing))
            )
            paired.assign(name, Role.GROUP, "its name says what a row belongs to, and its values repeat")
    return found


def _time_columns(sheet: Sheet) -> list[str]:
    columns = sheet.of_kind(Kind.TIME) + alike(sheet.flagged(Role.ID), kind_of, [Kind.TIME])
    return without(columns, filter(is_cutoff, columns))


def _times(paired: Paired, *, for_blocks: bool) -> tuple[list[UnitColumn], list[str]]:
    """Each row's place among the distinct times, or -1. A flagged column comes first, and then the finest.

    Also the names of the columns whose times have no order.
    """
    found, unordered = {}, {}
    for name in named_in(paired.every, _time_columns):
        sheet, column = paired.holders(name)[0]
        is_flagged, count = column in sheet.flagged(Role.TIME), sheet.count(column)
        is_asked_for = is_flagged or for_blocks
        if count < 2 or not (is_asked_for or (count >= FEWEST_VALUES and not _is_of_the_run(paired, name))):
            continue
        order = time_order(sheet, column)
        if order is None:
            unordered[name] = (sheet, column)
        else:
            found[UnitColumn(Unit.UNDECLARED_TIME, name, order)] = (not is_flagged, -count)
            paired.assign(name, Role.TIME, "its name is that of a time")
    for sheet, column in unordered.values():
        # The lines need not be in its order.
        if column in sheet.flagged(Role.TIME) or (for_blocks and not found):
            problem = f"{column} in {sheet.label} holds no times that can be put in order."
            choices = [as_role([column], Role.UNUSED, "follow the order of the lines")]
            raise question(sheet, problem, choices, [column], "Write them as 2024-01-31, or as numbers.")
    return sorted(found, key=found.__getitem__), list(unordered)


def _is_of_the_run(paired: Paired, name: str) -> bool:
    """As `started_at` is in a log, where each model has its own on every row. With no ids, it must agree."""
    own = [sheet[column] for sheet, column in paired.holders(name)]
    is_a_stamp = paired.baseline.plan.key and plain(name).endswith("_at")
    return bool(is_a_stamp) and not cells.equal(own[0], own[-1]).any()


def _undeclared_times(times: UnitColumn) -> UnitColumn:
    order, missing = times.values, np.flatnonzero(times.values < 0)
    if order.max() + 1 < FEWEST_IN_A_SERIES:
        return UnitColumn(Unit.UNDECLARED_GROUP, times.name, _alone_where_missing(order, missing))
    if len(missing):  # A series has no place for a row that stands alone, so it goes with the line above.
        known = np.flatnonzero(order >= 0)
        order = order.copy()
        order[missing] = order[known[np.maximum(known.searchsorted(missing) - 1, 0)]]
    return replace(times, values=order)


def _declared_blocks(paired: Paired, times: UnitColumn | None, rows: Ints | None, blocks: int) -> UnitColumn:
    """By the time if there is one, and else by the order of the rows."""
    what = f"values of {times.name}" if times else "rows"
    times = times or UnitColumn(
        Unit.BLOCK, "line order", np.arange(len(paired.baseline)) if rows is None else rows
    )
    if len(missing := np.flatnonzero(times.values < 0)):
        raise blank_cells(*paired.holders(times.name)[0], missing)
    if blocks > (count := int(times.values.max()) + 1):
        raise InputError(f"--blocks {blocks} is more than the {count:,} {what}.", "Ask for fewer.")
    return UnitColumn(Unit.BLOCK, times.name, times.values.astype(np.int64) * blocks // count)


def fold_columns(paired: Paired) -> list[tuple[Sheet, list[str]]] | None:
    """The first fold column of each input, within any repeats. None where the inputs' folds differ."""
    found = []
    for read, sheet in paired.sheets.items():
        cutoffs = filter(is_cutoff, read.of_kind(Kind.TIME, Kind.ID))
        if folds := [*read.flagged(Role.SPLIT), *read.of_kind(Kind.FOLD), *cutoffs][:1]:
            beside = without(read.plan.key, read.plan.ids) or read.of_kind(Kind.REPEAT)
            columns = without(beside, [*folds, *filter(is_a_try, beside)]) + folds
            read.assign(columns, Role.SPLIT, "its name is that of folds or their repeats")
            if sheet.kinds.keys() >= set(columns):
                found.append((sheet, columns))
    comparable = [each for each in found[1:] if len(each[1]) == len(found[0][1])]
    return found if all(_cut_alike(*found[0], *other) for other in comparable) else None
