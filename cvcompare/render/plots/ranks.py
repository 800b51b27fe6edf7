"""The critical-difference diagram: mean ranks, with a bar across models that no test tells apart."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from cvcompare.render.formatter import Formatter
from cvcompare.render.plots.axes import BLUE, GREY, label
from cvcompare.report import MOST_IN_A_DIAGRAM, MetricReport, Model

_BAR_STEP = 0.45


def critical_difference(figure: Figure, form: Formatter) -> None:
    report = form.report
    models = sorted(report.models, key=_rank)[:MOST_IN_A_DIAGRAM]
    ranks = list(map(_rank, models))
    bars, caption = _bars(report, ranks)
    best, worst = 1, len(models) if len(models) == len(report.models) else math.ceil(ranks[-1])
    overhang, half, top = 0.04 * (worst - best), (len(models) + 1) // 2, 0.9 + _BAR_STEP * len(bars)
    names = [label(form.name(model.name)) for model in models]
    # The names stand on both sides, and must not squeeze the axis between them.
    longest = max(len(line) for name in names for line in name.split("\n"))
    tallest = max(name.count("\n") for name in names)
    figure.set_size_inches(max(8.5, 5.5 + 0.15 * longest), 1.9 + (0.28 + 0.08 * tallest) * (top + half))
    axes = figure.subplots()
    for place, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        if place < half:
            _name(axes, f"{name} ({rank:.2f})", rank, (best - overhang, top + place), "right")
        else:
            _name(
                axes, f"{name} ({rank:.2f})", rank, (worst + overhang, top + len(models) - 1 - place), "left"
            )
    for place, (low, high) in enumerate(bars, 1):
        axes.plot([low, high], [_BAR_STEP * place] * 2, color=BLUE, linewidth=4, solid_capstyle="round")
    axes.set(xlim=(best - overhang, worst + overhang), ylim=(top + half - 0.5, 0), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    shown = (
        f"The best {len(models)} of {len(report.models):,} models. "
        if len(models) < len(report.models)
        else ""
    )
    axes.set_xlabel(f"{shown}Mean rank, where 1 is best. {caption}", fontsize=8.5)


def _rank(model: Model) -> float:
    assert model.mean_rank is not None
    return model.mean_rank


def _name(axes: Axes, text: str, rank: float, at: tuple[float, float], aligned: str) -> None:
    """A model's name at the side, and the line to it from its rank."""
    edge, depth = at
    axes.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=0.9, clip_on=False)
    offset = (-4 if aligned == "right" else 4, 0)
    axes.annotate(
        text, at, offset, textcoords="offset points", ha=aligned, va="center", annotation_clip=False
    )


def _bars(report: MetricReport, ranks: list[float]) -> tuple[list[tuple[float, float]], str]:
    """The ends of each bar, and what a bar means."""
    if not report.is_tested:
        return [], "No test was made."
    if report.design.ranked:
        cliques = [(first, min(last, len(ranks) - 1)) for first, last in report.design.cliques]
        bars = [(ranks[first], ranks[last]) for first, last in cliques if first < last]
        return bars, "A bar joins models that the test cannot tell apart."
    baseline = _rank(report.models[0])
    pairs = zip(report.models[1:], report.comparisons, strict=True)
    bars = [(baseline, _rank(model)) for model, each in pairs if not each.is_decided]
    return bars[:MOST_IN_A_DIAGRAM], "A bar joins the baseline to a model that the test cannot tell from it."
