"""The tables of a report on several metrics."""

from typing import NamedTuple

from cvcompare.render.blocks import Block, Column, Words, note, table_of
from cvcompare.render.formatter import Formatter, line_decimals
from cvcompare.render.tables import verdicts
from cvcompare.render.tables.segments import weakest_segment
from cvcompare.report import Comparison, Model

_UNADJUSTED = "The more metrics you compare, the likelier it is that one wins by luck."


class _Line(NamedTuple):
    name: str
    form: Formatter
    comparison: Comparison


def by_metric(form: Formatter) -> list[Block]:
    """A line for each metric and candidate, and under it any segment to look at."""
    lines, doubt = [], ""
    for metric in form.each_metric:
        units = f" ({metric.report.metric.units})" if metric.report.metric.units else ""
        for comparison in metric.report.comparisons:
            own, weakest = (
                metric.with_places(line_decimals(comparison)),
                weakest_segment(metric.report, comparison),
            )
            lines.append(_Line(own.label + units, own, comparison))
            lines += [_Line(f"{own.label}, {segment.value}", own, segment) for segment in weakest]
            doubt = doubt or verdicts.why_not_confirmed(own, weakest)
    shown = lines[: 2 * form.limits.lines] if form.limits.lines else lines
    return [
        table_of(_columns(form), shown),
        *form.left_out(len(lines) - len(shown), "line"),
        *note(
            doubt if form.report.is_pair else "", _allowing(form, lines), _luck(form), verdicts.margins(form)
        ),
    ]


def _luck(form: Formatter) -> str:
    """Only where some metrics show a difference and others do not."""
    decided = {any(each.is_decided for each in metric.comparisons) for metric in form.metrics}
    return _UNADJUSTED if len(decided) > 1 else ""


def _allowing(form: Formatter, lines: list[_Line]) -> str:
    is_alone = form.report.is_pair and len(lines) == len(form.metrics)
    if is_alone or not form.report.is_tested:
        return ""
    return "Each metric's verdicts are adjusted for the number of comparisons."


def _columns(form: Formatter) -> list[Column[_Line]]:
    is_pair, (baseline, candidate) = form.report.is_pair, form.headings
    tested = any(metric.is_tested for metric in form.metrics)
    has_intervals = tested and not form.report.across_data_sets
    return [
        Column("Metric", lambda line: line.name, "names"),
        Column("Model", lambda line: form.name(line.comparison.candidate), "names", shown=not is_pair),
        Column(
            baseline if is_pair else "Baseline", lambda line: line.form.score_of(line.comparison, "baseline")
        ),
        Column(
            candidate if is_pair else "Score",
            lambda line: line.form.score_of(line.comparison, "candidate"),
            joined=True,
        ),
        Column("Gain", lambda line: line.form.aligned(line.comparison.gain)),
        Column(
            f"{form.level} interval",
            lambda line: line.form.interval(line.comparison),
            shown=has_intervals,
            joined=True,
        ),
        Column("Won-lost-tied", lambda line: verdicts.record_cell(line.comparison), shown=not has_intervals),
        Column(
            "Verdict",
            lambda line: verdicts.verdict_cell(line.form, line.comparison),
            "text",
            shown=tested,
        ),
    ]


def ranking_by_metric(form: Formatter) -> list[Block]:
    """A line for each model, and a column for each metric."""
    names = [model.name for model in form.report.models]
    chosen = {*names[: form.limits.lines], *form.must_show, *(each.models[0].name for each in form.metrics)}
    shown = [name for name in names if name in chosen]

    def scores(own: Formatter) -> Column[str]:
        models = {model.name: model for model in own.report.models}
        return Column(own.label, lambda name: _marked_score(own, models[name]) if name in models else "-")

    leader, contender = ("Bold", "†") if form.limits.for_paper else ("*", "~")
    ranks = "Each figure is a mean rank." if form.report.across_data_sets else ""
    return [
        table_of([Column("Model", form.name, "names"), *map(scores, form.each_metric)], shown),
        *form.left_out(len(names) - len(shown), "model"),
        *note(f"{leader} marks the leader, and {contender} a model that may be as good.", ranks),
        *note(_luck(form)),
    ]


def _marked_score(form: Formatter, model: Model) -> Words:
    report, leader = form.report, form.report.models[0]
    if model.mean_rank is not None:
        text, leads = f"{model.mean_rank:.2f}", model.mean_rank == leader.mean_rank
    elif model is leader:
        text, leads = form.score_of(report.comparisons[0], "baseline"), True
    else:
        comparison = report.comparisons[report.models.index(model) - 1]
        text, leads = form.score_of(comparison, "candidate"), model.score == leader.score
    if leads:
        return Words(text if form.limits.for_paper else f"* {text}", "strong")
    return Words(f"{'†' if form.limits.for_paper else '~'} {text}" if model.contender else text)
