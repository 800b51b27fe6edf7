"""Many data sets as one whole: each counts once, by its mean, and the tests go by ranks and signs."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.data import ModelValues, PairedData, Unit, UnitColumn
from cvcompare.metrics import Metric
from cvcompare.report import MOST_IN_A_DIAGRAM, Comparison, Doubt, Test, Verdict
from cvcompare.stats.differences import TIE
from cvcompare.stats.multiplicity import holm, step_down
from cvcompare.stats.ranks import midranks, signed_rank_test
from cvcompare.stats.significance import sign_p

_MIXED = Metric("score", "score (losses negated)", "higher")
_OTHER_WAY_ON_AVERAGE = Doubt(
    "mean",
    "the mean over the data sets points the other way",
    "A few data sets outweigh the rest, so look at those.",
)


def means_by_segment(data: PairedData) -> PairedData:
    """The same models, with one unit for each segment of the first --by."""
    column = data.columns(Unit.SEGMENT)[0]
    present, codes = np.unique(column.values, return_inverse=True)
    metric, signs = data.metric, np.ones(len(present))
    if len({each.better for each in data.segment_metrics}) > 1:
        metric, signs = _MIXED, np.array([data.segment_metrics[code].sign for code in present])

    def means(model: ModelValues) -> ModelValues:
        by_unit = np.nanmean(model.runs, axis=0)
        return replace(model, runs=(signs * np.bincount(codes, by_unit) / np.bincount(codes),), run_names=())

    names = UnitColumn(Unit.SPLIT, column.name, present, column.labels)
    return replace(data, metric=metric, models=tuple(map(means, data.models)), units=(names,))


def _table(means: PairedData) -> Floats:
    """A line for each model. Higher is better, and scores that differ by float noise alone are equal."""
    scores = means.metric.sign * np.array([model.runs[0] for model in means.models])
    step = 2.0 ** np.ceil(np.log2(np.maximum(np.abs(scores).max(axis=0), 1e-200) * TIE))
    return np.asarray(np.rint(scores / step) * step)


def mean_ranks(means: PairedData) -> list[float]:
    """Each model's rank within a data set, 1 for the best, averaged over the data sets."""
    return [float(rank) for rank in np.mean([midranks(-scores) for scores in _table(means).T], axis=0)]


def method_for(means: PairedData) -> str:
    """Sizes of differences count only where every data set has the same bounded scale."""
    metric, scores = means.metric, np.array([model.runs[0] for model in means.models])
    is_unknown = np.isinf(metric.low) and np.isinf(metric.high) and metric.better == "higher"
    is_share = metric.high == 1 or (is_unknown and scores.max() <= 1)
    return "signed-rank" if is_share and scores.min() >= 0 and not means.segment_metrics else "sign-datasets"


def test_across(
    means: PairedData, described: list[Comparison], level: float
) -> tuple[list[Comparison], tuple[tuple[int, int], ...]]:
    """Give each comparison its test. For a ranking, also the `_cliques` of its top models."""
    table, method = _table(means), method_for(means)
    slack = 8 * TIE * float(np.abs(table).max())
    results = [_test(method, scores - table[0], slack) for scores in table[1:]]

    def judged(place: int, p_adjusted: float) -> Comparison:
        comparison, (p, lean) = described[place], results[place]
        if comparison.verdict == "identical" or len(means) < 2:
            return comparison
        test = Test(method, level, None, None, None, None, p, p_adjusted)
        verdict: Verdict = "undecided" if p_adjusted >= 1 - level else "better" if lean > 0 else "worse"
        comparison = replace(comparison, test=test, verdict=verdict, by_test=verdict)
        if comparison.is_decided and method == "signed-rank" and lean * comparison.gain < 0:
            return replace(comparison, verdict="undecided", doubts=(_OTHER_WAY_ON_AVERAGE,))
        return comparison

    p_values = np.array([p for p, _ in results])
    if not means.ranked:
        return list(map(judged, range(len(results)), holm(p_values)[0].tolist(), strict=True)), ()
    multipliers = step_down(lambda at, by: judged(at, results[at][0] * by).verdict == "worse", len(results))
    found = list(
        map(judged, range(len(results)), np.minimum(p_values * multipliers, 1).tolist(), strict=True)
    )
    return found, _cliques(_pairs_apart(table, found, partial(_test, method, slack=slack), level), len(table))


def _pairs_apart(
    table: Floats, found: list[Comparison], test: Callable[[Floats], tuple[float, float]], level: float
) -> set[tuple[int, int]]:
    """Among the top models. The leader's pairs go by their verdicts, and the rest by Holm's method."""
    pairs = list(combinations(range(min(len(table), MOST_IN_A_DIAGRAM)), 2))
    p_values = np.array([test(table[second] - table[first])[0] for first, second in pairs])
    significant = holm(p_values, math.comb(len(table), 2))[0] < 1 - level
    return {
        (first, second)
        for (first, second), by_holm in zip(pairs, significant, strict=True)
        if (by_holm if first else found[second - 1].is_decided)
    }


def _test(method: str, gains: Floats, slack: float) -> tuple[float, float]:
    """The p-value, and a number whose sign says which way the test leans."""
    if method == "signed-rank":
        return signed_rank_test(gains, slack)
    wins, losses = int(np.count_nonzero(gains > 0)), int(np.count_nonzero(gains < 0))
    return float(sign_p(wins, losses)), wins - losses


def _cliques(apart: set[tuple[int, int]], models: int) -> tuple[tuple[int, int], ...]:
    """The first and last of each run of the top models that no test tells apart."""
    count = min(models, MOST_IN_A_DIAGRAM)
    found: list[tuple[int, int]] = []
    last = 0
    for first in range(count):
        last = max(last, first)
        while last + 1 < count and not any((other, last + 1) in apart for other in range(first, last + 1)):
            last += 1
        if last > first and not (found and found[-1][1] == last):
            found.append((first, last))
    return tuple(found)
