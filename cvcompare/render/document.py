"""A report as one document, which the terminal, Markdown, LaTeX and notebooks all draw on."""

from dataclasses import dataclass, field

from cvcompare._util.text import counted, listing
from cvcompare.data import InputReading
from cvcompare.options import Role
from cvcompare.render.blocks import Block, Paragraph, Table, line, say
from cvcompare.render.formatter import Formatter, Limits
from cvcompare.render.sentences import answers
from cvcompare.render.sentences.gate import gate_line
from cvcompare.render.tables import models as tables
from cvcompare.render.tables.pair import pair_body, rows_needed
from cvcompare.render.tables.power import power_body, power_method, power_tables, power_terms
from cvcompare.render.tables.track import track_headline, track_table
from cvcompare.report import Report


@dataclass(frozen=True)
class Document:
    answer: list[Paragraph]
    key: list[Paragraph]  # How to read the figures.
    main: list[Block]  # The one table to show where there is room for no more.
    body: list[Block]
    method: list[Paragraph] = field(default_factory=list)
    cautions: list[Paragraph] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [*self.answer, *self.key, *self.body, *self.method, *self.cautions]


def document(report: Report, limits: Limits) -> Document:
    """With little room, it shows only the top of long tables, and only the main table of a breakdown."""
    form = Formatter(report, limits)
    if report.explains:
        plans = [block for reading in report.reading for block in _plan(reading)]
        return Document([], [], plans, plans, cautions=_cautions(report))
    main: list[Block]
    if report.track:
        answer, main = [track_headline(form, report.track)], track_table(form, report.track)
        body = main
    elif report.power:
        answer, main = [answers.headline(each) for each in report.metrics], power_tables(report)
        body = [*main, power_terms(form)] if report.other_metrics else power_body(form, report.power)
    else:
        answer, main = [answers.headline(report)], tables.main_table(form)
        if len(report.comparisons) == 1 and not report.other_metrics:
            answer += answers.of_leaderboard(form, report.comparisons[0])
        answer += answers.of_stray_runs(form)
        body = _body(form, main)
    key = say(_key(form), "quiet", tight=True)
    return Document(
        [answer[0], *gate_line(report), *answer[1:]], [key], main, body, _method(form), _cautions(report)
    )


def _body(form: Formatter, main: list[Block]) -> list[Block]:
    report, first = form.report, form.report.comparisons[0]
    if len(report.comparisons) == 1 and not first.segments and not report.other_metrics:
        return [*pair_body(form, first), *tables.run_scores(form), *tables.worst_rows(form)]
    blocks = [*main, *tables.run_scores(form), *tables.worst_rows(form)]
    if len(report.comparisons) == 1 and not report.other_metrics:
        blocks += rows_needed(form, first)
    if form.brief:
        return blocks
    for each in report.metrics:
        details = [block for block in _details(Formatter(each, form.limits)) if block not in main]
        heading = [say(each.metric.label, "strong")] if report.other_metrics and details else []
        blocks += [*heading, *details]
    return blocks


def _details(form: Formatter) -> list[Block]:
    """What the main table of a breakdown leaves out."""
    report, first = form.report, form.report.comparisons[0]
    if report.across_data_sets:
        return tables.by_data_set(form) if len(report.comparisons) > 1 else tables.by_segment(form, first)
    blocks = pair_body(form, first) if len(report.comparisons) == 1 else []
    for comparison in report.comparisons:
        blocks += tables.by_segment(form, comparison) if comparison.segments else []
    return blocks


def _key(form: Formatter) -> str:
    report, metric = form.report, form.report.metric
    measure = f"{metric.label}{f' in {metric.units}' if metric.units else ''}, {metric.better} is better."
    measure = measure[0].upper() + measure[1:] if measure.split()[0].islower() else measure
    if report.track:
        return f"{measure} Gap = public - local."
    if report.other_metrics and report.design.ranked:
        lower = [each.metric.label for each in report.metrics if each.metric.better == "lower"]
        return f"Lower is better for {listing(lower)}." if lower else "Higher is better."
    baseline = form.name(report.models[0].name)
    if len(report.models) > 2:
        beats = f"A positive difference beats {baseline}."
        if report.across_data_sets:
            beats = f"Wins are against {baseline}."
        elif report.design.ranked:
            beats = "Differences are from the leader."
        return beats if report.other_metrics else f"{measure} {beats}"
    a, b = form.headings
    legend = f"A is {baseline}, and B is {form.name(report.models[1].name)}. " if a != baseline else ""
    positive = f"{legend}A positive {'gain' if report.power else 'difference'} favours {b}."
    return positive if report.other_metrics else f"{measure} {positive}"


