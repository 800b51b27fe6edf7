"""What the data says of each candidate against the baseline, before any verdict.

All the units, the segments of a column, and the public or the local rows all take this one path.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cvcompare._util.arrays import Floats, Ints, Mask
from cvcompare._util.parallel import in_threads
from cvcompare.analysis import design
from cvcompare.analysis.checks import Check, CheckInput, Level, local_check, run_checks
from cvcompare.analysis.figures import Figures, describe, optional
from cvcompare.analysis.paired import Pair, pair_models
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import size_for_threads
from cvcompare.data import Unit
from cvcompare.stats.differences import zero_or_one
from cvcompare.stats.histogram import histogram
from cvcompare.stats.significance import TestResult
from cvcompare.stats.standard_errors import Interval, outer

ENOUGH_UNTIED = 30


@dataclass(frozen=True)
class OnAllRows:
    """What a part of the rows takes over from the same comparison on all of them."""

    counted: Collection[str] = ()  # The undeclared columns that count.
    identical: bool = False


@dataclass(frozen=True, eq=False)
class Evidence:
    """One candidate against the baseline, in each part.

    Attributes:
        scored: The data, with the candidate at `place` among its models.
        figures: What describes the two.
        enough_untied: Whether enough rows differ to bound how far the models can differ.
        deciding_rows: How many rows carry the variance, where they are few. Elsewhere NaN.
        fold_ratio: What the family pools for the check `folds`.
        on_all_rows: For any smaller part of these rows.
        local: The same on the local rows alone, if there are public ones.
        set_aside: By part, the rows on which the trailing model was excused its huge misses.
    """

    scored: ScoredData
    place: int
    gain: Floats
    figures: Figures
    identical: Mask
    test: TestResult
    checks: Mapping[str, Check]
    enough_untied: Mask
    deciding_rows: Floats
    fold_ratio: Floats
    on_all_rows: OnAllRows
    local: Evidence | None = None
    set_aside: Mapping[int, Ints] = field(default_factory=dict)

    def interval(self, level: Level) -> Interval:
        """The outer ends of the test's interval and the checks'. With no test, nothing is ruled out."""
        bounds = (check.bounds(check.interval(level)) for check in self.checks.values())
        reach = np.where(self.identical, 0.0, np.inf)
        return outer(self.test.interval(level.adjusted), *bounds).where(
            self.test.exists, Interval(-reach, reach)
        )


def gather_evidence(scored: ScoredData, on_all_rows: Sequence[OnAllRows] | None = None) -> list[Evidence]:
    """For each candidate. Unless these are all the rows, `on_all_rows` has what was found there for each."""

    def weigh(place: int) -> Evidence:
        return _evidence(scored, place, on_all_rows[place - 1] if on_all_rows else None)

    found = list(in_threads(weigh, range(1, len(scored.models)), size_for_threads(scored.data)))
    public = scored.data.values(Unit.PUBLIC)
    if public is None or public.all():
        return found
    local, parts = scored.subset(~public)
    on_local_rows = gather_evidence(local, [each.on_all_rows for each in found])
    return [_with_local(whole, own, parts) for whole, own in zip(found, on_local_rows, strict=True)]


def _evidence(scored: ScoredData, place: int, on_all_rows: OnAllRows | None) -> Evidence:
    pair, known = pair_models(scored, place), on_all_rows or OnAllRows()
    identical = _are_identical(scored, pair)
    error = design.unit_error(scored, pair.gain).only(pair.testable & ~identical & scored.has_value)
    test = design.test_gain(scored, pair, error, identical)
    given = CheckInput(scored, pair, error, test, known.counted)
    checks, figures = run_checks(given), describe(scored, pair)
    if "few-rows" in checks:
        figures["deciding_rows"] = optional(given.deciding_rows)
    if on_all_rows is None:
        on_all_rows = OnAllRows([column.name for column in given.counted], bool(identical.all()))
        figures |= _of_all_rows(scored, pair, test)
    return Evidence(
        scored=scored,
        place=place,
        gain=pair.gain.value,
        figures=figures,
        # A small part may tie by luck, unless the models tie everywhere.
        identical=np.where(
            scored.has_value, identical & (scored.may_test | known.identical), known.identical
        ),
        test=test,
        checks=checks,
        enough_untied=_has_enough_untied(scored, pair),
        deciding_rows=given.deciding_rows,
        fold_ratio=given.fold_ratio,
        on_all_rows=on_all_rows,
    )


def _of_all_rows(scored: ScoredData, pair: Pair, test: TestResult) -> Figures:
    """The figures that only the whole has."""
    figures: Figures = {}
    if not scored.options.per_split:
        figures["sampling_error"] = [design.error_of_gain(scored, pair)]
    # Under the sign test, the wins say all that a histogram could.
    if pair.differences and len(scored.models) == 2 and test.method[0] != "sign" and scored.method != "welch":
        figures["histogram"] = [histogram(pair.differences.values)]
    return figures


def _are_identical(scored: ScoredData, pair: Pair) -> Mask:
    if scored.method != "welch":
        return np.asarray(pair.untied == 0)
    by_part = zip(pair.baseline.run_scores.T, pair.candidate.run_scores.T, strict=True)
    return np.array([np.array_equal(a[~np.isnan(a)], b[~np.isnan(b)]) for a, b in by_part])


def _has_enough_untied(scored: ScoredData, pair: Pair) -> Mask:
    """Where a row can only be right or wrong, the size of a difference is bounded in any case."""
    takes, target = scored.data.metric.takes, scored.data.target
    is_bounded = scored.options.per_split or bool(target and takes and takes.wants_labels)
    enough = (pair.untied >= ENOUGH_UNTIED) | is_bounded
    a, b = pair.baseline.score.pseudo_values, pair.candidate.score.pseudo_values
    if enough.all() or a is None or b is None:
        return enough
    return enough | (zero_or_one(a, scored.parts) & zero_or_one(b, scored.parts))


def _with_local(whole: Evidence, local: Evidence, parts: Ints) -> Evidence:
    """Add the check `local`. `parts` are those that have local rows."""

    def interval(level: Level) -> Interval:
        ends = np.full((2, len(whole.gain)), np.nan)
        ends[:, parts] = local.interval(level.take(parts))
        return Interval(*ends)

    applies = np.isin(np.arange(len(whole.gain)), parts) & whole.test.exists
    check = local_check(applies, interval, ranked=whole.scored.data.ranked)
    return replace(whole, checks={**whole.checks, "local": check}, local=local)
