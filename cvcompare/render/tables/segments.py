"""The tables with a line for each segment or data set."""

from collections.abc import Callable, Sequence
from functools import partial

from cvcompare._util.text import counted, decimals_for, listing, p_value
from cvcompare.render.blocks import Block, Column, Words, note, strong_if, table_of
from cvcompare.render.formatter import Formatter, line_decimals
from cvcompare.render.tables import verdicts
from cvcompare.report import Comparison, MetricReport, Segment

_MARKS = {"better": "(+) ", "worse": "(-) "}


def by_segment(form: Formatter, comparison: Comparison) -> list[Block]:
    """One candidate against the baseline."""
    report, segments = form.report, comparison.all_segments
    shown, hidden = _segments_to_show(form, segments)
    tested = any(each.interval for each in (comparison, *segments))
    across, noun = report.across_data_sets, "data set" if report.across_data_sets else "segment"
    own, (baseline, candidate) = _formatter_by_line(form, comparison, shown), form.names_of(comparison)
    columns: list[Column[Comparison]] = [
        Column(
            "Segment" if len(report.design.by) > 1 else report.design.by[0], partial(_name, form), "names"
        ),
        Column("Splits" if across else "Rows", lambda each: f"{each.n:,}", optional=True),
        Column(baseline, lambda each: own(each).score_of(each, "baseline")),
        Column(candidate, lambda each: own(each).score_of(each, "candidate"), joined=True),
        Column("Gain", lambda each: own(each).aligned(each.gain)),
        Column(f"{form.level} interval", lambda each: own(each).interval(each), shown=tested, joined=True),
        Column("Verdict", partial(verdicts.verdict_cell, form), "text", shown=tested),
        Column("Won-lost-tied", verdicts.record_cell, shown=not tested),
    ]
    title = f"{candidate} against {baseline}, by {listing(dict.fromkeys(each.by for each in segments), 3)}"
    notes = [f"The worst {noun} comes first."] if len(segments) > 1 else []
    if report.design.searched:
        notes.append("Half of the rows chose these segments, and their figures are from the other half.")
    if tested and len(segments) > 1:
        notes.append(f"The verdicts are adjusted for {counted(len(segments), noun)}.")
    if across and (test := comparison.test):
        notes.append(
            f"Across them, {verdicts.TESTS[test.method]} gives the p-value {p_value(test.p_adjusted)}."
        )
    return [
        table_of(columns, shown, [] if across else [comparison], title=title),
        *verdicts.not_shown(form, hidden, noun),
        *note(*notes, verdicts.why_not_confirmed(form, shown), verdicts.margins(form)),
    ]


def _name(form: Formatter, line: Comparison) -> str:
    if not isinstance(line, Segment):
        return "All"
    return form.segment(line) if len(form.report.design.by) > 1 else line.value


def _formatter_by_line(
    form: Formatter, whole: Comparison, shown: Sequence[Segment]
) -> Callable[[Comparison], Formatter]:
    """The lines share their decimal places, unless they are data sets on unlike scales."""
    places = list(map(line_decimals, shown if form.report.across_data_sets else [whole]))
    if max(places) - min(places) > 1:
        return lambda line: form.with_places(line_decimals(line))
    shared = form.with_places(max(places))
    return lambda _: shared


def _failing(report: MetricReport) -> set[int]:
    return {id(failure.comparison) for failure in report.gate_failures}


def _segments_to_show(
    form: Formatter, segments: Sequence[Segment]
) -> tuple[Sequence[Segment], list[Segment]]:
    """The worst ones, where those that are worse or that fail the gate count as the worst. Then the rest."""
    if form.limits.lines is None or len(segments) <= form.limits.lines + verdicts.SPARE_LINES:
        return segments, []
    failed = _failing(form.report)
    urgent = sorted(
        segments,
        key=lambda each: (each.by_test != "worse", id(each) not in failed, not (failed or each.test)),
    )
    chosen = set(map(id, urgent[: verdicts.lines_for(form, [each.value for each in urgent], 3)]))
    return [each for each in segments if id(each) in chosen], [
        each for each in segments if id(each) not in chosen
    ]


def weakest_segment(report: MetricReport, comparison: Comparison) -> list[Segment]:
    """The segment to look at, if any is worse or fails the gate."""
    failed = _failing(report)
    return (comparison.worse_segments or [each for each in comparison.all_segments if id(each) in failed])[:1]


def by_data_set(form: Formatter) -> list[Block]:
    """The table of a paper: every model's score on every data set. The line None has the mean ranks."""
    report, column = form.report, form.report.design.by[0]
    found: dict[str, list[Segment]] = {split.id: [] for split in report.comparisons[0].splits or ()}
    for comparison in report.comparisons:
        for segment in comparison.all_segments:
            if segment.by == column:
                found[segment.value].append(segment)
    cells: dict[str | None, list[Words]] = {
        name: _scores_on(form, segments) for name, segments in found.items()
    }
    cells[None] = [Words(f"{model.mean_rank:.2f}") for model in report.models]

    def of_model(place: int) -> Column[str | None]:
        return Column(form.name(report.models[place].name), lambda name: cells[name][place])

    names = Column[str | None](column, lambda name: "Mean rank" if name is None else name, "names")
    marks = f"(+) or (-) marks a score that is better or worse than {of_model(0).heading}'s beyond chance."
    return [
        table_of(
            [names, *map(of_model, range(len(report.models)))],
            found,
            [None],
            title="The scores on each data set",
        ),
        *note("The best score on each data set is bold.", marks if report.design.within else ""),
    ]


def _scores_on(form: Formatter, segments: Sequence[Segment]) -> list[Words]:
    """Every model's score on one data set, from each candidate's segment there."""
    places, sd = decimals_for(segments[0].baseline_score), form.sd_of(segments[0], "baseline")
    own = form.with_places(max(places, decimals_for(sd) - 2) if sd and form.limits.for_paper else places + 1)
    # Gains point one way, whichever metric this data set has.
    best = max(0.0, *(each.gain for each in segments))
    candidates = (
        strong_if(each.gain == best, _MARKS.get(each.verdict, "") + own.score_of(each, "candidate"))
        for each in segments
    )
    return [strong_if(best == 0, own.score_of(segments[0], "baseline")), *candidates]
