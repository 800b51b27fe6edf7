"""The frozen result types. Their fields are the keys of the JSON report, but for those marked private."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any, Literal

from cvcompare.data import InputReading
from cvcompare.errors import Choice, InputError
from cvcompare.options import Direction, Floor, Requirement
from cvcompare.stats.histogram import Histogram as Histogram

MOST_IN_A_DIAGRAM = 30  # Models, in the diagram of mean ranks.

Pattern = Literal["identical", "consistent", "mixed", "conflicting", "majority"]
Verdict = Literal["identical", "untested", "better", "worse", "equivalent", "undecided"]


def _private(default: Any) -> Any:
    """A field that cautions and pictures draw on, and that the JSON leaves out."""
    return field(default=default, repr=False, metadata={"private": True})


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    better: Direction
    units: str | None
    of_one_row: str = _private("")  # What --worst shows of each row.

    @property
    def sign(self) -> int:
        """Multiplies a score, so that higher is better."""
        return 1 if self.better == "higher" else -1


@dataclass(frozen=True)
class DesignSummary:
    """How the units were taken to relate, and what was asked of the test."""

    method: str | None
    level: float
    margin: float = 0.0
    folds: int | None = None
    test_fraction: float | None = None
    group: str | None = None
    groups: int | None = None
    ranked: bool = False
    public_size: int | None = None
    weight: str | None = None
    threshold: float | None = None
    by: tuple[str, ...] = ()
    per: str | None = None
    balance: str | None = None
    covers_retraining: bool = False
    searched: tuple[str, ...] = ()
    min_rows: int | None = None
    local_name: str = _private("local")
    grouping: tuple[str, ...] = _private(())  # Each way in which the test took the rows to go together.
    checked_for: tuple[str, ...] = _private(())  # The undeclared groups and times.
    within: str | None = _private(None)  # The method inside each data set.
    cliques: tuple[tuple[int, int], ...] = _private(())


@dataclass(frozen=True)
class Wins:
    baseline: int
    candidate: int
    ties: int


@dataclass(frozen=True)
class Test:
    method: str
    level: float
    se: float | None  # A test across data sets has no SE and no interval.
    df: float | None
    low: float | None
    high: float | None
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float


@dataclass(frozen=True)
class SamplingError:
    """How far a figure would move on other rows, with the fits held still. Gaps and power go by it."""

    se: float
    df: float
    has_structure: bool  # Whether some undeclared column counts.
    rounding: float  # Anything smaller is float noise.


@dataclass(frozen=True)
class CheckInterval:
    name: str
    low: float
    high: float


@dataclass(frozen=True)
class Doubt:
    """A check that stood in the way of a claim."""

    name: str
    doubt: str
    advice: str


@dataclass(frozen=True)
class Split:
    id: str
    baseline: float | None
    candidate: float | None
    gain: float | None


@dataclass(frozen=True)
class WorstRow(Split):
    """Each of these is a number or a label, and None where a row has none or several."""

    target: float | str | None
    baseline_prediction: float | str | None
    candidate_prediction: float | str | None


@dataclass(frozen=True)
class Gap:
    public: float | None
    local: float
    gap: float | None
    public_se: float | None
    local_se: float | None
    se: float | None
    beyond_noise: bool | None
    reach: float | None = _private(None)  # The largest gap that noise and rounding explain.


@dataclass(frozen=True, kw_only=True)
class Comparison:
    baseline: str
    candidate: str
    n: int
    baseline_score: float  # NaN in a segment on which the metric has no value, as is the gain.
    candidate_score: float
    wins: Wins | None = None
    pattern: Pattern | None = None
    gain: float
    median: float | None = None
    min: float | None = None
    max: float | None = None
    sd: float | None = None
    paired_se: float | None = None
    unpaired_se: float | None = None
    test: Test | None = None
    checks: tuple[CheckInterval, ...] = ()
    verdict: Verdict = "untested"
    splits: tuple[Split, ...] | None = None
    public: Comparison | None = None
    local: Comparison | None = None
    gap: Gap | None = None
    looks_worse: float | None = None
    rows_needed: int | None = None
    segments: tuple[Segment, ...] | None = None
    worst: tuple[WorstRow, ...] | None = None
    interval: Bounds | None = None  # The outer ends of the test's interval and its checks'.
    set_aside: int = 0
    rows_set_aside: tuple[int, ...] = _private(())
    margin: float = _private(0.0)
    by_test: Verdict | None = _private(None)  # The verdict before any check.
    doubts: tuple[Doubt, ...] = _private(())  # What lowered it.
    not_worse: bool = _private(False)
    gate_doubts: tuple[Doubt, ...] = _private(())  # What alone kept it from being not worse.
    sampling_error: SamplingError | None = _private(None)
    deciding_rows: float | None = _private(None)  # Set where a few rows carry the variance.
    histogram: Histogram | None = _private(None)

    @property
    def all_segments(self) -> tuple[Segment, ...]:
        return self.segments or ()

    @property
    def worse_segments(self) -> list[Segment]:
        """Those that their adjusted test calls worse, whatever their checks say."""
        return [segment for segment in self.all_segments if segment.by_test == "worse"]

    @property
    def is_decided(self) -> bool:
        return self.verdict in ("better", "worse")

    @property
    def claim(self) -> str:
        """What the test alone would say of the candidate, as it would end "It looks ..."."""
        return "as good" if self.by_test == "equivalent" else str(self.by_test)


@dataclass(frozen=True, kw_only=True)
class Segment(Comparison):
    by: str
    value: str
    undefined: str | None = None  # Why the metric has no value here, if it has none.
    binds: bool = _private(True)


@dataclass(frozen=True)
class Run:
    name: str
    score: float


@dataclass(frozen=True)
class Model:
    name: str
    score: float
    contender: bool | None = None
    gap: Gap | None = None
    file: str | None = None
    column: str | None = None
    runs: int = 1
    run_scores: tuple[Run, ...] | None = None
    mean_rank: float | None = None
    expected: float | None = None  # For the leader of a ranking: its score without the luck of being picked.
    low: float | None = None  # With `high`, its own interval, where there is a floor.
    high: float | None = None


@dataclass(frozen=True)
class BlendWeight:
    name: str
    weight: float


@dataclass(frozen=True)
class Blend:
    weights: tuple[BlendWeight, ...]  # The heaviest first.


@dataclass(frozen=True)
class RowsNeeded:
    paired: int | None
    unpaired: int | None


@dataclass(frozen=True)
class Size:
    size: int
    method: str
    gap_spread: float
    paired_se: float
    unpaired_se: float
    looks_worse: float | None
    paired_detects: float | None
    unpaired_detects: float | None
    detectable_gain: float
    histogram: Histogram | None = _private(None)


@dataclass(frozen=True)
class Power:
    gain: float
    stated: bool
    draws: int
    local_spread: float | None
    rows_needed: RowsNeeded
    sizes: tuple[Size, ...]


@dataclass(frozen=True)
class Submission:
    name: str
    local: float | None
    public: float | None
    gap: float | None
    beyond_noise: bool | None = None
    suspect: bool | None = None
    reach: float | None = _private(None)  # How far noise can take its gap from that of the reference.


@dataclass(frozen=True)
class Track:
    best_local: str | None
    best_public: str | None
    usual_gap: float | None
    rank_correlation: float | None
    submissions: tuple[Submission, ...]
    best_local_suspect: bool = False
    picks: tuple[str, ...] | None = None
    outscored: bool = _private(False)  # With no rows to judge by, most others beat it on the leaderboard.
    reference: str | None = _private(None)  # The best local submission that has a public score.
    ranks_disagree: bool = _private(False)  # The local and the public scores do not rise together.
    trusted: bool = _private(False)  # Nothing speaks against the best local submission.
    runner_up: str | None = _private(None)  # The second best locally.
    oddest: str | None = _private(None)  # The one whose gap is furthest from the usual.

    @property
    def rival(self) -> Submission | None:
        """The leader in public, if that is not the leader locally."""
        names = {self.best_public} - {self.best_local}
        return next((each for each in self.submissions if each.name in names), None)

    @property
    def suspects(self) -> list[str]:
        return [each.name for each in self.submissions if each.suspect]


@dataclass(frozen=True)
class GatePart:
    """One condition of a gate. `by` and `value` name a segment, and are None for the whole."""

    metric: str
    candidate: str
    require: str
    by: str | None
    value: str | None
    holds: bool
    reason: str
    comparison: Comparison = field(repr=False, metadata={"private": True})  # The whole, or the segment.
    is_let_go: bool = _private(False)  # It holds only by --min-rows.


@dataclass(frozen=True)
class Gate:
    require: str
    holds: bool
    failed: tuple[str, ...]
    parts: tuple[GatePart, ...] = field(repr=False)

    def __bool__(self) -> bool:
        """So that `assert result.gate` fails when the gate does. Test for no gate with `is None`."""
        return self.holds


@dataclass(frozen=True)
class Caution:
    code: str
    message: str
    models: tuple[str, ...] = _private(())  # Those that it names.


@dataclass(frozen=True, kw_only=True)
class MetricReport:
    """All that was found on one metric."""

    schema: int = 1
    command: str
    metric: Measure
    design: DesignSummary
    paired_by: tuple[str, ...] = ()
    target: str | None = None
    models: tuple[Model, ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    power: Power | None = None
    track: Track | None = None
    blend: Blend | None = None
    gate: Gate | None = None
    cautions: tuple[Caution, ...] = ()
    notes: tuple[str, ...] = ()
    reading: tuple[InputReading, ...] = ()
    gates: tuple[Requirement, ...] = _private(())  # Those that bind this metric.
    floors: tuple[Floor, ...] = _private(())
    short_names: Mapping[str, str] | None = _private(None)

    @property
    def across_data_sets(self) -> bool:
        return self.command == "splits" and bool(self.design.by)

    @property
    def unit(self) -> str:
        """What a comparison counts."""
        if self.across_data_sets:
            return "data set"
        if self.design.per:
            return f"{self.design.per} value"
        if self.command != "splits":
            return "row"
        return "run" if self.design.method == "welch" else "split"

    @property
    def gate_parts(self) -> tuple[GatePart, ...]:
        return () if self.gate is None else self.gate.parts

    @property
    def gate_failures(self) -> list[GatePart]:
        return [part for part in self.gate_parts if not part.holds]

    @property
    def is_pair(self) -> bool:
        return len(self.comparisons) == 1

    @property
    def is_tested(self) -> bool:
        return any(comparison.test for comparison in self.comparisons)

    @property
    def verdicts(self) -> set[Verdict]:
        return {comparison.verdict for comparison in self.comparisons}

    def runs_worst_first(self, model: Model) -> list[Run]:
        return sorted(model.run_scores or (), key=lambda run: self.metric.sign * run.score)

    def shown(self, name: str) -> str:
        """A model's name as people read it. Data keeps the whole name."""
        return (self.short_names or {}).get(name, name)


