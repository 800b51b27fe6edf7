"""The table with a line for each model."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from cvcompare._util.text import listing, p_value
from cvcompare.render.blocks import Block, Cell, Column, Span, Tone, Words, note, strong_if, table_of
from cvcompare.render.formatter import Formatter, favouring, line_decimals
from cvcompare.render.tables import verdicts
from cvcompare.report import Comparison, Model


class _Line(NamedTuple):
    model: Model
    comparison: Comparison  # The baseline's line has the first candidate's, and shows none of it.


def by_model(form: Formatter) -> list[Block]:
    report = form.report
    lines = list(map(_Line, report.models[1:], report.comparisons, strict=False))
    if not report.design.ranked:
        lines.sort(key=lambda line: line.model.mean_rank or -line.comparison.gain)
    shown, hidden = _lines_to_show(form, lines)
    if len(shown) == 1 or form.limits.for_paper:
        form = form.with_places(max(line_decimals(line.comparison) for line in shown))
    shown = [_Line(report.models[0], shown[0].comparison), *shown]
    return [
        table_of(_columns(form, shown), shown, sides=("worse", "better")),
        *verdicts.not_shown(form, hidden, "model"),
        *note(*_notes(form), verdicts.margins(form)),
    ]


def _columns(form: Formatter, lines: list[_Line]) -> list[Column[_Line]]:
    report = form.report
    tested, by_rank = report.is_tested, report.across_data_sets
    has_intervals = tested and not by_rank
    has_gaps = any(_gap(form, line.model) for line in lines)
    segments = (segment for line in lines for segment in line.comparison.all_segments)
    has_segments = not report.design.ranked and any(segment.test for segment in segments)
    for_paper, best = form.limits.for_paper, max(report.metric.sign * model.score for model in report.models)
    role = strong_if(not for_paper, "leader" if report.design.ranked else "baseline")

    def score(line: _Line) -> Words:
        text = form.score_of(line.comparison, "baseline" if line.model is report.models[0] else "candidate")
        return strong_if(for_paper and report.metric.sign * line.model.score == best, text)

    def of_candidate(
        cell: Callable[[Comparison], Cell | str], baseline: Cell | str = ""
    ) -> Callable[[_Line], Cell | str]:
        return lambda line: baseline if line.model is report.models[0] else cell(line.comparison)

    return [
        Column("Model", lambda line: form.name(line.model.name), "names"),
        Column(form.label, score, shown=not by_rank),
        Column("Mean rank", lambda line: f"{line.model.mean_rank:.2f}", shown=by_rank),
        Column("Public gap", lambda line: _gap(form, line.model), shown=has_gaps and not for_paper),
        Column(
            "Gain",
            of_candidate(lambda each: Words(form.aligned(each.gain).text, _tone(form, each))),
            shown=not by_rank,
        ),
        Column(
            "Won-lost-tied",
            of_candidate(verdicts.record_cell, "" if tested else role),
            shown=not has_intervals,
        ),
        Column(
            f"{form.level} interval",
            of_candidate(lambda each: form.interval(each)),
            shown=has_intervals,
            joined=True,
        ),
        Column(
            "p" if report.is_pair else "Adjusted p",
            of_candidate(_adjusted_p),
            shown=tested and (by_rank or for_paper),
            optional=not by_rank,
        ),
        Column(
            "Verdict",
            of_candidate(lambda each: verdicts.verdict_cell(form, each), role),
            "text",
            shown=tested,
        ),
        Column("Worse for", of_candidate(_worse_for), "text", shown=has_segments),
        Column(
            "",
            of_candidate(partial(_drawn, form)),
            "spans",
            shown=has_intervals and not has_segments and not report.is_pair,
        ),
    ]


def _gap(form: Formatter, model: Model) -> str:
    if model.gap is None or model.gap.gap is None:
        return ""
    return form.gain(model.gap.gap).text + (form.marks("gap-beyond-noise") if model.gap.beyond_noise else "")


def _adjusted_p(comparison: Comparison) -> str:
    return p_value(comparison.test.p_adjusted) if comparison.test else "-"


def _worse_for(comparison: Comparison) -> str:
    worse = [segment.value for segment in comparison.worse_segments]
    return listing(worse) if len(worse) < 3 else f"{len(worse):,} of {len(comparison.all_segments):,}"


def _tone(form: Formatter, comparison: Comparison) -> Tone:
    """In a ranking every gain is negative, so there the colour tells the contenders from the rest."""
    if form.report.design.ranked and form.report.is_tested:
        return "baseline" if comparison.verdict == "worse" else "candidate"
    return favouring(comparison.gain)


def _drawn(form: Formatter, comparison: Comparison) -> Span | str:
    ends = comparison.interval
    if ends is None or not math.isfinite(ends.high - ends.low):
        return ""
    return Span(ends.low, ends.high, _tone(form, comparison), comparison.gain)


def _lines_to_show(form: Formatter, lines: list[_Line]) -> tuple[list[_Line], list[Comparison]]:
    """The top lines, and those further down that the headline speaks of. Then the rest."""
    if not form.brief:
        return lines, []
    names = [line.model.name for line in lines]
    top = verdicts.lines_for(form, list(map(form.name, names))) - 1
    ranked = form.report.design.ranked
    telling = [model.name for model, each in lines[top:] if (each.verdict == "worse") != ranked]
    chosen = {*names[:top], *telling[: verdicts.SPARE_LINES], *form.must_show}
    shown = [line for line in lines if line.model.name in chosen]
    return shown, [line.comparison for line in lines if line.model.name not in chosen]


def _notes(form: Formatter) -> list[str]:
    report, notes = form.report, []
    if report.is_pair or not report.is_tested:
        return []
    if report.design.ranked and "undecided" in report.verdicts:
        notes.append("A contender may be as good as the leader.")
    family = f"comparing {len(report.models):,} models"
    if report.across_data_sets:
        return [
            *notes,
            f"The p-values are from {verdicts.TESTS[str(report.design.method)]}, adjusted for {family}.",
        ]
    notes.append(f"The verdicts are adjusted for {family}, but the intervals are not.")
    if report.design.by:
        notes.append("To see every segment, pick two models with -a and -b.")
    return notes
