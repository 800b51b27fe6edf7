"""Standard errors, intervals and p-values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvcompare.arrays import Floats, Ints
from cvcompare.read.options import Options
from cvcompare.report import Test, Wins


@dataclass(frozen=True)
class Uncertainty:
    se: float
    df: float | None  # None stands for the normal distribution.


def _special() -> Any:
    # Splits that are only described need no distribution, and are spared this import.
    from scipy import special

    return special


def quantile(share: float, df: float | None = None) -> float:
    return float(_special().ndtri(share) if df is None else _special().stdtrit(df, share))


def critical(level: float, df: float | None = None) -> float:
    """How many standard errors a two-sided interval reaches."""
    return -quantile((1 - level) / 2, df)


def below(value: float, df: float | None = None) -> float:
    return float(_special().ndtr(value) if df is None else _special().stdtr(df, value))


def overlap(options: Options) -> tuple[str, float] | None:
    """The declared design of the splits, and what Nadeau and Bengio add to 1/n for it."""
    if options.folds is not None:
        return "corrected-folds", 1 / (options.folds - 1)
    if options.test_fraction is not None:
        return "corrected-holdouts", options.test_fraction / (1 - options.test_fraction)
    return ("independent", 0.0) if options.independent else None


def group_totals(values: Floats, codes: Ints) -> tuple[Floats, Floats]:
    """The sum and the count of each group that has rows."""
    sizes = np.bincount(codes)
    return np.bincount(codes, values)[sizes > 0].astype(np.float64), sizes[sizes > 0].astype(np.float64)


def jackknife_se(sums: Floats, sizes: Floats) -> NDArray[Any]:
    """The leave-one-group-out SE of a mean, with the groups along the last axis."""
    count, n = sums.shape[-1], sizes.sum(axis=-1, keepdims=True)
    shifts = (sums - sizes * (sums.sum(axis=-1, keepdims=True) / n)) / (n - sizes)
    return np.asarray(np.sqrt((count - 1) / count * np.square(shifts).sum(axis=-1)))


def by_groups(values: Floats, codes: Ints) -> Uncertainty | None:
    sums, sizes = group_totals(values, codes)
    if len(sizes) < 2:
        return None
    df = max(1.0, float(sizes.sum() ** 2 / np.square(sizes).sum()) - 1)
    return Uncertainty(float(jackknife_se(sums, sizes)), df)


def t_test(method: str, gain: float, noise: Uncertainty, level: float) -> Test:
    reach = critical(level, noise.df) * noise.se
    p = 2 * below(-abs(gain) / noise.se, noise.df)
    return Test(method, level, noise.se, noise.df, gain - reach, gain + reach, p, p)


def sign_test(wins: Wins, size: float, se: float, level: float) -> Test:
    """McNemar's exact p, with the outermost ends of Clopper and Pearson's interval and Bonett and Price's."""
    special = _special()
    b, c = wins.candidate, wins.baseline
    n, tail = b + c + wins.ties, (1 - level) / 2
    p = min(1.0, 2 * float(special.betainc(max(b, c), min(b, c) + 1, 0.5)))
    share_low = float(special.betaincinv(b, c + 1, tail)) if b else 0.0
    share_high = 1 - float(special.betaincinv(c, b + 1, tail)) if c else 1.0
    u, v = (b + 1) / (n + 2), (c + 1) / (n + 2)
    reach = critical(level) * math.sqrt((u + v - (u - v) ** 2) / (n + 2))
    low = min((2 * share_low - 1) * (b + c) / n, u - v - reach)
    high = max((2 * share_high - 1) * (b + c) / n, u - v + reach)
    return Test("sign", level, se, None, size * low, size * high, p, p)


def holm(p_values: Sequence[float]) -> list[tuple[float, int]]:
    """For each p-value, Holm's adjusted one and the multiplier of its step."""
    adjusted, highest = {}, 0.0
    for step, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        multiplier = len(p_values) - step
        highest = max(highest, min(1.0, p_values[place] * multiplier))
        adjusted[place] = (highest, multiplier)
    return [adjusted[place] for place in range(len(p_values))]


def all_pairs(p_values: Sequence[float]) -> list[tuple[float, int]]:
    """As `holm`, where the data chose the baseline: any pair of the models could have come up."""
    pairs = len(p_values) * (len(p_values) + 1) // 2
    return [(min(1.0, p * pairs), pairs) for p in p_values]
