"""What a public sample of m rows can show, were these rows the population."""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from cvcompare._util import progress
from cvcompare._util.arrays import Floats
from cvcompare.analysis.design import error_of_gain, error_of_score
from cvcompare.analysis.evidence import ENOUGH_UNTIED
from cvcompare.analysis.paired import Pair, pair_models
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.verdicts import Decision
from cvcompare.data import PairedData
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.report import Comparison, Power, RowsNeeded, Size
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.histogram import histogram
from cvcompare.stats.parts import Grouping, Parts
from cvcompare.stats.power import (
    Population,
    chances_by_drawing,
    chances_by_formula,
    detectable_gain,
    rows_needed,
)

DRAWS = 2000
BUDGET = 100_000_000  # Units drawn for one population: about a second.
FEWEST_GROUPS = 5  # A draw of fewer whole groups says little about a sample of the size asked for.


def population(scored: ScoredData, stated_gain: float | None = None) -> Population:
    """These rows, as the population that public samples are drawn from."""
    data, pair = scored.data, pair_models(scored)
    rows, error = len(data) / data.lines_per_row, error_of_gain(scored, pair)
    if error is None or (stated_gain is not None and not error.se):
        raise InputError(
            "These rows do not show how the difference between the models varies, "
            "so there is nothing to plan from.",
            "Give `power` more rows, with enough of each class, on which the models differ.",
        )
    own = [error_of_score(scored, model) for model in scored.models]
    spreads = [each.se * math.sqrt(rows) if each else 0.0 for each in own]
    has_structure = any(each and each.has_structure for each in (error, *own))
    units, sizes = (None, None) if has_structure else _units_to_draw(scored, pair, varies=bool(error.se))
    return Population(
        gain=float(pair.gain.value[0]) if stated_gain is None else stated_gain,
        spread=error.se * math.sqrt(rows),
        baseline_spread=spreads[0],
        unpaired_spread=math.hypot(*spreads),
        units=units,
        sizes=sizes,
        rows_per_unit=1.0 if units is None else rows / len(units),
        untied_share=int(pair.untied[0]) / len(data),
        sign=data.metric.sign,
    )


def _units_to_draw(scored: ScoredData, pair: Pair, *, varies: bool) -> tuple[Floats | None, Floats | None]:
    """The `units` and `sizes` of a population. A bootstrap, or groups that cross, leave none to draw."""
    baseline, gain, groups = pair.baseline.estimate, pair.gain, scored.declared_groups
    if not isinstance(baseline, MeanEstimate) or not isinstance(gain, MeanEstimate) or len(groups) > 1:
        return None, None
    centred = [
        baseline.unweighted().values - baseline.value,
        (gain.unweighted().values - gain.value) * varies,
    ]
    if not groups:
        return np.column_stack(centred), None
    unweighted = Grouping.by(groups[0].of_row, Parts.whole(len(scored.data)))
    return np.column_stack(list(map(unweighted.sums, centred))), unweighted.groups.weights


def rows_to_settle(comparison: Comparison, data: PairedData, decision: Decision) -> int | None:
    """How many rows would settle the gate that was asked for or, without one, the verdict."""
    test, error, gain, margin = comparison.test, comparison.sampling_error, comparison.gain, comparison.margin
    # More rows do not lessen the luck of training, and of the checks the formula knows only `structure`.
    doubts = {doubt.name for doubt in comparison.doubts + comparison.gate_doubts}
    if test is None or error is None or test.method == "runs" or doubts - {"structure"}:
        return None
    if "better" in decision.gates:
        distance = 0 if comparison.verdict == "better" else gain - margin
    elif "not-worse" in decision.gates:
        distance = 0 if comparison.not_worse else gain + margin
    else:
        distance = abs(abs(gain) - margin) if comparison.verdict == "undecided" else 0
    rows = comparison.n / data.lines_per_row
    needed = rows_needed(max(0, distance), error.se * math.sqrt(rows), 1 - decision.level)
    # The formula knows nothing of exact tests or of several comparisons, and may ask for rows already there.
    return needed if needed and needed > rows else None


def power_study(
    populations: Sequence[Population], options: Options, alpha: float, default_draws: int = DRAWS
) -> Power:
    """The figures by size. Those of several populations, as in the demo, are averaged."""
    draws = options.draws or default_draws
    drawn = _sizes_to_draw(populations[0], options, draws, BUDGET / math.sqrt(len(populations)))
    with progress.task("Drawing public samples", sum(drawn) * len(populations)) as task:
        sizes = [
            _size(populations, size, draws if size in drawn else 0, options.seed, alpha, task)
            for size in options.sizes
        ]
    gain = _mean(populations, "gain")
    needed = RowsNeeded(
        rows_needed(gain, _mean(populations, "spread"), alpha),
        rows_needed(gain, _mean(populations, "unpaired_spread"), alpha),
    )
    return Power(gain, options.gain is not None, draws, None, needed, tuple(sizes))


def _sizes_to_draw(each: Population, options: Options, draws: int, budget: float) -> list[int]:
    drawn = []
    for size in sorted(options.sizes) if each.units is not None else ():
        count = round(size / each.rows_per_unit)
        cost = count * draws * (1 if each.sizes is None else 3)
        # Shifted to a stated gain, a draw of nothing but ties would pass for a certain win.
        mostly_tied = each.untied_share < 0.5 and size * each.untied_share < ENOUGH_UNTIED
        few_groups = each.sizes is not None and count < FEWEST_GROUPS
        if cost <= budget and not few_groups and not (mostly_tied and options.gain is not None):
            drawn.append(size)
            budget -= cost
    return drawn


def _mean(items: Sequence[object], attribute: str) -> float:
    return statistics.fmean(getattr(item, attribute) for item in items)


def _size(
    populations: Sequence[Population], size: int, draws: int, seed: int, alpha: float, task: progress.Task
) -> Size:
    """With no `draws`, the figures come from the normal formula."""
    found = []
    for number, each in enumerate(populations):
        if draws:
            found.append(chances_by_drawing(each, size, alpha, draws, (seed, number, size)))
            task.done += size
        else:
            found.append(chances_by_formula(each, size, alpha))
    has_winner = any(each.gain for each in populations)

    def chance(name: str) -> float | None:
        return _mean(found, name) if has_winner else None

    paired_se = _mean(populations, "spread") / math.sqrt(size)
    return Size(
        size=size,
        method="drawn" if draws else "normal",
        gap_spread=_mean(found, "gap_spread"),
        paired_se=paired_se,
        unpaired_se=_mean(populations, "unpaired_spread") / math.sqrt(size),
        looks_worse=chance("looks_worse"),
        paired_detects=chance("paired_detects"),
        unpaired_detects=chance("unpaired_detects"),
        detectable_gain=detectable_gain(paired_se, alpha),
        histogram=histogram(np.concatenate([each.gains for each in found])),
    )
