"""Public against local: how far the two may differ by sampling alone."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from cvcompare.arrays import Mask
from cvcompare.parallel import in_threads
from cvcompare.report import Comparison, Gap
from cvcompare.stats import inference
from cvcompare.stats.compare import Contest, comparisons
from cvcompare.stats.inference import Uncertainty
from cvcompare.stats.paired import TIE
from cvcompare.stats.verdict import confirmed_locally


@dataclass(frozen=True)
class _Board:
    n: int
    public_rows: float
    local_rows: int
    level: float

    def gap(self, public: float | None, local: float, noise: Uncertainty | None, rounding: float) -> Gap:
        gap = None if public is None else public - local
        if noise is None:
            return Gap(public, local, gap, None, None, None, None)
        spread = noise.se * math.sqrt(self.n)
        public_se, local_se = spread / math.sqrt(self.public_rows), spread / math.sqrt(self.local_rows)
        se = math.hypot(public_se, local_se)
        reach = inference.critical(self.level, noise.df) * se + rounding
        return Gap(
            public, local, gap, public_se, local_se, se, None if gap is None else abs(gap) > reach, reach
        )

    def looks_worse(self, comparison: Comparison) -> float | None:
        noise = gain_noise(comparison)
        if not comparison.gain or noise is None:
            return None
        public_se = noise.se * math.sqrt(self.n / self.public_rows)
        return inference.below(-abs(comparison.gain) / public_se) if public_se else 0.0


def gain_noise(comparison: Comparison) -> Uncertainty | None:
    """Zero where the differences do not vary, and unknown where there are too few to tell."""
    if test := comparison.test:
        return Uncertainty(test.se, test.df)
    return None if comparison.paired_se is None else Uncertainty(0.0, None)


def _float_noise(comparison: Comparison) -> float:
    return TIE * max(abs(comparison.baseline_score), abs(comparison.candidate_score))


def with_public_rows(field: Contest) -> tuple[list[Comparison], list[Gap | None]]:
    """The host's view, where some of the rows are the public ones. Also returns each model's gap."""
    public = field.panel.public
    assert public is not None

    def compared(rows: Mask | None) -> list[Comparison]:
        part = field if rows is None else field.part(rows)
        return comparisons(part) if part else []

    whole, locals_, publics = in_threads(compared, (None, ~public, public), len(public))
    count = int(np.count_nonzero(public))
    board = _Board(len(public), count, len(public) - count, field.options.level)
    found = []
    for place, comparison in enumerate(whole):
        on_public, on_local = publics[place] if publics else None, locals_[place] if locals_ else None
        gap = None
        if on_public and on_local:
            gap = board.gap(on_public.gain, on_local.gain, gain_noise(comparison), _float_noise(comparison))
        looks_worse = board.looks_worse(comparison) if count else None
        comparison = replace(comparison, public=on_public, local=on_local, gap=gap, looks_worse=looks_worse)
        found.append(
            confirmed_locally(comparison, ranked=field.panel.ranked) if board.local_rows else comparison
        )
    if not publics or not locals_:
        return found, [None] * len(field.models)
    scores = zip(field.models, _scores(publics), _scores(locals_), strict=True)
    return found, [board.gap(a, b, field.own_noise(model), TIE * abs(b)) for model, a, b in scores]


def _scores(side: list[Comparison]) -> list[float]:
    return [side[0].baseline_score, *(comparison.candidate_score for comparison in side)]


def with_public_size(field: Contest) -> tuple[list[Comparison], list[Gap | None]]:
    """The entrant's view: every row is local, and stands in for public rows whose labels are hidden."""
    options, n = field.options, len(field.panel)
    assert options.public_size is not None
    board = _Board(n, options.public_size * field.panel.lines_per_row, n, options.level)
    typed = options.public_scores
    public_gain = float(field.panel.sign * (typed[1] - typed[0])) + 0.0 if typed else None
    rounding = sum(map(_half_a_digit, typed))
    found = [
        replace(
            comparison,
            gap=board.gap(public_gain, comparison.gain, gain_noise(comparison), rounding),
            looks_worse=board.looks_worse(comparison),
        )
        for comparison in comparisons(field)
    ]
    gaps: list[Gap | None] = []
    for place, model in enumerate(field.models):
        public, rounding = (float(typed[place]), _half_a_digit(typed[place])) if typed else (None, 0.0)
        gaps.append(board.gap(public, model.moments.mean, field.own_noise(model), rounding))
    return found, gaps


def _half_a_digit(score: Decimal) -> float:
    return 0.5 * 10.0 ** min(100, int(score.as_tuple().exponent))
