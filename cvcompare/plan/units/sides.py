"""The inputs that say something of each row and hold no model: the truth, the public ids, and arrays."""

from collections.abc import Sequence

import numpy as np

from cvcompare._util.text import flag, listing
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find, no_such_column
from cvcompare.plan.names import plain
from cvcompare.plan.plans import KeyPlan, SidePlan, UsagePlan
from cvcompare.plan.units.unnamed import only_counts_lines
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column, Holds, Table, TableSource

_SAYS_SOMETHING = (*KEY_KINDS, Kind.TARGET, Kind.USAGE, Kind.WEIGHT, Kind.SIZE)
_NO_IDS = (Kind.INDEX, Kind.EMPTY, Kind.NOTE, Kind.USAGE)
_HOLDS_IDS = "it holds the ids of the models' rows"


def columns_to_read(side: Draft, models: Sequence[Draft]) -> list[Column]:
    """A training file has many features, of which none matters."""
    in_models = {plain(column.header) for draft in models for column in draft.columns}
    wanted = {side.columns[0], *side.of_kind(*_SAYS_SOMETHING), *side.flags}
    return [c for c in side.columns if c in wanted or plain(c.header) in in_models or len(side.columns) < 4]


def plan_side(side: Draft, baseline: Draft, table: Table, key: KeyPlan, options: Options) -> SidePlan:
    """How its lines match those of `table`, which are the baseline's."""
    naming = [] if options.by_position else key.naming(table)
    ids = _ids_like(side, baseline, naming) if naming else []
    if naming and not _pairs_on_ids(side, ids, baseline, table, naming):
        ids = []
    side.key, side.layout = ids, side.layout or "the truth"
    side.assign(ids, Role.ID, _HOLDS_IDS)
    return SidePlan(side.table, tuple(ids), side.unfiltered, is_array=side.layout == "an array")


def _ids_like(side: Draft, baseline: Draft, naming: list[Column]) -> list[Column]:
    """The columns that hold the same ids as `naming` does in the models' files."""
    by_name = {column: find(side.columns, column.header, side.label) for column in naming}
    lacking = [column for column in naming if by_name[column] is None]
    if not lacking:
        return list(filter(None, by_name.values()))
    if len(naming) == 1:
        return _id_of_another_name(side, baseline, naming[0])
    if lacking == naming and not side.of_kind(Kind.ID, Kind.ENTITY, Kind.TIME):
        return []
    if lacking[0] is baseline.part_column:
        raise InputError(
            f"With --by file the ids count within each file, and {side.label} does not say which file each "
            "of its rows is for.",
            "Add a column named file, or leave out --by file.",
        )
    raise no_such_column("The key", lacking[0].name, [side])


def _id_of_another_name(side: Draft, baseline: Draft, ours: Column) -> list[Column]:
    """That of --id, or an index for an index, or else its only id."""
    index, is_index = side.of_kind(Kind.INDEX)[:1], baseline.kinds[ours] is Kind.INDEX
    if side.flagged(Role.ID) or (index and is_index):
        return side.flagged(Role.ID)[:1] or index
    distinct = (column for column in side.of_kind(Kind.ENTITY, Kind.TIME) if side.table.identifies([column]))
    ids = side.of_kind(Kind.ID) or list(distinct)
    if not ids:
        return index
    # The row labels that pandas writes may be places in the truth, and those count from 0.
    could_be_places = (
        is_index and baseline.holds(ours) is Holds.WHOLE_NUMBERS and not _rises(baseline.table, ours)
    )
    if len(ids) > 1 or (could_be_places and _rises(side.table, ids[0]) and ids[0].head[0] != "0"):
        raise InputError(
            f"It is not clear whether {ours.name} of the models holds the same ids as {ids[0].name} in "
            f"{side.label}.",
            f"If it does, pass {flag('--id', ours.name)} {flag('--id', ids[0].name)}. If not, save one id "
            "column in both.",
        )
    return ids


def _rises(table: Table, column: Column) -> bool:
    """Whether it goes up by one on every line."""
    cells = table.labels(column)
    return isinstance(cells, np.ndarray) and bool(np.all(np.diff(cells) == 1))


def _is_shuffled_count(table: Table, columns: list[Column]) -> bool:
    return len(columns) == 1 and table.counts_lines(columns[0], fewest=2) and not _rises(table, columns[0])


def _pairs_on_ids(
    side: Draft, ids: list[Column], baseline: Draft, table: Table, naming: list[Column]
) -> bool:
    """Row labels that only count the lines say nothing, unless the other side has the same ones reordered."""
    are_indexes = bool(ids) and baseline.kinds[naming[0]] is side.kinds[ids[0]] is Kind.INDEX
    if only_counts_lines(baseline, table, naming[0]):
        return are_indexes and _is_shuffled_count(side.table, ids)
    if are_indexes or (ids and not only_counts_lines(side, side.table, ids[0])):
        return True
    if _is_shuffled_count(table, naming) and side.layout != "an array":
        raise InputError(
            f"{naming[0].name} in {table.label} numbers the rows out of order, and {side.label} has no such "
            "ids.",
            "Save the same id column in both, or pass --by-position if the lines are in the same order.",
        )
    return False


def plan_public_ids(listed: Draft, baseline: Draft, table: Table, key: KeyPlan) -> SidePlan:
    """A list of ids, a table with a Usage column, or a mask."""
    if _ends_in_a_mask(listed):
        listed.kinds[listed.columns[-1]] = Kind.USAGE
    usage, naming = listed.of_kind(Kind.USAGE), key.naming(table)
    listed.flags |= {column: {Role.USAGE: "--public-ids"} for column in usage}
    ids = [column for column in listed.columns if listed.kinds[column] not in _NO_IDS]
    is_lone = len(ids) == len(naming) == 1 and not (usage and listed.kinds[ids[0]] is Kind.TARGET)
    if not is_lone:
        ids = _ids_like(listed, baseline, naming) if naming else []
    if not ids and not usage and naming:
        raise no_such_column("The key", naming[0].name, [listed])
    if not ids and not usage:
        raise InputError(
            f"{table.label} has no ids, so the ids in {listed.label} cannot be found.",
            "Save an id column with the values, or name it with --id COL.",
        )
    listed.key, listed.layout = ids, "the public ids"
    listed.assign(ids, Role.ID, _HOLDS_IDS)
    return SidePlan(listed.table, tuple(ids))


def _ends_in_a_mask(listed: Draft) -> bool:
    last = listed.columns[-1]
    if len(listed.columns) > 2 or len(set(last.head)) > 2:
        return False
    marks = {cell.lower() for cell in listed.table.distinct(last)}
    could_be_ids_or_classes = len(listed.table) <= 2 or listed.kinds[last] is Kind.TARGET
    return marks <= {"true", "false"} or (marks <= {"0", "1"} and not could_be_ids_or_classes)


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
