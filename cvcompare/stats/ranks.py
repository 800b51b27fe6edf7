"""Ranks, and Wilcoxon's test on them."""

from functools import lru_cache

import numpy as np

from cvcompare._util.arrays import Floats, Ints
from cvcompare.stats.distributions import cdf

# Up to this many data sets the signed-rank test is exact, as scipy's is: without ties, and with them.
_MOST_EXACT, _MOST_EXACT_WITH_TIES = 50, 13


def midranks(values: Floats, slack: float = 0.0) -> Floats:
    """Ranks from 1, where values within `slack` of their neighbour share the mean of theirs."""
    order = np.argsort(values)
    levels = np.concatenate(([0], np.cumsum(np.diff(values[order]) > slack)))
    sizes = np.bincount(levels)
    ranks = np.empty(len(values))
    ranks[order] = (sizes.cumsum() - (sizes - 1) / 2)[levels]
    return ranks


@lru_cache(maxsize=256)
def _chances_of_sums(doubled_ranks: tuple[int, ...]) -> Floats:
    """The chance that each sum, or a lower one, is that of the ranks with a plus, were the signs random."""
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 1
    for rank in doubled_ranks:
        chances = (chances + np.roll(chances, rank)) / 2
    return np.asarray(chances.cumsum())


def signed_rank_test(gains: Floats, slack: float) -> tuple[float, float]:
    """Wilcoxon's p, with the ranks of zeros split between the sides, and which way the ranks lean."""
    ranks, n = midranks(np.abs(gains), slack), len(gains)
    lean = float((ranks * np.sign(gains)).sum())
    has_ties = len(np.unique(ranks)) < n or not gains.all()
    if n > (_MOST_EXACT_WITH_TIES if has_ties else _MOST_EXACT):
        return 2 * float(cdf(-abs(lean) / float(np.sqrt(np.square(ranks).sum())))), lean
    doubled: Ints = np.rint(2 * ranks[gains != 0]).astype(int)
    smaller_side = round((int(doubled.sum()) - 2 * abs(lean)) / 2)
    return min(1.0, 2 * float(_chances_of_sums(tuple(np.sort(doubled).tolist()))[smaller_side])), lean
