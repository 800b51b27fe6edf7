"""The gate in plain words: that it passed, or what failed it."""

from cvcompare.render.blocks import Paragraph, say
from cvcompare.render.page import Page
from cvcompare.report import Comparison, GateFailure, Report, Segment
from cvcompare.text import counted, listing

_MOST_REASONS = 4


def gate_line(report: Report) -> list[Paragraph]:
    if report.gate is None:
        return []
    if report.gate.holds:
        return [say(f"Gate passed ({report.gate.require}){_scope(report)}.", "good", tight=True)]
    reasons = [
        f"{f'on {each.metric.label}, ' if report.other_metrics else ''}{reason}"
        for each in report.metrics
        for reason in _reasons(Page(each))
    ]
    gates = dict.fromkeys(failure.require for each in report.metrics for failure in each.gate_failures)
    more = f"; and {len(reasons) - _MOST_REASONS:,} more" if len(reasons) > _MOST_REASONS else ""
    return [
        say(
            f"Gate failed ({', '.join(gates)}): {'; '.join(reasons[:_MOST_REASONS])}{more}.",
            "bad",
            tight=True,
        )
    ]


def _scope(report: Report) -> str:
    bound = [each for each in report.metrics if each.gates]
    on = f" on {listing((each.metric.label for each in bound), 5)}" if report.other_metrics else ""
    columns = dict.fromkeys(segment.by for segment in report.comparisons[0].segments or () if segment.binds)
    if not columns or all(each.gates == ("consistent",) for each in bound):
        return on
    if all("not-worse" in each.gates for each in bound):
        return f"{on}, for every {listing(columns)}"
    return f"{on}, with no {listing(columns, last='or')} shown to be worse"


def _reasons(page: Page) -> list[str]:
    """One for the whole of each candidate, and one for each way in which its segments fail."""
    reasons: list[str] = []
    segments: dict[str, list[str]] = {}
    for failure in page.report.gate_failures:
        comparison = failure.comparison
        if isinstance(comparison, Segment):
            segments.setdefault(_of_segment(page, comparison), []).append(page.segment(comparison))
        else:
            reasons.append(_of_whole(page, failure))
    reasons += [f"{reason} for {listing(dict.fromkeys(names), 3)}" for reason, names in segments.items()]
    return list(dict.fromkeys(reasons))


def _of_segment(page: Page, segment: Segment) -> str:
    name = page.name(segment.candidate)
    if segment.by_test == "worse":
        return f"{name} {'is' if segment.verdict == 'worse' else 'looks'} worse"
    units = "splits" if page.report.command == "splits" else "rows"
    if segment.test and segment.gain < -segment.margin:
        return f"{name} is behind, though on too few {units} to be sure,"
    return f"there are too few {units} to tell whether {name} is worse"


def _of_whole(page: Page, failure: GateFailure) -> str:
    comparison = failure.comparison
    name, wins = page.name(comparison.candidate), comparison.wins
    if failure.require == "consistent" and wins:
        lost = f"loses {wins.baseline:,} of {counted(comparison.n, page.unit)}"
        return f"{name} {lost if wins.baseline else 'wins nowhere'}"
    if comparison.verdict == "worse":
        return f"{name} is worse"
    if comparison.verdict == "untested":
        return f"there is too little to test {name} on"
    return _not_better(page, comparison) if failure.require == "better" else _maybe_worse(page, comparison)


def _not_better(page: Page, comparison: Comparison) -> str:
    name = page.name(comparison.candidate)
    if comparison.by_test == "better":
        return f"{name} looks better, but {comparison.doubts[0].doubt}"
    if page.report.across_data_sets:
        return f"{name} is not clearly better across the data sets"
    if comparison.gain <= 0:
        return f"{name} is not ahead"
    if comparison.margin:
        return f"{name}'s lead may be less than the margin of {page.amount(comparison.margin)}"
    return f"{name}'s lead may be chance"


def _maybe_worse(page: Page, comparison: Comparison) -> str:
    name, test = page.name(comparison.candidate), comparison.test
    if comparison.gate_doubts:
        return f"{name} looks no worse, but {comparison.gate_doubts[0].doubt}"
    assert test is not None and test.low is not None
    allowed = f", past the margin of {page.amount(comparison.margin)}" if comparison.margin else ""
    return f"{name} could be worse by up to {page.amount(test.low)}{allowed}"
