"""How the lines of the truth, the public ids or an array match the models' rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from cvcompare.errors import Choice, InputError
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.questions import BY_POSITION, no_such_column, question, repeated
from cvcompare.read.sheet import ARRAY, Sheet, is_nameless, without
from cvcompare.read.units.unnamed import only_counts_lines
from cvcompare.read.vocabulary import Kind

_NO_IDS = (Kind.INDEX, Kind.EMPTY, Kind.STATUS, Kind.REMARK, Kind.USAGE)


@dataclass(frozen=True, eq=False)
class Side:
    """An input that says something of each row. Its plan's `ids` match `ours`, or it goes by position."""

    sheet: Sheet
    ours: list[str]  # The baseline's columns.


def _side(sheet: Sheet, ids: list[str], ours: list[str]) -> Side:
    sheet.plan.key = sheet.plan.ids = ids
    sheet.assign(ids, Role.ID, "it holds the ids of the models' rows")
    return Side(sheet, ours if ids else [])


def match_side(side: Sheet, baseline: Sheet, options: Options) -> Side:
    """For the truth or an array."""
    ours = [] if options.by_position else baseline.plan.ids
    if ours and _follows_the_index(side, baseline):
        return _side(side, side.columns[:1], baseline.columns[:1])
    ids = _ids_like(side, baseline, ours) if ours else []
    return _side(side, ids if ours and _pairs_on_ids(side, ids, baseline, ours) else [], ours)


def _follows_the_index(side: Sheet, baseline: Sheet) -> bool:
    """A Series follows the index of the models' frame, as it would in pandas."""
    series, frame = side.plan.sources[0].data, baseline.plan.sources[0].data
    if not isinstance(series, pd.Series) or not isinstance(frame, pd.DataFrame):
        return False
    if any([*series.index.names, *frame.index.names]) or series.index.equals(frame.index):
        return False
    return series.index.is_unique and bool(frame.index.isin(series.index).all())


def refuse_series_in_its_order(truth: Sheet, sides: Sequence[Side]) -> None:
    """For a truth in another order than the models: a Series with its index may follow either."""
    index = getattr(truth.plan.sources[0].data, "index", None)
    for side in sides:
        series = side.sheet.plan.sources[0].data
        if not side.ours and isinstance(series, pd.Series) and series.index.equals(index):
            raise InputError(
                f"{side.sheet.label} may follow the order of the truth or that of the models, which differ.",
                "Make it a column of the truth, and pass its name. If it follows the first model's order, "
                "pass its .to_numpy() instead.",
            )


def _ids_like(side: Sheet, baseline: Sheet, ours: list[str]) -> list[str]:
    """The columns that hold the same ids as `ours` do in the models' files."""
    found = {column: None if is_nameless(column) else side.find(column) for column in ours}
    lacking = without(ours, filter(found.get, ours))
    if not lacking:
        return list(filter(None, found.values()))
    if len(ours) == 1:
        return _id_of_another_name(side, baseline, ours[0])
    if lacking == ours and not side.of_kind(Kind.ID, Kind.ENTITY, Kind.TIME):
        return []
    if lacking[0] == baseline.plan.file_column:
        raise InputError(
            f"With --by file the ids count within each file, and {side.label} does not say which file each "
            "of its rows is for.",
            "Add a column named file, or leave out --by file.",
        )
    raise no_such_column("The key", lacking[0], [side])


def _id_of_another_name(side: Sheet, baseline: Sheet, ours: str) -> list[str]:
    """That of --id, or an index for an index, or else its only id."""
    index, is_index = side.of_kind(Kind.INDEX)[:1], baseline.kinds[ours] is Kind.INDEX
    if side.flagged(Role.ID) or (index and is_index):
        return side.flagged(Role.ID)[:1] or index
    ids = side.of_kind(Kind.ID) or list(filter(side.identified_by, side.of_kind(Kind.ENTITY, Kind.TIME)))
    # The row labels that pandas writes may be places in the truth, and those count from 0.
    could_be_places = is_index and baseline.is_whole(ours) and not _rises(baseline, ours)
    if ids[1:] or (ids and could_be_places and _rises(side, ids[0]) and side.first_cells(ids[0])[0] != "0"):
        choices = [
            Choice(f"{ours} holds the same ids as {each}", repeated("--id", [ours, each])) for each in ids
        ]
        problem = (
            f"It is not clear whether {ours} of the models holds the same ids as {ids[0]} in {side.label}."
        )
        raise question(side, problem, choices, ids, "If not, save one id column in both.")
    return ids or index


def _rises(sheet: Sheet, column: str) -> bool:
    return not sheet.is_string(column) and cells.rises_by_one(sheet[column].to_numpy())


def _is_a_shuffled_count(sheet: Sheet, columns: list[str]) -> bool:
    return len(columns) == 1 and not _rises(sheet, columns[0]) and sheet.counts_lines(columns[0], fewest=2)


def _pairs_on_ids(side: Sheet, ids: list[str], baseline: Sheet, ours: list[str]) -> bool:
    """Row labels that only count the lines say nothing, unless the other side has the same ones reordered."""
    are_indexes = bool(ids) and baseline.kinds[ours[0]] is side.kinds[ids[0]] is Kind.INDEX
    if only_counts_lines(baseline, ours[0]):
        return are_indexes and _is_a_shuffled_count(side, ids)
    if are_indexes or (ids and not only_counts_lines(side, ids[0])):
        return True
    if side.plan.layout != ARRAY and _is_a_shuffled_count(baseline, ours):
        problem = (
            f"{ours[0]} in {baseline.label} numbers the rows out of order, and {side.label} has no such ids."
        )
        raise question(
            baseline,
            problem,
            [BY_POSITION],
            ours,
            "If the order may differ, save the same id column in both.",
        )
    return False


def match_public_ids(listed: Sheet, baseline: Sheet) -> Side:
    """A list of ids, a table with a Usage column, or a mask."""
    if _ends_in_a_mask(listed):
        listed.kinds[listed.columns[-1]] = Kind.USAGE
    usage, ours = listed.of_kind(Kind.USAGE), baseline.plan.ids
    listed.flags |= {column: {Role.USAGE: "--public-ids"} for column in usage}
    ids = without(listed.columns, listed.of_kind(*_NO_IDS))
    if len(ids) != 1 or len(ours) != 1 or (usage and listed.kinds[ids[0]] is Kind.TARGET):
        ids = _ids_like(listed, baseline, ours) if ours else []
    if ids or usage:
        return _side(listed, ids, ours)
    if ours:
        raise no_such_column("The key", ours[0], [listed])
    raise InputError(
        f"{baseline.label} has no ids, so the ids in {listed.label} cannot be found.",
        "Save an id column with the values, or name it with --id COL.",
    )


def _ends_in_a_mask(listed: Sheet) -> bool:
    last = listed.columns[-1]
    if len(listed.columns) > 2 or len(set(listed.plan.head[last])) > 2:
        return False
    if not set(map(cells.canonical, listed.distinct(last))) <= {"0", "1"}:
        return False
    could_be_ids_or_classes = len(listed) <= 2 or listed.kinds[last] is Kind.TARGET
    return not could_be_ids_or_classes or listed.plan.head[last][0].isalpha()
