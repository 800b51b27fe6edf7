"""Public scores against local ones, with the band of sampling noise where it is known."""

from statistics import median
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cvcompare._util.arrays import Floats
from cvcompare._util.text import printable
from cvcompare.render.formatter import Formatter
from cvcompare.render.plots.axes import BLUE, GREY, ORANGE, label
from cvcompare.report import Track

_MOST_NAMED = 8
_MOST_FLAGGED = 3  # More names than this run into one another.


class _Point(NamedTuple):
    local: float
    public: float
    reach: float | None


def public_against_local(figure: Figure, form: Formatter, track: Track) -> None:
    figure.set_size_inches(7.5, 5.5)
    axes, metric = figure.subplots(), form.report.metric
    measure = f"{printable(metric.label)} ({metric.better} is better)"
    axes.set(xlabel=f"Local {measure}", ylabel=f"Public {measure}")
    points = {
        each.name: _Point(each.local, each.public, each.reach)
        for each in track.submissions
        if each.local is not None and each.public is not None
    }
    if not points:
        return
    ends = np.quantile([point.local for point in points.values()], [0, 1])
    ends += np.array([-0.08, 0.08]) * (np.ptp(ends) or 0.01)
    _expected_line(axes, form, track, points, ends)
    for name, point in points.items():
        marker, colour = ("D", ORANGE) if name in track.suspects else ("o", BLUE)
        axes.plot(point.local, point.public, marker, color=colour)
    if track.suspects:
        axes.plot([], [], "D", color=ORANGE, label="Beyond noise")
    _names(axes, form, track, points, ends.mean())
    axes.margins(y=0.1)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8.5)


def _expected_line(
    axes: Axes, form: Formatter, track: Track, points: dict[str, _Point], ends: Floats
) -> None:
    """Where the points would lie if all had one gap, and how far noise can take them from there."""
    gap, along = track.usual_gap or 0.0, "The usual gap"
    if track.reference and track.reference not in track.suspects:
        gap = points[track.reference].public - points[track.reference].local
        along = f"The gap of {label(form.name(track.reference))}"
    axes.plot(ends, ends + gap, color=GREY, linewidth=1, label=along)
    if noisy := [(point.local, point.reach) for point in points.values() if point.reach]:
        local, reach = np.array(noisy).T
        band = median(reach)
        axes.fill_between(
            ends, ends + gap - band, ends + gap + band, color=GREY, alpha=0.12, label="Typical noise"
        )
        own = "Each submission's own noise"
        axes.vlines(local, local + gap - reach, local + gap + reach, color=GREY, linewidth=0.6, label=own)


def _names(axes: Axes, form: Formatter, track: Track, points: dict[str, _Point], middle: float) -> None:
    """Names go off the diagonal, where the points are: over it on the right, and under it on the left."""
    named, lifted = set(points), set()
    if len(points) > _MOST_NAMED:
        lifted = {track.best_local, track.best_public}
        odd = track.suspects if track.reference else [track.oddest]
        named &= lifted.union(odd if len(odd) <= _MOST_FLAGGED else ())
    lifts = iter([28, 42])
    for name in sorted(named, key=lambda name: (points[name].public, name)):
        side = 1 if points[name].local > middle else -1
        lift, arrow = 7, None
        if name in lifted:
            lift, arrow = next(lifts), {"arrowstyle": "-", "linewidth": 0.6, "relpos": (side > 0, 0.5)}
        axes.annotate(
            label(form.name(name)) + " (best locally)" * (name == track.best_local),
            points[name][:2],
            (-side * lift, side * lift),
            textcoords="offset points",
            ha="right" if side > 0 else "left",
            va="center",
            size=8.5,
            arrowprops=arrow,
        )
