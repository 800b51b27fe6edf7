"""The body of a power study, and the demo's lesson."""

from cvcompare._util.text import format_number, percent, roughly
from cvcompare.render.blocks import Block, Column, Table, say, table_of
from cvcompare.render.formatter import Formatter
from cvcompare.render.sentences.answers import focus
from cvcompare.render.tables.histogram import histogram
from cvcompare.report import MetricReport, Power, Size


def _sizes(power: Power) -> Table:
    def chance(share: float | None) -> str:
        return "-" if share is None else percent(share)

    columns: list[Column[Size]] = [
        Column("Public rows", lambda size: f"{size.size:,}"),
        Column("Luck in score", lambda size: format_number(size.gap_spread)),
        Column("Paired SE", lambda size: format_number(size.paired_se)),
        Column("Unpaired SE", lambda size: format_number(size.unpaired_se)),
        Column("Looks worse", lambda size: chance(size.looks_worse)),
        Column("Found paired", lambda size: chance(size.paired_detects)),
        Column("Found unpaired", lambda size: chance(size.unpaired_detects)),
        Column("Smallest gain", lambda size: format_number(size.detectable_gain)),
    ]
    return table_of(columns, power.sizes)


def power_tables(form: Formatter) -> list[Block]:
    """The table of sizes. With several metrics, each has its own, under its name."""
    blocks: list[Block] = []
    for each in form.metrics:
        assert each.power is not None
        if form.several_metrics:
            blocks.append(say(each.metric.label, "strong"))
        blocks.append(_sizes(each.power))
    return blocks


def power_terms(form: Formatter) -> Block:
    return say(
        "Luck in score is how far luck typically moves the baseline's public score, and an SE how far it "
        f"moves the gain. A gain is found if its {form.level} interval is above zero. Paired compares the "
        "models row by row, and unpaired only by their scores. The smallest gain is the least that pairing "
        "finds 80% of the time.",
        "quiet",
        tight=True,
    )


def power_body(form: Formatter, power: Power) -> list[Block]:
    report, size, needed = form.report, focus(power), power.rows_needed
    blocks = [] if power.local_spread is None else _lesson(report, power)
    blocks += [_sizes(power), power_terms(form)]
    if size.histogram and (not form.brief or report.command == "demo"):
        blocks.append(histogram(size.histogram, f"Gain on {size.size:,} rows", "Samples", power.gain))
    if needed.paired and needed.unpaired:
        text = f"Without pairing, it would take about {roughly(needed.unpaired)} rows."
        if report.comparisons and not power.stated:
            found = report.comparisons[0]
            interval = f" ({form.level} interval {form.interval(found)})" if found.interval else ""
            text += (
                f" The gain seen here is itself an estimate{interval}. To plan for another, pass --gain X."
            )
        blocks.append(say(text))
    return blocks


def _lesson(report: MetricReport, power: Power) -> list[Block]:
    size, (baseline, candidate) = focus(power), report.models
    found = [
        f"On the hidden rows the log loss is {baseline.score:.4f} for the baseline and "
        f"{candidate.score:.4f} for the candidate: a true gain of {format_number(power.gain)}.",
        f"By luck alone, a score on {size.size:,} public rows moves by {format_number(size.gap_spread)} "
        f"and the local score by {format_number(power.local_spread or 0)}. Reading the two scores as "
        f"separate gives an SE of {format_number(size.unpaired_se)}.",
        "But a hard row is hard for both models, so most of that luck is shared. Subtracting row by row "
        f"cancels it, and leaves an SE of {format_number(size.paired_se)}. That is why pairing works.",
    ]
    steps = [say(step, marker=f"{number}.", tight=number > 1) for number, step in enumerate(report.notes, 1)]
    return [*steps, *map(say, found)]
