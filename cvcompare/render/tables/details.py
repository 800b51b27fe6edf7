"""What follows the main table: the gate's failures, the worst rows, and each run's score."""

from cvcompare._util.text import listing
from cvcompare.render.blocks import Block, Column, Table, say, table_of
from cvcompare.render.formatter import Formatter
from cvcompare.report import Comparison, GatePart, Split


def score_columns(form: Formatter, comparison: Comparison, heading: str) -> list[Column[Split]]:
    """For splits, folds or rows: each one's name, its two scores, and their difference."""
    baseline, candidate = form.names_of(comparison)
    return [
        Column(heading, lambda line: line.id, "names"),
        Column(baseline, lambda line: form.score(line.baseline)),
        Column(candidate, lambda line: form.score(line.candidate)),
        Column("Difference", lambda line: form.gain(line.gain)),
    ]


def failed_parts(form: Formatter) -> list[Table]:
    """The gate's own sentence names only a few, so a whole report lists them all."""
    failed = form.gate_failures
    columns: list[Column[GatePart]] = [
        Column("Metric", lambda part: part.metric, "names", shown=form.several_metrics),
        Column("Failed gate", lambda part: part.require, "text"),
        Column("Why", lambda part: part.reason, "text"),
    ]
    return [table_of(columns, failed)] if len(failed) > 1 and not form.brief else []


def worst_rows(form: Formatter) -> list[Table]:
    return [
        table_of(score_columns(own.with_places(0), each, f"Worst rows{form.on(own.label)}"), each.worst)
        for own in form.each_metric
        for each in own.report.comparisons[: 3 if form.brief else None]
        if each.worst
    ]


def run_scores(form: Formatter) -> list[Block]:
    """Each run's score, so that one that failed is seen."""
    blocks: list[Block] = []
    models = [model for model in form.report.models if model.run_scores]
    for model in models[: form.limits.lines]:
        runs = form.report.runs_worst_first(model)
        shown = runs[:10] if form.brief else runs
        scores = listing((f"{form.score(run.score)} ({run.name})" for run in shown), len(shown), len(runs))
        text = f"Runs of {form.name(model.name)}{form.on(form.label)}, worst first: {scores}."
        blocks.append(say(text, tight=bool(blocks)))
    return blocks
