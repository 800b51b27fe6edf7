"""The figure for each kind of report."""

import io
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cvcompare._util.text import percent, printable
from cvcompare.render.formatter import Formatter, line_decimals
from cvcompare.render.plots.axes import (
    BLUE,
    GREY,
    MOST_LABELS,
    ORANGE,
    Line,
    colour,
    difference_axis,
    height_of,
    intervals,
    label,
    on_the_right,
)
from cvcompare.render.plots.ranks import critical_difference
from cvcompare.render.plots.track import public_against_local
from cvcompare.render.sentences import answers
from cvcompare.render.sentences.titles import title
from cvcompare.render.tables.segments import weakest_segment
from cvcompare.report import Comparison, Histogram, Power, Report


class NotebookFigure(Figure):
    """Shows in a notebook that has not loaded pyplot."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=110)
        return content.getvalue()


def figure_of(whole: Report, *, has_title: bool = True) -> Figure:
    figure, form = NotebookFigure(figsize=(7, 4.2), layout="constrained"), Formatter(whole.metrics)
    report = form.report
    if report.track:
        public_against_local(figure, form, report.track)
    elif report.power:
        _power(figure, form, report.power)
    elif form.several_metrics:
        _metrics(figure, form)
    elif report.across_data_sets:
        critical_difference(figure, form)
    elif len(report.comparisons) > 1:
        lines = _candidates(form)
        figure.set_size_inches(8, 1.6 + height_of([line.name for line in lines]))
        _panel(figure.subplots(), form, lines)
    elif report.design.by:
        _segments(figure, form, report.comparisons[0])
    else:
        _pair(figure, form, report.comparisons[0])
    if has_title:
        heading = textwrap.fill(printable(title(form)), int(10 * figure.get_figwidth()))
        figure.suptitle(heading, fontsize=11, fontweight="bold")
    return figure


def _histogram(axes: Axes, found: Histogram, unit: str) -> None:
    centres = found.start + found.width * (np.arange(len(found.counts)) + 0.5)
    axes.bar(centres, found.counts, found.width, color=[colour(centre) for centre in centres])
    axes.set_ylabel(unit.capitalize())
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    unseen = {"tied": found.zeros, "further left": found.below, "further right": found.above}
    if any(unseen.values()):
        axes.set_title(
            "Not drawn: " + ", ".join(f"{n:,} {what}" for what, n in unseen.items() if n), fontsize=8.5
        )


def _pair(figure: Figure, form: Formatter, comparison: Comparison) -> None:
    """The two scores, the gain with its interval, and the gain on each row or split."""
    per_split, own = form.report.command == "splits", form.with_places(line_decimals(comparison))
    named = [("Mean" if per_split else "All rows", comparison), *form.sides(comparison)]
    names = [form.name(model.name) for model in form.report.models]
    heights = [0.3 + height_of(names), 0.1 + 0.3 * len(named)] + [1.7] * (comparison.histogram is not None)
    figure.set_figheight(0.4 + sum(heights) + 0.75 * len(heights))
    scores, gain, *spread = figure.subplots(len(heights), height_ratios=heights, gridspec_kw={"hspace": 0.1})
    _scores(scores, own)
    intervals(gain, form, [Line(name, own.aligned(each.gain).text, each) for name, each in named])
    if not comparison.histogram:
        return
    if per_split and comparison.n <= 10 * MOST_LABELS:
        _splits(spread[0], comparison)
    else:
        _histogram(spread[0], comparison.histogram, f"{form.unit}s")
    spread[0].axvline(0, color="black", linewidth=0.8)
    spread[0].set_xlabel(f"Gain on each {printable(form.unit)}")


def _splits(axes: Axes, comparison: Comparison) -> None:
    splits = comparison.splits or ()
    gains = [split.gain or 0.0 for split in splits]
    axes.barh(range(len(gains)), gains, color=[colour(gain) for gain in gains], height=0.6)
    labelled = range(0, len(gains), 1 + len(gains) // 11)
    axes.set_yticks(labelled, [label(splits[place].id) for place in labelled])
    axes.set(ylim=(len(gains) - 0.5, -0.5), ylabel="Split")


def _scores(axes: Axes, form: Formatter) -> None:
    """A bar for each model or, if it was trained several times, a dot for each run."""
    models, metric = form.report.models, form.report.metric
    has_runs = any(model.run_scores for model in models)
    for place, (model, shade) in enumerate(zip(models, (ORANGE, BLUE), strict=True)):
        if has_runs:
            scores = [run.score for run in model.run_scores or ()] or [model.score]
            axes.plot(scores, [place] * len(scores), "o", color=shade, alpha=0.6)
            axes.plot(model.score, place, "|", color="black", markersize=18)
        else:
            axes.barh(place, model.score, color=shade, height=0.6)
    axes.set_yticks([0, 1], [label(form.name(model.name)) for model in models])
    on_the_right(axes, [form.score(model.score) for model in models])
    runs = ". Each dot is a run, and the tick is their mean" if has_runs else ""
    axes.set(ylim=(1.6, -0.6), xlabel=f"{printable(metric.label)} ({metric.better} is better){runs}")


def _candidates(form: Formatter) -> list[Line]:
    """The leader or baseline, and the best candidates. A lone one brings the segment to look at."""
    report = form.report
    best = sorted(report.comparisons, key=lambda comparison: -comparison.gain)[:MOST_LABELS]
    form = form.with_places(max(map(line_decimals, best)))
    lines = [Line(form.name(best[0].baseline), form.score(best[0].baseline_score), None)]
    lines += [Line(form.name(each.candidate), form.score(each.candidate_score), each) for each in best]
    if len(best) == 1 and not report.across_data_sets:
        weakest = weakest_segment(report, best[0])
        lines += [Line(form.segment(each), _both_scores(form, each), each) for each in weakest]
    return lines


def _both_scores(form: Formatter, comparison: Comparison) -> str:
    return f"{form.score(comparison.baseline_score)} → {form.score(comparison.candidate_score)}"


def _panel(axes: Axes, form: Formatter, lines: list[Line]) -> None:
    intervals(axes, form, lines)
    if len(lines) < (count := len(form.report.models)):
        axes.set_ylabel(f"The best {len(lines)} of {count:,}")


def _segments(figure: Figure, form: Formatter, comparison: Comparison) -> None:
    segments = [each for each in comparison.all_segments if not np.isnan(each.gain)]
    urgent = set(
        map(id, sorted(segments, key=lambda each: (each.by_test != "worse", not each.test))[:MOST_LABELS])
    )
    columns = form.report.design.by
    own = form.with_places(line_decimals(comparison))

    def line(name: str, each: Comparison) -> Line:
        return Line(f"{name} ({each.n:,})", _both_scores(own, each), each)

    shown = [
        line(form.segment(each) if len(columns) > 1 else each.value, each)
        for each in segments
        if id(each) in urgent
    ]
    lines = [*shown, line("All rows", comparison)]
    figure.set_size_inches(8, 1.6 + height_of([each.name for each in lines]))
    axes = figure.subplots()
    intervals(axes, form, lines)
    axes.axhline(len(shown) - 0.5, color=GREY, linewidth=0.5)
    worst = f": the worst {len(shown)} of {len(segments):,}" if len(shown) < len(segments) else ""
    axes.set_ylabel(f"{label(columns[0]) if len(columns) == 1 else 'Segment'} (rows){worst}")


def _metrics(figure: Figure, whole: Formatter) -> None:
    """A panel for each metric, since their scales differ."""
    forms = whole.each_metric[: MOST_LABELS // 3]
    lines = [_candidates(form) for form in forms]
    height = max(height_of([line.name for line in each]) for each in lines)
    figure.set_size_inches(8, 1 + len(forms) * (0.9 + height))
    for place, axes in enumerate(figure.subplots(len(forms))):
        _panel(axes, forms[place], lines[place])
        if place:
            axes.set_title("The margin is shaded" if forms[place].report.design.margin else "", fontsize=8.5)
        if place < len(forms) - 1 and not whole.report.design.ranked:
            axes.set_xlabel(axes.get_xlabel().partition("\n")[0])


def _power(figure: Figure, form: Formatter, power: Power) -> None:
    figure.set_size_inches(9.5, 4.2)
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    report, size = form.report, answers.focus(power)
    if size.histogram:
        _histogram(left, size.histogram, "public samples")
    difference_axis(left, form, f"Gain on {size.size:,} public rows,")
    left.axvline(
        power.gain,
        color="black",
        linestyle="--",
        label="True gain, as assumed" if report.comparisons else "True gain",
    )
    left.legend(frameon=False)
    names = ["The better model looks worse", "Gain found without pairing", "Gain found with pairing"]
    shares = [size.looks_worse or 0.0, size.unpaired_detects or 0.0, size.paired_detects or 0.0]
    bars = right.bar(
        [textwrap.fill(name, 14) for name in names], shares, color=[ORANGE, GREY, BLUE], width=0.6
    )
    right.bar_label(bars, [percent(share) for share in shares], padding=2)
    right.set(ylim=(0, 1.08), ylabel=f"Share of public samples of {size.size:,} rows")
    right.yaxis.set_major_formatter(PercentFormatter(1))
