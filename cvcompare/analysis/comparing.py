"""Which of the statistics a request calls for, on one metric."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from cvcompare._util.parallel import side_by_side
from cvcompare.analysis import datasets, leaderboard
from cvcompare.analysis.design import Design, design_of_splits
from cvcompare.analysis.evidence import ScoredData, gather_evidence, gather_sides, score_data, worst_rows
from cvcompare.analysis.scoring import size_for_threads
from cvcompare.analysis.segments import compare_segments
from cvcompare.analysis.verdict import Decision, decide_verdicts
from cvcompare.data import PairedData, ReadNotes, Unit
from cvcompare.errors import InputError
from cvcompare.metrics import Undefined
from cvcompare.options import Options
from cvcompare.report import Comparison, Gap, Segment, Split
from cvcompare.stats import power


@dataclass(frozen=True)
class Outcome:
    scored: ScoredData
    comparisons: list[Comparison]
    method: str | None
    gaps: list[Gap | None] = field(default_factory=list)
    mean_ranks: list[float] = field(default_factory=list)
    cliques: tuple[tuple[int, int], ...] = ()
    within: str | None = None


def compare_models(data: PairedData, notes: ReadNotes, options: Options, decision: Decision) -> Outcome:
    """Score the models, and compare each candidate with the baseline."""
    try:
        if options.per_split and data.columns(Unit.SEGMENT):
            return _compare_data_sets(data, options, decision)
        outcome = _compare_units(score_data(data, options), decision, options)
        return _with_worst_rows(outcome, options.worst, notes) if options.worst else outcome
    except Undefined as reason:
        raise InputError(
            f"The {data.metric.label} cannot be compared here: {reason}.",
            "Check the values, or choose another --metric.",
        ) from None


def _compare_units(scored: ScoredData, decision: Decision, options: Options) -> Outcome:
    scored = scored.ranked() if scored.data.ranked else scored
    data, alpha = scored.data, 1 - decision.level
    sides, segments = side_by_side(
        partial(gather_sides, scored, in_full=True),
        partial(compare_segments, scored, decision),
        size_for_threads(data) if data.columns(Unit.SEGMENT) else 0,
    )
    found, local, public = (
        decide_verdicts(side, decision, ranked=data.ranked)
        for side in (sides.whole, sides.local, sides.public)
    )
    gaps: list[Gap | None] = []
    if options.public_size:
        hidden = leaderboard.hidden_board(scored, options.public_size, alpha)
        found, gaps = leaderboard.with_public_size(scored, found, hidden, options.public_scores)
    elif (is_public := data.values(Unit.PUBLIC)) is not None:
        found, gaps = leaderboard.with_public_rows(scored, is_public, (found, local, public), alpha)
    if not scored.design.per_split:
        found = [replace(each, rows_needed=_rows_needed(each, data, decision)) for each in found]
    has_runs = not scored.design.per_split and any(model.run_spread for model in scored.models)
    method = "runs" if has_runs else scored.design.method
    return Outcome(scored, _with_segments(found, segments), method, gaps)


def _compare_data_sets(data: PairedData, options: Options, decision: Decision) -> Outcome:
    scored = score_data(datasets.means_by_segment(data), options)
    scored = replace(scored, design=Design(None, per_split=True))
    ranks, order = datasets.mean_ranks(scored.data), list(range(len(data.models)))
    if data.ranked:
        order.sort(key=lambda place: (ranks[place], -scored.data.metric.sign * scored.models[place].value))
    scored = scored.reordered(order)
    outcome = Outcome(scored, decide_verdicts(gather_evidence(scored), decision), None)
    if options.independent:
        across = datasets.test_across(scored.data, outcome.comparisons, decision.level)
        outcome = Outcome(
            scored, across.comparisons, datasets.method_for(scored.data), cliques=across.cliques
        )
    within = design_of_splits(replace(options, independent=False))
    by_split = replace(
        scored, data=replace(data, models=tuple(data.models[at] for at in order)), design=within
    )
    return replace(
        outcome,
        comparisons=_with_segments(outcome.comparisons, compare_segments(by_split, decision)),
        mean_ranks=[ranks[place] for place in order],
        within=within.method,
    )


def _with_segments(comparisons: list[Comparison], segments: list[tuple[Segment, ...]]) -> list[Comparison]:
    if not segments:
        return comparisons
    return [replace(each, segments=own) for each, own in zip(comparisons, segments, strict=True)]


def _with_worst_rows(outcome: Outcome, count: int, notes: ReadNotes) -> Outcome:
    found = []
    for comparison, candidate in zip(outcome.comparisons, outcome.scored.models[1:], strict=True):
        rows = worst_rows(outcome.scored, candidate, count)
        if rows is None:
            return outcome
        ids = notes.name_rows(np.array([row[0] for row in rows], np.intp))
        worst = tuple(Split(name, *row[1:]) for name, row in zip(ids, rows, strict=True))
        found.append(replace(comparison, worst=worst))
    return replace(outcome, comparisons=found)


def _rows_needed(comparison: Comparison, data: PairedData, decision: Decision) -> int | None:
    """How many rows would settle the gate that was asked for or, without one, the verdict."""
    test, gain, margin = comparison.test, comparison.gain, comparison.margin
    if (
        test is None
        or test.se is None
        or test.method == "runs"
        or comparison.doubts
        or comparison.gate_doubts
    ):
        return None
    if "better" in decision.gates:
        distance = 0 if comparison.verdict == "better" else gain - margin
    elif "not-worse" in decision.gates:
        distance = 0 if comparison.not_worse else gain + margin
    else:
        distance = abs(abs(gain) - margin) if comparison.verdict == "undecided" else 0
    rows = comparison.n / data.lines_per_row
    needed = power.rows_needed(max(0, distance), test.se * math.sqrt(rows), 1 - decision.level)
    # The formula knows nothing of exact tests or of several comparisons, and may ask for rows already there.
    return needed if needed and needed > rows else None
