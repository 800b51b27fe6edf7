"""Checks: second intervals for the same gain. A claim holds only if the test and every check support it.

A new check is one function here: where it applies, its interval, and what to say if it decides. Each figure
is an array with a value for each part, so one function serves the whole, the segments and the public rows.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from cvcompare._util.arrays import Floats, Ints, Mask, quotient
from cvcompare._util.text import flag, listing
from cvcompare.analysis import design
from cvcompare.analysis.paired import Pair
from cvcompare.analysis.scored import ScoredData
from cvcompare.data import Unit, UnitColumn
from cvcompare.stats import intervals
from cvcompare.stats.distributions import critical
from cvcompare.stats.estimates import MeanEstimate
from cvcompare.stats.significance import TestResult
from cvcompare.stats.standard_errors import Interval, StandardError, with_structure
from cvcompare.stats.tails import tails
from cvcompare.stats.time_series import MOST_BLOCKS, time_test

RARE_CLASS = 50  # A class with fewer rows is rare.
_MORE_ROWS = "Score more rows."


@dataclass(frozen=True)
class Level:
    """How wide an interval is to be.

    Attributes:
        alpha: 1 - level.
        multiplier: Divides alpha, for the number of comparisons. NaN in a part whose interval is not needed.
        folds: How many comparisons of the family have folds, and the mean of their `fold_ratio`.
    """

    alpha: float
    multiplier: Floats | float = 1.0
    folds: tuple[int, float] = (1, 0.0)

    @property
    def adjusted(self) -> Floats | float:
        return self.alpha / self.multiplier

    def take(self, parts: Ints) -> Level:
        """For some of the parts."""
        return (
            self if isinstance(self.multiplier, float) else replace(self, multiplier=self.multiplier[parts])
        )


@dataclass(frozen=True, eq=False)
class Check:
    """A second interval.

    Attributes:
        applies: The parts in which it has a say.
        interval: At any level. It must hold on to no array of the rows, since those are large.
        doubt: Ends the sentence "It is better on these rows, but ...".
        advice: What to do about that.
        binds: The ends that can stand in the way of a claim.
    """

    applies: Mask
    interval: Callable[[Level], Interval]
    doubt: str
    advice: str
    binds: Literal["both", "low", "high"] = "both"

    def bounds(self, interval: Interval) -> Interval:
        """One of its intervals, with NaN for each end that stands in the way of no claim."""
        low = np.where(self.applies & (self.binds != "high"), interval.low, np.nan)
        return Interval(low, np.where(self.applies & (self.binds != "low"), interval.high, np.nan))


@dataclass(frozen=True, eq=False)
class CheckInput:
    """What a check may look at.

    Attributes:
        unit_error: From the choice of units alone, without the luck of training.
        counts_on_all: The undeclared columns that count on all the rows.
    """

    scored: ScoredData
    pair: Pair
    unit_error: StandardError
    test: TestResult
    counts_on_all: Collection[str]

    @cached_property
    def deciding_rows(self) -> Floats:
        """How many rows carry the variance, where they are few. Elsewhere NaN."""
        gain, n = self.pair.gain, self.scored.parts.sizes
        if self.scored.options.per_split or not isinstance(gain, MeanEstimate):
            return np.full(len(n), np.nan)
        is_few = (
            (gain.shape.effective_n < np.minimum(30, n / 10))
            & self.test.exists
            & (self.test.method != "sign")
        )
        return np.where(is_few, gain.shape.effective_n, np.nan)

    @cached_property
    def by_folds(self) -> StandardError | None:
        folds = self.scored.data.columns(Unit.FOLD)
        return self.pair.gain.standard_error(self.scored.grouping(folds[0])) if folds else None

    @property
    def fold_ratio(self) -> Floats:
        """The variance from fold to fold over the test's, in the parts that have both."""
        ratios = np.square(quotient(self.by_folds.se, self.test.error.se)) if self.by_folds else np.empty(0)
        return ratios[np.isfinite(ratios)]

    @cached_property
    def counted(self) -> dict[UnitColumn, StandardError]:
        return design.counted_errors(self.scored, self.pair.gain, self.unit_error, self.counts_on_all)


