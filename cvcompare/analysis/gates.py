"""Whether the comparisons meet --require, and if not, where and why."""

from collections.abc import Iterator, Sequence

from cvcompare.options import Requirement
from cvcompare.report import Comparison, GateFailure


def gate_failures(
    comparisons: Sequence[Comparison], gates: Sequence[Requirement], *, whole_has_interval: bool
) -> tuple[GateFailure, ...]:
    """Nothing, if every gate holds for every candidate."""
    return tuple(
        failure
        for gate in gates
        for comparison in comparisons
        for failure in _failures(comparison, gate, whole_has_interval)
    )


def _failures(comparison: Comparison, gate: Requirement, whole_has_interval: bool) -> Iterator[GateFailure]:
    segments = [segment for segment in comparison.all_segments if segment.binds]
    wins = comparison.wins
    if gate == "consistent":
        failed = [] if wins and wins.baseline == 0 < wins.candidate else [comparison]
    elif gate == "better":
        failed = [] if comparison.verdict == "better" else [comparison]
        failed += [segment for segment in segments if segment.by_test == "worse"]
    else:
        failed = [comparison] if whole_has_interval and not comparison.not_worse else []
        failed += [segment for segment in segments if not segment.not_worse]
    return (GateFailure(gate, each) for each in failed)
