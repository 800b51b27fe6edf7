"""Putting the outcome on each metric into a `Report`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cvcompare._util import progress
from cvcompare._util.names import short_names
from cvcompare._util.text import counted, listing
from cvcompare.data import InputReading, LogLine, Measured, PairedData, Unit
from cvcompare.errors import InputError
from cvcompare.metrics import Metric
from cvcompare.options import Decision, Request
from cvcompare.report import DesignSummary, Gate, Measure, Model, Report, Run
from cvcompare.stats import power
from cvcompare.stats.gates import gate_failures
from cvcompare.stats.track import follow_gap
from cvcompare.study.cautions import find_cautions
from cvcompare.study.comparing import Outcome, compare_models
from cvcompare.study.fit import check_fit, decisions_for


def study(
    measured: Sequence[Measured],
    reading: tuple[InputReading, ...],
    request: Request,
    log: Sequence[LogLine] = (),
) -> Report:
    """The report on the first metric, which holds those on the others."""
    decisions = decisions_for(measured, request)
    if len(measured) > 1 and (request.leaderboard.public_scores or log):
        raise InputError(
            "A leaderboard has one metric, and here are "
            f"{listing(each.data.metric.name for each in measured)}.",
            "Name the leaderboard's with --metric.",
        )
    with progress.task("Comparing"):
        reports = [
            replace(_report(each, request, decision, log), reading=reading)
            for each, decision in zip(measured, decisions, strict=True)
        ]
    first, *others = reports
    if request.worst and not any(report.comparisons[0].worst is not None for report in reports):
        raise InputError(
            f"--worst needs a score for each row, and {first.metric.label} has none.",
            "Add a metric that has, as in --metric logloss or --metric accuracy.",
        )
    # A script reads one gate, so the first report's speaks for every metric.
    others = [replace(each, metric=replace(each.metric, units=None)) for each in others]
    return replace(first, other_metrics=tuple(others), gate=_gate(reports))


def study_log(
    log: Sequence[LogLine], metric: Metric, reading: tuple[InputReading, ...], request: Request
) -> Report:
    """The report on a log of scores alone."""
    names = [line.name for line in log]
    return Report(
        command=request.command,
        metric=measure_of(metric, request.units),
        design=DesignSummary(None, request.level),
        track=follow_gap(log, metric.sign, None, None, 1 - request.level),
        reading=reading,
        short_names=short_names(names, [None] * len(names)),
    )


def measure_of(metric: Metric, units: str | None) -> Measure:
    assert metric.better is not None
    return Measure(metric.name, metric.label, metric.better, units)


def _report(measured: Measured, request: Request, decision: Decision, log: Sequence[LogLine]) -> Report:
    data, notes, alpha = measured.data, measured.notes, 1 - decision.level
    check_fit(data, request, decision)
    outcome = compare_models(data, notes, request, decision)
    scored, found = outcome.scored, outcome.comparisons
    if "consistent" in decision.gates and found[0].wins is None:
        raise InputError(
            f"--require consistent counts wins, and here no single {request.reading.unit} has a winner.",
            "Use --require better or --require not-worse.",
        )
    report = Report(
        command=request.command,
        metric=measure_of(scored.data.metric, request.units),
        design=_design(measured, outcome, request),
        paired_by=notes.paired_by,
        target=(listing(data.target.names) or None) if data.target else None,
        models=_models(outcome),
        comparisons=tuple(found),
        notes=(*notes.remarks, *_missing_sides(measured, outcome)),
        gates=decision.gates,
        gate_failures=gate_failures(found, decision.gates, whole_has_interval=not outcome.mean_ranks),
        short_names=short_names([m.name for m in data.models], [m.file for m in data.models]),
    )
    if request.command == "power":
        population = power.population(scored, found[0], request.sampling.gain)
        report = replace(report, power=power.power_study([population], request.sampling, alpha))
    if log:
        track = follow_gap(log, data.metric.sign, scored, request.leaderboard.public_size, alpha)
        report = replace(report, track=track)
    return replace(report, gate=_gate([report]), cautions=find_cautions(report, scored, notes))


def _gate(reports: Sequence[Report]) -> Gate | None:
    gates = dict.fromkeys(gate for report in reports for gate in report.gates)
    failed = dict.fromkeys(each.comparison.candidate for report in reports for each in report.gate_failures)
    return Gate(", ".join(gates), not failed, tuple(failed)) if gates else None


def _design(measured: Measured, outcome: Outcome, request: Request) -> DesignSummary:
    data = measured.data
    groups, public = data.columns(Unit.GROUP, Unit.BLOCK, Unit.REPEAT), data.values(Unit.PUBLIC)
    counts = [int(column.values.max()) + 1 for column in groups]
    return DesignSummary(
        method=outcome.method,
        level=request.level,
        margin=outcome.comparisons[0].margin,
        folds=request.splitting.folds,
        test_fraction=request.splitting.test_fraction,
        group=", ".join(column.name for column in groups if column.kind is not Unit.BLOCK) or None,
        groups=min(counts, default=None),
        ranked=data.ranked,
        public_size=request.leaderboard.public_size if public is None else int(np.count_nonzero(public)),
        weight=next((column.name for column in data.columns(Unit.WEIGHT)), None),
        threshold=data.target.threshold if data.target else None,
        by=tuple(column.name for column in data.columns(Unit.SEGMENT)),
        covers_retraining=request.reading.per_split or all(len(model.runs) > 1 for model in data.models),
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
            run_scores=tuple(map(Run, each.model.run_names, each.run_scores)) if each.run_spread else None,
            mean_rank=outcome.mean_ranks[place] if outcome.mean_ranks else None,
        )
        for place, each in enumerate(scored.models)
    )


def _missing_sides(measured: Measured, outcome: Outcome) -> list[str]:
    data: PairedData = measured.data
    public, first = data.values(Unit.PUBLIC), outcome.comparisons[0]
    if public is None:
        return []
    sides = {
        "public": (first.public, public.any()),
        measured.notes.local_name: (first.local, not public.all()),
    }
    return [
        f"The {data.metric.label} has no value on the {name} rows alone."
        if has_rows
        else f"No row is {name}."
        for name, (side, has_rows) in sides.items()
        if side is None
    ]
