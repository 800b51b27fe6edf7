"""How the units relate: their segments, groups, times, folds and weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from cvcompare.data import Unit
from cvcompare.errors import InputError
from cvcompare.options import ReadOptions, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import plain
from cvcompare.plan.plans import KeyPlan, Link, UnitPlan
from cvcompare.plan.units.links import anywhere, by_name, first_of, holders, shared
from cvcompare.plan.units.times import time_format
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Holds, Table
from cvcompare.text import flag

FEWEST_VALUES = 10  # For a column to count as groups or time without a flag.
TIME_BLOCKS = 10
_MOST_UNCUT = 20  # A column of numbers with more values is cut at its quintiles.
_NAMING = (Kind.DATA_SET, Kind.ENTITY, Kind.ID, Kind.FOLD, Kind.SEED)


def _flagged(drafts: Sequence[Draft], role: Role) -> list[Link]:
    return by_name((draft, column) for draft in drafts for column in draft.flagged(role))


def _assign(drafts: Sequence[Draft], link: Link, role: Role, reason: str = "") -> None:
    for draft, column in holders(drafts, link):
        draft.assign([column], role, reason)


def plan_segments(drafts: Sequence[Draft], baseline: Table, options: ReadOptions) -> list[UnitPlan]:
    """Those of --by or, without it, the data sets."""
    plans = []
    for link in _flagged(drafts, Role.SEGMENT):
        draft, column = holders(drafts, link)[0]
        is_numeric = draft.holds(column) in (Holds.WHOLE_NUMBERS, Holds.FRACTIONS)
        names_things = draft.kinds[column] in _NAMING or column in draft.flagged(Role.GROUP)
        cut = is_numeric and not names_things and _count_numbers(draft.table, column) > _MOST_UNCUT
        plans.append(UnitPlan(Unit.SEGMENT, column.name, (link,), quintiles=cut))
        _assign(drafts, link, Role.SEGMENT)
    if plans and not options.per_split:
        return plans
    for link in anywhere(drafts, Kind.DATA_SET, Kind.ID):
        if not _names_data_sets(drafts, link):
            continue
        draft, column = holders(drafts, link)[0]
        table = baseline if baseline.source in link else draft.table
        is_new = not any(table.identifies([column]) or _decides(table, p.links[0], column) for p in plans)
        if 1 < len(table.distinct(column)) < len(table) and is_new:
            plans.insert(0, UnitPlan(Unit.SEGMENT, column.name, (link,), binds=options.per_split))
            _assign(drafts, link, Role.SEGMENT, "it names data sets, each with several lines")
    return plans


def _names_data_sets(drafts: Sequence[Draft], link: Link) -> bool:
    """--id does not make the lines of one data set separate ones."""
    draft, column = holders(drafts, link)[0]
    is_flagged_id = column in draft.flagged(Role.ID) and vocabulary.is_data_set(plain(column.header))
    return draft.kinds[column] is Kind.DATA_SET or is_flagged_id


def _decides(table: Table, link: Link, column: Column) -> bool:
    """Whether each segment of `link` lies within one value of the column."""
    own = link.get(table.source)
    if own is None:
        return False
    return own is column or len(table.parts([own, column])) == table.count_distinct(own)


def _count_numbers(table: Table, column: Column) -> int:
    values = table.numbers(column)
    glance = len(np.unique(values[:5000]))
    return glance if glance > _MOST_UNCUT + 1 else len(np.unique(values[~np.isnan(values)]))


def plan_weights(drafts: Sequence[Draft]) -> list[UnitPlan]:
    """The weights to apply, or else the weights and sizes to try the result against."""
    flagged = _flagged(drafts, Role.WEIGHT)
    if len(flagged) > 1:
        raise InputError("There are several columns of weights.", "Name one, with --weight COL.")
    if flagged:
        _assign(drafts, flagged[0], Role.WEIGHT)
        return [UnitPlan(Unit.WEIGHT, first_of(flagged[0]).name, (flagged[0],))]
    plans = []
    for link in anywhere(drafts, Kind.WEIGHT, Kind.SIZE):
        draft, column = holders(drafts, link)[0]
        if draft.is_text(column):
            continue
        sizes = draft.table.numbers(column)
        if sizes.min() > 0 and np.isfinite(sizes.max()):
            plans.append(UnitPlan(Unit.SIZE, column.name, (link,)))
            role = Role.WEIGHT if draft.kinds[column] is Kind.WEIGHT else Role.SIZE
            _assign(
                drafts, link, role, f"by its name; it is applied only with {flag('--weight', column.name)}"
            )
    return plans


def plan_dependence(
    drafts: Sequence[Draft], models: Sequence[Draft], key: KeyPlan, options: ReadOptions
) -> list[UnitPlan]:
    """Which rows go together. `drafts` are the models' inputs, and then the others."""
    declared = _flagged(drafts, Role.GROUP)
    plans = [UnitPlan(Unit.GROUP, first_of(link).name, (link,)) for link in declared]
    for link in declared:
        _assign(drafts, link, Role.GROUP)
    times = []
    if options.blocks:
        times = _times(drafts, at_least=2)
        by_time = times.pop(0) if times else UnitPlan(Unit.BLOCK, "line order", ())
        plans.append(replace(by_time, kind=Unit.BLOCK, blocks=options.blocks))
    elif not options.independent:
        times = _times(drafts, at_least=FEWEST_VALUES)
    if key.within:
        plans.append(UnitPlan(Unit.REPEAT, "/".join(first_of(link).name for link in key.row), key.row))
    if not options.independent:
        repeated_id = key.row if key.within and len(key.row) == 1 else ()
        plans += _undeclared_groups(drafts, [*declared, *repeated_id], key) + times
    return plans + _folds(drafts, models, key)


