"""Public scores against local ones, with the band of sampling noise where it is known."""

from statistics import median

import numpy as np
from matplotlib.figure import Figure

from cvcompare._util.text import printable
from cvcompare.render.formatter import Formatter
from cvcompare.render.plots.axes import BLUE, GREY, ORANGE, label
from cvcompare.render.tables.track import oddest
from cvcompare.report import Track

_MOST_NAMED = 8
_MOST_FLAGGED = 3  # More names than this run into one another.


def public_against_local(figure: Figure, form: Formatter, track: Track) -> None:
    figure.set_size_inches(7.5, 5.5)
    axes, metric = figure.subplots(), form.report.metric
    name = f"{printable(metric.label)} ({metric.better} is better)"
    axes.set(xlabel=f"Local {name}", ylabel=f"Public {name}")
    points = [(each, each.local, each.public) for each in track.submissions]
    placed = [(each, x, y) for each, x, y in points if x is not None and y is not None]
    if not placed:
        return
    reference = next((each for each, _, _ in placed if each.name == track.reference), None)
    gap = (reference.gap if reference else track.usual_gap) or 0.0
    ends = np.array([min(x for _, x, _ in placed), max(x for _, x, _ in placed)])
    ends += np.array([-0.08, 0.08]) * (np.ptp(ends) or 0.01)
    along = f"The gap of {label(form.name(reference.name))}" if reference else "The usual gap"
    axes.plot(ends, ends + gap, color=GREY, linewidth=1, label=along)
    if reaches := [each.reach for each, _, _ in placed if each.reach]:
        band = median(reaches)
        axes.fill_between(
            ends, ends + gap - band, ends + gap + band, color=GREY, alpha=0.12, label="Typical noise"
        )
    for each, x, y in placed:
        if each.reach:
            own = "Each submission's own noise" if each.reach is reaches[0] else ""
            axes.vlines(x, x + gap - each.reach, x + gap + each.reach, color=GREY, linewidth=0.6, label=own)
        axes.plot(x, y, "D" if each.beyond_noise else "o", color=ORANGE if each.beyond_noise else BLUE)
    named = [track.best_local, track.best_public]
    if not reference and (odd := oddest(track)):
        named.append(odd.name)
    # Names go off the diagonal, where the points are: over it on the right, and under it on the left.
    is_crowded, lifted = len(placed) > _MOST_NAMED, 0
    flagged = [each.name for each, _, _ in placed if each.beyond_noise]
    if flagged:
        axes.plot([], [], "D", color=ORANGE, label="Beyond noise")
    flagged = flagged if len(flagged) <= _MOST_FLAGGED else []
    for each, x, y in sorted(placed, key=lambda point: point[2]):
        if is_crowded and each.name not in named + flagged:
            continue
        side, lift = 1 if x > ends.mean() else -1, 7
        if is_crowded and each.name in named[:2]:
            lifted += 1
            lift = 14 + 14 * lifted
        axes.annotate(
            label(form.name(each.name)),
            (x, y),
            (-side * lift, side * lift),
            textcoords="offset points",
            ha="right" if side > 0 else "left",
            va="center",
            size=8.5,
            arrowprops={"arrowstyle": "-", "linewidth": 0.6, "relpos": (side > 0, 0.5)} if lift > 7 else None,
        )
    axes.margins(y=0.1)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8.5)
