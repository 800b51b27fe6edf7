"""Which of the statistics the options call for, on one metric."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from cvcompare.analysis import datasets, leaderboard
from cvcompare.analysis.evidence import Evidence, OnAllRows, gather_evidence
from cvcompare.analysis.power import rows_to_settle
from cvcompare.analysis.scored import ScoredData, method_for_splits, score_data
from cvcompare.analysis.searching import features_to_search, weak_spots
from cvcompare.analysis.segments import compare_segments
from cvcompare.analysis.verdicts import Decision, comparisons, decide
from cvcompare.analysis.worst import worst_rows
from cvcompare.data import PairedData, ReadNotes, Unit, UnitColumn
from cvcompare.errors import InputError
from cvcompare.metrics import Undefined
from cvcompare.options import Options
from cvcompare.report import Comparison, Gap, Segment


@dataclass(frozen=True)
class Outcome:
    """What the comparisons came to.

    Attributes:
        scored: All the units, with the models in the order of the report.
        method: The test on the whole.
        gaps: Each model's public score against its local one.
        mean_ranks: Across data sets: each model's.
        cliques: Across data sets: the first and last of each run of models that no test tells apart.
        within: Across data sets: the test within each.
        by: The columns of the segments.
        searched: The columns that --by auto searched.
    """

    scored: ScoredData
    comparisons: list[Comparison]
    method: str | None
    gaps: list[Gap | None] = field(default_factory=list)
    mean_ranks: list[float] = field(default_factory=list)
    cliques: tuple[tuple[int, int], ...] = ()
    within: str | None = None
    by: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()


def compare_models(data: PairedData, notes: ReadNotes, options: Options, decision: Decision) -> Outcome:
    """Score the models, and compare each candidate with the baseline."""
    try:
        if options.per_split and data.columns(Unit.SEGMENT):
            return _compare_data_sets(data, options, decision)
        features = features_to_search(data, options)
        outcome = _compare_units(score_data(data.without(Unit.FEATURE), options), features, decision)
        return _with_worst_rows(outcome, options.worst, notes) if options.worst else outcome
    except Undefined as reason:
        raise InputError(
            f"The {data.metric.label} cannot be compared here: {reason}.",
            "Check the values, or choose another --metric.",
        ) from None


def _decided(family: Sequence[Evidence], decision: Decision) -> list[Comparison]:
    """For evidence on one part. Nothing, if the metric has no value there."""
    if not family or not family[0].scored.has_value[0]:
        return []
    decided = decide(family, decision, ranked=family[0].scored.data.ranked)
    return [
        comparisons(Comparison, evidence, figures)[0]
        for evidence, figures in zip(family, decided, strict=True)
    ]


def _compare_units(scored: ScoredData, features: list[UnitColumn], decision: Decision) -> Outcome:
    scored = scored.ranked() if scored.data.ranked else scored
    data, options, evidence = scored.data, scored.options, gather_evidence(scored)
    found, on_all_rows = _decided(evidence, decision), [each.on_all_rows for each in evidence]
    gaps: list[Gap | None] = []
    if options.public_size:
        found, gaps = leaderboard.with_public_size(scored, found)
    elif (is_public := data.values(Unit.PUBLIC)) is not None:
        local = _decided([each.local for each in evidence if each.local], decision)
        public = (
            _decided(gather_evidence(scored.subset(is_public)[0], on_all_rows), decision)
            if is_public.any()
            else []
        )
        found, gaps = leaderboard.with_public_rows(scored, is_public, (found, local, public))
    if features:
        spots = weak_spots(scored, features, on_all_rows[0].counted)
        data = replace(data, units=(*data.without(Unit.SEGMENT).units, *spots))
    if data.columns(Unit.SEGMENT):
        found = _with_segments(found, compare_segments(scored, data, on_all_rows, decision))
    if options.per_split:
        return Outcome(scored, found, scored.method)
    found = [replace(each, rows_needed=rows_to_settle(each, data, decision)) for each in found]
    has_runs = any(model.run_spread for model in scored.models)
    method, by = "runs" if has_runs else scored.method, _names(data.columns(Unit.SEGMENT))
    return Outcome(scored, found, method, gaps, by=by, searched=_names(features))


def _names(columns: list[UnitColumn]) -> tuple[str, ...]:
    return tuple(column.name for column in columns)


def _compare_data_sets(data: PairedData, options: Options, decision: Decision) -> Outcome:
    scored = replace(score_data(datasets.means_by_segment(data), options), method=None)
    ranks, order = datasets.mean_ranks(scored.data), list(range(len(data.models)))
    if data.ranked:
        order.sort(key=lambda place: (ranks[place], -scored.data.metric.sign * scored.models[place].value))
    scored = scored.with_models(order)
    outcome = Outcome(scored, _decided(gather_evidence(scored), decision), None)
    on_all_rows = [OnAllRows()] * len(outcome.comparisons)
    if options.independent:
        found, cliques = datasets.test_across(scored.data, outcome.comparisons, decision.level)
        outcome = Outcome(scored, found, datasets.method_for(scored.data), cliques=cliques)
    within = method_for_splits(replace(options, independent=False))
    by_split = replace(data, models=tuple(data.models[place] for place in order))
    segments = compare_segments(replace(scored, method=within), by_split, on_all_rows, decision)
    return replace(
        outcome,
        comparisons=_with_segments(outcome.comparisons, segments),
        mean_ranks=[ranks[place] for place in order],
        within=within,
        by=_names(data.columns(Unit.SEGMENT)),
    )


def _with_segments(found: list[Comparison], segments: list[tuple[Segment, ...]]) -> list[Comparison]:
    return [replace(each, segments=own) for each, own in zip(found, segments, strict=True)]


def _with_worst_rows(outcome: Outcome, count: int, notes: ReadNotes) -> Outcome:
    found = []
    for place, comparison in enumerate(outcome.comparisons, 1):
        found.append(replace(comparison, worst=worst_rows(outcome.scored, place, count, notes)))
    return replace(outcome, comparisons=found)
