"""How the units relate, and so which test suits a pair of models."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cvcompare._util.arrays import Ints
from cvcompare.analysis.paired import Pair
from cvcompare.analysis.scoring import ModelScore, RunSpread
from cvcompare.data import PairedData, Unit
from cvcompare.options import Options
from cvcompare.stats import inference
from cvcompare.stats.differences import common_size
from cvcompare.stats.estimates import BootstrapEstimate, Estimate
from cvcompare.stats.inference import StandardError, TestResult

FEWEST_WEIGHTED_DF = 15
_GROUPINGS = {Unit.GROUP: "grouped", Unit.BLOCK: "blocks", Unit.REPEAT: "repeated"}


@dataclass(frozen=True, eq=False)
class Design:
    method: str | None  # None: the units are only described.
    per_split: bool = False
    overlap: float = 0.0  # What Nadeau and Bengio add to 1/n.
    groups: tuple[Ints, ...] = ()

    def standard_error(self, estimate: Estimate) -> StandardError | None:
        """How far the estimate would move on other units, with the fitted models held as they are."""
        if self.method is None:
            return None
        if len(self.groups) == 1:
            return estimate.standard_error(self.groups[0])
        plain = estimate.standard_error()
        if plain is None:
            return None
        if not self.groups:
            se = plain.se * math.sqrt(1 + estimate.n * self.overlap)
            return StandardError(se, None if self.method == "delong" else plain.df)
        by_columns = [error for groups in self.groups if (error := estimate.standard_error(groups))]
        return (
            inference.with_structure(plain, plain, by_columns)
            if len(by_columns) == len(self.groups)
            else None
        )

    def test(self, pair: Pair, error: StandardError | None) -> TestResult | None:
        """The test of the gain, given its standard `error` here. None where the data allows none."""
        if self.method == "welch":
            return _t_test("welch", pair, StandardError(0, None)) if len(pair.run_spreads) == 2 else None
        gain, found = pair.gain, pair.differences
        if self.method is None or error is None or _has_few_weights(gain):
            return None
        if pair.run_spreads:
            return _t_test("runs", pair, error)
        if self.method == "paired-t" and found and gain.weights is None and (size := common_size(found)):
            return inference.sign_test(found.wins, found.losses, gain.n, size, error.se)
        test = _t_test(self.method, pair, error)
        if test and isinstance(gain, BootstrapEstimate) and len(self.groups) < 2:
            draws = gain.draws(*self.groups)
            return None if draws is None else inference.bootstrap_test(gain.value, error, draws)
        return test


def _t_test(method: str, pair: Pair, error: StandardError) -> TestResult | None:
    """None where the differences vary by float noise alone."""
    if pair.run_spreads:
        error = _with_runs(error, pair.run_spreads)
    if error.se * math.sqrt(pair.gain.n) <= pair.rounding:
        return None
    return inference.t_test(method, pair.gain.value, error)


def design_of_splits(options: Options) -> Design:
    if options.folds is not None:
        return Design("corrected-folds", True, 1 / (options.folds - 1))
    if options.test_fraction is not None:
        return Design("corrected-holdouts", True, options.test_fraction / (1 - options.test_fraction))
    return Design("welch" if options.runs else "independent" if options.independent else None, True)


def design_of_rows(data: PairedData, model: ModelScore) -> Design:
    columns = data.columns(*_GROUPINGS)
    groups = tuple(column.values for column in columns)
    if isinstance(model.estimate, BootstrapEstimate):
        return Design("bootstrap", groups=groups)
    if columns:
        return Design(_GROUPINGS[columns[0].kind], groups=groups)
    return Design("delong" if model.score.is_delong else "paired-t")


def _has_few_weights(gain: Estimate) -> bool:
    return gain.weights is not None and inference.kish_df(gain.weights) < FEWEST_WEIGHTED_DF


def _with_runs(rows: StandardError, spreads: Sequence[RunSpread]) -> StandardError:
    """Add the luck of training to that of the rows, on Satterthwaite's degrees of freedom."""
    variance = rows.se**2 + sum(max(runs.variance - runs.from_rows, 0) / runs.count for runs in spreads)
    if not variance:
        return StandardError(0.0, None)
    components = [(max(runs.variance, runs.from_rows) / runs.count, runs.count - 1.0) for runs in spreads]
    components.append((rows.se**2, rows.df or math.inf))
    return StandardError(math.sqrt(variance), inference.satterthwaite_df(variance, components))
