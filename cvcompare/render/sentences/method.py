"""The small print: how to read the figures, what was read, and what was assumed."""

from cvcompare._util.text import counted, listing, sentences
from cvcompare.options import Role
from cvcompare.render.blocks import Paragraph, say
from cvcompare.render.formatter import Formatter
from cvcompare.report import DesignSummary, MetricReport, Power


def key_line(form: Formatter) -> str:
    """Which way the metric points, and what a positive gain means."""
    report, metric = form.report, form.report.metric
    if form.several_metrics and report.design.ranked:
        lower = [each.metric.label for each in form.metrics if each.metric.better == "lower"]
        return f"Lower is better for {listing(lower)}." if lower else "Higher is better."
    if form.several_metrics:
        return _sign_of_differences(form)
    measure = f"{metric.label}{f' in {metric.units}' if metric.units else ''}, {metric.better} is better."
    if measure.split()[0].islower():
        measure = measure[0].upper() + measure[1:]
    return f"{measure} {_sign_of_differences(form)}"


def _sign_of_differences(form: Formatter) -> str:
    report = form.report
    if report.track:
        return "The gap is the public score minus the local one."
    baseline = form.name(report.models[0].name)
    if len(report.models) == 2:
        a, b = form.headings
        legend = f"A is {baseline}, and B is {form.name(report.models[1].name)}. " if a != baseline else ""
        return f"{legend}A positive gain favours {b}."
    if report.across_data_sets:
        return f"Rank 1 is best. Won-lost-tied counts data sets, against {baseline}."
    if report.design.ranked:
        return "The gain is against the leader."
    return f"A positive gain beats {baseline}."


def method(form: Formatter) -> list[Paragraph]:
    """What was read and what was assumed."""
    report, parts = form.report, []
    if report.comparisons:
        parts += [_sources(form), _splitting(report.design), *_assumptions(form), _retraining(report)]
    if report.command != "demo":
        parts += dict.fromkeys(note for each in form.metrics for note in each.notes)
    if report.power:
        parts += _of_power(report, report.power)
    return [say(sentences(*parts), "quiet")] if parts else []


def _sources(form: Formatter) -> str:
    report, files = form.report, _files(form.report)
    names = listing(
        dict.fromkeys(model.column or "the values" for each in form.metrics for model in each.models), 3
    )
    if report.blend:  # Only one of the models that were read is left.
        names = f"the predictions of {len(report.blend.weights):,} models"
    source = f" from {counted(len(files), 'file') if len(files) > 2 else listing(files)}" if files else ""
    if report.design.method == "welch":
        return f"Read {names}{source}, with each value as one training run."
    against = f", scored against {report.target}" if report.target else ""
    paired = f"on {listing(report.paired_by)}" if report.paired_by else "by position"
    return f"Read {names}{source}{against}: {counted(report.comparisons[0].n, form.unit)}, paired {paired}."


def _files(report: MetricReport) -> list[str]:
    if report.track or (not report.blend and all(model.runs == 1 for model in report.models)):
        return list(dict.fromkeys(model.file for model in report.models if model.file))
    # A model names only the first of its files, and a blend none.
    roles = (Role.PREDICTION, Role.VALUE)
    return list(
        dict.fromkeys(each.file for each in report.reading for column in each.columns if column.role in roles)
    )


def _splitting(design: DesignSummary) -> str:
    if design.folds:
        return f"Design: {design.folds}-fold cross-validation."
    if design.test_fraction:
        return f"Design: random hold-outs of {100 * design.test_fraction:g}%."
    if "rolling" in (design.method, design.within):
        return "Design: a backtest, with the splits in order of time."
    return "Design: separate data sets." if design.method == "independent" else ""


def _assumptions(form: Formatter) -> list[str]:
    design, parts = form.report.design, []
    if design.method == "bootstrap":
        parts.append("The interval comes from a bootstrap, which scores random samples of the rows.")
    if design.grouping:
        parts.append(f"The test allows for {listing(design.grouping)}.")
    if design.checked_for and form.report.is_tested:
        parts.append(
            f"The interval allows for rows that are alike in {listing(design.checked_for, last='or')}."
        )
    if form.report.across_data_sets and form.report.is_tested:
        parts.append("The data sets are taken to be unrelated, and each counts once.")
    if design.per:
        parts.append(f"Each value of {design.per} is scored by itself, and then counts as one row.")
    if design.balance:
        parts.append(f"Weighted so that each value of {design.balance} counts equally.")
    elif design.weight:
        parts.append(f"Weighted by {design.weight}.")
    if cuts := [each.design.threshold for each in form.metrics if each.design.threshold is not None]:
        parts.append(f"Probabilities were cut at a threshold of {cuts[0]:g}.")
    if design.method and "untested" in form.report.verdicts:
        parts.append("A test needs differences that vary, and enough rows of each class and weight.")
    return parts


def _retraining(report: MetricReport) -> str:
    """Only where runs or folds might be taken to cover it."""
    single = [report.shown(model.name) for model in report.models if model.runs == 1]
    if report.design.covers_retraining:
        return ""
    if len(single) < len(report.models):
        return f"With only one run of {listing(single, 3)}, the luck of training is partly a guess."
    return (
        "Training again with other seeds could give another result." if report.comparisons[0].splits else ""
    )


def _of_power(report: MetricReport, power: Power) -> list[str]:
    parts = []
    by_formula = [f"{size.size:,}" for size in power.sizes if size.method == "normal"]
    if len(by_formula) < len(power.sizes):
        each = "" if report.comparisons else " in each competition"
        parts.append(f"The chances come from {power.draws:,} draws of each size{each}.")
    if any(comparison.test and comparison.test.method == "sign" for comparison in report.comparisons):
        parts.append("Where few rows differ, the exact test of `cvcompare rows` needs more rows than this.")
    if report.design.method == "runs":
        parts.append(
            "These chances are for the runs as they are: more rows do not lessen the luck of training."
        )
    if by_formula:
        parts.append(f"The figures for {listing(by_formula)} rows come from the normal formula.")
    return parts
