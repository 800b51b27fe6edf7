"""What the figures share: colours, labels, and intervals on an axis of differences."""

import math
import textwrap

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from cvcompare._util.text import printable, shortened
from cvcompare.render.formatter import Formatter
from cvcompare.render.wrapping import broken
from cvcompare.report import Comparison

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREY = "#0072B2", "#E69F00", "#777777"
MOST_LABELS = 30


def label(text: str, width: int = 48) -> str:
    """A long name wraps, so that two never look the same."""
    lines = broken(shortened(printable(text), 150), width).split("\n")
    return "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in lines)


def height_of(names: list[str]) -> float:
    """Inches enough for a line each, where the longest name sets the spacing."""
    lines = max(label(name).count("\n") + 1 for name in names)
    return len(names) * (0.09 + 0.16 * lines)


def colour(gain: float) -> str:
    return BLUE if gain > 0 else ORANGE if gain < 0 else GREY


def difference_axis(axes: Axes, form: Formatter, what: str = "Difference") -> None:
    report, metric = form.report, form.report.metric
    a = printable(form.name(report.models[0].name))
    sides = [f"negative favours {a}"]
    if len(report.models) == 2:
        sides.append(f"positive favours {printable(form.name(report.models[1].name))}")
    # Long names beside the axes leave little width under them.
    favours = ", ".join(sides) if len("".join(sides)) < 54 else "\n".join(map(label, sides))
    units = f" ({printable(metric.units)})" if metric.units else ""
    axes.set_xlabel(f"{what} in {printable(metric.label)}{units}\n{favours}")
    axes.axvline(0, color="black", linewidth=0.8)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))


def intervals(axes: Axes, form: Formatter, named: list[tuple[str, Comparison]]) -> None:
    """A line for each comparison, with the interval that the tables show."""
    for place, (_, comparison) in enumerate(named):
        shade, ends = colour(comparison.gain), comparison.interval
        if ends and math.isfinite(ends.high - ends.low):
            axes.hlines(place, ends.low, ends.high, color=shade, linewidth=2)
        axes.plot(
            comparison.gain,
            place,
            "o",
            color=shade,
            markerfacecolor=shade if comparison.is_decided else "white",
        )
        if comparison.margin:
            edges = [-comparison.margin, comparison.margin]
            axes.fill_between(edges, place - 0.5, place + 0.5, color=GREY, alpha=0.15, linewidth=0)
    axes.set_yticks(range(len(named)), [label(name) for name, _ in named])
    axes.set_ylim(len(named) - 0.5, -0.5)
    difference_axis(axes, form)
    if any(comparison.interval for _, comparison in named):
        shaded = "\nThe margin is shaded" if form.report.design.margin else ""
        title = f"{form.level} interval; hollow where neither better nor worse{shaded}"
        axes.set_title(title, fontsize=8.5)