def _cautions(report: Report) -> list[Paragraph]:
    """Each kind once, however many metrics raise it."""
    by_code: dict[str, dict[str, str]] = {}
    for each in report.metrics:
        for caution in each.cautions:
            by_code.setdefault(caution.code, {})[each.metric.label] = caution.message
    texts = []
    for messages in by_code.values():
        (label, message), *others = messages.items()
        if len(messages) < len(report.metrics) or len(set(messages.values())) > 1:
            likewise = f" Likewise on {listing((name for name, _ in others), 4)}." if others else ""
            message = f"({label}) {message}{likewise}"
        texts.append(message)
    return [say(text, marker=f"[{number}]", tight=number > 1) for number, text in enumerate(texts, 1)]


def _method(form: Formatter) -> list[Paragraph]:
    """What was read and what was assumed."""
    report = form.report
    sentences = [_sources(form), *_assumptions(report)] if report.comparisons else []
    if report.command != "demo":
        sentences += dict.fromkeys(note for each in report.metrics for note in each.notes)
    if report.power:
        sentences += power_method(report, report.power)
    return [say(" ".join(sentences), "quiet")] if sentences else []


def _sources(form: Formatter) -> str:
    report = form.report
    names = dict.fromkeys(model.column or "the values" for each in report.metrics for model in each.models)
    files = dict.fromkeys(model.file for model in report.models if model.file)
    if not report.track and any(model.runs > 1 for model in report.models):
        # A model names only the first of its files.
        files = dict.fromkeys(
            each.file
            for each in report.reading
            if any(column.role in (Role.PREDICTION, Role.VALUE) for column in each.columns)
        )
    source = f" from {counted(len(files), 'file') if len(files) > 2 else listing(files)}" if files else ""
    against = f", scored against {report.target}" if report.target else ""
    if report.design.method == "welch":
        return f"Read {listing(names, 3)}{source}, with each value as one training run."
    paired = f"on {listing(report.paired_by)}" if report.paired_by else "by position"
    return (
        f"Read {listing(names, 3)}{source}{against}: {counted(report.comparisons[0].n, form.unit)}, paired "
        f"{paired}."
    )


def _assumptions(report: Report) -> list[str]:
    design, sentences = report.design, []
    if design.folds:
        sentences.append(f"Design: {design.folds}-fold cross-validation.")
    elif design.test_fraction:
        sentences.append(f"Design: random hold-outs of {100 * design.test_fraction:g}%.")
    elif design.method == "independent":
        sentences.append("Design: separate data sets.")
    if design.method == "bootstrap":
        sentences.append("The interval comes from a bootstrap: scoring random redraws of the rows.")
    if design.grouping:
        sentences.append(f"The lines go together in {listing(design.grouping)}.")
    if design.checked_for:
        sentences.append(f"Checked for rows that go together by {listing(design.checked_for)}.")
    if design.weight:
        sentences.append(f"Weighted by {design.weight}.")
    if cuts := [each.design.threshold for each in report.metrics if each.design.threshold is not None]:
        sentences.append(f"Probabilities were cut at a threshold of {cuts[0]:g}.")
    if design.method and any(comparison.verdict == "untested" for comparison in report.comparisons):
        sentences.append(
            "There is no test where the differences do not vary, or too few rows carry weight or are "
            "positive."
        )
    if report.command != "splits":
        single = [report.shown(model.name) for model in report.models if model.runs == 1]
        who = "each model" if len(single) == len(report.models) else listing(single, 3)
        sentences.append(
            f"With one fit of {who}, this does not cover retraining." if single else "This covers retraining."
        )
    return sentences


def _plan(reading: InputReading) -> list[Block]:
    key = f"keyed on {listing(reading.key)}" if reading.key else "no key"
    facts = "; ".join(filter(None, (reading.dialect, reading.layout, key)))
    rows = [line(column.name, column.role.value, column.reason) for column in reading.columns]
    return [say(f"{reading.file}: {facts}.", "strong"), Table("ntt", rows, ["Column", "Role", "Why"])]
