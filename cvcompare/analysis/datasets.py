"""Many data sets as one whole: each counts once, by its mean, and the tests go by ranks and signs."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

import numpy as np

from cvcompare._util.arrays import Floats, Ints
from cvcompare.analysis.paired import TIE
from cvcompare.data import ModelValues, PairedData, Unit, UnitColumn
from cvcompare.metrics import Metric
from cvcompare.report import Comparison, Test, Verdict
from cvcompare.stats import inference

# Up to this many data sets the signed-rank test is exact, as scipy's is: without ties, and with them.
_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13
_MIXED = Metric("score", "score (losses negated)", "higher")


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


def _midranks(values: Floats, slack: float = 0.0) -> Floats:
    """Ranks from 1, where values within `slack` of their neighbour share the mean of theirs."""
    order = np.argsort(values)
    levels = np.concatenate(([0], np.cumsum(np.diff(values[order]) > slack)))
    sizes = np.bincount(levels)
    ranks = np.empty(len(values))
    ranks[order] = (sizes.cumsum() - (sizes - 1) / 2)[levels]
    return ranks


def mean_ranks(means: PairedData) -> list[float]:
    """Each model's rank within a data set, 1 for the best, averaged over the data sets."""
    return [float(rank) for rank in np.mean([_midranks(-scores) for scores in _table(means).T], axis=0)]


def method_for(means: PairedData) -> str:
    """Sizes of differences count only where every data set has the same bounded scale."""
    metric, scores = means.metric, np.array([model.runs[0] for model in means.models])
    is_unknown = np.isinf(metric.low) and np.isinf(metric.high) and metric.better == "higher"
    is_share = metric.high == 1 or (is_unknown and scores.max() <= 1)
    return "signed-rank" if is_share and scores.min() >= 0 and not means.segment_metrics else "sign-datasets"


@lru_cache(maxsize=256)
def _chances_of_sums(doubled_ranks: tuple[int, ...]) -> Floats:
    """The chance that each sum, or a lower one, is that of the ranks with a plus, were the signs random."""
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return np.asarray(chances.cumsum())


def _signed_rank(gains: Floats, slack: float) -> tuple[float, float]:
    """Wilcoxon's p, with the ranks of zeros split between the sides, and which way the ranks lean."""
    ranks, n = _midranks(np.abs(gains), slack), len(gains)
    lean = float((ranks * np.sign(gains)).sum())
    has_ties = len(np.unique(ranks)) < n or not gains.all()
    if n > (_MOST_EXACT_WITH_TIES if has_ties else _MOST_EXACT):
        return 2 * inference.cdf(-abs(lean) / float(np.sqrt(np.square(ranks).sum()))), lean
    doubled: Ints = np.rint(2 * ranks[gains != 0]).astype(int)
    smaller_side = round((int(doubled.sum()) - 2 * abs(lean)) / 2)
    return min(1.0, 2 * float(_chances_of_sums(tuple(np.sort(doubled).tolist()))[smaller_side])), lean


@dataclass(frozen=True)
class AcrossDataSets:
    comparisons: list[Comparison]
    cliques: tuple[tuple[int, int], ...]  # The first and last of each run of models that no test tells apart.


def test_across(means: PairedData, described: list[Comparison], level: float) -> AcrossDataSets:
    """Give each comparison its test. Holm's method allows for the candidates, or in a ranking all pairs."""
    table, method, count = _table(means), method_for(means), len(means.models)
    pairs = list(combinations(range(count), 2)) if means.ranked else [(0, other) for other in range(1, count)]
    slack = 8 * TIE * float(np.abs(table).max())
    results = []
    for first, second in pairs:
        gains = table[second] - table[first]
        wins, losses = np.count_nonzero(gains > 0), np.count_nonzero(gains < 0)
        by_signs = method == "sign-datasets"
        results.append(
            (float(inference.sign_p(int(wins), int(losses))), float(wins - losses))
            if by_signs
            else _signed_rank(gains, slack)
        )
    adjusted = inference.holm([p for p, _ in results])

    comparisons = []
    for comparison, (p, lean), holm in zip(described, results, adjusted, strict=False):
        if comparison.verdict != "identical" and len(means) > 1:
            verdict: Verdict = "undecided" if holm.p >= 1 - level else "better" if lean > 0 else "worse"
            test = Test(method, level, None, None, None, None, p, holm.p)
            comparison = replace(comparison, test=test, verdict=verdict, by_test=verdict)
        comparisons.append(comparison)
    apart = {pair for pair, holm in zip(pairs, adjusted, strict=True) if holm.p < 1 - level}
    return AcrossDataSets(comparisons, _cliques(count, apart) if means.ranked else ())


def _cliques(count: int, apart: set[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    found: list[tuple[int, int]] = []
    last = 0
    for first in range(count):
        last = max(last, first)
        while last + 1 < count and not any((other, last + 1) in apart for other in range(first, last + 1)):
            last += 1
        if last > first and not (found and found[-1][1] == last):
            found.append((first, last))
    return tuple(found)
