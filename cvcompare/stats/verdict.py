"""From a test to a verdict, past the guards that may lower it."""

from dataclasses import dataclass, replace

from cvcompare.report import Comparison, Guard, Test, Verdict

ENOUGH_UNTIED = 30


@dataclass(frozen=True)
class Evidence:
    """A comparison that has no verdict yet, and what the guards need to give it one."""

    comparison: Comparison
    identical: bool
    on_few_rows: Test | None = None
    by_folds: Test | None = None
    enough_untied: bool = True


def reading(test: Test, margin: float) -> Verdict:
    significant = test.p_adjusted < 1 - test.level
    if significant and test.low > margin:
        return "better"
    if significant and test.high < -margin:
        return "worse"
    return "equivalent" if margin > 0 and -margin <= test.low and test.high <= margin else "undecided"


def judged(evidence: Evidence, adjustment: tuple[float, int], margin: float) -> Comparison:
    comparison = evidence.comparison
    if evidence.identical:
        return replace(comparison, verdict="identical", not_worse=True)
    if comparison.test is None:
        return comparison
    p_adjusted, multiplier = adjustment
    test = replace(comparison.test, p_adjusted=p_adjusted)
    verdict = reading(test, margin)

    def disagrees(other: Test | None) -> bool:
        return bool(other and reading(replace(other, p_adjusted=other.p * multiplier), margin) != verdict)

    lowest = min(test.low, (evidence.on_few_rows or test).low)
    not_worse = lowest >= -margin and (lowest >= 0 or evidence.enough_untied)
    comparison = replace(comparison, test=test, verdict=verdict, not_worse=not_worse)
    if verdict != "undecided" and disagrees(evidence.on_few_rows):
        comparison = _lowered(comparison, "few-rows")
    if verdict in ("better", "worse") and disagrees(evidence.by_folds):
        comparison = _lowered(comparison, "folds")
    if verdict == "equivalent" and not evidence.enough_untied:
        comparison = _lowered(comparison, "untied")
    return comparison


def confirmed_locally(comparison: Comparison, *, ranked: bool) -> Comparison:
    """A candidate or a leader may have been picked on the public rows, so the others must bear it out."""
    local, claim = comparison.local, "worse" if ranked else "better"
    if comparison.verdict == claim and (local is None or local.verdict != claim):
        return _lowered(comparison, "local")
    return comparison


def _lowered(comparison: Comparison, guard: Guard) -> Comparison:
    unguarded = comparison.unguarded or comparison.verdict
    return replace(comparison, verdict="undecided", unguarded=unguarded, guards=(*comparison.guards, guard))


def passes(comparison: Comparison, requirement: str) -> bool:
    if requirement == "consistent":
        return comparison.wins is not None and comparison.wins.baseline == 0 < comparison.wins.candidate
    return comparison.not_worse if requirement == "not-worse" else comparison.verdict == "better"
