"""The body of a power study, and the demo's lesson."""

from cvcompare._util.text import format_number, listing, percent
from cvcompare.render.blocks import Block, Table, bar, line, say
from cvcompare.render.formatter import Formatter
from cvcompare.render.sentences.answers import focus
from cvcompare.render.tables import charts
from cvcompare.report import Power, Report


def power_tables(report: Report) -> list[Block]:
    """The table of sizes. With several metrics, each has its own, under its name."""
    blocks: list[Block] = []
    for each in report.metrics:
        assert each.power is not None
        blocks += [say(each.metric.label, "strong")] if report.other_metrics else []
        blocks.append(charts.sizes(each.power))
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
    blocks += [charts.sizes(power), power_terms(form)]
    if size.histogram:
        blocks.append(
            charts.histogram(size.histogram, (f"Gain on {size.size:,} rows", "Samples"), power.gain)
        )
    if size.looks_worse is not None:
        bars = [line(name, percent(share), bar(share, tone)) for name, share, tone in charts.chances(size)]
        blocks.append(Table("tfs", bars, [f"On {size.size:,} public rows", "Chance", ""], axis=(0, 1)))
    if needed.paired and needed.unpaired:
        text = f"Rows needed for an 80% chance: {needed.paired:,} paired, or {needed.unpaired:,} unpaired."
        if report.comparisons and not power.stated:
            test = report.comparisons[0].test
            interval = f" ({form.level} interval {form.between(test.low, test.high)})" if test else ""
            text += (
                f" The gain seen here is itself an estimate{interval}. To plan for another, pass --gain X."
            )
        blocks.append(say(text))
    return blocks


def power_method(report: Report, power: Power) -> list[str]:
    sentences = []
    by_formula = [f"{size.size:,}" for size in power.sizes if size.method == "normal"]
    if len(by_formula) < len(power.sizes):
        each = "" if report.comparisons else " in each competition"
        sentences.append(f"The chances come from {power.draws:,} draws of each size{each}.")
    if any(comparison.test and comparison.test.method == "sign" for comparison in report.comparisons):
        sentences.append(
            "Where few rows differ, the exact test of `cvcompare rows` needs more rows than this."
        )
    if report.design.method == "runs":
        sentences.append(
            "These chances are for the runs as they are: more rows do not lessen the luck of training."
        )
    if by_formula:
        sentences.append(f"The figures for {listing(by_formula)} rows come from the normal formula.")
    return sentences


def _lesson(report: Report, power: Power) -> list[Block]:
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