Checker = Callable[[CheckInput], Check | None]
CHECKS: dict[str, Checker] = {}


def _check(name: str) -> Callable[[Checker], Checker]:
    return lambda checker: CHECKS.setdefault(name, checker)


def run_checks(given: CheckInput) -> dict[str, Check]:
    """The checks that apply in any part that has a test, by name."""
    found, tested = {}, given.test.exists
    for name, checker in CHECKS.items() if tested.any() else ():
        check = checker(given)
        if check and (applies := check.applies & tested).any():
            found[name] = replace(check, applies=applies)
    return found


@_check("few-rows")
def _few_rows(given: CheckInput) -> Check | None:
    if given.scored.method not in ("paired-t", "delong") or given.pair.run_spreads:
        return None
    gain, error = given.pair.gain.value, given.test.error
    error = StandardError(error.se, np.minimum(given.deciding_rows, error.df))
    return Check(
        given.deciding_rows > 0,
        lambda level: error.interval(gain, level.adjusted),
        "that rests on just a few of them",
        _MORE_ROWS,
    )


@_check("skew")
def _skew(given: CheckInput) -> Check | None:
    """A sample that lacks the long tail has both too high a mean and too low an SE."""
    estimate, error = given.pair.gain, given.test.error
    if given.scored.options.per_split or not isinstance(estimate, MeanEstimate):
        return None
    shapes = [estimate.by_groups(each).shape for each in given.scored.declared_groups] or [estimate.shape]
    counts, skews = np.array([(shape.count, shape.skewness) for shape in shapes]).swapaxes(0, 1)
    count, skew = counts.min(axis=0), np.take_along_axis(skews, counts.argmin(axis=0)[None], axis=0)[0]
    applies = given.test.exists & (given.test.method != "sign")
    # A small segment may lack its tail by luck, which the other segments then show.
    pooled = (
        np.average(skew[applies], weights=count[applies])
        if given.scored.are_segments and applies.any()
        else 0.0
    )
    gain, unit = estimate.value, given.unit_error.se / np.sqrt(count)
    return Check(
        applies,
        lambda level: intervals.skew_interval(gain, error, [skew * unit, pooled * unit], level.adjusted),
        "a few more large misses like those seen could undo that",
        _MORE_ROWS,
    )


@_check("tail")
def _tail(given: CheckInput) -> Check | None:
    """A confident wrong probability has a huge log loss, which these rows may not have met."""
    baseline, candidate = map(given.scored.log_losses, (given.pair.baseline, given.pair.candidate))
    if baseline is None or candidate is None:
        return None
    estimate, error = given.pair.gain, given.test.error
    gain = estimate.value
    down, up = tails(baseline, candidate, gain)
    beyond_rows = np.maximum(error.se**2 - estimate.standard_error().se ** 2, 0)  # What groups and runs add.

    def interval(level: Level) -> Interval:
        t = critical(level.adjusted, error.df)
        return Interval(
            gain - down.half_width(error.se, t, beyond_rows), gain + up.half_width(error.se, t, beyond_rows)
        )

    return Check(
        error.exists,
        interval,
        "one or two confident misses could undo that",
        "Keep the probabilities away from 0 and 1, as with --clip 0.001, or score more rows.",
    )


@_check("rare-class")
def _rare_class(given: CheckInput) -> Check | None:
    scored, pair, metric = given.scored, given.pair, given.scored.data.metric
    if scored.method != "delong" or pair.run_spreads or scored.data.target is None:
        return None
    positives = np.array(
        list(map(scored.parts.sum, scored.data.target.y_true.reshape(len(scored.data), -1).T))
    )
    rarest = np.minimum(positives, scored.parts.sizes - positives).min(axis=0)
    if rarest.min() >= RARE_CLASS:
        return None
    assert isinstance(pair.gain, MeanEstimate)
    estimates, span = (pair.baseline.estimate, pair.candidate.estimate, pair.gain), metric.high - metric.low
    aucs = (
        np.array([each.value for each in estimates[:2]]) - metric.low
    ) / span  # Gini is AUC on another scale.
    variances = np.square([each.standard_error().se / span for each in estimates])
    df = np.maximum(np.minimum(2 * pair.gain.shape.effective_n, rarest - 1), 1)

    def interval(level: Level) -> Interval:
        low, high = intervals.auc_interval(aucs, variances, df, level.adjusted)
        return Interval(span * low, span * high)

    return Check(
        rarest < RARE_CLASS,
        interval,
        "one class has too few rows to be sure",
        "Score more rows of the rare class.",
    )


