"""A histogram as a table, with a bar for each bin."""

from typing import NamedTuple

from cvcompare._util.text import decimals_for, format_number
from cvcompare.render.blocks import Column, Table, bar, table_of
from cvcompare.render.formatter import favouring
from cvcompare.report import Histogram


class _Bin(NamedTuple):
    name: str
    size: int
    side: float  # Its sign says which model the bin favours.
    remark: str = ""


def histogram(found: Histogram, of: str, counting: str, true_gain: float | None = None) -> Table:
    """`of` and `counting` head the bins and their sizes. A `true_gain` is pointed out, as is zero."""
    step, fine = found.width * found.FINE, found.FINE
    first = round(found.start / step)
    sizes = [sum(found.counts[at : at + fine]) for at in range(0, len(found.counts), fine)]

    def edge(number: int) -> str:
        return format_number(number * step, decimals_for(step), signed=True) if number else "0"

    bins = [_Bin(f"below {edge(first)}", found.below, -1)] if found.below else []
    for number, size in enumerate(sizes, first):
        holds_gain = true_gain is not None and number * step <= true_gain < (number + 1) * step
        remark = "<- true gain" if holds_gain else ""
        bins.append(_Bin(f"{edge(number)} to {edge(number + 1)}", size, number + 0.5, remark))
    if found.above:
        bins.append(_Bin(f"above {edge(first + len(sizes))}", found.above, 1))
    if found.zeros or true_gain is not None:
        bins.insert(sum(each.side < 0 for each in bins), _Bin("exactly 0", found.zeros, 0, "<- zero"))
    columns: list[Column[_Bin]] = [
        Column(of, lambda each: each.name),
        Column(counting, lambda each: f"{each.size:,}"),
        Column("", lambda each: bar(each.size, favouring(each.side)), "spans"),
        Column("", lambda each: each.remark, "text", shown=true_gain is not None),
    ]
    return table_of(columns, bins, title=f"{counting}, by their gain")
