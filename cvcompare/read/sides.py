"""The files that say something about each row and hold no model: the truth, and the public ids."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from cvcompare.arrays import Mask
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.read import labels, vocabulary
from cvcompare.read.columns import Column, columns_of, find, names_of, no_such_column, with_role
from cvcompare.read.files import open_table
from cvcompare.read.files.table import Hints, Table
from cvcompare.read.layouts import Track, target_is_number
from cvcompare.read.sheet import Sheet, load
from cvcompare.read.vocabulary import Role
from cvcompare.sources import source_of
from cvcompare.text import flag, listing

_YES_NO = {
    "1": "public",
    "true": "public",
    "yes": "public",
    "0": "private",
    "false": "private",
    "no": "private",
}


@dataclass(frozen=True, eq=False)
class Side:
    sheet: Sheet
    ids: list[Column]  # Empty where its lines go by position.
    target: Column | None = None

    @property
    def usage(self) -> Column | None:
        return usage_column(self.sheet)


def usage_column(sheet: Sheet) -> Column | None:
    return next((column for column in with_role(sheet.columns, Role.USAGE) if _is_usage(column)), None)


def _is_usage(column: Column) -> bool:
    """A feature may be called "usage" too."""
    known = vocabulary.USAGES if vocabulary.plain(column.header) == "usage" else vocabulary.USAGES | _YES_NO
    return any(cell.lower() in known for cell in column.filled)


def usages(sheet: Sheet, column: Column) -> tuple[Mask, Mask]:
    """Which lines are public, and which are ignored."""
    codes, names = labels.coded(sheet.labels(column))
    kinds = [(vocabulary.USAGES | _YES_NO).get(name.lower()) for name in names]
    if odd := [repr(name) for name, kind in zip(names, kinds, strict=True) if kind is None]:
        raise InputError(
            f"{sheet.label} has {listing(odd, 3)} in its {column.name} column.",
            "Use Public, Private or Ignored.",
        )
    return (np.array(kinds) == "public")[codes], (np.array(kinds) == "ignored")[codes]


def read_truth(tracks: list[Track], naming: list[Column], options: Options, stack: ExitStack) -> Side:
    hints = Hints(frozenset([options.target.lower()] if options.target else []), options.decimal)
    table = open_table(source_of(options.truth, "the truth"), hints, stack)
    columns = columns_of(table, replace(options, baseline=None, candidate=(), column=(), model_column=None))
    ids = [] if options.by_position else _ids_like(naming, columns, table)
    predicts = tracks[0].predicts
    target = _target(columns, ids, tracks, table, options) if predicts else None
    as_labels = [*ids, *with_role(columns, Role.FOLD), *filter(_is_usage, with_role(columns, Role.USAGE))]
    if options.group and (group := find(columns, options.group, table.label)):
        as_labels.append(group)
    as_numbers = [target] if target and target_is_number(options) else []
    as_labels += [target] if target else columns[:1]
    return Side(load(table, columns, as_labels, as_numbers, options), ids, target)


def _target(
    columns: list[Column], ids: list[Column], tracks: list[Track], table: Table, options: Options
) -> Column | None:
    if options.target is not None:
        if (column := find(columns, options.target, table.label)) or any(track.target for track in tracks):
            return column
        raise no_such_column("--target", options.target, table.label, columns)
    rest = [
        column for column in with_role(columns, Role.TARGET, Role.OTHER, Role.LOOSE_ID) if column not in ids
    ]
    # A submission's column is named after the target.
    alike = [c for c in rest if all(track.value.name.casefold() == c.header.casefold() for track in tracks)]
    found = alike or with_role(rest, Role.TARGET)
    if not found and any(track.target for track in tracks):
        return None
    found = found or with_role(rest, Role.OTHER) or rest
    if len(found) == 1:
        return found[0]
    raise InputError(
        f"Which column of {table.label} is the target? It has {names_of(found or columns)}.",
        f"Name it, as in {flag('--target', (found or columns)[-1].name)}.",
    )


def _ids_like(naming: list[Column], columns: list[Column], table: Table) -> list[Column]:
    """The columns that hold the same ids as `naming` does in the models' files."""
    if not naming:
        return []
    by_name = [find(columns, column.header, table.label) for column in naming]
    if all(by_name):
        return list(filter(None, by_name))
    if len(naming) > 1:
        if not any(by_name) and not with_role(columns, Role.ID, Role.LOOSE_ID):
            return []
        raise no_such_column("--id", naming[by_name.index(None)].name, table.label, columns)
    roles = (Role.INDEX, Role.ID) if naming[0].role is Role.INDEX else (Role.ID, Role.LOOSE_ID, Role.INDEX)
    return next((found[:1] for role in roles if (found := with_role(columns, role))), [])


def read_public_ids(naming: list[Column], baseline: Sheet, options: Options, stack: ExitStack) -> Side:
    hints = Hints(frozenset(column.header.lower() for column in naming), id_list=True)
    table = open_table(source_of(options.public_ids, "the public ids"), hints, stack)
    plain = Options(command=options.command)
    columns = columns_of(table, plain)
    if len(columns) <= 2 and columns[-1].all_match(vocabulary.TRUE_OR_FALSE):  # A mask, from Python.
        columns[-1] = replace(columns[-1], header="public", role=Role.USAGE)
    usage = list(filter(_is_usage, with_role(columns, Role.USAGE)))
    listed = [column for column in columns if column.role not in (Role.INDEX, Role.IGNORED, Role.USAGE)]
    lone = len(listed) == len(naming) == 1 and not (usage and listed[0].role is Role.TARGET)
    ids = listed if lone else _ids_like(naming, columns, table)
    if not ids and not usage:
        if not naming:
            raise InputError(
                f"{baseline.label} has no ids, so the ids in {table.label} cannot be found.",
                "Save an id column with the values, or name it with --id COL.",
            )
        raise no_such_column("--id", naming[0].name, table.label, columns)
    return Side(load(table, columns, [*ids, *usage], [], plain), ids)
