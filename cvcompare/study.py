"""From a `Panel` to a `Report`."""

import math
from dataclasses import replace

import numpy as np

from cvcompare import progress
from cvcompare.cautions import cautions
from cvcompare.errors import InputError
from cvcompare.metrics import Takes, Undefined
from cvcompare.read.options import Options
from cvcompare.read.panel import Panel
from cvcompare.report import Comparison, Design, Gap, Gate, Measure, Model, Report
from cvcompare.stats import competition, leaderboard, power
from cvcompare.stats.compare import Contest, comparisons, contest
from cvcompare.stats.verdict import passes
from cvcompare.text import listing


def study(panel: Panel, options: Options) -> Report:
    _check_fit(panel, options)
    with progress.task("Comparing"):
        try:
            field = contest(panel, options)
        except Undefined as reason:
            raise InputError(
                f"The {panel.metric.label} cannot be compared here: {reason}.",
                "Check the values, or choose another --metric.",
            ) from None
        field = field.ranked() if panel.ranked else field
        found, gaps = _compared(field)
    report = Report(
        command=options.command,
        metric=_measure(panel, options),
        design=_design(field),
        paired_by=panel.paired_by,
        target=panel.findings.target,
        models=_models(field, found, gaps),
        comparisons=tuple(_with_rows_needed(comparison, field) for comparison in found),
        power=power.study([power.population(field, found[0])], options)
        if options.command == "power"
        else None,
        gate=_gate(found, options),
        notes=(*panel.findings.notes, *_missing_sides(panel, found[0])),
    )
    return replace(report, cautions=cautions(report, field))


def _check_fit(panel: Panel, options: Options) -> None:
    """Some questions are only for two models, or only for some inputs."""
    names = [entry.name for entry in panel.entries]
    if len(names) > 2 and (options.command == "power" or options.public_scores):
        raise InputError(
            f"{'--public-scores' if options.public_scores else 'power'} is for two models, and there are "
            f"{len(names):,}: {listing(names)}.",
            "Choose two with -a and -b.",
        )
    if options.public_size and panel.public is not None:
        raise InputError(
            "--public-size is for hidden public rows, and a Usage column already says which rows are public.",
            "Leave out --public-size and --public-scores.",
        )
    metric = panel.metric
    for score in options.public_scores if panel.truth is not None else ():
        if not metric.low <= score <= metric.high:
            raise InputError(
                f"--public-scores has {score}, which {metric.label} cannot take.",
                "Give the scores on the scale of the local ones: as fractions, and not negated.",
            )
    if (
        options.require == "consistent"
        and panel.truth is not None
        and metric.takes in (Takes.CLASS_SCORES, Takes.BINARY_LABELS)
    ):
        raise InputError(
            f"--require consistent counts wins, and {metric.label} has no winner on a single row.",
            "Use --require better or --require not-worse.",
        )


def _compared(field: Contest) -> tuple[list[Comparison], list[Gap | None]]:
    if field.options.public_size:
        return leaderboard.with_public_size(field)
    if field.panel.public is not None:
        return leaderboard.with_public_rows(field)
    return comparisons(field), [None] * len(field.models)


def _missing_sides(panel: Panel, comparison: Comparison) -> list[str]:
    if panel.public is None:
        return []
    sides = {
        "public": (comparison.public, panel.public.any()),
        panel.local_name: (comparison.local, not panel.public.all()),
    }
    return [
        f"The {panel.metric.label} has no value on the {name} rows alone."
        if has_rows
        else f"No row is {name}."
        for name, (side, has_rows) in sides.items()
        if side is None
    ]


def _measure(panel: Panel, options: Options) -> Measure:
    assert panel.metric.better is not None
    return Measure(panel.metric.name, panel.metric.label, panel.metric.better, options.units)


def _design(field: Contest) -> Design:
    panel, options = field.panel, field.options
    return Design(
        method=field.method,
        level=options.level,
        margin=options.margin,
        folds=options.folds,
        test_fraction=options.test_fraction,
        group=panel.groups.column if panel.groups else None,
        groups=int(panel.groups.codes.max()) + 1 if panel.groups else None,
        ranked=panel.ranked,
        public_size=options.public_size if panel.public is None else int(np.count_nonzero(panel.public)),
        local_name=panel.local_name,
    )


def _models(field: Contest, found: list[Comparison], gaps: list[Gap | None]) -> tuple[Model, ...]:
    tested = field.panel.ranked and any(comparison.test for comparison in found)
    contenders = [True, *(comparison.verdict != "worse" for comparison in found)]
    return tuple(
        Model(m.entry.name, m.moments.mean, contender if tested else None, gap, m.entry.file, m.entry.column)
        for m, contender, gap in zip(field.models, contenders, gaps, strict=True)
    )


def _with_rows_needed(comparison: Comparison, field: Contest) -> Comparison:
    test, options = comparison.test, field.options
    if options.per_split or test is None or comparison.verdict != "undecided" or comparison.guards:
        return comparison
    rows = comparison.n / field.panel.lines_per_row
    needed = power.rows_needed(
        abs(comparison.gain) - options.margin, test.se * math.sqrt(rows), options.level
    )
    # The formula knows nothing of exact tests or of several comparisons, and may ask for rows already there.
    return replace(comparison, rows_needed=needed if needed and needed > rows else None)


def _gate(found: list[Comparison], options: Options) -> Gate | None:
    if options.require is None:
        return None
    failed = tuple(comparison.candidate for comparison in found if not passes(comparison, options.require))
    return Gate(options.require, not failed, failed)


def demo_study(options: Options) -> tuple[Report, Panel]:
    """The study of `power`, averaged over constructed competitions. Also returns the first of them."""
    generator = np.random.default_rng(options.seed)
    games = [competition.competition(generator) for _ in range(competition.COMPETITIONS)]
    fields = [contest(game.hidden, options) for game in games]
    populations = [power.population(field, comparisons(field)[0]) for field in fields]
    scores = np.array([[model.moments.mean for model in field.models] for field in fields])
    local_spread = float(np.std(scores[:, 0] - [game.local_loss for game in games], ddof=1))
    first = games[0].hidden
    report = Report(
        command=options.command,
        metric=_measure(first, options),
        design=_design(fields[0]),
        models=tuple(
            Model(e.name, float(score)) for e, score in zip(first.entries, scores.mean(axis=0), strict=True)
        ),
        power=replace(power.study(populations, options, competition.DRAWS), local_spread=local_spread),
        notes=competition.STEPS,
    )
    return report, first
