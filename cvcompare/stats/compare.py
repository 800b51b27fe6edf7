"""Each candidate against the baseline, on one set of units. Splits and rows take the same path."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from cvcompare.arrays import Floats, Mask
from cvcompare.metrics import Predictions, Undefined
from cvcompare.parallel import in_threads
from cvcompare.read.options import Options
from cvcompare.read.panel import Entry, Panel
from cvcompare.report import Comparison, Split, Test
from cvcompare.stats import inference, paired
from cvcompare.stats.inference import Uncertainty
from cvcompare.stats.paired import Moments, Paired, Scored
from cvcompare.stats.verdict import ENOUGH_UNTIED, Evidence, judged

LARGEST = 1e140  # Squares of sums must stay finite.


@dataclass(frozen=True)
class Contestant:
    entry: Entry
    scored: Scored
    moments: Moments
    split_scores: Floats | None  # On each split or fold. NaN where the metric has no value.


@dataclass(frozen=True)
class Contest:
    """A panel with its models scored, the baseline first."""

    panel: Panel
    options: Options
    models: tuple[Contestant, ...]
    whole: bool = True  # False for the public or the local rows alone.

    @cached_property
    def method(self) -> str | None:
        """The test that the design calls for, before any pair's differences are seen."""
        if self.options.per_split:
            design = inference.overlap(self.options)
            return design and design[0]
        if self.panel.groups:
            return self.panel.groups.method
        return "delong" if self.models[0].scored.normal else "paired-t"

    def noise(self, values: Floats, spread: Moments) -> Uncertainty | None:
        """The SE of the mean of `values` under the design, be they one model's or a pair's differences."""
        if spread.sd is None or self.method is None:
            return None
        if self.panel.groups:
            return inference.by_groups(values, self.panel.groups.codes)
        _, overlap = inference.overlap(self.options) or ("", 0.0)
        df = None if self.method == "delong" else spread.n - 1
        return Uncertainty(spread.sd * math.sqrt(1 / spread.n + overlap), df)

    def own_noise(self, model: Contestant) -> Uncertainty | None:
        return self.noise(model.scored.values, model.moments) if model.scored.has_se else None

    def ranked(self) -> "Contest":
        models = tuple(sorted(self.models, key=lambda model: -self.panel.sign * model.moments.mean))
        return Contest(replace(self.panel, entries=tuple(m.entry for m in models)), self.options, models)

    def part(self, rows: Mask) -> "Contest | None":
        """The same contest on some of the rows, where the metric has a value on them."""
        try:
            scored = contest(self.panel.part(rows), self.options) if rows.any() else None
        except Undefined:
            return None
        return scored and replace(scored, whole=False)


def contest(panel: Panel, options: Options) -> Contest:
    """Score every model. Raises `Undefined` where the metric has no value on these rows."""
    models = in_threads(partial(_contestant, panel, options), panel.entries, len(panel))
    return Contest(panel, options, tuple(models))


def _contestant(panel: Panel, options: Options, entry: Entry) -> Contestant:
    with np.errstate(all="ignore"):
        if panel.truth is None or panel.metric.score is None:
            scored = Scored(entry.values)
        else:
            scored = paired.scored_rows(
                panel.metric.score(Predictions(panel.truth, entry.values, clip=options.clip))
            )
        spread = paired.moments(scored.values)
    if not abs(spread.mean) + (spread.sd or 0) < LARGEST:
        raise Undefined(f"the values of {entry.name} are too large to work with")
    return Contestant(entry, scored, spread, _split_scores(panel, options, entry, scored))


def _split_scores(panel: Panel, options: Options, entry: Entry, scored: Scored) -> Floats | None:
    if panel.folds is None:
        return scored.values if options.per_split else None
    codes, count = panel.folds.codes, len(panel.folds.labels)
    sizes = np.bincount(codes, minlength=count)
    scores = np.full(count, np.nan)
    if scored.basis is None:
        np.divide(np.bincount(codes, scored.values, count), sizes, out=scores, where=sizes > 0)
        return scores
    assert panel.truth is not None and panel.metric.score is not None
    for fold, rows in enumerate(np.split(np.argsort(codes, kind="stable"), sizes.cumsum()[:-1])):
        try:
            if len(rows):
                part = Predictions(panel.truth[rows], entry.values[rows], clip=options.clip)
                scores[fold] = panel.metric.score(part).value
        except Undefined:
            continue
    return scores