@_check("folds")
def _folds(given: CheckInput) -> Check | None:
    by_folds, gain, test_se = given.by_folds, given.pair.gain.value, given.test.error.se
    if by_folds is None:
        return None

    def interval(level: Level) -> Interval:
        half_width = intervals.fold_half_width(by_folds, test_se, level.folds, level.alpha, level.adjusted)
        return Interval(gain - half_width, gain + half_width)

    return Check(
        by_folds.exists,
        interval,
        "the gain varies too much from fold to fold",
        "Each fold is its own fit, so the luck of training may explain it. Train again with other seeds.",
    )


@_check("structure")
def _structure(given: CheckInput) -> Check | None:
    columns, estimate, by_rows = design.undeclared_columns(given.scored), given.pair.gain, given.unit_error
    if not columns:
        return None
    gain, by_times = estimate.value, {}
    if isinstance(estimate, MeanEstimate):
        for column in given.scored.data.columns(Unit.UNDECLARED_TIME):
            blocks = estimate.by_groups(given.scored.grouping(column, MOST_BLOCKS))
            by_times[column] = time_test("times", blocks, given.pair.rounding)
    as_groups = {column: error for column, error in given.counted.items() if column not in by_times}
    by_groups, tests = with_structure(given.test.error, by_rows, as_groups.values()), list(by_times.values())

    def interval(level: Level) -> Interval:
        widths = by_groups.half_width(level.adjusted), by_rows.half_width(level.adjusted)
        ends = [test.interval(level.adjusted) for test in tests]
        return Interval(
            gain - intervals.with_times(*widths, [gain - each.low for each in ends]),
            gain + intervals.with_times(*widths, [each.high - gain for each in ends]),
        )

    return Check(by_rows.exists, interval, *_about_columns([*as_groups, *by_times] or columns))


def _about_columns(columns: list[UnitColumn]) -> tuple[str, str]:
    names = [column.name for column in columns]
    steps = dict.fromkeys(f"from {noun} to {noun}" for noun in map(_noun, columns))
    return (
        f"the gain varies too much {listing(steps, 3, last='or')}",
        f"Rows that are alike in {listing(names, 3, last='or')} tend to agree, so they count for "
        "less. Score more varied rows. If only these ones matter, pass "
        f"{flag('--role', names[0], 'unused')} or --independent.",
    )


def _noun(column: UnitColumn) -> str:
    if column.kind is Unit.UNDECLARED_TIME:
        return "period"
    noun = re.sub(r"([\W_](?i:id|name|no|nbr|num|code|key)|I[dD])$", "", column.name) or column.name
    return "series" if noun == "unique" else noun


@_check("few-runs")
def _few_runs(given: CheckInput) -> Check | None:
    spreads, gain, by_rows = given.pair.run_spreads, given.pair.gain.value, given.unit_error
    if not spreads:
        return None
    if given.scored.method == "welch":
        by_rows = StandardError(np.zeros(len(gain)), np.full(len(gain), np.inf))

    def interval(level: Level) -> Interval:
        half_width = intervals.few_runs_half_width(by_rows, spreads, level.adjusted)
        return Interval(gain - half_width, gain + half_width)

    return Check(
        np.any([runs.count < 4 for runs in spreads], axis=0) | (len(spreads) == 1),
        interval,
        "so few runs cannot rule out the luck of training",
        "Train 5 runs or more of each model.",
    )


def local_check(applies: Mask, interval: Callable[[Level], Interval], *, ranked: bool) -> Check:
    """A candidate or a leader may have been picked on the public rows, so the others must bear it out."""
    return Check(
        applies,
        interval,
        "not once the public rows are left out",
        "A model picked on the public rows looks better there than it is, so go by the others.",
        "high" if ranked else "low",
    )
