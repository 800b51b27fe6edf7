"""Putting every input in the baseline's order, and refusing or dropping what does not pair."""

from dataclasses import replace

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare._util.parallel import in_threads
from cvcompare._util.text import counted, listing
from cvcompare.errors import InputError
from cvcompare.pair import mismatch
from cvcompare.pair.alignment import Alignment
from cvcompare.pair.public import find_public_rows, usages
from cvcompare.plan.plans import MetricPlan, Plan, SidePlan
from cvcompare.table import Column, Table, labels
from cvcompare.table.index import Match


def align(plan: Plan, measure: MetricPlan) -> Alignment:
    """Match each input to the baseline, check what does not pair, and put the rest in order."""
    tables = list(dict.fromkeys(run for model in measure.models for run in model.runs.values()))
    aligned = Alignment(plan, tables[0])
    aligned.dropped += measure.dropped
    for table in tables:
        aligned.matches[table] = _match_model(aligned, table)
    if len(tables) > 1 and (not plan.key.row or (plan.key.numbered and plan.per_split)):
        aligned.by_position.append(listing(dict.fromkeys(table.label for table in tables), 3))
    for side in plan.sides:
        _match_side(aligned, side)
    find_public_rows(aligned, tables)
    for table in tables[1:]:
        _check_ids(aligned, table)
    for side in plan.sides:
        _check_side(aligned, side)
    _check_cells(aligned, measure)

    kept = _kept(aligned)
    if aligned.dropped and plan.gated:
        raise mismatch.dropped_under_gate(aligned.dropped)
    for table, match in aligned.matches.items():
        if match.places is None:
            aligned.ordered[table] = table.take(kept)
        else:
            aligned.ordered[table] = table.take(match.places if kept is None else match.places[kept])
    if aligned.public is not None and kept is not None:
        aligned.public = aligned.public[kept]
    return aligned


def _match_model(aligned: Alignment, table: Table) -> Match:
    key, first = aligned.plan.key, aligned.first
    if not key.row:
        return aligned.match_by_position(table)
    for column in key.of(table):
        is_segment = any(plan.links[0].get(table.source) is column for plan in aligned.plan.segments)
        if not is_segment and len(blank := labels.blank(table.labels(column))):
            raise table.blank_cells(column, blank)
    match = first.match(key.of(first), table, key.of(table), numbered=key.numbered)
    if len(match.repeated):
        raise mismatch.repeated_ids(table, key.of(table), aligned.plan)
    return match


def _match_side(aligned: Alignment, side: SidePlan) -> None:
    match = aligned.matches[side.table] = aligned.match_side(side)
    if side.ids and len(match.repeated) and len(side.table.index(side.ids).repeated):
        raise mismatch.repeated_ids(side.table, side.ids, aligned.plan)
    if side.unfiltered and side.ids:  # --where applies to the truth, and so to the models.
        whole = replace(side, table=side.unfiltered)
        unwanted = ~np.isin(whole.table.places, side.table.places)
        aligned.left_out |= aligned.on_baseline(aligned.match_side(whole).places, unwanted)
        aligned.spared.append((whole, unwanted))


def _check_ids(aligned: Alignment, table: Table) -> None:
    first, plan, match = aligned.first, aligned.plan, aligned.matches[table]
    lacking, extra = aligned.lacking(match.places), match.extra
    for side, spared in aligned.spared:
        if not len(extra):
            break
        places = side.table.index(side.ids).find(table.take(extra).key(plan.key.naming(table)))
        extra = extra[(places < 0) | ~spared[places]]
    if not len(lacking) and not len(extra):
        return
    common = len(table) - len(match.extra)
    mismatch.refuse_shift_by_one(first, plan.key.of(first), table, plan.key.of(table))
    if not plan.drop_incomplete or not common:
        lacks = {
            without: has.name_lines(plan.key.of(has), places, plan.unit)
            for has, without, places in ((first, table, lacking), (table, first, extra))
            if len(places)
        }
        raise mismatch.missing_ids(lacks, first, table, common, plan)
    aligned.incomplete[lacking] = True
    if len(extra):
        aligned.dropped.append(
            f"{table.name_lines(plan.key.of(table), extra, plan.unit)}, which {first.label} lacks"
        )


def _check_side(aligned: Alignment, side: SidePlan) -> None:
    """It may have more rows than the models do, but not fewer."""
    first, plan, match = aligned.first, aligned.plan, aligned.matches[side.table]
    naming = plan.key.naming(first)
    if len(lacking := aligned.lacking(match.places)):
        mismatch.refuse_shift_by_one(first, naming, side.table, side.ids)
        common = len(first) - len(lacking)
        if not plan.drop_incomplete or not common:
            lacks = {side.table: first.name_lines(naming, lacking, plan.unit)}
            raise mismatch.missing_ids(lacks, first, side.table, common, plan)
        aligned.incomplete[lacking] = True
    extra = match.extra
    if len(extra) and (usage := usages(plan, side.table)):
        extra = extra[~usage.ignored[extra]]
    if len(extra):
        aligned.remarks.append(
            f"{side.table.label} has {counted(len(extra), 'more row')} than the models predicted, left "
            "unused."
        )
    ours, theirs = (listing(column.header or "index" for column in key) for key in (naming, side.ids))
    if side.ids and (not plan.key.row or ours.casefold() != theirs.casefold()):
        aligned.remarks.append(f"The rows of {side.table.label} were matched by its {theirs}.")


def _check_cells(aligned: Alignment, measure: MetricPlan) -> None:
    """Every value that will be used must be there."""
    wanted: dict[tuple[Table, Column], bool] = {}  # Whether each holds labels.
    for model in measure.models:
        values = model.values
        for run in model.runs.values():
            wanted |= {
                (run, c): (values.is_label or bool(values.grades)) and c is not values.confidence
                for c in values.read
            }
    for target in measure.targets:
        wanted |= {
            (t, target.link[t.source]): not target.is_numeric
            for t in aligned.matches
            if t.source in target.link
        }
    gaps = in_threads(lambda each: _gaps(*each, wanted[each]), wanted, len(aligned.first))
    for (table, column), bad in zip(wanted, gaps, strict=True):
        if bad is None:
            continue
        places = aligned.matches[table].places
        units = np.flatnonzero(aligned.on_baseline(places, bad) & ~aligned.left_out)
        if len(units):
            side = next((side for side in aligned.plan.sides if side.table is table), None)
            key = side.ids if side else aligned.plan.key.of(table)
            lines = np.asarray(units if places is None else places[units])
            mismatch.refuse_gaps(table, column, key, lines, wanted[table, column], aligned.plan)
            aligned.incomplete[units] = True


def _gaps(table: Table, column: Column, holds_labels: bool) -> np.ndarray | None:
    if not holds_labels:
        values = table.numbers(column)
        with np.errstate(all="ignore"):
            return None if np.isfinite(values.sum()) else ~np.isfinite(values)
    cells = table.labels(column)
    return None if isinstance(cells, np.ndarray) else labels.among(cells, labels.MISSING_LABELS)


def _kept(aligned: Alignment) -> Ints | None:
    first, plan = aligned.first, aligned.plan
    if aligned.incomplete.any():
        aligned.dropped.insert(
            0, first.name_lines(plan.key.of(first), np.flatnonzero(aligned.incomplete), plan.unit)
        )
    elif not aligned.left_out.any():
        return None
    kept = np.flatnonzero(~(aligned.left_out | aligned.incomplete))
    if not len(kept):
        raise InputError(
            f"No {plan.unit} is left for which every model has a value.",
            "Leave out the model that has none, by choosing the others with -a and -b.",
        )
    return kept
