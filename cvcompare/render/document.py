"""A report as one document, which the terminal, Markdown, LaTeX and HTML all draw on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from cvcompare._util.text import grouped, listing
from cvcompare.data import ColumnRole, InputReading
from cvcompare.render.blocks import Block, Column, Paragraph, Table, say, table_of
from cvcompare.render.formatter import Formatter, Limits
from cvcompare.render.sentences import answers
from cvcompare.render.sentences.gate import gate_line
from cvcompare.render.sentences.method import key_line, method
from cvcompare.render.sentences.track import track_headline
from cvcompare.render.tables import details, metrics, models, power, segments
from cvcompare.render.tables.pair import pair_body
from cvcompare.render.tables.track import track_table
from cvcompare.report import Caution, Report, published
lazy from cvcompare import keywords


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
    """Within tight limits, it shows only the top of long tables, and only the main table of a breakdown."""
    form = Formatter(report.metrics, limits)
    if report.explains:
        plans: list[Block] = [block for reading in report.reading for block in reading_plan(reading)]
        return Document(
            [], [], plans, plans, cautions=_footnotes(each.message for each in published(report).cautions)
        )
    first = form.report
    if first.track:
        answer, main = [track_headline(form, first.track)], track_table(form, first.track)
        body = main
    elif first.power:
        answer, main = list(map(answers.headline, form.each_metric)), power.power_tables(form)
        body = (
            [*main, power.power_terms(form)] if form.several_metrics else power.power_body(form, first.power)
        )
    else:
        answer, main = [answers.headline(form)], _main_table(form)
        if _is_one_pair(form):
            answer += answers.rows_needed(form, first.comparisons[0])
            answer += answers.of_leaderboard(form, first.comparisons[0])
        body = [*_body(form, main), *details.failed_parts(form)]
    answer[1:1] = gate_line(form, report.gate)
    key = say(key_line(form), "quiet", tight=True)
    return Document(
        answer, [key], main, body, method(form), _footnotes(_cautions(form, answer[0].words.text))
    )


def with_keywords(blocks: list[Block], report: Report) -> list[Block]:
    """For a reader in Python."""
    names = {each.shown(model.name) for each in report.metrics for model in each.models}
    return [
        replace(block, words=replace(block.words, text=keywords.in_prose(block.words.text, names)))
        if isinstance(block, Paragraph)
        else block
        for block in blocks
    ]


def _is_one_pair(form: Formatter) -> bool:
    return form.report.is_pair and not form.several_metrics


def _main_table(form: Formatter) -> list[Block]:
    """The table, and the lines that explain it."""
    report = form.report
    if form.several_metrics:
        return metrics.ranking_by_metric(form) if report.design.ranked else metrics.by_metric(form)
    if report.is_pair and report.design.by:
        return segments.by_segment(form, report.comparisons[0])
    return models.by_model(form)


def _body(form: Formatter, main: list[Block]) -> list[Block]:
    first = form.report.comparisons[0]
    extras = [*details.blend_weights(form), *details.run_scores(form), *details.worst_rows(form)]
    if _is_one_pair(form) and not first.segments:
        return [*pair_body(form, first), *extras]
    blocks = [*main, *extras]
    if form.brief:
        return blocks
    for own in form.each_metric:
        further = [block for block in _further_tables(own) if block not in main]
        if further and form.several_metrics:
            blocks.append(say(own.label, "strong"))
        blocks += further
    return blocks


def _further_tables(form: Formatter) -> list[Block]:
    """What the main table of a breakdown leaves out."""
    report, first = form.report, form.report.comparisons[0]
    if report.across_data_sets:
        return segments.by_segment(form, first) if report.is_pair else segments.by_data_set(form)
    blocks = pair_body(form, first) if report.is_pair else []
    for comparison in report.comparisons:
        if comparison.segments:
            blocks += segments.by_segment(form, comparison)
    return blocks


def _cautions(form: Formatter, headline: str) -> Iterator[str]:
    """Each kind once, however many metrics raise it."""
    raised = (
        (each.code, (own.label, _unsaid(own, each, headline)))
        for own in form.each_metric
        for each in own.report.cautions
    )
    for found in grouped(raised).values():
        labels, messages = zip(*found, strict=True)
        if len(found) == len(form.metrics) and len(set(messages)) == 1:
            yield messages[0]
        else:
            likewise = f" This caution holds for {listing(labels[1:], 4)} too." if labels[1:] else ""
            yield f"On {labels[0]}: {messages[0]}{likewise}"


def _unsaid(form: Formatter, caution: Caution, headline: str) -> str:
    """Where the headline has given the doubt, only the advice is left to give."""
    doubts = form.report.comparisons[0].doubts if caution.code == "not-confirmed" else ()
    return doubts[0].advice if doubts and doubts[0].doubt in headline else caution.message


def _footnotes(texts: Iterable[str]) -> list[Paragraph]:
    return [say(text, marker=f"[{number}]", tight=number > 1) for number, text in enumerate(texts, 1)]


def reading_plan(reading: InputReading) -> tuple[Paragraph, Table]:
    key = f"keyed on {listing(reading.key)}" if reading.key else "no key"
    facts = "; ".join(filter(None, (reading.dialect, reading.layout, key)))
    columns: list[Column[ColumnRole]] = [
        Column("Column", lambda column: column.name, "names"),
        Column("Role", lambda column: column.role.value, "text"),
        Column("Why", lambda column: column.reason, "text"),
    ]
    return say(f"{reading.file}: {facts}.", "strong"), table_of(columns, reading.columns)
