"""What the columns say of each unit: its segment, its weight, and what the inputs must agree on."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from cvcompare._util.text import flag
from cvcompare.data import Unit
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import kind_of
from cvcompare.plan.plans import KeyPlan, Link, UnitPlan
from cvcompare.plan.units.links import anywhere, assign, first_of, flagged, holders
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Holds, Table

_MOST_UNCUT = 20  # A column of numbers with more values is cut at its quintiles.
_NAMING = (Kind.DATA_SET, Kind.ENTITY, Kind.ID, Kind.FOLD, Kind.SEED)


def plan_segments(drafts: Sequence[Draft], baseline: Table, options: Options) -> list[UnitPlan]:
    """Those of --by or, without it, the data sets."""
    plans = []
    for link in flagged(drafts, Role.SEGMENT):
        draft, column = holders(drafts, link)[0]
        is_numeric = draft.holds(column) in (Holds.WHOLE_NUMBERS, Holds.FRACTIONS)
        names_things = draft.kinds[column] in _NAMING or column in draft.flagged(Role.GROUP)
        cut = is_numeric and not names_things and _count_numbers(draft.table, column) > _MOST_UNCUT
        plans.append(UnitPlan(Unit.SEGMENT, column.name, (link,), quintiles=cut))
        assign(drafts, link, Role.SEGMENT)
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
            assign(drafts, link, Role.SEGMENT, "it names data sets, each with several lines")
    return plans


def _names_data_sets(drafts: Sequence[Draft], link: Link) -> bool:
    """--id does not make the lines of one data set separate ones."""
    draft, column = holders(drafts, link)[0]
    is_flagged_id = column in draft.flagged(Role.ID) and kind_of(column.header) is Kind.DATA_SET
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
    weights = flagged(drafts, Role.WEIGHT)
    if len(weights) > 1:
        raise InputError("There are several columns of weights.", "Give that role to only one of them.")
    if weights:
        assign(drafts, weights[0], Role.WEIGHT)
        return [UnitPlan(Unit.WEIGHT, first_of(weights[0]).name, (weights[0],))]
    plans = []
    for link in anywhere(drafts, Kind.WEIGHT, Kind.SIZE):
        draft, column = holders(drafts, link)[0]
        if draft.is_text(column):
            continue
        sizes = draft.table.numbers(column)
        if sizes.min() > 0 and np.isfinite(sizes.max()):
            plans.append(UnitPlan(Unit.SIZE, column.name, (link,)))
            role = Role.WEIGHT if draft.kinds[column] is Kind.WEIGHT else Role.SIZE
            assign(
                drafts, link, role, f"by its name; it is applied only with {flag('--weight', column.name)}"
            )
    return plans


def must_agree(models: Sequence[Draft], key: KeyPlan, options: Options) -> list[Link]:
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


def other_ids(models: Sequence[Draft], baseline: Table, key: KeyPlan, options: Options) -> list[Link]:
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
