"""How one report writes its names and figures."""

import math
from dataclasses import dataclass

from cvcompare.lazy import lazy
from cvcompare.render.blocks import Block, Tone, Words, say
from cvcompare.report import Comparison, Report, Segment
from cvcompare.text import decimals_for, figure

_LONGEST_HEADING = 20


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


@dataclass(frozen=True)
class Page:
    report: Report
    brief: bool = True  # Long tables show only their top.
    places: int | None = None  # For a line that is on a scale of its own.

    @lazy
    def decimals(self) -> int:
        return decimals_of(self.report.comparisons) if self.places is None else self.places

    @lazy
    def headings(self) -> tuple[str, str]:
        """The two models, or A and B where their names would crowd a table."""
        a, b = (self.name(model.name) for model in self.report.models[:2])
        return (a, b) if max(len(a), len(b)) <= _LONGEST_HEADING else ("A", "B")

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
        return " ".join(filter(None, (figure(abs(value)), self.report.metric.units)))

    def score(self, value: float | None) -> str:
        return "-" if value is None or math.isnan(value) else figure(value, self.decimals)

    def gain(self, value: float | None) -> Words:
        if value is None or math.isnan(value):
            return Words("-")
        return Words(figure(value, self.decimals, signed=True), favouring(value))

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
        return [
            say(f"Not shown: {count:,} more {noun}{more}. --format json has them all.", "quiet", tight=True)
        ]
