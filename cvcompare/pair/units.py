"""The columns that say how the paired units relate, as codes and numbers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cvcompare._util.arrays import Floats, Ints
from cvcompare._util.parallel import gathered
from cvcompare._util.text import counted, format_number
from cvcompare.data import Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.pair.agreement import require_same
from cvcompare.pair.alignment import Alignment
from cvcompare.plan.plans import MetricPlan, Plan, UnitPlan
from cvcompare.table import Column, Holds, Table, labels

MOST_SEGMENTS = 200_000  # Times the candidates.
MISSING = "(missing)"


@dataclass(frozen=True)
class Units:
    columns: tuple[UnitColumn, ...]
    lines_per_row: float
    different_folds: bool
    segment_metrics: tuple[Metric, ...]


def build_units(plan: Plan, measure: MetricPlan, aligned: Alignment) -> Units:
    """Carry out the plan's segments, groups, folds and weights on the aligned inputs."""
    repeats = next((each for each in plan.units if each.kind is Unit.REPEAT), None)
    rows = _codes(aligned, repeats) if repeats else None
    columns, different_folds = [], False
    for each in plan.units:
        if each.kind in _BUILDERS:
            columns.append(_BUILDERS[each.kind](aligned, each, rows))
        elif each.kind is Unit.FOLD:
            folds = _folds(aligned, each)
            different_folds = folds is None and all(len(model.runs) == 1 for model in measure.models)
            if folds and 1 < len(folds.labels) < len(aligned.baseline):  # One row a fold is no further check.
                columns.append(folds)
    count = len(aligned.baseline)
    distinct = count if rows is None else int(rows.max()) + 1
    if repeats and rows is not None and distinct < count and not _lies_within_groups(rows, columns):
        columns.append(UnitColumn(Unit.REPEAT, repeats.name, rows))
    if aligned.public is not None:
        columns.append(UnitColumn(Unit.PUBLIC, "public", aligned.public))
    if plan.per_split:
        columns.append(_split_names(plan, aligned))
    _check_segment_count(columns, len(measure.models) - 1)
    return Units(
        tuple(columns), count / distinct, different_folds, _segment_metrics(measure, aligned, columns)
    )


def _lies_within_groups(rows: Ints, columns: list[UnitColumn]) -> bool:
    """Whether some declared groups already keep the lines of each row together."""
    for groups in (column.values for column in columns if column.kind in (Unit.GROUP, Unit.BLOCK)):
        group_of = np.empty(int(rows.max()) + 1, groups.dtype)
        group_of[rows] = groups
        if np.array_equal(group_of[rows], groups):
            return True
    return False


def _first(aligned: Alignment, plan: UnitPlan) -> tuple[Table, Column]:
    table, columns = next(aligned.holders(*plan.links))
    return table, columns[0]


def _codes(aligned: Alignment, plan: UnitPlan) -> Ints:
    table, columns = next(aligned.holders(*plan.links))
    return table.codes(columns[0]) if len(columns) == 1 else labels.numbered(table.key(columns))[0]


def _disagreeing(aligned: Alignment, plan: UnitPlan, codes: Ints) -> Table | None:
    """An input that cuts the units in another way. Parts that are only labelled differently are the same."""
    (first, ours), *others = aligned.holders(*plan.links)
    for table, columns in others:
        key = table.key(columns)
        if not labels.same(first.key(ours), key) and not np.array_equal(codes, labels.numbered(key)[0]):
            return table
    return None


def _groups(aligned: Alignment, plan: UnitPlan, _: Ints | None) -> UnitColumn:
    (table, column), codes = _first(aligned, plan), _codes(aligned, plan)
    if len(blank := labels.blank(table.labels(column))):
        raise table.blank_cells(column, blank)
    if other := _disagreeing(aligned, plan, codes):
        raise InputError(
            f"{table.label} and {other.label} put the rows in different groups of {plan.name}.",
            "Check that the ids mean the same rows in both."
            if aligned.plan.key.row
            else "Save an id column in each.",
        )
    if not codes.any():
        raise InputError(
            f"Every row has the same {plan.name}, and --group needs two groups or more.", "Leave it out."
        )
    return UnitColumn(Unit.GROUP, plan.name, codes)


