"""The same comparison within each segment."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from cvcompare._util import progress
from cvcompare._util.arrays import Ints, lines_by_code
from cvcompare._util.parallel import in_threads
from cvcompare.analysis.evidence import ScoredData, gather_sides
from cvcompare.analysis.scoring import size_for_threads
from cvcompare.analysis.verdict import Decision, Evidence, decide_verdicts
from cvcompare.data import PairedData, Unit, UnitColumn
from cvcompare.report import Comparison, Segment

FEWEST_ROWS = 30


def compare_segments(scored: ScoredData, decision: Decision) -> list[tuple[Segment, ...]]:
    """For each candidate its segments, worst first. The verdicts allow for all segments and candidates."""
    found = list(_segments(scored.data))
    if not found:
        return []
    plain = _without_tables(scored.data)

    def weigh(segment: tuple[UnitColumn, int, Ints]) -> list[Evidence]:
        _, code, rows = segment
        task.done += len(rows)
        data = plain.take(rows)
        return _evidence(
            scored, replace(data, metric=data.segment_metrics[code]) if data.segment_metrics else data
        )

    with progress.task("Comparing segments", sum(len(rows) for _, _, rows in found)) as task:
        size = 10 * size_for_threads(scored.data) // len(found)
        family = [evidence for each in in_threads(weigh, found, size) for evidence in each]
    decided = decide_verdicts(family, decision)
    candidates = len(scored.models) - 1
    by_candidate = []
    for place in range(candidates):
        segments = [
            Segment(**vars(comparison), by=column.name, value=column.labels[code], binds=column.binds)
            for (column, code, _), comparison in zip(found, decided[place::candidates], strict=True)
        ]
        by_candidate.append(tuple(sorted(segments, key=lambda each: (math.isnan(each.gain), each.gain))))
    return by_candidate


def _segments(data: PairedData) -> Iterator[tuple[UnitColumn, int, Ints]]:
    for column in data.columns(Unit.SEGMENT):
        for code, rows in enumerate(lines_by_code(column.values, len(column.labels))):
            if len(rows):
                yield column, code, rows


def _without_tables(data: PairedData) -> PairedData:
    """A segment is checked fold by fold, but has no table of folds."""
    data = data.without(Unit.SEGMENT, Unit.SIZE)
    units = (replace(column, labels=()) if column.kind is Unit.FOLD else column for column in data.units)
    return replace(data, units=tuple(units))


def _evidence(scored: ScoredData, data: PairedData) -> list[Evidence]:
    if scored.design.method == "welch":  # The segments may have different numbers of runs.
        models = (replace(m, runs=tuple(run for run in m.runs if not np.isnan(run[0]))) for m in data.models)
        data = replace(data, models=tuple(models))
    part = scored.on(data)
    if part is None:
        return [Evidence(_undefined(data, model.name)) for model in data.models[1:]]
    if scored.design.per_split or _distinct_rows(data) >= FEWEST_ROWS:
        return gather_sides(part, in_full=False).whole
    described = replace(part, design=replace(part.design, method=None), data=data.without(Unit.PUBLIC))
    return [replace(evidence, identical=False) for evidence in gather_sides(described, in_full=False).whole]


def _distinct_rows(data: PairedData) -> float:
    return len(data) / data.lines_per_row


def _undefined(data: PairedData, candidate: str) -> Comparison:
    return Comparison(
        baseline=data.models[0].name,
        candidate=candidate,
        n=len(data),
        baseline_score=math.nan,
        candidate_score=math.nan,
        gain=math.nan,
    )
