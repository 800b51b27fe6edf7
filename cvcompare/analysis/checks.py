"""Checks: second intervals for the same gain. A claim holds only if the test and every check support it.

A new check is one function here: when it applies, its interval, and what to say if it decides.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from cvcompare._util.arrays import pieces
from cvcompare._util.parallel import in_threads
from cvcompare._util.text import flag, listing
from cvcompare.analysis.design import Design
from cvcompare.analysis.paired import Pair
from cvcompare.data import PairedData, Unit, UnitColumn
from cvcompare.stats import inference
from cvcompare.stats.estimates import MeanEstimate, Shape
from cvcompare.stats.inference import Interval, StandardError, TestResult, critical

_PIECE = 1 << 13  # Rows, each of which has a loss for every label.
_CHANCE_OF_COUNTING = 0.2  # That some undeclared column counts, where none matters.


@dataclass(frozen=True)
class Level:
    alpha: float
    multiplier: float = 1  # For the number of comparisons.

    @property
    def adjusted(self) -> float:
        return self.alpha / self.multiplier


@dataclass(frozen=True)
class Check:
    interval: Callable[[Level], Interval]
    doubt: str  # Ends the sentence "It is better on these rows, but ...".
    advice: str
    binds: Literal["both", "low", "high"] = "both"


@dataclass(frozen=True)
class CheckInput:
    """What a check may look at. Its interval must keep none of it, since the arrays are large."""

    data: PairedData
    design: Design
    pair: Pair
    unit_error: StandardError | None  # From the choice of units alone.
    test: TestResult

    @property
    def shape(self) -> Shape | None:
        """Of the differences, where the test takes the rows one by one."""
        gain = self.pair.gain
        return (
            gain.shape
            if isinstance(gain, MeanEstimate) and self.test.method in ("paired-t", "delong")
            else None
        )


Checker = Callable[[CheckInput], Check | None]
CHECKS: dict[str, Checker] = {}


def _check(name: str) -> Callable[[Checker], Checker]:
    return lambda checker: CHECKS.setdefault(name, checker)


def run_checks(given: CheckInput) -> dict[str, Check]:
    """The checks that apply, by name."""
    return {name: check for name, checker in CHECKS.items() if (check := checker(given))}


def deciding_rows(shape: Shape | None, n: int) -> float | None:
    """How many rows carry the variance, if they are few."""
    return shape.effective_n if shape and shape.effective_n < min(30, n / 10) else None


def _on_few_rows(error: StandardError, shape: Shape | None, n: int) -> StandardError:
    rows = deciding_rows(shape, n)
    return error if rows is None else StandardError(error.se, min(rows, error.df or math.inf))


def _student(gain: float, error: StandardError) -> Callable[[Level], Interval]:
    return lambda level: error.interval(gain, level.adjusted)


@_check("few-rows")
def _few_rows(given: CheckInput) -> Check | None:
    gain = given.pair.gain
    if deciding_rows(given.shape, gain.n) is None:
        return None
    interval = _student(gain.value, _on_few_rows(given.test.error, given.shape, gain.n))
    return Check(interval, "that rests on just a few of them", "Score more rows.")


@_check("skew")
def _skew(given: CheckInput) -> Check | None:
    """Hall's interval, which leans toward the long tail."""
    if given.test.method != "paired-t" or given.pair.wins is None or given.shape is None:
        return None
    gain, error, a = given.pair.gain.value, given.test.error, given.shape.skew

    def end(q: float) -> float:
        root = math.cbrt(1 + a * (q - a / 6))
        return gain - error.se * 3 * (q - a / 6) / (root * root + root + 1)

    def interval(level: Level) -> Interval:
        q = critical(level.adjusted, error.df)
        return end(q), end(-q)

    return Check(interval, "a few more large misses like those seen could undo that", "Score more rows.")


