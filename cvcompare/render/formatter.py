"""How one report writes its names and figures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from cvcompare._util.text import decimals_for, format_number, listing
from cvcompare.render.blocks import Block, Tone, Words, note
from cvcompare.report import Comparison, Report, Segment


@dataclass(frozen=True)
class Limits:
    """How much a format can show."""

    lines: int | None = None  # Of a long table. None is all of them.
    heading: int | None = None  # The longest name that can head a column.
    rest: str = ""  # Where to find the lines that were left out.


SCREEN = Limits(12, 20, "--format json has them all.")
COMMENT = Limits(5, None, "The details have them all.")
PAPER = Limits()


def favouring(gain: float | None) -> Tone:
    if not gain or math.isnan(gain):
        return "plain"
    return "candidate" if gain > 0 else "baseline"


def decimals_of(comparisons: tuple[Comparison, ...]) -> int:
    """Places enough for the differences, shared by the scores so that they line up."""
    if len(comparisons) == 1 and comparisons[0].splits:
        gains = [comparisons[0].gain, *(split.gain for split in comparisons[0].splits)]
    else:
        gains = [gain for each in comparisons for gain in (each.gain, each.paired_se)]
    sizes = [abs(gain) for gain in gains if gain and math.isfinite(gain)]
    return min(decimals_for(min(sizes)), decimals_for(max(sizes)) + 1) if sizes else 0


def line_decimals(comparison: Comparison) -> int:
    """For a line of a table, where two digits of the noise are all that a reader can use."""
    places = decimals_of((replace(comparison, splits=None),))
    noise = comparison.test.se if comparison.test else comparison.paired_se
    return min(places, max(0, decimals_for(noise) - 1)) if noise and math.isfinite(noise) else places


def segment_names(segments: Iterable[Segment], most: int = 3) -> str:
    """Such as "country BR and JP": a column is named once."""
    names, column = [], None
    for by, value in dict.fromkeys((each.by, each.value) for each in segments):
        names.append(value if by == column else f"{by} {value}")
        column = by
    is_long = len("".join(names[: most + 1])) > 50
    return listing(names[:1], 1, len(names)) if is_long else listing(names, most)


@dataclass(frozen=True)
class Formatter:
    report: Report
    limits: Limits = SCREEN
    places: int | None = None  # For a line that is on a scale of its own.

    @property
    def brief(self) -> bool:
        return self.limits.lines is not None

    @cached_property
    def decimals(self) -> int:
        return decimals_of(self.report.comparisons) if self.places is None else self.places

    @cached_property
    def headings(self) -> tuple[str, str]:
        """The two models, or A and B where their names would crowd a table."""
        a, b = (self.name(model.name) for model in self.report.models[:2])
        return ("A", "B") if max(len(a), len(b)) > (self.limits.heading or math.inf) else (a, b)

    @property
    def unit(self) -> str:
        if self.report.across_data_sets:
            return "data set"
        return (
            "row"
            if self.report.command != "splits"
            else "run"
            if self.report.design.method == "welch"
            else "split"
        )

    @property
    def level(self) -> str:
        return f"{100 * self.report.design.level:g}%"

    def name(self, name: str) -> str:
        return self.report.shown(name)

    def segment(self, segment: Segment) -> str:
        return f"{segment.by} {segment.value}"

    def amount(self, value: float) -> str:
        return " ".join(filter(None, (format_number(abs(value)), self.report.metric.units)))

    def score(self, value: float | None) -> str:
        return "-" if value is None or math.isnan(value) else format_number(value, self.decimals)

    def gain(self, value: float | None) -> Words:
        if value is None or math.isnan(value):
            return Words("-")
        return Words(format_number(value, self.decimals, signed=True), favouring(value))

    def aligned(self, value: float | None) -> Words:
        """A difference in a column of them, with no more places than the rest."""
        if value is None or not math.isfinite(value):
            return self.gain(value)
        return Words(self._end(value), favouring(value))

    def between(self, low: float | None, high: float | None) -> str:
        if low is None or high is None or not math.isfinite(high - low):
            return "-"
        return f"{self._end(low)} to {self._end(high)}"

    def _end(self, value: float) -> str:
        """An end near zero needs no more places than the figures beside it, so long as its sign shows."""
        rounded = round(value, self.decimals)
        if rounded and 0 < self.decimals <= 8 and abs(value) < 1e12:
            return f"{rounded:+,.{self.decimals}f}"
        return self.gain(value).text

    def marks(self, *codes: str) -> str:
        """The numbers of the cautions that concern a figure."""
        cautions = () if self.report.other_metrics or not self.brief else self.report.cautions
        return "".join(f" [{n}]" for n, caution in enumerate(cautions, 1) if caution.code in codes)

    def left_out(self, count: int, noun: str, more: str = "") -> list[Block]:
        if count <= 0:
            return []
        return [note(f"Not shown: {count:,} more {noun}{more}. {self.limits.rest}")]
