"""The gap between public and local scores, over all of an entrant's submissions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median, quantiles
from typing import Any

import numpy as np

from cvcompare._util.parallel import in_threads
from cvcompare.analysis.design import error_of_gain
from cvcompare.analysis.leaderboard import hidden_board
from cvcompare.analysis.paired import pair_models
from cvcompare.analysis.scored import ScoredData
from cvcompare.analysis.scoring import size_for_threads
from cvcompare.data import LogLine
from cvcompare.metrics import COMPUTED, Predictions, Undefined
from cvcompare.report import Submission, Track


def follow_gap(log: Sequence[LogLine], sign: int, scored: ScoredData | None = None) -> Track:
    """With `scored`, the local scores come from its rows, and each gap is set against sampling noise."""
    from_rows = {model.name: model.value for model in scored.models} if scored else {}
    submissions = [_submission(line, from_rows.get(line.name, line.local)) for line in log]
    local, public, gaps = (_figures(submissions, key) for key in ("local", "public", "gap"))
    by_local, by_public = _best_first(local, sign), _best_first(public, sign)
    reference = next((name for name in by_local if name in from_rows and name in public), None)
    if scored and reference:
        submissions = _set_against_noise(log, submissions, reference, scored)
    correlation = _rank_correlation([(local[name], public[name]) for name in gaps])
    track = Track(
        best_local=next(iter(by_local), None),
        best_public=next(iter(by_public), None),
        usual_gap=median(gaps.values()) if gaps else None,
        rank_correlation=correlation,
        submissions=tuple(submissions),
        reference=reference,
        ranks_disagree=correlation is not None and correlation <= 0,
        runner_up=next(iter(by_local[1:]), None),
        oddest=_oddest(gaps),
    )
    return _with_advice(track, sign)


def _figures(submissions: Sequence[Submission], key: str) -> dict[str, float]:
    """One figure of each submission that has it, by name."""
    return {each.name: getattr(each, key) for each in submissions if getattr(each, key) is not None}


def _best_first(scores: dict[str, float], sign: int) -> list[str]:
    return sorted(scores, key=lambda name: -sign * scores[name])


def _oddest(gaps: dict[str, float]) -> str | None:
    if len(gaps) < 3 or len({round(gap, 12) for gap in gaps.values()}) == 1:
        return None
    usual = median(gaps.values())
    return max(gaps, key=lambda name: abs(gaps[name] - usual))


def _with_advice(track: Track, sign: int) -> Track:
    """Whether the best local submission can be trusted."""
    suspect = _falls_short(track, sign)
    outscored = track.reference is None and _is_outscored(track, sign)
    beaten = track.rival is not None and track.rival.beyond_noise
    trusted = not any((suspect, outscored, beaten, track.ranks_disagree))
    return replace(track, best_local_suspect=suspect, outscored=outscored, trusted=trusted)


def _falls_short(track: Track, sign: int) -> bool:
    """Whether the best local score is the odd one out on the leaderboard, as that of a leak would be."""
    gaps, best = _figures(track.submissions, "gap"), track.best_local
    if best is None or best not in gaps or best == track.best_public or len(gaps) < 3:
        return False
    leads = {name: sign * (gap - gaps[best]) for name, gap in gaps.items() if name != best}
    if best == track.reference:
        return sum(leads[name] > 0 for name in track.beyond_noise) > len(leads) / 2
    # With no rows to tell the noise from, the other gaps are the only measure of it.
    if len(leads) < 4:
        return False
    low, middle, high = quantiles(leads.values())
    return middle > 3 * (high - low)


def _is_outscored(track: Track, sign: int) -> bool:
    """Whether most of three or more others beat the best local submission on the leaderboard."""
    public, best = _figures(track.submissions, "public"), track.best_local
    if best is None or best not in public or len(public) < 4:
        return False
    return sum(sign * (score - public[best]) > 0 for score in public.values()) >= len(public) / 2


def _submission(line: LogLine, local: float | None) -> Submission:
    public = None if line.public is None else float(line.public)
    return Submission(line.name, local, public, None if public is None or local is None else public - local)


def _set_against_noise(
    log: Sequence[LogLine],
    submissions: list[Submission],
    reference: str,
    scored: ScoredData,
) -> list[Submission]:
    public = {line.name: line.public for line in log if line.public is not None}
    places = [place for place, model in enumerate(scored.models) if model.name in public]
    places.sort(key=lambda place: scored.models[place].name != reference)
    # The data chose the reference, so any pair of the submissions could have come up.
    board, scored = hidden_board(scored, max(1, math.comb(len(places), 2))), scored.with_models(places)

    def judge(place: int) -> tuple[str, dict[str, Any]]:
        pair = pair_models(scored, place)
        typed = [public[reference], public[pair.candidate.name]]
        gap = board.gap_in_gain(
            float(pair.gain.value[0]), error_of_gain(scored, pair), scored.data.metric.sign, typed
        )
        return pair.candidate.name, {"beyond_noise": gap.beyond_noise, "reach": gap.reach}

    judged = dict(in_threads(judge, range(1, len(places)), size_for_threads(scored.data)))
    judged[reference] = {"beyond_noise": False, "reach": 0.0}
    return [replace(each, **judged.get(each.name, {})) for each in submissions]


def _rank_correlation(scores: Sequence[tuple[float, float]]) -> float | None:
    spearman = COMPUTED["spearman"].score
    if len(scores) < 3 or spearman is None:
        return None
    local, public = np.array(scores).T
    try:
        return spearman(Predictions(local, public)).value
    except Undefined:
        return None
