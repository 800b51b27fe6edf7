"""The files that say something about each row and hold no model: the truth, and the public ids."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

import numpy as np

from cvcompare.arrays import Mask
from cvcompare.errors import InputError
from cvcompare.read import vocabulary
from cvcompare.read.cells import labels
from cvcompare.read.cells.numbers import sample_numbers
from cvcompare.read.files import open_table
from cvcompare.read.files.table import Hints, Table
from cvcompare.read.layout.columns import Column, columns_of, find, names_of, no_such_column, with_role
from cvcompare.read.layout.sheet import Sheet, load
from cvcompare.read.layout.tracks import Track, target_is_number
from cvcompare.read.options import Options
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
    """A feature may be called "usage" or "public" too."""
    return column.flagged or any(cell.lower() in vocabulary.USAGES for cell in column.filled)


def usages(sheet: Sheet, column: Column) -> tuple[Mask, Mask]:
    """Which lines are public, and which are ignored."""
    codes, names = labels.coded(sheet.labels(column))
    kinds = [(vocabulary.USAGES | _YES_NO).get(name.lower()) for name in names]
    if odd := [repr(name) for name, kind in zip(names, kinds, strict=True) if kind is None]:
        raise InputError(
            f"{sheet.label} has {listing(odd, 3)} in its {column.name} column.",
            "Use Public, Private or Ignored, or rename the column.",
        )
    return (np.array(kinds) == "public")[codes], (np.array(kinds) == "ignored")[codes]


def open_truth(options: Options, stack: ExitStack) -> Table:
    hints = Hints(frozenset([options.target.lower()] if options.target else []), options.decimal)
    return open_table(source_of(options.truth, "the truth"), hints, stack)


def read_truth(table: Table, tracks: list[Track], naming: list[Column], options: Options) -> Side:
    columns = columns_of(table, replace(options, baseline=None, candidate=(), column=(), model_column=None))
    ids = [] if options.by_position else _ids_like(naming, columns, table)
    target = (
        _target([c for c in columns if c not in ids], tracks, table, options) if tracks[0].predicts else None
    )
    as_labels = [*ids, *with_role(columns, Role.FOLD), *filter(_is_usage, with_role(columns, Role.USAGE))]
    if options.group and (group := find(columns, options.group, table.label)):
        as_labels.append(group)
    as_numbers = [target] if target and target_is_number(options) else []
    as_labels += [target] if target else columns[:1]
    return Side(load(table, columns, as_labels, as_numbers, options), ids, target)


def _refuse_one_hot(columns: list[Column], track: Track, table: Table) -> None:
    """No one of its columns is the target, and --target must not make it so."""
    classes = [c for c in columns if c.header and c.header in track.sheet.table.names and c.is_whole]
    if len(classes) < 2 or any(column.is_whole for column in track.value.columns):
        return
    marks = np.array([sample_numbers(column.cells) for column in classes])
    if (
        np.isin(marks, (0, 1)).all()
        and np.all(marks.sum(axis=0) == 1)
        and track.value.columns[0].header in table.names
    ):
        raise InputError(
            f"{table.label} marks the true class in a column for each class: {names_of(classes)}.",
            "Save the true class in one column, by its name.",
        )


def _target(columns: list[Column], tracks: list[Track], table: Table, options: Options) -> Column | None:
    _refuse_one_hot(columns, tracks[0], table)
    in_files = any(track.target for track in tracks)
    if options.target is not None:
        if (column := find(columns, options.target, table.label)) or in_files:
            return column
        raise no_such_column("--target", options.target, table.label, columns)
    spare = (Role.INDEX, Role.ID, Role.FOLD, Role.USAGE)
    rest = [c for c in columns if c.role not in spare and c.name != options.group and any(c.cells)]
    names = {column.header.casefold() for column in rest}
    # A submission's column is named after the target, and an out-of-fold file often has a copy of it.
    submitted = [
        c for c in rest if all(track.value.name.casefold() == c.header.casefold() for track in tracks)
    ]
    copied = [
        c for c in rest if c.header and c.header in tracks[0].sheet.table.names and c.role is Role.OTHER
    ]
    usual = [c for c in with_role(rest, Role.TARGET) if c.header.casefold() != "y" or not {"x", "z"} <= names]
    if in_files and not (submitted or usual):
        return None
    found = (
        submitted
        or usual
        or copied
        or [c for c in rest if c.role not in (Role.LOOSE_ID, Role.WEIGHT)]
        or rest
    )
    if len(found) == 1:
        return found[0]
    raise InputError(
        f"Which column of {table.label} is the target? It has {names_of(found or columns)}.",
        "Name it with --target COL. It must be one column, of classes or of numbers.",
    )


def _ids_like(naming: list[Column], columns: list[Column], table: Table) -> list[Column]:
    """The columns that hold the same ids as `naming` does in the models' files."""
    by_name = [find(columns, column.header, table.label) for column in naming]
    if all(by_name):
        return list(filter(None, by_name))
    ids, index = with_role(columns, Role.ID, Role.LOOSE_ID), with_role(columns, Role.INDEX)[:1]
    if len(naming) > 1:
        if not any(by_name) and not ids:
            return []
        raise no_such_column("--id", naming[by_name.index(None)].name, table.label, columns)
    ours, flagged = naming[0], [column for column in ids if column.flagged]
    if flagged or not ids or (index and ours.role is Role.INDEX):
        return flagged[:1] or index
    ids = with_role(ids, Role.ID) or [
        column for column in ids if column.is_distinct or len(column.cells) == 1
    ]
    # The row labels that pandas writes may be places in the truth, and those count from 0.
    could_be_places = ours.role is Role.INDEX and ours.is_whole and not ours.counts_up
    if len(ids) > 1 or (ids and could_be_places and ids[0].counts_up and ids[0].cells[0] != "0"):
        raise InputError(
            f"It is not clear whether {ours.name} of the models holds the same ids as {ids[0].name} in "
            f"{table.label}.",
            f"If it does, pass {flag('--id', ours.name)} {flag('--id', ids[0].name)}. If not, "
            "save one id column in both.",
        )
    return ids or index


def read_public_ids(naming: list[Column], baseline: Sheet, options: Options, stack: ExitStack) -> Side:
    hints = Hints(frozenset(column.header.lower() for column in naming), id_list=True)
    table = open_table(source_of(options.public_ids, "the public ids"), hints, stack)
    plain = Options(command=options.command)
    columns = columns_of(table, plain)
    last = columns[-1]
    zeros_and_ones = len(last.cells) > 2 and set(last.cells) <= {"0", "1"}
    is_mask = last.all_match(vocabulary.TRUE_OR_FALSE) or (zeros_and_ones and last.role is not Role.TARGET)
    for place, column in enumerate(columns):
        if column.role is Role.USAGE or (column is last and is_mask and len(columns) <= 2):
            columns[place] = replace(column, role=Role.USAGE, flagged=True)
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
