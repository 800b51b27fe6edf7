"""Public against local: how far the two may differ by sampling alone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from cvcompare._util.arrays import Mask
from cvcompare.analysis.design import error_of_score
from cvcompare.analysis.scored import ScoredData
from cvcompare.report import Comparison, Gap, SamplingError
from cvcompare.stats.differences import TIE
from cvcompare.stats.distributions import cdf, critical


@dataclass(frozen=True)
class Board:
    """The sizes of the rows that were scored, and of the public and the local ones."""

    n: int
    public_rows: float
    local_rows: int
    alpha: float

    def gap(self, public: float | None, local: float, error: SamplingError | None, rounding: float) -> Gap:
        """`error` is that of the figure on all n rows."""
        gap = None if public is None else public - local
        if error is None:
            return Gap(public, local, gap, None, None, None, None)
        spread = error.se * math.sqrt(self.n)
        public_se, local_se = spread / math.sqrt(self.public_rows), spread / math.sqrt(self.local_rows)
        se = math.hypot(public_se, local_se)
        reach = float(critical(self.alpha, error.df)) * se + rounding
        beyond_noise = None if gap is None else abs(gap) > reach
        return Gap(public, local, gap, public_se, local_se, se, beyond_noise, reach)

    def gap_in_gain(
        self, gain: float, error: SamplingError | None, sign: int, typed: Sequence[Decimal]
    ) -> Gap:
        """The public gain less the local one. `typed` are the two public scores, the baseline's first."""
        public_gain = float(sign * (typed[1] - typed[0])) + 0.0 if typed else None
        return self.gap(public_gain, gain, error, sum(map(_half_a_digit, typed)))

    def looks_worse(self, comparison: Comparison) -> float | None:
        error = comparison.sampling_error
        if not comparison.gain or error is None:
            return None
        public_se = error.se * math.sqrt(self.n / self.public_rows)
        return float(cdf(-abs(comparison.gain) / public_se)) if public_se else 0.0


def hidden_board(scored: ScoredData, comparisons: int = 1) -> Board:
    """Every row is local, and stands in for public rows whose labels are hidden."""
    data, options = scored.data, scored.options
    assert options.public_size is not None
    return Board(
        len(data), options.public_size * data.lines_per_row, len(data), (1 - options.level) / comparisons
    )


def with_public_rows(
    scored: ScoredData, public: Mask, sides: Sequence[list[Comparison]]
) -> tuple[list[Comparison], list[Gap | None]]:
    """The host's view. `sides` are the comparisons on all, local and public rows. Also each model's gap."""
    whole, locals_, publics = sides
    count = int(np.count_nonzero(public))
    board = Board(len(public), count, len(public) - count, 1 - scored.options.level)
    found = []
    for place, comparison in enumerate(whole):
        on_public, on_local = publics[place] if publics else None, locals_[place] if locals_ else None
        gap, error = None, comparison.sampling_error
        if on_public and on_local:
            gap = board.gap(on_public.gain, on_local.gain, error, error.rounding if error else 0)
        looks_worse = board.looks_worse(comparison) if count else None
        found.append(replace(comparison, public=on_public, local=on_local, gap=gap, looks_worse=looks_worse))
    if not publics or not locals_:
        return found, [None] * len(scored.models)
    scores = zip(scored.models, _scores(publics), _scores(locals_), strict=True)
    return found, [board.gap(a, b, error_of_score(scored, model), TIE * abs(b)) for model, a, b in scores]


def _scores(side: list[Comparison]) -> list[float]:
    return [side[0].baseline_score, *(comparison.candidate_score for comparison in side)]


def with_public_size(
    scored: ScoredData, comparisons: list[Comparison]
) -> tuple[list[Comparison], list[Gap | None]]:
    """The entrant's view, with the two public scores if they were typed. Also each model's gap."""
    board, typed, sign = hidden_board(scored), scored.options.public_scores, scored.data.metric.sign
    found = [
        replace(
            each,
            gap=board.gap_in_gain(each.gain, each.sampling_error, sign, typed),
            looks_worse=board.looks_worse(each),
        )
        for each in comparisons
    ]
    gaps: list[Gap | None] = []
    for place, model in enumerate(scored.models):
        public, rounding = (float(typed[place]), _half_a_digit(typed[place])) if typed else (None, 0.0)
        gaps.append(board.gap(public, model.value, error_of_score(scored, model), rounding))
    return found, gaps


def _half_a_digit(score: Decimal) -> float:
    return 0.5 * 10.0 ** min(100, int(score.as_tuple().exponent))
