"""The figures that describe two models in each part, whatever the test says."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from cvcompare._util.arrays import Floats
from cvcompare.analysis.design import tidied
from cvcompare.analysis.paired import Pair
from cvcompare.analysis.scored import ScoredData
from cvcompare.data import Unit, UnitColumn
from cvcompare.report import Pattern, Split, Wins
from cvcompare.stats.differences import differences, unless_rounding
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.parts import Parts

Figures = dict[str, Sequence[Any]]  # For some fields of a `Comparison`, the value in each part.


def optional(values: Floats) -> list[float | None]:
    """With None for each value that is not finite."""
    return list(np.where(np.isfinite(values), values, None).tolist())  # type: ignore[call-overload]


def describe(scored: ScoredData, pair: Pair) -> Figures:
    figures: Figures = {
        "n": scored.parts.sizes.tolist(),
        "baseline_score": pair.baseline.estimate.value.tolist(),
        "candidate_score": pair.candidate.estimate.value.tolist(),
        "gain": pair.gain.value.tolist(),
    }
    if scored.method == "welch":
        return figures | _of_unpaired_runs(pair)
    plain = pair.gain.standard_error().only(pair.testable)
    own = np.hypot(pair.baseline.estimate.standard_error().se, pair.candidate.estimate.standard_error().se)
    figures["paired_se"] = optional(tidied(pair, plain).se)
    figures["unpaired_se"] = optional(np.where(plain.exists, own, np.nan))
    if found := pair.by_row:
        wins = list(
            map(
                Wins,
                found.losses.tolist(),
                found.wins.tolist(),
                (found.parts.sizes - found.untied).tolist(),
                strict=True,
            )
        )
        figures |= {"wins": wins, "pattern": list(map(_pattern, wins, figures["gain"], strict=True))}
    if found := pair.differences:
        figures |= {"median": found.median.tolist(), "min": found.min.tolist(), "max": found.max.tolist()}
        if isinstance(pair.gain, MeanEstimate) and scored.parts.weights is None:
            figures["sd"] = optional(
                np.where(plain.exists, unless_rounding(pair.gain.sd, pair.rounding), np.nan)
            )
    for column in scored.data.columns(Unit.SPLIT):
        figures["splits"] = _splits(scored, pair, column)
    for column in scored.data.columns(Unit.FOLD) if not scored.are_segments else ():
        figures["splits"] = [_folds(scored, pair, column)]
    return figures


def _of_unpaired_runs(pair: Pair) -> Figures:
    figures: Figures = {"n": np.isfinite(pair.baseline.run_scores).sum(axis=0).tolist()}
    if len(pair.run_spreads) == 2:
        variances = [
            np.where(runs.count > 1, runs.variance / runs.count, np.nan) for runs in pair.run_spreads
        ]
        figures["unpaired_se"] = optional(np.sqrt(np.sum(variances, axis=0)))
    return figures


def _pattern(wins: Wins, gain: float) -> Pattern:
    if not wins.baseline and not wins.candidate:
        return "identical"
    if not wins.baseline or not wins.candidate:
        return "consistent"
    if wins.baseline == wins.candidate or gain == 0:
        return "mixed"
    return "majority" if (wins.candidate > wins.baseline) == (gain > 0) else "conflicting"


def _splits(scored: ScoredData, pair: Pair, column: UnitColumn) -> list[tuple[Split, ...]]:
    """Each split's own scores."""
    assert pair.by_row is not None
    ids = map(column.labels.__getitem__, column.values.tolist())
    a, b = (np.asarray(model.score.pseudo_values).tolist() for model in (pair.baseline, pair.candidate))
    splits = tuple(map(Split, ids, a, b, pair.by_row.values.tolist(), strict=True))
    return [splits[rows] for rows in scored.parts.slices]


def _folds(scored: ScoredData, pair: Pair, column: UnitColumn) -> tuple[Split, ...]:
    """Each fold's own scores."""
    a, b = (scored.fold_scores(model) for model in (pair.baseline, pair.candidate))
    gains = differences(a, b, scored.sign, Parts.whole(len(a))).values
    if pair.differences and isinstance(pair.gain, MeanEstimate):
        # A huge tied row would swallow the difference of the two scores.
        gains = unless_rounding(scored.means_by(column, pair.gain), pair.rounding)
    lines = zip(column.labels, a.tolist(), b.tolist(), gains.tolist(), strict=True)
    return tuple(Split(line[0], None, None, None) if math.isnan(line[3]) else Split(*line) for line in lines)
