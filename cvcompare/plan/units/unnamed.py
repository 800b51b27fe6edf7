"""Pairing where the inputs share no named key: by shared labels, by each one's ids, or by position."""

import numpy as np

from cvcompare._util.text import flag
from cvcompare.errors import InputError
from cvcompare.options import Options, Role
from cvcompare.plan.draft import Draft
from cvcompare.plan.names import parse
from cvcompare.plan.plans import KeyPlan, Link
from cvcompare.plan.units.keys import named_key
from cvcompare.plan.units.links import Inputs, anywhere, first_of, name_of
from cvcompare.plan.units.repeats import repeated_ids
from cvcompare.plan.vocabulary import Kind
from cvcompare.table import Column, Table, labels

_LEADING = (Kind.NOTE, Kind.HASH)  # A url or a hash is an id only as the first column.
_UNNAMED = (Kind.FREE, Kind.CONTEXT, Kind.SETTING, *_LEADING)


def unnamed_key(inputs: Inputs, options: Options) -> KeyPlan:
    """The first of the three ways that works."""
    return _shared_labels(inputs) or _own_keys(inputs, options) or by_position(inputs, options)


def _shared_labels(inputs: Inputs) -> KeyPlan | None:
    """A column of distinct text that the inputs share, or a first column that numbers the lines."""
    draft, table = inputs.draft, inputs.baseline
    for link in anywhere(inputs.drafts, *_UNNAMED):
        column = first_of(link)
        if len(link) < len(inputs.drafts) or column in draft.roles or len(table) < 2:
            continue
        is_setting = draft.kinds[column] is Kind.SETTING and name_of(link) != "name"
        if is_setting or parse(column.header).is_prediction:
            continue
        before = draft.columns[: column.place]
        is_first = all(draft.kinds[each] in (Kind.INDEX, Kind.EMPTY, Kind.MODEL) for each in before)
        if draft.kinds[column] in _LEADING and not (is_first and draft.is_text(column)):
            continue
        if draft.is_text(column):
            is_distinct = table.identifies([column]) and not len(labels.blank(table.labels(column)))
            if is_distinct and (is_first or _overlaps(inputs, link)):
                return KeyPlan((link,))
        elif is_first and table.counts_lines(column):
            return KeyPlan((link,))
    return None


def _overlaps(inputs: Inputs, link: Link) -> bool:
    """Whether most of its values are in every input. A model's own output is not."""
    index = inputs.baseline.index([first_of(link)])
    return all(np.mean(index.find(table.key([link[table.source]])) >= 0) > 0.5 for table in inputs.tables[1:])


def _own_ids(draft: Draft, table: Table, options: Options) -> list[Column]:
    """The best key that one input has by itself."""
    alone = Inputs([draft], [table], ())
    key = named_key(alone, options)
    key = key if key and not key.numbered else _shared_labels(alone)
    return key.of(table) if key else draft.of_kind(Kind.INDEX)[:1]


def _own_keys(inputs: Inputs, options: Options) -> KeyPlan | None:
    """Keys of different kinds, such as `id` here and an unnamed index there."""
    pairs = list(zip(inputs.drafts, inputs.tables, strict=True))
    own = [_own_ids(draft, table, options) for draft, table in pairs]
    counting = [bool(ids) and only_counts_lines(*pair, ids[0]) for pair, ids in zip(pairs, own, strict=True)]
    kinds = {draft.kinds[ids[0]] for draft, ids in zip(inputs.drafts, own, strict=True) if ids}
    say_nothing = all(counting) if kinds == {Kind.INDEX} else any(counting)
    if all(own) and len(set(map(len, own))) == 1 and not say_nothing:
        links = inputs.joined(own)
        if kinds.isdisjoint(_UNNAMED) or _overlaps(inputs, links[0]):
            if not inputs.identify(*links):
                raise repeated_ids(inputs.draft, inputs.baseline, own[0], options)
            return KeyPlan(tuple(links))
    # Pairing by position is safe to assume only where no input shows that its lines are out of order.
    for (draft, table), ids, counts in zip(pairs, own, counting, strict=True):
        is_named = bool(ids) and (draft.kinds[ids[0]] not in (Kind.FREE, Kind.CONTEXT) or ids[0].place == 0)
        if len(pairs) > 1 and is_named and not counts and not _in_order(table, ids):
            other = next(each for each in inputs.tables if each is not table)
            raise InputError(
                f"{table.label} has ids out of order in {ids[0].name}, and {other.label} has no such column.",
                "Save the ids in both, or pass --by-position if the lines are in the same order.",
            )
    return None


def only_counts_lines(draft: Draft, table: Table, column: Column) -> bool:
    """Whether it is an index that says no more than the order of the lines does."""
    if draft.kinds[column] is not Kind.INDEX or not isinstance(cells := table.labels(column), np.ndarray):
        return False
    offsets = (cells - lines for lines in (np.arange(len(table)), table.places))
    return any(offset[0] in (0, 1) and np.all(offset == offset[0]) for offset in offsets)


def _in_order(table: Table, columns: list[Column]) -> bool:
    cells = table.labels(columns[0])
    if len(columns) == 1 and isinstance(cells, np.ndarray):
        return bool(np.all(cells[1:] > cells[:-1]))
    ids = labels.named(table.key(columns), slice(10_000))
    return ids in (sorted(ids), sorted(ids, key=labels.natural))


def by_position(inputs: Inputs, options: Options) -> KeyPlan:
    """No key. On rows, a column of repeats or seeds then shows that the lines are not independent."""
    draft, table = inputs.draft, inputs.baseline
    may_repeat = options.per_split or draft.flagged(Role.GROUP)
    for column in [] if may_repeat else draft.of_kind(Kind.REPEAT, Kind.SEED):
        if table.varies(column) and not table.identifies([column]) and column is not draft.part_column:
            raise InputError(
                f"{table.label} scores its rows once for each {column.name}, and without ids the repeats "
                "would count as new rows.",
                "Pair on an id column, or keep one, as in "
                f"{flag('--where', column.name, table.distinct(column)[0])}. If each is a training run with "
                f"the same rows in the same order, pass {flag('--role', column.name, 'run')}.",
            )
    return KeyPlan(shown=tuple(_own_ids(draft, table, options)))
