"""What the figures share: colours, labels, and intervals on an axis of differences."""

import math
import textwrap
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from cvcompare._util.text import printable, shortened
from cvcompare.render.formatter import Formatter
from cvcompare.render.tables.verdicts import verdict_word
from cvcompare.render.wrapping import broken
from cvcompare.report import Comparison

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#777777"
MOST_LABELS = 30
_VERDICT_COLOURS = {"better": BLUE, "contender": BLUE, "worse": ORANGE}


class Line(NamedTuple):
    """One line of a plot of intervals. The leader or baseline has no comparison."""

    name: str
    scores: str
    comparison: Comparison | None


def label(text: str, width: int = 32) -> str:
    """A long name wraps, so that two never look the same."""
    lines = broken(shortened(printable(text), 150), width).split("\n")
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in lines)


def height_of(names: list[str]) -> float:
    """Inches enough for a line each, where the longest name sets the spacing."""
    lines = max(label(name).count("\n") + 1 for name in names)
    return len(names) * (0.09 + 0.16 * lines)


def colour(gain: float) -> str:
    return BLUE if gain > 0 else ORANGE if gain < 0 else GREY


def difference_axis(axes: Axes, form: Formatter, what: str = "Gain") -> None:
    report, metric = form.report, form.report.metric
    side, model = ("positive", 1) if len(report.models) == 2 else ("negative", 0)
    favours = label(f"{side} favours {form.name(report.models[model].name)}", 56)
    units = f" ({printable(metric.units)})" if metric.units else ""
    axes.set_xlabel(f"{what} in {printable(metric.label)}{units}\n{favours}")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))


def on_the_right(axes: Axes, texts: list[str]) -> None:
    """A text beside each line of the plot."""
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(texts)), texts)
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)


def intervals(axes: Axes, form: Formatter, lines: list[Line]) -> None:
    """The interval that the tables show, with a name on its left, and scores and a verdict on its right."""
    remarks = []
    for place, line in enumerate(lines):
        if line.comparison is None:
            axes.plot(0, place, "D", color="black")
            word = "leader" if form.report.design.ranked else "baseline"
        else:
            word = verdict_word(form.report, line.comparison) if form.report.is_tested else ""
            _interval(axes, place, line.comparison, _VERDICT_COLOURS.get(word, GREY))
        remarks.append(", ".join(filter(None, (line.scores, word))))
    axes.set_yticks(range(len(lines)), [label(line.name) for line in lines])
    axes.set_ylim(len(lines) - 0.5, -0.5)
    on_the_right(axes, remarks)
    difference_axis(axes, form)
    if any(line.comparison and line.comparison.interval for line in lines):
        shaded = ". The margin is shaded" if form.report.design.margin else ""
        axes.set_title(f"Lines are {form.level} intervals{shaded}", fontsize=8.5)


def _interval(axes: Axes, place: int, comparison: Comparison, shade: str) -> None:
    ends = comparison.interval
    if ends and math.isfinite(ends.high - ends.low):
        axes.hlines(place, ends.low, ends.high, color=shade, linewidth=2)
    axes.plot(
        comparison.gain, place, "o", color=shade, markerfacecolor=shade if comparison.is_decided else "white"
    )
    if comparison.margin:
        edges = [-comparison.margin, comparison.margin]
        axes.fill_between(edges, place - 0.5, place + 0.5, color=GREY, alpha=0.15, linewidth=0)
