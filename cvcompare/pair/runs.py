"""For `splits --runs`: each value is one training run, and nothing is paired."""

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare._util.text import listing
from cvcompare.data import ModelValues, PairedData, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.pair import mismatch
from cvcompare.plan.plans import MOST_RUNS, MetricPlan, ModelPlan, Plan
from cvcompare.table import Table, labels


def build_runs(plan: Plan, measure: MetricPlan) -> tuple[PairedData, tuple[str, ...]]:
    """There is one unit, the test set, or one for each segment. Also returns what was dropped."""
    if len(plan.segments) > 1 or measure.own_metrics or any(each.kind is Unit.WEIGHT for each in plan.units):
        raise InputError(
            "--runs takes one --by at most, one metric at a time, and no --weight.", "Leave out the rest."
        )
    dropped = list(measure.dropped)
    tables = [_complete(plan, model, dropped) for model in measure.models]
    if dropped and plan.gated:
        raise mismatch.dropped_under_gate(dropped)
    found = [
        _by_segment(plan, table, model.values.scores_in(table))
        for table, model in zip(tables, measure.models, strict=True)
    ]
    models = []
    for model, table, own in zip(measure.models, tables, found, strict=True):
        if odd := own.keys() ^ found[0].keys():
            raise InputError(
                f"Only one of {measure.models[0].name} and {model.name} has runs for {listing(sorted(odd))}.",
                "Add them, or keep the others with --where.",
            )
        runs = np.full((max(map(len, own.values())), len(own)), np.nan)
        for place, name in enumerate(found[0]):
            runs[: len(own[name]), place] = own[name]
        models.append(
            ModelValues(
                model.name, tuple(runs), _run_names(plan, table)[: len(runs)], model.file, model.column
            )
        )
    units = tuple(
        UnitColumn(Unit.SEGMENT, each.name, np.arange(len(found[0])), list(found[0]))
        for each in plan.segments
    )
    return PairedData(measure.metric, tuple(models), units=units, ranked=measure.ranked), tuple(dropped)


def _complete(plan: Plan, model: ModelPlan, dropped: list[str]) -> Table:
    table = model.first_run
    gaps = np.flatnonzero(~np.isfinite(model.values.scores_in(table)))
    if len(gaps):
        mismatch.refuse_gaps(table, model.values.columns[0], [], gaps, False, plan)
        dropped.append(f"{table.name_lines([], gaps, 'run')} of {model.name}")
    if len(gaps) == len(table):
        raise InputError(f"{model.name} has no run with a value.", "Choose the other models with -a and -b.")
    return table.without(gaps)


def _by_segment(plan: Plan, table: Table, values: Floats) -> dict[str, Floats]:
    columns = [each.links[0].get(table.source) for each in plan.segments]
    if None in columns:
        raise InputError(
            f"{table.label} has no column {plan.segments[0].name}.", "With --runs, every input needs it."
        )
    found = {"": values}
    if columns:
        found = {name: values[lines] for name, lines in table.parts(list(filter(None, columns)))}
    if (most := max(map(len, found.values()))) > MOST_RUNS:
        raise InputError(
            f"{table.label} has {most:,} runs, and the limit is {MOST_RUNS:,}.",
            "If they are rows, use `cvcompare rows`.",
        )
    return found


def _run_names(plan: Plan, table: Table) -> tuple[str, ...]:
    link = next(each.links[0] for each in plan.units if each.kind is Unit.SPLIT)
    if table.source in link:
        return tuple(labels.to_list(table.labels(link[table.source])))
    return tuple(str(place) for place in range(1, len(table) + 1))