def _undeclared_groups(drafts: Sequence[Draft], declared: list[Link], key: KeyPlan) -> list[UnitPlan]:
    plans, taken = [], {plain(first_of(link).header) for link in declared}
    if len(key.row) == 1 and not key.numbered:
        taken.add(plain(first_of(key.row[0]).header))
    for link in anywhere(drafts, Kind.ENTITY, Kind.ID):
        draft, column = holders(drafts, link)[0]
        is_a_try = any(column in each.values() for each in key.within)
        if plain(column.header) in taken or is_a_try:
            continue
        if FEWEST_VALUES <= draft.table.count_distinct(column) < len(draft.table):
            plans.append(UnitPlan(Unit.UNDECLARED_GROUP, column.name, (link,)))
            _assign(drafts, link, Role.GROUP, "its name says what a row belongs to, and its values repeat")
    return plans


def _times(drafts: Sequence[Draft], at_least: int) -> list[UnitPlan]:
    """The columns of times that can be put in order: a flagged one first, and then the finest."""
    found = []
    for link in anywhere(drafts, Kind.TIME, Kind.ID):
        draft, column = holders(drafts, link)[0]
        is_flagged = column in draft.flagged(Role.TIME)
        if not (is_flagged or draft.kinds[column] is Kind.TIME or vocabulary.is_time(plain(column.header))):
            continue
        count, spelling = draft.table.count_distinct(column), time_format(draft.table, column)
        if is_flagged and spelling is None:
            raise InputError(
                f"{column.name} in {draft.label} holds no times that can be put in order.",
                "Write them as 2024-01-31, or as numbers.",
            )
        if spelling is None or count < (2 if is_flagged else at_least) or _is_cutoff(column):
            continue
        blocks = min(TIME_BLOCKS, count)
        plan = UnitPlan(Unit.UNDECLARED_TIME, column.name, (link,), blocks=blocks, time_format=spelling)
        found.append(((not is_flagged, -count), plan))
        _assign(drafts, link, Role.TIME, "its name is that of a time")
    return [plan for _, plan in sorted(found, key=lambda each: each[0])]


def _is_cutoff(column: Column) -> bool:
    return plain(column.header) == vocabulary.CUTOFF


def _folds(drafts: Sequence[Draft], models: Sequence[Draft], key: KeyPlan) -> list[UnitPlan]:
    """The first fold column of each input. A forecast's cutoff is a fold."""
    link = {}
    for draft in drafts:
        cutoffs = list(filter(_is_cutoff, draft.of_kind(Kind.TIME, Kind.ID)))
        if columns := draft.flagged(Role.SPLIT) or draft.of_kind(Kind.FOLD) or cutoffs:
            link[draft.table.source] = columns[0]
    if not link:
        return []
    names, repeats = {plain(column.header) for column in link.values()}, []
    for each in key.within or shared(models, Kind.REPEAT):
        name = plain(first_of(each).header)
        if (
            each.keys() & link.keys()
            and name not in names
            and not vocabulary.ONE_OF_SEVERAL_TRIES.fullmatch(name)
        ):
            repeats.append(each)
    for each in (*repeats, link):
        _assign(drafts, each, Role.SPLIT, "its name or its labels are those of folds")
    return [UnitPlan(Unit.FOLD, first_of(link).name, (*repeats, link))]


def must_agree(models: Sequence[Draft], key: KeyPlan, options: ReadOptions) -> list[Link]:
    """The columns that describe the unit itself, and so must be the same for every model."""
    kinds = [Kind.TARGET, Kind.HASH, Kind.STAGE, Kind.DATA_SET, *([Kind.SIZE] if options.per_split else [])]
    links = anywhere(models, *kinds)
    if not key.row and not options.by_position:
        # With no key, these are the only sign that the lines are in the same order.
        is_grouping = partial(_has_role, models, (Role.GROUP, Role.TIME, Role.SEGMENT))
        links += filter(is_grouping, anywhere(models, Kind.ENTITY, Kind.TIME))
    return [link for link in links if not _has_role(models, (Role.MODEL,), link)]


def _has_role(drafts: Sequence[Draft], roles: tuple[Role, ...], link: Link) -> bool:
    return any(draft.role_of(column)[0] in roles for draft, column in holders(drafts, link))


def other_ids(models: Sequence[Draft], baseline: Table, key: KeyPlan, options: ReadOptions) -> list[Link]:
    """An `id` may only number the lines of each file, while another column holds the real ids."""
    is_settled = options.by_position or models[0].flagged(Role.ID) or (options.per_split and key.row)
    if is_settled or len(models) < 2:
        return []
    spare = [] if key.row else [Kind.FREE, Kind.NOTE, Kind.CONTEXT, Kind.SETTING]
    found = []
    for link in anywhere(models, Kind.ID, Kind.ENTITY, *spare):
        column = link.get(baseline.source)
        if column is None or len(link) < len(models) or column in models[0].roles or link in key.row:
            continue
        if len(set(column.head)) == len(column.head) > 1 and baseline.holds(column) is not Holds.FRACTIONS:
            found.append(link)
    return found
