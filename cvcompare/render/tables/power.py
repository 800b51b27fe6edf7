"""The body of a power study, and the demo's lesson."""

from typing import NamedTuple

from cvcompare._util.text import format_number, percent
from cvcompare.render.blocks import Block, Column, Table, Tone, bar, say, table_of
from cvcompare.render.formatter import Formatter
from cvcompare.render.sentences.answers import focus
from cvcompare.render.tables.histogram import histogram
from cvcompare.report import MetricReport, Power, Size


class Chance(NamedTuple):
    name: str
    share: float
    tone: Tone


def chances(size: Size) -> list[Chance]:
    return [
        Chance("Better model looks worse", size.looks_worse or 0.0, "baseline"),
        Chance("Unpaired reading finds the gain", size.unpaired_detects or 0.0, "plain"),
        Chance("Paired reading finds the gain", size.paired_detects or 0.0, "candidate"),
    ]


def _sizes(power: Power) -> Table:
    def chance(share: float | None) -> str:
        return "-" if share is None else percent(share)

    columns: list[Column[Size]] = [
        Column("Public rows", lambda size: f"{size.size:,}"),
        Column("Score wanders", lambda size: format_number(size.gap_spread)),
        Column("Paired SE", lambda size: format_number(size.paired_se)),
        Column("Unpaired SE", lambda size: format_number(size.unpaired_se)),
        Column("Looks worse", lambda size: chance(size.looks_worse)),
        Column("Paired finds", lambda size: chance(size.paired_detects)),
        Column("Unpaired finds", lambda size: chance(size.unpaired_detects)),
        Column("Least gain", lambda size: format_number(size.detectable_gain)),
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
        "Score wanders: how far luck typically moves the baseline's public score. Finds: the better "
        f"model leads by more than its {form.level} noise. Least gain: the smallest that pairing finds "
        "80% of the time.",
        "quiet",
    )


def power_body(form: Formatter, power: Power) -> list[Block]:
    report, size, needed = form.report, focus(power), power.rows_needed
    blocks = [] if power.local_spread is None else _lesson(report, power)
    blocks += [_sizes(power), power_terms(form)]
    if size.histogram:
        blocks.append(histogram(size.histogram, f"Gain on {size.size:,} rows", "Samples", power.gain))
    if size.looks_worse is not None:
        columns: list[Column[Chance]] = [
            Column(f"On {size.size:,} public rows", lambda chance: chance.name, "text"),
            Column("Chance", lambda chance: percent(chance.share)),
            Column("", lambda chance: bar(chance.share, chance.tone), "spans"),
        ]
        blocks.append(table_of(columns, chances(size), axis=(0, 1)))
    if needed.paired and needed.unpaired:
        text = f"Rows needed for an 80% chance: {needed.paired:,} paired, or {needed.unpaired:,} unpaired."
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
        f"By luck alone, a score on {size.size:,} public rows wanders by {format_number(size.gap_spread)} "
        f"and the local score by {format_number(power.local_spread or 0)}. Reading the two models' scores as "
        f"separate gives an SE of {format_number(size.unpaired_se)}.",
        "But a hard row is hard for both models, so most of that luck is shared. Subtracting row by row "
        f"cancels it, and leaves an SE of {format_number(size.paired_se)}. That is why pairing works.",
    ]
    steps = [say(step, marker=f"{number}.", tight=number > 1) for number, step in enumerate(report.notes, 1)]
    return [*steps, *map(say, found)]
