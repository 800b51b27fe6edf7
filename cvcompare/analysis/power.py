"""What a public sample of m rows can show, were these rows the population."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cvcompare._util import progress
from cvcompare._util.arrays import PIECE, Floats
from cvcompare._util.parallel import in_threads
from cvcompare.analysis import paired
from cvcompare.analysis.evidence import ScoredData
from cvcompare.analysis.leaderboard import gain_error
from cvcompare.analysis.verdict import ENOUGH_UNTIED
from cvcompare.errors import InputError
from cvcompare.options import Options
from cvcompare.report import Comparison, Power, RowsNeeded, Size
from cvcompare.stats import inference
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.histogram import histogram

DRAWS = 2000
WANTED = 0.8
BUDGET = 100_000_000  # Units drawn for one population: about a second.
FEWEST_GROUPS = 5  # A draw of fewer whole groups says little about a sample of the size asked for.
BATCH = 16 * PIECE  # Units drawn from one seed, so that the output does not depend on the threads.


@dataclass(frozen=True)
class Population:
    """Spreads are per row. The units are rows, or whole groups with their sums and `sizes`."""

    gain: float
    spread: float
    baseline_spread: float
    unpaired_spread: float
    # For each unit, the baseline's value and the difference, both centred and side by side in memory.
    units: Floats | None
    sizes: Floats | None
    rows_per_unit: float
    untied_share: float
    sign: int


@dataclass(frozen=True)
class _Draws:
    """For each public sample: how far the baseline's score and the gain fell from the truth, and the SEs."""

    baseline: Floats
    gain: Floats
    paired_se: Floats
    unpaired_se: Floats


def population(scored: ScoredData, comparison: Comparison, stated_gain: float | None = None) -> Population:
    """These rows, as the population that public samples are drawn from."""
    data, (baseline, candidate) = scored.data, scored.models
    rows = len(data) / data.lines_per_row
    error = gain_error(comparison)
    if error is None or (stated_gain is not None and not error.se):
        raise InputError(
            "These rows do not show how the difference between the models varies, "
            "so there is nothing to plan from.",
            "Give power more rows, with enough of each class, on which the models differ.",
        )
    own = [
        found.se * math.sqrt(rows) if (found := scored.own_error(model)) else 0.0 for model in scored.models
    ]
    pair = paired.pair_models(baseline, candidate, data.metric.sign)
    units = sizes = None
    # A bootstrap, or groups that cross, leave no units to draw. The normal formula serves there.
    if (
        isinstance(pair.gain, MeanEstimate)
        and isinstance(baseline.estimate, MeanEstimate)
        and len(scored.design.groups) < 2
    ):
        centred = [each.unweighted.values - each.value for each in (baseline.estimate, pair.gain)]
        centred[1] *= bool(error.se)
        for groups in scored.design.groups:
            totals = [inference.group_totals(column, groups) for column in centred]
            centred, sizes = [sums for sums, _ in totals], totals[0][1]
        units = np.column_stack(centred)
    return Population(
        gain=comparison.gain if stated_gain is None else stated_gain,
        spread=error.se * math.sqrt(rows),
        baseline_spread=own[0],
        unpaired_spread=math.hypot(*own),
        units=units,
        sizes=sizes,
        rows_per_unit=1.0 if units is None else rows / len(units),
        untied_share=pair.untied / len(data),
        sign=data.metric.sign,
    )


def rows_needed(gain: float, spread: float, alpha: float) -> int | None:
    """The rows at which a gain of this size is found 80% of the time."""
    if not gain:
        return None
    return max(1, math.ceil(min(1e150, _reach(alpha) * spread / abs(gain)) ** 2))


