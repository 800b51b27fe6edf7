"""What the tables share: the cells that judge a comparison, and the notes on them."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

from cvcompare._util.text import listing
from cvcompare.render.blocks import Block, Tone, Words
from cvcompare.render.formatter import Formatter
from cvcompare.report import Comparison, MetricReport, Segment

SPARE_LINES = 3  # A table may run this far over, for lines that matter or to save a "not shown".
TESTS = {"signed-rank": "Wilcoxon's signed-rank test", "sign-datasets": "the sign test"}
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "contender": "strong"}


def _must_be_no_worse(report: MetricReport, comparison: Comparison) -> bool:
    if isinstance(comparison, Segment):
        return "not-worse" in report.gates and comparison.binds and not report.design.searched
    return "not-worse" in report.gates and not report.across_data_sets


def verdict_word(report: MetricReport, comparison: Comparison) -> str:
    is_segment = isinstance(comparison, Segment)
    if comparison.verdict == "untested" and is_segment and report.command != "splits":
        return "no value" if math.isnan(comparison.gain) else "too few rows"
    if comparison.verdict != "undecided":
        return comparison.verdict
    if _must_be_no_worse(report, comparison):
        return "no worse" if comparison.not_worse else "may be worse"
    if report.design.ranked and not is_segment:
        return "contender"
    return "not confirmed" if comparison.doubts else "undecided"


def verdict_cell(form: Formatter, comparison: Comparison) -> Words:
    word = verdict_word(form.report, comparison)
    is_plain = form.limits.for_paper or (form.report.design.ranked and word == "worse")
    return Words(word, "plain" if is_plain else _TONES.get(word, "plain"))


def record_cell(comparison: Comparison) -> str:
    wins = comparison.wins
    return f"{wins.candidate:,}-{wins.baseline:,}-{wins.ties:,}" if wins else "-"


def why_not_confirmed(form: Formatter, segments: Iterable[Segment]) -> str:
    """For the first such segment, unless the whole has the same doubt, which is then told already."""
    told = {doubt for whole in form.report.comparisons for doubt in whole.doubts[:1]}
    for each in segments:
        if verdict_word(form.report, each) == "not confirmed" and each.doubts[0] not in told:
            return f"For {form.segment(each)} it looks {each.claim}, but {each.doubts[0].doubt}."
    return ""


def margins(form: Formatter) -> str:
    """A verdict cannot be read from its interval without the margin."""
    found = [
        own.amount(own.report.design.margin) + (f" in {own.label}" if form.several_metrics else "")
        for own in form.each_metric
        if own.report.design.margin
    ]
    varies = any(
        segment.test and segment.margin != each.design.margin
        for each in form.metrics
        for segment in each.comparisons[0].all_segments
    )
    share = f"The margin is a percentage of {form.name(form.report.models[0].name)}'s score"
    if varies and form.report.across_data_sets:
        return f"{share} on each data set."
    if varies and found:
        return f"{share} in each segment. Overall it is {listing(found)}."
    return f"The margin is {listing(found)}." if found else ""


def lines_for(form: Formatter, names: Sequence[str], height: int = 2) -> int:
    """How many lines a table may have. Fewer on a screen, where long names take `height` lines each."""
    lines = form.limits.lines or len(names)
    return lines // height if form.limits.heading and max(map(len, names[:lines])) > 26 else lines


def not_shown(form: Formatter, hidden: Sequence[Comparison], noun: str) -> list[Block]:
    """The note on the lines that a table leaves out, with a tally of their verdicts."""
    verdicts = Counter(verdict_word(form.report, each) for each in hidden)
    tally = ", ".join(f"{count:,} {word}" for word, count in verdicts.most_common())
    if len(verdicts) == 1:
        tally = "each a contender" if "contender" in verdicts else f"each {next(iter(verdicts))}"
    return form.left_out(len(hidden), noun, f" ({tally})" if any(each.test for each in hidden) else "")
