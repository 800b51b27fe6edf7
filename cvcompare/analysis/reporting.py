"""Putting the outcome on each metric into a `Report`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from cvcompare._util import progress
from cvcompare._util.names import short_names
from cvcompare._util.text import counted, listing
from cvcompare.analysis import power
from cvcompare.analysis.balance import balanced
from cvcompare.analysis.blending import best_model, with_blend
from cvcompare.analysis.cautions import find_cautions
from cvcompare.analysis.comparing import Outcome, compare_models
from cvcompare.analysis.data_checks import check_data, check_log, check_scores
from cvcompare.analysis.floors import score_interval
from cvcompare.analysis.gates import gate_of, gate_parts
from cvcompare.analysis.notes import find_notes
from cvcompare.analysis.per import scored_per_value
from cvcompare.analysis.request_checks import (
    check_by_target,
    check_fill,
    check_fit,
    check_order,
    check_threshold,
    decisions_for,
)
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.selection import expected_score
from cvcompare.analysis.track import follow_gap
from cvcompare.analysis.verdicts import Decision
from cvcompare.data import InputReading, LogLine, Measured, Target, Unit
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Options
from cvcompare.report import Blend, BlendWeight, DesignSummary, Measure, MetricReport, Model, Report, Run


def report_on_models(
    measured: Sequence[Measured],
    reading: tuple[InputReading, ...],
    options: Options,
    log: Sequence[LogLine] = (),
) -> Report:
    """Compare the models on each metric. `log` is that of `track`."""
    decisions = decisions_for(measured, options)
    check_threshold(measured, options)
    check_order(measured[0], options)
    if len(measured) > 1 and (options.public_scores or log):
        raise InputError(
            "A leaderboard has one metric, but there are several: "
            f"{listing(each.data.metric.name for each in measured)}.",
            "Name the leaderboard's with --metric.",
        )
    with progress.task("Comparing"):
        leader = best_model(balanced(measured[0], options).data, options) if options.blend else None
        reports = [
            replace(
                _report(each, options, decision, log, leader, is_first=each is measured[0]), reading=reading
            )
            for each, decision in zip(measured, decisions, strict=True)
        ]
    if options.worst and all(report.comparisons[0].worst is None for report in reports):
        raise InputError(
            f"--worst needs a score for each row, and {reports[0].metric.label} has none.",
            "Add a metric that scores single rows, such as --metric logloss or --metric accuracy.",
        )
    gate = gate_of([part for report in reports for part in report.gate_parts])
    return Report(command=options.command, reading=reading, metrics=tuple(reports), gate=gate)


def report_on_log(
    log: Sequence[LogLine], metric: Metric, reading: tuple[InputReading, ...], options: Options
) -> Report:
    """Follow a log of scores alone."""
    names, of_log = [line.name for line in log], check_log(log, metric, options)
    found = MetricReport(
        command=options.command,
        metric=measure_of(metric, options.units),
        design=DesignSummary(None, options.level),
        track=follow_gap(log, metric.sign),
        cautions=of_log,
        reading=reading,
        short_names=short_names(names, [None] * len(names)),
    )
    return Report(command=options.command, reading=reading, metrics=(found,))


def measure_of(metric: Metric, units: str | None = None) -> Measure:
    assert metric.better is not None
    return Measure(metric.name, metric.label, metric.better, units, metric.of_one_row or metric.label)


def _report(
    measured: Measured,
    options: Options,
    decision: Decision,
    log: Sequence[LogLine],
    leader: int | None,
    *,
    is_first: bool,
) -> MetricReport:
    """With --blend, `leader` is the place of the model that is best on the first metric."""
    target = measured.data.target
    check_fit(measured.data, options, decision)
    check_fill(measured.data, options)
    of_data = check_log(log, measured.data.metric, options) + check_data(measured, options)
    measured = balanced(scored_per_value(measured, options), options)
    if leader is not None:
        measured = with_blend(measured, leader, options)
    data, notes, alpha = measured.data, measured.notes, 1 - decision.level
    outcome = compare_models(data, notes, options, decision)
    scored, found = outcome.scored, outcome.comparisons
    check_by_target(scored)
    of_data += check_scores(measured, scored, log)
    if "consistent" in decision.gates and found[0].wins is None:
        raise InputError(
            f"--require consistent counts wins, but here a single {options.unit} has no score of its own.",
            "Use --require better or --require not-worse.",
        )
    report = MetricReport(
        command=options.command,
        metric=measure_of(scored.data.metric, options.units if is_first else None),
        design=_design(measured, target, outcome, options),
        paired_by=notes.paired_by,
        target=(listing(target.names) or None) if target else None,
        models=_models(outcome),
        comparisons=tuple(found),
        blend=_blend(data.models[-1].shares),
        gates=decision.gates,
        floors=decision.floors,
        short_names=short_names([m.name for m in data.models], [m.file for m in data.models]),
    )
    if decision.floors:
        report = replace(report, models=_with_own_intervals(report.models, scored))
    if options.command == "power":
        population = power.population(scored, options.gain)
        report = replace(report, power=power.power_study([population], options, alpha))
    if log:
        track = follow_gap(log, data.metric.sign, scored)
        report = replace(report, track=track)
    report = replace(report, gate=gate_of(list(gate_parts(report))))
    return replace(
        report,
        cautions=of_data + find_cautions(report, scored, notes),
        notes=find_notes(report, measured),
    )


def _blend(shares: Mapping[str, float] | None) -> Blend | None:
    if shares is None:
        return None
    return Blend(tuple(BlendWeight(*each) for each in sorted(shares.items(), key=lambda each: -each[1])))


def _design(measured: Measured, target: Target | None, outcome: Outcome, options: Options) -> DesignSummary:
    data = measured.data
    groups, public = data.columns(Unit.GROUP, Unit.BLOCK, Unit.REPEAT), data.values(Unit.PUBLIC)
    counts = [int(column.values.max()) + 1 for column in groups]
    return DesignSummary(
        method=outcome.method,
        level=options.level,
        margin=outcome.comparisons[0].margin,
        folds=options.folds,
        test_fraction=options.test_fraction,
        group=", ".join(column.name for column in groups if column.kind is not Unit.BLOCK) or None,
        groups=min(counts, default=None),
        ranked=data.ranked,
        public_size=options.public_size if public is None else int(np.count_nonzero(public)),
        weight=next((column.name for column in data.columns(Unit.WEIGHT)), None),
        threshold=target.threshold if target else None,
        per=next((column.name for column in data.columns(Unit.PER)), None),
        balance=next((column.name for column in data.columns(Unit.BALANCE)), None),
        by=outcome.by,
        searched=outcome.searched,
        covers_retraining=options.per_split or all(len(model.runs) > 1 for model in data.models),
        min_rows=options.min_rows,
        local_name=measured.notes.local_name,
        grouping=tuple(
            f"{counted(count, 'block' if column.kind is Unit.BLOCK else 'group')} by {column.name}"
            for column, count in zip(groups, counts, strict=True)
        ),
        checked_for=tuple(
            column.name for column in data.columns(Unit.UNDECLARED_GROUP, Unit.UNDECLARED_TIME)
        ),
        within=outcome.within,
        cliques=outcome.cliques,
    )


def _models(outcome: Outcome) -> tuple[Model, ...]:
    scored, found = outcome.scored, outcome.comparisons
    tested = scored.data.ranked and any(comparison.test for comparison in found)
    contenders = [True, *(comparison.verdict != "worse" for comparison in found)]
    return tuple(
        Model(
            name=each.name,
            score=each.value,
            contender=contenders[place] if tested else None,
            gap=outcome.gaps[place] if outcome.gaps else None,
            file=each.model.file,
            column=each.model.column,
            runs=len(each.run_scores),
            run_scores=tuple(map(Run, each.model.run_names, each.run_scores[:, 0].tolist(), strict=False))
            if each.run_spread
            else None,
            mean_rank=outcome.mean_ranks[place] if outcome.mean_ranks else None,
            expected=expected_score(scored, found) if place == 0 else None,
        )
        for place, each in enumerate(scored.models)
    )


def _with_own_intervals(models: Sequence[Model], scored: ScoredData) -> tuple[Model, ...]:
    intervals = (score_interval(scored, each) for each in scored.models)
    return tuple(
        replace(model, low=own.low, high=own.high) if own else model
        for model, own in zip(models, intervals, strict=True)
    )