def _reach(alpha: float) -> float:
    return inference.critical(alpha) + inference.quantile(WANTED)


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
    gain = _mean([each.gain for each in populations])
    needed = RowsNeeded(
        rows_needed(gain, _mean([each.spread for each in populations]), alpha),
        rows_needed(gain, _mean([each.unpaired_spread for each in populations]), alpha),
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


def _mean(values: Sequence[float]) -> float:
    return math.fsum(values) / len(values)


def _size(
    populations: Sequence[Population], size: int, draws: int, seed: int, alpha: float, task: progress.Task
) -> Size:
    root, z = math.sqrt(size), inference.critical(alpha)
    figures, gains = [], []
    for number, each in enumerate(populations):
        lead, paired_se, unpaired_se = abs(each.gain), each.spread / root, each.unpaired_spread / root
        if draws:
            found = _draw(each, size, draws, (seed, number, size))
            task.done += size
            gains.append(each.gain + found.gain)
            leads = math.copysign(1, each.gain) * gains[-1]
            shares = (leads < 0, leads > z * found.paired_se, leads > z * found.unpaired_se)
            gap_spread, chances = float(found.baseline.std(ddof=1)), [float(share.mean()) for share in shares]
        else:
            gains.append(each.gain + paired_se * _normal_sample())
            margins = (-lead, lead - z * paired_se, lead - z * unpaired_se)
            chances = [inference.cdf(m / paired_se) if paired_se else float(m > 0) for m in margins]
            gap_spread = each.baseline_spread / root
        figures.append((gap_spread, paired_se, unpaired_se, *chances))
    gap_spread, paired_se, unpaired_se, *chances = map(_mean, zip(*figures, strict=True))
    has_winner = any(each.gain for each in populations)
    return Size(
        size=size,
        method="drawn" if draws else "normal",
        gap_spread=gap_spread,
        paired_se=paired_se,
        unpaired_se=unpaired_se,
        looks_worse=chances[0] if has_winner else None,
        paired_detects=chances[1] if has_winner else None,
        unpaired_detects=chances[2] if has_winner else None,
        detectable_gain=_reach(alpha) * paired_se,
        histogram=histogram(np.concatenate(gains)),
    )


def _normal_sample() -> Floats:
    """Evenly spaced quantiles, which draw the curve that the formula assumes."""
    return np.array([inference.quantile((place + 0.5) / 1000) for place in range(1000)])


def _draw(each: Population, size: int, draws: int, seed: tuple[int, ...]) -> _Draws:
    count = round(size / each.rows_per_unit)
    step = max(1, BATCH // count)
    batches = [(min(step, draws - start), (*seed, start)) for start in range(0, draws, step)]
    return _Draws(*np.concatenate(list(in_threads(partial(_batch, each, count), batches)), axis=1))


def _batch(each: Population, count: int, batch: tuple[int, tuple[int, ...]]) -> Floats:
    draws, seed = batch
    assert each.units is not None
    generator, step = np.random.default_rng(seed), max(1, PIECE // count)
    found = []
    for start in range(0, draws, step):
        picks = generator.integers(len(each.units), size=(min(step, draws - start), count))
        units = np.take(each.units, picks, axis=0)
        a, d = units[..., 0], units[..., 1]
        sizes = None if each.sizes is None else each.sizes[picks]
        (mean_a, se_a), (_, se_b), (mean_d, se_d) = (_estimates(v, sizes) for v in (a, a + each.sign * d, d))
        found.append(np.array([mean_a, mean_d, se_d, np.hypot(se_a, se_b)]))
    return np.concatenate(found, axis=1)


def _estimates(values: Floats, sizes: Floats | None) -> tuple[Floats, Floats]:
    """The mean and its SE for each line of drawn units."""
    sums, count = values.sum(axis=1), values.shape[1]
    if sizes is not None:
        return sums / sizes.sum(axis=1), inference.jackknife_se(values, sizes)
    squares = np.einsum("ij,ij->i", values, values) - sums * sums / count
    return sums / count, np.sqrt(np.maximum(squares, 0) / (count * (count - 1)))
