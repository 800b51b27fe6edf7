"""Each condition that --require sets: whether it holds, and why."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cvcompare._util.text import counted, decimals_for, format_number, sentences
from cvcompare.options import Floor, Requirement
from cvcompare.report import Comparison, Gate, GatePart, MetricReport, Model, Segment

Finding = tuple[bool, str]  # Whether a condition holds, and the reason.


def gate_of(parts: Sequence[GatePart]) -> Gate | None:
    if not parts:
        return None
    failed = tuple(dict.fromkeys(part.candidate for part in parts if not part.holds))
    return Gate(", ".join(dict.fromkeys(part.require for part in parts)), not failed, failed, tuple(parts))


def gate_parts(report: MetricReport) -> Iterator[GatePart]:
    """For each gate and candidate: the whole, and then the segments that bind it."""
    judge = _Judge(report)
    for gate in report.gates:
        for whole in report.comparisons:
            about = report.metric.name, whole.candidate, gate
            # The test across data sets has no interval, so there `not-worse` is judged within each.
            if not (gate == "not-worse" and report.across_data_sets):
                yield GatePart(*about, None, None, *judge.whole(gate, whole), whole)
            for segment in whole.all_segments:
                if segment.binds and gate != "consistent":
                    is_let_go = judge.lets_go(gate, segment)
                    found = judge.segment(gate, segment)
                    yield GatePart(*about, segment.by, segment.value, *found, segment, is_let_go)
    for floor in report.floors:
        for whole, model in zip(report.comparisons, report.models[1:], strict=True):
            require = f"{report.metric.name}{floor}"
            yield GatePart(
                report.metric.name, model.name, require, None, None, *judge.floor(floor, model), whole
            )


@dataclass(frozen=True)
class _Judge:
    report: MetricReport

    def whole(self, gate: Requirement, comparison: Comparison) -> Finding:
        name, wins = self.report.shown(comparison.candidate), comparison.wins
        if gate == "consistent":
            assert wins is not None
            units = counted(comparison.n, self.report.unit)
            if wins.baseline:
                return False, f"{name} loses {wins.baseline:,} of {units}"
            if not wins.candidate:
                return False, f"{name} wins nowhere"
            return True, f"{name} wins {wins.candidate:,} of {units} and loses none"
        if gate == "better" and comparison.verdict == "better":
            return True, f"{name} is better"
        if gate == "not-worse" and comparison.not_worse:
            return True, f"{name} is no worse"
        if comparison.verdict == "worse":
            return False, f"{name} is worse"
        if comparison.verdict == "untested":
            return False, f"there is too little to test {name} on"
        return False, (self._not_better if gate == "better" else self._maybe_worse)(name, comparison)

    def lets_go(self, gate: Requirement, segment: Segment) -> bool:
        """Whether --min-rows alone keeps it from failing."""
        is_small = segment.n < (self.report.design.min_rows or 0) and not self.report.design.searched
        return gate == "not-worse" and is_small and not segment.not_worse and segment.by_test != "worse"

    def segment(self, gate: Requirement, segment: Segment) -> Finding:
        name, where = self.report.shown(segment.candidate), f"for {segment.by} {segment.value}"
        if segment.by_test == "worse":
            return False, f"{name} {'is' if segment.verdict == 'worse' else 'looks'} worse {where}"
        # A search picks the likeliest weak spots, which are often too small to be shown safe.
        if gate == "better" or self.report.design.searched:
            return True, f"{name} is not shown to be worse {where}"
        if segment.not_worse:
            return True, f"{name} is no worse {where}"
        if segment.undefined:
            doubt = f"{self.report.metric.label} has no value {where}, as {segment.undefined}"
        else:
            units = "splits" if self.report.command == "splits" else "rows"
            doubt = f"too few {units} to tell whether {name} is worse {where}"
        if self.lets_go(gate, segment):
            return True, f"{doubt}, and it is excused for having under {self.report.design.min_rows:,} rows"
        return False, doubt

    def floor(self, floor: Floor, model: Model) -> Finding:
        metric, is_floor = self.report.metric, floor.sign == ">="
        end, whose = (
            model.low if is_floor else model.high,
            f"{self.report.shown(model.name)}'s {metric.label}",
        )
        # Places enough that a figure which just misses does not print as the bound itself.
        gaps = [abs(each - floor.bound) for each in (model.score, end) if each is not None]
        places = max(0, decimals_for(min(gaps)) - 1)

        def shown(value: float) -> str:
            return sentences(format_number(value, places), metric.units or "")

        limit = f"the {'floor' if is_floor else 'ceiling'} of {floor.bound:,.15g}"
        opening, past = f"{whose} is {shown(model.score)}", "under" if is_floor else "over"
        if metric.sign * (model.score - floor.bound) < 0:
            return False, f"{opening}, {past} {limit}"
        if end is None:
            return False, f"{opening}, but its rows are too few or too alike to show that it clears {limit}"
        if metric.sign * (end - floor.bound) < 0:
            return (
                False,
                f"{opening}, but could be as {'low' if is_floor else 'high'} as {shown(end)}, {past} {limit}",
            )
        return True, f"{opening}, and at worst {shown(end)}, which clears {limit}"

    def _amount(self, value: float) -> str:
        return sentences(format_number(abs(value)), self.report.metric.units or "")

    def _not_better(self, name: str, comparison: Comparison) -> str:
        if comparison.by_test == "better":
            return f"{name} looks better, but {comparison.doubts[0].doubt}"
        if self.report.across_data_sets:
            return f"{name} is not clearly better across the data sets"
        if comparison.gain <= 0:
            return f"{name} is not ahead"
        if comparison.margin:
            return f"{name}'s lead may be less than the margin of {self._amount(comparison.margin)}"
        return f"{name}'s lead may be chance"

    def _maybe_worse(self, name: str, comparison: Comparison) -> str:
        if comparison.gate_doubts:
            return f"{name} looks no worse, but {comparison.gate_doubts[0].doubt}"
        assert comparison.interval is not None
        low, margin = comparison.interval.low, comparison.margin
        by = f" by up to {self._amount(low)}" if math.isfinite(low) else ""
        allowed = f", past the margin of {self._amount(margin)}" if margin else ""
        return f"{name} could be worse{by}{allowed}"
