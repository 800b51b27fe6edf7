"""The kind of each column: from the flags, else from its name. `corrections` then consults the cells."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from cvcompare.options import ColumnFlag, Role
from cvcompare.plan import vocabulary
from cvcompare.plan.draft import Draft, find
from cvcompare.plan.names import kind_of, parse, plain, words
from cvcompare.plan.vocabulary import KEY_KINDS, Kind
from cvcompare.table import Column
from cvcompare.table.numbers import has_fraction

_KIND_OF_ROLE: dict[Role | None, Kind] = {
    Role.ID: Kind.ID,
    Role.SPLIT: Kind.FOLD,
    Role.RUN: Kind.SEED,
    Role.TIME: Kind.TIME,
    Role.MODEL: Kind.MODEL,
    Role.METRIC: Kind.METRIC,
    Role.TARGET: Kind.TARGET,
    Role.WEIGHT: Kind.WEIGHT,
    Role.SIZE: Kind.SIZE,
    Role.USAGE: Kind.USAGE,
    Role.UNUSED: Kind.NOTE,
    **dict.fromkeys((Role.VALUE, Role.PREDICTION, None), Kind.FREE),
}
# A column of these kinds may be a group or a segment as well.
_OF_TWO_USES = (*KEY_KINDS, Kind.TARGET, Kind.MODEL, Kind.USAGE, Kind.WEIGHT)


def columns_named(draft: Draft, flag: ColumnFlag) -> list[Column]:
    """The column that a flag names, or those that fit the pattern of a --role."""
    if column := find(draft.columns, flag.name, draft.label):
        return [column]
    return [each for each in draft.columns if flag.flag == "--role" and fnmatchcase(each.name, flag.name)]


def name_kinds(draft: Draft, flags: Sequence[ColumnFlag]) -> None:
    """Give each column the kind that a flag or else its name says. No cells are read yet."""
    draft.kinds = {column: _kind_by_name(draft, column) for column in draft.columns}
    _mark_derived_columns(draft)
    # A column's own name overrules a pattern, and any other flag overrules --role.
    for flag in sorted(flags, key=lambda each: (each.flag != "--role", not re.search(r"[*?\[]", each.name))):
        for column in columns_named(draft, flag):
            earlier = {} if flag.flag == "--role" else draft.flags.get(column, {})
            draft.flags[column] = earlier | {flag.role: flag.flag}
    for column, asked in draft.flags.items():
        if kinds := [_KIND_OF_ROLE[role] for role in asked if role in _KIND_OF_ROLE]:
            draft.kinds[column] = kinds[-1]
        elif draft.kinds[column] not in _OF_TWO_USES:
            draft.kinds[column] = Kind.ENTITY if Role.GROUP in asked else Kind.CONTEXT
        elif draft.kinds[column] is Kind.DATA_SET and Role.GROUP in asked:
            draft.kinds[column] = Kind.ENTITY
    draft.assign(draft.flagged(Role.UNUSED), Role.UNUSED)


def _kind_by_name(draft: Draft, column: Column) -> Kind:
    source = draft.table.source
    if column is draft.part_column:
        return Kind.SEED
    if column.place in source.nested:
        parent, _, own = column.header.rpartition(".")
        return Kind.FREE if parse(own).metric and parent != "doc" else Kind.NESTED
    if not column.header and not any(column.head) and len(draft.columns) > 1:
        return Kind.EMPTY
    if not source.has_header:
        return Kind.FREE
    if not column.header and any(any(other.head) for other in draft.columns[: column.place]):
        return Kind.CONTEXT if column.place == 1 and not has_fraction(column.head) else Kind.DERIVED
    return kind_of(column.header)


def _mark_derived_columns(draft: Draft) -> None:
    """Beside a and b, `a - b`, `a_rank` and `time_a` are no models. Alone, `low_rank` and `Time-LLM` are."""
    models = {plain(parse(column.header).model) for column in draft.free} - {""}
    for column in draft.free:
        sides = sides_of_difference(column)
        if len(sides) == 2 and models.issuperset(sides):
            draft.kinds[column] = Kind.DIFFERENCE
        own = words(parse(column.header).model)
        marks = [word for word in own if word in vocabulary.DERIVING]
        if marks and "_".join(word for word in own if word not in {*marks, *vocabulary.STAGES}) in models:
            draft.kinds[column] = vocabulary.DERIVING[marks[-1]]


def sides_of_difference(column: Column) -> list[str]:
    """The a and b of `a - b` or `a_vs_b`."""
    return [plain(side) for side in re.split(r"\s*[-−]\s*|[\W_]vs[\W_]+", parse(column.header).model)]
