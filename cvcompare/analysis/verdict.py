"""From a test and its checks to a verdict. The gates are read from the same intervals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from cvcompare.analysis.checks import Check, Level
from cvcompare.options import Margin, Requirement
from cvcompare.report import CheckInterval, Comparison, Doubt, Test, Verdict
from cvcompare.stats import inference
from cvcompare.stats.inference import Adjusted, Interval, TestResult

ENOUGH_UNTIED = 30
_FEW_UNTIED = Doubt(
    "untied",
    f"they differ on fewer than {ENOUGH_UNTIED} rows, too few to bound how far they can differ",
    "Score more rows.",
)


@dataclass(frozen=True)
class Decision:
    """What counts as a difference on one metric, and which gates bind it."""

    level: float
    margin: Margin
    gates: tuple[Requirement, ...]


@dataclass(frozen=True)
class Evidence:
    """A comparison that has no verdict yet, and what it takes to give it one."""

    comparison: Comparison
    identical: bool = False
    test: TestResult | None = None
    checks: Mapping[str, Check] = field(default_factory=dict)
    enough_untied: bool = True

    @property
    def p(self) -> float:
        return self.test.p if self.test else 1.0

    def interval(self, level: Level) -> Interval:
        """The outer ends of the test's interval and the checks'."""
        if self.test is None:
            return (0.0, 0.0) if self.identical else (-math.inf, math.inf)
        bounds = [_bounds(check, level) for check in self.checks.values()]
        return inference.outer(self.test.interval(level.adjusted), *bounds)


def decide_verdicts(
    family: Sequence[Evidence], decision: Decision, *, ranked: bool = False
) -> list[Comparison]:
    """The comparisons of one family, allowing for how many there are."""
    adjust = inference.all_pairs if ranked else inference.holm
    adjusted = adjust([evidence.p for evidence in family])
    return [
        decide_verdict(
            evidence, p, decision.level, decision.margin.beside(evidence.comparison.baseline_score)
        )
        for evidence, p in zip(family, adjusted, strict=True)
    ]


def decide_verdict(evidence: Evidence, adjusted: Adjusted, level: float, margin: float) -> Comparison:
    comparison, found = evidence.comparison, evidence.test
    if evidence.identical:
        return replace(comparison, margin=margin, verdict="identical", not_worse=True)
    if found is None:
        return replace(comparison, margin=margin)
    alone, among_others = Level(1 - level), Level(1 - level, adjusted.multiplier)
    low, high = found.interval(alone.alpha)
    by_test = _verdict_of((low, high), margin, significant=adjusted.p < alone.alpha)

    against_verdict, against_gate = [], []
    for name, check in evidence.checks.items():
        bounds = _bounds(check, alone)
        doubt = Doubt(name, check.doubt, check.advice)
        if not _supports(by_test, bounds, _bounds(check, among_others), margin):
            against_verdict.append(doubt)
        if bounds[0] < -margin <= low:
            against_gate.append(doubt)
    lowest = evidence.interval(alone)[0]
    if not evidence.enough_untied:
        against_verdict += [_FEW_UNTIED] if by_test == "equivalent" else []
        against_gate += [_FEW_UNTIED] if -margin <= lowest < 0 else []

    verdict: Verdict = "undecided" if against_verdict else by_test
    return replace(
        comparison,
        test=Test(found.method, level, found.error.se, found.error.df, low, high, found.p, adjusted.p),
        checks=tuple(CheckInterval(name, *check.interval(alone)) for name, check in evidence.checks.items()),
        verdict=verdict,
        margin=margin,
        by_test=by_test,
        doubts=tuple(against_verdict),
        not_worse=low >= -margin and not against_gate,
        gate_doubts=tuple(against_gate),
        span=_span(evidence, adjusted, alone, verdict, margin),
    )


def _verdict_of(interval: Interval, margin: float, *, significant: bool) -> Verdict:
    low, high = interval
    if significant and low > margin:
        return "better"
    if significant and high < -margin:
        return "worse"
    return "equivalent" if margin > 0 and -margin <= low and high <= margin else "undecided"


def _bounds(check: Check, level: Level) -> Interval:
    """The check's interval. An end that does not bind stands in the way of no claim."""
    low, high = check.interval(level)
    return math.inf if check.binds == "high" else low, -math.inf if check.binds == "low" else high


def _supports(verdict: Verdict, alone: Interval, adjusted: Interval, margin: float) -> bool:
    """A check is held to what the test is: past the margin alone, and past zero once adjusted."""
    if verdict == "better":
        return alone[0] > margin and adjusted[0] > 0
    if verdict == "worse":
        return alone[1] < -margin and adjusted[1] < 0
    return verdict == "undecided" or (-margin <= alone[0] and alone[1] <= margin)


def _span(evidence: Evidence, adjusted: Adjusted, alone: Level, verdict: Verdict, margin: float) -> Interval:
    """One interval to show beside the verdict, which tells the same story."""
    # Holm's method may hold a p-value back for the sake of a smaller one.
    multiplier = max(adjusted.multiplier, adjusted.p / evidence.p if evidence.p else 1)
    widest = evidence.interval(Level(alone.alpha, multiplier))
    if verdict == "undecided" or _verdict_of(widest, margin, significant=True) == verdict:
        return widest
    return evidence.interval(alone)
