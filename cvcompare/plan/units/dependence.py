"""Which rows go together: their groups, times, repeats and folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cvcompare._util.text import flag
from cvcompare.data import Unit
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import kind_of, plain
from cvcompare.plan.plans import KeyPlan, Link, UnitPlan
from cvcompare.plan.units.keys import is_a_try, is_cutoff
from cvcompare.plan.units.links import anywhere, assign, first_of, flagged, holders, name_of, shared
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Holds, Table, labels

FEWEST_VALUES = 10  # For a column to count as groups or time without a flag.
TIME_BLOCKS = 10
# Such text sorts as the times do: 2024-01-31, 2024-01, 2024Q1, 2024-W05.
_IN_ORDER_AS_TEXT = r"^\d{4}(([-/.]\d\d){1,2}([ T]\d\d[:.\d]*([-+]\d+)?)?|-?(Q\d|W\d\d))$"


def plan_dependence(
    drafts: Sequence[Draft], models: Sequence[Draft], key: KeyPlan, options: Options
) -> list[UnitPlan]:
    """Which rows go together. `drafts` are the models' inputs, and then the others."""
    declared = flagged(drafts, Role.GROUP)
    plans = [UnitPlan(Unit.GROUP, first_of(link).name, (link,)) for link in declared]
    for link in declared:
        assign(drafts, link, Role.GROUP)
    times = []
    if options.blocks:
        times = _times(drafts, for_blocks=True)
        by_time = times.pop(0) if times else UnitPlan(Unit.BLOCK, "line order", ())
        plans.append(replace(by_time, kind=Unit.BLOCK, blocks=options.blocks))
    elif not options.independent:
        times = _times(drafts, for_blocks=False)
    if key.within:
        plans.append(UnitPlan(Unit.REPEAT, "/".join(first_of(link).name for link in key.row), key.row))
    if not options.independent:
        repeated_id = key.row if key.within and len(key.row) == 1 else ()
        plans += _undeclared_groups(drafts, [*declared, *repeated_id], key) + times
    return plans + _folds(drafts, models, key)


def _undeclared_groups(drafts: Sequence[Draft], declared: list[Link], key: KeyPlan) -> list[UnitPlan]:
    plans, taken = [], {name_of(link) for link in declared}
    if len(key.row) == 1 and not key.numbered:
        taken.add(name_of(key.row[0]))
    for link in anywhere(drafts, Kind.ENTITY, Kind.ID):
        draft, column = holders(drafts, link)[0]
        is_within = any(column in each.values() for each in key.within)
        if plain(column.header) in taken or is_within:
            continue
        if FEWEST_VALUES <= draft.table.count_distinct(column) < len(draft.table):
            plans.append(UnitPlan(Unit.UNDECLARED_GROUP, column.name, (link,)))
            assign(drafts, link, Role.GROUP, "its name says what a row belongs to, and its values repeat")
    return plans


def _times(drafts: Sequence[Draft], *, for_blocks: bool) -> list[UnitPlan]:
    """The columns of times that can be put in order: a flagged one first, and then the finest."""
    found, unordered = [], []
    for link in anywhere(drafts, Kind.TIME, Kind.ID):
        draft, column = holders(drafts, link)[0]
        is_flagged = column in draft.flagged(Role.TIME)
        if is_cutoff(link) or not (is_flagged or Kind.TIME in (draft.kinds[column], kind_of(column.header))):
            continue
        count, spelling = draft.table.count_distinct(column), _time_format(draft.table, column)
        if count < (2 if is_flagged or for_blocks else FEWEST_VALUES):
            continue
        if spelling is None and is_flagged:
            raise _no_order(draft, column)
        if spelling is None:
            unordered.append((draft, column))
            continue
        blocks = min(TIME_BLOCKS, count)
        plan = UnitPlan(Unit.UNDECLARED_TIME, column.name, (link,), blocks=blocks, time_format=spelling)
        found.append(((not is_flagged, -count), plan))
        assign(drafts, link, Role.TIME, "its name is that of a time")
    if for_blocks and unordered and not found:  # The lines need not be in its order.
        raise _no_order(*unordered[0])
    return [plan for _, plan in sorted(found, key=lambda each: each[0])]


def _no_order(draft: Draft, column: Column) -> InputError:
    return InputError(
        f"{column.name} in {draft.label} holds no times that can be put in order.",
        f"Write them as 2024-01-31 or as numbers, or pass {flag('--role', column.name, 'unused')}.",
    )


def _folds(drafts: Sequence[Draft], models: Sequence[Draft], key: KeyPlan) -> list[UnitPlan]:
    """The first fold column of each input, within any repeats. A forecast's cutoff is a fold."""
    link = {}
    for draft in drafts:
        cutoffs = [first_of(each) for each in anywhere([draft], Kind.TIME, Kind.ID) if is_cutoff(each)]
        if columns := draft.flagged(Role.SPLIT) or draft.of_kind(Kind.FOLD) or cutoffs:
            link[draft.table.source] = columns[0]
    if not link:
        return []
    names = {plain(column.header) for column in link.values()}
    beside = (each for each in key.within or shared(models, Kind.REPEAT) if each.keys() & link.keys())
    repeats = [each for each in beside if name_of(each) not in names and not is_a_try(each)]
    for each in (*repeats, link):
        assign(drafts, each, Role.SPLIT, "its name is that of folds or their repeats")
    return [UnitPlan(Unit.FOLD, first_of(link).name, (*repeats, link))]


def _time_format(table: Table, column: Column) -> str | None:
    """The format that parses it, or an empty one where it sorts as it is. None: it holds no times."""
    holds = table.holds(column)
    if holds is not Holds.TEXT:
        return None if holds is Holds.NOTHING else ""
    times = table.dictionary(column)
    times = labels.take(times, np.flatnonzero(~labels.among(times, labels.MISSING_LABELS)))
    if labels.matching(times, _IN_ORDER_AS_TEXT).all():
        return ""
    spans = {}
    for spelling in vocabulary.DATE_FORMATS:
        if (
            labels.as_times(times[:20], spelling) is not None
            and (seconds := labels.as_times(times, spelling)) is not None
        ):
            spans[spelling] = int(np.ptp(seconds))
    # Where 01/02 and 02/01 both parse, days in a row lie closer together than the same day of each month.
    return min(spans, key=spans.__getitem__, default=None)
