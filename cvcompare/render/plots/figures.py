"""The figure for each kind of report."""

import io
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cvcompare._util.text import percent, printable
from cvcompare.render.formatter import Formatter
from cvcompare.render.plots.axes import (
    BLUE,
    GREY,
    MOST_LABELS,
    ORANGE,
    colour,
    difference_axis,
    height_of,
    intervals,
    label,
)
from cvcompare.render.plots.ranks import critical_difference
from cvcompare.render.plots.track import public_against_local
from cvcompare.render.sentences import answers
from cvcompare.render.sentences.track import track_headline
from cvcompare.render.tables.power import chances
from cvcompare.render.tables.segments import weakest_segment
from cvcompare.report import Comparison, Histogram, Power, Report


class NotebookFigure(Figure):
    """Shows in a notebook that has not loaded pyplot."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png", dpi=110)
        return content.getvalue()


def figure_of(whole: Report) -> Figure:
    figure, form = NotebookFigure(figsize=(7, 4.2), layout="constrained"), Formatter(whole.metrics)
    report = form.report
    answer = track_headline(form, report.track) if report.track else answers.headline(form)
    if report.track:
        public_against_local(figure, form, report.track)
    elif report.power:
        _power(figure, form, report.power)
    elif form.several_metrics:
        _metrics(figure, form)
    elif report.across_data_sets:
        critical_difference(figure, form)
    elif len(report.comparisons) > 1:
        named = _candidates(form)
        figure.set_size_inches(8, 2.2 + height_of([name for name, _ in named]))
        _panel(figure.subplots(), form, named)
    elif report.design.by:
        _segments(figure, form, report.comparisons[0])
    else:
        _pair(figure, form, report.comparisons[0])
    title = textwrap.fill(printable(answer.words.text), int(11.5 * figure.get_figwidth()))
    figure.suptitle(title, fontsize=10.5)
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
    report, per_split = form.report, form.report.command == "splits"
    named = [("Mean" if per_split else "All rows", comparison), *form.sides(comparison)]
    has_runs = any(model.run_scores for model in report.models)
    if not comparison.histogram and not has_runs:
        figure.set_figheight(2.2 + 0.3 * len(named))
        intervals(figure.subplots(), form, named)
        return
    figure.set_figheight(4.4 if has_runs else 5)
    # A mean of many rows is tiny beside their spread, and needs an axis of its own.
    top, bottom = figure.subplots(
        2, sharex=per_split and not has_runs, height_ratios=[3 if has_runs else 7, len(named)]
    )
    intervals(bottom, form, named)
    if has_runs:
        _runs(top, form)
    elif comparison.histogram and (not per_split or comparison.n > 10 * MOST_LABELS):
        _histogram(top, comparison.histogram, f"{form.unit}s")
        difference_axis(top, form, f"Difference per {form.unit}")
        bottom.set_xlabel(bottom.get_xlabel().partition("\n")[0].replace("Difference", "Mean difference", 1))
    else:
        _splits(top, comparison)


def _splits(axes: Axes, comparison: Comparison) -> None:
    splits = comparison.splits or ()
    gains = [split.gain or 0.0 for split in splits]
    axes.barh(range(len(gains)), gains, color=[colour(gain) for gain in gains], height=0.6)
    labelled = range(0, len(gains), 1 + len(gains) // 20)
    axes.set_yticks(labelled, [label(splits[place].id) for place in labelled])
    axes.set(ylim=(len(gains) - 0.5, -0.5), ylabel="Split")
    axes.axvline(0, color="black", linewidth=0.8)


def _runs(axes: Axes, form: Formatter) -> None:
    for place, (model, shade) in enumerate(zip(form.report.models, (ORANGE, BLUE), strict=True)):
        scores = [run.score for run in model.run_scores or ()] or [model.score]
        axes.plot(scores, [place] * len(scores), "o", color=shade, alpha=0.6)
        axes.plot(model.score, place, "|", color="black", markersize=22)
    axes.set_yticks([0, 1], [label(form.name(model.name)) for model in form.report.models])
    axes.set(
        ylim=(1.6, -0.6), xlabel=f"{printable(form.report.metric.label)} of each run; the bar is their mean"
    )


def _candidates(form: Formatter) -> list[tuple[str, Comparison]]:
    """The best candidates. A lone one brings the segment to look at."""
    report = form.report
    best = sorted(report.comparisons, key=lambda comparison: -comparison.gain)[:MOST_LABELS]
    named = [(form.name(comparison.candidate), comparison) for comparison in best]
    if len(best) == 1 and not report.across_data_sets:
        named += [(form.segment(each), each) for each in weakest_segment(report, best[0])]
    return named


def _panel(axes: Axes, form: Formatter, named: list[tuple[str, Comparison]]) -> None:
    intervals(axes, form, named)
    if len(named) < (count := len(form.report.comparisons)):
        axes.set_ylabel(f"The best {len(named)} of {count:,}")


def _segments(figure: Figure, form: Formatter, comparison: Comparison) -> None:
    segments = [each for each in comparison.all_segments if not np.isnan(each.gain)]
    urgent = set(
        map(id, sorted(segments, key=lambda each: (each.by_test != "worse", not each.test))[:MOST_LABELS])
    )
    columns = form.report.design.by
    shown: list[tuple[str, Comparison]] = [
        (f"{form.segment(each) if len(columns) > 1 else each.value} ({each.n:,})", each)
        for each in segments
        if id(each) in urgent
    ]
    named = [*shown, (f"All rows ({comparison.n:,})", comparison)]
    figure.set_size_inches(8, 2.2 + height_of([name for name, _ in named]))
    axes = figure.subplots()
    intervals(axes, form, named)
    axes.axhline(len(shown) - 0.5, color=GREY, linewidth=0.5)
    worst = f": the worst {len(shown)} of {len(segments):,}" if len(shown) < len(segments) else ""
    axes.set_ylabel(f"{label(columns[0]) if len(columns) == 1 else 'Segment'} (rows){worst}")


def _metrics(figure: Figure, whole: Formatter) -> None:
    """A panel for each metric, since their scales differ."""
    forms = whole.each_metric[: MOST_LABELS // 3]
    lines = [_candidates(form) for form in forms]
    height = max(height_of([name for name, _ in named]) for named in lines)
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
    names, shares, _ = zip(*chances(size), strict=True)
    bars = right.bar(
        [textwrap.fill(name, 14) for name in names], shares, color=[ORANGE, GREY, BLUE], width=0.6
    )
    right.bar_label(bars, [percent(share) for share in shares], padding=2)
    right.set(ylim=(0, 1.08), ylabel=f"Share of public samples of {size.size:,} rows")
    right.yaxis.set_major_formatter(PercentFormatter(1))
