"""The histograms, and the tables of a power study."""

from cvcompare._util.text import decimals_for, format_number, percent
from cvcompare.render.blocks import Cell, Table, Tone, bar, line
from cvcompare.render.formatter import favouring
from cvcompare.report import Histogram, Power, Size


def histogram(found: Histogram, header: tuple[str, str], true_gain: float | None = None) -> Table:
    step, fine = found.width * found.FINE, found.FINE
    first = round(found.start / step)
    counts = [sum(found.counts[at : at + fine]) for at in range(0, len(found.counts), fine)]

    def edge(number: int) -> str:
        return format_number(number * step, decimals_for(step), signed=True) if number else "0"

    def row(name: str, count: int, side: float, remark: str = "") -> list[Cell]:
        return line(name, f"{count:,}", bar(count, favouring(side)), *([] if true_gain is None else [remark]))

    bins = [(f"below {edge(first)}", found.below, -1.0, "")] if found.below else []
    for number, count in enumerate(counts, first):
        holds_gain = true_gain is not None and number * step <= true_gain < (number + 1) * step
        bins.append(
            (
                f"{edge(number)} to {edge(number + 1)}",
                count,
                number + 0.5,
                "<- true gain" if holds_gain else "",
            )
        )
    bins += [(f"above {edge(first + len(counts))}", found.above, 1.0, "")] if found.above else []
    if found.zeros or true_gain is not None:
        bins.insert(sum(side < 0 for _, _, side, _ in bins), ("exactly 0", found.zeros, 0.0, "<- zero"))
    kinds, names = ("ffs", [*header, ""]) if true_gain is None else ("ffst", [*header, "", ""])
    return Table(kinds, [row(*each) for each in bins], names)


def sizes(power: Power) -> Table:
    def chance(share: float | None) -> str:
        return "-" if share is None else percent(share)

    rows = [
        line(
            f"{size.size:,}",
            *map(format_number, (size.gap_spread, size.paired_se, size.unpaired_se)),
            *map(chance, (size.looks_worse, size.paired_detects, size.unpaired_detects)),
            format_number(size.detectable_gain),
        )
        for size in power.sizes
    ]
    names = [
        "Public rows",
        "Score wanders",
        "Paired SE",
        "Unpaired SE",
        "Looks worse",
        "Paired finds",
        "Unpaired finds",
        "Least gain",
    ]
    return Table("f" * len(names), rows, names)


def chances(size: Size) -> list[tuple[str, float, Tone]]:
    return [
        ("Better model looks worse", size.looks_worse or 0.0, "baseline"),
        ("Unpaired reading finds the gain", size.unpaired_detects or 0.0, "plain"),
        ("Paired reading finds the gain", size.paired_detects or 0.0, "candidate"),
    ]
