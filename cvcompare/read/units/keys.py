"""Which columns to pair on: the fewest named ones that tell the lines apart."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from cvcompare._util.text import plain
from cvcompare.options import Options, Role
from cvcompare.read import vocabulary
from cvcompare.read.names import is_a_try, kind_of
from cvcompare.read.questions import no_such_column
from cvcompare.read.sheet import Sheet, alike, without
from cvcompare.read.units.crossing import crossed_columns
from cvcompare.read.units.shared import Key, Shared
from cvcompare.read.vocabulary import Kind

_REPEATING = (Kind.REPEAT, Kind.SEED, Kind.FOLD)


def is_cutoff(column: str) -> bool:
    """Whether it is the time from which a forecast was made."""
    return plain(column) == vocabulary.CUTOFF


def flagged_ids(shared: Shared) -> list[str]:
    """The columns of --id. Files may call the same one by different names, each given."""
    found = [sheet.flagged(Role.ID) for sheet in shared.sheets]
    for sheet, own in zip(shared.sheets, found, strict=True):
        if len(own) < max(map(len, found)):
            raise no_such_column("--id", min(without(chain(*found), own)), [sheet])
    return shared.join(found)


def named_key(shared: Shared, options: Options) -> Key | None:
    """The key of --id, or else the first that the names offer. None where none tells the lines apart."""
    flagged = flagged_ids(shared)
    if options.per_split:
        return next(_split_keys(shared, flagged), None)
    for start, spare in _row_offers(shared, flagged):
        needed = _needed(shared.baseline, start, spare)
        if needed is not None:
            return _row_key(shared, start + needed, flagged)
    ids = flagged or shared.varying(Kind.ID) + shared.varying(Kind.ENTITY)
    tried = shared.baseline.having(_names_tried_rows, ids, options)
    return Key(tried[:1], numbered=True) if tried and len(flagged) < 2 else None


def _names_tried_rows(sheet: Sheet, column: str, options: Options) -> bool:
    """Lines with one id are tries at one row under --group, or where every id repeats equally often."""
    is_an_id = sheet.kinds[column] is Kind.ID
    if column in sheet.flagged(Role.GROUP):
        return is_an_id or plain(column).endswith("id")
    if not is_an_id or np.ptp(np.bincount(sheet.codes(column))) or crossed_columns(sheet, [column], options):
        return False
    return has_one_target_a_row(sheet, [column])


def _needed(sheet: Sheet, key: list[str], spare: Sequence[str]) -> list[str] | None:
    """Those of `spare` that `key` needs to tell the lines apart, the earlier ones by preference."""
    spare = without(spare, key)
    enough = next(
        (count for count in range(len(spare) + 1) if sheet.identified_by(*key, *spare[:count])), None
    )
    if enough is None:
        return None
    needed = spare[:enough]
    for column in needed[-2::-1]:
        if sheet.identified_by(*key, *without(needed, [column])):
            needed.remove(column)
    return needed


def _split_keys(shared: Shared, flagged: list[str]) -> Iterator[Key]:
    sheet, segments, seeds = shared.baseline, shared.segments, shared.varying(Kind.SEED)
    splits = shared.of_kind(Kind.REPEAT) + shared.of_kind(Kind.FOLD)
    if flagged:
        if (needed := _needed(sheet, flagged, segments)) is not None:
            yield Key(needed + flagged)
    elif splits:
        # A seed that is new on every line belongs to the fit, and says nothing of the split.
        needed = _needed(sheet, segments + splits, without(seeds, filter(sheet.identified_by, seeds)))
        if needed is not None:
            yield Key(segments + needed + splits)
    else:
        singles = seeds + shared.varying(Kind.ID) + shared.varying(Kind.DATA_SET, Kind.ENTITY, Kind.TIME)
        for columns in [*([column] for column in singles), seeds]:
            if sheet.identified_by(*segments, *columns):
                yield Key(segments + columns)
        if segments and not seeds:
            yield Key(segments, numbered=True)


def _row_offers(shared: Shared, flagged: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """In order of preference: the columns that a key starts with, and those that may complete it."""
    ids, entities = sorted(shared.varying(Kind.ID), key=is_a_try), shared.varying(Kind.ENTITY)
    cutoffs = list(filter(is_cutoff, shared.varying(Kind.TIME)))
    times = without(shared.varying(Kind.TIME), cutoffs)
    tries = filter(is_a_try, shared.of_kind(Kind.ID, Kind.ENTITY, Kind.STATUS, Kind.FREE))
    tries = filter(
        shared.baseline.is_whole, filter(shared.baseline.varies, tries)
    )  # A completion may be the text itself.
    again = [*shared.segments, *shared.varying(Kind.REPEAT, Kind.SEED), *tries, *shared.varying(Kind.FOLD)]
    per = _per_columns(shared)
    if flagged:
        yield flagged, again + cutoffs + per
        return
    offers = [(ids, []), (ids, again), (entities + shared.varying(Kind.DATA_SET), [])]
    if ids:
        offers.append((ids, shared.segments + times))
    for columns, spare in offers:
        yield from (([column], spare) for column in columns)
    yield from (([column], [*ids, *entities, *again]) for column in per)  # A query, and its documents.
    if not ids:
        yield from (([time, *cutoffs], []) for time in times)
        yield from (([column], again) for column in entities)
        # A series and a date name a row between them, and so do a user and an item.
        if entities or times:
            yield cutoffs, [*entities, *times, *shared.segments]


def _per_columns(shared: Shared) -> list[str]:
    """That of --per, if every model has it."""
    columns = shared.varying(Kind.ID) + shared.varying(Kind.ENTITY)
    return [column for column in columns if "--per" in shared.baseline.flags.get(column, {}).values()]


def _row_key(shared: Shared, columns: list[str], flagged: list[str]) -> Key:
    """Lines that share a row's id go together, whatever else is in the key."""
    naming = {*_naming_columns(shared, columns, flagged), *shared.segments}
    within = without(columns, naming)
    # --id may say that the ids start again in each fold.
    if within == columns or (
        flagged[1:] and not has_one_target_a_row(shared.baseline, without(columns, within))
    ):
        within = without(within, flagged) if flagged else []
    row = sorted(
        without(columns, within), key=lambda column: column in flagged or column not in shared.segments
    )
    return Key(row, within)


def _naming_columns(shared: Shared, columns: list[str], flagged: list[str]) -> list[str]:
    """Those that say which row a line is for: the id if there is one, and else all but the repeats."""
    kinds = {
        column: kind_of(column) if column in flagged else shared.baseline.kinds[column] for column in columns
    }
    able = without(columns, [*alike(columns, kinds.get, _REPEATING), *filter(is_cutoff, columns)])
    naming = without(able, filter(is_a_try, able))
    # `sample` may name the row itself, where the key starts with it and --id gives no other.
    if columns[0] in able and set(naming).isdisjoint(flagged):
        naming.append(columns[0])
    if Kind.ID in map(kinds.get, naming) and not _per_columns(shared):
        return alike(naming, kinds.get, [Kind.ID, Kind.DATA_SET])
    return naming


def has_one_target_a_row(sheet: Sheet, row: Sequence[str]) -> bool:
    """Whether the lines that are alike in these columns agree on the target, if there is one."""
    targets = sheet.of_kind(Kind.TARGET)[:1]
    return not targets or sheet.count(*row, *targets) == sheet.count(*row)