@dataclass(frozen=True, kw_only=True)
class Report:
    """The outcome of one call.

    Attributes:
        command: The command that was run.
        reading: How each input was read.
        metrics: A report on each metric. Empty with --explain, which compares nothing.
        gate: The gate over all the metrics.
        inputs: The paths that were read, which no output may replace.
        refusal: With --explain: why the inputs would be refused.
    """

    command: str
    reading: tuple[InputReading, ...] = ()
    metrics: tuple[MetricReport, ...] = ()
    gate: Gate | None = None
    inputs: tuple[str, ...] = ()
    refusal: InputError | None = None

    @property
    def explains(self) -> bool:
        return not self.metrics

    def with_notes(self, *notes: str) -> Report:
        """Notes on the call as a whole go with those of the first metric."""
        first = replace(self.metrics[0], notes=(*self.metrics[0].notes, *notes))
        return replace(self, metrics=(first, *self.metrics[1:]))


@dataclass(frozen=True, kw_only=True)
class Published(MetricReport):
    """A `Report` in the shape of the JSON: the first metric at the top, with the gate over all of them."""

    other_metrics: tuple[Published, ...] = ()
    choices: tuple[Choice, ...] | None = _private(None)  # Only with --explain: the ways past its refusal.


def published(report: Report) -> Published:
    if report.explains:
        refusal = report.refusal
        return Published(
            command=report.command,
            metric=Measure("", "", "lower", None),
            design=DesignSummary(None, 0.95),
            reading=report.reading,
            cautions=(Caution("refused", str(refusal).replace("\n", " ")),) if refusal else (),
            choices=tuple(refusal.choices) if refusal else (),
        )
    first, *others = (Published(**vars(each)) for each in report.metrics)
    return replace(first, gate=report.gate, other_metrics=tuple(others))


@cache
def public_fields(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in fields(kind) if not f.metadata) if is_dataclass(kind) else ()


def as_data(node: Any) -> Any:
    """Plain dicts, lists and numbers, as the JSON holds them."""
    if isinstance(node, float):
        return node if math.isfinite(node) else None
    if isinstance(node, str):
        return str(node)
    if isinstance(node, tuple):
        return [as_data(item) for item in node]
    kind: type = type(node)
    names = public_fields(kind)
    if isinstance(node, Published) and node.choices is not None:
        names = ("schema", "command", "reading", "cautions", "choices")
    return {name: as_data(getattr(node, name)) for name in names} if names else node
