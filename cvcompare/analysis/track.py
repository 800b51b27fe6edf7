"""The gap between public and local scores, over all of an entrant's submissions."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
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
from cvcompare.analysis.selection import two_picks
from cvcompare.data import LogLine
from cvcompare.metrics import COMPUTED, Predictions, Undefined
from cvcompare.report import Gap, Submission, Track


def follow_gap(log: Sequence[LogLine], sign: int, scored: ScoredData | None = None) -> Track:
    """With `scored`, the local scores come from its rows, and each gap is set against sampling noise."""
    from_rows = _local_scores(scored)
    submissions = [_submission(line, from_rows.get(line.name, line.local)) for line in log]
    local, public, gaps = (_figures(submissions, key) for key in ("local", "public", "gap"))
    by_local, by_public = _best_first(local, sign), _best_first(public, sign)
    reference = next((name for name in by_local if name in from_rows and name in public), None)
    picks: tuple[str, ...] | None = () if scored else None
    if scored and reference:
        scored = _with_public_scores(scored, public, reference)
        judged = _gaps_in_gain(log, scored)
        submissions = _set_against_noise(submissions, reference, judged)
        picks = _picks(scored, submissions, judged, leads_on_both=by_public[0] == reference)
    correlation = _rank_correlation([(local[name], public[name]) for name in gaps])
    track = Track(
        best_local=next(iter(by_local), None),
        best_public=next(iter(by_public), None),
        usual_gap=median(gaps.values()) if gaps else None,
        rank_correlation=correlation,
        submissions=tuple(submissions),
        picks=picks,
        reference=reference,
        ranks_disagree=correlation is not None and correlation <= 0,
        runner_up=next(iter(by_local[1:]), None),
        oddest=_oddest(gaps),
    )
    return _with_advice(track, sign)


def _local_scores(scored: ScoredData | None) -> dict[str, float]:
    return {model.name: model.value for model in scored.models} if scored else {}


def _picks(
    scored: ScoredData, submissions: Sequence[Submission], gaps: dict[str, Gap], *, leads_on_both: bool
) -> tuple[str, ...]:
    """The reference comes first among the models. If it leads on both scores, it is kept whatever its gap."""
    kept = {scored.models[0].name} if leads_on_both else set()
    eligible = [each for each in submissions if not each.suspect or each.name in kept]
    return two_picks(scored, [gap.local_se or 0.0 for gap in gaps.values()], _figures(eligible, "public"))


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
    passed_over = bool(track.picks) and track.best_local not in (track.picks or ())
    is_odd = track.best_local in track.suspects
    trusted = not any((suspect, outscored, beaten, passed_over, is_odd, track.ranks_disagree))
    return replace(track, best_local_suspect=suspect, outscored=outscored, trusted=trusted)


def _falls_short(track: Track, sign: int) -> bool:
    """Whether the best local score is the odd one out on the leaderboard, as that of a leak would be."""
    gaps, best = _figures(track.submissions, "gap"), track.best_local
    if best is None or best not in gaps or best == track.best_public or len(gaps) < 3:
        return False
    leads = {name: sign * (gap - gaps[best]) for name, gap in gaps.items() if name != best}
    if best == track.reference:
        return best in track.suspects and median(leads.values()) > 0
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


def _with_public_scores(scored: ScoredData, public: Collection[str], reference: str) -> ScoredData:
    """Only the models that have one, with the reference first."""
    places = [place for place, model in enumerate(scored.models) if model.name in public]
    return scored.with_models(sorted(places, key=lambda place: scored.models[place].name != reference))


def _gaps_in_gain(log: Sequence[LogLine], scored: ScoredData) -> dict[str, Gap]:
    """For each model but the first: its public gain over that one, against its local gain."""
    public = {line.name: line.public for line in log if line.public is not None}
    # The data chose the reference, so any pair of the submissions could have come up.
    board = hidden_board(scored, max(1, math.comb(len(scored.models), 2)))

    def judge(place: int) -> tuple[str, Gap]:
        pair = pair_models(scored, place)
        typed = [public[pair.baseline.name], public[pair.candidate.name]]
        gain, error = float(pair.gain.value[0]), error_of_gain(scored, pair)
        return pair.candidate.name, board.gap_in_gain(gain, error, scored.data.metric.sign, typed)

    return dict(in_threads(judge, range(1, len(scored.models)), size_for_threads(scored.data)))


def _set_against_noise(
    submissions: list[Submission], reference: str, gaps: dict[str, Gap]
) -> list[Submission]:
    """A gap that is beyond noise is suspect. But if most are, on one side, the reference is the odd one."""
    sides = Counter(np.sign(gap.gap or 0) for gap in gaps.values() if gap.beyond_noise)
    is_odd = max(sides.values(), default=0) > max(1, len(gaps) / 2)
    judged: dict[str, dict[str, Any]] = {
        name: {
            "beyond_noise": gap.beyond_noise,
            "suspect": gap.beyond_noise and not is_odd,
            "reach": gap.reach,
        }
        for name, gap in gaps.items()
    }
    judged[reference] = {"beyond_noise": False, "suspect": is_odd, "reach": 0.0}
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
