"""The same comparison within each segment."""

import math
from collections.abc import Sequence

import numpy as np

from cvcompare.analysis.evidence import OnAllRows, gather_evidence
from cvcompare.analysis.figures import Figures
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import score_run
from cvcompare.analysis.verdicts import Decision, comparisons, decide
from cvcompare.data import PairedData, Unit, UnitColumn
from cvcompare.metrics import Undefined
from cvcompare.report import Segment

FEWEST_ROWS = 30


def compare_segments(
    whole: ScoredData, data: PairedData, on_all_rows: Sequence[OnAllRows], decision: Decision
) -> list[tuple[Segment, ...]]:
    """For each candidate its segments, worst first. The verdicts allow for all segments and candidates."""
    family, labels = [], []
    for column in data.columns(Unit.SEGMENT):
        scored, values = _split(whole, data, column)
        family += gather_evidence(scored, on_all_rows)
        own: Figures = {
            "value": values,
            "by": [column.name] * len(values),
            "undefined": _why_undefined(scored),
            "binds": [column.binds] * len(values),
        }
        labels += [own] * len(on_all_rows)
    found: list[list[Segment]] = [[] for _ in on_all_rows]
    for evidence, figures, own in zip(family, decide(family, decision), labels, strict=True):
        found[evidence.place - 1] += comparisons(Segment, evidence, figures | own)
    return [
        tuple(sorted(segments, key=lambda each: (math.isnan(each.gain), each.gain))) for segments in found
    ]


def _why_undefined(scored: ScoredData) -> list[str | None]:
    """For each segment in which the metric has no value, the reason."""
    reasons: list[str | None] = [None] * len(scored.parts)
    for part in np.flatnonzero(~scored.has_value).tolist():
        reasons[part] = "a model has no score there"
        try:
            for model in scored.data.models:
                score_run(scored.data, model.runs[0], scored.options.clip, scored.parts.slices[part])
        except Undefined as reason:
            reasons[part] = str(reason)
    return reasons


def _split(whole: ScoredData, data: PairedData, column: UnitColumn) -> tuple[ScoredData, list[str]]:
    """The data with a part for each value of the column, and those values."""
    codes = column.values.astype(np.min_scalar_type(len(column.labels)))  # Small integers sort in one pass.
    sizes = np.bincount(codes)[: len(column.labels)]  # A row with a higher code is in no segment.
    present, sizes = np.flatnonzero(sizes).tolist(), sizes[sizes > 0]
    sign = (
        np.array([data.segment_metrics[code].sign for code in present])
        if data.segment_metrics
        else data.metric.sign
    )
    may_test = (sizes / data.lines_per_row >= FEWEST_ROWS) | whole.options.per_split
    in_order = data.without(Unit.SEGMENT, Unit.SIZE).take(np.argsort(codes, kind="stable")[: sizes.sum()])
    scored = whole.on(in_order, sizes, sign=sign, may_test=may_test, are_segments=True)
    return scored, [column.labels[code] for code in present]
