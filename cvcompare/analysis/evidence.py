"""Each candidate against the baseline, on one set of units: all of them, a segment, or the public rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cvcompare._util.arrays import Ints, Mask
from cvcompare._util.parallel import in_threads
from cvcompare.analysis import checks, paired
from cvcompare.analysis.design import Design, design_of_rows, design_of_splits
from cvcompare.analysis.paired import Pair
from cvcompare.analysis.scoring import ModelScore, score_models, size_for_threads
from cvcompare.analysis.verdict import ENOUGH_UNTIED, Evidence
from cvcompare.data import PairedData, Unit
from cvcompare.metrics import Undefined
from cvcompare.options import Options
from cvcompare.report import Comparison, Split
from cvcompare.stats.differences import differences, median, unless_rounding, zero_or_one
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.histogram import histogram
from cvcompare.stats.inference import StandardError


@dataclass(frozen=True, eq=False)
class ScoredData:
    """The data with its models scored, the baseline first."""

    data: PairedData
    models: tuple[ModelScore, ...]
    design: Design
    options: Options

    def reordered(self, order: Sequence[int]) -> ScoredData:
        data = replace(self.data, models=tuple(self.data.models[place] for place in order))
        return replace(self, data=data, models=tuple(self.models[place] for place in order))

    def ranked(self) -> ScoredData:
        """With the best model as the baseline."""
        sign = self.data.metric.sign
        return self.reordered(sorted(range(len(self.models)), key=lambda at: -sign * self.models[at].value))

    def on(self, data: PairedData) -> ScoredData | None:
        """The same design on other units, where the metric has a value on them."""
        try:
            models = score_models(data, self.options)
        except Undefined:
            return None
        design = self.design if self.design.per_split else design_of_rows(data, models[0])
        return ScoredData(data, models, design, self.options)

    def own_error(self, model: ModelScore) -> StandardError | None:
        return self.design.standard_error(model.estimate) if model.score.testable else None


def score_data(data: PairedData, options: Options) -> ScoredData:
    """Raises `Undefined` where the metric has no value."""
    models = score_models(data, options)
    design = design_of_splits(options) if options.per_split else design_of_rows(data, models[0])
    return ScoredData(data, models, design, options)


@dataclass(frozen=True)
class Sides:
    """The evidence on each candidate. A side is empty where the metric has no value on its rows."""

    whole: list[Evidence]
    local: list[Evidence]
    public: list[Evidence]


def gather_sides(scored: ScoredData, *, in_full: bool) -> Sides:
    """Only a report `in_full` needs the public rows by themselves, and a histogram."""
    public = scored.data.values(Unit.PUBLIC)
    if public is None:
        return Sides(gather_evidence(scored, drawn=in_full), [], [])

    def on(rows: Mask | None) -> list[Evidence]:
        if rows is None:
            return gather_evidence(scored, drawn=in_full)
        part = scored.on(scored.data.without(Unit.PUBLIC, Unit.SEGMENT, Unit.SIZE).take(rows))
        return gather_evidence(part) if part else []

    sides = [None, ~public, *([public] if in_full else [])]
    whole, local, *on_public = in_threads(on, sides, size_for_threads(scored.data))
    if not public.all():
        for place, evidence in enumerate(whole):
            interval = (local[place] if local else Evidence(evidence.comparison)).interval
            check = checks.local_check(interval, ranked=scored.data.ranked)
            whole[place] = replace(evidence, checks={**evidence.checks, "local": check})
    return Sides(whole, local, on_public[0] if on_public else [])


def gather_evidence(scored: ScoredData, *, drawn: bool = False) -> list[Evidence]:
    weigh = partial(_evidence, scored, drawn and len(scored.models) == 2)
    return list(in_threads(weigh, scored.models[1:], size_for_threads(scored.data)))


def _evidence(scored: ScoredData, drawn: bool, candidate: ModelScore) -> Evidence:
    data, design = scored.data, scored.design
    pair = paired.pair_models(scored.models[0], candidate, data.metric.sign)
    unpaired = design.method == "welch"
    identical = pair.baseline.run_scores == candidate.run_scores if unpaired else pair.untied == 0
    error = design.standard_error(pair.gain) if pair.testable and not identical else None
    test = None if identical else design.test(pair, error)
    given = test and checks.CheckInput(data, design, pair, error, test)
    found = checks.run_checks(given) if given and not (design.per_split and not unpaired) else {}
    enough_untied = (
        design.per_split
        or pair.untied >= ENOUGH_UNTIED
        or all(zero_or_one(model.score.pseudo_values) for model in (pair.baseline, candidate))
    )
    # Under the sign test, the wins say all that a histogram could.
    drawn = drawn and not unpaired and not (test and test.method == "sign")
    bins = histogram(pair.differences.values) if drawn and pair.differences else None
    deciding_rows = checks.deciding_rows(given.shape, len(data)) if given else None
    described = _describe_runs(pair) if unpaired else _describe(data, pair)
    comparison = replace(
        described, histogram=bins, deciding_rows=deciding_rows, unit_error=_unit_error(error, pair)
    )
    return Evidence(comparison, identical, test, found, enough_untied)


def _unit_error(error: StandardError | None, pair: Pair) -> tuple[float, float | None] | None:
    if error is None:
        return (0.0, None) if pair.untied == 0 and pair.testable and pair.gain.n > 1 else None
    return unless_rounding(error.se, pair.rounding / math.sqrt(pair.gain.n)), error.df


def _describe_runs(pair: Pair) -> Comparison:
    a, b = pair.baseline, pair.candidate
    errors = [math.sqrt(runs.variance / runs.count) for runs in pair.run_spreads]
    unpaired_se = math.hypot(*errors) if len(errors) == 2 else None
    return Comparison(
        baseline=a.name,
        candidate=b.name,
        n=len(a.run_scores),
        baseline_score=a.value,
        candidate_score=b.value,
        gain=pair.gain.value,
        unpaired_se=unpaired_se,
    )


def _describe(data: PairedData, pair: Pair) -> Comparison:
    a, b, gain, found = pair.baseline, pair.candidate, pair.gain, pair.differences
    plain = gain.standard_error() if pair.testable else None
    own = [model.estimate.standard_error() for model in (a, b)] if plain else []
    sd = None
    if plain and found and isinstance(gain, MeanEstimate) and gain.weights is None:
        sd = unless_rounding(gain.sd, pair.rounding)
    splits = _splits(data, pair)
    paired_se = _unit_error(plain if pair.untied else None, pair)
    return Comparison(
        baseline=a.name,
        candidate=b.name,
        n=gain.n,
        baseline_score=a.value,
        candidate_score=b.value,
        wins=pair.wins,
        pattern=paired.pattern(pair.wins, gain.value) if pair.wins else None,
        gain=gain.value,
        min=found.min if found else None,
        max=found.max if found else None,
        sd=sd,
        paired_se=paired_se[0] if paired_se else None,
        unpaired_se=math.hypot(*(error.se for error in own if error)) if plain else None,
        splits=splits,
        median=median(found) if found else None,
    )


def _splits(data: PairedData, pair: Pair) -> tuple[Split, ...] | None:
    """Each split's own scores or, on rows, each fold's."""
    column = next(iter(data.columns(Unit.SPLIT, Unit.FOLD)), None)
    if column is None:
        return None
    if column.kind is Unit.SPLIT:
        a, b = pair.baseline.score.pseudo_values, pair.candidate.score.pseudo_values
        ids = [column.labels[code] for code in column.values.tolist()]
    else:
        a, b, ids = pair.baseline.fold_scores, pair.candidate.fold_scores, list(column.labels)
    if a is None or b is None:
        return None
    is_whole = column.kind is Unit.SPLIT and pair.differences
    gains = pair.differences if is_whole else differences(a, b, data.metric.sign)
    assert gains is not None
    lines = zip(ids, a.tolist(), b.tolist(), gains.values.tolist(), strict=True)
    return tuple(Split(line[0], None, None, None) if math.isnan(line[3]) else Split(*line) for line in lines)


def worst_rows(
    scored: ScoredData, candidate: ModelScore, count: int
) -> list[tuple[int, float, float, float]] | None:
    """The rows on which the candidate loses most: the place, each model's own figure, and the gain."""
    before, after, sign = scored.models[0].score, candidate.score, scored.data.metric.sign
    a, b = (
        (before.pseudo_values, after.pseudo_values) if before.is_mean else (before.row_loss, after.row_loss)
    )
    if a is None or b is None:
        return None
    gains = differences(a, b, sign if before.is_mean else -1).values
    rows: Ints = np.argpartition(gains, min(count, len(gains)) - 1)[:count]
    rows = rows[np.lexsort((rows, gains[rows]))]
    return [(row, float(a[row]), float(b[row]), float(gains[row])) for row in rows.tolist() if gains[row] < 0]
