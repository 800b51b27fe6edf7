"""A few words, to head a plot or a page."""

from cvcompare._util.text import counted, listing, shortened
from cvcompare.render.formatter import Formatter
from cvcompare.render.sentences.answers import standing


def title(form: Formatter) -> str:
    report = form.report
    labels = listing((each.metric.label for each in form.metrics), 2)
    if report.track:
        return f"Public against local {labels}"
    if report.power:
        return f"What a public sample can show of a gain in {labels}"
    if report.design.ranked:
        return f"{counted(len(report.models), 'model')}, ranked by {labels}"
    baseline, candidate = (shortened(form.name(model.name), 40) for model in report.models[:2])
    if not report.is_pair:
        return f"{counted(len(report.comparisons), 'model')} against {baseline} on {labels}"
    opening, whole = f"{candidate} against {baseline} on {labels}", report.comparisons[0]
    if form.several_metrics or not whole.test:
        return opening
    return f"{opening}: {standing(report, whole)}{' overall' if whole.segments else ''}"
