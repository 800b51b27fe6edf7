"""The key that the models pair on, and the refusals where no key would make their lines units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.read.questions import as_id, as_role, one_value_a_split, only_where, question
from cvcompare.read.sheet import Sheet, unique, without
from cvcompare.read.tidy import Model
from cvcompare.read.units import runs
from cvcompare.read.units.crossing import refuse_crossed
from cvcompare.read.units.keys import flagged_ids, has_one_target_a_row, named_key
from cvcompare.read.units.repeats import repeated_ids
from cvcompare.read.units.shared import Key, Shared
from cvcompare.read.units.unnamed import own_ids, unnamed_key
from cvcompare.read.vocabulary import Kind

_NEARLY_DISTINCT = 0.9  # A column with this share of distinct values is an id with a few lines repeated.


def choose_key(sheets: list[Sheet], models: Sequence[Model], segments: list[str], options: Options) -> None:
    """Record the key: that of one run, if the models have runs that cover the same rows.

    `sheets` hold the lines of one model from each input.
    """
    may_have_runs = not options.per_split and any(map(runs.run_columns, sheets))
    if (
        may_have_runs
        and _has_a_key_within_runs(sheets, segments, options)
        and all(map(runs.split_runs, models))
    ):
        return
    _record_key(Shared(sheets, segments), options)
    _refuse_ids_that_start_again(sheets[0])


def _has_a_key_within_runs(sheets: list[Sheet], segments: list[str], options: Options) -> bool:
    try:
        _record_key(Shared(list(map(runs.first_run, sheets)), segments), options)
    except InputError:
        if any(sheet.plan.file_column or sheet.flagged(Role.RUN) for sheet in sheets):
            raise
        return False
    return True


def _record_key(shared: Shared, options: Options) -> None:
    sheet = shared.baseline
    shared.record(Key())
    key = None if options.by_position else _find_key(shared, options)
    if key:
        shared.record(key)
    else:
        sheet.plan.ids = own_ids(sheet, options)
    if not options.per_split:
        _refuse_one_value_a_split(sheet)
        _refuse_repeats_without_ids(sheet)


def _find_key(shared: Shared, options: Options) -> Key | None:
    key = named_key(shared, options)
    if key is None:
        _refuse_repeats(shared, options)
        key = unnamed_key(shared, options)
    if key is None:
        refuse_crossed(shared.sheets, options)
    elif key.numbered and options.per_split:
        first_segment = shared.baseline.take(np.flatnonzero(shared.baseline.codes(*key.row) == 0))
        refuse_crossed([first_segment], options)
    return key


def _refuse_repeats(shared: Shared, options: Options) -> None:
    """No key was found. A column that is named as one must then have lines that repeat."""
    sheet, flagged, ids = shared.baseline, flagged_ids(shared), shared.varying(Kind.ID)[:1]
    if options.per_split:
        splits = shared.of_kind(Kind.REPEAT) + shared.of_kind(Kind.FOLD)
        named = flagged or splits or ids or shared.varying(Kind.SEED, Kind.ENTITY)[:1]
        named = named and unique(shared.segments + named)
    else:
        entities = without(shared.varying(Kind.ENTITY), sheet.flags)
        named = flagged or ids or [c for c in entities if sheet.count(c) > _NEARLY_DISTINCT * len(sheet)][:1]
    if named:
        raise repeated_ids(sheet, named, options)


def _refuse_one_value_a_split(sheet: Sheet) -> None:
    splits = without(sheet.of_kind(Kind.FOLD, Kind.REPEAT, Kind.SEED), [sheet.plan.file_column])
    has_row_ids = Kind.ID in map(sheet.kinds.get, sheet.plan.ids)
    is_one_each = (
        splits
        and len(sheet) > 1
        and not has_row_ids
        and sheet.identified_by(*splits, *sheet.of_kind(Kind.DATA_SET))
    )
    if is_one_each or ("fit_time" in sheet.plan.head and "fit_time" not in sheet.flags):
        raise one_value_a_split(sheet)


def _refuse_repeats_without_ids(sheet: Sheet) -> None:
    """With no key, a column of repeats or seeds shows that the lines are not independent."""
    if sheet.plan.key or sheet.flagged(Role.GROUP):
        return
    for column in without(sheet.of_kind(Kind.REPEAT, Kind.SEED), [sheet.plan.file_column]):
        if 1 < sheet.count(column) < len(sheet):
            as_runs = as_role(
                [column], Role.RUN, f"each {column} is a training run, with its rows in the same order"
            )
            raise question(
                sheet,
                f"{sheet.label} scores its rows once for each {column}, and without ids the repeats would "
                "count as new rows.",
                [only_where(column, sheet.distinct(column)[0]), as_runs],
                [column],
                "To use all the repeats, save an id with each row.",
            )


def _refuse_ids_that_start_again(sheet: Sheet) -> None:
    """Only from one time to another may a row's target change."""
    plan = sheet.plan
    if without(plan.key, plan.ids + sheet.of_kind(Kind.TIME)) and not has_one_target_a_row(sheet, plan.ids):
        problem = f"{sheet.label} has different targets for the same {plan.ids[-1]}."
        raise question(
            sheet, problem, [replace(as_id(*plan.key), label="the ids start again in each part")], plan.key
        )


def with_runs(model: Model, options: Options) -> Model:
    """With the lines of each run, which the key must tell apart."""
    found = None if options.per_split else runs.split_runs(model)
    column, own = found or (None, {"": model.sheet})
    if column:
        model.sheet.assign([column], Role.RUN, "each of its values covers the same rows")
    runs.check_run_count(model.name, len(own))
    return replace(model, runs=own)


def assign_key(sheet: Sheet) -> None:
    """Give the key's columns their roles, unless they serve as times or groups too."""
    for column in sheet.plan.key:
        kind = sheet.kinds[column]
        if kind in (Kind.FOLD, Kind.REPEAT, Kind.SEED) or column not in sheet.plan.ids:
            sheet.assign([column], Role.SPLIT, "by its name, it tells the splits apart")
        elif kind in (Kind.ID, Kind.ENTITY, Kind.TIME, Kind.DATA_SET):
            sheet.assign([column], Role.ID, "its name is that of an id, and it tells the lines apart")
        else:
            sheet.assign([column], Role.ID, "it differs on every line, and nothing else names them")
    sheet.assign(filter(None, [sheet.plan.file_column]), Role.UNUSED, "the files are parts of one whole")
