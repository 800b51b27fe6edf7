"""Public against local: how far the two may differ by sampling alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from cvcompare._util.arrays import Mask
from cvcompare.analysis.evidence import ScoredData
from cvcompare.report import Comparison, Gap
from cvcompare.stats import inference
from cvcompare.stats.differences import TIE
from cvcompare.stats.inference import StandardError


@dataclass(frozen=True)
class Board:
    """The sizes of the rows that were scored, and of the public and the local ones."""

    n: int
    public_rows: float
    local_rows: int
    alpha: float

    def gap(self, public: float | None, local: float, error: StandardError | None, rounding: float) -> Gap:
        gap = None if public is None else public - local
        if error is None:
            return Gap(public, local, gap, None, None, None, None)
        spread = error.se * math.sqrt(self.n)
        public_se, local_se = spread / math.sqrt(self.public_rows), spread / math.sqrt(self.local_rows)
        se = math.hypot(public_se, local_se)
        reach = inference.critical(self.alpha, error.df) * se + rounding
        beyond_noise = None if gap is None else abs(gap) > reach
        return Gap(public, local, gap, public_se, local_se, se, beyond_noise, reach)

    def looks_worse(self, comparison: Comparison) -> float | None:
        error = gain_error(comparison)
        if not comparison.gain or error is None:
            return None
        public_se = error.se * math.sqrt(self.n / self.public_rows)
        return inference.cdf(-abs(comparison.gain) / public_se) if public_se else 0.0


def gain_error(comparison: Comparison) -> StandardError | None:
    """Zero where the differences do not vary, and unknown where there are too few to tell."""
    return comparison.unit_error and StandardError(*comparison.unit_error)


def hidden_board(scored: ScoredData, public_size: int, alpha: float) -> Board:
    """Every row is local, and stands in for public rows whose labels are hidden."""
    return Board(len(scored.data), public_size * scored.data.lines_per_row, len(scored.data), alpha)


def with_public_rows(
    scored: ScoredData, public: Mask, sides: Sequence[list[Comparison]], alpha: float
) -> tuple[list[Comparison], list[Gap | None]]:
    """The host's view. `sides` are the comparisons on all, local and public rows. Also each model's gap."""
    whole, locals_, publics = sides
    count = int(np.count_nonzero(public))
    board = Board(len(public), count, len(public) - count, alpha)
    found = []
    for place, comparison in enumerate(whole):
        on_public, on_local = publics[place] if publics else None, locals_[place] if locals_ else None
        gap = None
        if on_public and on_local:
            float_noise = TIE * max(abs(comparison.baseline_score), abs(comparison.candidate_score))
            gap = board.gap(on_public.gain, on_local.gain, gain_error(comparison), float_noise)
        looks_worse = board.looks_worse(comparison) if count else None
        found.append(replace(comparison, public=on_public, local=on_local, gap=gap, looks_worse=looks_worse))
    if not publics or not locals_:
        return found, [None] * len(scored.models)
    scores = zip(scored.models, _scores(publics), _scores(locals_), strict=True)
    return found, [board.gap(a, b, scored.own_error(model), TIE * abs(b)) for model, a, b in scores]


def _scores(side: list[Comparison]) -> list[float]:
    return [side[0].baseline_score, *(comparison.candidate_score for comparison in side)]


def with_public_size(
    scored: ScoredData, comparisons: list[Comparison], board: Board, typed: Sequence[Decimal]
) -> tuple[list[Comparison], list[Gap | None]]:
    """The entrant's view, with the two public scores if they were `typed`. Also each model's gap."""
    sign = scored.data.metric.sign
    found = [
        replace(each, gap=gain_gap(board, each, sign, typed), looks_worse=board.looks_worse(each))
        for each in comparisons
    ]
    gaps: list[Gap | None] = []
    for place, model in enumerate(scored.models):
        public, rounding = (float(typed[place]), half_a_digit(typed[place])) if typed else (None, 0.0)
        gaps.append(board.gap(public, model.value, scored.own_error(model), rounding))
    return found, gaps


def gain_gap(board: Board, comparison: Comparison, sign: int, typed: Sequence[Decimal]) -> Gap:
    """The public gain less the local one. `typed` are the baseline's and the candidate's public scores."""
    public_gain = float(sign * (typed[1] - typed[0])) + 0.0 if typed else None
    return board.gap(public_gain, comparison.gain, gain_error(comparison), sum(map(half_a_digit, typed)))


def half_a_digit(score: Decimal) -> float:
    return 0.5 * 10.0 ** min(100, int(score.as_tuple().exponent))
