"""The figure for each kind of report."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cvcompare.render import answers, charts
from cvcompare.report import Comparison, Histogram, Power, Report
from cvcompare.text import percent, printable, shortened

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#777777"
_MOST_LABELS = 30


def figure_of(report: Report) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    first = report.comparisons[0] if report.comparisons else None
    if report.power:
        figure.set_size_inches(9.5, 4.2)
        answer = answers.of_power(report, report.power)
        _power(figure, report, report.power)
    elif first and len(report.comparisons) == 1:
        answer = answers.of_pair(report, first)
        _pair(figure, report, first)
    else:
        answer = answers.of_many(report)
        _ranking(figure, report)
    figure.suptitle(
        textwrap.fill(printable(answer.words.text), int(11.5 * figure.get_figwidth())), fontsize=10.5
    )
    return figure


def _name(text: str) -> str:
    return shortened(printable(text), 40)


def _colour(gain: float) -> str:
    return BLUE if gain > 0 else ORANGE if gain < 0 else GREY


def _difference_axis(axes: Axes, report: Report, what: str = "Difference") -> None:
    metric, a = report.metric, _name(report.models[0].name)
    b = _name(report.models[1].name) if len(report.models) == 2 else "the model"
    units = f" ({printable(metric.units)})" if metric.units else ""
    axes.set_xlabel(f"{what} in {printable(metric.label)}{units}\nnegative favours {a}, positive favours {b}")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(6))


def _intervals(axes: Axes, report: Report, named: list[tuple[str, Comparison]]) -> None:
    for place, (_, comparison) in enumerate(named):
        colour = _colour(comparison.gain)
        if comparison.test:
            axes.hlines(place, comparison.test.low, comparison.test.high, color=colour, linewidth=2)
        decided = comparison.verdict in ("better", "worse", "untested")
        axes.plot(comparison.gain, place, "o", color=colour, markerfacecolor=colour if decided else "white")
    axes.set_yticks(range(len(named)), [_name(name) for name, _ in named])
    axes.set_ylim(len(named) - 0.5, -0.5)
    if margin := report.design.margin:
        axes.axvspan(-margin, margin, color=GREY, alpha=0.15, linewidth=0)
    _difference_axis(axes, report)
    if any(comparison.test for _, comparison in named):
        shaded = "; the margin is shaded" if margin else ""
        axes.set_title(
            f"{answers.level(report)} interval; hollow where neither better nor worse{shaded}", fontsize=8.5
        )


def _histogram(axes: Axes, found: Histogram, unit: str) -> None:
    centres = found.start + found.width * (np.arange(len(found.counts)) + 0.5)
    axes.bar(centres, found.counts, found.width, color=[_colour(centre) for centre in centres])
    axes.set_ylabel(unit.capitalize())
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    unseen = {"tied": found.zeros, "further left": found.below, "further right": found.above}
    if any(unseen.values()):
        axes.set_title(
            "Not drawn: " + ", ".join(f"{n:,} {what}" for what, n in unseen.items() if n), fontsize=8.5
        )


def _pair(figure: Figure, report: Report, comparison: Comparison) -> None:
    per_split = report.command == "splits"
    parts = {
        "Mean" if per_split else "All rows": comparison,
        "Public": comparison.public,
        report.design.local_name.title(): comparison.local,
    }
    named = [(name, part) for name, part in parts.items() if part]
    if not comparison.histogram:
        figure.set_figheight(2.2 + 0.3 * len(named))
        _intervals(figure.subplots(), report, named)
        return
    figure.set_figheight(5)
    # A mean of many rows is tiny beside their spread, and needs an axis of its own.
    top, bottom = figure.subplots(2, sharex=per_split, height_ratios=[7, len(named)])
    _intervals(bottom, report, named)
    if not per_split or comparison.n > 10 * _MOST_LABELS:
        _histogram(top, comparison.histogram, f"{answers.unit(report)}s")
        _difference_axis(top, report, f"Difference per {answers.unit(report)}")
        bottom.set_xlabel(bottom.get_xlabel().partition("\n")[0].replace("Difference", "Mean difference", 1))
        return
    gains = [split.gain or 0.0 for split in comparison.splits or ()]
    top.barh(range(len(gains)), gains, color=[_colour(gain) for gain in gains], height=0.6)
    labelled = range(0, len(gains), 1 + len(gains) // 20)
    top.set_yticks(labelled, [_name((comparison.splits or ())[place].id) for place in labelled])
    top.set(ylim=(len(gains) - 0.5, -0.5), ylabel="Split")
    top.axvline(0, color="black", linewidth=0.8)


def _ranking(figure: Figure, report: Report) -> None:
    best = sorted(report.comparisons, key=lambda comparison: -comparison.gain)[:_MOST_LABELS]
    figure.set_size_inches(8, 2.2 + 0.25 * len(best))
    axes = figure.subplots()
    _intervals(axes, report, [(comparison.candidate, comparison) for comparison in best])
    if len(best) < len(report.comparisons):
        axes.set_ylabel(f"The best {len(best)} of {len(report.comparisons):,}")


def _power(figure: Figure, report: Report, power: Power) -> None:
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    size = answers.focus(power)
    if size.histogram:
        _histogram(left, size.histogram, "public samples")
    _difference_axis(left, report, f"Gain on {size.size:,} public rows,")
    left.axvline(
        power.gain,
        color="black",
        linestyle="--",
        label="True gain, as assumed" if report.comparisons else "True gain",
    )
    left.legend(frameon=False)
    names, shares, _ = zip(*charts.chances(size), strict=True)
    bars = right.bar(
        [textwrap.fill(name, 14) for name in names], shares, color=[ORANGE, GREY, BLUE], width=0.6
    )
    right.bar_label(bars, [percent(share) for share in shares], padding=2)
    right.set(ylim=(0, 1.08), ylabel=f"Share of public samples of {size.size:,} rows")
    right.yaxis.set_major_formatter(PercentFormatter(1))
