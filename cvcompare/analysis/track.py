"""The gap between public and local scores, over all of an entrant's submissions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median, quantiles

import numpy as np

from cvcompare.analysis.evidence import ScoredData, gather_evidence
from cvcompare.analysis.leaderboard import gain_gap, hidden_board
from cvcompare.data import LogLine
from cvcompare.metrics import COMPUTED, Predictions, Undefined
from cvcompare.report import Submission, Track


def follow_gap(
    log: Sequence[LogLine], sign: int, scored: ScoredData | None, public_size: int | None, alpha: float
) -> Track:
    """With `scored`, the local scores come from its rows, and each gap is set against sampling noise."""
    from_rows = {model.name: model.value for model in scored.models} if scored else {}
    submissions = [_submission(line, from_rows.get(line.name, line.local)) for line in log]
    with_local = [each for each in submissions if each.local is not None]
    with_public = [each for each in submissions if each.public is not None]
    with_both = [each for each in submissions if each.gap is not None]
    reference = None
    if scored and public_size:
        judged = [each for each in with_both if each.name in from_rows]
        reference = max(judged, key=lambda each: sign * (each.local or 0), default=None)
        if reference:
            submissions = _set_against_noise(log, submissions, reference.name, scored, public_size, alpha)
    best_local = max(with_local, key=lambda each: sign * (each.local or 0), default=None)
    best_public = max(with_public, key=lambda each: sign * (each.public or 0), default=None)
    track = Track(
        best_local=best_local.name if best_local else None,
        best_public=best_public.name if best_public else None,
        usual_gap=median(each.gap or 0.0 for each in with_both) if with_both else None,
        rank_correlation=_rank_correlation(with_both),
        submissions=tuple(submissions),
        reference=reference.name if reference else None,
    )
    outscored = reference is None and _is_outscored(track, sign)
    return replace(track, best_local_suspect=_falls_short(track, sign), outscored=outscored)


def _falls_short(track: Track, sign: int) -> bool:
    """Whether the best local score is the odd one out on the leaderboard, as that of a leak would be."""
    gaps = {each: each.gap for each in track.submissions if each.gap is not None}
    best = next((each for each in gaps if each.name == track.best_local), None)
    if best is None or best.name == track.best_public or len(gaps) < 3:
        return False
    leads = {each: sign * (gap - gaps[best]) for each, gap in gaps.items() if each is not best}
    if best.name == track.reference:
        return sum(bool(each.beyond_noise) and lead > 0 for each, lead in leads.items()) > len(leads) / 2
    # With no rows to tell the noise from, the other gaps are the only measure of it.
    if len(leads) < 4:
        return False
    low, middle, high = quantiles(leads.values())
    return middle > 3 * (high - low)


def _is_outscored(track: Track, sign: int) -> bool:
    """Whether most of three or more others beat the best local submission on the leaderboard."""
    public = {each.name: sign * each.public for each in track.submissions if each.public is not None}
    if track.best_local not in public or len(public) < 4:
        return False
    return sum(score > public[track.best_local] for score in public.values()) >= len(public) / 2


def _submission(line: LogLine, local: float | None) -> Submission:
    public = None if line.public is None else float(line.public)
    return Submission(line.name, local, public, None if public is None or local is None else public - local)


def _set_against_noise(
    log: Sequence[LogLine],
    submissions: list[Submission],
    reference: str,
    scored: ScoredData,
    public_size: int,
    alpha: float,
) -> list[Submission]:
    public = {line.name: line.public for line in log if line.public is not None}
    places = [place for place, model in enumerate(scored.models) if model.name in public]
    places.sort(key=lambda place: scored.models[place].name != reference)
    # The data chose the reference, so any pair of the submissions could have come up.
    board = hidden_board(scored, public_size, alpha / max(1, math.comb(len(places), 2)))
    gaps = {
        each.candidate: gain_gap(
            board, each, scored.data.metric.sign, [public[reference], public[each.candidate]]
        )
        for each in (evidence.comparison for evidence in gather_evidence(scored.reordered(places)))
    }
    judged = []
    for each in submissions:
        if gap := gaps.get(each.name):
            each = replace(each, beyond_noise=gap.beyond_noise, reach=gap.reach)
        judged.append(replace(each, beyond_noise=False, reach=0.0) if each.name == reference else each)
    return judged


def _rank_correlation(submissions: Sequence[Submission]) -> float | None:
    spearman = COMPUTED["spearman"].score
    if len(submissions) < 3 or spearman is None:
        return None
    local, public = np.array([[each.local, each.public] for each in submissions], float).T
    try:
        return spearman(Predictions(local, public)).value
    except Undefined:
        return None
