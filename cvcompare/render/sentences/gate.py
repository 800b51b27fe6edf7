"""The gate in plain words: that it passed, or what failed it."""

import math

from cvcompare._util.text import counted, grouped, listing
from cvcompare.render.blocks import Paragraph, say
from cvcompare.render.formatter import Formatter, segment_names
from cvcompare.report import Comparison, Gate, GateFailure, MetricReport, Segment

_MOST_REASONS = 4


def gate_line(form: Formatter, gate: Gate | None) -> list[Paragraph]:
    if gate is None:
        return []
    if gate.holds:
        return [say(f"Gate passed{_scope(form)}.", "good", tight=True)]
    metrics = grouped((reason, own.label) for own in form.each_metric for reason in _reasons(own, form))
    reasons = [
        f"on {listing(labels, 5)}, {reason}" if form.several_metrics else reason
        for reason, labels in metrics.items()
    ]
    gates = dict.fromkeys(failure.require for failure in form.gate_failures)
    more = f"; and {len(reasons) - _MOST_REASONS:,} more" if len(reasons) > _MOST_REASONS else ""
    text = f"Gate failed ({', '.join(gates)}): {'; '.join(reasons[:_MOST_REASONS])}{more}."
    return [say(text, "bad", tight=True)]


def _scope(form: Formatter) -> str:
    """What was shown, and on which metric."""
    if not form.several_metrics:
        return f" ({', '.join(form.report.gates)}){_in_segments(form.report)}"
    metrics = grouped(
        ((listing(each.gates).replace("-", " "), _in_segments(each)), each.metric.label)
        for each in form.metrics
        if each.gates
    )
    return ": " + "; ".join(f"{gates}{form.on(*labels)}{where}" for (gates, where), labels in metrics.items())


def _in_segments(report: MetricReport) -> str:
    columns = dict.fromkeys(segment.by for segment in report.comparisons[0].all_segments if segment.binds)
    if not columns or report.gates == ("consistent",):
        return ""
    if "not-worse" in report.gates:
        return f", for every {listing(columns)}"
    return f", with no {listing(columns, last='or')} shown to be worse"


def _reasons(form: Formatter, whole: Formatter) -> list[str]:
    """One for the whole of each candidate, then its segments that are worse, then those that may be."""
    reasons: list[str] = []
    worse: dict[str, list[Segment]] = {}
    unknown: dict[str, list[Segment]] = {}
    for failure in form.report.gate_failures:
        each = failure.comparison
        if not isinstance(each, Segment):
            reasons.append(_of_whole(form, failure, whole))
        else:
            found = worse if each.by_test == "worse" else unknown
            found.setdefault(form.name(each.candidate), []).append(each)
    for name, segments in worse.items():
        verb = "is" if all(each.verdict == "worse" for each in segments) else "looks"
        reasons.append(f"{name} {verb} worse for {segment_names(segments)}")
    units = "splits" if form.report.command == "splits" else "rows"
    for name, segments in unknown.items():
        who = "it" if reasons and form.report.is_pair else name
        reasons.append(f"too few {units} to tell whether {who} is worse for {segment_names(segments)}")
    return list(dict.fromkeys(reasons))


def _of_whole(form: Formatter, failure: GateFailure, whole: Formatter) -> str:
    comparison = failure.comparison
    name, wins = form.name(comparison.candidate), comparison.wins
    if failure.require == "consistent" and wins:
        lost = f"loses {wins.baseline:,} of {counted(comparison.n, form.unit)}"
        return f"{name} {lost if wins.baseline else 'wins nowhere'}"
    if comparison.verdict == "worse":
        return f"{name} is worse"
    is_explained = form.report.is_pair and not whole.several_metrics
    if is_explained and failure.require == "better" and comparison.by_test == "better":
        return "the lead is not confirmed"  # The headline has just said why.
    if comparison.verdict == "untested":
        return f"there is too little to test {name} on"
    return _not_better(form, comparison) if failure.require == "better" else _maybe_worse(form, comparison)


def _not_better(form: Formatter, comparison: Comparison) -> str:
    name = form.name(comparison.candidate)
    if comparison.by_test == "better":
        return f"{name} looks better, but {comparison.doubts[0].doubt}"
    if form.report.across_data_sets:
        return f"{name} is not clearly better across the data sets"
    if comparison.gain <= 0:
        return f"{name} is not ahead"
    if comparison.margin:
        return f"{name}'s lead may be less than the margin of {form.amount(comparison.margin)}"
    return f"{name}'s lead may be chance"


def _maybe_worse(form: Formatter, comparison: Comparison) -> str:
    name, interval = form.name(comparison.candidate), comparison.interval
    if comparison.gate_doubts:
        return f"{name} looks no worse, but {comparison.gate_doubts[0].doubt}"
    assert interval is not None
    allowed = f", past the margin of {form.amount(comparison.margin)}" if comparison.margin else ""
    by = f" by up to {form.amount(interval.low)}" if math.isfinite(interval.low) else ""
    return f"{name} could be worse{by}{allowed}"