@_check("tail")
def _tail(given: CheckInput) -> Check | None:
    """A probability of exactly 0 has a huge loss, which these rows may not have met."""
    pair, gain = given.pair, given.pair.gain
    before, after = pair.baseline.score.loss_by_label, pair.candidate.score.loss_by_label
    runs = (*pair.baseline.model.runs, *pair.candidate.model.runs)
    if not (before and after and given.unit_error and any(run.min() == 0 or run.max() == 1 for run in runs)):
        return None
    assert isinstance(gain, MeanEstimate)
    plain, test = gain.unweighted, given.test.error
    beyond_rows = max(0.0, test.se**2 - plain.sd**2 / plain.n)  # What groups and runs add.

    def with_one_more(difference: float) -> Callable[[Level], Interval]:
        values = np.append(plain.values, difference)
        padded = MeanEstimate(float(values.mean()), values)
        df = padded.n - 1 if test.df in (None, plain.n - 1) else test.df
        error = StandardError(math.sqrt(padded.sd**2 / padded.n + beyond_rows), df)
        return _student(padded.value, _on_few_rows(error, padded.shape, padded.n))

    def possible_range(piece: slice) -> tuple[float, float]:
        possible = before(piece) - after(piece)
        return float(possible.min()), float(possible.max())

    lows, highs = zip(*in_threads(possible_range, pieces(gain.n, size=_PIECE), gain.n), strict=True)
    at_worst, at_best = with_one_more(min(lows)), with_one_more(max(highs))
    return Check(
        lambda level: (at_worst(level)[0], at_best(level)[1]),
        "one wrong probability of exactly 0 or 1 could undo that",
        "Keep the probabilities away from 0 and 1, as with --clip 0.001, or score more rows.",
    )


@_check("folds")
def _folds(given: CheckInput) -> Check | None:
    folds, gain = given.data.values(Unit.FOLD), given.pair.gain.value
    error = None if folds is None else given.pair.gain.standard_error(folds)
    if error is None:
        return None
    return Check(
        # On a few degrees of freedom, adjusting would reject a model that wins every fold.
        lambda level: error.interval(gain, level.alpha),
        "not from fold to fold",
        "Each fold is its own fit, so the luck of training may explain it. Train again with other seeds.",
    )


@_check("structure")
def _structure(given: CheckInput) -> Check | None:
    columns, gain, plain = (
        given.data.columns(Unit.UNDECLARED_GROUP, Unit.UNDECLARED_TIME),
        given.pair.gain,
        given.unit_error,
    )
    if not columns or plain is None:
        return None
    counted: dict[UnitColumn, StandardError] = {}
    for column in columns:
        error = gain.standard_error(column.values)
        if error and error.df:
            bar = inference.special().chdtri(error.df, _CHANCE_OF_COUNTING / len(columns)) / error.df
            if error.se**2 > bar * plain.se**2:
                counted[column] = error
    names = [column.name for column in counted or columns]
    steps = dict.fromkeys(f"from {noun} to {noun}" for noun in map(_noun, counted or columns))
    return Check(
        _student(gain.value, inference.with_structure(given.test.error, plain, list(counted.values()))),
        f"not {listing(steps, 3, last='or')}",
        f"Rows that are alike in {listing(names, 3, last='or')} rise and fall together, so they count for "
        "less. Score more kinds of row or, if only these ones matter, pass "
        f"{flag('--role', names[0], 'unused')} or --independent.",
    )


def _noun(column: UnitColumn) -> str:
    if column.kind is Unit.UNDECLARED_TIME:
        return "period"
    noun = re.sub(r"([\W_](?i:id|name|no|nbr|num|code|key)|I[dD])$", "", column.name) or column.name
    return "series" if noun == "unique" else noun


@_check("few-runs")
def _few_runs(given: CheckInput) -> Check | None:
    """Banerjee's interval, in which each source of variance takes its own t."""
    spreads, gain = given.pair.run_spreads, given.pair.gain.value
    if not any(runs.count < 5 for runs in spreads):
        return None
    parts = [StandardError(math.sqrt(runs.variance / runs.count), runs.count - 1) for runs in spreads]
    parts += [given.unit_error] if given.unit_error else []

    def interval(level: Level) -> Interval:
        half_width = math.hypot(*(critical(level.adjusted, part.df) * part.se for part in parts))
        return gain - half_width, gain + half_width

    return Check(
        interval, "so few runs cannot rule out the luck of training", "Train 5 runs or more of each model."
    )


def local_check(interval: Callable[[Level], Interval], *, ranked: bool) -> Check:
    """A candidate or a leader may have been picked on the public rows, so the others must bear it out."""
    return Check(
        interval,
        "not once the public rows are left out",
        "A model picked on the public rows looks better there than it is, so go by the others.",
        "high" if ranked else "low",
    )
