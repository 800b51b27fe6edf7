"""What follows the main table: the gate's failures, a blend's weights, the worst rows and the runs."""

from typing import Any

from cvcompare._util.text import listing
from cvcompare.render.blocks import Block, Column, Table, note, say, table_of
from cvcompare.render.formatter import Formatter
from cvcompare.render.sentences.gate import reason_for
from cvcompare.report import BlendWeight, Comparison, GatePart, Split, WorstRow


def score_columns(form: Formatter, comparison: Comparison, heading: str) -> list[Column[Split]]:
    """For splits, folds or rows: each one's name, its two scores, and their difference."""
    baseline, candidate = form.names_of(comparison)
    return [
        Column(heading, lambda line: line.id, "names"),
        Column(baseline, lambda line: form.score(line.baseline)),
        Column(candidate, lambda line: form.score(line.candidate)),
        Column("Gain", lambda line: form.gain(line.gain)),
    ]


def failed_parts(form: Formatter) -> list[Table]:
    """The gate's own sentence names only a few, so a whole report lists them all."""
    failed = [(own, part) for own in form.each_metric for part in own.gate_failures]
    columns: list[Column[tuple[Formatter, GatePart]]] = [
        Column("Metric", lambda line: line[0].label, "names", shown=form.several_metrics),
        Column("Failed gate", lambda line: line[1].require, "text"),
        Column("Why", lambda line: reason_for(*line), "text"),
    ]
    return (
        [table_of(columns, failed, title="What failed the gate")]
        if len(failed) > 1 and not form.brief
        else []
    )


def worst_rows(form: Formatter) -> list[Block]:
    return [
        block
        for own in form.each_metric
        for each in own.report.comparisons[: 3 if form.brief else None]
        if each.worst
        for block in _worst_of(own.with_places(0), each, f"Worst rows{form.on(own.label)}")
    ]


def _worst_of(form: Formatter, comparison: Comparison, heading: str) -> list[Block]:
    rows, (a, b) = comparison.worst or (), form.names_of(comparison)
    has_target = any(row.target is not None for row in rows)
    predicts = any(None not in (row.baseline_prediction, row.candidate_prediction) for row in rows)
    name, *figures = score_columns(form, comparison, heading)
    seen: list[Column[WorstRow]] = [
        Column("Target", lambda row: _as_given(row.target), "mixed", shown=has_target),
        Column(f"{a} predicts", lambda row: _as_given(row.baseline_prediction), "mixed", shown=predicts),
        Column(f"{b} predicts", lambda row: _as_given(row.candidate_prediction), "mixed", shown=predicts),
    ]
    columns: list[Column[Any]] = [name, *seen, *figures]
    key = f"The columns {a} and {b} give each model's {form.report.metric.of_one_row} on that row."
    return [table_of(columns, rows), *note(key)]


def _as_given(cell: float | str | None) -> str:
    if cell is None:
        return "-"
    return f"{cell:.7g}" if isinstance(cell, float) else str(cell)


def blend_weights(form: Formatter) -> list[Block]:
    """They minimise the squared error, so every metric has the same ones."""
    if form.report.blend is None:
        return []
    weights = form.report.blend.weights
    used = [each for each in weights if each.weight]
    shown = used[: form.limits.lines]
    columns: list[Column[BlendWeight]] = [
        Column("In the blend", lambda each: form.name(each.name), "names"),
        Column("Weight", lambda each: f"{each.weight:.4f}"),
    ]
    unused = [form.name(each.name) for each in weights[len(used) :]]
    return [
        table_of(columns, shown),
        *form.left_out(len(used) - len(shown), "model"),
        *note(
            f"No weight goes to {listing(unused, 2, last='or')}." if unused else "",
            "These weights are fitted on all the rows. For the test, each fold was blended with "
            "weights from the other folds.",
        ),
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
