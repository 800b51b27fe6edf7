"""The gate in plain words: that it passed, or what failed it."""

from cvcompare._util.text import counted, grouped, listing
from cvcompare.render.blocks import Paragraph, say
from cvcompare.render.formatter import Formatter, segment_names
from cvcompare.report import Gate, GatePart, MetricReport, Segment

_MOST_REASONS = 4


def gate_line(form: Formatter, gate: Gate | None) -> list[Paragraph]:
    if gate is None:
        return []
    if gate.holds:
        return [
            say(f"Gate passed{_scope(form)}.", "good", tight=True),
            *_floors_cleared(form),
            *_let_go(form, gate),
        ]
    metrics = grouped((reason, own.label) for own in form.each_metric for reason in _reasons(own))
    reasons = [
        f"on {listing(labels, 5)}, {reason}" if form.several_metrics else reason
        for reason, labels in metrics.items()
    ]
    gates = dict.fromkeys(failure.require for failure in form.gate_failures)
    more = f"; and {len(reasons) - _MOST_REASONS:,} more" if len(reasons) > _MOST_REASONS else ""
    text = f"Gate failed ({', '.join(gates)}): {'; '.join(reasons[:_MOST_REASONS])}{more}."
    return [say(text, "bad", tight=True), *_floors_cleared(form), *_let_go(form, gate)]


def _floors_cleared(form: Formatter) -> list[Paragraph]:
    """No table has a model's own interval, so each floor that holds gives its figures here."""
    reasons = [
        part.reason
        for each in form.metrics
        for part in each.gate_parts
        if part.holds and part.require not in each.gates
    ]
    return [say(f"{reason}.", tight=True) for reason in reasons[: _MOST_REASONS if form.brief else None]]


def _let_go(form: Formatter, gate: Gate) -> list[Paragraph]:
    segments = [part.comparison for part in gate.parts if part.is_let_go]
    names = dict.fromkeys(form.segment(each) for each in segments if isinstance(each, Segment))
    if not names:
        return []
    shown = listing(names, 5 if form.brief else 50)
    rows = counted(form.report.design.min_rows or 0, "row")
    return [say(f"Excused for having under {rows}, though not shown to be safe: {shown}.", tight=True)]


def _scope(form: Formatter) -> str:
    """What was shown, and on which metric."""
    if not form.several_metrics:
        return f" ({', '.join(_asked(form.report))}){_in_segments(form.report)}"
    metrics = grouped(
        ((listing(_asked(each)).replace("not-worse", "not worse"), _in_segments(each)), each.metric.label)
        for each in form.metrics
        if _asked(each)
    )
    return ": " + "; ".join(f"{gates}{form.on(*labels)}{where}" for (gates, where), labels in metrics.items())


def _asked(report: MetricReport) -> list[str]:
    floors = (f"at {'least' if each.sign == '>=' else 'most'} {each.bound:,.15g}" for each in report.floors)
    return [*report.gates, *floors]


def _in_segments(report: MetricReport) -> str:
    columns = dict.fromkeys(segment.by for segment in report.comparisons[0].all_segments if segment.binds)
    if not columns or set(report.gates) <= {"consistent"}:
        return ""
    if report.design.searched:
        return ", with no segment shown to be worse"
    if "not-worse" in report.gates:
        is_partial = any(part.is_let_go for part in report.gate_parts)
        large = f" of {report.design.min_rows:,} rows or more" if is_partial else ""
        return f", for every {listing(columns)}{large}"
    return f", with no {listing(columns, last='or')} shown to be worse"


def _reasons(form: Formatter) -> list[str]:
    """One for the whole of each candidate, then its segments that are worse, then those that may be."""
    reasons: list[str] = []
    worse: dict[str, list[Segment]] = {}
    unknown: dict[str, list[Segment]] = {}
    undefined: dict[str, list[Segment]] = {}
    for failure in form.report.gate_failures:
        each = failure.comparison
        if not isinstance(each, Segment):
            reasons.append(reason_for(form, failure))
        elif each.undefined:
            undefined.setdefault(each.undefined, []).append(each)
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
    for why, segments in undefined.items():
        reasons.append(f"there is no {form.label} for {segment_names(segments)}, as {why}")
    return list(dict.fromkeys(reasons))


def reason_for(form: Formatter, failure: GatePart) -> str:
    """Less any doubt that the caution `not-confirmed` gives."""
    claim, _, doubt = failure.reason.rpartition(", but ")
    is_told = any(each.code == "not-confirmed" and doubt in each.message for each in form.report.cautions)
    return f"{claim}, but that is not confirmed" if claim and is_told else failure.reason