def _alone_where_missing(codes: Ints, missing: Ints) -> Ints:
    if not len(missing):
        return codes
    codes = codes.astype(np.int64)
    codes[missing] = codes.max() + 1 + np.arange(len(missing))
    return codes


def _missing(table: Table, column: Column) -> Ints:
    cells = table.labels(column)
    if isinstance(cells, np.ndarray):
        return np.empty(0, np.intp)
    return np.flatnonzero(labels.among(cells, labels.MISSING_LABELS))


def _undeclared_groups(aligned: Alignment, plan: UnitPlan, _: Ints | None) -> UnitColumn:
    codes = _alone_where_missing(_codes(aligned, plan), _missing(*_first(aligned, plan)))
    return UnitColumn(plan.kind, plan.name, codes)


def _blocks(aligned: Alignment, plan: UnitPlan, rows: Ints | None) -> UnitColumn:
    """Consecutive blocks, which keep equal times together, or else the lines of one row."""
    missing: Ints = np.empty(0, np.intp)
    if plan.links:
        table, column = _first(aligned, plan)
        order, missing = _time_order(table, column, plan.time_format)
        if len(missing) and plan.kind is Unit.BLOCK:
            raise table.blank_cells(column, missing)
    else:
        order = np.arange(len(aligned.baseline)) if rows is None else rows
    count = int(order.max()) + 1
    if plan.blocks > count and plan.kind is Unit.BLOCK:
        what = f"values of {plan.name}" if plan.links else "rows"
        raise InputError(f"--blocks {plan.blocks} is more than the {count:,} {what}.", "Ask for fewer.")
    return UnitColumn(
        plan.kind, plan.name, _alone_where_missing(order.astype(np.int64) * plan.blocks // count, missing)
    )


def _time_order(table: Table, column: Column, time_format: str) -> tuple[Ints, Ints]:
    """Each line's place among the distinct times, and the lines that have none."""
    if table.holds(column) is not Holds.TEXT:
        values = table.numbers(column)
        missing = np.flatnonzero(np.isnan(values))
        return np.unique(np.nan_to_num(values, nan=np.nanmin(values)), return_inverse=True)[1], missing
    times = table.dictionary(column)
    known = np.flatnonzero(~labels.among(times, labels.MISSING_LABELS))
    seconds = labels.as_times(labels.take(times, known), time_format) if time_format else None
    places = np.zeros(len(times), np.int64)
    places[known] = labels.ranks(labels.take(times, known) if seconds is None else seconds)
    return places[table.codes(column)], _missing(table, column)


def _folds(aligned: Alignment, plan: UnitPlan) -> UnitColumn | None:
    """None where the inputs disagree."""
    codes = _codes(aligned, plan)
    if _disagreeing(aligned, plan, codes):
        return None
    table, columns = next(aligned.holders(*plan.links))
    return _sorted(plan, codes, labels.named(table.key(columns), labels.first_places(codes)))


def _sorted(plan: UnitPlan, codes: Ints, names: list[str]) -> UnitColumn:
    order = sorted(range(len(names)), key=lambda place: labels.natural(names[place]))
    renumbered = np.argsort(order).astype(np.min_scalar_type(len(names)))
    return UnitColumn(
        plan.kind, plan.name, gathered(renumbered, codes), [names[place] for place in order], plan.binds
    )


def _segments(aligned: Alignment, plan: UnitPlan, _: Ints | None) -> UnitColumn:
    fix = (
        f"A segment must be the same for every model. Keep {plan.name} in one input only, such as the truth."
    )
    if plan.links[0] not in aligned.plan.key.row:
        require_same(aligned, plan.links[0], plan.name, fix)
    table, column = _first(aligned, plan)
    if plan.quintiles:
        return _quintiles(plan, table.numbers(column))
    if table.count_distinct(column) > MOST_SEGMENTS:
        raise _too_many_segments(table.count_distinct(column))
    is_numeric = table.holds(column) is not Holds.TEXT
    names = [
        MISSING if not name or (is_numeric and name in labels.MISSING_LABELS) else name
        for name in table.distinct(column)
    ]
    codes, merged = labels.coded(labels.texts(names))
    return _sorted(
        plan, table.codes(column) if len(merged) == len(names) else codes[table.codes(column)], merged
    )


def _quintiles(plan: UnitPlan, values: Floats) -> UnitColumn:
    known = np.isfinite(values)
    present = values if known.all() else values[known]
    edges = np.unique(np.quantile(present, [0.2, 0.4, 0.6, 0.8]))
    codes = np.where(known, np.searchsorted(edges, values), len(edges) + 1)
    for places in range(12):  # Enough that no two edges look alike.
        ends = [f"{end:.0f}" if end.is_integer() else format_number(end, places) for end in edges.tolist()]
        if len(set(ends)) == len(ends):
            break
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    return UnitColumn(
        Unit.SEGMENT,
        plan.name,
        codes,
        [f"up to {ends[0]}", *between, f"over {ends[-1]}", MISSING],
        plan.binds,
    )


def _check_segment_count(columns: list[UnitColumn], candidates: int) -> None:
    count = candidates * sum(len(column.labels) for column in columns if column.kind is Unit.SEGMENT)
    if count > MOST_SEGMENTS:
        raise _too_many_segments(count)


def _too_many_segments(count: int) -> InputError:
    return InputError(
        f"--by makes {counted(count, 'comparison')}, and the limit is {MOST_SEGMENTS:,}.",
        "Name a column with fewer values, or choose fewer models with -a and -b.",
    )


def _weights(aligned: Alignment, plan: UnitPlan, _: Ints | None) -> UnitColumn:
    table, column = _first(aligned, plan)
    weights = table.numbers(column)
    if plan.kind is Unit.WEIGHT:
        if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
            cell = table.cells(column, bad[:1])[0] or "nothing"
            raise InputError(
                f"{table.label} has {cell} in {column.name} for {aligned.name_units(bad)}.",
                "Each weight must be a number, zero or more.",
            )
        require_same(aligned, plan.links[0], plan.name, "Every model must be scored with the same weights.")
    return UnitColumn(plan.kind, plan.name, weights / (weights.max() or 1))


_BUILDERS = {
    Unit.GROUP: _groups,
    Unit.UNDECLARED_GROUP: _undeclared_groups,
    Unit.BLOCK: _blocks,
    Unit.UNDECLARED_TIME: _blocks,
    Unit.SEGMENT: _segments,
    Unit.WEIGHT: _weights,
    Unit.SIZE: _weights,
}


def _split_names(plan: Plan, aligned: Alignment) -> UnitColumn:
    table = aligned.baseline
    in_segments = {each.links[0].get(table.source) for each in plan.segments[:1]}
    key = [column for column in plan.key.of(table) or plan.key.shown if column.header or plan.key.row]
    key = [column for column in key if column not in in_segments]
    names = labels.named(table.key(key)) if key else [str(place) for place in range(1, len(table) + 1)]
    return UnitColumn(Unit.SPLIT, "split", np.arange(len(table)), names)


def _segment_metrics(
    measure: MetricPlan, aligned: Alignment, columns: list[UnitColumn]
) -> tuple[Metric, ...]:
    """The metric of each data set, where they differ."""
    if measure.own_metrics is None:
        return ()
    link, metrics = measure.own_metrics.link, measure.own_metrics.metrics
    require_same(aligned, link, "The metric", "Score every model with one metric on each data set.")
    segments = [column for column in columns if column.kind is Unit.SEGMENT]
    if len(segments) != 1:
        raise InputError(
            "The lines have different metrics, so their scores cannot be averaged.",
            "Name the column of data sets, with one --by.",
        )
    names = labels.to_list(aligned.baseline.labels(link[aligned.baseline.source]))
    by_code = dict(zip(segments[0].values.tolist(), names, strict=True))
    return tuple(metrics[by_code[code]] for code in range(len(segments[0].labels)))
