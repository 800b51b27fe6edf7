"""Carrying a plan out: lining the inputs up, and turning them into `PairedData`. Nothing here guesses."""

from dataclasses import replace
from functools import partial

from cvcompare.data import Measured, ModelValues, PairedData, ReadNotes
from cvcompare.pair import agreement, predictions, runs, units
from cvcompare.pair.align import align
from cvcompare.plan.plans import MetricPlan, Plan
from cvcompare.table import labels


def build_paired_data(plan: Plan, measure: MetricPlan) -> Measured:
    """The data for one metric."""
    notes = ReadNotes(summaries=plan.summaries, remarks=plan.remarks, split_by_seed=plan.split_by_seed)
    if plan.as_runs:
        data, dropped = runs.build_runs(plan, measure)
        return Measured(data, replace(notes, dropped=dropped), measure.answers_to)
    aligned = align(plan, measure)
    agreement.check_agreement(plan, measure, aligned)
    target = None
    if measure.targets:
        target, values = predictions.encode_predictions(plan, measure, aligned)
    else:
        values = [
            [model.values.scores_in(aligned.of(run)) for run in model.runs.values()]
            for model in measure.models
        ]
    found = units.build_units(plan, measure, aligned)
    data = PairedData(
        metric=measure.metric,
        models=tuple(
            ModelValues(model.name, tuple(own), tuple(model.runs), model.file, model.column)
            for model, own in zip(measure.models, values, strict=True)
        ),
        target=target,
        units=found.columns,
        ranked=measure.ranked,
        lines_per_row=found.lines_per_row,
        segment_metrics=found.segment_metrics,
    )
    key = plan.key.of(aligned.baseline)
    notes = replace(
        notes,
        paired_by=tuple(column.name for column in key),
        by_position=tuple(aligned.by_position),
        dropped=tuple(aligned.dropped),
        different_folds=found.different_folds,
        local_name="private" if aligned.has_usage else "local",
        remarks=(*aligned.remarks, *plan.remarks),
    )
    if ids := key or plan.key.shown:
        notes = replace(notes, name_rows=partial(labels.named, aligned.baseline.key(ids)))
    return Measured(data, notes, measure.answers_to)
