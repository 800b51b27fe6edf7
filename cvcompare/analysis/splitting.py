"""Dealing the rows into parts at random, so that what is fitted on one part is tested on rows new to it."""

import numpy as np

from cvcompare._util.arrays import Ints
from cvcompare.analysis.design import TIME_BLOCKS
from cvcompare.data import Unit, UnitColumn


def as_groups(column: UnitColumn) -> Ints:
    """Each row's group. Times are taken in consecutive blocks."""
    codes = column.values.astype(np.intp)
    return codes * TIME_BLOCKS // (codes.max() + 1) if column.kind is Unit.UNDECLARED_TIME else codes


def deal(groups: Ints, count: int, generator: np.random.Generator) -> Ints:
    """Each row's part, where whole groups are dealt in turn into this many."""
    present = np.flatnonzero(np.bincount(groups))
    parts = np.zeros(present[-1] + 1, np.int8)
    parts[present] = generator.permutation(np.arange(len(present)) % count)
    return parts.take(groups)


def keeps_whole(parts: Ints, groups: Ints) -> bool:
    """Whether each group lies within one part."""
    of_group = np.zeros(int(groups.max(initial=0)) + 1, parts.dtype)
    of_group[groups] = parts
    return np.array_equal(of_group.take(groups), parts)
