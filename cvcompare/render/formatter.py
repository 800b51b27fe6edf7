"""How one report writes its names and figures."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal
lazy import statistics

from cvcompare._util.text import counted, decimals_for, format_number, listing, sentences
from cvcompare.render.blocks import Block, Tone, Words, note
from cvcompare.report import Comparison, GatePart, MetricReport, Segment

Side = Literal["baseline", "candidate"]


@dataclass(frozen=True)
class Limits:
    """How much a format can show."""

    lines: int | None = None  # Of a long table. None is all of them.
    heading: int | None = None  # The longest name that can head a column.
    rest: str = ""  # Where to find the lines that were left out.
    for_paper: bool = False  # Scores then have their SD, and the best is bold.


SCREEN = Limits(12, 20, "--format json has them all.")
COMMENT = Limits(5, None, "The details have more.")
WHOLE = Limits()
PAPER = Limits(for_paper=True)


def favouring(gain: float | None) -> Tone:
    if not gain or math.isnan(gain):
        return "plain"
    return "candidate" if gain > 0 else "baseline"


def _decimals_of(gains: Iterable[float | None]) -> int:
    """Places enough for these differences, shared by the scores so that they line up."""
    sizes = [abs(gain) for gain in gains if gain and math.isfinite(gain)]
    return min(decimals_for(min(sizes)), decimals_for(max(sizes)) + 1) if sizes else 0


def line_decimals(comparison: Comparison) -> int:
    """For a line of a table, where two digits of the noise are all that a reader can use."""
    places = _decimals_of([comparison.gain, comparison.paired_se])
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
    """Writes the names and figures of one metric, which is the first where it speaks for several."""

    metrics: tuple[MetricReport, ...]
    limits: Limits = SCREEN
    places: int | None = None  # For a line that is on a scale of its own.

    @property
    def report(self) -> MetricReport:
        return self.metrics[0]

    @property
    def several_metrics(self) -> bool:
        return len(self.metrics) > 1

    @cached_property
    def each_metric(self) -> list[Formatter]:
        """One for each metric by itself."""
        return [Formatter((each,), self.limits) for each in self.metrics]

    @property
    def gate_failures(self) -> list[GatePart]:
        """Those of all the metrics."""
        return [failure for metric in self.metrics for failure in metric.gate_failures]

    def with_places(self, places: int) -> Formatter:
        return replace(self, places=places)

    @property
    def brief(self) -> bool:
        return self.limits.lines is not None

    @property
    def label(self) -> str:
        return self.report.metric.label

    def on(self, *labels: str) -> str:
        """Such as " on AUC and F1", where there are several metrics to tell apart."""
        return f" on {listing(labels, 5)}" if self.several_metrics else ""

    @cached_property
    def decimals(self) -> int:
        comparisons = self.report.comparisons
        if self.places is not None:
            return self.places
        if self.report.is_pair and comparisons[0].splits:
            return _decimals_of([comparisons[0].gain, *(split.gain for split in comparisons[0].splits)])
        return _decimals_of(gain for each in comparisons for gain in (each.gain, each.paired_se))

    @cached_property
    def headings(self) -> tuple[str, str]:
        """The two models, or A and B where their names would crowd a table."""
        a, b = (self.name(model.name) for model in self.report.models[:2])
        return ("A", "B") if max(len(a), len(b)) > (self.limits.heading or math.inf) else (a, b)

    @property
    def unit(self) -> str:
        return self.report.unit

    @property
    def level(self) -> str:
        return f"{100 * self.report.design.level:g}%"

    def name(self, name: str) -> str:
        return self.report.shown(name)

    def names_of(self, comparison: Comparison) -> tuple[str, str]:
        """The headings of its two models."""
        if self.report.is_pair:
            return self.headings
        return self.name(comparison.baseline), self.name(comparison.candidate)

    def segment(self, segment: Segment) -> str:
        return f"{segment.by} {segment.value}"

    def amount(self, value: float) -> str:
        return sentences(format_number(abs(value)), self.report.metric.units or "")

    def score(self, value: float | None) -> str:
        return "-" if value is None or math.isnan(value) else format_number(value, self.decimals)

    def score_of(self, comparison: Comparison, side: Side) -> str:
        """One model's score. For a paper, with its SD over the runs or folds where there are any."""
        score = comparison.baseline_score if side == "baseline" else comparison.candidate_score
        sd = self.sd_of(comparison, side) if self.limits.for_paper else None
        if sd is None:
            return self.score(score)
        places = max(self.decimals, decimals_for(score))
        return f"{self.score(score)} ± {f'{sd:,.{places}f}' if places <= 8 else format_number(sd)}"

    def sd_of(self, comparison: Comparison, side: Side) -> float | None:
        is_segment = isinstance(comparison, Segment)
        if any(model.run_scores for model in self.report.models) and not is_segment:
            model = next(each for each in self.report.models if each.name == getattr(comparison, side))
            scores = [run.score for run in model.run_scores or ()]
        else:
            scores = [getattr(split, side) for split in comparison.splits or ()]
        scores = [score for score in scores if score is not None and math.isfinite(score)]
        return statistics.stdev(scores) if len(scores) > 1 else None

    def gain(self, value: float | None) -> Words:
        if value is None or math.isnan(value):
            return Words("-")
        return Words(format_number(value, self.decimals, signed=True), favouring(value))

    def aligned(self, value: float | None) -> Words:
        """A difference in a column of them, with no more places than the rest."""
        if value is None or not math.isfinite(value):
            return self.gain(value)
        return Words(self._end(value), favouring(value))

    def interval(self, comparison: Comparison) -> str:
        """The one interval that every table shows."""
        return self.between(comparison.interval.low, comparison.interval.high) if comparison.interval else "-"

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

    def sides(self, comparison: Comparison) -> list[tuple[str, Comparison]]:
        """The comparisons on the public and the local rows, where there are any, with their names."""
        named = [("Public", comparison.public), (self.report.design.local_name.title(), comparison.local)]
        return [(name, side) for name, side in named if side]

    def noise(self, is_beyond: bool | None, caution: str) -> Words:
        """Whether a gap is beyond noise, with the number of the caution that says so."""
        if is_beyond:
            return Words("beyond noise" + self.marks(caution), "bad")
        return Words("" if is_beyond is None else "within noise")

    def marks(self, *codes: str) -> str:
        """The numbers of the cautions that concern a figure."""
        cautions = () if self.several_metrics or not self.brief else self.report.cautions
        return "".join(f" [{n}]" for n, caution in enumerate(cautions, 1) if caution.code in codes)

    @cached_property
    def must_show(self) -> set[str]:
        """The models that a caution or the gate names. No table leaves them out."""
        failed = dict.fromkeys(failure.comparison.candidate for failure in self.gate_failures)
        named = {name for metric in self.metrics for caution in metric.cautions for name in caution.models}
        return named.union(list(failed)[:5])

    def left_out(self, count: int, noun: str, more: str = "") -> list[Block]:
        if count <= 0:
            return []
        return note(f"Not shown: {counted(count, f'more {noun}')}{more}. {self.limits.rest}")