def comparisons(field: Contest) -> list[Comparison]:
    found = list(in_threads(partial(_evidence, field), field.models[1:], len(field.panel)))
    p_values = [each.comparison.test.p if each.comparison.test else 1.0 for each in found]
    adjustments = (inference.all_pairs if field.panel.ranked else inference.holm)(p_values)
    return [judged(*both, field.options.margin) for both in zip(found, adjustments, strict=True)]


def _evidence(field: Contest, candidate: Contestant) -> Evidence:
    baseline, options = field.models[0], field.options
    pair = paired.pair(baseline.scored, candidate.scored, field.panel.sign)
    test = _test(field, pair)
    deciding_rows = on_few_rows = by_folds = None
    if test and test.method in ("paired-t", "delong"):
        carrying = paired.carrying_rows(pair.differences.values, pair.moments)
        if carrying < min(30, pair.moments.n / 10):
            deciding_rows = carrying
            on_few_rows = _t_test(field, pair, Uncertainty(test.se, carrying))
    if test and field.panel.folds:
        by_folds = _t_test(field, pair, inference.by_groups(pair.differences.values, field.panel.folds.codes))
    enough_untied = (
        options.per_split
        or pair.untied >= ENOUGH_UNTIED
        or all(paired.zero_or_one(model.scored.values) for model in (baseline, candidate))
    )
    # Under the sign test, the wins say all that a histogram could.
    drawn = field.whole and len(field.models) == 2 and pair.is_mean and not (test and test.method == "sign")
    histogram = paired.histogram(pair.differences.values) if drawn else None
    described = _described(field, candidate, pair)
    comparison = replace(described, test=test, deciding_rows=deciding_rows, histogram=histogram)
    return Evidence(comparison, pair.untied == 0, on_few_rows, by_folds, enough_untied)


def _test(field: Contest, pair: Paired) -> Test | None:
    found, se = pair.differences, pair.moments.se
    if se is None:
        return None
    if field.method == "paired-t" and pair.is_mean and (size := paired.common_size(found)):
        return inference.sign_test(found.wins, size, se, field.options.level)
    return _t_test(field, pair, field.noise(found.values, pair.moments)) if se else None


def _t_test(field: Contest, pair: Paired, noise: Uncertainty | None) -> Test | None:
    if (
        noise is None
        or field.method is None
        or noise.se * math.sqrt(pair.moments.n) <= pair.differences.rounding
    ):
        return None
    return inference.t_test(field.method, pair.moments.mean, noise, field.options.level)


def _described(field: Contest, candidate: Contestant, pair: Paired) -> Comparison:
    baseline, found, spread = field.models[0], pair.differences, pair.moments
    own_errors = (baseline.moments.se or 0.0, candidate.moments.se or 0.0)
    return Comparison(
        baseline=baseline.entry.name,
        candidate=candidate.entry.name,
        n=spread.n,
        baseline_score=baseline.moments.mean,
        candidate_score=candidate.moments.mean,
        wins=pair.wins,
        pattern=paired.pattern(pair.wins, spread.mean) if pair.wins else None,
        gain=spread.mean,
        median=paired.median_by_reordering(found) if pair.is_mean else None,
        min=found.min if pair.is_mean else None,
        max=found.max if pair.is_mean else None,
        sd=spread.sd if pair.is_mean else None,
        paired_se=spread.se,
        unpaired_se=None if spread.se is None else math.hypot(*own_errors),
        test=None,
        verdict="untested",
        splits=_splits(field, candidate),
    )


def _splits(field: Contest, candidate: Contestant) -> tuple[Split, ...] | None:
    a, b, panel = field.models[0].split_scores, candidate.split_scores, field.panel
    ids = panel.folds.labels if panel.folds else panel.split_ids
    if a is None or b is None or ids is None:
        return None
    gains = paired.differences(a, b, panel.sign).values
    lines = zip(ids, a.tolist(), b.tolist(), gains.tolist(), strict=True)
    return tuple(Split(line[0], None, None, None) if math.isnan(line[3]) else Split(*line) for line in lines)
