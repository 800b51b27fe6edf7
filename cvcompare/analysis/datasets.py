"""Many data sets as one whole: each counts once, by its mean, and the tests go by ranks and signs."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.data import ModelValues, PairedData, Unit, UnitColumn
from cvcompare.metrics import Metric
from cvcompare.report import Comparison, Test, Verdict
from cvcompare.stats import inference
from cvcompare.stats.differences import TIE
from cvcompare.stats.ranks import midranks, signed_rank_test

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


def mean_ranks(means: PairedData) -> list[float]:
    """Each model's rank within a data set, 1 for the best, averaged over the data sets."""
    return [float(rank) for rank in np.mean([midranks(-scores) for scores in _table(means).T], axis=0)]


def method_for(means: PairedData) -> str:
    """Sizes of differences count only where every data set has the same bounded scale."""
    metric, scores = means.metric, np.array([model.runs[0] for model in means.models])
    is_unknown = np.isinf(metric.low) and np.isinf(metric.high) and metric.better == "higher"
    is_share = metric.high == 1 or (is_unknown and scores.max() <= 1)
    return "signed-rank" if is_share and scores.min() >= 0 and not means.segment_metrics else "sign-datasets"


@dataclass(frozen=True)
class AcrossDataSets:
    comparisons: list[Comparison]
    cliques: tuple[tuple[int, int], ...]  # The first and last of each run of models that no test tells apart.


def test_across(means: PairedData, described: list[Comparison], level: float) -> AcrossDataSets:
    """Give each comparison its test. Holm's method allows for the candidates, or in a ranking all pairs."""
    table, method, count = _table(means), method_for(means), len(means.models)
    pairs = list(combinations(range(count), 2)) if means.ranked else [(0, other) for other in range(1, count)]
    slack = 8 * TIE * float(np.abs(table).max())
    results = [_test(method, table[second] - table[first], slack) for first, second in pairs]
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


def _test(method: str, gains: Floats, slack: float) -> tuple[float, float]:
    """The p-value, and a number whose sign says which way the test leans."""
    if method == "signed-rank":
        return signed_rank_test(gains, slack)
    wins, losses = int(np.count_nonzero(gains > 0)), int(np.count_nonzero(gains < 0))
    return float(inference.sign_p(wins, losses)), wins - losses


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
