"""The inputs that say something of each row and hold no model: the truth, the public ids, and arrays."""

from collections.abc import Sequence

import numpy as np

from cvcompare.errors import InputError
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, no_such_column
from cvcompare.plan.names import plain
from cvcompare.plan.plans import KeyPlan, SidePlan, UsagePlan
from cvcompare.plan.units.unnamed import only_counts_lines
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Holds, Table, TableSource
from cvcompare.text import flag, listing

_SAYS_SOMETHING = (*KEY_KINDS, Kind.TARGET, Kind.USAGE, Kind.WEIGHT, Kind.SIZE)


def columns_to_read(truth: Draft, models: Sequence[Draft]) -> list[Column]:
    """A training file has many features, of which none matters."""
    in_models = {plain(column.header) for draft in models for column in draft.columns}
    return [
        column
        for column in truth.columns
        if truth.kinds[column] in _SAYS_SOMETHING
        or column in truth.flags
        or plain(column.header) in in_models
        or column.place == 0
        or len(truth.columns) < 4
    ]


def plan_side(side: Draft, baseline: Draft, table: Table, key: KeyPlan, options: ReadOptions) -> SidePlan:
    """`table` holds the baseline's lines."""
    naming = key.naming(table)
    ids = [] if options.by_position or not naming else _ids_like(side, baseline, naming)
    ids = ids if _are_usable(side, ids, baseline, table, naming, options) else []
    side.key, side.layout = ids, side.layout or "the truth"
    side.assign(ids, Role.ID, "it holds the ids of the models' rows")
    return SidePlan(side.table, tuple(ids), side.unfiltered, is_array=side.layout == "an array")


def _ids_like(side: Draft, baseline: Draft, naming: list[Column]) -> list[Column]:
    """The columns that hold the same ids as `naming` does in the models' files."""
    by_name = [find(side.columns, column.header, side.label) for column in naming]
    if all(by_name):
        return list(filter(None, by_name))
    ids, index = side.of_kind(Kind.ID, Kind.ENTITY, Kind.TIME), side.of_kind(Kind.INDEX)[:1]
    if len(naming) > 1:
        if not any(by_name) and not ids:
            return []
        lacking = naming[by_name.index(None)]
        if lacking is baseline.part_column:
            raise InputError(
                f"With --by file the ids count within each file, and {side.label} does not say which file "
                "each of its rows is for.",
                "Add a column named file, or leave out --by file.",
            )
        raise no_such_column("The key", lacking.name, [side])
    ours, is_index = naming[0], baseline.kinds[naming[0]] is Kind.INDEX
    if side.flagged(Role.ID) or not ids or (index and is_index):
        return side.flagged(Role.ID)[:1] or index
    ids = side.of_kind(Kind.ID) or [column for column in ids if side.table.identifies([column])]
    # The row labels that pandas writes may be places in the truth, and those count from 0.
    could_be_places = (
        is_index and baseline.holds(ours) is Holds.WHOLE_NUMBERS and not _rises_by_one(baseline.table, ours)
    )
    if len(ids) > 1 or (
        ids and could_be_places and _rises_by_one(side.table, ids[0]) and ids[0].head[0] != "0"
    ):
        raise InputError(
            f"It is not clear whether {ours.name} of the models holds the same ids as {ids[0].name} in "
            f"{side.label}.",
            f"If it does, pass {flag('--id', ours.name)} {flag('--id', ids[0].name)}. If not, save one id "
            "column in both.",
        )
    return ids or index


def _rises_by_one(table: Table, column: Column) -> bool:
    cells = table.labels(column)
    return isinstance(cells, np.ndarray) and bool(np.all(np.diff(cells) == 1))


def _are_usable(
    side: Draft, ids: list[Column], baseline: Draft, table: Table, naming: list[Column], options: ReadOptions
) -> bool:
    """Row labels that only count the lines say nothing, unless the other side has the same ones reordered."""
    ours_count = not naming or only_counts_lines(baseline, table, naming[0])
    theirs_count = not ids or only_counts_lines(side, side.table, ids[0])
    if options.by_position or ours_count == theirs_count:
        return not options.by_position and not ours_count
    if naming and ids and baseline.kinds[naming[0]] is side.kinds[ids[0]] is Kind.INDEX:
        return not ours_count or _reorders_lines(side.table, ids)
    if not ours_count and _reorders_lines(table, naming) and side.layout != "an array":
        raise InputError(
            f"{naming[0].name} in {table.label} numbers the rows out of order, and {side.label} has no such "
            "ids.",
            "Save the same id column in both, or pass --by-position if the lines are in the same order.",
        )
    return False


def _reorders_lines(table: Table, columns: list[Column]) -> bool:
    return (
        len(columns) == 1
        and table.counts_lines(columns[0], fewest=2)
        and not _rises_by_one(table, columns[0])
    )


def plan_public_ids(listed: Draft, baseline: Draft, table: Table, key: KeyPlan) -> SidePlan:
    """A list of ids, a table with a Usage column, or a mask."""
    naming, last = key.naming(table), listed.columns[-1]
    marks = {cell.lower() for cell in listed.table.distinct(last)[:3]} if len(set(last.head)) < 3 else set()
    is_mask = marks <= {"true", "false"} or (
        marks <= {"0", "1"} and len(listed.table) > 2 and listed.kinds[last] is not Kind.TARGET
    )
    if marks and is_mask and len(listed.columns) <= 2:
        listed.kinds[last] = Kind.USAGE
    usage = listed.of_kind(Kind.USAGE)
    listed.flags |= {column: {Role.USAGE: "--public-ids"} for column in usage}
    rest = [
        column
        for column in listed.columns
        if listed.kinds[column] not in (Kind.INDEX, Kind.EMPTY, Kind.NOTE, Kind.USAGE)
    ]
    is_lone = len(rest) == len(naming) == 1 and not (usage and listed.kinds[rest[0]] is Kind.TARGET)
    ids = rest if is_lone else []
    if naming and not is_lone:
        ids = _ids_like(listed, baseline, naming)
    if not ids and not usage:
        if naming:
            raise no_such_column("The key", naming[0].name, [listed])
        raise InputError(
            f"{table.label} has no ids, so the ids in {listed.label} cannot be found.",
            "Save an id column with the values, or name it with --id COL.",
        )
    listed.key, listed.layout = ids, "the public ids"
    listed.assign(ids, Role.ID, "it holds the ids of the models' rows")
    return SidePlan(listed.table, tuple(ids))


def plan_usage(drafts: Sequence[Draft]) -> UsagePlan | None:
    """The Usage column of each input. A feature may be called usage or public too."""
    meanings = vocabulary.USAGES | vocabulary.YES_OR_NO
    link: dict[TableSource, Column] = {}
    for draft in drafts:
        for column in draft.of_kind(Kind.USAGE):
            cells = draft.table.distinct(column)
            if column not in draft.flags and not any(cell.lower() in vocabulary.USAGES for cell in cells):
                continue
            if odd := [repr(cell) for cell in cells if cell.lower() not in meanings]:
                raise InputError(
                    f"{draft.label} has {listing(odd, 3)} in its {column.name} column.",
                    f"Use Public, Private or Ignored, or pass {flag('--role', column.name, 'unused')}.",
                )
            link.setdefault(draft.table.source, column)
            draft.assign([column], Role.USAGE, "it says which rows are public")
    return UsagePlan(link, meanings) if link else None
