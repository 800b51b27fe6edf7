"""What the columns say of each paired unit: its name, its segment, its fold and its weight."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

import numpy as np
import pandas as pd

from cvcompare._util.arrays import Floats, Ints
from cvcompare._util.text import counted, flag, format_number
from cvcompare.data import MISSING, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options, Role
from cvcompare.read import cells
from cvcompare.read.files.numbers import is_missing, looks_numeric
from cvcompare.read.pairing.dependence import dependence_columns, fold_columns, rows_of_lines
from cvcompare.read.pairing.paired import Paired
from cvcompare.read.sheet import Sheet, alike, is_nameless, named_in, unique, without
from cvcompare.read.units.segments import Segmenting
from cvcompare.read.values.stacked import OwnMetrics
from cvcompare.read.vocabulary import MISSING_LABELS, Kind

MOST_SEGMENTS = 200_000  # Times the candidates.
_MOST_UNCUT = 20  # A column of numbers with more values is cut into fifths.
_NAMING = (Kind.DATA_SET, Kind.ENTITY, Kind.ID, Kind.FOLD, Kind.SEED)


@dataclass(frozen=True)
class Units:
    columns: list[UnitColumn]
    lines_per_row: float = 1.0
    different_folds: bool = False


def build_units(
    paired: Paired, segments: list[Segmenting], classes: Sequence[str], options: Options
) -> Units:
    """`classes` names the targets that hold classes."""
    columns = [_segments(paired, each, classes) for each in segments] + _weights(paired)
    if options.per_split:
        return Units([*columns, _split_names(paired.baseline, segments)])
    rows, folds = rows_of_lines(paired), fold_columns(paired)
    columns += [_argument(paired, name) for name in unique(each.name for each in options.arguments)]
    columns += dependence_columns(paired, rows, options)
    for sheet, names in (folds or [])[:1]:
        if 1 < sheet.count(*names) < len(sheet):  # One row a fold is no further check.
            columns.append(_in_order(Unit.FOLD, names[-1], sheet.codes(*names), sheet.distinct(*names)))
    columns += _named_values(paired, options)
    if paired.public is not None:
        columns.append(UnitColumn(Unit.PUBLIC, "public", paired.public))
    return Units(columns, 1.0 if rows is None else len(rows) / (int(rows.max()) + 1), folds is None)


def _named_values(paired: Paired, options: Options) -> list[UnitColumn]:
    """The columns of --per and --balance, and those that may call for --balance."""
    names = {
        Unit.PER: map(attrgetter("name"), options.per),
        Unit.BALANCE: map(attrgetter("name"), options.balance),
        Unit.TASK: named_in(paired.every, _task_columns),
    }
    found = []
    for kind, own in names.items():
        for name in own:
            sheet, column = paired.holders(name)[0]
            found.append(UnitColumn(kind, column, sheet.codes(column), sheet.distinct(column)))
    return found


def _task_columns(sheet: Sheet) -> list[str]:
    return sheet.of_kind(Kind.DATA_SET) + alike(sheet.columns, str, [sheet.plan.file_column])


def _in_order(kind: Unit, name: str, codes: Ints, labels: list[str], binds: bool = True) -> UnitColumn:
    """Numbered as the labels sort. Equal labels become one."""
    ordered = sorted(set(labels), key=cells.natural)
    renumbered = pd.Index(ordered).get_indexer(pd.Index(labels)).astype(np.min_scalar_type(len(ordered)))
    return UnitColumn(kind, name, renumbered[codes], ordered, binds)


def _segments(paired: Paired, by: Segmenting, classes: Sequence[str]) -> UnitColumn:
    found = paired.holders(by.column)
    fix = (
        f"A segment must be the same for every model. Keep {by.column} in one input only, such as the truth."
    )
    paired.require_same(found, by.column, fix)
    sheet, column = found[0]
    is_numeric = not sheet.is_text(column)
    names_things = sheet.kinds[column] in _NAMING or column in (*classes, *sheet.flagged(Role.GROUP))
    if is_numeric and not names_things and _has_many_numbers(sheet.numbers(column)):
        return _fifths(by, sheet.numbers(column))
    check_segment_count(sheet.count(column))
    missing = MISSING_LABELS if is_numeric else {""}
    labels = [MISSING if label in missing else label for label in sheet.distinct(column)]
    return _in_order(Unit.SEGMENT, by.column, sheet.codes(column), labels, by.binds)


def _has_many_numbers(values: Floats) -> bool:
    return pd.Series(values[:5000]).nunique() > _MOST_UNCUT or pd.Series(values).nunique() > _MOST_UNCUT


def _fifths(by: Segmenting, values: Floats) -> UnitColumn:
    is_known = np.isfinite(values)
    edges = np.unique(np.quantile(values[is_known], [0.2, 0.4, 0.6, 0.8]))
    codes = np.where(is_known, np.searchsorted(edges, values), len(edges) + 1)
    for places in range(12):  # Enough that no two edges look alike.
        ends = [f"{end:.0f}" if end.is_integer() else format_number(end, places) for end in edges.tolist()]
        if len(set(ends)) == len(ends):
            break
    labels = [f"up to {ends[0]}", *map(" to ".join, pairwise(ends)), f"over {ends[-1]}", MISSING]
    return UnitColumn(Unit.SEGMENT, by.column, codes, labels, by.binds)


def check_segment_count(count: int) -> None:
    if count > MOST_SEGMENTS:
        raise InputError(
            f"--by makes {counted(count, 'comparison')}, and the limit is {MOST_SEGMENTS:,}.",
            "Name a column with fewer values, or choose fewer models with -a and -b.",
        )


def _argument(paired: Paired, name: str) -> UnitColumn:
    """Numbers with NaN for gaps, or booleans, or else text."""
    found = paired.holders(name)
    paired.require_same(found, name, f"Your metric gets one {name} for all the models. Keep it in one input.")
    paired.assign(name, Role.ARGUMENT)
    sheet, column = found[0]
    if not sheet.is_string(column):
        values = sheet[column].to_numpy()
        return UnitColumn(Unit.ARGUMENT, name, values.astype(np.result_type(values, np.int64)))
    labels = sheet.distinct(column)
    if all(label.lower() in ("true", "false") for label in labels):
        values = np.array([label.lower() == "true" for label in labels])[sheet.codes(column)]
    elif all(looks_numeric(each) or is_missing(each) for each in labels) and not all(
        map(str.isdigit, labels)
    ):
        values = sheet.numbers(column)
    else:  # Text that is all digits was kept as text for a reason, such as the zeros of 007.
        values = np.array(labels, object)[sheet.codes(column)]
    return UnitColumn(Unit.ARGUMENT, name, values)


def _weights(paired: Paired) -> list[UnitColumn]:
    """The weights to apply, or else the weights and sizes to try the result against."""
    applied = named_in(paired.every, lambda sheet: sheet.flagged(Role.WEIGHT))
    if len(applied) > 1:
        raise InputError("There are several columns of weights.", "Give that role to only one of them.")
    if applied:
        return [_applied_weights(paired, applied[0])]
    found = []
    for name in named_in(paired.every, lambda sheet: sheet.of_kind(Kind.WEIGHT, Kind.SIZE)):
        sheet, column = paired.holders(name)[0]
        sizes = sheet.numbers(column)
        if sizes.min() > 0 and np.isfinite(sizes.max()):
            found.append(UnitColumn(Unit.SIZE, name, sizes / sizes.max()))
            role = Role.WEIGHT if sheet.kinds[column] is Kind.WEIGHT else Role.SIZE
            paired.assign(name, role, f"by its name; it is applied only with {flag('--weight', name)}")
    return found


def _applied_weights(paired: Paired, name: str) -> UnitColumn:
    found = paired.holders(name)
    sheet, column = found[0]
    weights = sheet.numbers(column)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        cell = cells.shown(sheet[column], bad)
        raise InputError(
            f"{sheet.label} has {cell} in {column} for {paired.name_units(bad)}.",
            "Each weight must be a number, zero or more.",
        )
    paired.require_same(found, name, "Every model must be scored with the same weights.")
    paired.assign(name, Role.WEIGHT)
    return UnitColumn(Unit.WEIGHT, name, weights / (weights.max() or 1))


def _split_names(sheet: Sheet, segments: list[Segmenting]) -> UnitColumn:
    plan = sheet.plan
    key = plan.key or without(plan.ids, filter(is_nameless, plan.ids))
    key = without(key, filter(None, (sheet.find(by.column) for by in segments[:1])))
    names = sheet.ids(key).names() if key else list(map(str, range(1, len(sheet) + 1)))
    return UnitColumn(Unit.SPLIT, "split", np.arange(len(sheet)), names)


def metrics_of_segments(paired: Paired, own: OwnMetrics, columns: list[UnitColumn]) -> tuple[Metric, ...]:
    """The metric of each data set, where they differ."""
    found = [(sheet, sheet.of_kind(Kind.METRIC)[0]) for sheet in paired.every if sheet.of_kind(Kind.METRIC)]
    paired.require_same(found, "The metric", "Score every model with one metric on each data set.")
    segments = [column for column in columns if column.kind is Unit.SEGMENT]
    if len(segments) != 1:
        raise InputError(
            "The lines have different metrics, so their scores cannot be averaged.",
            "Name the column of data sets, with one --by.",
        )
    sheet, column = found[0]
    by_segment = dict(zip(segments[0].values.tolist(), cells.as_strings(sheet[column]), strict=True))
    return tuple(own.metrics[by_segment[code]] for code in range(len(segments[0].labels)))
