"""How the units relate, and so which standard error and which test suit a pair of models."""

from collections.abc import Collection

import numpy as np

from cvcompare._util.arrays import Mask
from cvcompare.analysis.paired import Pair
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import ModelScore
from cvcompare.data import Unit, UnitColumn
from cvcompare.report import SamplingError
from cvcompare.stats import significance
from cvcompare.stats.differences import unless_rounding
from cvcompare.stats.estimates import BootstrapEstimate, Estimate, MeanEstimate
from cvcompare.stats.parts import Grouping
from cvcompare.stats.significance import TestResult, no_test
from cvcompare.stats.standard_errors import StandardError, varies_beyond_chance, with_runs, with_structure
from cvcompare.stats.time_series import MOST_BLOCKS, time_test

FEWEST_WEIGHTED_DF = 15
TIME_BLOCKS = 10  # Where times must serve as groups.
_CHANCE_OF_COUNTING = 0.2  # That some undeclared column counts, where none matters.


def unit_error(scored: ScoredData, estimate: Estimate) -> StandardError:
    """How far the estimate would move on other units, as the test sees it. The fits are held still."""
    groups = scored.declared_groups
    if len(groups) == 1:
        return estimate.standard_error(groups[0])
    plain = estimate.standard_error()
    if groups:
        by_columns = list(map(estimate.standard_error, groups))
        return with_structure(plain, plain, by_columns).only(
            np.all([each.exists for each in by_columns], axis=0)
        )
    if scored.method == "delong":
        return StandardError(plain.se, plain.df * np.inf)
    return StandardError(plain.se * np.sqrt(1 + scored.parts.sizes * _overlap(scored)), plain.df)


def _overlap(scored: ScoredData) -> float:
    """What Nadeau and Bengio add to 1/n: the held-out rows over the training rows."""
    options = scored.options
    if options.folds:
        return 1 / (options.folds - 1)
    return options.test_fraction / (1 - options.test_fraction) if options.test_fraction else 0.0


def test_gain(scored: ScoredData, pair: Pair, error: StandardError, identical: Mask) -> TestResult:
    """The test in each part, given the gain's `unit_error`."""
    parts, gain = scored.parts, pair.gain
    if scored.method is None:
        return no_test(len(parts))
    if scored.method == "welch":
        return _welchs_test(pair, ~identical)
    allowed = error.exists & scored.may_test
    if parts.weights is not None:
        allowed &= parts.df >= FEWEST_WEIGHTED_DF
    if scored.method == "rolling":
        assert isinstance(gain, MeanEstimate)
        blocks = Grouping.by(np.arange(len(scored.data)), parts).in_blocks(MOST_BLOCKS, parts)
        return time_test("rolling", gain.by_groups(blocks), pair.rounding).where(allowed, no_test(len(parts)))
    if pair.run_spreads:
        return _t_test("runs", pair, with_runs(error, pair.run_spreads).only(allowed))
    test, groups = _t_test(scored.method, pair, error.only(allowed)), scored.declared_groups
    if isinstance(gain, BootstrapEstimate) and len(groups) < 2:
        return significance.bootstrap_test(gain.value, test.error, gain.draws(groups[0] if groups else None))
    if scored.method == "paired-t" and parts.weights is None and (found := pair.differences):
        size = found.common_size
        if (is_sign := allowed & (size > 0)).any():
            return significance.sign_test(found.wins, found.losses, parts.sizes, size, error.se).where(
                is_sign, test
            )
    return test


def _t_test(method: str, pair: Pair, error: StandardError) -> TestResult:
    """There is none where the differences vary by float noise alone."""
    varies = error.se * np.sqrt(pair.gain.parts.sizes) > pair.rounding
    return significance.t_test(method, pair.gain.value, error.only(varies))


def _welchs_test(pair: Pair, allowed: Mask) -> TestResult:
    count = len(pair.untied)
    if len(pair.run_spreads) < 2:
        return no_test(count)
    error = with_runs(StandardError(np.zeros(count), np.full(count, np.inf)), pair.run_spreads)
    return _t_test(
        "welch", pair, error.only(allowed & np.all([runs.count > 1 for runs in pair.run_spreads], axis=0))
    )


def undeclared_columns(scored: ScoredData) -> list[UnitColumn]:
    return scored.data.columns(Unit.UNDECLARED_GROUP, Unit.UNDECLARED_TIME)


def counted_errors(
    scored: ScoredData, estimate: Estimate, plain: StandardError, counts_on_all: Collection[str] = ()
) -> dict[UnitColumn, StandardError]:
    """The SE by each undeclared column, in the parts where it counts. Times are taken in blocks.

    A column counts where its groups differ by more than chance. One that `counts_on_all` the rows counts in
    every part, since a small part can hardly show it.
    """
    columns, found = undeclared_columns(scored), {}
    for column in columns:
        blocks = TIME_BLOCKS if column.kind is Unit.UNDECLARED_TIME else None
        error = estimate.standard_error(scored.grouping(column, blocks))
        counts = varies_beyond_chance(error, plain, _CHANCE_OF_COUNTING / len(columns))
        counts |= error.exists & (column.name in counts_on_all)
        if counts.any():
            found[column] = error.only(counts)
    return found


def error_of_score(scored: ScoredData, model: ModelScore) -> SamplingError | None:
    """How far a model's score on all the rows would move on others."""
    plain = unit_error(scored, model.estimate).only(model.testable)
    return _sampling_error(plain, counted_errors(scored, model.estimate, plain), 0.0)


def error_of_gain(scored: ScoredData, pair: Pair) -> SamplingError | None:
    """The same for a gain."""
    plain = tidied(pair, unit_error(scored, pair.gain))
    counted = counted_errors(scored, pair.gain, plain) if plain.se[0] > 0 else {}
    return _sampling_error(plain, counted, float(pair.rounding[0]))


def _sampling_error(
    plain: StandardError, counted: dict[UnitColumn, StandardError], rounding: float
) -> SamplingError | None:
    error = with_structure(plain, plain, counted.values())
    return (
        SamplingError(float(error.se[0]), float(error.df[0]), bool(counted), rounding)
        if error.exists[0]
        else None
    )


def tidied(pair: Pair, error: StandardError) -> StandardError:
    """An SE to report. It is zero where the differences do not vary, and unknown where too few show it."""
    n = pair.gain.parts.sizes
    se = np.where(pair.untied, unless_rounding(error.se, pair.rounding / np.sqrt(n)), 0.0)
    return StandardError(se, np.where(pair.untied, error.df, np.inf)).only(pair.testable & (n > 1))
